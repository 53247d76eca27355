"""Joint models as users write them, and the joint model behind the claims of an ordinary one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.language.joint.assembling import joint_spec, plated_claim
from workbench.language.joint.claiming import Claimed, Conditional, Seating
from workbench.language.loading import load
from workbench.language.models import Checkable, Family, assemble, declaration
from workbench.language.symbols import Declared
from workbench.syntax.errors import ModelError
from workbench.syntax.joint.atoms_on_plates import refuse_ignored_branches
from workbench.syntax.joint.claims import Claim, formulas_of
from workbench.syntax.joint.from_pairs import mixture, plating_of, with_plates
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.joint.well_formed import validate_joint
from workbench.syntax.kinds import system_of

_KEY = re.compile(r"[\w .,+='()-]+")  # a key is part of the name of a file


class Joint(Checkable):
    """The product of several families. Each draws its variables whole, given the others that it mentions.

    A variable that no family draws is known, and a drawn one that is not `observed` is latent.
    """

    spec: JointSpec

    def __init__(self, *families: Family, observed: Any = (), claims: Mapping[str, Claimed] | None = None) -> None:
        if not families or not all(isinstance(family, Family) for family in families):
            raise ModelError("Joint takes one or more families, as in Joint(Family(...), Family(...), observed=[x])")
        seen = [declaration(each) for each in (observed if isinstance(observed, list | tuple | set) else [observed])]
        self.families, self.claims = families, claims or {}
        stated, self.used = _read(self.claims, set(seen).union(*(family.used for family in families)))
        names = [symbol.name for symbol in sorted(set(seen), key=lambda symbol: symbol.serial)]
        self.spec = joint_spec([family.law for family in families], self.used, names, stated)
        validate_joint(self.spec)


class Mixture(Joint):
    """A partition `z` of the items N by any law on SetPartitions, whose blocks are the clusters of any `Model`.

    Each block draws from the component's prior, and each item from the likelihood at its block's values. Both
    arguments are objects, files or bundled names.
    """

    def __init__(self, partition: Checkable | str | Path, component: Checkable | str | Path) -> None:
        models = [load(part) if isinstance(part, str | Path) else part for part in (partition, component)]
        if not all(isinstance(model, Checkable) and not model.is_joint for model in models):
            raise ModelError("Mixture takes a law on SetPartitions and a Model: as objects, files or bundled names")
        self.partition, self.component = models
        self.spec, self.claims = mixture(self.partition.spec, self.component.spec), {}
        refuse_ignored_branches(self.spec)
        validate_joint(self.spec)


def joint_of(model: Checkable) -> JointSpec:
    """The joint model that a model's claims are about. For a `Model`, that is its prior and one observation."""
    if isinstance(model, Joint):
        return model.spec
    if isinstance(model, Family) and model.is_joint:
        return Joint(model, claims=model.claims).spec
    stated, used = _read(model.claims or {}, model.used)
    if any(isinstance(claim, Conditional | Seating) for claim in (model.claims or {}).values()):
        raise ModelError("a Family or a Model may claim Marginal, Expectation and Exchangeable; use Joint for the rest")
    spec = assemble(used, model.spec.laws)
    if stated and system_of(spec).sizes and not system_of(spec).groups_items:
        raise ModelError(f"a claim is about every number of coordinates, and {spec.system} has only some")
    plating, plates = plating_of(spec, *(term for claim in stated.values() for term in formulas_of(claim).values()))
    claims = {key: plated_claim(claim, plating) for key, claim in stated.items()}
    joint = replace(with_plates(spec, plating, plates), claims=claims)
    validate_joint(joint)
    return joint


def _read(claims: Mapping[str, Claimed], used: Iterable[Declared]) -> tuple[dict[str, Claim], set[Declared]]:
    """The claims as plain data, and these declarations together with theirs."""
    if not isinstance(claims, Mapping) or not all(isinstance(key, str) and _KEY.fullmatch(key) for key in claims):
        raise ModelError("`claims` is a dictionary whose keys are made of letters, digits, spaces and _ . , + = -")
    for key in (key for key, claim in claims.items() if not isinstance(claim, Claimed)):
        raise ModelError(f"the claim {key!r} must be a Conditional, Seating, Marginal, Expectation or Exchangeable")
    stated = {key: claimed.claim for key, claimed in claims.items()}
    return stated, set(used).union(*(claimed.used for claimed in claims.values()))
