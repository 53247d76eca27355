"""Wider models: each treats something that the index system determines as free, so its claim implies the given one.

They serve proofs for every size, and never witnesses.
"""

from collections.abc import Mapping
from dataclasses import replace

from workbench.kernel.errors import Unable
from workbench.language import terms as t
from workbench.language.extensions import coded_domain
from workbench.language.spec import Domain, Spec, Variable
from workbench.language.terms import Term


def rewritten(spec: Spec, role: str, table: Mapping[Term, Term], new: list[Variable], system: str) -> Spec:
    """One law alone, with terms replaced. A new variable replaces its namesake, or comes last."""
    law, variables = spec.laws[role], {v.name: replace(v, code="") for v in (*spec.variables, *new)}
    laws = {role: replace(law, density=t.replace(law.density, table))}
    return Spec(system, tuple(variables.values()), laws)


def fresh(spec: Spec, name: str, shape: str, domain: Domain) -> Variable:
    if any(variable.name == name for variable in spec.variables):
        raise Unable(f"the proof needs the name {name!r}")
    return Variable(name, shape, domain)


def free_of_ancestors(spec: Spec, role: str) -> Spec:
    """Whether a path reaches node i is any bit. In truth it depends on earlier nodes only, which a step holds fixed.

    So the identity of one step carries over, if the density has its own constant.
    """
    bits, paths = [], []
    for path in (variable for variable in spec.variables if variable.code == "path"):
        bits.append(fresh(spec, f"{path.name} reaches", "vector", Domain("integer", t.ZERO, t.ONE)))
        paths.append(Variable(path.name, "vector", Domain("integer", bits[-1].term, t.mul(t.num(2), bits[-1].term))))
    wider = rewritten(spec, role, {}, paths, "Trees")
    return replace(wider, variables=(*bits, *wider.variables))


def recoded(spec: Spec, role: str) -> Spec:
    """A permutation in the code that makes its inversions, or its cycles, a sum. The mass is the same in any code."""
    law = spec.laws[role]
    count = next(part for part in t.walk(law.density) if part[0] in ("inversions", "cycles"))
    code, name = count[1], count[1][1]
    others = [t.replace(law.density, {count: t.ONE})]
    others += [end for v in spec.variables for end in (*v.domain.terms, v.initial or t.ONE)]
    if any(name in t.names(term) for term in others):
        raise Unable(f"the density uses {name} in two codes")
    if count[0] == "inversions":
        domain, each = coded_domain("ranking", name), code
    else:
        domain, each = Domain("integer", t.ONE, t.INDEX), ("eq", code, t.INDEX)
    assert domain is not None
    return rewritten(spec, role, {count: ("sum", each, t.ONE, t.SIZE)}, [Variable(name, "vector", domain)], "Prefixes")
