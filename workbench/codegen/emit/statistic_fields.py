"""The fields of a module's `Statistic`: one for each sum, extreme or centred moment that its formulas read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from workbench.algebra.collecting import tidy
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import OVER_ROWS, kind, mentions, replace_free
from workbench.codegen.derive.count_differences import Differences
from workbench.codegen.derive.problem import Problem
from workbench.codegen.derive.row_sums import outside_sums
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, call, text
from workbench.codegen.lower.lowering import Lowering, Span
from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, ONE, ZERO, Term, has_index

_KINDS = {  # a field's name, and how fields merge
    "datasum": ("total", "np.add"),
    "datamax": ("largest", "np.maximum"),
    "datamin": ("smallest", "np.minimum"),
    "scatter": ("moments", ""),
}
_SMALL = 1000


@dataclass(frozen=True)
class Field:
    name: str
    term: Term
    span: Span
    for_evidence: bool  # `update` does not need it

    @property
    def default(self) -> str:
        """The code of its value in a statistic that leaves it out, or "" if none may."""
        return "None" if self.for_evidence else ""

    @property
    def summands(self) -> list[Term]:
        """What the rows add to the raw sums from which the field can be had in decimals; nothing if it cannot."""
        match self.term:
            case ("datasum", body) if kind(body) != "matrix" or t.contains(body, "matrix"):
                return [body]
            case ("scatter", weight, left, right) if kind(self.term) == "scalar" and type(self) is Field:
                u, v = t.node("hold", left), t.node("hold", right)
                return [weight, t.mul(weight, u), t.mul(weight, v), t.mul(weight, u, v)]
        return []

    def merged(self, parts: Expr) -> Expr:
        combine = _KINDS[t.tag(self.term)][1]
        return call("_merged", text(combine), parts) if combine else call("_merged_moments", parts)

    def computed(self, lower: Lowering, rows: Expr, accurate: Callable[[Expr, bool], Expr]) -> Expr:
        """The field for one block of rows. `accurate` guards a summand in which terms may cancel."""
        op, body, span = t.tag(self.term), t.children(self.term)[-1], self.span
        if op == "scatter":
            weight = text(None) if t.argument(self.term) == ONE else lower(t.argument(self.term), span)
            outer = {"outer": text(True)} if kind(self.term) == "matrix" else {}
            return call("_moments", lower(t.children(self.term)[1], span), lower(body, span), weight, rows, **outer)
        if op != "datasum":
            return call(f"_{_KINDS[op][0]}", lower(body, span), rows)
        if counted := self._by_counts(lower, rows):
            return counted
        if t.tag(body) in ("eq", "gt", "ge"):
            return call("_total", lower.condition(body, span), rows)
        data = lower.data.get(t.name_of(body)) if t.tag(body) in ("var", "at") else None
        if data and data.exact and not lower.spec[t.name_of(body)].initial:
            return call("_total", data.exact if t.tag(body) == "var" else lower.sliced(data.exact, body, span), rows)
        return call("_total", accurate(lower(body, span), self.for_evidence or t.contains(body, "loggamma")), rows)

    def _by_counts(self, lower: Lowering, rows: Expr) -> Expr | None:
        """A sum of f(x[i]), where the coding counts how often x[i] takes each of its few values."""
        name, *others = sorted(t.names(self.term) & lower.by_row)
        counts, own = lower.data[name].counts if name in lower.data else None, t.at(name)
        if others or counts is None or mentions(replace_free(t.argument(self.term), own, ZERO), [name]):
            return None
        weights = {value: lower.sliced(count, own, self.span) for value, count in counts(rows).items()}
        values = {value: tidy(replace_free(t.argument(self.term), own, t.num(value))) for value in weights}
        parts = [
            weight if values[value] == ONE else call("_times", weight, lower(values[value], self.span))
            for value, weight in weights.items()
            if values[value] != ZERO
        ]
        return reduce(lambda left, right: e.binary(left, "+", right), parts or [text(0.0)])


@dataclass(frozen=True)
class DifferenceField(Field):
    """A difference of counts, summed row by row. If it is None, the `plain` difference of other fields is exact."""

    plain: Term = ZERO

    @property
    def default(self) -> str:
        return "None"

    @property
    def can_be_restored(self) -> bool:
        """Whether the plain difference needs only the statistic."""
        return not outside_sums(self.plain)

    def unless_exact(self, value: Expr, signs: Signs, rows: Expr) -> Expr:
        """Without weights, sums of small whole numbers are exact, and the work is saved."""
        bodies = [t.argument(part) for part in t.walk(self.plain) if t.tag(part) == "datasum"]
        if not self.can_be_restored or any(abs(end) > _SMALL for body in bodies for end in signs.bounds(body)):
            return value
        return e.operation("None if {}.weights is None else {}", e.COMPARISON, (), rows, value)


@dataclass(frozen=True)
class RootField(Field):
    """The centred moments of several features together, in square-root form. Its term is their scatter."""

    features: tuple[Term, ...] = ()

    def merged(self, parts: Expr) -> Expr:
        return call("_merged_roots", parts)

    def computed(self, lower: Lowering, rows: Expr, accurate: Callable[[Expr, bool], Expr]) -> Expr:
        weight = text(None) if t.argument(self.term) == ONE else lower(t.argument(self.term))
        return call("_scatter_root", e.grouped(*map(lower, self.features)), weight, rows)


@dataclass(frozen=True)
class FractionalField(Field):
    """The total of the weights that are not whole. Only if it is 0 are the counts exact.

    A count does not show that by itself: beside a heavy row, a light one leaves it a whole number.
    """

    @property
    def default(self) -> str:
        return "0.0"

    @property
    def summands(self) -> list[Term]:
        return []

    def computed(self, lower: Lowering, rows: Expr, accurate: Callable[[Expr, bool], Expr]) -> Expr:
        return call("_total", call("_has_fraction", rows), rows)


class Fields:
    """Collects the fields as formulas are lowered. Means and totals are read from the moments that hold them."""

    def __init__(self, lower: Lowering, problem: Problem) -> None:
        self.lower, self.statistic = lower, e.name(lower.names.own("statistic"))
        fractional = FractionalField("fractional", t.datasum(t.sym("has_fraction")), Span(), False)
        self.found: dict[tuple[Term, Span], Field] = {(fractional.term, fractional.span): fractional}
        lower.facts.fractional = e.suffixed(self.statistic, "." + fractional.name)
        self.separator, self.for_evidence = problem.separate, False
        self.differences = Differences(problem)
        lower.from_statistic = self._read

    def lowered(self, terms: list[tuple[Term, Span]]) -> list[Expr]:
        scatters = [found for term, span in terms for found in _scatters(term, span)]
        # A scatter that is only added up needs no square root, and without one is exact on whole numbers.
        solves = any(t.contains(term, "inverse", "shrunk", "det", "gain") for term, _ in terms)
        for scatter, span in sorted(scatters, key=lambda found: -len(self._rooted(found[0]))):
            if self._root_with(t.argument(scatter), self._features(scatter)):
                continue
            features = self._rooted(scatter)
            if len(features) > 1 or (features and solves):
                self._add_root(t.argument(scatter), features)
            else:
                self._field(scatter, span)
        return [self.lower(term, span) for term, span in terms]

    def gathered(self, term: Term, span: Span) -> Term:
        """The term with its differences of counts as sums of their own. Their fields come after the plain sums."""
        self.lowered([(term, span)])
        return self.differences.gathered(term)

    @property
    def kept_differences(self) -> list[DifferenceField]:
        return [field for field in self.found.values() if isinstance(field, DifferenceField)]

    def _features(self, scatter: Term) -> tuple[Term, ...]:
        _, left, right = t.children(scatter)
        return tuple(self.separator.slopes(right)) if self.separator.is_residual(right) else (left, right)

    def _rooted(self, scatter: Term) -> tuple[Term, ...]:
        """The features that a scatter needs in square-root form: those of a residual, or a column with itself."""
        weight, left, right = t.children(scatter)
        if self.separator.is_residual(right):
            return tuple(sorted(self._features(scatter), key=lambda feature: (kind(feature), repr(feature))))
        return (left,) if left == right and kind(left) == "column" and not has_index(weight) else ()

    def _root_with(self, weight: Term, features: tuple[Term, ...]) -> RootField | None:
        roots = (
            field for field in self.found.values() if isinstance(field, RootField) and t.argument(field.term) == weight
        )
        return next((field for field in roots if set(features) <= set(field.features)), None)

    def _add_root(self, weight: Term, features: tuple[Term, ...]) -> None:
        self.lower.forget()  # what was read from a plain scatter is from now on read from the root
        listed = t.call("list", *features)
        key = t.node("scatter", weight, listed, listed), Span()
        self._field(*key)
        self.found[key] = RootField(self.found[key].name, *key, self.for_evidence, features)

    def _rows(self, field: RootField, term: Term) -> Expr:
        """A column feature at the rows of the field's factor, or a scalar that is linear in its features."""
        holder, parts = e.suffixed(self.statistic, "." + field.name), []
        for feature, slope in ({term: ONE} if term in field.features else self.separator.slopes(term)).items():
            rows = e.method(holder, "rows_of", text(field.features.index(feature)))
            if kind(term) == "column":
                return rows
            parts.append(e.suffixed(rows, "[:, 0]") if slope == ONE else call("_apply", rows, self._vector(slope)))
        return reduce(lambda left, right: e.binary(left, "+", right), parts)

    def _vector(self, slope: Term) -> Expr:
        return self.lower(slope) if kind(slope) != "scalar" else call("np.atleast_1d", self.lower(slope))

    def _read_root(self, term: Term) -> Expr | None:
        """A scatter, mean or total from a field in square-root form, if one holds it."""
        match term:
            case ("scatter", weight, left, right) if field := self._root_with(weight, self._features(term)):
                routine = "_row_product" if kind(left) == "column" else "_dot"
                return call(routine, self._rows(field, left), self._rows(field, right))
        for field in [field for field in self.found.values() if isinstance(field, RootField)]:
            holder, weight = e.suffixed(self.statistic, "." + field.name), t.argument(field.term)
            if term == ("datasum", weight):
                return e.suffixed(holder, ".weight")
            for position, feature in enumerate(field.features):
                part, mean = tidy(("entry", feature, INDEX)), e.method(holder, "mean_of", text(position))
                if term == ("mean", weight, part):
                    return mean
                if term == ("datasum", tidy(t.mul(weight, part))) and not self.lower.signs.whole(t.argument(term)):
                    return e.binary(e.suffixed(holder, ".weight"), "*", mean)
        return None

    def _field(self, term: Term, span: Span) -> Expr:
        key = term, span if has_index(term) else Span()
        if key not in self.found:
            spec = self.lower.spec
            used = sorted(spec.in_order(t.names(term) & self.lower.by_row), key=lambda name: name in spec.known)
            is_difference = term in self.differences.found
            word = "difference" if is_difference else _KINDS[t.tag(term)][0]
            wish = "_".join([word, *(self.lower.names[name] for name in used[:2])])
            taken = {field.name for field in self.found.values()}
            name = next(name for k in range(1, 999) if (name := wish if k == 1 else f"{wish}_{k}") not in taken)
            self.found[key] = (
                DifferenceField(name, *key, self.for_evidence, self.differences.plain(term))
                if is_difference
                else Field(name, *key, self.for_evidence)
            )
            self.found = dict(sorted(self.found.items(), key=lambda item: _place(item[1])))
        return e.suffixed(self.statistic, "." + self.found[key].name)

    def _read(self, term: Term, span: Span) -> Expr:
        if term == t.SAMPLE_SIZE:
            return e.suffixed(self.statistic, ".n")
        if (span == Span() or not has_index(term)) and (found := self._read_root(term)):
            return found
        if t.tag(term) == "scatter":
            return e.suffixed(self._field(term, span), ".scatter")
        for (moments, own), part, mean in self._held():
            field = self._field(moments, own)
            weight, same = t.argument(moments), own == span or not has_index(term)
            if same and term == ("datasum", weight):
                return e.suffixed(field, ".weight")
            if same and term == ("mean", weight, part):
                return e.suffixed(field, mean)
            if same and term == ("datasum", tidy(t.mul(weight, part))) and not self.lower.signs.whole(t.argument(term)):
                return e.binary(e.suffixed(field, ".weight"), "*", e.suffixed(field, mean))
        if t.tag(term) == "mean":
            sums = (tidy(("datasum", body)) for body in (t.mul(*t.children(term)), t.argument(term)))
            top, bottom = (self.lower(part, span) for part in sums)
            if any(t.tag(field.term) in ("datamax", "datamin") for field in self.found.values()):
                # The mean may cancel against an extreme, so the division must be open to the slow path.
                return e.binary(top, "/", call("np.maximum", bottom, e.literal(Fraction(1, 10**299))))
            return call("_ratio", top, bottom)
        return self._field(term, span)

    def _held(self) -> Iterator[tuple[tuple[Term, Span], Term, str]]:
        for field in [
            field for field in self.found.values() if t.tag(field.term) == "scatter" and type(field) is Field
        ]:
            _, left, right = t.children(field.term)
            yield (field.term, field.span), tidy(t.entry(left)), ".left"
            yield (field.term, field.span), tidy(t.entry(right)), ".right"


def _place(field: Field) -> int:
    """Fields that a statistic of release 0.1.0 lacks come last, where their defaults fill them in."""
    return {DifferenceField: 1, FractionalField: 2}.get(type(field), 0)


def _scatters(term: Term, span: Span) -> Iterator[tuple[Term, Span]]:
    if t.tag(term) == "scatter":
        yield term, span
        yield from _scatters(t.children(term)[-1], Span())  # a residual's coefficients may come from other scatters
    elif t.tag(term) not in OVER_ROWS:
        for position, child in enumerate(t.children(term)):
            yield from _scatters(child, span.inside(term) if t.tag(term) in t.BINDERS and not position else span)
