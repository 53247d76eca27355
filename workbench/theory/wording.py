"""What a theorem says besides its verdict, in words. They come from its statement alone."""

from dataclasses import replace
from functools import partial

from workbench.kernel.theorems import Theorem
from workbench.rules.limits.masking import masked
from workbench.syntax import terms as t
from workbench.syntax.point_masses import ignored_points
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import Equations, Spec
from workbench.syntax.statements import AtAllSizes, Statement, Witness
from workbench.theory.atom_wording import law_of_a_jump, predictive_rule
from workbench.theory.prose import Prose, Rules, math, prose, separated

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


def holds(claim: str) -> str:
    """What it means that a hypothesis of the limit theorems holds."""
    return _HOLDS_AND_FAILS[claim][0]


def finding(theorem: Theorem) -> str:
    """Empty where the claim's id says it all, or where a report shows the witness's two sides itself."""
    statement = theorem.statement
    key = statement.pullback.space if statement.pullback else statement.claim
    if_proved, if_refuted = _HOLDS_AND_FAILS.get(key, ("", ""))
    if isinstance(theorem.finding, Witness):
        from workbench.theory.witness_wording import failure

        return failure(theorem, theorem.finding, if_refuted)
    if not isinstance(theorem.finding, AtAllSizes) or statement.model.listing:
        return ""
    return _formulas(statement) or if_proved


def _formulas(statement: Statement) -> str:
    """The derived formulas that some claims are about."""
    show = partial(math, statement.model)
    if "family" in statement.model.laws and (given := statement.model.laws["family"].given):
        return prose("it holds for each positive function with {}", equations_in_words(statement.model, given))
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
        from workbench.rules.systems.grams import with_any_matrices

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


def equations_in_words(spec: Spec, equations: Equations) -> Prose:
    words = "{}, for all numbers {} of items and {} of blocks"
    each = separated(" and ", [math(spec, left, "=", right) for left, right in equations])
    return prose(words, each, math(spec, t.ORDER), math(spec, t.SIZE))
