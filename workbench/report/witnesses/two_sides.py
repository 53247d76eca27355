"""A refuting theorem as a reader meets it: where the claim fails, and the two sides there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from flint import arb, ctx

from workbench.algebra.quoting import at_the_point, quote
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.steps import Infinite, Negative, Outside, Unequal
from workbench.kernel.normal_form.balls import Balls
from workbench.kernel.normal_form.values import Value
from workbench.kernel.theorems import Argument
from workbench.report.formulas.nodes import INFINITY, Display, as_term, equation, listed, rel
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.text import text
from workbench.report.witnesses.point import Values, displayed, shape_of, value_sets
from workbench.rules.arrays.thin_models import FailsWhenThin, Thin
from workbench.rules.systems.index_by_index import NotConjugateAtIndex
from workbench.rules.systems.levels import Level
from workbench.rules.systems.thinning import OneAtom, one_atom
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.arrays import dimensions
from workbench.syntax.kinds import system_of
from workbench.syntax.terms import Term
from workbench.theory.index_words import counted, point_in_words
from workbench.theory.prose import math, prose
from workbench.theory.witness_wording import is_told_in_words, of_its_function

FINITE: Display = ("word", "finite")
PRECISION = 400  # bits
LONGEST_EXACT = 110  # characters; a longer closed form is left to its decimal


@dataclass(frozen=True)
class Side:
    label: str
    exact: Display | None
    decimal: str | None  # with enough digits to tell the sides apart

    @property
    def formula(self) -> Display:
        if self.exact is None or self.decimal is None or text(self.exact) == self.decimal:
            return self.exact or ("decimal", self.decimal)
        return rel(self.exact, "=" if self._is_short_decimal else "~=", ("decimal", self.decimal))

    @property
    def _is_short_decimal(self) -> bool:
        """Whether the decimal is the exact value, as 0.625 is of 5/8."""
        written = text(self.exact) if self.exact else ""
        return bool(re.fullmatch(r"-?\d+/\d+", written)) and Fraction(written) == Fraction(self.decimal or 0)


class Witness:
    def __init__(
        self, theorem: Argument, found: statements.Witness, labels: Mapping[str, list[str]], stated: Argument
    ) -> None:
        """`labels` has the points that the values of an enumerated variable stand for.

        `stated` is about the user's own model, and `theorem` about the one in which the point lies.
        """
        self.labels, self.stated = labels, stated
        self.theorem, self.spec, self.found = theorem, theorem.spec, found
        self.kind, self.size, self.last = found.kind, found.size, theorem.steps[-1]
        self.role, self.show = theorem.claim.partition(".")[0], Notation(theorem.spec)
        self.values = value_sets(self.spec, found.point)
        if isinstance(self.last, Infinite):  # one point is enough
            self.values.pop("other", None)
        self.exact = self.role not in self.spec.laws or not self.spec.laws[self.role].normalize

    @property
    def where(self) -> str:
        """The size in words; "" for a model that has none."""
        system = system_of(self.spec)
        if sizes := sizes_of_arrays(self.stated):
            (_, size), *others = sizes
            own = system_of(self.stated.spec)
            return " and ".join(
                [counted(size, own.coordinates)] * own.indexed + [f"{name} = {k}" for name, k in others]
            )
        return counted(self.size, system.coordinates) if system.indexed and system.coordinates else ""

    @property
    def inputs(self) -> list[tuple[str, Display]]:
        """The values that are given, and the observations, each set with what it stands for."""
        given = {name: entries for name, entries in self.values[""].items() if name not in self._varying}
        seen = self.spec.laws["likelihood"].drawn if self.role in ("statistic", "posterior") else ()
        own = {name: given.pop(name) for name in seen if name in given}
        times = f", {self.found.repeat} times" if self.found.repeat > 1 else ""
        sets = [("given", given if self.role != "statistic" else {}), ("observation", own)]
        sets += [("second observation", self.values.get("other", {}))] if own else []
        return self._rows(sets + [(tag + times, part) for tag, part in self.values.items() if "observation" in tag])

    @property
    def points(self) -> list[tuple[str, Display]]:
        """The values of the drawn variables at which densities are compared."""
        if self.role == "statistic":
            return []
        first = {name: entries for name, entries in self.values[""].items() if name in self._varying}
        sets = [first] if self.role in self.spec.laws or self.kind == "ratio" else []
        sets += [part for tag, part in self.values.items() if tag and "observation" not in tag]
        sets = list(filter(None, sets))
        return self._rows([(f"point {k}" if sets[1:] else "at", part) for k, part in enumerate(sets, 1)])

    @property
    def _varying(self) -> tuple[str, ...]:
        law = self.spec.laws.get(self.role) or self.spec.laws.get("prior")
        return law.drawn if law else ()

    def _rows(self, sets: list[tuple[str, Values]]) -> list[tuple[str, Display]]:
        shown = [(label, [self._assignment(*pair) for pair in values.items()]) for label, values in sets if values]
        return [(label, self.show(listed(*assignments))) for label, assignments in shown]

    def _assignment(self, name: str, entries: dict) -> Display:
        shape = shape_of(self.spec, name)
        if name in self.labels:
            return equation(("name", name), ("word", self.labels[name][int(t.number(entries[()]) or 0)]))
        if shape == "vector" and self.spec[name].start > 1 and None not in entries:
            places = sorted(entries)
            return listed(*(equation(t.at(name, t.num(place[0])), entries[place]) for place in places))
        return equation(("name", name), displayed(shape, entries))

    @property
    def summary(self) -> str:
        """What is wrong, in one clause."""
        name = math(self.spec, t.var(self.found.variable))
        if isinstance(self.last, Infinite):
            return "the marginal is infinite" if self.kind == "marginal" else "the mass is infinite"
        return {
            "negative": "the density is negative",
            "mass": "the mass is not 1" if self.exact else "the mass is not positive",
            "mass ratio": "the mass changes from the size before, so it is not 1 at both",
            "marginal": f"the marginal is not {'proportional to ' * (not self.exact)}the density at the smaller size",
            "ratio": "the posterior is not the prior at the updated hyperparameters",
            "domain": prose("the update takes {} out of its domain", name),
            "no update": "the posterior is no member of the prior's family",
            "no member": "the posterior is no member of the prior's family",
            "no support": "the posterior vanishes where every member of the prior's family is positive",
            "square": prose("updating and projecting give two values of {}, depending on their order", name),
        }.get(self.kind, "the two sides differ")

    @property
    def by_ratios(self) -> bool:
        """Whether the sides are quotients. They are products where a density vanishes at one of the points."""
        return bool(self.ratios) and all(bottom for _, bottom in self.ratios)

    @property
    def ratios(self) -> tuple[tuple[Value, Value], ...]:
        """The top and bottom of each side, if the witness compares two ratios."""
        return (self.last.ratios or ()) if isinstance(self.last, Unequal) else ()

    def _entry(self) -> str:
        name, place = self.found.variable, self.found.place
        return (
            f" (entry {', '.join(map(str, place))})" if self.size > 2 and shape_of(self.spec, name) != "scalar" else ""
        )

    def _labels(self) -> tuple[str, str]:
        fine, coarse, power = f"size {self.size}", f"size {self.size - 1}", self.found.power
        measure = "log" if power == t.ZERO else f"power {t.number(power or t.ONE)} of the"
        if self.kind == "marginal" and self.by_ratios:
            return f"marginal from {fine} over density at {coarse}, at point 1", "the same at point 2"
        if self.kind == "marginal" and not self.exact and not isinstance(self.last, Infinite):
            return "marginal at point 1 times density at point 2", "marginal at point 2 times density at point 1"
        if self.kind == "posteriors" and self.by_ratios:
            return "odds of 1 to 2: condition, then project", "odds of 1 to 2: project, then condition"
        if self.theorem.claim == "statistic.projective":
            return "statistic of the first, after projecting", "statistic of the second, after projecting"
        if self.by_ratios:
            return "odds of 2 to 1, by Bayes' rule", "odds of 2 to 1, by the claimed update"
        return {
            "negative": ("density", "should be at least"),
            "mass": ("mass", "should be" if self.exact else "should be above"),
            "improper": ("mass", "should be"),
            "merges": ("merged in one order", "in the other"),
            "mass ratio": (f"mass at {fine} over mass at {coarse}", "should be"),
            "marginal": (f"marginal from {fine}", f"the model's density at {coarse}"),
            "ratio": ("prior times likelihood at the first point", "updated prior there"),
            "no update": (f"weighted sum of the {measure} posterior", "the same for every prior"),
            "no support": ("posterior", "any prior"),
            "square": (f"update, then project{self._entry()}", f"project, then update{self._entry()}"),
            "paths": ("along one path", "along the other"),
        }.get(self.kind, ("left side", "right side"))

    @cached_property
    def sides(self) -> list[Side]:
        """There are none where the witness is a proof about every prior of the family."""
        if self.kind == "no member":
            return []
        left, right = self._labels()
        if isinstance(self.last, Infinite):
            if self.kind == "mass" and self.exact:
                return [Side(left, INFINITY, None), Side(right, t.ONE, "1")]
            return [Side(left, INFINITY, None), Side("should be" if self.kind == "mass" else right, FINITE, None)]
        if isinstance(self.last, Outside):
            return self._outside(self.last.variable, list(self.last.values))
        values = self._values()
        balls = [_ball(value) for value in values]
        digits = next((k for k in range(6, 100) if balls[0].str(k, radius=False) != balls[1].str(k, radius=False)), 6)
        return [self._side(*parts, digits) for parts in zip((left, right), values, balls, strict=True)]

    def _values(self) -> list[Value]:
        if self.by_ratios:
            return [top / bottom for top, bottom in self.ratios]
        if self.kind == "ratio":
            return [bottom for _, bottom in self.ratios]
        if self.kind == "posteriors":
            (a, c), (b, d) = self.ratios
            return [a * d, b * c]
        if isinstance(self.last, Negative):
            return [self.last.value, self.last.value.algebra.zero]
        assert isinstance(self.last, Unequal)
        return [self.last.left, self.last.right]

    def _side(self, label: str, value: Value, ball: arb, digits: int) -> Side:
        exact = self._exact(value)
        decimal = _decimal(ball, digits) if ball.is_finite() else None
        if decimal is None and (ends := _enclosure(value)):
            return Side(label, ends if _is_long(exact) else rel(exact, "in", ends), None)
        return Side(label, None if decimal and _is_long(exact) else exact, decimal)

    def _exact(self, value: Value) -> Display:
        return self.show.tidy(exact_term(value))

    def _outside(self, name: str, values: list[Value]) -> list[Side]:
        entries = [self._exact(value) for value in values] or [("word", "not positive definite")]
        value = listed(*entries, brackets="()" if self.spec[name].shape == "vector" else "")
        return [Side("after the update", value, None), Side("its domain", self.show.domain(name), None)]


def as_checked(theorem: Argument) -> Argument:
    """A refutation, about the model in which its point lies: one that is written out at an index, or of one atom."""
    match theorem.rule, theorem.finding:
        case NotConjugateAtIndex(size=index, inside=inside), statements.Witness() as found:
            statement = replace(theorem.statement, model=Level(theorem.spec, index).spec)
            return Argument(statement, replace(found, size=1), inside, theorem.steps)
        case FailsWhenThin(long=long, inside=inside), statements.Witness() as found:
            stated = theorem.statement
            update = stated.model.update or stated.update
            thin = Thin(replace(stated.model, update=None if update is None else dict(update)), long).spec
            within = replace(found, size=inside.size, point=inside.point)
            return Argument(replace(stated, model=thin, update=None), within, inside, theorem.steps)
        case OneAtom(inside=inside), found:
            return Argument(replace(theorem.statement, model=one_atom(theorem.spec)), found, inside, theorem.steps)
    return of_its_function(theorem)


def witness_of(theorem: Argument | None) -> Witness | None:
    """None unless the theorem refutes at a point, and ends in a step whose sides can be read."""
    if theorem is None or theorem.verdict != "refuted" or is_told_in_words(theorem) or not theorem.steps:
        return None
    labels = {}
    if isinstance(theorem.rule, NotConjugateAtIndex):
        level = Level(theorem.spec, theorem.rule.size)
        labels[level.listed] = [point_in_words(theorem.spec, point.label) for point in level.points.values()]
    theorem, stated = as_checked(theorem), theorem
    found, last = theorem.finding, theorem.steps[-1]
    assert isinstance(found, statements.Witness)
    readable = isinstance(last, Unequal | Negative | Infinite | Outside)
    return Witness(theorem, found, labels, stated) if readable or found.kind == "no member" else None


def sizes_of_arrays(theorem: Argument) -> list[tuple[str, int]]:
    """Of a witness against a model with arrays: its size, and then its dimensions. Its thin model has only one."""
    found = theorem.finding
    if not isinstance(theorem.rule, FailsWhenThin) or not isinstance(found, statements.Witness):
        return []
    point = dict(found.point)
    return [
        ("size", found.size),
        *((name, int(t.number(point[t.var(name)]) or 0)) for name in dimensions(theorem.spec)),
    ]


def exact_term(value: Value) -> Term:
    """With each variable at the witness's value."""
    try:
        return quote(at_the_point(value))
    except Unable:  # the variable stands inside a sum or an integral
        atoms = [atom for atom in value.algebra.atoms.of(value.uses) if atom.near is not None]
        bound = {part: part for part in t.walk(quote(value)) if t.tag(part) == "bound"}  # these only share a name
        return t.replace(quote(value), bound | {atom.args: quote(value.algebra.of(atom.near)) for atom in atoms})


def _is_long(exact: Display) -> bool:
    huge = any(abs(t.number(part) or 0) > 10**LONGEST_EXACT for part in t.walk(as_term(exact)))
    return huge or len(text(exact)) > LONGEST_EXACT


def _ball(value: Value) -> arb:
    with ctx.workprec(PRECISION):
        return Balls(value.algebra.atoms).value(value)


def _enclosure(value: Value) -> Display | None:
    """An interval around a value with integrals that the kernel bounded on both sides."""
    atoms = value.algebra.atoms
    known, integrals = Balls(atoms), [atom for atom in atoms.of(value.uses) if atom.op in ("integral", "series")]
    bounds = {a.index: known.ratio(a.low).union(known.ratio(a.high)) for a in integrals if a.low and a.high}
    ball = Balls(atoms, bounds).value(value)
    if not ball.is_finite():
        return None
    wider = ball + arb(0, ball.abs_upper() / 10**5)  # so that rounding the ends loses nothing
    return listed(*(("decimal", _decimal(end, 6)) for end in (wider.lower(), wider.upper())), brackets="[]")


def _decimal(ball: arb, digits: int) -> str:
    mantissa, mark, exponent = ("0" if ball.contains(0) else ball.str(digits, radius=False)).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent
