"""Models that are one small model for each coordinate, side by side."""

from dataclasses import dataclass

from workbench.kernel.claims.updates import Conjugate
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Result, premise
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.syntax import terms as t
from workbench.syntax.extensions import in_one_coordinate
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, Sizes, Update, UpToSize
from workbench.syntax.terms import Term

_ONE_COORDINATE = UpToSize(1)


def is_coordinatewise(spec: Spec, update: Update) -> bool:
    """Whether each coordinate has the same laws, domains and update, in variables that no other draws or changes."""
    formulas = [*update.values(), *(spec.update or {}).values()]
    for law in spec.laws.values():
        for factor in t.factors(law.density):
            match factor:
                case ("prod", body, t.ONE, t.SIZE):
                    formulas.append(body)
                case _:
                    return False
    formulas += [end for variable in spec.variables for end in variable.domain.terms]
    own = {*update, *(spec.update or ()), *(name for law in spec.laws.values() for name in law.drawn)}
    are_plain = all(v.shape != "matrix" and v.start == 1 and not (v.initial or v.domain.total) for v in spec.variables)
    return are_plain and all(spec[name].shape == "vector" for name in own) and all(map(_is_local, formulas))


def _is_local(formula: Term) -> bool:
    return in_one_coordinate(formula) and not t.uses_size(formula) and not t.uses_positions(formula)


@dataclass(frozen=True, kw_only=True)
class CoordinateByCoordinate(Conjugate):
    """An update is conjugate at every size if it is at size 1, and the coordinates have nothing to do with each other.

    Both densities are products of one formula in coordinate i, all that is drawn or updated is a vector, and no formula
    or domain uses another coordinate, a position or the size. Each factor of the posterior is then that of size 1.
    """

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        if proof.spec.laws["likelihood"].normalize or not is_coordinatewise(proof.spec, self.update):
            raise Unable("the coordinates are not separate models")
        proof.record(Reduced("The coordinates are separate copies of one model, so one of them stands for all."))
        alone = Conjugate(update=self.update, prior=self.prior, hints=self.hints, sizes=_ONE_COORDINATE)
        return Result(premise(alone, proof, claim, _ONE_COORDINATE), EVERY_SIZE)
