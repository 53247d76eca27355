"""Vector and matrix terms as NumPy expressions. An inverse is never formed where a solve will do."""

from collections.abc import Callable
from typing import Protocol

from workbench.algebra.collecting import tidy
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import kind, scalar_part, summands, tags
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, binary, call
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import EYE, INDEX, ONE, Term


class Lowers(Protocol):
    """What lowers the scalars in a matrix formula."""

    signs: Signs
    spec: Spec
    size: Expr

    def __call__(self, term: Term) -> Expr: ...

    def signed_sum(self, parts: list[Term], lower: Callable[[Term], Expr]) -> Expr: ...


class MatrixLowering:
    """A row and a column are the same array."""

    def __init__(self, lower: Lowers) -> None:
        self.lower = lower

    def __call__(self, term: Term) -> Expr:
        lower = self.lower
        match term:
            case ("column", body):
                return lower(body) if t.has_index(body) else call("_fill", lower(body), lower.size)
            case ("diag", body):
                return call("_diag", lower(body), lower.size)
            case ("eye",):
                return call("np.eye", lower.size)
            case ("transpose", inner):
                return call("_transposed", lower(inner)) if kind(term) == "matrix" else lower(inner)
            case ("add", *parts):
                return lower.signed_sum(parts, lower)
            case ("inverse", inner) | ("shrunk", inner, _):
                factored = self._factored(term)
                return e.suffixed(factored, ".matrix()") if factored else call("_solve", lower(inner), lower(EYE))
            case ("dot", left, right):
                form, *vector = t.factors(right)
                if t.tag(form) == "inverse" and tuple(vector) == t.factors(left) and (factored := self._factored(form)):
                    return e.method(factored, "quadratic", lower(left))
                return call("_dot", lower(left), lower(right))
            case ("trace", matrix):
                return call("_sum", call("_diagonal", lower(matrix)))
            case ("det", matrix):
                return call("_determinant", lower(matrix))
            case ("gain", _, _):
                return call("np.exp", self.logarithm(term))
        factor, word = scalar_part(term)
        product = self._word(word)
        if factor == ONE or factor == t.MINUS_ONE:
            return product if factor == ONE else e.negated(product)
        has_rows = t.contains(factor, "sym") or not t.names(factor) <= set(lower.spec.hyperparameters)
        if kind(term) == "matrix" and has_rows:
            return call("_scaled", lower(factor), product)
        return binary(lower(factor), "*", product)

    def logarithm(self, determinant: Term) -> Expr:
        parts = t.children(determinant)
        factored = self._factored(t.node("shrunk" if t.tag(determinant) == "gain" else "inverse", *parts))
        return e.suffixed(factored, ".log_det()") if factored else call("_log_abs_det", self.lower(parts[0]))

    def _factored(self, inverse: Term) -> Expr | None:
        """An object of support/inverses.py, unless the matrix may be indefinite. Summands are given to it apart."""
        lower, matrix = self.lower, t.children(inverse)[-1]
        parts = summands(matrix) if lower.signs.semidefinite(matrix) else ()
        if t.tag(inverse) == "inverse":
            return call("_Inverse", *map(lower, parts)) if parts else None
        if tags(scalar_part(matrix)[1]) in (["diag"], ["eye"]):
            return call("_shrunk_by_diagonal", lower(t.argument(inverse)), lower(tidy(("entry", matrix, INDEX))))
        return call("_shrunk", lower(t.argument(inverse)), *map(lower, parts or [matrix]))

    def _word(self, word: tuple[Term, ...]) -> Expr:
        """A product, worked from its vector end."""
        lower, first, kinds = self.lower, word[0], [kind(part) for part in word]
        if len(word) == 1:
            return lower(first)
        if kind(first) == "row":
            return lower(tidy(("transpose", t.mul(*word))))
        if "row" in kinds:
            split = kinds.index("row")
            return call("_outer", lower(t.mul(*word[:split])), lower(t.mul(*word[split:])))
        vector = kinds[-1] == "column"
        if not vector and t.tag(word[-1]) == "inverse" and t.tag(first) != "inverse":
            return call("_transposed", lower(tidy(("transpose", t.mul(*word)))))
        factored = self._factored(first) if t.tag(first) in ("inverse", "shrunk") else None
        if factored and vector:
            return e.method(factored, "times", *map(lower, summands(t.mul(*word[1:]))))
        rest = lower(t.mul(*word[1:]))
        if t.tag(first) == "inverse":
            return call("_solve_vector" if vector else "_solve", lower(t.argument(first)), rest)
        if t.tag(first) == "diag":
            return (
                binary(lower(t.argument(first)), "*", rest)
                if vector
                else call("_scaled", lower(t.argument(first)), rest)
            )
        return call("_apply", lower(first), rest) if vector else binary(lower(first), "@", rest)
