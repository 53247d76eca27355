"""An entry with atoms as a binary switch for each atom, and a plain real number for when no switch is set.

Every value of the entry comes from some values of those. With the switches fixed, a formula depends only on the real
numbers that are in use, so a null set of all of them is, by Fubini's theorem, a null set of the entry's carrier.
A lemma that holds at all switches and almost all real numbers therefore holds almost everywhere, atoms included.
This needs an interval of positive length: in any other there is no plain number, and the lemma would say nothing.
"""

from dataclasses import replace

from workbench.rules.joint.cases import Setting
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.spec import Domain
from workbench.syntax.terms import Term

_BINARY = Domain("integer", t.ZERO, t.ONE)


def with_switches(setting: Setting, name: str, terms: tuple[Term, ...]) -> tuple[Setting, tuple[Term, ...]]:
    """The setting in which this drawn variable has no atoms, and the terms as they read there."""
    variable = setting.spec[name]
    plain = replace(variable, domain=replace(variable.domain, atoms=()))
    variables = tuple(plain if each.name == name else each for each in setting.spec.variables)
    setting = replace(setting, spec=replace(setting.spec, variables=variables))
    points = {f"{name} is off atom {number}": point for number, point in enumerate(variable.domain.points, 1)}
    for switch in points:
        setting = setting.with_variable(replace(variable, name=switch, domain=_BINARY))

    def entry(subscripts: tuple[Term, ...]) -> Term:
        value, places = p.item(name, *subscripts), dict(zip(variable.indices, subscripts, strict=True))
        for switch, point in points.items():
            value = t.if_else(t.eq(p.item(switch, *subscripts), t.ZERO), p.put(point, places), value)
        return value

    return setting, tuple(p.with_entries(term, name, entry) for term in terms)
