"""Proposing how a Laplace transform arises: as a composition of exponents, each with its Levy density."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy.polys.polyerrors import BasePolynomialError

from workbench.kernel.failures import Unable
from workbench.language.rendering import Renderer
from workbench.language.symbols import Declared
from workbench.language.translation import Translator
from workbench.prover.attempts import safely
from workbench.prover.systems.hyperbolic_forms import hyperbolic_exponents
from workbench.rules.systems.laplace import JUMP, Subordination, Subordinator
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

_NONE_FOUND = "no Levy density was found for the Laplace transform"


def levy_forms(spec: Spec) -> Iterator[Subordination]:
    """With independent coordinates; or as a function of one sum over them."""
    transform, argument = t.children(spec.laws["family"].density)
    if any(t.tag(part) == "add" and t.contains(part, "exp") for part in t.walk(transform)):
        for exponent in safely(hyperbolic_exponents(spec, _of_one_coordinate(transform), argument), []):
            yield Subordination(inner=(exponent,))
    for total in (part for part in t.walk(transform) if t.tag(part) == "sum" and argument in t.walk(part)):
        outer = _Exponent(spec, t.replace(transform, {total: argument}))
        if outer.whole.diff(outer.rate).has(outer.rate) and not t.uses_size(t.replace(transform, {total: t.ONE})):
            yield Subordination(
                inner=_Exponent(spec, t.exp(t.neg(t.children(total)[0]))).layers(), outer=outer.layers()
            )
    yield Subordination(inner=_Exponent(spec, _of_one_coordinate(transform)).layers())


def _of_one_coordinate(term: Term) -> Term:
    match term:
        case ("sum" | "prod", body, _, _):
            return _of_one_coordinate(body)
    return t.rebuild(term, _of_one_coordinate)


class _Exponent:
    """Of a transform. SymPy takes each variable for positive, which may be untrue; the kernel checks the result."""

    def __init__(self, spec: Spec, term: Term) -> None:
        show, argument = Renderer(spec), t.children(spec.laws["family"].density)[1]
        leaves = sorted({argument, JUMP, *(part for part in t.walk(term) if t.tag(part) in ("at", "var", "size"))})
        symbols = {leaf: sp.Dummy(positive=True) for leaf in leaves}
        transform = show(term).xreplace({show(leaf): symbol for leaf, symbol in symbols.items()})
        self.whole = -sp.expand_log(sp.log(transform), force=True)
        self.rate, self.jump = symbols[argument], symbols[JUMP]
        self.leaves = {symbol: Declared("x", leaf) for leaf, symbol in symbols.items()}

    def layers(self, exponent: sp.Expr | None = None) -> tuple[Subordinator, ...]:
        """The innermost first: a part that holds every occurrence of the argument, shifted so that it rises from 0."""
        exponent, rate, new = self.whole if exponent is None else exponent, self.rate, sp.Dummy(positive=True)
        with suppress(Unable, BasePolynomialError):
            return (self._layer(exponent),)
        for part in sp.postorder_traversal(exponent):
            if isinstance(part, sp.Pow | sp.exp | sp.log) and part.has(rate) and part != exponent:
                sign = sp.sign(part.diff(rate).xreplace(dict.fromkeys(self.leaves, sp.S.Half)))
                outer = exponent.xreplace({part: part.subs(rate, 0) + sign * new})
                if not outer.has(rate):
                    with suppress(Unable, BasePolynomialError):
                        return self._layer(sign * (part - part.subs(rate, 0))), *self.layers(outer.subs(new, rate))
        raise Unable(_NONE_FOUND)

    def _layer(self, exponent: sp.Expr) -> Subordinator:
        """Its derivative is the Laplace transform of the jump times the intensity."""
        rate = self.rate
        parts = [
            sp.factor(part) for part in sp.Add.make_args(sp.expand_mul(exponent, deep=False).diff(rate)) if part != 0
        ]
        sizes = {part: sp.simplify(-part.diff(rate) / part) for part in parts}  # of an atom's jumps, if constant
        spread = sp.Add(*(self._inverse(part) for part in parts if sizes[part].has(rate)))
        atoms = [
            (self._term(part.subs(rate, 0)), self._term(size)) for part, size in sizes.items() if not size.has(rate)
        ]
        return Subordinator(exponent=self._term(exponent), intensity=self._term(spread / self.jump), atoms=tuple(atoms))

    def _term(self, expression: sp.Expr) -> Term:
        return Translator()(expression.xreplace(self.leaves))

    def _inverse(self, part: sp.Expr) -> sp.Expr:
        """The inverse transform of a constant times a power of (rate + b), or of a sum of such partial fractions."""
        rate, jump = self.rate, self.jump
        growth = sp.cancel(sp.together(sp.simplify(part / part.diff(rate)))) if part.has(rate) else None
        if growth is not None and growth.is_polynomial(rate) and sp.degree(growth, rate) == 1:
            slope, intercept = sp.Poly(growth, rate).all_coeffs()
            power, shift = sp.cancel(-1 / slope), sp.cancel(intercept / slope)
            scale = sp.simplify(part.subs(rate, 1 - shift))
            return scale * jump ** (power - 1) * sp.exp(-shift * jump) / sp.gamma(power)
        if part.is_rational_function(rate) and len(parts := sp.Add.make_args(sp.apart(part, rate))) > 1:
            return sum(map(self._inverse, parts))
        raise Unable(_NONE_FOUND)
