"""Graphs at every size, through wider models on Subsets: of the vertices, and of the pairs."""

from dataclasses import replace

from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.rules.systems import standard
from workbench.rules.systems.wider import Wider, fresh, parts
from workbench.syntax import terms as t
from workbench.syntax.extensions import ORDER, uses
from workbench.syntax.spec import HALF_LINE, LINE, Domain, Law, Spec, Variable
from workbench.syntax.terms import Term

_BY_PAIRS = "Each pair has its own two vertices, and a vertex is deleted pair by pair."


def of_pairs(spec: Spec, role: str) -> Wider:
    """The vertices at the ends of each pair are free, and so are the number of vertices and each sum over sets."""
    new = {
        end: fresh(spec, f"{v.name}[{letter}]", "vector", v.domain)
        for v in spec.variables
        for k, letter in enumerate("uv")
        if (end := ("at", v.name, ("end", k, t.INDEX))) in parts(spec, role, "at")
    }
    for part, number in parts(spec, role, "order", "sets").items():
        if part == ORDER:
            new[part] = fresh(spec, "vertices", "scalar", Domain("integer", t.num(2)))
        else:
            sign = _sign(spec, part[3]) | s.NULL * (part[1] == "sum" and part[2] > 2)  # two vertices there always are
            domain = LINE if sign & s.NEGATIVE else replace(HALF_LINE, low_open=not sign & s.NULL)
            new[part] = fresh(spec, f"S{number}", "scalar", domain)
    return Wider(spec, role, "Subsets", _BY_PAIRS, {part: v.term for part, v in new.items()}, new.values())


def _sign(spec: Spec, term: Term) -> int:
    """Of the body of a sum over sets, at any values of its variables. Raises unless it is defined there."""
    leaves = dict.fromkeys(part for part in t.walk(term) if part[0] == "at")
    if any(map(t.uses_size, (term, *(end for name in spec.closure(t.names(term)) for end in spec[name].domain.terms)))):
        raise Unable("a sum over sets of vertices uses the number of pairs")
    scalars = [v for v in spec.variables if v.shape == "scalar"]
    copies = {leaf: Variable(str(leaf), "scalar", spec[leaf[1]].domain) for leaf in leaves}
    scope = Scope(Spec("None", (*scalars, *copies.values()), {}), Layout(1))
    view = Declaring(Reader(scope), [variable.name for variable in scope.spec.variables])
    return view.number(t.replace(term, {leaf: copy.term for leaf, copy in copies.items()})).sign


def _over_vertices(term: Term) -> Term:
    """A formula in the vertices alone, with these as the coordinates."""
    if term[0] == "sets" and term[2] == 1:
        return (term[1], _over_vertices(term[3]), t.ONE, t.SIZE)
    if term[0] == "sets" or t.uses_size(term):
        raise Unable("the law of the vertices uses their pairs")
    return {ORDER: t.SIZE, ("vertex", 0): t.INDEX}.get(term) or t.rebuild(term, _over_vertices)


def in_two_stages(spec: Spec, role: str) -> tuple[Wider | None, Wider | None]:
    """The law of the vertices and scalars, and that of the pairs given those; None where none are drawn.

    If each has its own constant, and is normalized or projective, so is their product.
    """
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


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, (role, _, property_) = proof.spec, claim.partition(".")
    if role not in (*spec.laws, "update"):
        return _of_the_limit(proof, claim, method)
    vertices, pairs = in_two_stages(spec, role)
    if vertices:
        vertices.prove(proof, claim, method["vertices"])
    if not pairs:
        return standard.only(method, "vertices")
    if property_ == "projective" and any(term[0] == "var" for term in pairs.table.values()):
        raise Unable("a formula uses the number of vertices, or sets of them")
    if property_ != "normalized" or method.get("by") != "counting" or "constant" in method:
        pairs.require_given()  # but counting needs only the density's sign, whatever the sums over sets are
    return pairs.prove(proof, claim, method)


def _of_the_limit(proof: Proof, claim: str, method: Method) -> None:
    """What commutes with deleting any pair commutes with deleting a vertex."""
    if not claim.startswith(("statistic.", "posterior.")) or "up_to" in method:
        raise Unable("on Graphs, this claim has no rule")
    if uses(proof.spec, "order", "sets") or any(v.code == "vertices" for v in proof.spec.variables):
        raise Unable("on Graphs, this claim has a rule only where no formula uses the vertices")
    if "kind" in method and (method["size"], method.get("steps")) != (3, 2):
        raise Unable("a witness deletes a whole vertex: two of three pairs")
    standard.run(proof, claim, method)
