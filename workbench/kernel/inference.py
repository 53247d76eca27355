"""Rules of inference, and the one way to apply them.

A rule is a frozen dataclass: its fields are the prover's choices, and its docstring is the inference. It is given no
statement to trust. It states its own lemmas from the model, and returns the statement that they show.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from typing import ClassVar, Generic, TypeVar

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.syntax.arrays import has_arrays
from workbench.syntax.extensions import on_plain_coordinates
from workbench.syntax.point_masses import draws_atoms
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Finding, Sizes, Statement, UpToSize, Witness
from workbench.syntax.validation import validate

CORE = "core"
Found = TypeVar("Found", bound=Finding, covariant=True)
Kind = TypeVar("Kind", bound="Choice")
NORMALIZED: tuple[str, ...] = ("family.normalized", "likelihood.normalized", "prior.normalized")
PROJECTIVE: tuple[str, ...] = ("family.projective", "likelihood.projective", "prior.projective")


@dataclass(frozen=True)
class Result(Generic[Found]):
    """A statement, and what a rule has found out about it."""

    statement: Statement
    finding: Found


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A rule, or a part of one. A certificate names it by its pack and its class."""

    by_name: ClassVar[dict[str, type["Choice"]]] = {}
    pack: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        match cls.__module__.split("."):
            case ["workbench", "rules", pack, *_]:
                cls.pack = pack
            case _:
                cls.pack = CORE
        Choice.by_name[f"{cls.pack}.{cls.__name__}"] = cls

    def parts(self, kind: type[Kind]) -> Iterator[Kind]:
        """This choice and all those within it that are of this kind, the outermost first."""
        if isinstance(self, kind):
            yield self
        for value in (getattr(self, field.name) for field in fields(self)):
            for part in value if isinstance(value, tuple) else (value,):
                if isinstance(part, Choice):
                    yield from part.parts(kind)


@dataclass(frozen=True, kw_only=True)
class Rule(Choice, Generic[Found]):
    """An inference. `claims` has the ids of the claims that it can speak of, or patterns for them."""

    claims: ClassVar[tuple[str, ...]] = ()
    allows_atoms: ClassVar[bool] = False  # whether the inference also holds for a law with atoms and a density
    allows_arrays: ClassVar[bool] = False  # whether it also holds for a model with real matrices or dimensions

    def reads(self, spec: Spec, claim: str) -> bool:
        """Whether the rule understands this model. Most rules are for densities on plain coordinates."""
        return on_plain_coordinates(spec, role_of(claim))

    def conclude(self, proof: Proof, claim: str) -> Result[Found]:
        """Check every lemma, or raise `Unable`. Only `infer` calls this."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Refutation(Rule[Witness]):
    """A rule whose result is a witness."""


AnyRule = Rule[Finding]


def role_of(claim: str) -> str:
    """What a claim is about: a law, the update, the statistic and so on."""
    return claim.partition(".")[0]


def infer(rule: Rule[Found], proof: Proof, claim: str) -> Result[Found]:
    """Apply a rule to a claim about the proof's model. Raises `Unable` if anything is not justified."""
    spec = proof.spec
    if not any(fnmatchcase(claim, pattern) for pattern in rule.claims) or not _has_laws_for(spec, claim):
        raise Unable(f"the rule {type(rule).__name__} does not decide {claim} of this model")
    if not rule.reads(spec, claim) or (draws_atoms(spec, role_of(claim)) and not rule.allows_atoms):
        raise Unable("this claim has no rule for such a model")
    if has_arrays(spec) and not rule.allows_arrays:
        raise Unable("this claim has no rule for a model with a real matrix or a dimension")
    result = rule.conclude(proof, claim)
    if result.statement.model is not spec or result.statement.claim != claim:
        raise Unable(f"the rule {type(rule).__name__} has shown another statement")
    _check_update(result.statement)
    return result


def premise(rule: AnyRule, proof: Proof, claim: str, sizes: Sizes = EVERY_SIZE) -> Statement:
    """The statement that a rule shows to hold at these sizes, if not at more."""
    result = infer(rule, proof, claim)
    match result.finding, sizes:
        case AtAllSizes(), _:
            return result.statement
        case UpToSize(shown), UpToSize(needed) if shown >= needed:
            return result.statement
    raise Unable(f"{claim} was not shown at all the sizes that the proof needs")


def refuted_premise(rule: AnyRule, proof: Proof, claim: str) -> Result[Witness]:
    """The statement that a rule shows to fail, with its witness."""
    result = infer(rule, proof, claim)
    if not isinstance(result.finding, Witness):
        raise Unable(f"{claim} was not refuted")
    return Result(result.statement, result.finding)


def about(proof: Proof, spec: Spec) -> Proof:
    """The same proof, continued on a model that a rule has made from the given one."""
    return Proof(spec, proof.advisor, proof.proved.setdefault(("about", spec.digest), {}), proof.steps)


def _has_laws_for(spec: Spec, claim: str) -> bool:
    role = role_of(claim)
    if role in ("update", "posterior", "censored"):
        return "prior" in spec.laws
    if role == "statistic":
        return "likelihood" in spec.laws
    return role in spec.laws or role not in ("family", "likelihood", "prior")


def _check_update(statement: Statement) -> None:
    """A reduction may lose sight of a known variable, so each result's update is held against its own model."""
    model, update = statement.model, statement.update
    if update is None or statement.claim == "update.any_covariance":  # that update is of other variables
        return
    for name in sorted(set(update) - set(model.hyperparameters)):
        raise Unable(f"the update would change {name}, which is not a hyperparameter of the prior alone")
    if statement.mask is None:
        validate(replace(model, update=dict(update)))
