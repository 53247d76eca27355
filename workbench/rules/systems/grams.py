"""A covariance function, shown positive definite, makes a matrix that a projection cuts like any other."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product

from workbench.kernel.claims.updates import the_update
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare
from workbench.kernel.failures import Unable
from workbench.kernel.inference import (
    NORMALIZED,
    PROJECTIVE,
    AnyRule,
    Refutation,
    Result,
    about,
    premise,
    refuted_premise,
    role_of,
)
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Cited, Negative, Reduced
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.definiteness import DEFINITE, Covariances, S, T, increasing_times
from workbench.rules.systems.wider import Widened, Wider, added, parts
from workbench.syntax import terms as t
from workbench.syntax.extensions import uses
from workbench.syntax.spec import LEFT, RIGHT, Domain, Spec
from workbench.syntax.statements import (
    EVERY_SIZE,
    AtAllSizes,
    Statement,
    Witness,
)
from workbench.syntax.terms import Term

CITED = (
    "Sums, products and exponentials of covariance functions are such (Schur), and so are Markov, Matérn and "
    "fractional Brownian covariances, and mixtures of powered exponential ones (Schoenberg, 1938)"
)
LARGEST_WITNESS = 4
_MARGIN = Fraction(1, 2**20)


def with_any_matrices(spec: Spec, role: str) -> Wider:
    new = {gram: added(spec, f"K_{k}", "matrix", Domain("definite")) for gram, k in parts(spec, role, "gram").items()}
    why = "Each covariance is some positive definite matrix."
    return Wider(spec, role, spec.system, why, {gram: v.term for gram, v in new.items()}, new.values())


def _range(spec: Spec, name: str) -> tuple[list[Term | None], bool]:
    """An open interval that holds all the sites, and whether they increase."""
    sites, domain = spec[name], spec[name].domain
    if sites.start != 1:  # then the first site is `initial`, which no domain binds
        return [None, None], False
    increasing = domain.low == t.at(name, t.add(t.INDEX, t.MINUS_ONE)) and domain.low_open
    ends = [(sites.initial if increasing else domain.low, domain.low_open, -1), (domain.high, domain.high_open, 1)]
    return [
        t.add(end, t.num(0 if is_open else side * _MARGIN))
        if end and not t.has_index(end) and all(spec[used].shape == "scalar" for used in t.names(end))
        else None
        for end, is_open, side in ends
    ], increasing


def _show_definite(proof: Proof, gram: Term) -> None:
    """A positive nugget will do; else the sites must increase, and the function be definite at distinct sites."""
    spec, (body, nugget, site) = proof.spec, t.children(gram)
    used, (ends, increasing) = [spec[name] for name in spec.closure(t.names(gram))], _range(spec, t.name_of(site))
    if any(v.domain.total or any(map(t.uses_size, (*v.domain.terms, v.initial or t.ONE))) for v in used):
        raise Unable("a variable of the covariance function has a domain that depends on the index")
    scalars = spec.closure(t.names(t.add(body, nugget, *filter(None, ends))))
    own = about(proof, Spec("None", tuple(map(spec.__getitem__, scalars)), {}))

    def check(view: View) -> None:
        low, high = (view.number(end) if end else None for end in ends)
        grade = Covariances(view, increasing_times(own, view, low, high)).require(t.replace(body, {LEFT: S, RIGHT: T}))
        problem = "the covariance may be singular: give it a positive nugget, or sites that increase"
        view.number(nugget).require(s.NONNEGATIVE if grade == DEFINITE and increasing else s.POSITIVE, problem)

    own.size_free_lemma("positive definite", 1, lambda reader: partial(check, Declaring(reader, scalars)), gram)
    proof.record(Cited(CITED))


def _by_entries(term: Term, size: int) -> Term:
    match term:
        case ("gram", body, nugget, sites):
            units = {k: t.column(t.eq(t.INDEX, t.num(k))) for k in range(1, size + 1)}
            site = {k: t.at_index(sites, t.num(k)) for k in units}
            entries = (
                t.mul(t.replace(body, {LEFT: site[j], RIGHT: site[k]}), units[j], t.transpose(units[k]))
                for j, k in product(units, units)
            )
            return t.add(*entries, t.mul(nugget, t.EYE))
    return t.rebuild(term, lambda part: _by_entries(part, size))


def written_out(spec: Spec, size: int) -> Spec:
    """The same model at sizes up to this one, with each covariance as a sum of its entries times unit matrices."""
    if size not in range(1, LARGEST_WITNESS + 1):
        raise Unable("a witness for a covariance function needs a small size")
    laws = {role: replace(law, density=_by_entries(law.density, size)) for role, law in spec.laws.items()}
    update = None if spec.update is None else {name: _by_entries(rule, size) for name, rule in spec.update.items()}
    return replace(spec, laws=laws, update=update)


@dataclass(frozen=True, kw_only=True)
class AnyMatrix(Widened):
    """A claim holds for a covariance function that is positive definite, if it does for any such matrix.

    The claim `update.any_covariance` is about that wider model itself, whose update may change the matrices.
    """

    claims = (*NORMALIZED, *PROJECTIVE, "update.conjugate", "update.projective", "update.any_covariance")

    def reads(self, spec: Spec, claim: str) -> bool:
        return uses(spec, "gram")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        wider = with_any_matrices(proof.spec, role_of(claim))
        wider.require_given()
        for gram in wider.table:
            _show_definite(proof, gram)
        if claim != "update.any_covariance":
            return self.in_wider(proof, claim, wider)
        proof.record(Reduced(wider.why))
        shown = premise(self.inside, about(proof, replace(wider.spec, update=None)), "update.conjugate")
        return Result(Statement(proof.spec, claim, update=shown.update), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class NotDefinite(AtAPoint):
    """A covariance whose determinant is negative at some sites is not positive definite.

    The density has a root of that determinant as a factor, so there it has no real value, and is not normalized.
    """

    claims = NORMALIZED
    covariance: Term

    def reads(self, spec: Spec, claim: str) -> bool:
        return uses(spec, "gram")

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        role, witness = role_of(claim), Witness("indefinite", self.size, self.point)
        base = rooted_covariances(proof.spec, role).get(self.covariance)
        if base is None:
            raise Unable("the density has no root of this covariance's determinant")
        inside = about(proof, written_out(proof.spec, self.size))

        def check(reader: Reader) -> None:
            view = declare(reader, proof.spec.closure(proof.spec.parameters(role)))
            matrix, lines = view.array(_by_entries(self.covariance, self.size)), range(self.size)
            determinant = _by_minors([[matrix.number(row, column) for column in lines] for row in lines])
            under_the_root = view.apply(t.replace(base, {t.det(self.covariance): LEFT}), u=determinant)
            for value in (determinant, under_the_root):
                value.require(s.NEGATIVE, "the determinant is not negative here")
            proof.record(Negative(determinant, text="the covariance is not positive definite, since its determinant"))

        at_witness(inside, witness, check)
        return Result(Statement(proof.spec, claim), witness)


def _by_minors(rows: list[list[Value]]) -> Value:
    """The determinant, by Laplace's expansion: it divides by nothing, where a leading minor may be 0."""
    first, *rest = rows
    if not rest:
        return first[0]
    minors = (_by_minors([row[:k] + row[k + 1 :] for row in rest]) for k in range(len(first)))
    return sum((first[k] * minor * (-1) ** k for k, minor in enumerate(minors)), first[0].algebra.zero)


def rooted_covariances(spec: Spec, role: str) -> dict[Term, Term]:
    """Each matrix with a covariance function whose determinant is under a root in a factor, and that root's base."""
    found = {}
    for base, exponent in map(t.base_and_exponent, t.factors(spec.laws[role].density)):
        is_a_root = (t.number(exponent) or 0).denominator == 2
        for factor in t.factors(base) if is_a_root else ():
            if t.tag(factor) == "det" and t.contains(factor, "gram"):
                found[t.children(factor)[0]] = base
    return found


@dataclass(frozen=True, kw_only=True)
class EntryByEntry(Refutation):
    """A claim fails for a covariance function if it does, by the rule `inside`, with the entries written out.

    The square (6.3) is that of the model's own update, or of the one that the rule `conjugate` proves.
    """

    claims = (*NORMALIZED, *PROJECTIVE, "update.conjugate", "update.projective", "posterior.commutes")
    size: int
    inside: AnyRule
    conjugate: AnyRule | None = None

    def reads(self, spec: Spec, claim: str) -> bool:
        return uses(spec, "gram")

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        spec = proof.spec
        is_derived = claim == "update.projective" and spec.update is None
        update = dict(the_update(proof, self.conjugate)) if is_derived else None
        other = written_out(replace(spec, update=update) if is_derived else spec, self.size)
        witness = refuted_premise(self.inside, about(proof, other), claim).finding
        if witness.size > self.size:
            raise Unable("the witness is larger than what was written out")
        return Result(Statement(spec, claim, update=update), witness)
