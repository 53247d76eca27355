"""From the declarations and the terms that a user's formulas gave, to a joint model as plain data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from workbench.language.symbols import Declared, OnPlates, declared_with
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.atoms_on_plates import refuse_ignored_branches
from workbench.syntax.joint.claims import Claim, Conditional, Seating, formulas_of
from workbench.syntax.joint.from_pairs import NO_ARRAYS, Plating, changed
from workbench.syntax.joint.model import JointSpec, JointVariable, by_role
from workbench.syntax.joint.well_formed import check_declarations, check_formula
from workbench.syntax.spec import Law, Variable
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Member(Variable):
    """Stands for one entry that is a vector or a matrix, until its formula is part of a joint model."""

    place: p.Item = p.Item("", ())  # noqa: RUF009


def joint_spec(
    laws: Iterable[Law], used: set[Declared], observed: Iterable[str] = (), claims: Mapping[str, Claim] | None = None
) -> JointSpec:
    """The model of these laws, with its declarations and densities checked, but not how the families fit together."""
    found = declared_with(used)
    if any(isinstance(symbol.meaning, Variable) and symbol.meaning.domain.axes for symbol in found):
        raise ModelError(NO_ARRAYS)
    owners = list(dict.fromkeys(symbol.owner for symbol in found if symbol.owner is not None))
    systems = [owner.name for owner in owners if not isinstance(owner, OnPlates) and owner.is_indexed]
    if len(systems) > 1:
        raise ModelError("a model uses two index systems; make D once")
    plating = Plating()
    for member in (symbol.meaning for symbol in found if isinstance(symbol.meaning, Member)):
        place = p.Item(member.place.name, tuple(map(plating.term, member.place.subscripts)))
        plating = replace(plating, items={**plating.items, member.name: place})
    declared = [each for symbol in found if isinstance(each := symbol.meaning, Variable)]
    for variable in (variable for variable in declared if variable.initial):
        raise ModelError(f"{variable.name}: in a joint model, write an initial value with Piecewise")
    spec = JointSpec(
        systems[0] if systems else "None",
        tuple(plating.variable(variable) for variable in declared if not isinstance(variable, Member)),
        by_role(replace(law, density=p.numbered(plating.term(law.density))) for law in laws),
        plates=tuple(owner.record for owner in owners if isinstance(owner, OnPlates)),
        observed=tuple(observed),
        claims={key: plated_claim(claim, plating) for key, claim in (claims or {}).items()},
    )
    spec = replace(spec, variables=tuple(_with_own_entries(spec, variable.name) for variable in spec.variables))
    check_declarations(spec)
    for role, law in spec.laws.items():
        check_formula(spec, law.density, where=f"the family {role}")
    refuse_ignored_branches(spec)
    return spec


def _with_own_entries(spec: JointSpec, name: str) -> JointVariable:
    """In the domain of a variable that was copied for each element, another such variable means that element's."""
    variable = spec[name]

    def with_subscripts(term: Term) -> Term:
        found = p.as_item(term)
        if found and spec[found.name].plates == variable.plates != () and found.subscripts in ((), (t.INDEX,)):
            return p.item(found.name, *variable.indices, *found.subscripts)
        return t.rebuild(term, with_subscripts)

    return replace(variable, domain=changed(variable.domain, with_subscripts))


def plated_claim(claim: Claim, plating: Plating) -> Claim:
    """With its formulas in the terms of a joint model, and all its indices numbered canonically."""
    own: tuple[Term, ...] = (claim.item, claim.block) if isinstance(claim, Seating) else getattr(claim, "indices", ())
    indices = p.indices_for(map(p.plate_of, own))
    formulas = {key: plating.term(term) for key, term in formulas_of(claim).items()}
    for index in frozenset["Term"]().union(*map(p.free_indices, formulas.values())) - set(own):
        plate = p.plate_of(index)
        raise ModelError(f"in a claim, the index of {plate} is free: is a {plate}.prod or {plate}.sum missing?")
    renaming = dict(zip(own, indices, strict=True))
    renamed: dict[str, Any] = {key: p.numbered(p.put(term, renaming), indices) for key, term in formulas.items()}
    claim = replace(claim, **renamed)
    if isinstance(claim, Seating):
        return replace(claim, item=indices[0], block=indices[1])
    return replace(claim, indices=indices) if isinstance(claim, Conditional) else claim
