"""Obligations and reports: the claims about a model, each with its verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from workbench.display import Displayed
from workbench.kernel.goals import Theorem
from workbench.kernel.normal_form.quoting import quote
from workbench.kernel.normal_form.values import Value
from workbench.prover.search import Outcome
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

if TYPE_CHECKING:
    import networkx

    from workbench.theory.diagrams import Diagram


@dataclass(frozen=True)
class Remedy:
    """A change to the model under which a refuted claim is true. `theorem` proves it of the changed model."""

    text: str
    theorem: Theorem = field(repr=False)


@dataclass(frozen=True)
class Obligation(Displayed):
    id: str
    verdict: str  # "proved", "refuted", "bounded", "unknown" or "inapplicable"
    reason: str = ""
    theorem: Theorem | None = field(default=None, repr=False)  # the kernel's, where the claim was computed
    left: tuple[Term, ...] = field(default=(), repr=False)  # of an unfinished proof: an expression, or two sides
    remedies: tuple[Remedy, ...] = ()
    rests_on: tuple[str, ...] = ()  # the ids of its hypotheses
    cites: str = ""  # the result that is applied to them; empty where the claim was computed
    echoes: tuple[str, ...] = ()  # refuted claims of which this refutation is another face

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

    @classmethod
    def citing(cls, claim: str, result: str, says: str, *hypotheses: "Obligation") -> "Obligation":
        """The conclusion of a result that is not checked here, but whose hypotheses are."""
        return cls(claim, "proved", says, cites=result).given(*hypotheses)

    def given(self, *hypotheses: "Obligation") -> "Obligation":
        """It keeps its verdict only if these are proved."""
        resting = replace(self, rests_on=tuple(hypothesis.id for hypothesis in hypotheses))
        for verdicts, verdict in (("refuted inapplicable", "inapplicable"), ("bounded unknown", "unknown")):
            if failed := [hypothesis for hypothesis in hypotheses if hypothesis.verdict in verdicts.split()]:
                return replace(resting, verdict=verdict, reason=failed[0]._as_cause(), theorem=None, left=())
        return resting

    def _as_cause(self) -> str:
        """The hypothesis at the root of the trouble."""
        inherited = self.verdict == "inapplicable" or (self.verdict == "unknown" and self.cites)
        return self.reason if inherited else f"{self.id} is {self.verdict}"


@dataclass(frozen=True)
class Report(Displayed):
    """`report[id]` is an obligation. `spec` is the model that was checked, with its prior if that was derived."""

    name: str
    title: str
    spec: Spec
    obligations: list[Obligation] = field(default_factory=list)
    refutes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    diagrams: "tuple[Diagram, ...]" = ()  # the model's own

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

    @cached_property
    def graph(self) -> "networkx.DiGraph":
        """An edge from each hypothesis to its conclusion. A node has its `verdict`, and the result `cited`, if any."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((o.id, {"verdict": o.verdict, "cited": o.cites}) for o in self)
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
        return obligation.verdict == "refuted" and not set(obligation.echoes) & set(self.refutes)
