"""Functions of real symbols, given as terms: their branches, derivatives, Hölder continuity and limits.

These work on terms because their results are evaluated on several sets of points, such as an open interval and its
ends. A value will not do for that: it is simplified for one set, and may be wrong on another.
"""

from collections.abc import Callable, Sequence

from workbench.kernel.analysis.growth import Growth, Limit, infinity
from workbench.kernel.analysis.ranges import Range, new_variable
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.elementary import pi
from workbench.kernel.normal_form.functions import FUNCTIONS
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

At = Callable[[Term], Value]  # the value of a term on some set of points
_SLOPES = {
    "exp": "exp(a)", "log": "1/a", "sin": "cos(a)", "cos": "-sin(a)", "atan": "1/(1 + a**2)",
    "erf": "2*exp(-a**2)/sqrt(pi)",
}  # fmt: skip
_LIPSCHITZ = ("add", "mul", "abs", "min", "max", "exp", "sin", "cos", "atan", "erf")


def running(scope: Scope, name: Term, low: Value | None, high: Value | None, whole: bool = False) -> Value:
    """A variable that takes every value of a range, or every whole one. No split into cases can speak of it."""
    return new_variable(scope, name, Range(low, high, whole))


def varies(term: Term) -> bool:
    return t.contains(term, "sym")


def branch(term: Term, at: At) -> Term:
    """The same function on these points, without the kinks and jumps that fall outside them."""
    if not varies(term):
        return term
    match term:
        case ("if", condition, then, otherwise) if (holds := at(condition).constant) is not None:
            return branch(then if holds else otherwise, at)
        case ("eq" | "gt" | "ge", _, _) | ("sign" | "floor", _) if (value := at(term).whole) is not None:
            return t.num(value)
    term = t.rebuild(term, lambda child: branch(child, at))
    match term:
        case ("abs", argument):
            return _larger(argument, t.neg(argument), at) or term
        case ("max", first, second):
            return _larger(first, second, at) or term
        case ("min", first, second) if larger := _larger(first, second, at):
            return second if larger is first else first
    return term


def _larger(first: Term, second: Term, at: At) -> Term | None:
    """The one that is at least the other on all the points, if there is one."""
    sign = (at(first) - at(second)).sign
    return None if sign & s.NONZERO == s.NONZERO else first if sign & s.POSITIVE else second


def derivative(term: Term, x: Term) -> Term:
    """A term that is the derivative wherever both it and the given term have a value.

    Nothing in it cancels, so it has no value at a kink or a cusp. `normal_form.derivatives.slope` is for one range.
    """
    if term == x or x not in t.walk(term):
        return t.num(int(term == x))
    match term:
        case ("add", *parts):
            return t.add(*(derivative(part, x) for part in parts))
        case ("mul", *parts):
            return t.add(*(t.mul(*parts[:k], derivative(part, x), *parts[k + 1 :]) for k, part in enumerate(parts)))
        case ("pow", base, exponent) if x not in t.walk(exponent):
            return t.mul(exponent, t.power(base, t.sub(exponent, t.ONE)), derivative(base, x))
        case ("pow", base, exponent):
            return derivative(t.exp(t.mul(exponent, t.log(base))), x)
    if t.tag(term) not in _SLOPES:
        raise Unable(f"the derivative of {t.tag(term)} is not known")
    (argument,) = t.children(term)
    return t.mul(t.replace(t.formula(_SLOPES[t.tag(term)]), {t.sym("a"): argument}), derivative(argument, x))


def require_holder(term: Term, strata: Sequence[At]) -> None:
    """Require a function to be locally Hölder on the union of the strata, as sums, products and compositions are."""
    if t.tag(term) == "sym" or not varies(term):
        return
    if t.tag(term) not in (*_LIPSCHITZ, "pow", "log"):
        raise Unable(f"{t.tag(term)} may jump")
    for child in t.children(term):
        require_holder(child, strata)
    for at in strata:
        at(term)  # which fails unless it has a value there
        match term:
            case ("pow", base, exponent) if varies(exponent) or at(exponent).sign != s.POSITIVE:
                at(base).require(s.POSITIVE if varies(exponent) else s.NONZERO, "a power may jump where its base is 0")


def limit(term: Term, at: At, w: Value) -> Limit:
    """The limit as w grows: by the leading term, or else from the limits of the parts."""
    value = at(term)
    try:
        return Growth(w).limit(value)
    except Unable as failure:
        found = _of_limits(term, [limit(child, at, w) for child in t.children(term)], w)
        if found is None:
            raise failure from None
        return found


def _of_limits(term: Term, parts: list[Limit], w: Value) -> Limit | None:
    """The limit of one operation, given those of its parts. None if they do not settle it."""
    op, algebra, infinite = t.tag(term), w.algebra, [part for part in parts if isinstance(part, int)]
    values = [algebra.of(part) for part in parts]
    match term:
        case ("add", *_):
            return sum(values, algebra.zero) if not infinite else infinite[0] if len(set(infinite)) == 1 else None
        case ("mul", *_):
            return infinity(algebra.product(values)) if infinite else algebra.product(values)
        case ("pow", _, exponent) if not varies(exponent):
            if not infinite:
                return values[0] ** values[1]
            return algebra.zero if infinity(values[1]) < 0 else infinity(values[0] ** values[1])
    if not infinite:
        return FUNCTIONS[op](*values) if op in (*_LIPSCHITZ, "log") else None
    side = infinite[0]
    at_infinity: dict[str, Limit] = {"exp": 1 if side > 0 else algebra.zero, "log": 1, "erf": values[0]}
    return pi(algebra) * side / 2 if op == "atan" else at_infinity.get(op)
