"""Families that have no density in closed form: random measures given by a Levy density or a Laplace transform."""

from typing import Any

from workbench.language.models import Family
from workbench.language.symbols import Array, Declared
from workbench.language.translation import Translator
from workbench.syntax.errors import ModelError
from workbench.syntax.terms import node


class Levy(Family):
    """Independent coordinates: x[i] is the sum of the points of a Poisson process with this `intensity` in `jump`.

    As a prior, its likelihood is the law of the count that one observation gives to an atom of size `jump`.
    """

    def __init__(self, drawn: Array, jump: Declared, intensity: Any) -> None:
        super().__init__(drawn, _whole_law("levy", drawn, intensity, jump))


class Laplace(Family):
    """The law of the vector x under which exp(-dot(s, x)) has the expectation `transform`, for the `argument` s."""

    def __init__(self, drawn: Array, argument: Array, transform: Any) -> None:
        if not isinstance(argument, Array):
            raise ModelError("the argument of a Laplace transform is a D.vector")
        super().__init__(drawn, _whole_law("laplace", drawn, transform, argument.args[0]))


def _whole_law(kind: str, drawn: Array, formula: Any, argument: Any) -> Declared:
    if not isinstance(drawn, Array) or not isinstance(argument, Declared):
        raise ModelError("a random measure is a D.vector, and the variable of its formula must be declared")
    translate = Translator()
    law = node(kind, translate(formula), translate(argument))
    return drawn.args[0].owner._standing_for(law, translate, real=True)
