"""From terms to NumPy expressions. The last axis runs over the coordinates in scope, and has length 1 for a scalar."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.like_parts import coefficient
from workbench.algebra.log_expansion import log_of
from workbench.algebra.log_ratios import paired
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import kind, mentions, summands, unsigned
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.added_terms import lowered_extension
from workbench.codegen.lower.array_layouts import Data
from workbench.codegen.lower.code_graph import Expr, binary, call, text
from workbench.codegen.lower.error_bounds import Facts
from workbench.codegen.lower.guarding import Formula, guarded_if_needed
from workbench.codegen.lower.identifiers import Names, identifier
from workbench.codegen.lower.matrix_lowering import MatrixLowering
from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, ONE, SIZE, ZERO, Term, has_index, number

_SPECIAL = "scipy.special."
_FUNCTIONS = {
    **{op: f"np.{op}" for op in ("exp", "abs", "sign", "floor", "cos", "sin")},
    **{op: f"_{op}" for op in ("beta", "zeta", "hyp1f1", "hyp2f1", "besseli", "besselk", "binomial")},
    "atan": "np.arctan", "max": "np.maximum", "min": "np.minimum", "ff": "_falling",
    "loggamma": "_gammaln", "erf": _SPECIAL + "erf", "rf": "_rising",
}  # fmt: skip
# These are computed only as logs.
_BY_LOGS = ("multigamma", "lowergamma", "uppergamma", "lowerbeta", "erfc", "stirling1", "stirling2", "expint")
_LOGS = {op: f"_log_{op}" for op in ("besseli", "besselk", "hyp1f1", "hyp2f1", "zeta", *_BY_LOGS)}
_LOGS["ff"] = "_log_falling"
_COMPARISONS = {"eq": "==", "gt": ">", "ge": ">="}
_LARGE = ("exp", "prod", "gamma", "factorial", "beta", "binomial", "rf", "ff", "besseli", "besselk", *_BY_LOGS)


class Span(NamedTuple):
    """The values of i: from `first` to size - `slack`, or `first` alone."""

    first: int = 1
    slack: int = 0
    single: bool = False

    def inside(self, binder: Term) -> "Span":
        """The span within a binder that stands in this one."""
        match binder:
            case ("sum" | "prod", _, start, stop):
                anchor, shift = t.offset(stop) or (ZERO, 0)
                return Span(int(number(start) or 1), {SIZE: -shift, INDEX: self.slack - shift, ZERO: 0}[anchor])
        return Span()


class Lowering:
    """Turns terms into code, and keeps the `facts` about them that the error bounds of that code need.

    `by_row` are the variables with an axis of observations. `data` are those of them that arrive as raw data.
    """

    def __init__(
        self, signs: Signs, names: Names, by_row: Iterable[str] = (), data: dict[str, Data] | None = None
    ) -> None:
        self.signs, self.spec, self.names, self.by_row = signs, signs.spec, names, frozenset(by_row)
        self.data = data or {}
        self.size: Expr = e.name(names.own("size"))
        self.from_statistic: Callable[[Term, Span], Expr] | None = None
        self._matrices: MatrixLowering = MatrixLowering(self)
        self.facts = Facts()
        self._done: dict[tuple[Term, Span], Expr] = {}

    def __call__(self, term: Term, span: Span = Span()) -> Expr:  # noqa: B008
        key = term, span if has_index(term) else Span()
        if key not in self._done:
            self._done[key] = self._lower(*key)
            self.facts.record(term, self._done[key], self.signs, self.by_row)
        return self._done[key]

    def formula(self, row_names: Iterable[str] = ()) -> Formula:
        return Formula(self.names, self.facts, row_names)

    def _lower(self, term: Term, span: Span) -> Expr:
        op = t.tag(term)
        if op in ("n", "mean", "scatter", *t.OVER_DATA) and self.from_statistic:
            return self.from_statistic(term, span)
        if added := lowered_extension(term, self, self.spec, self.names):
            return added
        if (kind(term) != "scalar" and op not in ("hold", "matrix")) or op in ("dot", "det", "trace", "gain"):
            return self._matrices(term)
        if op in _FUNCTIONS:
            return call(_FUNCTIONS[op], *(self(part, span) for part in t.children(term)))
        if op in _BY_LOGS:
            return call("np.exp", self(t.log(term), span))
        if op in _COMPARISONS:
            return call("_float", self.condition(term, span))
        return self._leaf(term, span) or self._compound(term, span)

    def _leaf(self, term: Term, span: Span) -> Expr | None:
        match term:
            case ("num", numerator, denominator):
                return e.literal(Fraction(numerator, denominator))
            case ("pi",):
                return text("np.pi")
            case ("text", code):
                return text(code)
            case ("size",):
                return self.size
            case ("i",):
                stop = text(span.first + 1) if span.single else self.shifted_size(1 - span.slack)
                return call("np.arange", text(float(span.first)), stop)
            case ("var" | "matrix", name):
                return self.array(name)
            case ("sym", name):
                return e.name(self.names.variables.get(name) or self.names.own(identifier(name)))
        return None

    def _compound(self, term: Term, span: Span) -> Expr:
        if t.tag(term) == "at":
            return self.sliced(self._vector_of(term), term, span)
        match term:
            case ("entry", whole, _):
                return self.sliced(
                    self(whole) if kind(whole) == "column" else call("_diagonal", self(whole)), term, span
                )
            case ("hold", inner):
                return self(inner, span)
            case ("span", body, first, onwards):
                return self(body, Span(int(number(first) or 1), single=onwards == ZERO))
            case ("call", "guarded", inner):
                return guarded_if_needed(self(inner, span), self.formula(), 1e-8, floor=1)
            case ("call", routine, *_):
                arguments = [self(part, span) for part in t.children(term)]
                return e.grouped(*arguments) if routine == "list" else call(routine, *arguments)
            case ("kernel", body, *symbols):
                parameters = [(self(symbol, span).form, "Array") for symbol in symbols]
                return e.closure("kernel", parameters, [e.result(self(body, span))])
            case ("if", condition, then, otherwise):
                return call("np.where", self.condition(condition, span), self(then, span), self(otherwise, span))
            case ("gamma", a) if self.signs.positive(a):
                return call(_SPECIAL + "gamma", self(a, span))
            case ("gamma", a):  # at a pole SciPy's gamma is NaN, but a quotient by it must be 0
                return binary(text(1), "/", call(_SPECIAL + "rgamma", self(a, span)))
            case ("factorial", count):
                return self(("gamma", t.add(count, ONE)), span)
            case ("rising", a, steps):
                return self._log_rising(a, steps, span)
            case ("sum" | "prod", _, _, _):
                return self._fold(term, span)
            case ("add", *parts):
                return self._add(parts, span)
            case ("mul", *_):
                return self._mul(term, span)
            case ("pow", base, exponent):
                return self._pow(base, exponent, span)
            case ("log", inner):
                return self._log(inner, span)
        raise Unsupported(f"{t.tag(term)} cannot be computed here")

    def _log_rising(self, start: Term, steps: Term, span: Span) -> Expr:
        """A rising factorial of one step, or of at most one, needs no gamma function."""
        first = t.log(start if self.signs.nonnegative(start) else ("abs", start))
        if self(steps, span) == text(1):
            return self(first, span)
        if self.signs.whole(steps) and self.signs.bounds(steps) == (0, 1):
            return self(t.mul(steps, first), span)
        return call("_log_rising", self(start, span), self(steps, span))

    def forget(self) -> None:
        """Lower every term afresh from now on."""
        self._done.clear()

    def shifted_size(self, shift: int) -> Expr:
        return binary(self.size, "+" if shift > 0 else "-", text(abs(shift))) if shift else self.size

    def filled(self, term: Term, span: Span) -> Expr:
        """A formula in i as an array with an entry for each i, even if they are all the same."""
        if has_index(term) and not t.contains(term, "call"):
            return self(term, span)
        return call("_fill", self(term, span), self.shifted_size(1 - span.first - span.slack))

    def array(self, name: str) -> Expr:
        array = self.data[name].values if name in self.data else e.name(self.names[name])
        self.facts.exact.add(array)
        return array

    def sliced(self, array: Expr, at: Term, span: Span) -> Expr:
        """The entries of a vector's array that a subscript picks; `at` is a coordinate or an entry."""
        variable = self.spec[t.name_of(at)] if t.tag(at) == "at" else None
        start, initial = (variable.start, variable.initial) if variable else (1, None)
        index = t.children(at)[0 if variable else 1]
        if not _is_slice(index, span, start - bool(initial)):
            return call("_gather", array, self(index, span), text(start), *[self(initial)] if initial else [])
        anchor, shift = t.offset(index) or (ZERO, 0)
        first = shift - start + (span.first if anchor == INDEX else 0)
        if initial and (first < 0 or anchor == SIZE):
            array, first = call("_after", self(initial), array), first + 1
        if anchor == INDEX and not span.single:
            stop = shift - span.slack
        else:
            first, stop = (shift - 1, shift) if anchor == SIZE else (first, first + 1)
        return e.suffixed(array, f"[..., {first or ''}:{stop or ''}]") if first or stop else array

    def condition(self, term: Term, span: Span) -> Expr:
        """A term that is 0 or 1, as booleans."""
        sign = _COMPARISONS.get(t.tag(term))
        if sign is None:
            return binary(self(term, span), "==", text(1))
        for name, data in self.data.items() if t.tag(term) == "eq" else ():
            if data.at_own_position and set(t.children(term)) == {INDEX, t.at(name)}:
                return self.sliced(data.at_own_position, t.at(name), span)
        left, right = (self(side, span) for side in t.children(term))
        if not left.free or (left.form.isupper() and right.free and not right.form.isupper()):  # constants go last
            return binary(right, sign.replace(">", "<"), left)
        return binary(left, sign, right)

    def _vector_of(self, coordinate: Term) -> Expr:
        """The array that a coordinate is taken from: the value given to its variable, or else the variable's own."""
        variable, (_, *given) = self.spec[t.name_of(coordinate)], t.children(coordinate)
        if given:
            return self.filled(tidy(t.entry(*given)), Span(variable.start))
        array = self.array(variable.name)
        return array if variable.shape == "vector" else call("_diagonal", array)

    def _fold(self, term: Term, span: Span) -> Expr:
        (body, start, stop), inner, is_product = t.children(term), span.inside(term), t.tag(term) == "prod"
        anchor, _ = t.offset(stop) or (ZERO, 0)
        if anchor != SIZE:
            running = call(f"np.{'multiply' if is_product else 'add'}.accumulate", self.filled(body, inner), text(-1))
            last = self(("min", stop, SIZE) if anchor == ZERO else stop, span)
            return call("_gather", running, last, text(inner.first), text(float(is_product)))
        if is_product:
            return call("np.prod", self.filled(body, inner), text(-1), keepdims=text(True))
        by_label = self._at_label(body) if start == ONE and stop == SIZE else None
        return by_label or call("_sum", self.filled(body, inner))

    def _at_label(self, body: Term) -> Expr | None:
        """A sum over a vector that a label stands for: the sum at zeros, plus the change where it is not 0."""
        name = next((name for name in self.data if self.data[name].labels and mentions(body, [name])), None)
        if name is None or any(t.tag(part) in t.BINDERS for part in t.walk(body) if name in t.names(part)):
            return None
        data = self.data[name]
        off, *on = (tidy(t.replace(body, {t.at(name): t.num(value)})) for value in (0, *data.marks))
        under_logs = [t.argument(part) for part in t.walk(off) if t.tag(part) == "log"]
        if data.labels is None or mentions(t.add(*on), [name]) or not all(map(self.signs.nonzero, under_logs)):
            return None
        changes = [tidy(t.sub(each, off)) for each in on]
        table = data.by_label(*map(self, changes)) if data.by_label else self(changes[0])
        picked = call("_at_label", table, data.labels) if data.by_label or has_index(changes[0]) else table
        return picked if off == ZERO else binary(self(tidy(t.fold("sum", off))), "+", picked)

    def _add(self, summed: list[Term], span: Span) -> Expr:
        parts = paired(summed, self.signs)
        counts = [part for part in parts if self.signs.is_count(part)]
        if 1 < len(counts) < len(parts):  # whole numbers add up exactly, so they go first: b + (n - k)
            parts = [*(part for part in parts if part not in counts), ("hold", t.add(*counts))]
        parts.sort(key=lambda part: mentions(part, self.by_row))
        if found := self._less_one(parts):
            small = call("np.expm1", self(found[1], span))
            return small if found[0] > 0 else e.negated(small)
        return self.signed_sum(parts, lambda part: self(part, span))

    def _less_one(self, parts: Sequence[Term]) -> tuple[Fraction, Term] | None:
        """(sign, a) if the summands are sign * (exp(a) - 1)."""
        for part, unit in (parts, parts[::-1]) if len(parts) == 2 else ():
            sign, rest = coefficient(part)
            if abs(sign) == 1 and unit == t.num(-sign) and self._is_exponential(rest):
                return sign, log_of(rest, self.signs)
        return None

    def _is_exponential(self, term: Term) -> bool:
        base, exponent = t.base_and_exponent(term)
        return t.tag(term) == "exp" or (number(exponent) is None and self.signs.positive(base))

    def signed_sum(self, parts: list[Term], lower: Callable[[Term], Expr]) -> Expr:
        negative = [coefficient(part)[0] < 0 for part in parts]
        lead = 1 if negative[:2] == [True, False] else 0
        result = lower(parts[lead])
        for k, part in enumerate(parts):
            if k != lead:
                scale, rest = coefficient(part)
                result = binary(result, "-" if negative[k] else "+", lower(t.mul(t.num(abs(scale)), rest)))
        return result

    def _mul(self, term: Term, span: Span) -> Expr:
        scale, rest = coefficient(term)
        parts = list(t.factors(rest))
        if in_logs := self._in_logs(scale, parts):
            return self(in_logs, span)
        if max(abs(scale.numerator), scale.denominator) > 10**15 and parts != [ONE]:
            return binary(self(t.num(scale), span), "*", self(rest, span))
        unbounded = next((p for p in parts if t.tag(p) == "log" and self._may_vanish(t.argument(p), span)), None)
        if unbounded and len(parts) > 1:
            others = t.mul(t.num(scale), *(part for part in parts if part != unbounded))
            return call("_times", self(others, span), self(unbounded, span))
        fixed = [part for part in parts if not mentions(part, self.by_row)]
        if len(fixed) < len(parts) and (len(fixed) > 1 or (fixed and scale != 1) or scale.denominator > 1):
            parts, scale = [("hold", t.mul(t.num(scale), *fixed)), *(p for p in parts if p not in fixed)], Fraction(1)
        parts.sort(key=lambda part: mentions(part, self.by_row))
        below = [part for part in parts if (number(t.base_and_exponent(part)[1]) or 0) < 0]
        above = [self(part, span) for part in parts if part not in below]
        if abs(scale.numerator) != 1 or not above:
            above.insert(0, self(t.num(scale.numerator), span))
        elif scale < 0:
            above[0] = e.negated(above[0])
        under = [self(t.num(scale.denominator), span)] * (scale.denominator > 1)
        under += [self._base(t.power(base, t.neg(power)), span) for base, power in map(t.base_and_exponent, below)]
        product = reduce(lambda left, right: binary(left, "*", right), above)
        return reduce(lambda left, right: binary(left, "/", right), under, product)

    def _in_logs(self, scale: Fraction, factors: list[Term]) -> Term | None:
        """A product with its large positive factors as one exponential, since each alone may leave the floats."""
        large = [f for f in factors if _may_overflow(f) and self.signs.positive(f) and not self.signs.whole(f)]
        if not 1e-300 < abs(scale) < 1e300:
            large, scale = [*large, t.num(abs(scale))], Fraction(1 if scale > 0 else -1)
        if len(large) < 2:
            return None
        logarithm = t.node("hold", log_of(t.mul(*large), self.signs))
        return t.mul(t.num(scale), t.exp(logarithm), *(factor for factor in factors if factor not in large))

    def _may_vanish(self, term: Term, span: Span) -> bool:
        inner = unsigned(term)
        if not t.names(inner):
            inner = t.at_index(inner, t.add(INDEX, t.num(span.first - 1)))
        return not self.signs.nonzero(inner) and not t.contains(inner, "det", "dot", "gain", *t.OVER_DATA)

    def _base(self, term: Term, span: Span) -> Expr:
        """A base or divisor. Python's own numbers would raise where NumPy's give inf."""
        plain = not (t.names(term) or has_index(term) or self.signs.positive(term))
        return call("_float", self(term, span)) if plain else self(term, span)

    def _pow(self, base: Term, exponent: Term, span: Span) -> Expr:
        order, power = number(exponent), t.node("pow", base, exponent)
        if order is not None and order < 0:
            return binary(text(1), "/", self._base(t.power(base, t.neg(exponent)), span))
        if order == Fraction(1, 2):
            return call("np.sqrt", self(base, span))
        if self._is_exponential(power) and _may_overflow(base):
            return call("np.exp", self(log_of(power, self.signs), span))
        is_plain_number = order is None and not (t.names(base) or has_index(base))
        lowered = call("_float", self(base, span)) if is_plain_number else self._base(base, span)
        return binary(lowered, "**", self(exponent, span))

    def _log(self, argument: Term, span: Span) -> Expr:
        inner = unsigned(argument)
        if (value := number(inner)) and value < 0 and inner != argument:
            return self._log(t.num(-value), span)
        if value and not 1e-300 < value < 1e300:
            tens = round(math.log10(value.numerator) - math.log10(value.denominator))
            digits = t.log(t.num(value / Fraction(10) ** tens))
            return self(t.add(digits, t.mul(t.num(tens), t.log(t.num(10)))), span)
        if t.tag(inner) == "expint":  # E_p(z) = z^(p - 1) Gamma(1 - p, z), so it needs no routine of its own
            order, z = t.children(inner)
            tail = t.node("uppergamma", tidy(t.sub(ONE, order)), z)
            return self(tidy(t.add(t.mul(t.sub(order, ONE), t.log(z)), t.log(tail))), span)
        if t.tag(inner) in _LOGS:
            size = [self.size] * (t.tag(inner) == "multigamma")
            return call(_LOGS[t.tag(inner)], *(self(part, span) for part in t.children(inner)), *size)
        if t.tag(inner) in ("det", "gain"):
            return self._matrices.logarithm(inner)
        parts = summands(inner)
        if found := self._less_one(parts):
            return call("_log_expm1", self(found[1], span))
        large, rest = [p for p in parts if _may_overflow(p)], [p for p in parts if not _may_overflow(p)]
        groups = large + [t.add(*rest)] * bool(rest)
        if large and len(groups) > 1 and all(map(self.signs.nonnegative, groups)):
            logs = [self(log_of(group, self.signs), span) for group in groups]
            return reduce(lambda left, right: call("np.logaddexp", left, right), logs)
        if len(parts) == 2 and len(large) == 2 and all(map(self.signs.nonzero, parts)) and not t.contains(inner, "sym"):
            first, second = (log_of(part, self.signs) for part in parts)  # a difference, as their signs are not alike
            if sum(map(self.signs.positive, parts)) == 1:
                return binary(self(second, span), "+", call("_log_expm1", self(tidy(t.sub(first, second)), span)))
        if len(parts) > 1 and ONE in parts and inner == argument:
            return call("np.log1p", self(t.add(*(part for part in parts if part != ONE)), span))
        is_small_count = value is not None and value.denominator == 1 and value < 1e15
        return call("np.log", text(float(value or 0)) if is_small_count else self(argument, span))


def _is_slice(subscript: Term, span: Span, least: int) -> bool:
    """Whether a subscript is a shift that stays between `least` and the size. Under a condition it need not."""
    anchor, shift = t.offset(subscript) or (None, 0)
    if anchor == INDEX:
        return least <= span.first + shift and shift <= span.slack
    return least <= shift <= 1 if anchor == ZERO else anchor == SIZE and least <= 1 + shift <= 1


def _may_overflow(term: Term) -> bool:
    powers = map(t.base_and_exponent, t.factors(term))
    return any(t.tag(base) in _LARGE or number(exponent) is None for base, exponent in powers)
