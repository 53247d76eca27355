"""The sign of a logarithm that the normal form has taken apart, as it does log(x*(2 - x))."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.kernel.claims.updates import Hint
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


@dataclass(frozen=True, kw_only=True)
class SignOfLog(Hint):
    """The logarithm of a positive `argument` has the sign of the argument less 1.

    If the argument uses i, this is recorded at each position of the `vector`.
    """

    argument: Term
    vector: str = ""

    def teach(self, proof: Proof, before: View, new_scalars: Callable[[], list[Value]]) -> None:
        for position in before.places(self.vector) if self.vector else [None]:
            value = before.number(self.argument, position)
            value.require(s.POSITIVE, "the argument of a logarithm could not be shown to be positive")
            excess = value - 1
            before.number(t.log(self.argument), position).resting_on(excess.level).knowing(excess.sign)
