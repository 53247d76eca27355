"""(2.1) on partitions: the order of merging does not matter, if each merge is commutative and associative."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare, differ
from workbench.kernel.inference import Result, Rule, about
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Spec, Variable
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Witness

Property = Literal["commutative", "associative"]
PROPERTIES: tuple[Property, ...] = ("commutative", "associative")


def own_merges(spec: Spec) -> dict[str, tuple[str, ...]]:
    """The variables with a merge of their own, each with all the variables that merging it involves."""
    merged = (variable for variable in spec.variables if variable.merge not in (ADD, MAX, MIN))
    return {variable.name: spec.closure({variable.name, *t.names(variable.merge)}) for variable in merged}


@dataclass(frozen=True, kw_only=True)
class MergesInAnyOrder(Rule[AtAllSizes]):
    """Each merge is commutative and associative on any three values that its variable may have at any size."""

    claims = ("projectors.compose",)
    allows_atoms = True

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.system == "Partitions"

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        widest = about(proof, replace(proof.spec, variables=tuple(map(_at_any_size, proof.spec.variables))))
        for name, involved in own_merges(proof.spec).items():
            widest.size_free_lemma("order of merging", 3, partial(_in_any_order, widest, name, involved))
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class MergeDependsOnOrder(AtAPoint):
    """The projectors do not compose if, on three blocks, the merge of `variable` lacks a property."""

    claims = ("projectors.compose",)
    allows_atoms = True
    size: int = 3
    variable: str
    lacks: Property

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.system == "Partitions"

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        def unequal(reader: Reader) -> None:
            view = declare(reader, own_merges(proof.spec)[self.variable])
            differ(proof, *_orders_of_merging(view, self.variable)[self.lacks])

        witness = Witness("merges", 3, self.point, variable=self.variable, at=self.lacks)
        at_witness(proof, witness, unequal)
        return Result(Statement(proof.spec, claim), witness)


def _at_any_size(variable: Variable) -> Variable:
    """The variable without those ends of its domain that change with the size."""
    domain = variable.domain
    low, high, total = (
        end if end and not t.uses_size(end) else None for end in (domain.low, domain.high, domain.total)
    )
    return replace(variable, domain=replace(domain, low=low, high=high, total=total))


def _in_any_order(proof: Proof, name: str, involved: tuple[str, ...], reader: Reader) -> Check:
    view = Declaring(reader, involved)
    view.keeps_totals = False

    def check() -> None:
        for position in view.explicit if not proof.spec[name].domain.discrete else ():
            for end in (end for end in view.ends(name, position) if end is not None):
                (view.scalar(name, position) - end).decide(s.NULL)  # a closed end is a case of its own
        for sides in _orders_of_merging(view, name).values():
            proof.identity(*sides, variable=name)

    return check


def _orders_of_merging(view: View, name: str) -> dict[Property, tuple[Value, Value]]:
    def merge(u: Value, v: Value) -> Value:
        return view.apply(view.scope.spec[name].merge, u=u, v=v)

    a, b, c = (view.scalar(name, position) for position in view.explicit)
    return {"commutative": (merge(a, b), merge(b, a)), "associative": (merge(merge(a, b), c), merge(a, merge(b, c)))}
