"""A law on set partitions with an unknown factor V(n, k): any positive function of the numbers of items and blocks.

The law's `given` equations hold for all n >= k >= 1. One may give V(n, k) by V(n + 1, k) and V(n + 1, k + 1), and one
may give V(1, 1). A claim then speaks of every positive function that satisfies them.
"""

from dataclasses import dataclass, replace

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Law, Spec
from workbench.syntax.terms import ONE, ORDER, SIZE, Term


@dataclass(frozen=True)
class UnknownFunction:
    """The function with this name, and the values of it that its equations speak of."""

    name: str

    @property
    def first(self) -> Term:
        return ("apply", self.name, ONE, ONE)

    @property
    def now(self) -> Term:
        return ("apply", self.name, ORDER, SIZE)

    @property
    def joined(self) -> Term:
        """After one more item has joined a block."""
        return ("apply", self.name, t.add(ORDER, ONE), SIZE)

    @property
    def opened(self) -> Term:
        """After one more item has opened a block."""
        return ("apply", self.name, t.add(ORDER, ONE), t.add(SIZE, ONE))


def unknown_function(law: Law) -> UnknownFunction | None:
    for part in t.walk(law.density):
        match part:
            case ("apply", name, _, _):
                return UnknownFunction(name)
    return None


def with_function(term: Term, formula: Term) -> Term:
    """With a formula in the numbers of items and of blocks in place of the unknown function."""
    match term:
        case ("apply", _, items, blocks):
            return t.replace(formula, {ORDER: items, SIZE: blocks})
    return t.rebuild(term, lambda child: with_function(child, formula))


def instance(spec: Spec, formula: Term) -> Spec:
    """The family with one function chosen."""
    law = spec.laws["family"]
    return replace(spec, laws={"family": Law(law.drawn, with_function(law.density, formula))})


def is_of_counts(spec: Spec, formula: Term) -> bool:
    """Whether a formula uses only the parameters, and the numbers of items and of blocks."""
    is_plain = not t.contains(formula, "apply", "i", *t.BINDERS)
    return is_plain and t.names(formula) <= set(spec.parameters("family"))


def check_unknown_function(spec: Spec, role: str) -> None:
    law = spec.laws[role]
    function = unknown_function(law)
    if function is None:
        if law.given:
            raise ModelError("`given` has equations for an unknown function, and this density has none")
        return
    name, using = function.name, [factor for factor in t.factors(law.density) if t.contains(factor, "apply")]
    is_of_blocks = role == "family" and spec[law.drawn[0]].code == "blocks"
    if not is_of_blocks or law.normalize or using != [function.now]:
        raise ModelError(
            f"{name} is an unknown function. It may stand once, as the factor {name}(D.items, D.size), in a bare "
            "Family on SetPartitions that has its constant"
        )
    allowed = {function.now: {function.joined: ONE, function.opened: ONE}, function.first: {}}
    for left, right in law.given:
        is_constant = left != function.first or not t.contains(right, "order", "size")
        if left not in allowed or not (is_constant and is_of_counts(spec, t.replace(right, allowed.pop(left)))):
            raise ModelError(
                f"one equation may give {name}(1, 1), and one {name}(n, k) by {name}(n + 1, k) and "
                f"{name}(n + 1, k + 1), where n is D.items and k is D.size"
            )
