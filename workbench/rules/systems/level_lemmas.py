"""The lemmas about a law, or an update, in a model that is written out at one index."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.kernel.claims.law_witnesses import require_wrong
from workbench.kernel.claims.projection import Fibre
from workbench.kernel.claims.updates import updated
from workbench.kernel.claims.witnesses import declare, differ
from workbench.kernel.failures import Divergent, Unable
from workbench.kernel.inference import (
    about,
)
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Infinite, Negative
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems.levels import Level
from workbench.rules.systems.system_steps import AtIndex
from workbench.syntax import terms as t
from workbench.syntax.spec import Law
from workbench.syntax.statements import (
    Update,
)
from workbench.syntax.terms import Term

Sides = Iterator[tuple[str, Callable[[], tuple[Value, Value]]]]  # equations, each with the place it speaks of


class AtLevel:
    """Lemmas about one law at one index."""

    def __init__(self, proof: Proof, level: Level, role: str) -> None:
        self.proof, self.level, self.role = about(proof, level.spec), level, role
        self.spec = level.spec
        self.law = self.spec.laws["likelihood" if role == "update" else role]
        self.free = tuple(name for name in self.law.drawn if name != level.listed)
        proof.record(AtIndex(level.name))

    def given(self, reader: Reader, drawn: tuple[str, ...] = ()) -> View:
        return declare(reader, self.spec.closure(self.spec.parameters(self.role) + drawn), drawn)

    def lemma(self, name: str, check: Callable[[Reader], Callable[[], Any]]) -> None:
        self.proof.lemma(name, Layout(1), check)

    def integral(self, view: View, names: tuple[str, ...], terms: list[Term]) -> Value:
        proof = about(self.proof, replace(self.spec, laws={self.role: Law(names, t.ONE)}))
        return Fibre(proof, self.role, view, None, ()).mass(t.add(*terms))

    def mass(self, view: View, level: Level | None = None) -> Value:
        """At this index, or at one below it."""
        level = level or self.level
        free = tuple(name for name in self.free if name in level.spec.laws[self.role].drawn)
        return self.integral(view, free, list(level.densities(self.role).values()))

    def normalized(self) -> None:
        def signs(reader: Reader) -> Callable[[], None]:
            view = self.given(reader, self.free)

            def check() -> None:
                for density in dict.fromkeys(self.level.densities(self.role).values()):
                    view.number(density).require(s.NONNEGATIVE, "the density is not non-negative")

            return check

        def whole(view: View) -> None:
            if self.law.normalize:
                return self.mass(view).require(s.POSITIVE, "the mass is not positive")
            return self.proof.identity(self.mass(view), view.algebra.one)

        self.lemma("non-negative", signs)
        self.lemma("mass", lambda reader: partial(whole, self.given(reader)))

    def negative(self, place: str, reader: Reader) -> None:
        view, densities = self.given(reader, self.free), self.level.densities(self.role)
        value = view.number(_only(term for key, term in densities.items() if _label(self.level, key) == place))
        value.require(s.NEGATIVE, "the density is not negative here")
        self.proof.record(Negative(value=value, at=place))

    def wrong_mass(self, reader: Reader) -> None:
        try:
            mass = self.mass(self.given(reader))
        except Divergent as divergence:
            self.proof.record(Infinite(divergence.left))
            return
        require_wrong(self.proof, mass, not self.law.normalize)

    def keeps_domains(self, coarse: Level) -> None:
        if any(v.name != coarse.listed and v not in self.spec.variables for v in coarse.spec.variables):
            raise Unable("a domain changes with the index")

    def marginals(self, coarse: Level, reader: Reader) -> Sides:
        """Definition 2, at each point of the coarser index."""
        self.keeps_domains(coarse)
        kept = tuple(name for name in self.free if name in coarse.spec.laws[self.role].drawn)
        names = self.spec.parameters(self.role) + coarse.spec.parameters(self.role) + kept
        view, new = declare(reader, self.spec.closure(names), kept), tuple(sorted(set(self.free) - set(kept)))
        expected, fibres = coarse.densities(self.role), {}  # type: ignore[var-annotated]
        for key, density in self.level.densities(self.role).items():
            fibres.setdefault(key if key == () else self.level.image(key, coarse), []).append(density)

        def sides(key: Any) -> tuple[Value, Value]:
            left, right = self.integral(view, self.spec.in_order(new), fibres.get(key, [])), view.number(expected[key])
            if not self.law.normalize:
                return left, right
            return left / self.mass(view), right / self.mass(view, coarse)

        return ((_label(coarse, key), partial(sides, key)) for key in expected)

    def squares(self, coarse: Level, updates: tuple[Update, ...], reader: Reader) -> Sides:
        """The square (6.3) for one observation. Both updates are conjugate, so they take observations in turn."""
        self.keeps_domains(coarse)
        listed, numbers = self.level.listed, {key: k for k, key in enumerate(coarse.points)}
        view = declare(reader, [v.name for v in self.spec.variables if v.name != listed], self.free)

        def after(update: Update, number: int, name: str) -> Value:
            seen = View(view, {listed: lambda _: view.algebra.of(number)} if listed else {})
            return updated(view, update, Observations(None, (view.taking(seen, self.law.drawn),))).scalar(name, None)

        def sides(number: int, key: Any, name: str) -> tuple[Value, Value]:
            return after(updates[0], number, name), after(updates[1], numbers[self.level.image(key, coarse)], name)

        return (
            (f"{name} {point.label}".strip(), partial(sides, number, key, name))
            for number, (key, point) in enumerate(self.level.points.items())
            for name in coarse.spec.hyperparameters
        )

    def odds(self, coarse: Level, reader: Reader) -> Sides:
        """(4.3), where the projection keeps the whole parameter: the posterior odds between two of its values."""
        self.keeps_domains(coarse)
        latent, names = (
            self.spec.laws["prior"].drawn,
            [v.name for v in self.spec.variables if v.name != self.level.listed],
        )
        if coarse.spec.laws["prior"].drawn != latent or set(self.spec.closure(self.free)) & set(latent):
            raise Unable("the parameter changes with the index, or bounds the data")
        here = declare(reader, names, self.free + latent)
        there = declare(here, latent, latent, "other")

        def joint(view: View, level: Level, key: Any) -> Value:
            value = view.number(t.mul(level.densities(self.role)[key], level.spec.laws["prior"].density))
            value.require(s.POSITIVE, "the data are impossible here")
            return value / self.mass(view, level) if self.law.normalize else value

        def sides(key: Any) -> tuple[Value, Value]:
            both = (self.level, key), (coarse, self.level.image(key, coarse))
            left, right = (joint(here, *at) / joint(there, *at) for at in both)
            return left, right

        return ((point.label, partial(sides, key)) for key, point in self.level.points.items())

    def all_equal(self, name: str, equations: Callable[[Reader], Sides]) -> None:
        def check(found: Sides) -> None:
            for place, sides in found:
                self.proof.identity(*sides(), at=place)

        self.lemma(name, lambda reader: partial(check, equations(reader)))

    def one_unequal(self, place: str, equations: Callable[[Reader], Sides], reader: Reader) -> None:
        differ(self.proof, *_only(sides for label, sides in equations(reader) if label == place)(), at=place)


def _label(level: Level, key: Any) -> str:
    return level.points[key].label if key in level.points else ""


def _only(found: Iterator[Any]) -> Any:
    for item in found:
        return item
    raise Unable("the witness names no point of this index")
