"""Claims about the statistic of an exponential family."""

from collections.abc import Iterator, Sequence

from workbench.audit.numbers.arithmetic import Number, exp
from workbench.audit.numbers.deferred import product, settled, total
from workbench.audit.numbers.effort import Unsure
from workbench.audit.spaces.coordinate_ranges import density, outside, projected, values_of
from workbench.audit.spaces.expansion import Assignment
from workbench.audit.trials import BadWitness, Failure, Trial
from workbench.syntax.statements import Component


def _components(trial: Trial) -> Sequence[Component]:
    if trial.statement.statistic is None:
        raise Unsure("the statement has no statistic")
    return trial.statement.statistic


def _places(point: Assignment, component: Component) -> Sequence[int | None]:
    return [k for k in point.positions if k >= component.start] if component.start else [None]


def _statistic(trial: Trial, point: Assignment) -> list[Number]:
    """Without the components that are the same for all data."""
    data = set(trial.spec.laws["likelihood"].drawn)
    varying = [component for component in _components(trial) if trial.spec.reads(component.value) & data]
    return [point(component.value, place) for component in varying for place in _places(point, component)]


def sufficient(trial: Trial) -> None:
    """The likelihood ratio of two observations depends on the parameter through weights times values alone."""
    spec, components = trial.spec, _components(trial)
    data, parameters = spec.laws["likelihood"].drawn, spec.parameters("likelihood")
    latent = spec.laws["prior"].drawn if "prior" in spec.laws else set(parameters) - set(spec.fixed)
    for component in components:
        if spec.reads(component.value) & set(latent) or spec.reads(component.weight) & set(data):
            raise Failure("a component of the statistic mixes the data with the parameter")
    here = trial.draw(trial.start(), spec.closure([*parameters, *latent]))
    there = trial.draw(here, latent, "other")
    if outside(there, parameters):
        raise Unsure("a known variable left its domain")
    first, second = (values_of(trial.draw(here, data, f"observation {k}", lebesgue=True), data) for k in (1, 2))

    def rest(point: Assignment) -> Number:
        if (value := density(point, "likelihood")) == 0:
            return value
        pairs = ((point(c.weight, place), point(c.value, place)) for c in components for place in _places(point, c))
        return value * exp(-settled(total(map(product, pairs))))

    left = rest(here.having(first)) * rest(there.having(second))
    right = rest(here.having(second)) * rest(there.having(first))
    trial.require_equal(left, right, "the two cross products of what the statistic leaves of the likelihood")


def _look_alikes(trial: Trial, point: Assignment) -> Iterator[Assignment]:
    """Observations that are apt to share a statistic with the point's: rearranged, reflected, or drawn anew."""
    data = trial.spec.laws["likelihood"].drawn
    values = {key: settled(value) for key, value in values_of(point, data).items()}
    for key, value in values.items():
        name, place = key
        for other in (other for other in values if other[0] == name and other[1] > place):
            yield point.having({key: values[other], other: value})
            yield point.having({key: value + 1, other: values[other] - 1})
        yield from (point.having({key: image}) for image in (-value, 1 - value))
    for _ in range(6 if any(trial.spec[name].domain.discrete for name in data) else 0):
        yield trial.draw(point, data, "other")


def projective(trial: Trial) -> None:
    """(A.2): two observations with one statistic have projections with one statistic."""
    spec = trial.spec
    data = spec.laws["likelihood"].drawn
    point = trial.draw(trial.start(), spec.closure([*data, *spec.parameters("likelihood")]))
    statistic, coarse = _statistic(trial, point), _statistic(trial, projected(point, trial.coarse))
    for other in [trial.draw(point, data, "other")] if trial.witness else _look_alikes(trial, point):
        if outside(other, data):
            continue
        if any(map(trial.differ, statistic, _statistic(trial, other))):
            if trial.witness:
                raise BadWitness("the two observations of the witness have different statistics", *trial.sides)
            continue
        trial.note(other, values_of(other, data), "other")
        for left, right in zip(coarse, _statistic(trial, projected(other, trial.coarse)), strict=True):
            trial.require_equal(left, right, "two observations have one statistic, and those of their projections")
