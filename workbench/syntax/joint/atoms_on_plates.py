"""Entries whose laws have atoms as well as a density, and the refusal of a branch for a value that has no mass.

As in `point_masses.py`, the carrier of such an entry is Lebesgue measure plus a unit mass at each atom.
"""

from collections.abc import Iterator

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import formulas_of
from workbench.syntax.joint.from_pairs import changed
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.point_masses import branch_tests, point_tested
from workbench.syntax.spec import Domain
from workbench.syntax.terms import Term


def at_an_atom(entry: Term, domain: Domain) -> Term:
    """The condition that an entry with this domain is at one of its atoms."""
    return t.sub(t.ONE, t.mul(*(t.sub(t.ONE, t.eq(entry, point)) for point in domain.points)))


def refuse_ignored_branches(spec: JointSpec) -> None:
    """A test for one value of a drawn real number looks like an atom, and has no effect unless that value is one."""
    formulas = {f"the family {role}": law.density for role, law in spec.laws.items()}
    formulas |= {f"the claim {key!r}": t.add(*formulas_of(says).values()) for key, says in spec.claims.items()}
    for where, formula in formulas.items():
        parts = (part for condition in branch_tests(formula) for part in t.walk(condition))
        for test in (_as_equation(part) for part in parts if t.tag(part) in ("eq", "gt", "ge")):
            for name in _tested_in_vain(spec, test):
                raise ModelError(
                    f"{where} singles out a value of {name} that has probability 0. To make it an atom, declare "
                    f"{name} as WithAtoms(interval, value), and compare {name} itself with that value"
                )


def _as_equation(test: Term) -> Term:
    """|x| > 0 and x**2 > 0 tell the same values apart as x = 0 does."""
    sides = t.children(test)
    larger, smaller = sides if t.tag(test) == "gt" else reversed(sides)
    base, exponent = t.base_and_exponent(larger)
    if smaller == t.ZERO and t.tag(larger) == "abs":
        return t.eq(t.argument(larger), t.ZERO)
    return t.eq(base, t.ZERO) if (smaller, exponent) == (t.ZERO, t.num(2)) else test


def _tested_in_vain(spec: JointSpec, test: Term) -> Iterator[str]:
    """Two drawn entries that have atoms may well be equal. Otherwise only an atom is equal to anything."""
    compared = [found for side in t.children(test) for found in _bare_entries(side)]
    drawn = [found for found in compared if found.name in spec.drawn and spec[found.name].domain.kind == "real"]
    if t.tag(test) == "eq" and len(drawn) > 1 and all(spec[found.name].domain.atoms for found in drawn):
        return
    for name, subscripts in drawn:
        places = dict(zip(spec[name].indices, subscripts, strict=False))
        domain = changed(spec[name].domain, lambda end, places=places: p.put(end, places))  # type: ignore[misc]
        found = point_tested(p.item(name, *subscripts), domain, test)
        if p.numbered(found[0]) not in domain.points if found else t.tag(test) == "eq":
            yield name


def _bare_entries(side: Term) -> Iterator[p.Item]:
    """The entries that a side of a comparison adds up, each perhaps under a power or a sign, or times a number."""
    match side:
        case ("add", *parts):
            yield from (found for part in parts for found in _bare_entries(part))
        case ("mul", ("num", _, _), inner) | ("pow", inner, ("num", _, _)) | ("abs" | "sign", inner):
            yield from _bare_entries(inner)
        case _ if found := p.as_item(side):
            yield found
