"""That no update exists, where the prior's hyperparameters do not separate from the parameter.

For some prior of the family, posterior over prior would be a positive constant. The hyperparameters are left free, and
split into cases. In each case the quotient tends to 0 or to infinity along a path, or differs between two points.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from workbench.kernel.analysis.calculus import running
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.analysis.integrals import JUMPS
from workbench.kernel.claims.witnesses import density
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

if TYPE_CHECKING:
    from workbench.kernel.claims.refutations import UpdateWitness

FAR, LEAST_FAR = t.sym("w"), 100  # the variable along a path, and where it starts


def no_member(witness: "UpdateWitness", reader: Reader) -> None:
    """Each of the `paths` gives each coordinate of the parameter, by i, the new hyperparameters and perhaps FAR."""
    proof, spec, scope = witness.proof, witness.spec, reader.scope
    latent = set(spec.laws["prior"].drawn)
    ends = [end for variable in spec.variables for end in variable.domain.terms]
    if spec.laws["likelihood"].normalize or any(_continuous(spec, end) != end for end in ends):
        raise Unable("a constant or a support may jump along a path")
    if scope.groups or any(spec[name].shape == "matrix" or spec[name].domain.discrete for name in latent):
        raise Unable("a path runs through real coordinates")
    witness.possible(reader)
    laws = {role: replace(law, density=_continuous(spec, law.density)) for role, law in spec.laws.items()}
    proof = Proof(replace(spec, laws=laws), proof.advisor, steps=proof.steps)
    proof.lemma("no member", scope.layout, partial(_each_case, type(witness)(proof, witness.method)), point=scope.point)


def _continuous(spec: Spec, term: Term) -> Term:
    """The same function, written so that it has a value only where it is continuous in the parameter."""
    moves = [bool(spec.reads(child) & set(spec.laws["prior"].drawn)) for child in t.children(term)]
    if (term[0] in (*JUMPS, "ge", "sign", "if") and any(moves)) or (term[0] in ("rf", "ff", "binomial") and moves[1]):
        raise Unable("a density may jump along a path")
    term = t.rebuild(term, partial(_continuous, spec))
    return ("exp", t.mul(term[2], ("log", term[1]))) if term[0] == "pow" and moves[1] else term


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
