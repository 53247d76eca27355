"""Graphs at every size, through models on Subsets whose claims imply the given one. They never serve witnesses."""

from dataclasses import replace

from workbench.kernel.errors import Unable
from workbench.kernel.laws import Method
from workbench.kernel.proof import Proof
from workbench.kernel.systems import standard
from workbench.kernel.systems.wider import fresh, rewritten
from workbench.language import terms as t
from workbench.language.extensions import ORDER, uses
from workbench.language.spec import Domain, Law, Spec, Variable
from workbench.language.terms import Term

_EVERYWHERE_DEFINED = ("num", "pi", "var", "at", "vertex", "pair", "add", "mul", "exp", "eq", "gt", "ge", "abs")
_BY_PAIRS = "Each pair has its own two vertices, and a vertex is deleted pair by pair."


def own_ends(spec: Spec) -> dict[Term, Variable]:
    """For each end of a vertex variable, a variable on the pairs that is free to take its place."""
    return {
        ("at", v.name, ("end", k, t.INDEX)): fresh(spec, f"{v.name} {word}", "vector", v.domain)
        for v in spec.variables
        if v.code == "vertices"
        for k, word in enumerate(("first", "second"))
    }


def of_pairs(spec: Spec, role: str, property_: str, method: Method) -> Spec:
    """For a law that draws no vertex variable.

    At one index, the number of vertices and each sum over sets is some number. If a sum uses what is drawn, that
    serves only to find the density's sign.
    """
    law, new = spec.laws[role], own_ends(spec)
    pointwise = method.get("by") == "counting" and method.keys() <= {"by", "corner"}
    for part in dict.fromkeys(part for part in t.walk(law.density) if part[0] in ("order", "sets")):
        if property_ != "normalized":
            raise Unable("the density uses the number of vertices, or sets of them")
        if part == ORDER:
            new[part] = fresh(spec, "vertices", "scalar", Domain("integer", t.num(2)))
        elif _is_defined(part[3]) and (pointwise or not t.names(part) & set(law.drawn)):
            new[part] = fresh(spec, f"total {len(new) + 1}", "scalar", Domain("real"))
        else:
            raise Unable("a sum over sets of vertices ties the pairs together")
    return rewritten(spec, role, {part: v.term for part, v in new.items()}, list(new.values()), "Subsets")


def _is_defined(term: Term) -> bool:
    if term[0] == "pow":
        return term[2][::2] == ("num", 1) and term[2][1] >= 0 and _is_defined(term[1])
    return term[0] in _EVERYWHERE_DEFINED and all(map(_is_defined, t.children(term)))


def _over_vertices(term: Term) -> Term:
    """A formula in the vertices alone, with these as the coordinates."""
    if term[0] == "sets" and term[2] == 1:
        return (term[1], _over_vertices(term[3]), t.ONE, t.SIZE)
    if term[0] in ("sets", "size", "end", "multigamma", "eye", *t.BINDERS):
        raise Unable("the law of the vertices uses their pairs")
    return {ORDER: t.SIZE, ("vertex", 0): t.INDEX}.get(term) or t.rebuild(term, _over_vertices)


def in_two_stages(spec: Spec, role: str) -> tuple[Spec | None, Spec | None]:
    """The law of the vertices and scalars, and that of the pairs given those; None where none are drawn.

    If each has its own constant, and is normalized or projective, so is their product.
    """
    law = spec.laws[role]
    if all(spec[name].code != "vertices" for name in law.drawn):
        return None, spec
    pairs = tuple(name for name in law.drawn if spec[name].shape == "vector" and spec[name].code != "vertices")
    others = tuple(name for name in law.drawn if name not in pairs)
    later = [f for f in t.factors(law.density) if pairs and any(part == t.SIZE for part in t.walk(f))]
    density = _over_vertices(t.mul(*(factor for factor in t.factors(law.density) if factor not in later)))
    ends = [end for name in spec.closure([*others, *t.names(density)]) for end in spec[name].domain.terms]
    if (pairs and law.normalize) or any(t.SIZE in t.walk(end) for end in ends):
        raise Unable("the vertices and the pairs could not be drawn in turn")
    first = rewritten(replace(spec, laws={role: Law(others, density, law.normalize)}), role, {}, [], "Subsets")
    return first, replace(spec, laws={role: Law(pairs, t.mul(*later))}) if pairs else None


def with_own_ends(spec: Spec) -> Spec:
    """The whole model, if the vertex variables are known: the likelihood alone uses them, at the ends of pairs."""
    new, laws = own_ends(spec), spec.laws
    vertices = {v.name for v in spec.variables if v.code == "vertices"}
    elsewhere = {*laws["likelihood"].drawn, *laws["prior"].drawn, *spec.parameters("prior")}
    if uses(spec, "order", "sets") or vertices & elsewhere:
        raise Unable("an update that involves the vertices is checked at small sizes only")
    variables = tuple(replace(v, code="") for v in (*spec.variables, *new.values()) if v.name not in vertices)
    laws = {role: replace(law, density=_at_own_ends(spec, law.density)) for role, law in laws.items()}
    update = spec.update and {name: _at_own_ends(spec, rule) for name, rule in spec.update.items()}
    return replace(spec, system="Subsets", variables=variables, laws=laws, update=update)


def _at_own_ends(spec: Spec, term: Term) -> Term:
    return t.replace(term, {end: variable.term for end, variable in own_ends(spec).items()})


def _for_every_size(method: Method) -> Method:
    if "kind" in method or "up_to" in method:
        raise Unable("the law of the vertices needs a proof for every size")
    return method


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, (role, _, property_) = proof.spec, claim.partition(".")
    if role in spec.laws:
        vertices, pairs = in_two_stages(spec, role)
        if vertices:
            standard.through(
                proof, vertices, claim, _for_every_size(method["vertices"]), "The vertices are drawn first."
            )
        if pairs:
            standard.through(proof, of_pairs(pairs, role, property_, method), claim, method, _BY_PAIRS)
    elif role == "update":
        update = {name: _at_own_ends(spec, rule) for name, rule in method["update"].items()}
        standard.through(proof, with_own_ends(spec), claim, {**method, "update": update}, _BY_PAIRS)
    elif role not in ("statistic", "posterior") or "up_to" in method:
        raise Unable("on Graphs, this claim has no rule")
    elif uses(spec, "order", "sets") or own_ends(spec):
        raise Unable("on Graphs, this claim has a rule only where no formula uses the vertices")
    elif "kind" in method and (method["size"], method.get("steps")) != (3, 2):
        raise Unable("a witness deletes a whole vertex: two of three pairs")
    else:
        standard.run(proof, claim, method)  # what commutes with deleting any pair commutes with deleting a vertex
