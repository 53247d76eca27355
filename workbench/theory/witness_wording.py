"""What a refutation says, in words. They come from its statement and its witness alone."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from workbench.algebra.quoting import at_the_point, quote
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.steps import Infinite, Negative, Unequal
from workbench.kernel.normal_form.balls import Balls
from workbench.kernel.normal_form.values import Value
from workbench.kernel.theorems import Argument
from workbench.rules.limits.commuting import Routes
from workbench.rules.limits.members import Member
from workbench.rules.systems.correlations import WrongPowerOfDeterminant
from workbench.rules.systems.gibbs_type import ForOneFunction
from workbench.rules.systems.grams import NotDefinite
from workbench.rules.systems.index_by_index import AtAnIndex, NotConjugateAtIndex
from workbench.rules.systems.jumps import JumpWitness
from workbench.rules.systems.levels import Level
from workbench.rules.systems.seen_atoms import EndlessObservation
from workbench.rules.systems.system_steps import TwoImages
from workbench.rules.systems.thinning import WrongThinning
from workbench.syntax import terms as t
from workbench.syntax.kinds import has_densities, system_of
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Pullback, Witness
from workbench.syntax.unknown_functions import instance, unknown_function
from workbench.theory.atom_wording import ENDLESS
from workbench.theory.index_words import index_in_words, point_in_words
from workbench.theory.prose import Prose, math, prose, separated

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


def failure(theorem: Argument, witness: Witness, plain: str) -> str:
    """`plain` is what the failure of the claim means, for a witness that has nothing to add."""
    statement, spec = theorem.statement, theorem.spec
    if isinstance(theorem.rule, ForOneFunction) and (function := unknown_function(spec.laws["family"])):
        chosen = math(spec, function.now, "=", theorem.rule.function)
        return prose("it fails for {}: {}", chosen, failure(of_its_function(theorem), witness, plain))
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
