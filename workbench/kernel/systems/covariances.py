"""A covariance function, shown positive definite, makes a matrix that a projection cuts like any other."""

from collections.abc import Callable
from fractions import Fraction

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
from workbench.language.spec import LEFT, RIGHT, Domain, Spec, Variable
from workbench.language.terms import Term

CITED = (
    "Sums, products and exponentials of positive semidefinite functions are such (Schur). At distinct sites, min(u, v) "
    "for u, v > 0, and mixtures of exp(-c |u - v|**p) for 0 < p <= 2, are positive definite (Bochner, Schoenberg)"
)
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
        joint = [self.strict(f) for f in factors if _has(f, LEFT) and _has(f, RIGHT)]
        return bool(joint) and all(joint) and self._positive(scale) and not self.value(left).sign & s.NULL

    def _decays(self, term: Term) -> bool:
        """exp(-g) or (1 + g)**(-a), where g = c |u - v|**p, and a and c are positive."""
        if term[0] == "exp":
            growth = t.neg(term[1])
        elif term[0] == "pow" and not (_has(term[2], LEFT) or _has(term[2], RIGHT)) and self._positive(t.neg(term[2])):
            growth = t.sub(term[1], t.ONE)
        else:
            return False
        powers = {t.number(part[2]) for part in t.walk(growth) if part[0] == "pow"} | {Fraction(1)}
        scale = _at(growth, 1, 0)
        return self._positive(scale) and any(
            equal(self.value(growth), self.value(t.mul(scale, t.power(_DISTANCE, t.num(p)))))
            for p in powers
            if p is not None and 0 < p <= 2 and p.denominator == 1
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


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, role = proof.spec, claim.partition(".")[0]
    if role not in spec.laws or "kind" in method:
        raise Unable("a covariance function serves proofs about one family only")
    table: dict[Term, Term] = {}
    matrices: list[Variable] = []
    for gram in dict.fromkeys(part for part in t.walk(spec.laws[role].density) if part[0] == "gram"):
        if t.names(gram) & set(spec.laws[role].drawn):
            raise Unable("the covariance function uses a variable that the family draws")
        _show_definite(proof, gram)
        matrices.append(fresh(spec, f"covariance {len(matrices) + 1}", "matrix", Domain("definite")))
        table[gram] = matrices[-1].term
    standard.run(standard.about(proof, rewritten(spec, role, table, matrices, spec.system)), claim, method)
