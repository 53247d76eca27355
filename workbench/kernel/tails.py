"""That no update exists, where the prior's hyperparameters do not separate from the parameter.

For some prior of the family, posterior over prior would be a positive constant. The hyperparameters are left free, and
split into cases. In each case the quotient tends to 0 or to infinity along a path, or differs between two points.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from workbench.kernel import signs as s
from workbench.kernel.calculus import running
from workbench.kernel.errors import Unable
from workbench.kernel.growth import Growth
from workbench.kernel.integrals import JUMPS
from workbench.kernel.values import Value
from workbench.kernel.views import Declaring, Reader, View
from workbench.kernel.witnesses import density
from workbench.language import terms as t
from workbench.language.terms import Term

if TYPE_CHECKING:
    from workbench.kernel.refutations import UpdateWitness

FAR, LEAST_FAR = t.sym("w"), 100  # the variable along a path, and where it starts


def no_member(witness: "UpdateWitness", reader: Reader) -> None:
    """Each of the `paths` gives each coordinate of the parameter, by i, the new hyperparameters and perhaps FAR."""
    proof, spec, scope = witness.proof, witness.spec, reader.scope
    latent = set(spec.laws["prior"].drawn)
    for part in (part for law in spec.laws.values() for part in t.walk(law.density)):
        moving = [child for child in t.children(part) if spec.reads(child) & latent]
        if (part[0] in (*JUMPS, "ge", "sign", "if") and moving) or (part[0] == "pow" and len(moving) == 2):
            raise Unable("a density may jump along a path")
    if scope.groups or any(spec[name].shape == "matrix" or spec[name].domain.discrete for name in latent):
        raise Unable("a path runs through real coordinates")
    witness.possible(reader)
    proof.lemma("no member", scope.layout, partial(_each_case, witness), point=scope.point)


def _each_case(witness: "UpdateWitness", reader: Reader) -> Callable[[], None]:
    view, sample = witness.sample(reader)
    spec, algebra = witness.spec, view.algebra
    new = Declaring(view, spec.hyperparameters, tag="new", free=True)

    def quotient(path: Mapping[str, Term], w: Value) -> Value:
        def coordinate(name: str, place: Value | None) -> Value:
            return new.apply(t.at_index(path[name], t.num(int(place.constant) if place else 1)), w=w)

        rules = {name: partial(coordinate, name) for name in spec.laws["prior"].drawn}
        posterior, prior = witness.posterior(View(view, rules), sample), density(View(new, rules), "prior")
        for value in (posterior, prior):
            value.require(s.POSITIVE, "a density vanishes along a path")
        return posterior / prior

    def check() -> None:
        w, levels = running(witness.proof, view.scope, FAR, algebra.of(LEAST_FAR), None), []
        for value in (quotient(path, w) for path in witness.method["paths"]):
            if value.uses & w.mask:  # 1/w is not integrable, nor is anything between two multiples of it
                if any(Growth(w).integrable(side / w) for side in (value, 1 / value)):
                    return
                continue
            levels.append(algebra.log(value))
            if not (levels[-1] - levels[0]).decide(s.NULL):
                return
        raise Unable("posterior over prior may be constant")

    return check
