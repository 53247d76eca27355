"""Claims about one law that has a density."""

from contextlib import suppress
from dataclasses import replace

from workbench.audit.numbers.arithmetic import ONE, Number, beta, power
from workbench.audit.numbers.deferred import Deferred, Value, product, quotient, settled
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.one_variable import Infinite
from workbench.audit.proposals import is_large
from workbench.audit.spaces import fibres
from workbench.audit.spaces.combinatorics import is_listed
from workbench.audit.spaces.coordinate_ranges import density, outside, projected, values_of
from workbench.audit.spaces.expansion import Assignment, name_of
from workbench.audit.trials import Failure, Trial
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of


def normalized(trial: Trial, role: str) -> None:
    point, law = trial.parameters(role), trial.spec.laws[role]
    for covariance in dict.fromkeys(part for part in t.walk(law.density) if t.tag(part) == "gram"):
        for minor in point.matrix(covariance).leading_minors():
            trial.require_sign(minor, "a leading minor of the covariance", strict=True)
    if trial.kind == "negative":
        return _not_negative(trial, point, role)
    large = is_large(trial.spec, trial.index)
    for _ in range(0 if trial.witness else 1 if large else 3):
        with suppress(Unsure):  # the support may be empty, which the mass shows
            _not_negative(trial, point, role)
    trial.forget("", names=law.drawn)
    if trial.kind == "mass ratio" or large:
        return _one_step(trial, point, role, merging=False)
    if trial.witness or trial.index == system_of(trial.spec).least:
        return _whole_mass(trial, point, role)
    return _by_the_cheapest_route(trial, point, role)


def _not_negative(trial: Trial, point: Assignment, role: str) -> None:
    law = trial.spec.laws[role]
    trial.require_sign(trial.draw(point, law.drawn, lebesgue=True)(law.density), "the density")


def _stated_mass(trial: Trial, point: Assignment, role: str) -> Number | None:
    """None where the statement says only that it is finite and positive."""
    if not trial.spec.laws[role].normalize:
        return ONE
    return None if trial.statement.constant is None else point(trial.statement.constant)


def _whole_mass(trial: Trial, point: Assignment, role: str) -> None:
    law = trial.spec.laws[role]

    def checked(at: Assignment) -> Value:
        """At each listed point, the density is known at once."""
        value = at(law.density)
        if not isinstance(value, Deferred) and value < 0 and is_listed(trial.spec[law.drawn[0]]):
            trial.note(at, values_of(at, law.drawn))
            raise Failure("the density is negative", value)
        return value

    try:
        mass = fibres.whole_integral(point, law.drawn, checked)
    except Infinite:
        raise Failure("the mass is infinite") from None
    if (stated := _stated_mass(trial, point, role)) is not None:
        trial.require_equal(mass, stated, "the mass and its stated value")
    trial.require_sign(mass, "the mass", strict=True)


def _by_the_cheapest_route(trial: Trial, point: Assignment, role: str) -> None:
    """Integrals in one variable each; or else one step from the size before; or else integrals within integrals."""
    effort, nesting = trial.effort, trial.effort.nesting
    try:
        effort.nesting = 1
        return _whole_mass(trial, point, role)
    except Unsure:
        effort.spend(0)  # which gives up, if the work has run out
    finally:
        effort.nesting = nesting
    for merging in (True, False) if system_of(trial.spec).merges else (False,):
        with suppress(Unsure):
            return _one_step(trial, point, role, merging)
    return _whole_mass(trial, point, role)


def _one_step(trial: Trial, fine: Assignment, role: str, merging: bool) -> None:
    """If the marginal is a constant times the coarser density, that constant is the ratio of the two masses."""
    law, coarse = trial.spec.laws[role], projected(fine, trial.index - 1, merging)
    if trial.spec.listing or outside(coarse, trial.spec.parameters(role)):
        raise Unsure("the mass is an integral in too many dimensions")
    ratios = []
    for _ in range(12 if trial.effort.careful and not is_large(trial.spec, trial.index) else 2):
        above = trial.draw(fine, law.drawn, "finer", lebesgue=True)
        below = trial.draw(coarse, law.drawn, "coarser", lebesgue=True)
        if not density(projected(above, coarse.index, merging), role) > 0 or not density(below, role) > 0:
            raise Unsure("the mass is an integral in too many dimensions")
        ratios.append(_marginal(fine, below, role, merging) / density(below, role))
        if trial.differ(ratios[0], ratios[-1]):
            raise Unsure("the mass is an integral in too many dimensions")
    trial.forget("finer", "coarser")
    masses = [_stated_mass(trial, point, role) for point in (fine, coarse)]
    if None not in masses:
        trial.require_equal(ratios[0], quotient(*masses), "the true and the stated ratio to the mass one size before")
    trial.require_sign(ratios[0], "the mass", strict=True)


def _marginal(fine: Assignment, coarse: Assignment, role: str, merging: bool = True) -> Number:
    law = fine.spec.laws[role]
    try:
        return fibres.marginal(fine, coarse, law.drawn, lambda at: at(law.density), merging)
    except Infinite:
        raise Failure("the marginal is infinite") from None


def coarser_parameters(trial: Trial, fine: Assignment, names: tuple[str, ...]) -> Assignment:
    """A family is projective only if it is defined at the projected parameters."""
    coarse = projected(fine, trial.coarse)
    if not trial.witness and (key := outside(coarse, names)):
        raise Failure(f"the projection takes {name_of(key)} out of its domain", coarse.values[key])
    return coarse


def projective(trial: Trial, role: str) -> None:
    law, fine = trial.spec.laws[role], trial.parameters(role)
    coarse = coarser_parameters(trial, fine, trial.spec.parameters(role))
    for _ in range(0 if trial.witness else 2):
        with suppress(Unsure):
            above = trial.draw(fine, law.drawn, "finer", lebesgue=True)
            if outside(projected(above, trial.coarse), law.drawn) and density(above, role) > 0:
                raise Failure("a point of positive density projects to one outside the domain")

    trial.forget("finer")

    def sides(tag: str) -> tuple[Number, Number]:
        below = trial.draw(coarse, law.drawn, tag, lebesgue=True, anywhere=True)
        return _marginal(fine, below, role), density(below, role)

    masses = [_stated_mass(trial, point, role) for point in (fine, coarse)]
    if law.normalize and trial.witness and trial.witness.coarse:  # such a witness has one point only
        masses = [fibres.mass(point, role) for point in (fine, coarse)]
    if None in masses:  # the sides are then compared in proportion to those at another point
        masses = list(sides("other"))
    for _ in trial.repeats(4 if all(trial.spec[name].domain.discrete for name in law.drawn) else 1):
        marginal, expected = sides("")
        if 0 in masses:
            trial.require_equal(marginal * masses[1], expected * masses[0], "the cross products of the marginals")
        else:
            scaled = marginal * masses[1] / masses[0]
            trial.require_equal(scaled, expected, "the marginal and the coarser density")
    if law.normalize and not trial.witness and trial.index > trial.coarse == system_of(trial.spec).least:
        with suppress(Unsure):  # a density without its constant is a law only if it has one
            _whole_mass(replace(trial, index=trial.coarse), coarse, role)


def parameters_exist(trial: Trial) -> None:
    """Some value at this index has all its projections in the domains too. To find none shows nothing."""
    spec = trial.spec
    if trial.witness:
        raise Unsure("that no value fits every size cannot be seen at any one size")
    drawn = {name for law in spec.laws.values() for name in law.drawn}
    names = [variable.name for variable in spec.variables if not drawn.intersection(spec.closure([variable.name]))]
    point = trial.draw(trial.start(), names)
    for index in range(trial.index - 1, system_of(spec).least - 1, -1):
        if outside(point := projected(point, index), names):
            raise Unsure("no value was found that fits all the first sizes")


def beta_splits(trial: Trial, role: str) -> None:
    law, point = trial.spec.laws[role], trial.parameters(role)
    if trial.statement.weights is None:
        raise Unsure("the statement has no weights")
    weights = [[settled(point(weight, node)) for weight in trial.statement.weights] for node in point.positions]
    for weight in (weight for pair in weights for weight in pair):
        trial.require_sign(weight, "a weight", strict=True)

    def over_the_betas(tag: str) -> Number:
        there = trial.draw(point, law.drawn, tag, lebesgue=True)
        splits = zip(map(settled, values_of(there, law.drawn).values()), weights, strict=True)
        betas = product(power(x, a - 1) * power(1 - x, b - 1) / beta(a, b) for x, (a, b) in splits)
        return quotient(there(law.density), betas)

    scale = over_the_betas("other") if law.normalize else ONE
    trial.require_equal(over_the_betas(""), scale, "the density over that of the beta variables, and its constant,")
