"""Vector and matrix terms as NumPy expressions. An inverse is never formed where a solve will do."""

from collections.abc import Callable
from typing import Protocol

from workbench.algebra.collecting import EYE, contains, kind, scalar_part, summands, tidy
from workbench.algebra.sign_bounds import Signs
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, binary, call
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import INDEX, ONE, Term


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
        lower, op = self.lower, term[0]
        if op == "column":
            return lower(term[1]) if t.has_index(term[1]) else call("_fill", lower(term[1]), lower.size)
        if op in ("diag", "eye"):
            return call("_diag", lower(term[1]), lower.size) if op == "diag" else call("np.eye", lower.size)
        if op == "transpose":
            return call("_transposed", lower(term[1])) if kind(term) == "matrix" else lower(term[1])
        if op == "add":
            return lower.signed_sum(list(term[1:]), lower)
        if op in ("inverse", "shrunk"):
            factored = self._factored(term)
            return e.suffixed(factored, ".matrix()") if factored else call("_solve", lower(term[1]), lower(EYE))
        if op == "dot":
            form, *vector = t.factors(term[2])
            if form[0] == "inverse" and tuple(vector) == t.factors(term[1]) and (factored := self._factored(form)):
                return e.method(factored, "quadratic", lower(term[1]))
            return call("_dot", lower(term[1]), lower(term[2]))
        if op == "trace":
            return call("_sum", call("_diagonal", lower(term[1])))
        if op in ("det", "gain"):
            return call("_determinant", lower(term[1])) if op == "det" else call("np.exp", self.logarithm(term))
        factor, word = scalar_part(term)
        product = self._word(word)
        if factor == ONE or factor == t.MINUS_ONE:
            return product if factor == ONE else e.negated(product)
        has_rows = contains(factor, ("sym",)) or not t.names(factor) <= set(lower.spec.hyperparameters)
        if kind(term) == "matrix" and has_rows:
            return call("_scaled", lower(factor), product)
        return binary(lower(factor), "*", product)

    def logarithm(self, determinant: Term) -> Expr:
        factored = self._factored(("shrunk" if determinant[0] == "gain" else "inverse", *determinant[1:]))
        return e.suffixed(factored, ".log_det()") if factored else call("_log_abs_det", self.lower(determinant[1]))

    def _factored(self, inverse: Term) -> Expr | None:
        """An object of support/inverses.py, unless the matrix may be indefinite. Summands are given to it apart."""
        lower, matrix = self.lower, inverse[-1]
        parts = summands(matrix) if lower.signs.semidefinite(matrix) else ()
        if inverse[0] == "inverse":
            return call("_Inverse", *map(lower, parts)) if parts else None
        if [part[0] for part in scalar_part(matrix)[1]] in (["diag"], ["eye"]):
            return call("_shrunk_by_diagonal", lower(inverse[1]), lower(tidy(("entry", matrix, INDEX))))
        return call("_shrunk", lower(inverse[1]), *map(lower, parts or [matrix]))

    def _word(self, word: tuple[Term, ...]) -> Expr:
        """A product, worked from its vector end."""
        lower, first, kinds = self.lower, word[0], [kind(part) for part in word]
        if len(word) == 1:
            return lower(first)
        if kinds[0] == "row":
            return lower(tidy(("transpose", t.mul(*word))))
        if "row" in kinds:
            split = kinds.index("row")
            return call("_outer", lower(t.mul(*word[:split])), lower(t.mul(*word[split:])))
        vector = kinds[-1] == "column"
        if not vector and word[-1][0] == "inverse" and first[0] != "inverse":
            return call("_transposed", lower(tidy(("transpose", t.mul(*word)))))
        factored = self._factored(first) if first[0] in ("inverse", "shrunk") else None
        if factored and vector:
            return e.method(factored, "times", *map(lower, summands(t.mul(*word[1:]))))
        rest = lower(t.mul(*word[1:]))
        if first[0] == "inverse":
            return call("_solve_vector" if vector else "_solve", lower(first[1]), rest)
        if first[0] == "diag":
            return binary(lower(first[1]), "*", rest) if vector else call("_scaled", lower(first[1]), rest)
        return call("_apply", lower(first), rest) if vector else binary(lower(first), "@", rest)
