"""Turns an expression into a formula that support/guard.py can run in floats and in decimals, with its error bound."""

import decimal
import math
import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction

from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, call, quoted, text
from workbench.codegen.lower.error_bounds import REARRANGING, UNIT, ErrorBounds, Facts, largest_size
from workbench.codegen.lower.identifiers import Names

# Methods of the arithmetic `xp`.
_METHODS = {
    **{f"np.{name}": name for name in ("log", "log1p", "exp", "expm1", "sqrt", "logaddexp")},
    **{f"_{name}": name for name in ("times", "gammaln", "log_expm1", "relative", "gamma_slope")},
}
# Routines with a decimal twin. Those in the second table cope with their own overflow.
_TWINS = {
    **{name: f"_decimal{name}" for name in ("_log_rising", "_log_falling", "_log_multigamma", "_log_multirising")},
    **{name: f"_decimal{name}" for name in ("_solve", "_solve_vector", "_determinant", "_log_abs_det", "_diag")},
    **{name: f"_decimal{name}" for name in ("_shrunk", "_shrunk_by_diagonal")},
    "_Inverse": "_DecimalInverse",
    "_digamma": "_decimal_digamma",
    "np.cos": "_decimal_cos",
    "np.sin": "_decimal_sin",
    "np.arctan": "_decimal_atan",
    "scipy.special.erf": "_decimal_erf",
    "scipy.special.gamma": "_decimal_gamma",
    "scipy.special.rgamma": "_decimal_rgamma",
    "_path_sums": "None",
}
_SPECIAL_TWINS = {
    **{f"_log_{name}": f"_decimal_log_{name}" for name in ("erfc", "lowergamma", "uppergamma", "lowerbeta")},
    **{f"_log_{name}": f"_decimal_log_{name}" for name in ("besseli", "besselk", "hyp1f1", "hyp2f1")},
    "_hyp1f1": "_decimal_hyp1f1",
    "_hyp2f1": "_decimal_gauss",
    **{name: f"_decimal{name}" for name in ("_besseli", "_besselk", "_rising", "_falling", "_beta", "_binomial")},
    **dict.fromkeys(("_zeta", "_log_zeta"), "None"),
}
# Operations that serve floats and decimals as they are.
_SHARED = (
    *("+", "-", "*", "/", "@", "**", "neg", "abs", "np.abs", "np.maximum", "np.minimum", "np.where", "_rising_error"),
    *(*REARRANGING, "_after", "_sum", "_dot", "np.prod", "np.add.accumulate", "np.multiply.accumulate"),
    *("_apply", "_outer", "_scaled", "_row_product", "_column_sizes", "np.atleast_1d"),
)
_OF_INVERSES = (".log_det", ".quadratic", ".times", ".matrix")
# The arguments that are positions, lengths, labels or conditions, and so stay as they are.
_STRUCTURAL = {
    **dict.fromkeys(("_fill", "_at_label", "np.add.accumulate", "np.multiply.accumulate", "_diag"), (1,)),
    **dict.fromkeys(("np.where", "_path_sums"), (0,)),
    **dict.fromkeys(("_gather", "np.prod"), (1, 2)),
    "_log_multigamma": (1,),
    "_log_multirising": (2,),
}
QUADRATURES = ("_log_integral", "_log_series", "_log_mean")


def _is_input(node: Expr) -> bool:
    """Whether a node is computed outside the formula, in floats only."""
    if node.op in _OF_INVERSES:
        return _is_input(node.arguments[0])
    known = node.op in _SHARED or node.op in _METHODS or node.op in _TWINS or node.op in _SPECIAL_TWINS
    return not known and not _is_constant(node)


def _needs_axes(node: Expr) -> bool:
    arithmetic = ("+", "-", "*", "/", "**", "neg", "np.abs", "_float", "_log_rising")
    return bool(node.arguments) and node.op not in arithmetic and node.op not in _METHODS


def _is_constant(node: Expr) -> bool:
    return node.number is not None or node.form in ("np.pi", "np.inf", "-np.inf")


class Formula:
    """The code of some expressions as a function of an arithmetic. `row_names` are the arrays that have rows."""

    def __init__(self, names: Names, facts: Facts, row_names: Iterable[str]) -> None:
        self.names, self.facts, self.row_names = names, facts, frozenset(row_names)
        self.xp = e.name(names.own("xp"))
        self.bounds = ErrorBounds(facts, _is_input, self._by_row)
        self.inputs: dict[Expr, str] = {}
        self.given: frozenset[str] = frozenset()  # real arguments, whose own rounding excuses as large an error
        self._lifted: dict[Expr, Expr] = {}

    def _by_row(self, node: Expr) -> bool:
        return not self.row_names.isdisjoint(node.free)

    def function(self, results: Sequence[Expr]) -> tuple[Expr, list[Expr], list[Expr]]:
        """The function, its fixed arguments, and the arguments of the function of rows that it returns, if any."""
        value = e.grouped(*map(self._lift, results))
        by_row = [node for node in self.inputs if self._by_row(node)]
        if any(node.op == "_gram" for node in by_row):  # its axes do not show whether it has rows
            by_row = []
        fixed = [node for node in self.inputs if node not in by_row]
        if by_row:
            value = e.closure("of_rows", self._parameters(by_row), [e.result(value)], "tuple")
        parameters = [(self.xp.form, "Any"), *self._parameters(fixed)]
        return e.closure("formula", parameters, [e.result(value)], "Any"), fixed, by_row

    def _parameters(self, nodes: list[Expr]) -> list[tuple[str, str]]:
        return [(self.inputs[node], "Array") for node in nodes]

    def _input(self, node: Expr) -> Expr:
        if node not in self.inputs:
            source = node.arguments[0] if node.op in ("_float", "np.float64") else node
            wish = source.form if source.is_name else node.op[1:] if node.op[:1] == "." else "given"
            taken = set(self.inputs.values())
            if not (node.is_name or (source.is_name and source.form in self.row_names)) or wish in taken:
                wish = next(name for k in range(1, 9999) if (name := self.names.own(f"{wish}_{k}")) not in taken)
            self.inputs[node] = wish
        return e.name(self.inputs[node])

    def _lift(self, node: Expr) -> Expr:
        if node not in self._lifted:
            self._lifted[node] = self._number(node) if _is_constant(node) else self._operation(node)
        return self._lifted[node]

    def _number(self, node: Expr) -> Expr:
        value = node.number
        if value is None:
            constant = e.suffixed(self.xp, ".pi" if node.form == "np.pi" else ".inf")
            return e.negated(constant) if node.form == "-np.inf" else constant
        if max(abs(value.numerator), value.denominator) >= 2**53:
            return e.method(self.xp, "number", quoted(_digits(value)))
        if value.denominator == 1:
            return text(value.numerator)
        return e.method(self.xp, "ratio", text(value.numerator), text(value.denominator))

    def _operation(self, node: Expr) -> Expr:
        if _is_input(node):
            is_float = (
                node.op[:1] == "." or node.op == "_float" or (node.is_name and node.form != self.names.own("size"))
            )
            value = self._input(node if is_float else call("np.float64" if node.is_name else "_float", node))
            if node.is_name and node.form in self.given:
                return e.method(self.xp, "given", value)
            if node.op == ".rows_of":  # a root of a sum of squares, from a QR factorisation
                return e.method(self.xp, "rounded_by_column", value)
            if node in self.facts.rough:
                return e.method(self.xp, "roughly", value)
            if node in self.facts.counts:
                return e.method(self.xp, "counted", value, self._kept(self.facts.fractional))
            if node in self.facts.means:
                return e.method(self.xp, "averaged", value)
            return value if self.bounds.is_exact(node) else e.method(self.xp, "rounded", value)
        structural = _STRUCTURAL.get(node.op, ())
        parts = [self._kept(part) if k in structural else self._lift(part) for k, part in enumerate(node.arguments)]
        floats = [
            part if part.number is None or k in structural else text(float(part.number)) for k, part in enumerate(parts)
        ]
        if node.op in _METHODS:
            return e.method(self.xp, _METHODS[node.op], *floats)
        if node.op in _TWINS or node.op in _SPECIAL_TWINS:
            method, twins = ("either", _TWINS) if node.op in _TWINS else ("special", _SPECIAL_TWINS)
            return e.method(self.xp, method, text(node.op), text(twins[node.op]), *floats)
        if node.op == "**" and (parts[1].number is None or parts[0].number is not None):
            return e.method(self.xp, "power", *floats)
        if not any(part.free for k, part in enumerate(parts) if k not in structural) and node.op != "neg":
            first = next(k for k in range(len(parts)) if k not in structural)
            parts[first] = e.binary(parts[first], "*", self._one())  # whole numbers alone would divide as floats
        result = e.with_arguments(node, *parts)
        return e.method(self.xp, "numbers", result) if self._may_mix(node, parts) else result

    def _one(self) -> Expr:
        return e.method(self.xp, "ratio", UNIT, UNIT)

    @staticmethod
    def _may_mix(node: Expr, parts: list[Expr]) -> bool:
        """Whether plain numbers may come to stand among the decimals of the result."""
        chooses = node.op in ("np.where", "np.maximum", "np.minimum", "_after", "_fill")
        return node.op == "_gather" or (chooses and any(part.number is not None for part in parts))

    def _kept(self, node: Expr) -> Expr:
        """Inside the formula, a variable's name may stand for decimals. So what uses one is computed outside."""
        return node if node.free <= {self.names.own("size")} else self._input(node)


def _digits(value: Fraction) -> str:
    context = decimal.Context(60, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    return f"{context.normalize(context.divide(value.numerator, value.denominator)):e}"


def _that_may_matter(excess: list[Expr], allowed: float) -> list[Expr]:
    """Small constants cannot matter to an absolute error. Nor can a few logs of floats, which are never large."""
    varying = [part for part in excess if part.free]
    unbounded = [part for part in varying if largest_size(part) == math.inf]
    bounded = sum(largest_size(part) for part in varying if part not in unbounded)
    return unbounded if bounded * sys.float_info.epsilon < allowed / 100 else varying


def guarded(value: Expr, formula: Formula, tolerance: float = 1e-8, floor: int = 1) -> Expr:
    """The same value, checked against its error bound. Below the floor, an error is measured against that."""
    excess = list(dict.fromkeys(formula.bounds(value)))
    if floor:
        excess = _that_may_matter(excess, floor * tolerance)
    function, fixed, by_row = formula.function([value, *excess])
    if any(node.op in QUADRATURES for node in value.walk(set())):
        tolerance = 1e-6
    options = {"tolerance": text(tolerance)} if tolerance != 1e-8 else {}
    of_one_number = [node.op for node in by_row] == ["_float"] and not any(map(_needs_axes, value.walk(set())))
    if of_one_number and floor == 1:
        options["entrywise"] = text(True)
    guard = call("_Guarded", function, *fixed, **options, **{} if floor == 1 else {"floor": text(floor)})
    return e.suffixed(guard, f"({', '.join(['{}'] * len(by_row))})", *by_row)


def guarded_in_norm(value: Expr, formula: Formula) -> Expr:
    """For an array from matrix routines. The plain code stays, so that several results can share a factorisation."""
    excess = [part for part in dict.fromkeys(formula.bounds(value)) if part.free]
    if not excess:
        return value
    if any(node.op in ("_relative", "_gamma_slope") for part in excess for node in part.walk(set())):
        return guarded(value, formula, floor=0)  # these exist only in a formula's arithmetic
    function, fixed, _ = formula.function([value, *excess])
    return call("_right_in_norm", value, e.grouped(*excess), function, *fixed)


def guarded_if_needed(value: Expr, formula: Formula, tolerance: float, floor: int = 0) -> Expr:
    """The same, but a value in which nothing can cancel is left as it is."""
    may_cancel = any(part.free for part in formula.bounds(value))
    leaves_floats = any(node.number and not 1e-300 < abs(node.number) < 1e300 for node in value.walk(set()))
    return guarded(value, formula, tolerance, floor) if may_cancel or leaves_floats else value
