"""Obligations and reports: the claims about a model, each with its verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from workbench.algebra.quoting import quote
from workbench.audit import Opinion, recheck
from workbench.display import Displayed
from workbench.kernel.normal_form.values import Value
from workbench.kernel.theorems import Theorem
from workbench.prover.attempts import Outcome
from workbench.syntax.spec import Spec
from workbench.syntax.statements import UpToSize
from workbench.syntax.terms import Term
from workbench.theory.drawings import Drawing
from workbench.theory.prose import Cause, Prose
from workbench.theory.reasons import why_undecided
from workbench.theory.wording import finding

if TYPE_CHECKING:
    import networkx

    from workbench.syntax.amendments import Amendment

Basis = Literal["computed", "computed with a cited step", "cited"]


def second_opinion(theorem: Theorem, thorough: bool = False) -> Opinion:
    """What the second checker says of a theorem's statement. It sees nothing of the proof."""
    return _opinion(theorem, thorough)


@lru_cache(maxsize=64)
def _opinion(theorem: Theorem, thorough: bool) -> Opinion:
    return recheck(theorem.statement, theorem.finding, thorough)


def is_picked(claim: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern is the claim's id, its first part such as "prior", or a match such as "*.projective"."""
    return any(fnmatchcase(claim, pattern) or claim.startswith(f"{pattern}.") for pattern in patterns)


@dataclass(frozen=True)
class Remedy:
    """An amendment of `model` under which a refuted claim is true. `theorem` proves it of the amended model."""

    model: Spec = field(repr=False)
    amendment: "Amendment"
    theorem: Theorem = field(repr=False)

    def __post_init__(self) -> None:
        if self.theorem.verdict != "proved" or self.theorem.spec != self.amendment.applied_to(self.model):
            raise ValueError("the theorem does not prove the claim of the amended model")

    @property
    def text(self) -> str:
        from workbench.theory.remedy_wording import amendment_text

        return amendment_text(self.amendment, self.theorem.statement)


@dataclass(frozen=True)
class Obligation(Displayed):
    """One claim, with its verdict and what that rests on."""

    id: str
    verdict: str  # "proved", "refuted", "bounded", "unknown" or "inapplicable"
    reason: str = ""  # a `Prose` where it has formulas
    theorem: Theorem | None = field(default=None, repr=False)  # the kernel's, where the claim was computed
    left: tuple[Term, ...] = field(default=(), repr=False)  # of an unfinished proof: an expression, or two sides
    remedies: tuple[Remedy, ...] = ()
    rests_on: tuple[str, ...] = ()  # the ids of its hypotheses
    cites: str = ""  # the result that is applied to them; for a computed claim, that of its last cited step
    opinion: Opinion | None = field(default=None, repr=False)  # the second checker's, where the claim was computed
    echoes: tuple[str, ...] = ()  # refuted claims of which this refutation is another face

    @classmethod
    def of(cls, claim: str, outcome: Outcome, remedies: tuple[Remedy, ...] = ()) -> "Obligation":
        """A computed claim, with the verdict of the kernel's replay."""
        theorem, failure = outcome.theorem, outcome.failure
        cites = theorem.citations[-1] if theorem and theorem.citations else ""
        if theorem and not isinstance(theorem.finding, UpToSize):
            return cls(claim, theorem.verdict, finding(theorem), theorem, remedies=remedies, cites=cites)
        reason = why_undecided(failure)
        if theorem and isinstance(theorem.finding, UpToSize):
            reason = f"holds at each size up to {theorem.finding.size}; for every size, {reason}"
        sides = (failure.left, failure.right) if failure else ()
        left = tuple(quote(side) for side in sides if isinstance(side, Value))
        return cls(claim, outcome.verdict, reason, theorem, left, cites=cites)

    def rechecked(self, thorough: bool = False) -> "Obligation":
        """With the second checker's opinion. Its objection makes the verdict unknown, and withdraws a remedy."""
        if self.theorem is None or self.opinion is not None:
            return self
        opinion = second_opinion(self.theorem, thorough)
        if opinion.objection:
            reason = f"the kernel found it {self.verdict}, but the second checker disagrees. {opinion.objection}"
            return Obligation(self.id, "unknown", reason, rests_on=self.rests_on, opinion=opinion)
        remedies = tuple(remedy for remedy in self.remedies if not second_opinion(remedy.theorem, thorough).objection)
        return replace(self, opinion=opinion, remedies=remedies)

    @property
    def is_joint(self) -> bool:
        """Whether it is about a joint model, which may be that of an ordinary model's own `claims`."""
        return self.id.startswith(("joint.", "conditional.", "claim."))

    @property
    def basis(self) -> Basis:
        """Whether the verdict is the kernel's, or the conclusion of a result that is trusted."""
        if not self.cites:
            return "computed"
        return "computed with a cited step" if self.theorem else "cited"

    @classmethod
    def citing(cls, claim: str, result: str, says: str, *hypotheses: "Obligation") -> "Obligation":
        """The conclusion of a result that is not checked here, but whose hypotheses are."""
        return cls(claim, "proved", says, cites=result).given(*hypotheses)

    def given(self, *hypotheses: "Obligation") -> "Obligation":
        """It keeps its verdict only if these are proved."""
        resting = replace(self, rests_on=tuple(hypothesis.id for hypothesis in hypotheses))
        for verdicts, verdict in (("refuted inapplicable", "inapplicable"), ("bounded unknown", "unknown")):
            if failed := [hypothesis for hypothesis in hypotheses if hypothesis.verdict in verdicts.split()]:
                return replace(
                    resting, verdict=verdict, reason=failed[0]._as_cause(), theorem=None, left=(), opinion=None
                )
        return resting

    def _as_cause(self) -> str:
        """The hypothesis at the root of the trouble."""
        inherited = self.verdict == "inapplicable" or (self.verdict == "unknown" and self.cites)
        return self.reason if inherited else Prose(Cause(self.id, self.verdict))


@dataclass(frozen=True)
class Report(Displayed):
    """`report[id]` is an obligation. `spec` is the model that was checked, with its prior if that was derived."""

    name: str
    title: str
    spec: Spec
    obligations: list[Obligation] = field(default_factory=list)
    refutes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    diagrams: tuple[Drawing, ...] = ()  # the model's own

    def __getitem__(self, claim: str) -> Obligation:
        for obligation in self.obligations:
            if obligation.id == claim:
                return obligation
        raise KeyError(f"{claim!r} is no claim of this model; it has {', '.join(o.id for o in self.obligations)}")

    def __iter__(self) -> Iterator[Obligation]:
        return iter(self.obligations)

    def __repr__(self) -> str:
        return f"<Report of {self.name}: {', '.join(f'{o.id} {o.verdict}' for o in self)}>"

    def support(self, claim: str) -> list[Obligation]:
        """All that a conclusion rests on, directly or not: each after its own hypotheses, and the conclusion last."""
        below = [part for hypothesis in self[claim].rests_on for part in self.support(hypothesis)]
        return list({obligation.id: obligation for obligation in (*below, self[claim])}.values())

    def restricted(self, patterns: Sequence[str]) -> "Report":
        """With only the claims that the patterns pick, and all that those rest on."""
        kept = {part.id for o in self if is_picked(o.id, patterns) for part in self.support(o.id)}
        return replace(self, obligations=[o for o in self if o.id in kept], notes=())

    @cached_property
    def graph(self) -> "networkx.DiGraph":
        """An edge from each hypothesis to its conclusion. A node has its `verdict`, and the result `cited`, if any."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((o.id, {"verdict": o.verdict, "cited": o.cites, "basis": o.basis}) for o in self)
        graph.add_edges_from((hypothesis, o.id) for o in self for hypothesis in o.rests_on)
        return graph

    @property
    def exit_status(self) -> int:
        """0: as expected. 1: something is refuted that should not be, or the reverse. 3: something is undecided."""
        if any(self.surprises(obligation) for obligation in self):
            return 1
        return 3 if any(o.verdict in ("bounded", "unknown") for o in self) else 0

    def surprises(self, obligation: Obligation) -> bool:
        """An author who expects a failure need not list its echoes."""
        if obligation.id in self.refutes:
            return obligation.verdict == "proved"
        if obligation.id == "parameters.exist":  # the author never claimed it; it only says whether a limit is defined
            return False
        return obligation.verdict == "refuted" and not set(obligation.echoes) & set(self.refutes)
