"""Functions of real symbols, given as terms: branches, derivatives, Hölder continuity, limits and series."""

from collections.abc import Callable, Sequence

from workbench.kernel.analysis.growth import Growth
from workbench.kernel.analysis.integrals import Integrator, Range
from workbench.kernel.errors import Unable, Undecided
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.functions import FUNCTIONS, pi, substitute
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

At = Callable[[Term], Value]  # the value of a term on some set of points
Limit = Value | int  # 1 and -1 are the infinities
_SLOPES = {
    "exp": "exp(a)", "log": "1/a", "sin": "cos(a)", "cos": "-sin(a)", "atan": "1/(1 + a**2)",
    "erf": "2*exp(-a**2)/sqrt(pi)",
}  # fmt: skip
_LIPSCHITZ = ("add", "mul", "abs", "min", "max", "exp", "sin", "cos", "atan", "erf")


def running(
    proof: Proof, scope: Scope, name: Term, low: Value | None, high: Value | None, whole: bool = False
) -> Value:
    """A variable that takes every value of a range. No split into cases can speak of it."""
    return Integrator(proof, scope).variable(name, Range(low, high, whole), almost=False)


def varies(term: Term) -> bool:
    return any(part[0] == "sym" for part in t.walk(term))


def branch(term: Term, at: At) -> Term:
    """The same function on these points, without the kinks and jumps that fall outside them."""
    if not varies(term):
        return term
    if term[0] == "if" and (holds := at(term[1]).constant) is not None:
        return branch(term[2] if holds else term[3], at)
    if term[0] in ("eq", "gt", "ge", "sign", "floor") and (value := at(term).constant) is not None:
        return t.num(int(value))
    term = t.rebuild(term, lambda child: branch(child, at))
    if term[0] in ("abs", "max", "min"):
        first, second = term[1], t.neg(term[1]) if term[0] == "abs" else term[2]
        sign = (at(first) - at(second)).sign
        if sign & s.NONZERO != s.NONZERO:
            return first if bool(sign & s.POSITIVE) == (term[0] != "min") else second
    return term


def derivative(term: Term, x: Term) -> Term:
    """Wherever both it and the term have a value."""
    if term == x or x not in t.walk(term):
        return t.num(int(term == x))
    op, parts = term[0], term[1:]
    if op == "add":
        return t.add(*(derivative(part, x) for part in parts))
    if op == "mul":
        return t.add(*(t.mul(*parts[:k], derivative(part, x), *parts[k + 1 :]) for k, part in enumerate(parts)))
    if op == "pow" and x not in t.walk(parts[1]):
        return t.mul(parts[1], t.power(parts[0], t.sub(parts[1], t.ONE)), derivative(parts[0], x))
    if op == "pow":
        return derivative(("exp", t.mul(parts[1], ("log", parts[0]))), x)
    if op not in _SLOPES:
        raise Unable(f"the derivative of {op} is not known")
    return t.mul(t.replace(t.formula(_SLOPES[op]), {t.sym("a"): parts[0]}), derivative(parts[0], x))


def require_holder(term: Term, strata: Sequence[At]) -> None:
    """Locally Hölder on the union of the strata: sums, products and compositions of such functions are."""
    if term[0] == "sym" or not varies(term):
        return
    if term[0] not in (*_LIPSCHITZ, "pow", "log"):
        raise Unable(f"{term[0]} may jump")
    for child in t.children(term):
        require_holder(child, strata)
    for at in strata:
        at(term)
        if term[0] == "pow" and (varies(term[2]) or at(term[2]).sign != s.POSITIVE):
            at(term[1]).require(s.POSITIVE if varies(term[2]) else s.NONZERO, "a power may jump where its base is 0")


def tends_to(value: Value, w: Value) -> Limit:
    """As w grows, by the leading term."""
    if not value.uses & w.mask:
        return value
    growth = Growth(w)
    lead, scale = growth.leading(value.flat)
    order = growth.compare(scale, growth.bounded)
    return _infinity(lead) if order == s.POSITIVE else lead if order == s.NULL else w.algebra.zero


def limit(term: Term, at: At, w: Value) -> Limit:
    """As w grows: by the leading term, or else from the limits of the parts."""
    value = at(term)
    try:
        return tends_to(value, w)
    except Unable as failure:
        found = _of_limits(term, [limit(child, at, w) for child in t.children(term)], w)
        if found is None:
            raise failure from None
        return found


def _infinity(sign: Value) -> int:
    sign.require(s.NONZERO, "a limit of the form zero times infinity")
    return 1 if sign.decide(s.POSITIVE) else -1


def _of_limits(term: Term, parts: list[Limit], w: Value) -> Limit | None:
    op, algebra, infinite = term[0], w.algebra, [part for part in parts if isinstance(part, int)]
    values = [algebra.of(part) for part in parts]
    if op == "add":
        return sum(values, algebra.zero) if not infinite else infinite[0] if len(set(infinite)) == 1 else None
    if op == "mul":
        return _infinity(algebra.product(values)) if infinite else algebra.product(values)
    if op == "pow" and not varies(term[2]):
        if not infinite:
            return values[0] ** values[1]
        return algebra.zero if _infinity(values[1]) < 0 else _infinity(values[0] ** values[1])
    if not infinite:
        return FUNCTIONS[op](*values) if op in (*_LIPSCHITZ, "log") else None
    side = infinite[0]
    return {"exp": 1 if side > 0 else algebra.zero, "log": 1, "erf": values[0], "atan": pi(algebra) * side / 2}.get(op)


def _p_series(term: Value, j: Value) -> bool:
    """Limit comparison with exp(e*j) * j**p * log(j)**l, which is summable just if (e, p, l) is below (0, -1, -1)."""
    growth, algebra = Growth(j), j.algebra
    _, scale = growth.leading(_first_order(term, j).flat)
    return growth.compare(scale, (algebra.zero, -algebra.one, -algebra.one)) == s.NEGATIVE


def _first_order(term: Value, j: Value, depth: int = 2) -> Value:
    """An asymptotically equal value: a factor whose leading terms cancel is replaced, by exp(u) - 1 ~ u for u -> 0."""
    algebra, (lead, factors) = j.algebra, term.ratio.factor()
    result = algebra.value(algebra.one.ratio, term.powers) * lead
    for factor, count in factors.items():
        try:
            Growth(j).leading(factor)
            result *= algebra.of(factor) ** count
        except Undecided:
            raise
        except Unable:
            parts = [algebra.of(m * c) for m, c in factor.collect(algebra.atoms.varying(factor.mask, j.mask))]
            if not depth or not (factor.mask & algebra.logs or len(parts) == 2):
                raise
            if factor.mask & algebra.logs:
                scale, small = algebra.one, algebra.exp(algebra.of(factor)) - 1
            else:
                scale, small = -parts[1], algebra.log(-parts[0] / parts[1])
            small = _first_order(small, j, depth - 1)
            algebra.of(tends_to(small, j)).require(s.NULL, "the leading terms cancel")
            result *= (scale * small) ** count
    return result


def _ratio(term: Value, j: Value) -> bool:
    growth = Growth(j)
    term.require(s.POSITIVE, "a term of the series is not positive")
    lead, scale = growth.leading((substitute(term, {growth.atom.index: j + 1}) / term).flat)
    order = growth.compare(scale, growth.bounded)
    if order != s.NULL:
        return order == s.NEGATIVE
    (lead - 1).require(s.NONZERO, "the ratio of consecutive terms tends to 1")
    return (lead - 1).decide(s.NEGATIVE)


def _logarithmic(term: Value, j: Value) -> bool:
    return Growth(j).integrable(term)


def converges(proof: Proof, term: Value, j: Value) -> bool:
    """Whether the series of a term that is not negative is finite, by the first test that decides it."""
    if term.sign == s.NULL:
        return True
    failures = []
    for name, test in (("p-series", _p_series), ("ratio", _ratio), ("logarithmic", _logarithmic)):
        try:
            finite = test(term, j)
        except Unable as failure:
            failures.append(failure)
        else:
            proof.record("series", {"name": name}, term=term, converges=finite)
            return finite
    raise next((failure for failure in failures if isinstance(failure, Undecided)), failures[0])
