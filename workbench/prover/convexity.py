"""Proposals about the hull of an exponential family's statistic: Jensen's inequality, and Diaconis-Ylvisaker."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from workbench.algebra.product_forms import as_written
from workbench.algebra.quoting import quote
from workbench.algebra.shapes import Shape
from workbench.kernel.analysis.calculus import derivative, limit, running
from workbench.kernel.analysis.growth import Limit
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.values import Value
from workbench.prover.advisor import solution
from workbench.prover.exploring import scratch
from workbench.prover.features import Features, logarithm
from workbench.prover.paths import inside
from workbench.rules.rare.hulls import InsideTheHull, Jensen, W, X
from workbench.syntax import terms as t
from workbench.syntax.spec import LINE, Domain, Spec, Variable
from workbench.syntax.terms import Term


def jensen_hints(spec: Spec, update: Mapping[str, Term]) -> tuple[Jensen, ...]:
    """For each end of a domain that is k*f(s/k), where one observation adds a number to k and something to s."""
    scalars = [variable for variable in map(spec.__getitem__, update) if variable.shape == "scalar"]
    added = {v.name: t.replace(t.for_one(update[v.name]), {v.term: t.ZERO}) for v in scalars}
    hints: list[Jensen] = []
    for end in (end for name in added for end in spec[name].domain.terms):
        moved = sorted(t.names(end) & set(update), key=lambda name: bool(t.names(added.get(name, end))))
        if len(moved) == 2 and set(moved) <= set(added) and any(_is_curved(part) for part in t.walk(end)):
            (k, total), (step, statistic) = (spec[name].term for name in moved), (added[name] for name in moved)
            domain, mean = spec[moved[1]].domain, {k: t.ONE, total: X}
            low, high = (bound and t.replace(bound, mean) for bound in (domain.low, domain.high))
            points = t.div(total, k), t.div(statistic, step)
            hints.append(Jensen(function=t.replace(end, mean), ends=(low, high), points=points, weights=(k, step)))
    return tuple(hints)


def _is_curved(part: Term) -> bool:
    match part:
        case ("pow", _, ("num", _, 1)):
            return False
    return t.tag(part) in ("exp", "log", "pow")


class Curve:
    """The two statistics of one scalar observation, and the mean that a conjugate prior has for each."""

    def __init__(self, spec: Spec, likelihood: Term, order: tuple[str, ...]) -> None:
        (data,) = spec.laws["likelihood"].drawn
        self.order, self.data = order, spec[data]
        self.view = Declaring(scratch(spec), [variable.name for variable in spec.variables])
        self.x, theta = self.view.scalar(data, None), [self.view.scalar(name, None).ratio for name in order]
        own, prior = (
            Features(self.view.scope, set(order)).add(logarithm(self.view.number(density))).numbers
            for density in (likelihood, spec.laws["prior"].density)
        )
        self.statistics = [own.pop(parameter) for parameter in theta]
        self.terms = [t.replace(quote(statistic), {self.data.term: X}) for statistic in self.statistics]
        feature, coefficient = own.popitem()  # a part of the cumulant
        self.weight = prior[feature] / coefficient
        self.means = [prior.get(parameter, self.x.algebra.zero) / self.weight for parameter in theta]

    @cached_property
    def centre(self) -> Value:
        """The observation whose first statistic is the prior's mean."""
        found = solution(Shape(self.x, self.x), (self.statistics[0] - self.means[0]).flat.numerator)
        if found is None:
            raise Unable("no observation has the prior's mean statistic")
        return found

    @property
    def height(self) -> Value:
        """The second statistic there."""
        return substitute(self.statistics[1], {self.x.mask.bit_length() - 1: self.centre})

    def limits(self, term: Term) -> list[Limit]:
        """Of a function of X, at each end of the observation's range."""
        w = running(self.view.scope, W, self.x.algebra.of(3), None)
        paths = _paths(self.data.domain)
        return [limit(t.replace(term, {X: path}), partial(self.view.apply, w=w), w) for path in paths]

    def bound(self, number: int, hyperparameter: str, mean: Value) -> Term:
        """The value of a hyperparameter at which one of the prior's means is this one."""
        return quote(self.view.scalar(hyperparameter, None) + self.weight * (mean - self.means[number]))


def hull_rules(spec: Spec, likelihood: Term) -> Iterator[Callable[..., InsideTheHull]]:
    """Rules that still need the likelihood's mass. Either statistic may be solved for the observation."""
    drawn = spec.laws["prior"].drawn
    for order in (drawn, drawn[::-1]) if len(drawn) == 2 else ():
        with suppress(Unable, LookupError, ValueError):
            curve = Curve(spec, likelihood, order)
            excess = curve.weight * (curve.means[1] - curve.height)
            choices: dict[str, Any] = {
                "centre": quote(curve.centre),
                "weight": quote(curve.weight),
                "excess": quote(excess),
            }
            for path in _paths(curve.data.domain):
                yield partial(
                    InsideTheHull, order=order, statistics=(curve.terms[0], curve.terms[1]), path=path, **choices
                )


def inside_the_hull(draft: Spec, likelihood: Term, tilts: Mapping[str, str]) -> tuple[Variable, ...]:
    """The variables of a canonical prior, with its mean kept inside. `tilts` gives each parameter's hyperparameter."""
    for order in (tuple(tilts), tuple(tilts)[::-1]):
        with suppress(Unable, LookupError, ValueError):
            first, second = (draft[tilts[name]] for name in order)
            others = tuple(variable for variable in draft.variables if variable not in (first, second))
            curve = Curve(draft, likelihood, order)
            ends = [None if isinstance(e, int) else curve.bound(0, first.name, e) for e in curve.limits(curve.terms[0])]
            rising = curve.view.apply(derivative(curve.terms[0], X), x=curve.x).decide(s.POSITIVE)
            high, low = ends if rising else ends[::-1]
            first = replace(first, domain=replace(LINE, low=low, high=high))
            curve = Curve(replace(draft, variables=(*others, first, second)), likelihood, order)
            (side,) = {far for far in curve.limits(curve.terms[1]) if isinstance(far, int)}
            end = {"low" if side > 0 else "high": as_written(draft, curve.bound(1, second.name, curve.height))}
            return (*others, first, replace(second, domain=replace(LINE, **end)))  # type: ignore[arg-type]
    raise Unable("the domain on which the canonical prior is proper could not be found")


def _paths(domain: Domain) -> list[Term]:
    """To the upper end of an interval and to the lower, as W grows."""
    return [inside(domain, odds) for odds in (W, t.div(t.ONE, W))]
