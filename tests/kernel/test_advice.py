"""The prover's arithmetic is not trusted: what it proposes is read again from terms."""

import pytest
from sympy import Interval, exp, oo

from workbench import Family, Positive, scalar
from workbench.kernel.errors import Impossible, Unable
from workbench.kernel.goals import establish
from workbench.kernel.lemmas.proof import Advisor, Step
from workbench.kernel.normal_form import signs
from workbench.prover.advisor import Search

x, b = scalar("x", Positive), scalar("b", Interval(0, oo))
SPEC = Family(x, exp(-b * x), normalize=True).spec  # of infinite mass at b = 0


def rate(integrand):
    (atom,) = [atom for atom in integrand.algebra.atoms if atom.name == "b"]
    return atom.ratio


class DividesByZero(Advisor):
    def move(self, integrand, variable, span, scope):
        if scope.bound["bound", ("var", "x")] is not variable:
            return Search().move(integrand, variable, span, scope)
        return Step(
            "substitute",
            {"kind": "linear", "parameters": {"a": scope.algebra.zero, "b": scope.algebra.of(rate(integrand) ** -1)}},
        )


class LeavesAFalseFact(Advisor):
    def move(self, integrand, variable, span, scope):
        scope.algebra.of(rate(integrand)).knowing(signs.POSITIVE)
        return Search().move(integrand, variable, span, scope)


class ContradictsItself(Advisor):
    def move(self, integrand, variable, span, scope):
        raise Impossible


@pytest.mark.parametrize("advisor", [DividesByZero(), LeavesAFalseFact(), ContradictsItself()])
def test_unchecked_arithmetic_proves_nothing(advisor):
    with pytest.raises(Unable):
        establish(SPEC, "family.normalized", {}, advisor)
