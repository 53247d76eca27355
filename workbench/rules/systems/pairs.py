"""Graphs at every size, through wider models on Subsets: of the vertices, and of the pairs."""

from dataclasses import dataclass, replace

from workbench.kernel.claims.masses import FiniteSupport
from workbench.kernel.failures import Unable
from workbench.kernel.inference import (
    NORMALIZED,
    PROJECTIVE,
    AnyRule,
    Result,
    Rule,
    about,
    infer,
    role_of,
)
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.rules.systems.wider import Widened, Wider, added, parts
from workbench.syntax import terms as t
from workbench.syntax.extensions import uses
from workbench.syntax.spec import HALF_LINE, LINE, Domain, Law, Spec, Variable
from workbench.syntax.statements import (
    AtAllSizes,
    Witness,
)
from workbench.syntax.terms import Term

_BY_PAIRS = "Each pair has its own two vertices, and a vertex is deleted pair by pair."


def of_pairs(spec: Spec, role: str) -> Wider:
    """The wider model, with the vertices at the ends of each pair, their number and each sum over sets left free."""
    ends = [(v, letter, t.at(v.name, ("end", k, t.INDEX))) for v in spec.variables for k, letter in enumerate("uv")]
    used = parts(spec, role, "at")
    new = {end: added(spec, f"{v.name}[{letter}]", "vector", v.domain) for v, letter, end in ends if end in used}
    for part, number in parts(spec, role, "order", "sets").items():
        match part:
            case ("sets", fold, count, body):
                may_be_empty = fold == "sum" and count > 2  # two vertices there always are
                sign = _sign(spec, body) | s.NULL * may_be_empty
                domain = LINE if sign & s.NEGATIVE else replace(HALF_LINE, low_open=not sign & s.NULL)
                new[part] = added(spec, f"S{number}", "scalar", domain)
            case _:
                new[part] = added(spec, "vertices", "scalar", Domain("integer", t.num(2)))
    return Wider(spec, role, "Subsets", _BY_PAIRS, {part: v.term for part, v in new.items()}, new.values())


def _sign(spec: Spec, term: Term) -> int:
    """The sign of the body of a sum over sets, at any values of its variables. Raises unless it is defined there."""
    leaves = dict.fromkeys(part for part in t.walk(term) if t.tag(part) == "at")
    if any(map(t.uses_size, (term, *(end for name in spec.closure(t.names(term)) for end in spec[name].domain.terms)))):
        raise Unable("a sum over sets of vertices uses the number of pairs")
    scalars = [v for v in spec.variables if v.shape == "scalar"]
    copies = {leaf: Variable(str(leaf), "scalar", spec[t.name_of(leaf)].domain) for leaf in leaves}
    scope = Scope(Spec("None", (*scalars, *copies.values()), {}), Layout(1, size_free=True))
    view = Declaring(Reader(scope), [variable.name for variable in scope.spec.variables])
    return view.number(t.replace(term, {leaf: copy.term for leaf, copy in copies.items()})).sign


def _over_vertices(term: Term) -> Term:
    """A formula in the vertices alone, with these as the coordinates."""
    match term:
        case ("sets", fold, 1, body):
            return t.fold(fold, _over_vertices(body))
        case ("order",):
            return t.SIZE
        case ("vertex", 0):
            return t.INDEX
    if t.tag(term) == "sets" or t.uses_size(term):
        raise Unable("the law of the vertices uses their pairs")
    return t.rebuild(term, _over_vertices)


def in_two_stages(spec: Spec, role: str) -> tuple[Wider | None, Wider | None]:
    """The law of the vertices and scalars, and that of the pairs given those; None where none are drawn."""
    if role == "update" or all(spec[name].code != "vertices" for name in spec.laws[role].drawn):
        return None, of_pairs(spec, role)
    law = spec.laws[role]
    pairs = tuple(name for name in law.drawn if spec[name].shape == "vector" and spec[name].code != "vertices")
    others = tuple(name for name in law.drawn if name not in pairs)
    later = [factor for factor in t.factors(law.density) if pairs and t.uses_size(factor)]
    density = _over_vertices(t.mul(*(factor for factor in t.factors(law.density) if factor not in later)))
    ends = [end for name in spec.closure([*others, *t.names(density)]) for end in spec[name].domain.terms]
    if (pairs and law.normalize) or any(map(t.uses_size, ends)):
        raise Unable("the vertices and the pairs could not be drawn in turn")
    first, second = (
        replace(spec, laws={role: own}) for own in (Law(others, density, law.normalize), Law(pairs, t.mul(*later)))
    )
    return Wider(first, role, "Subsets", "The vertices are drawn first."), of_pairs(second, role) if pairs else None


@dataclass(frozen=True, kw_only=True)
class _OnGraphs(Widened):
    claims = (*NORMALIZED, *PROJECTIVE, "update.conjugate", "update.projective")

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.system == "Graphs"


@dataclass(frozen=True, kw_only=True)
class VerticesAlone(_OnGraphs):
    """A law that draws nothing on the pairs is one on Subsets, with the vertices as its coordinates."""

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        vertices, pairs = in_two_stages(proof.spec, role_of(claim))
        if vertices is None or pairs is not None:
            raise Unable("the law draws pairs")
        return self.in_wider(proof, claim, vertices)


@dataclass(frozen=True, kw_only=True)
class PairByPair(_OnGraphs):
    """A claim about graphs holds if it does with the pairs as coordinates, since a vertex is deleted pair by pair.

    A law that draws vertices too draws them first, by the rule `vertices`. If each stage has its own constant, and is
    normalized or projective, so is their product.
    """

    vertices: AnyRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        vertices, pairs = in_two_stages(proof.spec, role_of(claim))
        if pairs is None or (vertices is None) != (self.vertices is None):
            raise Unable("the law is drawn in other stages")
        if vertices and self.vertices:
            Widened(inside=self.vertices).in_wider(proof, claim, vertices)
        if claim.endswith(".projective") and any(t.tag(term) == "var" for term in pairs.table.values()):
            raise Unable("a formula uses the number of vertices, or sets of them")
        needs_only_the_sign = isinstance(self.inside, FiniteSupport) and self.inside.constant is None
        if not needs_only_the_sign:
            pairs.require_given()
        return self.in_wider(proof, claim, pairs)


@dataclass(frozen=True, kw_only=True)
class PairsAsCoordinates(Rule[AtAllSizes | Witness]):
    """What commutes with deleting any pair commutes with deleting a vertex, if no formula uses the vertices.

    A witness must delete a whole vertex: two of the three pairs among three vertices.
    """

    claims = ("statistic.*", "posterior.commutes")
    inside: AnyRule

    def reads(self, spec: Spec, claim: str) -> bool:
        uses_vertices = uses(spec, "order", "sets") or any(v.code == "vertices" for v in spec.variables)
        return spec.system == "Graphs" and not uses_vertices

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes | Witness]:
        spec = proof.spec
        flat = replace(spec, system="Subsets", variables=tuple(replace(v, code="") for v in spec.variables))
        result = infer(self.inside, about(proof, flat), claim)
        match result.finding:
            case AtAllSizes() | Witness(size=3, steps=2):
                return Result(replace(result.statement, model=spec), result.finding)
        raise Unable("a witness deletes a whole vertex: two of three pairs")
