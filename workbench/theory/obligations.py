"""Obligations and reports: the claims about a model, each with its verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.kernel.goals import Theorem
from workbench.kernel.quoting import quote
from workbench.kernel.values import Value
from workbench.language.spec import Spec
from workbench.language.terms import Term
from workbench.prover.search import Outcome


@dataclass(frozen=True)
class Remedy:
    """A change to the model under which a refuted claim is true. `theorem` proves it of the changed model."""

    text: str
    theorem: Theorem


@dataclass(frozen=True)
class Obligation:
    id: str
    verdict: str  # "proved", "refuted", "bounded", "unknown" or "inapplicable"
    reason: str = ""
    theorem: Theorem | None = None  # the kernel's, where the claim was computed
    left: tuple[Term, ...] = ()  # what remained of an unfinished proof: an expression, or two sides
    remedies: tuple[Remedy, ...] = ()

    @classmethod
    def of(cls, claim: str, outcome: Outcome, remedies: tuple[Remedy, ...] = ()) -> "Obligation":
        if outcome.verdict in ("proved", "refuted"):
            return cls(claim, outcome.verdict, theorem=outcome.theorem, remedies=remedies)
        failure = outcome.failure
        reason = failure.reason if failure else "no proof and no witness were found"
        if outcome.theorem:
            reason = f"holds at each size up to {outcome.theorem.method['up_to']}; for every size, {reason}"
        left = (
            tuple(quote(side) for side in (failure.left, failure.right) if isinstance(side, Value)) if failure else ()
        )
        return cls(claim, outcome.verdict, reason, outcome.theorem, left)


@dataclass(frozen=True)
class Report:
    """`report[id]` is an obligation. `spec` is the model that was checked, with its prior if that was derived."""

    name: str
    title: str
    spec: Spec
    obligations: list[Obligation] = field(default_factory=list)
    refutes: tuple[str, ...] = ()

    def __getitem__(self, claim: str) -> Obligation:
        for obligation in self.obligations:
            if obligation.id == claim:
                return obligation
        raise KeyError(f"{claim!r} is no claim of this model; it has {', '.join(o.id for o in self.obligations)}")

    def __iter__(self) -> Iterator[Obligation]:
        return iter(self.obligations)

    @property
    def exit_status(self) -> int:
        """0: as expected. 1: something is refuted that should not be, or the reverse. 3: something is undecided."""
        if any(o.verdict == ("proved" if o.id in self.refutes else "refuted") for o in self):
            return 1
        return 3 if any(o.verdict in ("bounded", "unknown") for o in self) else 0
