"""What a theorem says besides its verdict, in words. They come from its statement and its witness alone."""

from dataclasses import replace

from workbench.algebra.quoting import at_the_point, quote
from workbench.kernel.inference import role_of
from workbench.kernel.lemmas.steps import Infinite, Negative, Unequal
from workbench.kernel.theorems import Argument, Theorem
from workbench.language.rendering import Renderer
from workbench.rules.limits.commuting import Routes
from workbench.rules.limits.masking import masked
from workbench.rules.limits.members import Member
from workbench.rules.systems.grams import with_any_matrices
from workbench.rules.systems.index_by_index import AtAnIndex, NotConjugateAtIndex
from workbench.rules.systems.jumps import JumpWitness
from workbench.rules.systems.system_steps import TwoImages
from workbench.rules.systems.thinning import WrongThinning
from workbench.syntax import amendments as amend
from workbench.syntax import terms as t
from workbench.syntax.kinds import has_densities, index_name, system_of
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.syntax.statements import AtAllSizes, Pullback, Statement, Update, Witness

_HOLDS_AND_FAILS = {
    "projectors.compose": ("each merge is commutative and associative", "the order of merging matters"),
    "parameters.exist": ("some value of the parameters lies in their domains at every size", ""),
    "statistic.sufficient": ("the likelihood is an exponential family in the statistic", ""),
    "statistic.projective": (
        "the statistic of a projected observation is a function of the observation's statistic",
        "two observations have the same statistic, and their projections do not",
    ),
    "posterior.commutes": (
        "projecting the posterior gives the posterior of the projected data",
        "the odds of point 1 to point 2 differ between the projected posterior and that of the projected data",
    ),
    "censored.conjugate": (
        "the posterior is in the prior's family, at any index above those of the observations",
        "after an observation at a coarser index, the posterior is no member of the prior's family",
    ),
    "censored.projective": ("the censored update commutes with deleting a coordinate that no observation sees", ""),
    "diagram.commutes": ("all parallel paths agree", ""),
    "square-summable": ("the second moments are summable", "the second moments are not summable"),
    "finitely many": ("the events' probabilities are summable", "the events' probabilities are not summable"),
    "continuous": ("the mean and the covariance are locally Hölder", "the process is not continuous in mean square"),
    "countably additive": ("the base is a finite measure", "the base is not countably additive: it loses mass"),
}
_SIDES = {
    "marginal": "the marginal gives {}, against {}",
    "mass": "the mass is {}, against {}",
    "square": "updating and then projecting gives {}, against {} the other way round",
    "odds": "the posterior odds are {}, against {} from the projected observation",
    "ratio": "the unseen atoms have the intensity {}, against {} at the update",
}
_MERGES = {ADD: "Add", MAX: "Max", MIN: "Min"}


def holds(claim: str) -> str:
    """What it means that a hypothesis of the limit theorems holds."""
    return _HOLDS_AND_FAILS[claim][0]


def finding(theorem: Theorem) -> str:
    """Empty where the claim's id says it all, or where a report shows the witness's two sides itself."""
    statement = theorem.statement
    key = statement.pullback.space if statement.pullback else statement.claim
    if_proved, if_refuted = _HOLDS_AND_FAILS.get(key, ("", ""))
    if isinstance(theorem.finding, Witness):
        return _failure(theorem, theorem.finding, if_refuted)
    if not isinstance(theorem.finding, AtAllSizes) or statement.model.listing:
        return ""
    return _formulas(statement) or if_proved


def _formulas(statement: Statement) -> str:
    """The derived formulas that some claims are about."""
    show = Renderer(statement.model)
    if prediction := statement.prediction:
        new = f"after n observations, the number of new atoms in block i is Poisson with mean {show(prediction.new)}"
        old = prediction.old and f"; an atom seen k times is seen again with probability {show(prediction.old)}"
        return new + (old or "")
    if weights := statement.weights:  # for each child of node i, the sum of its weights is the weight of its branch
        sums = (t.at_index(t.add(*weights), t.add(t.mul(t.num(2), t.INDEX), t.num(side))) for side in (0, 1))
        equations = " and ".join(f"{show(total)} = {show(own)}" for total, own in zip(sums, weights, strict=True))
        return f"independent beta splits: a Dirichlet process exactly where, at every node i, {equations}"
    if statement.claim == "update.any_covariance" and statement.update is not None:
        wider = with_any_matrices(statement.model, "update")
        names, rules = ", ".join(variable.name for variable in wider.new), _rules(wider.spec, statement.update)
        return f"with any positive definite {names} in place of the covariance function, the update is {rules}"
    return ""


def _rules(spec: Spec, update: Update) -> str:
    show = Renderer(spec)
    return "; ".join(f"{show(spec[name].term)} -> {show(rule)}" for name, rule in update.items())


def censored_update(statement: Statement) -> str:
    """The update of a statement about censored observations."""
    mask = statement.mask or ""
    spec = masked(statement.model, t.ONE, mask)
    likelihood = replace(spec.laws["likelihood"], drawn=(*spec.laws["likelihood"].drawn, mask))
    show, rules = Renderer(replace(spec, laws={**spec.laws, "likelihood": likelihood})), []
    for name, rule in (statement.update or {}).items():
        match rule:
            case ("entry", vector, _):
                rules.append(f"{name} -> {show(vector)}")
            case _:
                rules.append(f"{show(spec[name].term)} -> {show(rule)}")
    return f"With {mask}[i] = 1 where an observation has coordinate i, and else 0, the update is: {'; '.join(rules)}."


def _failure(theorem: Theorem, witness: Witness, plain: str) -> str:
    statement, spec = theorem.statement, theorem.spec
    if statement.pullback:
        return _escape(spec, statement.pullback, witness, plain)
    if statement.diagram:
        first, second = (" -> ".join(Routes(spec, statement.diagram).stops(route)) for route in witness.routes)
        return f"the paths {first} and {second} differ"
    if witness.kind == "no value":
        return f"no value of {witness.variable} lies in its domain at every size"
    if theorem.steps and isinstance(last := theorem.steps[-1], TwoImages):
        (top, middle, low), (direct, stepwise) = last.indices, last.images
        return f"{witness.at} at {top} goes to {direct} at {low}, but by way of {middle} to {stepwise}"
    if isinstance(theorem.rule, NotConjugateAtIndex):
        problem = "the prior at the update" if spec.update else "in the family"
        return f"at {index_name(spec, witness.size)}, the posterior is not {problem}"
    return _two_sides(theorem, witness) if is_told_in_words(theorem) else plain


def is_told_in_words(theorem: Argument) -> bool:
    """Whether its witness has no point of a density: it lies at an index that is written out, or is of a measure."""
    return isinstance(theorem.rule, AtAnIndex | JumpWitness | WrongThinning)


def _escape(spec: Spec, pullback: Pullback, witness: Witness, plain: str) -> str:
    where = [f"{t.name_of(term)} = {t.number(value)}" for term, value in witness.point]
    where += [f"time {t.number(witness.time)}"] if witness.time else []
    improper = f"the {Member(spec, pullback).roles[0]} is improper: its mass at size {witness.size} is infinite"
    return (improper if witness.kind == "improper" else plain) + ", at " * bool(where) + ", ".join(where)


def _two_sides(theorem: Theorem, witness: Witness) -> str:
    spec, last, show = theorem.spec, theorem.steps[-1], Renderer(theorem.spec)
    values = ", ".join(f"{show(term)} = {show(value)}" for term, value in witness.point)
    where = " to ".join(index_name(spec, index) for index in (witness.size, witness.coarse) if index is not None)
    where += f", at {witness.at}" * bool(witness.at) + f", with {values}" * bool(values)
    if isinstance(last, Infinite):
        return f"{where}: the {'mass' if has_densities(spec) else 'sum of the small jumps'} is infinite"
    if isinstance(last, Negative):
        what = last.text or ("the density" if witness.kind == "negative" else "the mass")
        return f"{where}: {what} is {show(quote(at_the_point(last.value)))}"
    sides = [show(quote(at_the_point(side))) for side in (last.left, last.right)] if isinstance(last, Unequal) else []
    return f"{where}: " + _SIDES[witness.kind].format(*sides)


def amendment_text(amendment: amend.Amendment, statement: Statement) -> str:
    """The condition under which a claim holds. The statement is the one about the amended model."""
    spec, show = statement.model, Renderer(statement.model)
    match amendment:
        case amend.OtherUpdate(update):
            return f"the update is {_rules(spec, update)}"
        case amend.Divided(_, constant):
            return f"the density is divided by {show(constant)}"
        case amend.OtherMerges(merges):
            return " and ".join(_merge(spec, name) for name in merges)
        case amend.Diagonal(name):
            return f"{name} is diagonal: no entry joins a kept coordinate to a deleted one"
        case amend.AllEqual(name):
            return f"all {name}[i] are equal" + ", on merged blocks too" * system_of(spec).merges
        case amend.Fixed(name, value):
            return f"{name} = {value}"
        case amend.Narrowed(name, side, cut) if role_of(statement.claim) == "pullback":
            return f"{name} {'>' if side == 'low' else '<'} {cut}"
    domain = spec[amendment.name].domain
    low, high = (str(show(end)) if end else infinite for end, infinite in ((domain.low, "-oo"), (domain.high, "oo")))
    opening, closing = "(" if domain.low_open else "[", ")" if domain.high_open or not domain.high else "]"
    return f"{amendment.name} ranges over {opening}{low}, {high}{closing}"


def _merge(spec: Spec, name: str) -> str:
    merge = spec[name].merge
    if merge in _MERGES:
        return f"{name} merges by {_MERGES[merge]}"
    return f"{name} merges as (u, v) -> {Renderer(replace(spec, variables=()))(merge)}"
