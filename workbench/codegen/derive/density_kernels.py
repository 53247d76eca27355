"""The law of one coordinate. A kernel that matches no entry is summed or integrated numerically."""

from contextlib import suppress
from typing import Any

import sympy as sp

from workbench.algebra.collecting import mentions, replace_free, tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.sympy_bridge import Bridge
from workbench.codegen.derive.segments import Segment
from workbench.syntax import terms as t
from workbench.syntax.terms import MINUS_ONE, ONE, ZERO, Term

_U = sp.Symbol("u", positive=True)


def call(routine: str, *arguments: Term) -> Term:
    return ("call", routine, *arguments)


def one_coordinate(signs: Signs, segment: Segment) -> Term:
    domain = segment.variable.domain
    with suppress(Unsupported, sp.PolynomialError):
        if not domain.values:
            return (_discrete if domain.discrete else _continuous)(Bridge(signs, segment.variable.term), segment)
    if spike := _spike(segment):
        return call("_Spiked", spike, *segment.numeric())
    return call("_Enumerated" if domain.discrete else "_Numeric", *segment.numeric())


def _spike(segment: Segment) -> Term | None:
    """The one value that a kernel on a range of whole numbers tells from the others, if it tells no more."""
    variable, own = segment.variable, segment.variable.term
    test = next((part for part in t.walk(segment.kernel) if part[0] == "eq" and own in part[1:]), None)
    if not (test and variable.domain.kind == "integer" and all(segment.ends)):
        return None
    spike = test[1] if test[2] == own else test[2]
    return None if mentions(t.add(spike, replace_free(segment.kernel, test, ZERO)), [variable.name]) else spike


def _moved(law: Term, shift: Term, scale: Term = ONE) -> Term:
    return law if (shift, scale) == (ZERO, ONE) else call("_Affine", law, shift, scale)


def _continuous(bridge: Bridge, segment: Segment) -> Term:
    """Chart the support by u > 0, and read the family from the derivative of the log density of log u."""
    low, high = segment.ends
    y = bridge.symbol(segment.variable.term)
    slope = bridge.to_sympy(segment.kernel).diff(y)
    if low and high:
        width = tidy(t.sub(high, low))
        if width == t.mul(t.num(2), ("pi",)) and slope.has(sp.sin, sp.cos):
            return _on_circle(bridge, slope, y, low)
        share = _U / (1 + _U)
        point = bridge.to_sympy(low) + bridge.to_sympy(width) * share
        law = _positive(bridge, slope.subs(y, point) * point.diff(_U) * _U + 1 - 2 * share)
        if law[1] != "_Odds" or law[4:] != (ONE, ONE):
            raise Unsupported("no known kernel on an interval")
        return _moved(call("_Beta", *law[2:4]), low, width)
    if end := low or high:
        sign = 1 if low else -1
        law = _positive(bridge, sign * _U * slope.subs(y, bridge.to_sympy(end) + sign * _U) + 1)
        if law[1] == "_Odds" and law[5] != ONE:
            raise Unsupported("no known kernel on a half-line")
        return _moved(law, end, ONE if low else MINUS_ONE)
    law = _positive(bridge, slope.subs(y, sp.log(_U)))
    return call("_Normal", *law[2:]) if law[1] == "_LogNormal" else call("_Log", law)


def _positive(bridge: Bridge, slope: Any) -> Term:
    """The slope is a + b log u, a + b u^k or (a + b u^k)/(c + d u^k)."""
    slope = slope.replace(sp.exp, lambda argument: _exp_as_power(sp.expand(argument)))
    top, bottom = (_by_power(side) for side in sp.fraction(sp.cancel(sp.together(sp.expand_power_base(slope)))))
    if "log" in bottom:
        raise Unsupported("no known kernel")
    least = sorted(bottom, key=sp.default_sort_key)[0]
    top, bottom = ({k if k == "log" else k - least: c / bottom[least] for k, c in s.items()} for s in (top, bottom))
    others = (set(top) | set(bottom)) - {0}
    if len(others) != 1 or ("log" in top and least != 0):
        raise Unsupported("no known kernel")
    (power,) = others
    a, b = top.get(0, sp.S.Zero), top.get(power, sp.S.Zero)
    if power == "log":
        return call("_LogNormal", *map(bridge.factored, (-a / b, -1 / b)))
    if power not in bottom:
        return call("_Gamma", *map(bridge.factored, (a / power, -b / power, power)))
    if not power.is_positive:
        raise Unsupported("no known kernel")
    return call("_Odds", *map(bridge.factored, (a / power, -b / bottom[power] / power, bottom[power], power)))


def _exp_as_power(argument: Any) -> Any:
    power = argument.coeff(sp.log(_U))
    return _U**power * sp.exp(sp.expand(argument - power * sp.log(_U)))


def _by_power(expression: Any) -> dict[Any, Any]:
    """The coefficient of each power of u, and of log u under the key "log"."""
    found: dict[Any, Any] = {}
    for part in sp.Add.make_args(sp.expand(expression)):
        factor, rest = part.as_independent(_U, as_Add=False)
        base, power = sp.powsimp(rest).as_base_exp()
        if rest != 1 and rest != sp.log(_U) and (base != _U or power.has(_U)):
            raise Unsupported("no known kernel")
        key = sp.S.Zero if rest == 1 else "log" if rest == sp.log(_U) else power
        found[key] = found.get(key, 0) + factor
    if set(found) == {"log"}:
        found[sp.S.Zero] = sp.S.Zero
    return found


def _on_circle(bridge: Bridge, slope: Any, y: Any, low: Term) -> Term:
    slope = sp.expand(sp.expand_trig(slope))
    c, s = -slope.coeff(sp.sin(y)), slope.coeff(sp.cos(y))
    if (c + s).has(y) or sp.expand(slope + c * sp.sin(y) - s * sp.cos(y)) != 0:
        raise Unsupported("no known kernel on the circle")
    return call("_VonMises", bridge.to_term(c), bridge.to_term(s), low)


def _discrete(bridge: Bridge, segment: Segment) -> Term:
    """Counted from the lower end, consecutive terms are in the ratio q/(u + 1), times 1, u + r or N - u."""
    low, high = segment.ends
    if low is None:
        raise Unsupported("no lower end")
    kernel = bridge.to_sympy(segment.kernel).subs(bridge.symbol(segment.variable.term), bridge.to_sympy(low) + _U)
    kernel = sp.expand(kernel, log=False)
    gammas = {f: kernel.coeff(f) for f in kernel.atoms(sp.Function) if f.func.__name__ == "loggamma" and f.has(_U)}
    log_ratio = sp.expand(kernel - sum(c * f for f, c in gammas.items()), log=False).diff(_U)
    powers = {f.args[0]: c for f, c in gammas.items()}
    powers[_U + 1] = powers.get(_U + 1, 0) + 1
    left = [(argument, c) for argument, c in powers.items() if c != 0]
    if log_ratio.has(_U) or len(left) > 1:
        raise Unsupported("no known term ratio")
    if not left and high is None:
        return _moved(call("_Poisson", bridge.to_term(sp.exp(log_ratio))), low)
    if left and high is None and left[0][1] == 1 and not (left[0][0] - _U).has(_U):
        return _moved(call("_NegativeBinomial", bridge.to_term(left[0][0] - _U), bridge.to_term(log_ratio)), low)
    if left == [(_U + 1, 1)] and high:
        return call("_Geometric", bridge.to_term(log_ratio), *segment.numeric())
    trials = tidy(t.sub(high or ZERO, low))
    if left and high and left[0][1] == -1 and sp.expand(left[0][0] + _U - 1 - bridge.to_sympy(trials)) == 0:
        return _moved(call("_Binomial", trials, bridge.to_term(log_ratio)), low)
    raise Unsupported("no known term ratio")
