"""A covariance function, shown positive definite, makes a matrix that a projection cuts like any other."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

from workbench.kernel import signs as s
from workbench.kernel.errors import Unable
from workbench.kernel.identities import equal
from workbench.kernel.laws import Method
from workbench.kernel.proof import Proof
from workbench.kernel.scope import Layout
from workbench.kernel.systems import standard
from workbench.kernel.systems.wider import fresh, rewritten
from workbench.kernel.values import Value
from workbench.kernel.views import Declaring, Reader, View
from workbench.language import terms as t
from workbench.language.spec import LEFT, RIGHT, Domain, Spec
from workbench.language.terms import Term

CITED = (
    "Sums, products and exponentials of positive semidefinite functions are such (Schur). At distinct sites, min(u, v) "
    "for u, v > 0, Matern functions, and mixtures of exp(-c |u - v|**p) for p = 1 or 2 are positive definite (Bochner)"
)
LARGEST_WITNESS = 4
_MATERN = [t.formula(text) for text in ("1 + g", "1 + g + g**2/3")]  # times exp(-g), for g = c |u - v|
_DISTANCE = t.formula("abs(u - v)")


class Definite:
    """Reads a covariance function by its form, at two sites u and v that may be anywhere."""

    def __init__(self, view: View, sites: dict[Term, Term]) -> None:
        self.view, self.sites = view, sites

    def value(self, term: Term) -> Value:
        return self.view.number(t.replace(term, self.sites))

    def strict(self, term: Term) -> bool:
        """Whether it is positive definite at distinct sites. Raises unless it is positive semidefinite."""
        op = term[0]
        self.value(term)
        if not _has(term, LEFT) and not _has(term, RIGHT):
            self.value(term).require(s.NONNEGATIVE, "a covariance function has a negative coefficient")
            return False
        if self._decays(term) or (term in (("min", LEFT, RIGHT), ("min", RIGHT, LEFT)) and self._positive(LEFT)):
            return True
        if op == "add":
            return any([self.strict(part) for part in term[1:]])  # noqa: C419 (every part is checked)
        if op == "mul":
            return self._product(term[1:])
        if op == "pow" and term[2][::2] == ("num", 1) and term[2][1] >= 1:
            return self.strict(term[1])
        if op == "cos" and equal(self.value(term[1]), self.value(t.mul(_at(term[1], 1, 0), t.sub(LEFT, RIGHT)))):
            return False
        if op == "exp":
            self.strict(term[1])
            return False
        raise Unable("the covariance function could not be shown to be positive semidefinite", self.value(term))

    def _positive(self, term: Term) -> bool:
        return self.value(term).sign == s.POSITIVE

    def _product(self, factors: tuple[Term, ...]) -> bool:
        """c f(u) f(v) times covariance functions."""
        left, right = (
            t.mul(*(f for f in factors if _has(f, own) and not _has(f, other)))
            for own, other in ((LEFT, RIGHT), (RIGHT, LEFT))
        )
        if not equal(self.value(t.replace(left, {LEFT: RIGHT})), self.value(right)):
            raise Unable("the covariance function is not symmetric")
        scale = t.mul(*(f for f in factors if not _has(f, LEFT) and not _has(f, RIGHT)))
        self.strict(scale)
        both = [f for f in factors if _has(f, LEFT) and _has(f, RIGHT)]
        joint = [True] if self._is_matern(both) else [self.strict(f) for f in both]
        return bool(joint) and all(joint) and self._positive(scale) and not self.value(left).sign & s.NULL

    def _decays(self, term: Term) -> bool:
        """exp(-g) or (1 + g)**(-a), where g = c |u - v|**p, and a and c are positive."""
        if term[0] == "exp":
            growth = t.neg(term[1])
        elif term[0] == "pow" and not (_has(term[2], LEFT) or _has(term[2], RIGHT)) and self._positive(t.neg(term[2])):
            growth = t.sub(term[1], t.ONE)
        else:
            return False
        return self._grows(growth, 1) or self._grows(growth, 2)

    def _grows(self, growth: Term, power: int) -> bool:
        scale, shape = _at(growth, 1, 0), t.power(_DISTANCE, t.num(power))
        return self._positive(scale) and equal(self.value(growth), self.value(t.mul(scale, shape)))

    def _is_matern(self, factors: list[Term]) -> bool:
        return any(
            equal(
                self.value(t.mul(*factors)), self.value(t.mul(decay, t.replace(shape, {t.sym("g"): t.neg(decay[1])})))
            )
            for decay in factors
            if decay[0] == "exp" and self._grows(t.neg(decay[1]), 1)
            for shape in _MATERN
        )


def _has(term: Term, site: Term) -> bool:
    return site in t.walk(term)


def _at(term: Term, left: int, right: int) -> Term:
    return t.replace(term, {LEFT: t.num(left), RIGHT: t.num(right)})


def _show_definite(proof: Proof, gram: Term) -> None:
    """A positive nugget will do; else the sites must increase, and the function be definite at distinct sites."""
    spec, (_, body, nugget, site) = proof.spec, gram
    sites, domain = spec[site[1]], spec[site[1]].domain
    increasing = domain.low == ("at", sites.name, t.add(t.INDEX, t.MINUS_ONE)) and domain.low_open and sites.start == 1
    least = sites.initial if increasing else domain.low
    anywhere = Domain("real", least if least and least[0] == "num" else None, None, domain.low_open)
    pair = [fresh(spec, f"{sites.name} {word}", "scalar", anywhere) for word in ("first", "second")]
    scalars = [spec[name] for name in spec.closure(t.names(body) | t.names(nugget))]
    if (
        any(t.SIZE in t.walk(end) for name in spec.closure(t.names(gram)) for end in spec[name].domain.terms)
        or domain.total
    ):
        raise Unable("a variable of the covariance function has a domain that depends on the index")

    def setup(reader: Reader) -> Callable[[], None]:
        view = Declaring(reader, [variable.name for variable in scalars + pair])

        def check() -> None:
            strict = Definite(view, {LEFT: pair[0].term, RIGHT: pair[1].term}).strict(body) and increasing
            if any(a.name in (pair[0].name, pair[1].name) for a in view.algebra.atoms.of(view.scope.assumed)):
                raise Unable("a covariance function must have one form at all sites")
            problem = "the covariance may be singular: give it a positive nugget, or sites that increase"
            view.number(nugget).require(s.NONNEGATIVE if strict else s.POSITIVE, problem)

        return check

    standard.about(proof, Spec("None", (*scalars, *pair), {})).lemma("positive definite", Layout(1), setup)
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

    return replace(spec, laws={role: replace(law, density=expand(law.density)) for role, law in spec.laws.items()})


def _grams(spec: Spec, role: str) -> list[Term]:
    return list(dict.fromkeys(part for part in t.walk(spec.laws[role].density) if part[0] == "gram"))


def with_any_matrices(spec: Spec, role: str) -> Spec:
    """One law, with any positive definite matrix in the place of each covariance."""
    grams = _grams(spec, role)
    if any(t.names(gram) & set(spec.laws[role].drawn) for gram in grams):
        raise Unable("the covariance function uses a variable that the family draws")
    new = [fresh(spec, f"covariance {k + 1}", "matrix", Domain("definite")) for k in range(len(grams))]
    return rewritten(spec, role, {gram: v.term for gram, v in zip(grams, new, strict=True)}, new, spec.system)


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, role = proof.spec, claim.partition(".")[0]
    if "kind" in method and (role in spec.laws or role == "update"):
        standard.run(standard.about(proof, written_out(spec, method["size"])), claim, method)
        return
    if role not in spec.laws:
        raise Unable("a covariance function serves proofs about one family only")
    wider = with_any_matrices(spec, role)
    for gram in _grams(spec, role):
        _show_definite(proof, gram)
    standard.run(standard.about(proof, wider), claim, method)
