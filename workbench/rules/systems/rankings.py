"""Permutations whose density counts inversions or cycles, while the projector is written in the other code."""

from dataclasses import dataclass

from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, Result, role_of
from workbench.kernel.lemmas.proof import Proof
from workbench.rules.systems.wider import Widened, Wider, parts
from workbench.syntax import terms as t
from workbench.syntax.extensions import CYCLE_CODE, INVERSION_CODE, uses
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.statements import AtAllSizes

_WHY = "The permutation is written in its other code."


def recoded(spec: Spec, role: str) -> Wider:
    """The wider model, in the code that makes the count a sum."""
    table: dict[t.Term, t.Term] = {}
    new: dict[str, Variable] = {}
    for count in parts(spec, role, "inversions", "cycles"):
        (code,), counts_inversions = t.children(count), t.tag(count) == "inversions"
        name, domain = t.name_of(code), INVERSION_CODE if counts_inversions else CYCLE_CODE
        if new.setdefault(name, Variable(name, "vector", domain)).domain != domain:
            raise Unable(f"the density uses {name} in two codes")
        table[count] = t.fold("sum", code if counts_inversions else t.eq(code, t.INDEX))
    return Wider(spec, role, "Prefixes", _WHY, table, new.values())


@dataclass(frozen=True, kw_only=True)
class InTheOtherCode(Widened):
    """Masses and updates are the same in any code of a permutation. Projections are not."""

    claims = (*NORMALIZED, "update.conjugate")

    def reads(self, spec: Spec, claim: str) -> bool:
        return uses(spec, "inversions", "cycles")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        return self.in_wider(proof, claim, recoded(proof.spec, role_of(claim)))
