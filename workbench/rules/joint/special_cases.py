"""Witnesses that come from a special case of a joint model: vectors of one coordinate, or plates of one element."""

from dataclasses import dataclass, replace
from typing import Any

from flint import ctx

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Refutation, about, refuted_premise
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.rules.joint.moving_domains import Fixed
from workbench.rules.joint.ordinary import Lifted, ordinary_model
from workbench.rules.joint.proving import JointRule
from workbench.rules.joint.worlds import BITS, World
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import CLAIMS, Claim, Normalized, formulas_of
from workbench.syntax.joint.from_pairs import changed
from workbench.syntax.joint.model import JointSpec, JointWitness
from workbench.syntax.spec import HALF_LINE
from workbench.syntax.statements import Point, Witness
from workbench.syntax.terms import Term


def _as_number(term: Term) -> Term:
    if found := p.as_item(term):
        return p.item(found.name, *(_as_number(each) for each in found.subscripts if each != t.INDEX))
    match term := t.rebuild(term, _as_number):
        case ("size" | "eye" | "i",):
            return t.ONE
        case ("column" | "diag" | "transpose" | "det" | "trace", only) | ("entry", only, _):
            return only
        case ("sum" | "prod", only, t.ONE, t.ONE):
            return only
        case ("dot", left, right):
            return t.mul(left, right)
        case ("inverse", only):
            return t.power(only, t.MINUS_ONE)
        case ("multigamma", argument):
            return ("gamma", argument)
    return term


def in_one_dimension(spec: JointSpec, says: Claim) -> tuple[JointSpec, Claim]:
    """The model and the claim where each vector and each matrix is one number."""
    variables = []
    for variable in spec.variables:
        if variable.shape == "vector" and variable.domain.total:
            raise Unable(f"with one coordinate, {variable.name} has one value")
        domain = HALF_LINE if variable.shape == "matrix" else changed(variable.domain, _as_number)
        variables.append(replace(variable, shape="scalar", domain=domain))
    laws = {role: replace(law, density=_as_number(law.density)) for role, law in spec.laws.items()}
    numbers = replace(spec, system="None", variables=tuple(variables), laws=laws, claims={})
    formulas: dict[str, Any] = {key: _as_number(term) for key, term in formulas_of(says).items()}
    return numbers, replace(says, **formulas)


@dataclass(frozen=True, kw_only=True)
class InOneDimension(JointRule[Witness], Refutation):
    """A claim about vectors and matrices fails if it does where they have one coordinate, by the rule `inside`."""

    kinds = CLAIMS
    inside: JointRule[Witness]

    def find(self, proof: Proof, model: Fixed) -> Witness:
        spec, says = in_one_dimension(model.given, self.says)
        if self.inside.says != says:
            raise Unable("the special case has another claim")
        proof.record(Reduced("Each vector and each matrix has one coordinate."))
        found = refuted_premise(self.inside, about(proof, spec), "derived.case").finding
        assert isinstance(found, JointWitness)

        def with_coordinates(point: Point) -> Point:
            counts = {"scalar": 0, "vector": 1, "matrix": 2}
            entries = ((entry, value) for term, value in point if (entry := p.as_item(term)))
            return tuple(
                (p.item(name, *place, *[t.ONE] * counts[model.given[name].shape]), value)
                for (name, place), value in entries
            )

        return replace(found, point=with_coordinates(found.point), other=with_coordinates(found.other))


@dataclass(frozen=True, kw_only=True)
class WrongLaw(JointRule[Witness], Refutation):
    """A family is not normalized if, on plates of one element, it is an ordinary law that the rule `inside` refutes.

    That law may use known variables only. The `witness` has values for those that it does not use.
    """

    kinds = (Normalized,)
    inside: AnyRule
    witness: JointWitness

    def find(self, proof: Proof, model: Fixed) -> Witness:
        spec, law = model.given, model.given.law_of(self.witness.variable)
        ordinary = ordinary_model(spec, {"family": [Lifted(spec, law)]})
        given = ordinary.parameters("family")
        if ordinary.system != "None" or not set(given) <= set(spec.known):
            raise Unable("the family is not a law of numbers, given known ones")
        proof.record(Reduced("Each plate has one element."))
        found = refuted_premise(self.inside, about(proof, ordinary), "family.normalized").finding
        if any(t.name_of(variable) in law.drawn for variable, _ in found.point):
            raise Unable("the witness is not about the mass")
        names = ((t.name_of(variable), value) for variable, value in found.point)
        point = dict(self.witness.point) | {
            p.item(name, *[t.ONE] * len(spec[name].plates)): value for name, value in names
        }
        sizes = tuple((plate.name, 1) for plate in spec.plates if not plate.partition)
        with ctx.workprec(BITS):
            World(spec, frozenset(), dict(sizes), {}).with_point(tuple(point.items())).require_in_domains(spec.known)
        return JointWitness(
            "mass", 1, tuple(point.items()), variable=self.witness.variable, sizes=sizes, sides=("other than 1", "1")
        )
