"""From formulas with arrays to Python functions on the operations of `support/shaken_arithmetic.py`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from workbench.algebra.differentiation import Unsupported
from workbench.codegen.lower.identifiers import Names
from workbench.syntax import terms as t
from workbench.syntax.arrays import axes_of, dimensions
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

Factor = tuple[str, bool]  # a variable, and whether it is transposed
Sum = tuple[tuple[Factor, ...], bool]  # over the observations: its factors, and whether a matrix stands between them
SIZE_KEY, TOTAL = "#size", "#total"


@dataclass
class Sums:
    """The sums over the observations that a module keeps, by key. The first is the total weight."""

    own: tuple[str, ...]  # the variables that may differ by observation
    found: dict[str, Sum] = field(default_factory=lambda: {TOTAL: ((), False)})

    def key(self, wanted: Sum) -> str:
        for key in (key for key, known in self.found.items() if known == wanted):
            return key
        key = f"#sum_{len(self.found)}"
        self.found[key] = wanted
        return key


class Lowering:
    """Writes one function. It takes the operations `xp` and the dictionary `at` of values, and returns a list."""

    def __init__(self, spec: Spec, names: Names, sums: Sums) -> None:
        self.spec, self.names, self.sums = spec, names, sums
        self.lines: list[str] = []
        self._known: dict[Term, str] = {}

    def function(self, name: str, doc: str, results: Sequence[Term]) -> str:
        returned = ", ".join(map(self, results))
        body = [f'"""{doc}"""', *self.lines, f"return [{returned}]"]
        return f"def {name}(xp: Any, at: dict[str, Any]) -> list[Array]:\n" + "\n".join(f"    {line}" for line in body)

    def __call__(self, term: Term) -> str:
        """The name of a term's value. Each step is a line of its own, so that its rounding can be shaken."""
        if term not in self._known:
            code = self._code(term)
            self._known[term] = code if code.isidentifier() or code.startswith("at[") else self._line(code)
        return self._known[term]

    def _line(self, code: str) -> str:
        name = f"t{len(self.lines) + 1}"
        is_exact = code.startswith(("xp.T(", "xp.eye(", "-"))
        self.lines.append(f"{name} = {code if is_exact else f'xp.rounded({code})'}")
        return name

    def _length(self, axis: Term) -> str:
        """As a Python integer."""
        return "1" if axis == t.ONE else f'at["{SIZE_KEY if axis == t.SIZE else self.names[t.name_of(axis)]}"]'

    def _code(self, term: Term) -> str:
        match term:
            case ("num", top, bottom):
                return f"xp.number({top})" if bottom == 1 else f"xp.number({top}, {bottom})"
            case ("var", name) if name in dimensions(self.spec):
                return f"xp.number({self._length(term)})"
            case ("var" | "array" | "matrix", name):
                return f'at["{self.names[name]}"]'
            case ("column", body) if t.tag(body) == "at":
                return f'at["{self.names[t.name_of(body)]}"]'
            case ("size",):
                return f"xp.number({self._length(term)})"
            case ("n",):
                return f'at["{TOTAL}"]'
            case ("pi",):
                return "xp.pi()"
            case ("eye",):
                return f"xp.eye({self._length(t.SIZE)})"
            case ("identity", axis):
                return f"xp.eye({self._length(axis)})"
            case ("add", *_):  # of arrays that have one shape, or of numbers
                return self._chain(map(self, t.children(term)), "+")
            case ("mul", *_):
                return self._product(t.children(term))
            case ("pow", base, exponent):  # a whole exponent is not shaken, since its base may be negative
                whole = t.number(exponent)
                sides = self(base), str(whole if whole and whole.denominator == 1 else self(exponent))
                return (" ** " if "[" in "".join(sides) else "**").join(sides)  # spaced as a formatter would
            case ("transpose", array):
                return f"xp.T({self(array)})"
            case ("inverse", square):
                return self(t.argument(square)) if t.tag(square) == "inverse" else f"xp.inverse({self(square)})"
            case ("dot", left, right):
                return f"xp.T({self(left)}) @ {self(right)}"
            case ("trace", square):
                return f"xp.trace({self(square)})"
            case ("exp", exponent):
                return f"xp.exp({self(exponent)})"
            case ("log", argument):
                return self._log(argument)
            case ("datasum", body):
                return self._sum_over_the_data(body)
            case ("sum", body, t.ONE, t.SIZE):
                return self._sum_over_the_coordinates(body)
        if t.tag(term) in ("det", "gamma", "multigamma", "multigamma_of"):
            return f"xp.exp({self(t.log(term))})"
        raise Unsupported(f"beside a real matrix or a Dimension, a formula may not have the operation {t.tag(term)}")

    def _chain(self, parts: Iterable[str], operator: str) -> str:
        result, *others = parts
        for other in others:
            result = self._line(f"{result} {operator} {other}")
        return result

    def _product(self, factors: list[Term]) -> str:
        """Matrices are multiplied from the right, where a vector usually stands."""
        if factors[0] == t.MINUS_ONE:
            return f"-{self(t.mul(*factors[1:]))}"
        arrays = [factor for factor in factors if axes_of(self.spec, factor)]
        if len(arrays) == len(factors) > 1:
            return f"{self(arrays[0])} @ {self(t.mul(*arrays[1:]))}"
        numbers = [factor for factor in factors if factor not in arrays]
        return self._chain(map(self, numbers + [t.mul(*arrays)] * bool(arrays)), "*")

    def _log(self, term: Term) -> str:
        """Of a product of positive factors. A factor that is not positive gives NaN, so the call raises."""
        match term:
            case ("mul", *_):
                return self(t.add(*map(t.log, t.children(term))))
            case ("pow", base, exponent):
                return self(t.mul(exponent, t.log(base)))
            case ("exp", exponent):
                return self(exponent)
            case ("prod", body, start, stop):
                return self(t.fold("sum", t.log(body), start, stop))
            case ("det", square):
                is_inverse = t.tag(square) == "inverse"
                return f"-{self(t.log(t.det(t.argument(square))))}" if is_inverse else f"xp.log_det({self(square)})"
            case ("gamma", argument):
                return f"xp.log_gamma({self(argument)})"
            case ("multigamma", argument):
                return f"xp.log_multigamma({self(argument)}, {self._length(t.SIZE)})"
            case ("multigamma_of", argument, axis):
                return f"xp.log_multigamma({self(argument)}, {self._length(axis)})"
        return f"xp.log({self(term)})"

    def _sum_over_the_coordinates(self, body: Term) -> str:
        """Of a formula in i and in scalars, as in the multivariate gamma function."""
        if t.contains(body, "at", "sum", "prod"):
            raise Unsupported("beside a real matrix or a Dimension, a formula may not run over the coordinates")
        if not t.has_index(body):
            return self(t.mul(t.SIZE, body))
        total, known, first = self._line("xp.number(0)"), dict(self._known), len(self.lines)
        self._known[t.INDEX] = self._line("xp.number(i)")
        self.lines.append(f"{total} = xp.rounded({total} + {self(body)})")
        self.lines[first:] = [
            f"for i in range(1, {self._length(t.SIZE)} + 1):",
            *(f"    {x}" for x in self.lines[first:]),
        ]
        self._known = known
        return total

    def _sum_over_the_data(self, body: Term) -> str:
        """Of one variable, or of two with perhaps a common matrix between them."""
        first, *others = t.factors(body)
        middle, ends = others[:-1], [first, *others[-1:]]
        leaves = [t.argument(end) if t.tag(end) == "transpose" else end for end in ends]
        is_plain = all(t.tag(leaf) in ("array", "matrix", "column") for leaf in leaves)
        if not is_plain or not t.names(t.mul(*middle)).isdisjoint(self.sums.own):
            raise Unsupported("the statistic is not a sum of the observed vectors and matrices and of their products")
        factors = tuple((min(t.names(leaf)), leaf != end) for leaf, end in zip(leaves, ends, strict=True))
        mirrored = tuple((name, not flip) for name, flip in reversed(factors))
        if middle:
            return f'xp.between(at["{self.sums.key((factors, True))}"], {self(t.mul(*middle))})'
        kept = f'at["{self.sums.key((min(factors, mirrored), False))}"]'
        return kept if factors <= mirrored else f"xp.T({kept})"
