"""Points of a model's domains, with small rational values: the simplest first, then seeded random ones."""

import random
from collections.abc import Iterable, Mapping
from fractions import Fraction

from workbench.algebra.factorising import fixed_total
from workbench.kernel.claims.witnesses import layout_of
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.balls import Balls
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

SIMPLE = [*map(Fraction, "1 0 2 1/2 3 -1 1/3 3/2 2/3 -1/2 1/4 3/4 -2 4 5/2 -3/2 5 1/10 9/10 10 -5 1/100".split())]  # noqa: SIM905
End = Fraction | None
FAR_TRIALS = range(40, 64)  # which take large and tiny numbers


def constants(spec: Spec) -> list[Fraction]:
    """The numbers in a model's formulas: a claim may first fail just past one of them."""
    found = {abs(t.number(part) or Fraction(0)) for term in spec.terms() for part in t.walk(term)}
    return sorted(found - {0, 1, 2, Fraction(1, 2)})[:12]


def as_pairs(values: Mapping[Term, Fraction]) -> tuple[tuple[Term, Term], ...]:
    """Values in the form that a witness has."""
    return tuple((term, t.num(value)) for term, value in values.items())


class Point:
    """Trial 0 takes the simplest value everywhere; later trials choose from ever more values."""

    def __init__(self, spec: Spec, size: int, trial: int, tail: int = 0) -> None:
        self.spec, self.trial, self.random = spec, trial, random.Random(f"{size} {trial}")
        self.values: dict[Term, Fraction] = {}
        self.layout: Layout = layout_of(size, tail)
        scope = Scope(spec, self.layout, self.values)
        scope.divide([()])
        self.reader = Reader(scope)
        self.special = [v for c in constants(spec) for v in (c + 1, c, c + Fraction(1, 2), c - 1, c / 2) if trial > 8]

    def pairs(self) -> tuple[tuple[Term, Term], ...]:
        return as_pairs(self.values)

    def copies(self, tag: str) -> dict[Term, Fraction]:
        """The values that were drawn with a tag, under the variables' own names."""
        tagged = {term: t.children(term)[0] for term in self.values if t.tag(term) == "copy"}
        return {inner: self.values[term] for term, inner in tagged.items() if term == t.copy(tag, inner)}

    def draw(self, parent: View, names: Iterable[str], tag: str = "", drawn: Iterable[str] = ()) -> Declaring:
        view = Declaring(parent, names, tag=tag)
        for name in self.spec.in_order(view.rules):
            variable = self.spec[name]
            if variable.shape == "matrix":
                chosen = self._matrix(name, len(view.explicit))
            elif total := self._total(variable):
                chosen = self._with_total(view, variable, total)
            else:
                self._coordinates(view, variable, name in drawn)
                continue
            self.values.update({self._key(tag, term): value for term, value in chosen.items()})
        return view

    @staticmethod
    def _key(tag: str, term: Term) -> Term:
        return ("copy", tag, term) if tag else term

    def _coordinates(self, view: Declaring, variable: Variable, drawn: bool) -> None:
        large = self.layout.least is not None and variable.shape == "vector"
        places = [p for p in view.places(variable.name) if p is None or p.constant is not None]
        for k, place in enumerate(places):
            shared = large and place is not None and place.constant <= self.layout.head + (self.layout.least or 0)
            if not (shared and k):
                index = t.INDEX if shared else None if place is None else t.num(int(place.constant))
                term = variable.term if index is None else ("at", variable.name, index)
                self.values[self._key(view.tag, term)] = self._value(view, variable, place, drawn)

    def _value(self, view: View, variable: Variable, place: Value | None, drawn: bool) -> Fraction:
        domain, (low, high) = variable.domain, (_rational(end) for end in view.ends(variable.name, place))
        ends = ((low, domain.low_open), (high, domain.high_open))
        closed = [end for end, is_open in ends if end is not None and not is_open and (domain.discrete or not drawn)]
        pool = [t.number(value) or Fraction(0) for value in domain.values] or self._pool(
            low, high, closed, domain.discrete
        )
        if not pool:
            raise Unable(f"no value for {variable.name}")
        if domain.atoms and self.trial and self.random.random() < 0.4:
            return _rational(view.number(self.random.choice(domain.points), place)) or Fraction(0)
        if self.trial in FAR_TRIALS and self.random.random() < 0.7:
            return self.random.choice(_far(low, high, 10 ** (1, 2, 3, 6)[self.trial % 4], domain.discrete) or pool)
        if self.trial % 4 == 3 and not domain.discrete and low is not None and high is not None:  # near a corner
            return self.random.choice(closed or [low + (high - low) / 100, high - (high - low) / 100])
        if self.trial > 3 and self.random.random() < 0.3:
            pool = [value for value in pool if value in closed or value in self.special] or pool
        return self.random.choice(pool[: 1 + self.trial])

    def _pool(self, low: End, high: End, closed: list[Fraction], discrete: bool) -> list[Fraction]:
        """Values between two ends, the simplest first."""
        if low is not None and high is not None:
            near = [low + (high - low) * share for share in map(Fraction, ("1/2", "1/4", "3/4", "1/20", "19/20"))]
        else:
            near = [end + side * step for end, side in ((low, 1), (high, -1)) if end is not None for step in SIMPLE[:5]]
        return [
            value
            for value in dict.fromkeys([*SIMPLE[:9], *closed, *near, *SIMPLE[9:], *self.special])
            if value in closed or ((low is None or low < value) and (high is None or value < high))
            if value.denominator == 1 or not discrete
        ]

    def _total(self, variable: Variable) -> Term | None:
        """The total of the domain; and in some trials, one that a density fixes."""
        fixed = (fixed_total(law.density, variable)[1] for law in self.spec.laws.values() if self.trial % 5)
        return next(filter(None, fixed), variable.domain.total) if variable.shape == "vector" else None

    def _with_total(self, view: Declaring, variable: Variable, whole: Term) -> dict[Term, Fraction]:
        total, size = _rational(view.number(whole)) or Fraction(0), len(view.explicit)
        if variable.domain.discrete:
            shares = [Fraction(0)] * size
            for part in (*[Fraction(1)] * min(int(total), 20), max(total - 20, Fraction(0))):
                shares[self.random.randrange(size) if self.trial else 0] += part
        else:
            weights = [self.random.randint(1, min(1 + self.trial, 5)) for _ in range(size)]
            shares = [total * weight / sum(weights) for weight in weights]
        return {("at", variable.name, t.num(k + 1)): share for k, share in enumerate(shares)}

    def _matrix(self, name: str, size: int) -> dict[Term, Fraction]:
        """Diagonally dominant."""
        pool = [1, 0, -1, 2][: 1 + self.trial]
        off = {(j, k): self.random.choice(pool) for k in range(size) for j in range(k)}
        diagonal = {
            (k, k): sum(abs(v) for pair, v in off.items() if k in pair) + self.random.randint(1, len(pool))
            for k in range(size)
        }
        return {("cell", name, t.num(j + 1), t.num(k + 1)): Fraction(v) for (j, k), v in (off | diagonal).items()}


def _far(low: End, high: End, step: int, discrete: bool) -> list[Fraction]:
    """A long way towards each infinite end, and a short way from a finite lower one."""
    found = [
        (other or Fraction(0)) + side * step for end, other, side in ((low, high, -1), (high, low, 1)) if end is None
    ]
    return found if discrete or low is None else [*found, low + (Fraction(1) if high is None else high - low) / step]


def _rational(value: Value | None) -> Fraction | None:
    if value is None:
        return None
    if value.constant is not None:
        return Fraction(int(value.constant.p), int(value.constant.q))
    ball = Balls(value.algebra.atoms).value(value)
    if not ball.is_finite():
        raise Unable("an end of a domain has no value")
    return Fraction(float(ball)).limit_denominator(1000)
