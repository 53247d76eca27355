"""An update that is a recursion along the coordinates, from the last to the first."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Recursion:
    """Each position sends the one before it a message, which sums up the data from there on.

    The `carried` vectors hold the message that position i receives, and are 0 at the last position. The data at i
    change them by the rules in `absorbed`. From the changed values, `update` gives the new hyperparameters at i, and
    `passed` the message for position i - 1. All the formulas use coordinate i only.
    """

    carried: tuple[Variable, ...]
    absorbed: Mapping[str, Term]
    update: Mapping[str, Term]
    passed: Mapping[str, Term]

    def unrolled(self, size: int) -> dict[str, Term]:
        """The update in closed form. It is right at each size up to this one."""
        rules: dict[str, Term] = {}
        received = {variable.name: t.ZERO for variable in self.carried}
        for distance in range(size):
            place = t.add(t.SIZE, t.num(-distance))
            seen = {t.at(name): _given(self.absorbed.get(name, t.at(name)), received) for name in received}
            for name, formula in self.update.items():
                own = t.replace(formula, seen)
                rules[name] = t.if_else(t.ge(place, t.INDEX), own, rules[name]) if distance else own
            received = {name: t.at_index(t.replace(self.passed[name], seen), place) for name in received}
        return rules


def _given(formula: Term, values: Mapping[str, Term]) -> Term:
    return t.replace(formula, {t.at(name): value for name, value in values.items()})
