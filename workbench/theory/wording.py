"""What a theorem says besides its verdict, in words. They come from its statement and its witness alone."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from workbench.algebra.quoting import at_the_point, quote
from workbench.kernel.failures import Unable
from workbench.kernel.inference import role_of
from workbench.kernel.lemmas.steps import Infinite, Negative, Unequal
from workbench.kernel.normal_form.balls import Balls
from workbench.kernel.normal_form.values import Value
from workbench.kernel.theorems import Argument, Theorem
from workbench.rules.limits.commuting import Routes
from workbench.rules.limits.masking import masked
from workbench.rules.limits.members import Member
from workbench.rules.systems.correlations import WrongPowerOfDeterminant
from workbench.rules.systems.gibbs_type import ForOneFunction
from workbench.rules.systems.grams import NotDefinite, with_any_matrices
from workbench.rules.systems.index_by_index import AtAnIndex, NotConjugateAtIndex
from workbench.rules.systems.jumps import JumpWitness
from workbench.rules.systems.levels import Level
from workbench.rules.systems.seen_atoms import EndlessObservation
from workbench.rules.systems.system_steps import TwoImages
from workbench.rules.systems.thinning import WrongThinning
from workbench.syntax import amendments as amend
from workbench.syntax import terms as t
from workbench.syntax.kinds import has_densities, system_of
from workbench.syntax.point_masses import ignored_points
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import ADD, MAX, MIN, Equations, Spec
from workbench.syntax.statements import AtAllSizes, Pullback, Statement, Witness
from workbench.syntax.unknown_functions import instance, unknown_function
from workbench.theory.atom_wording import ENDLESS, law_of_a_jump, predictive_rule
from workbench.theory.prose import Merge, Prose, Rules, math, prose, separated

_HOLDS_AND_FAILS = {
    "projectors.compose": ("each merge is commutative and associative", "the order of merging matters"),
    "parameters.exist": ("some value of the parameters lies in their domains at every size", ""),
    "statistic.sufficient": ("the likelihood is an exponential family, so a statistic of the data is sufficient", ""),
    "statistic.projective": (
        "the statistic of a projected observation is a function of the observation's statistic",
        "two observations have the same statistic, and their projections do not",
    ),
    "posterior.commutes": (
        "projecting the posterior gives the posterior of the projected data",
        "the projected posterior and the posterior of the projected data give different odds to two parameter values",
    ),
    "censored.conjugate": (
        "the posterior is in the prior's family, also when each observation is seen only in part",
        "after an observation that is seen only in part, the posterior is no member of the prior's family",
    ),
    "censored.projective": ("the censored update commutes with deleting a coordinate that no observation sees", ""),
    "diagram.commutes": ("all parallel paths agree", ""),
    "square-summable": ("the second moments are summable", "the second moments are not summable"),
    "finitely many": ("the events' probabilities are summable", "the events' probabilities are not summable"),
    "continuous": ("the mean and the covariance are locally Hölder", "the process is not continuous in mean square"),
    "countably additive": ("the base is a finite measure", "the base is not countably additive: it loses mass"),
}
_SIDES = {
    "marginal": "the marginal gives {}, against {} from the model's own formula",
    "mass": "the mass is {}, against {}",
    "whole mass": "the mass is {}, against {}",
    "determinant": "integrating out a row and its column adds 1/2 to the power of the determinant, so the marginal "
    "has the power {}, against {} in the model's own formula",
    "square": "updating and then projecting gives {}, against {} the other way round",
    "odds": "the posterior odds of the two parameter values are {}, against {} from the projected observation",
    "ratio": "the unseen atoms have the intensity {}, against {} by the claimed update",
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
    show = partial(math, statement.model)
    if "family" in statement.model.laws and (given := statement.model.laws["family"].given):
        return prose("it holds for each positive function with {}", _equations(statement.model, given))
    if statement.prediction:
        rule = predictive_rule(statement.model, statement.prediction)
        alike = separated(" and ", [show(t.var(name)) for name in statement.taken_as_shared])
        return prose("if all observations have the same {}, then {}", alike, rule) if alike else rule
    if statement.jump_powers is not None:
        return law_of_a_jump(statement.model, statement.jump_powers)
    if weights := statement.weights:  # for each child of node i, the sum of its weights is the weight of its branch
        sums = (t.at_index(t.add(*weights), t.add(t.mul(t.num(2), t.INDEX), t.num(side))) for side in (0, 1))
        left, right = (show(total, "=", own) for total, own in zip(sums, weights, strict=True))
        words = "the tree is a Dirichlet process exactly where, at every node {}, {} and {}"
        return prose(words, show(t.INDEX), left, right)
    if statement.recursion:
        return recursion_in_words(statement.model, statement.recursion)
    if statement.claim == "update.any_covariance" and statement.update is not None:
        wider = with_any_matrices(statement.model, "update")
        names = separated(", ", [math(wider.spec, variable.term) for variable in wider.new])
        words = "with any positive definite {} in place of the covariance function, the update is {}"
        return prose(words, names, Rules(wider.spec, statement.update))
    return ""


def recursion_in_words(spec: Spec, recursion: Recursion) -> Prose:
    wider = replace(spec, variables=(*spec.variables, *recursion.carried))
    carried = separated(" and ", [math(wider, variable.term) for variable in recursion.carried])
    words = (
        "after {} observations, the update runs from the last position to the first, and carries {}, which start at 0. "
        "At each position, take in the data: {}. Then update: {}. Then pass on to the position before: {}"
    )
    steps = (Rules(wider, rules) for rules in (recursion.absorbed, recursion.update, recursion.passed))
    return prose(words, math(spec, t.SAMPLE_SIZE), carried, *steps)


def censored_update(statement: Statement) -> Prose:
    """The update of a statement about censored observations."""
    mask = statement.mask or ""
    spec = masked(statement.model, t.ONE, mask)
    likelihood = replace(spec.laws["likelihood"], drawn=(*spec.laws["likelihood"].drawn, mask))
    spec = replace(spec, laws={**spec.laws, "likelihood": likelihood})
    words = "With {} where an observation has coordinate {}, and else 0, the update is: {}."
    return prose(words, math(spec, t.at(mask), "=", t.ONE), math(spec, t.INDEX), Rules(spec, statement.update or {}))


def ignored_branches(spec: Spec) -> list[str]:
    """A note on each point that a density singles out in vain."""
    words = (
        "The {} singles out {}, a point of probability 0, so no verdict depends on its value there. "
        "If that value is the probability of the point, declare the domain with WithAtoms."
    )
    return [prose(words, role, math(spec, spec[name].term, "=", point)) for role, name, point in ignored_points(spec)]


def _failure(theorem: Argument, witness: Witness, plain: str) -> str:
    statement, spec = theorem.statement, theorem.spec
    if isinstance(theorem.rule, ForOneFunction) and (function := unknown_function(spec.laws["family"])):
        chosen = math(spec, function.now, "=", theorem.rule.function)
        return prose("it fails for {}: {}", chosen, _failure(of_its_function(theorem), witness, plain))
    if statement.pullback:
        return _escape(spec, statement.pullback, witness, plain)
    if statement.diagram:
        first, second = (" to ".join(Routes(spec, statement.diagram).stops(route)) for route in witness.routes)
        return f"the path from {first} and the path from {second} differ"
    if witness.kind == "no value":
        return prose("no value of {} lies in its domain at every size", math(spec, t.var(witness.variable)))
    if theorem.steps and isinstance(last := theorem.steps[-1], TwoImages):
        (top, middle, low), (direct, stepwise) = last.indices, last.images
        return f"{witness.at} at {top} goes to {direct} at {low}, but by way of {middle} to {stepwise}"
    if isinstance(theorem.rule, NotConjugateAtIndex):
        problem = "the prior at the update" if spec.update else "in the prior's family"
        return f"at {index_in_words(spec, witness.size)}, the posterior is not {problem}"
    return _two_sides(theorem, witness) if is_told_in_words(theorem) else plain


def of_its_function(theorem: Argument) -> Argument:
    """A refutation that chooses an unknown function, as one of the family with that function."""
    if not isinstance(rule := theorem.rule, ForOneFunction):
        return theorem
    statement = replace(theorem.statement, model=instance(theorem.spec, rule.function))
    return Argument(statement, theorem.finding, rule.inside, theorem.steps)


def is_told_in_words(theorem: Argument) -> bool:
    """Whether its witness has no point of a density: it lies at an index that is written out, or is of a measure."""
    of_measures = JumpWitness | WrongThinning | EndlessObservation
    return isinstance(theorem.rule, AtAnIndex | of_measures | NotDefinite | ForOneFunction | WrongPowerOfDeterminant)


def index_in_words(spec: Spec, size: int) -> str:
    """An index by what it holds, as in "3 blocks"; one of a listing by its name."""
    if spec.listing:
        return f"the index “{spec.listing.indices[size - 1]}”"
    return counted(size, system_of(spec).counts or system_of(spec).coordinates)


def counted(number: int, things: str) -> str:
    """So many things, as in "1 pair of vertices"."""
    first, space, rest = things.partition(" ")
    return f"{number} {first.removesuffix('s') if number == 1 else first}{space}{rest}"


def point_in_words(spec: Spec, label: str) -> str:
    """A point of a written-out index as it is usually printed: the partition 12|3 is {1, 2}{3}."""
    if system_of(spec).groups_items:
        return "".join("{" + ", ".join(block) + "}" for block in label.split("|"))
    return label if spec.listing or not label.isdigit() else f"({', '.join(label)})"


def _escape(spec: Spec, pullback: Pullback, witness: Witness, plain: str) -> Prose:
    where = [prose("{}", math(spec, term, "=", value)) for term, value in witness.point]
    where += [prose("time {}", math(spec, witness.time))] if witness.time else []
    if witness.kind == "improper":
        role, index = Member(spec, pullback).roles[0], index_in_words(spec, witness.size)
        plain = f"the {role} is improper: its mass with {index} is infinite"
    return Prose(plain, ", at " * bool(where), separated(", ", where))


def _two_sides(theorem: Argument, witness: Witness) -> Prose:
    spec, last, show = theorem.spec, theorem.steps[-1], partial(math, theorem.spec)
    where = _place(spec, witness)
    if isinstance(theorem.rule, EndlessObservation):
        return prose("{}: {}", where, ENDLESS)
    if isinstance(last, Infinite):
        return prose("{}: the {} is infinite", where, "mass" if has_densities(spec) else "sum of the small jumps")
    if isinstance(last, Negative):
        what = last.text or ("the density" if witness.kind == "negative" else "the mass")
        return prose("{}: {} is {}", where, what, show(quote(at_the_point(last.value))))
    sides = [_with_digits(spec, side) for side in (last.left, last.right)] if isinstance(last, Unequal) else []
    return prose("{}: " + _SIDES[witness.kind], where, *sides)


def _with_digits(spec: Spec, side: Value) -> Prose:
    """A number that is no fraction is hard to compare by eye."""
    value = at_the_point(side)
    exact = Prose(math(spec, quote(value)))
    with suppress(Unable):
        ball = Balls(value.algebra.atoms).value(value)
        if value.constant is None and ball.rel_accuracy_bits() > 30:
            return prose("{} (about {})", exact, f"{float(ball):.6g}")
    return exact


def _place(spec: Spec, witness: Witness) -> Prose:
    """The indices of a witness, its point there, and the values that the two sides depend on."""
    where = Prose(f"at {index_in_words(spec, witness.size)}")
    if witness.coarse is not None:
        where = Prose(f"from {index_in_words(spec, witness.size)} to {index_in_words(spec, witness.coarse)}")
    if witness.kind == "square":
        where = prose("{}, for {}", where, math(spec, t.var(witness.at.partition(" ")[0])))
    elif witness.at:
        point = "partition" if system_of(spec).groups_items else "point"
        where = prose("{}, at the {} {}", where, point, point_in_words(spec, witness.at))
    unused = _unused(spec, witness)
    values = [math(spec, term, "=", value) for term, value in witness.point if t.name_of(term) not in unused]
    return Prose(where, ", with " * bool(values), separated(", ", values))


def _unused(spec: Spec, witness: Witness) -> set[str]:
    """An update does not read the parameter, and a marginal has summed out what only the finer index has."""
    if witness.coarse is None or witness.kind not in ("square", "marginal"):
        return set()
    fine, coarse = Level(spec, witness.size), Level(spec, witness.coarse)
    if witness.kind == "square":
        return fine.copies_of(spec.laws["prior"].drawn)
    drawn = (spec.laws.get("family") or spec.laws["likelihood"]).drawn
    return fine.copies_of(drawn) - coarse.copies_of(drawn)


def amendment_text(amendment: amend.Amendment, statement: Statement) -> Prose:
    """The condition under which a claim holds. The statement is the one about the amended model."""
    spec, show = statement.model, partial(math, statement.model)
    match amendment:
        case amend.OtherUpdate(update):
            return prose("the update is {}", Rules(spec, update))
        case amend.Divided(_, constant):
            return prose("the density is divided by {}", show(constant))
        case amend.OtherMerges(merges):
            return separated(" and ", [_merge(spec, name) for name in merges])
        case amend.Diagonal(name):
            return prose("{} is diagonal: no entry joins a kept coordinate to a deleted one", show(t.var(name)))
        case amend.AllEqual(name):
            return prose("all {} are equal" + ", on merged blocks too" * system_of(spec).merges, show(t.at(name)))
        case amend.Fixed(name, value):
            return Prose(show(t.var(name), "=", t.num(value)))
        case amend.InTheLikelihood(name, value):
            return prose("the likelihood has {} in place of {}", show(value), show(t.var(name)))
        case amend.Assuming(equations):
            return _equations(spec, equations)
        case amend.Lowered(name, by):
            own = t.var(name)
            words = "{} falls as the size grows: the law has {} in its place, at the sizes where that is in its domain"
            return prose(words, show(own), show(t.sub(own, by)))
        case amend.Atoms(points):
            words = "{} has an atom at {}, which the domain WithAtoms declares"
            return separated(" and ", [prose(words, show(spec[name].term), show(point)) for name, point in points])
        case amend.Narrowed(name, side, cut) if role_of(statement.claim) == "pullback":
            return Prose(show(t.var(name), ">" if side == "low" else "<", t.num(cut)))
    domain = spec[amendment.name].domain
    low, high = show(domain.low or t.neg(t.INFINITE)), show(domain.high or t.INFINITE)
    opening, closing = "(" if domain.low_open else "[", ")" if domain.high_open or not domain.high else "]"
    return prose("{} ranges over {}{}, {}{}", show(t.var(amendment.name)), opening, low, high, closing)


def _equations(spec: Spec, equations: Equations) -> Prose:
    words = "{}, for all numbers {} of items and {} of blocks"
    each = separated(" and ", [math(spec, left, "=", right) for left, right in equations])
    return prose(words, each, math(spec, t.ORDER), math(spec, t.SIZE))


def _merge(spec: Spec, name: str) -> Prose:
    merge, variable = spec[name].merge, math(spec, t.var(name))
    if merge in _MERGES:
        return prose("{} merges by {}", variable, _MERGES[merge])
    return prose("{} merges as {}", variable, Merge(spec, name))
