"""Running error bounds of code: which quantities, besides its own size, bound the rounding error of an expression.

The error of a node is at most a few units of rounding times its own size plus the sizes of its *excess*. A product, or
a sum of like signs, has none. A difference has one of its two sides, since that may be far larger than the result.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce

from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import kind, mentions
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, binary, call, text
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

Excess = tuple[Expr, ...]
UNIT = text(1)
REARRANGING = (
    "[]",
    "_fill",
    "_gather",
    "_at_label",
    "_diagonal",
    "_transposed",
)  # they move the entries of their first argument
_OF_GAMMAS = ("_log_rising", "_log_falling", "_log_multirising", "_log_multigamma")
_SPECIAL_LOGS = ("_log_bessel", "_log_hyp", "_log_lower", "_log_upper", "_log_erfc", "_log_zeta")
_SPECIAL_VALUES = ("_bessel", "_hyp", "_rising", "_falling", "_beta", "_binomial", "_zeta", "scipy.special.")
_LARGEST_LOG = 745  # of a positive float, in size
_DEEPEST = 48  # no memory holds the nodes of a tree with more levels
_NEAR_ONE = ("_log_hyp2f1", "_hyp2f1", "_log_lowerbeta")  # their last argument has a singular point at 1


@dataclass
class Facts:
    """What the terms behind some nodes are known to be."""

    signs: dict[Expr, int] = field(default_factory=dict)  # 1 if never negative, and -1 if never positive
    exact: set[Expr] = field(default_factory=set)  # arguments, whole numbers and conditions
    # The rounding of a mean is a rounding of the data. Means under a second weight would round the same data otherwise.
    means: set[Expr] = field(default_factory=set)
    mean_weight: Term | None = None
    counts: set[Expr] = field(default_factory=set)  # totals of whole numbers, which are exact if the weights are whole
    fractional: Expr = UNIT  # the total of the weights that are not whole; without a statistic it is not known to be 0
    rough: set[Expr] = field(default_factory=set)  # totals whose summands may each be off by some tens of roundings
    matrix_sums: set[Expr] = field(default_factory=set)  # over the data, with each entry rounded on its own

    def record(self, term: Term, value: Expr, signs: Signs, by_row: Iterable[str]) -> None:
        """Keep what the error bounds need to know of a term."""
        if t.tag(term) in ("var", "matrix", "floor", "sign") or signs.whole(term):
            self.exact.add(value)
        match term:
            case ("datamax" | "datamin", ("var" | "at", *_)):  # an extreme of anything else was rounded
                self.exact.add(value)
            case ("mean", weight, _) if self.mean_weight in (None, weight):
                self.mean_weight = weight
                self.means.add(value)
            case ("datasum", body) if not signs.whole(body) and _adds_logs(body, by_row):
                self.rough.add(value)
        if t.tag(term) in ("datamax", "datamin"):  # it is of the data as they are, so no mean may be of rounded ones
            self.means.clear()
            self.mean_weight = term
        if t.tag(term) in ("n", "datasum") and signs.is_count(term):
            self.counts.add(value)
        if t.tag(term) in ("scatter", "datasum") and kind(term) == "matrix":
            self.matrix_sums.add(value)
        if kind(term) == "scalar":
            low, high = signs.bounds(term)
            if low >= 0 or high <= 0:
                self.signs[value] = 1 if low >= 0 else -1


def _adds_logs(body: Term, by_row: Iterable[str]) -> bool:
    """Whether a row's summand has several logs of its data, which may have cancelled in part."""
    logs = [part for part in t.walk(body) if t.tag(part) in ("log", "loggamma", "rising")]
    logs = [part for part in logs if mentions(part, by_row)]
    return len(logs) > 1 or any(t.contains(part, "binomial", "beta") for part in logs)


def size_of(parts: Iterable[Expr]) -> Expr:
    sizes = [part if part == UNIT or part.op == "abs" else call("abs", part) for part in parts]
    return reduce(lambda left, right: binary(left, "+", right), sizes) if sizes else text(0)


def largest_size(node: Expr) -> float:
    """A bound on the node's size wherever that is finite in floats, whatever its inputs are."""
    if node.number is not None:
        return float(abs(node.number)) if abs(node.number) < 1e300 else math.inf
    if node.op in ("np.log", "np.log1p"):
        return _LARGEST_LOG
    if node.op in ("+", "-", "neg", "abs"):
        return sum(map(largest_size, node.arguments))
    if node.op == "_at_label":
        return largest_size(node.arguments[0])
    if node.op == "_path_sums":
        return _DEEPEST * max(map(largest_size, node.arguments[1:]))
    return math.inf


def _scaled(excess: Excess, symbol: str, factor: Expr) -> Excess:
    if not excess:
        return ()
    size = excess[0] if len(excess) == 1 else size_of(excess)
    return (factor if size == UNIT and symbol == "*" else binary(size, symbol, factor),)


def _relative(excess: Excess, value: Expr) -> Excess:
    return (call("_relative", size_of(excess), value),) if excess else ()


class ErrorBounds:
    """`is_input` tells the nodes that are computed elsewhere, and `by_row` those that cost time in every row."""

    def __init__(self, facts: Facts, is_input: Callable[[Expr], bool], by_row: Callable[[Expr], bool]) -> None:
        self.facts, self.is_input, self.by_row = facts, is_input, by_row
        self._found: dict[Expr, Excess] = {}

    def __call__(self, node: Expr) -> Excess:
        if node not in self._found:
            plain = self.is_exact(node) or self.is_input(node) or not node.arguments
            if node.op == ".rows_of":  # an entry of a QR factor is only as exact as the largest of its column
                self._found[node] = (call("_column_sizes", node),)
            elif node in self.facts.rough:
                self._found[node] = (binary(text(64), "*", node),)
            else:
                self._found[node] = () if plain else self._excess(node)
        return self._found[node]

    def is_exact(self, node: Expr) -> bool:
        if node.number is not None:
            return node.number == float(node.number) if abs(node.number) < 2**53 else False
        if node in self.facts.exact or node in self.facts.means:
            return True
        if node.op in ("neg", "np.abs", *REARRANGING):
            return self.is_exact(node.arguments[0])
        halved = node.op in ("*", "/") and any(part.number in (2, 4, 0.5) for part in node.arguments[node.op == "/" :])
        return halved and all(map(self.is_exact, node.arguments))

    def sign(self, node: Expr) -> int:
        if node.number is not None:
            return 1 if node.number >= 0 else -1
        if node in self.facts.signs or node.op not in ("+", "-", "*", "/", "neg"):
            return self.facts.signs.get(node, 0)
        first, *others = map(self.sign, node.arguments)
        if node.op in ("+", "-"):
            return first if first == (others[0] if node.op == "+" else -others[0]) else 0
        return first * others[0] if others else -first

    def whole(self, node: Expr) -> Excess:
        """The excess with the node's own size, unless it is exact."""
        return () if self.is_exact(node) else (node, *self(node))

    def _with_excess(self, node: Expr) -> Expr:
        """A node's size plus its excess. What all rows share is added up first, and a known sign needs no `abs`."""
        parts = sorted((node, *self(node)), key=self.by_row)
        sizes = [part if self.sign(part) > 0 else size_of([part]) for part in parts]
        return reduce(lambda left, right: binary(left, "+", right), sizes)

    def _excess(self, node: Expr) -> Excess:
        match node.op, node.arguments:
            case "+" | "-", [left, right]:
                same_sign = self.sign(left) * self.sign(right) == (1 if node.op == "+" else -1)
                if same_sign or (self.is_exact(left) and self.is_exact(right)):
                    return self(left) + self(right)
                cheaper = left if self.by_row(right) > self.by_row(left) else right
                return (*self(left), *self(right), cheaper)
            case "*", [left, right]:
                return _scaled(self(left), "*", right) + _scaled(self(right), "*", left)
            case "_times", [factor, logarithm]:
                pairs = (factor, self(logarithm)), (logarithm, self(factor))
                return tuple(
                    one if excess == (UNIT,) else call("_times", one, size_of(excess))
                    for one, excess in pairs
                    if excess
                )
            case "/", [top, bottom]:
                return _scaled(self(top), "/", bottom) + _scaled(_relative(self(bottom), bottom), "*", node)
            case "**", [base, exponent]:
                return self._of_power(node, base, exponent)
            case "np.sqrt", [inner]:
                return _scaled(_relative(self(inner), inner), "*", node)
            case "neg" | "np.abs" | "np.maximum" | "np.minimum" | "np.arctan" | "scipy.special.erf", parts:
                return tuple(part for argument in parts for part in self(argument))
            case "np.where", [condition, first, second] if self(first) or self(second):
                return (call("np.where", condition, size_of(self(first)), size_of(self(second))),)
        return self._of_function(node) or self._of_array(node)

    def _of_power(self, node: Expr, base: Expr, exponent: Expr) -> Excess:
        if exponent.number == 2:
            return _scaled(self(base), "*", base)
        shares = _relative(self(base), base)
        if exponent.number is None or abs(exponent.number) > 8:
            shares = _scaled(shares + (UNIT,) * (not self.is_exact(base)), "*", exponent)
            shares += _scaled(self.whole(exponent), "*", call("np.log", call("abs", base)))
        return (call("_times", node, size_of(shares)),) if shares else ()

    def _of_function(self, node: Expr) -> Excess:
        inner = node.arguments[0]
        match node.op:
            case "np.log":
                return () if self.is_exact(inner) else (UNIT, *_relative(self(inner), inner))
            case "np.log1p" if self.sign(inner) > 0:
                return _scaled(self(inner), "/", binary(inner, "+", UNIT))
            case "np.log1p":
                return _relative(self.whole(inner), binary(inner, "+", UNIT))
            case "np.exp" | "np.expm1" if self.whole(inner):
                return (call("_times", call("np.exp", inner), size_of(self.whole(inner))),)
            case "np.cos" | "np.sin":
                return self.whole(inner)
            case "_log_expm1":
                return (UNIT, *self(inner), *_relative(self(inner), inner))
            case "np.logaddexp":
                return (UNIT, *self(inner), *self(node.arguments[1]))
            case "_gammaln":
                return (UNIT, *self._through_gamma(inner))
            case "_digamma":  # its slope in the log of a positive argument is below 2 plus its own size
                return (UNIT, *_scaled(_relative(self(inner), inner), "*", size_of([text(2), node])))
            case op if op in _OF_GAMMAS:
                return self._of_gammas(node)
            case op if op.startswith(_SPECIAL_LOGS):
                return self._of_special(node, node)
            case op if op.startswith(_SPECIAL_VALUES):
                return (call("_times", node, size_of(self._of_special(node, text(700)))),)
        return ()

    def _through_gamma(self, argument: Expr) -> Excess:
        """A relative error in a positive argument changes log Gamma by about as much, relative to its own size."""
        excess = self(argument) if self.sign(argument) > 0 else self.whole(argument)
        return _scaled(excess, "*", call("_gamma_slope", argument))

    def _of_gammas(self, node: Expr) -> Excess:
        start, steps = node.arguments[:2]
        excess: Excess = (call("_rising_error", start),)
        grows = node.op != "_log_falling" and self.sign(start) > 0 and self.sign(steps) > 0
        if node.op == "_log_multigamma":
            excess = (UNIT, *self._through_gamma(start))
        elif not (grows or (self.is_exact(start) and self.is_exact(steps))) or self(start) or self(steps):
            end = binary(start, "+", steps) if node.op != "_log_falling" else binary(start, "-", steps)
            ends = (start, end) if node.op != "_log_falling" else (binary(start, "+", UNIT), binary(end, "+", UNIT))
            slopes = size_of(call("_gamma_slope", each) for each in ends)
            excess += _scaled(self.whole(start) + self.whole(steps), "*", slopes)
        if "multi" not in node.op:
            return excess
        size = node.arguments[-1]
        lowest = binary(start, "-", binary(binary(size, "-", UNIT), "/", text(2)))  # it may be close to the pole at 0
        return _scaled(excess, "*", size) + _relative(self.whole(start), lowest)

    def _of_special(self, node: Expr, logarithm: Expr) -> Excess:
        """The error of the log of a special function. Its slope in the log of an argument is about their sizes."""
        inexact = [argument for argument in node.arguments if not self.is_exact(argument)]
        scale = size_of([UNIT, logarithm, *(node.arguments if inexact else ())])
        shares = [text(16), *(share for argument in inexact for share in _relative(self(argument), argument))]
        if node.op in _NEAR_ONE and node.arguments[-1] in inexact:
            shares += _relative(self.whole(node.arguments[-1]), binary(UNIT, "-", node.arguments[-1]))
        return _scaled(tuple(shares), "*", scale)

    def _amplification(self, inverse: Expr) -> Excess:
        """How much the inverse of a sum of matrices magnifies the rounding in those that are sums over the data."""
        if inverse.op not in ("_Inverse", "_shrunk"):
            return ()
        sums = [part for part in inverse.arguments if any(map(self._is_matrix_sum, part.walk(set())))]
        variances = call("_diagonal", e.method(inverse, "matrix"))
        excess = [call("_dot", variances, call("_diagonal", part)) for part in sums]
        for part in inverse.arguments:
            if roots := [node.arguments[0] for node in part.walk(set()) if node.op == "_row_product"]:
                columns = call("_transposed", roots[0])  # a sum that is kept as its root loses half as many digits
                excess.append(
                    call("np.sqrt", call("_dot", variances, call("_diagonal", binary(columns, "@", roots[0]))))
                )
        return tuple(excess)

    def _through_inverse(self, inverse: Expr, vector: Expr) -> Expr:
        """What an inverse makes of a vector's error. No entry exceeds the roots of its two diagonal entries."""
        error = size_of(self.whole(vector))
        if not self._amplification(inverse):  # the whole inverse is then not at hand
            return e.method(inverse, "times", error)
        deviations = call("np.sqrt", call("_diagonal", e.method(inverse, "matrix")))
        return binary(deviations, "*", call("_dot", deviations, error))

    def _is_matrix_sum(self, node: Expr) -> bool:
        return node in self.facts.matrix_sums

    def _of_array(self, node: Expr) -> Excess:
        """Matrix routines are backward stable: their error is that of rounding their arguments, which is allowed."""
        inner, *others = node.arguments
        match node.op:
            case ".log_det" | "_log_abs_det":
                return (text(16), *self._amplification(inner))
            case ".matrix" | ".times":
                passed = [self._through_inverse(inner, part) for part in others if self(part)]
                solving = [binary(text(4), "*", node)] * bool(others)  # two substitutions round more than one product
                return (*_scaled(self._amplification(inner), "*", node), *passed, *solving)
            case ".quadratic" if self(others[0]):
                of_error = e.with_arguments(node, inner, size_of(self.whole(others[0])))
                return (
                    binary(call("np.sqrt", node), "*", call("np.sqrt", of_error)),
                    binary(of_error, "/", text(10**15)),
                )
            case "_solve_vector" if self(others[0]):
                return (e.with_arguments(node, inner, size_of(self.whole(others[0]))),)
            case op if op in REARRANGING and self(inner):
                return (e.with_arguments(node, size_of(self.whole(inner)), *others),)
            case "_after" if self(inner) or self(others[0]):
                return (call("_after", *(size_of((part, *self(part))) for part in node.arguments)),)
            case "_sum" | "np.add.accumulate" if self(inner) or not self.sign(inner):
                return (e.with_arguments(node, self._with_excess(inner), *others),)
            case "_path_sums":
                return (call(node.op, inner, *map(self._with_excess, others)),)
            case "_dot":
                pairs = (inner, others[0]), (others[0], inner)
                return tuple(call("_dot", size_of((one, *self(one))), size_of([other])) for one, other in pairs)
            case "_scaled" if self(inner) or self(others[0]):
                return (call("_scaled", *(size_of((part, *self(part))) for part in node.arguments)),)
            case "_row_product" if others[0] != inner:  # a root's error is relative to the length of each column
                lengths = call("_diagonal", call("_row_product", inner, inner))
                right = size_of((others[0], *self(others[0])))
                return (call("np.sqrt", binary(lengths, "*", call("_dot", right, right))),)
            case "_apply":
                return (call("_apply", *(size_of((part, *self(part))) for part in node.arguments)),)
            case "np.prod" | "np.multiply.accumulate" if self(inner):
                return _scaled((call("_sum", call("abs", *_relative(self(inner), inner))),), "*", node)
        return ()
