"""Permutations whose density counts inversions or cycles, while the projector is written in the other code."""

from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.rules.systems import standard
from workbench.rules.systems.wider import Wider, parts
from workbench.syntax import terms as t
from workbench.syntax.extensions import CYCLE_CODE, INVERSION_CODE
from workbench.syntax.spec import Spec, Variable

_WHY = "The permutation is written in its other code."


def recoded(spec: Spec, role: str) -> Wider:
    """In the code that makes the count a sum. Masses and updates are the same in any code."""
    table = {}
    new: dict[t.Term, Variable] = {}
    for count in parts(spec, role, "inversions", "cycles"):
        code = count[1]
        domain, each = (INVERSION_CODE, code) if count[0] == "inversions" else (CYCLE_CODE, ("eq", code, t.INDEX))
        if new.setdefault(code, Variable(code[1], "vector", domain)).domain != domain:
            raise Unable(f"the density uses {code[1]} in two codes")
        table[count] = ("sum", each, t.ONE, t.SIZE)
    return Wider(spec, role, "Prefixes", _WHY, table, new.values())


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, (role, _, property_) = proof.spec, claim.partition(".")
    if role in spec.laws and not parts(spec, role, "inversions", "cycles"):
        standard.run(proof, claim, method)
    elif property_ == "normalized" or claim == "update.conjugate":
        recoded(spec, role).prove(proof, claim, method)
    else:
        raise Unable("the density counts inversions or cycles, and the projection is written in the other code")
