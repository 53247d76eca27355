"""Witnesses against a model with arrays. With all its sizes but one equal to 1, it is a model on plain coordinates."""

from dataclasses import dataclass, replace
from functools import cached_property

from workbench.kernel.claims.updates import the_update
from workbench.kernel.claims.witnesses import WRITTEN_OUT, AtAPoint
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, AnyRule, Refutation, Result, about, refuted_premise
from workbench.kernel.lemmas.proof import Proof
from workbench.syntax import terms as t
from workbench.syntax.arrays import UNIT, axes_of, axes_of_variable, dimensions, whole_rule
from workbench.syntax.spec import HALF_LINE, Spec, Variable
from workbench.syntax.statements import Statement, Update, Witness
from workbench.syntax.terms import SIZE, Term
from workbench.syntax.validation import validate

_AT_ONE_SIZE = ("negative", "mass", "ratio", "domain", "no update", "no support")  # kinds of witness


@dataclass(frozen=True)
class Thin:
    """The model `source` where every axis has length 1, except the `long` one, which becomes the index.

    A matrix with one long side becomes a vector, and one with none a scalar. If `long` is UNIT, none is long.
    """

    source: Spec
    long: Term

    @cached_property
    def sizes(self) -> list[Term]:
        """The axes whose lengths are the dimensions."""
        return [t.var(name) for name in dimensions(self.source)]

    def _is_long(self, axis: Term) -> bool:
        return axis == self.long != UNIT

    def _long_sides(self, term: Term) -> tuple[bool, bool]:
        rows, columns = axes_of(self.source, term) or (UNIT, UNIT)
        return self._is_long(rows), self._is_long(columns)

    @cached_property
    def spec(self) -> Spec:
        source = self.source
        if self.long not in (SIZE, UNIT, *self.sizes):
            raise Unable("the model has no such axis")
        variables = tuple(self._variable(v) for v in source.variables if v.term not in self.sizes)
        laws = {role: replace(law, density=self.term(law.density)) for role, law in source.laws.items()}
        system = source.system if self.long == SIZE else "None" if self.long == UNIT else "Subsets"
        spec = Spec(system, variables, laws, None if source.update is None else self.update(source.update))
        validate(spec)
        return spec

    def _variable(self, variable: Variable) -> Variable:
        domain = variable.domain
        low, high = (end and self.term(end) for end in (domain.low, domain.high))
        domain = replace(domain, low=low, high=high, total=domain.total and self.term(domain.total), axes=())
        if variable.shape == "scalar" or (self.long == SIZE and not variable.domain.axes):
            return replace(variable, domain=domain)
        count = sum(map(self._is_long, axes_of_variable(variable)))
        if variable.start > 1 or variable.initial or domain.total or (count == 2 and domain.kind != "definite"):
            raise Unable(f"the search for a counterexample cannot write out {variable.name}")
        domain = HALF_LINE if domain.kind == "definite" and not count else domain
        return Variable(variable.name, ("scalar", "vector", "matrix")[count], domain)

    def update(self, update: Update) -> dict[str, Term]:
        return {name: self._rule(self.source[name], rule) for name, rule in update.items()}

    def _rule(self, variable: Variable, rule: Term) -> Term:
        if self.long == SIZE and not variable.domain.axes:
            return self.term(rule)
        rule = whole_rule(variable, rule)
        rows, columns = self._long_sides(rule)
        thin = self.term(rule)
        return thin if rows == columns else t.entry(thin if rows else _transposed(thin))

    def term(self, term: Term) -> Term:
        """The same formula in the thin model."""
        if term == SIZE or term in self.sizes:
            return SIZE if self._is_long(term) else t.ONE
        match term:
            case ("array" | "matrix", name):
                return self._whole(name, *self._long_sides(term))
            case ("column", body) if self.long != SIZE and body == t.at(min(t.names(body), default="")):
                return t.var(t.name_of(body))
            case ("eye",) | ("identity", _):
                return t.EYE if any(self._long_sides(term)) else t.ONE
            case ("multigamma", argument):
                return self._multigamma(argument, SIZE)
            case ("multigamma_of", argument, axis):
                return self._multigamma(argument, axis)
            case ("mul", *_):
                return self._product(t.children(term))
            case ("dot", left, right):
                return self._product([t.transpose(left), right])
            case ("transpose", array):
                return _transposed(self.term(array)) if any(self._long_sides(array)) else self.term(array)
            case ("inverse" | "det" | "trace" as op, square) if not any(self._long_sides(square)):
                return t.power(self.term(square), t.MINUS_ONE) if op == "inverse" else self.term(square)
        if self.long != SIZE and t.tag(term) in ("i", "at", "entry", *t.BINDERS):
            raise Unable("a formula in the coordinates is not written out")
        return t.rebuild(term, self.term)

    def _multigamma(self, argument: Term, axis: Term) -> Term:
        return t.node("multigamma" if self._is_long(axis) else "gamma", self.term(argument))

    @staticmethod
    def _whole(name: str, rows: bool, columns: bool) -> Term:
        if rows == columns:
            return t.matrix(name) if rows else t.var(name)
        return t.column(t.at(name)) if rows else t.transpose(t.column(t.at(name)))

    def _product(self, factors: list[Term]) -> Term:
        """A row, some square matrices and a column, side by side, make a number."""
        numbers: list[Term] = []
        arrays: list[Term] = []
        row = None  # where the latest row stands among the arrays
        for factor in factors:
            rows, columns = self._long_sides(factor)
            (arrays if rows or columns else numbers).append(self.term(factor))
            if columns and not rows:
                row = len(arrays) - 1
            elif rows and not columns and row is not None:
                numbers.append(t.dot(_transposed(arrays[row]), t.mul(*arrays[row + 1 :])))
                arrays, row = arrays[:row], None
        return t.mul(*numbers, *arrays)

    def witness(self, found: Witness) -> Witness:
        """A witness against the thin model, as one against the given model."""
        if found.size > WRITTEN_OUT or (self.long != SIZE and found.kind not in _AT_ONE_SIZE):
            raise Unable("the witness does not carry over to the model with arrays")
        sizes = tuple((axis, t.num(found.size if axis == self.long else 1)) for axis in self.sizes)
        point = tuple((self._entry(term), value) for term, value in found.point)
        return replace(found, size=found.size if self.long == SIZE else 1, point=sizes + point)

    def _entry(self, term: Term) -> Term:
        match term:
            case ("copy", tag, inner):
                return t.copy(tag, self._entry(inner))
        variable, given = self.source[t.name_of(term)], iter(t.children(term))
        if variable.shape == "scalar":
            return term
        row, column = (next(given) if self._is_long(axis) else t.ONE for axis in axes_of_variable(variable))
        return t.cell(variable.name, row, column) if variable.shape == "matrix" else t.at(variable.name, row)


def _transposed(array: Term) -> Term:
    return t.argument(array) if t.tag(array) == "transpose" else t.transpose(array)


@dataclass(frozen=True, kw_only=True)
class FailsWhenThin(Refutation):
    """A claim speaks of all sizes, so it fails if it does where all but the `long` one are 1, by the rule `inside`.

    A projection acts on the index alone, so a claim about one keeps that axis long. If the model claims no update,
    the square (6.3) is about the one that the rule `conjugate` proves.
    """

    claims = (*NORMALIZED, *PROJECTIVE, "update.conjugate", "update.projective", "posterior.commutes")
    allows_arrays = allows_atoms = True
    long: Term
    inside: AtAPoint
    conjugate: AnyRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        spec = proof.spec
        if self.long != SIZE and claim not in (*NORMALIZED, "update.conjugate"):
            raise Unable("a projection does not act on a dimension")
        update = the_update(proof, self.conjugate) if claim == "update.projective" else spec.update
        thin = Thin(replace(spec, update=None if update is None else dict(update)), self.long)
        if "prior" in spec.laws and set(thin.spec.hyperparameters) != set(spec.hyperparameters) - set(dimensions(spec)):
            raise Unable("the thin model has other hyperparameters")
        found = refuted_premise(self.inside, about(proof, thin.spec), claim)
        _require_shared_matrices(spec, found.finding)
        return Result(
            Statement(spec, claim, update=update if spec.update is None else None), thin.witness(found.finding)
        )


def _require_shared_matrices(spec: Spec, witness: Witness) -> None:
    """All observations share a known matrix, though the number or vector that stands for it could differ by them."""
    values: dict[Term, Term] = {}
    for term, value in witness.point:
        match term:
            case ("copy", _, entry) if (name := t.name_of(entry)) in spec.known and spec[name].shape == "matrix":
                if values.setdefault(entry, value) != value:
                    raise Unable(f"the observations do not share {name}")
