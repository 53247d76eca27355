"""The terms that name coordinates and variables of integration, so that a certificate's steps can refer to them."""

from fractions import Fraction

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.ratios import Ratio, bits, remembered
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


def subscript(position: Value) -> Term:
    """A position as a term. It is a number, m + 2 or i - 1, or the floor of such a polynomial."""
    if position.whole is not None:
        return t.num(position.whole)
    if position.powers or position.ratio.bottom is not None:
        raise Unable("a subscript that is not a polynomial", position)
    return _polynomial(position.ratio, tuple(map(_of_atom, position.algebra.atoms.of(position.mask))))


@remembered
def _polynomial(polynomial: Ratio, atoms: tuple[Term, ...]) -> Term:
    terms, summands = dict(zip(bits(polynomial.mask), atoms, strict=True)), []
    for coefficient, powers in polynomial.monomials():
        factors = [t.power(terms[index], t.num(exponent)) for index, exponent in powers]
        summands.append(t.mul(t.num(Fraction(int(coefficient.p), int(coefficient.q))), *factors))
    return t.add(*summands)


def _of_atom(atom: Atom) -> Term:
    if atom.op == "variable":
        return atom.term
    if atom.op not in ("floor", "abs", "max", "min"):
        raise Unable("a subscript that is not a polynomial")
    return t.node(atom.op, *map(subscript, atom.args))
