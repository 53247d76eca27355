"""A covariance function, shown positive definite, makes a matrix that a projection cuts like any other."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product

from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.rules import limits
from workbench.rules.limits.covariances import DEFINITE, Covariances, S, T, increasing_times
from workbench.rules.systems import standard
from workbench.rules.systems.wider import Wider, fresh, parts, translated
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, RIGHT, Domain, Spec
from workbench.syntax.terms import Term

CITED = (
    "Sums, products and exponentials of covariance functions are such (Schur), and so are Markov, Matern and "
    "fractional Brownian covariances, and mixtures of exp(-c |u - v|**p) for 0 < p <= 2 (Schoenberg, 1938)"
)
LARGEST_WITNESS = 4
_MARGIN = Fraction(1, 2**20)


def with_any_matrices(spec: Spec, role: str) -> Wider:
    new = {gram: fresh(spec, f"K_{k}", "matrix", Domain("definite")) for gram, k in parts(spec, role, "gram").items()}
    why = "Each covariance is some positive definite matrix."
    return Wider(spec, role, spec.system, why, {gram: v.term for gram, v in new.items()}, new.values())


def _range(spec: Spec, name: str) -> tuple[list[Term | None], bool]:
    """An open interval that holds all the sites, and whether they increase."""
    sites, domain = spec[name], spec[name].domain
    if sites.start != 1:  # then the first site is `initial`, which no domain binds
        return [None, None], False
    increasing = domain.low == ("at", name, t.add(t.INDEX, t.MINUS_ONE)) and domain.low_open
    ends = [(sites.initial if increasing else domain.low, domain.low_open, -1), (domain.high, domain.high_open, 1)]
    return [
        t.add(end, t.num(0 if is_open else side * _MARGIN))
        if end and not t.has_index(end) and all(spec[used].shape == "scalar" for used in t.names(end))
        else None
        for end, is_open, side in ends
    ], increasing


def _show_definite(proof: Proof, gram: Term) -> None:
    """A positive nugget will do; else the sites must increase, and the function be definite at distinct sites."""
    spec, (_, body, nugget, site) = proof.spec, gram
    used, (ends, increasing) = [spec[name] for name in spec.closure(t.names(gram))], _range(spec, site[1])
    if any(v.domain.total or any(map(t.uses_size, (*v.domain.terms, v.initial or t.ONE))) for v in used):
        raise Unable("a variable of the covariance function has a domain that depends on the index")
    scalars = spec.closure(t.names(t.add(body, nugget, *filter(None, ends))))
    own = standard.about(proof, Spec("None", tuple(map(spec.__getitem__, scalars)), {}))

    def check(view: View) -> None:
        low, high = (view.number(end) if end else None for end in ends)
        grade = Covariances(view, increasing_times(own, view, low, high)).require(t.replace(body, {LEFT: S, RIGHT: T}))
        problem = "the covariance may be singular: give it a positive nugget, or sites that increase"
        view.number(nugget).require(s.NONNEGATIVE if grade == DEFINITE and increasing else s.POSITIVE, problem)

    own.lemma("positive definite", Layout(1), lambda reader: partial(check, Declaring(reader, scalars)), gram)
    proof.record("cite", text=CITED)


def written_out(spec: Spec, size: int) -> Spec:
    """The same model at sizes up to this one, with each covariance as a sum of its entries times unit matrices."""
    if size not in range(1, LARGEST_WITNESS + 1):
        raise Unable("a witness for a covariance function needs a small size")
    units = {k: ("column", ("eq", t.INDEX, t.num(k))) for k in range(1, size + 1)}

    def expand(term: Term) -> Term:
        if term[0] != "gram":
            return t.rebuild(term, expand)
        site = {k: t.at_index(term[3], t.num(k)) for k in units}
        entries = (
            t.mul(t.replace(term[1], {LEFT: site[j], RIGHT: site[k]}), units[j], ("transpose", units[k]))
            for j, k in product(units, units)
        )
        return t.add(*entries, t.mul(term[2], ("eye",)))

    laws = {role: replace(law, density=expand(law.density)) for role, law in spec.laws.items()}
    return replace(spec, laws=laws, **translated({"update": spec.update}, expand))


def _prove(proof: Proof, claim: str, method: Method) -> None:
    wider = with_any_matrices(proof.spec, claim.partition(".")[0])
    wider.require_given()
    for gram in wider.table:
        _show_definite(proof, gram)
    if claim == "update.any_covariance":  # this update may change the matrices
        wider, claim = replace(wider, source=replace(wider.spec, update=None), table={}, new=()), "update.conjugate"
    wider.prove(proof, claim, method)


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, computed = proof.spec, claim not in limits.CLAIMS
    if computed and ("kind" not in method or claim == "update.any_covariance"):
        return _prove(proof, claim, method)
    if not computed and ("kind" not in method or claim != "posterior.commutes"):
        raise Unable("this claim has no rule for a covariance function")
    if claim == "update.projective" and spec.update is None:  # the square is that of the proved update
        _prove(proof, "update.conjugate", method["conjugate"])
        spec = replace(spec, update=method["conjugate"]["update"])
    return standard.run(standard.about(proof, written_out(spec, method["size"])), claim, method)
