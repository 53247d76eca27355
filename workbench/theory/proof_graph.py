"""The proof graph: the paper's theorems, each applied to the obligations that are its hypotheses."""

from dataclasses import replace
from itertools import product

from workbench.prover.points import Point
from workbench.prover.search import Rules
from workbench.rules.limits.merges import PROPERTIES, MergeDependsOnOrder, MergesInAnyOrder, own_merges
from workbench.rules.systems.levels import is_enumerated
from workbench.syntax.kinds import has_densities, system_of
from workbench.theory.obligations import Obligation
from workbench.theory.parameter_values import parameters_exist
from workbench.theory.posterior_square import posterior
from workbench.theory.prose import Part, prose
from workbench.theory.searching import TRIALS, search
from workbench.theory.statistics import statistic
from workbench.theory.study import Study
from workbench.theory.wording import ignored_branches

_UPDATE = ("update.conjugate", "update.projective")
_OF_A_LAW = (".normalized", ".projective", ".compose")
_CRITERIA = {  # the result that leads from each criterion to the subspace, and back; and the subspace
    "square-summable": ("the second-moment test, as for (6.6)", "square-summable sequences"),
    "finitely many": ("the Borel-Cantelli lemmas, as in Lemma 8(2)", "sequences with finitely many events"),
    "continuous": ("Kolmogorov's continuity theorem, as in Example 2", "continuous paths"),
    "countably additive": ("Lemma 5", "countably additive measures"),
}  # fmt: skip


class ProofGraph:
    """`nodes` begins with the study's computed obligations, and each method adds a part of the paper."""

    def __init__(self, study: Study, thorough: bool = False) -> None:
        self.study, self.prover, self.spec = study, study.prover, study.prover.spec
        self.thorough = thorough
        self.nodes = {obligation.id: obligation for obligation in study.obligations(thorough)}
        self.notes = ignored_branches(self.spec)

    def add(self, *obligations: Obligation) -> None:
        """No computed verdict enters the graph before the second checker has seen it."""
        self.nodes.update((obligation.id, obligation.rechecked(self.thorough)) for obligation in obligations)

    def cite(self, claim: str, result: str, says: str, *hypotheses: str) -> None:
        self.add(Obligation.citing(claim, result, says, *map(self.nodes.__getitem__, hypotheses)))

    def limit(self) -> None:
        for role, law in self.spec.laws.items():  # without a finite mass, such a density gives no law to project
            mass, square = (self.nodes[f"{role}.{kind}"] for kind in ("normalized", "projective"))
            if law.normalize and (mass.verdict, square.verdict) == ("refuted", "unknown"):
                self.add(square.given(mass))
        if "projectors.compose" not in self.nodes:
            self.add(self._projectors())
        hypotheses = [claim for claim in self.nodes if claim.endswith(_OF_A_LAW) and claim not in _UPDATE]
        says = "at each index the model gives probability laws, and these are marginals of one another"
        self.cite("limit.marginals", self._test_of_marginals(), says, *hypotheses)
        fitting = parameters_exist(self.prover) if self.nodes["limit.marginals"].verdict == "proved" else []
        self.add(*fitting)
        says = "each law has a unique projective limit: one infinite-dimensional law with all these marginals"
        self.cite("limit.exists", "Theorems 1 and 4", says, "limit.marginals", *(claim.id for claim in fitting))

    def _test_of_marginals(self) -> str:
        """Lemma 3 is about densities on a product of coordinates."""
        if is_enumerated(self.spec) or not has_densities(self.spec):
            return "Definition 2"
        return "Lemma 3" + ", for merged blocks" * system_of(self.spec).merges

    def _projectors(self) -> Obligation:
        own = own_merges(self.spec)
        if not own:
            merges = ", as do the sums, maxima and minima by which blocks merge" * system_of(self.spec).merges
            return Obligation.citing("projectors.compose", "(2.1)", f"deletions compose{merges}")

        def witnesses() -> Rules:
            for trial, name in product(range(3 * TRIALS), own):
                point = Point(self.spec, 3, trial)
                point.draw(point.reader, own[name])
                yield from (MergeDependsOnOrder(point=point.pairs(), variable=name, lacks=each) for each in PROPERTIES)

        claim = "projectors.compose"
        return Obligation.of(claim, search(self.prover, claim, [MergesInAnyOrder()], witnesses()))

    def conjugacy(self) -> None:
        """Sections 4 to 6, for a model with a likelihood and a prior."""
        for claim in _UPDATE:
            self.nodes.setdefault(claim, Obligation(claim, "inapplicable", "the model has no update to ask this of"))
        sufficient, square = statistic(self.prover, self.nodes["update.projective"].verdict)
        self.add(sufficient, square, posterior(self.prover, self.nodes))
        self._echo("posterior.commutes", *_UPDATE)
        self._echo("statistic.projective", *_UPDATE, "posterior.commutes", "likelihood.projective")
        says = "if observations are seen only in part, any size that covers all those parts gives the same posterior"
        self.cite("censored.commutes", "Sec. 4.4", says, "limit.marginals")
        says = "the infinite observation has one statistic, which gives that of each index when it is projected"
        self.cite("limit.statistic", "Lemma 9", says, "projectors.compose", "statistic.projective")
        says = "the limit of the statistics holds all that the data say about the parameter"
        self.cite("limit.sufficient", "Theorem 2", says, "limit.exists", "statistic.sufficient", "limit.statistic")
        says = "the infinite-dimensional posterior is in the prior's family, and its update is the limit of the updates"
        if not has_densities(self.spec):
            says = "in the infinite-dimensional posterior, the atoms not yet seen are like a prior's, with this update"
        self.cite("limit.conjugate", "Theorem 3(1)", says, "limit.exists", *_UPDATE)
        if "prior" in self.spec.laws and "prior" not in self.study.model.spec.laws:
            says = "the limit is updated as each index is, by the derived prior's own rule"
            self.cite("limit.canonical", "Corollary 2", says, "limit.conjugate", "limit.sufficient")

    def _echo(self, claim: str, *sources: str) -> None:
        if self.nodes[claim].verdict == "refuted":
            failed = tuple(source for source in sources if self.nodes[source].verdict == "refuted")
            self.add(replace(self.nodes[claim], echoes=failed))

    def no_pullback(self) -> None:
        space = system_of(self.spec).limit
        if self.nodes["limit.exists"].verdict == "proved" and space:
            self.notes.append(f"The model does not say what kind of object its limit should be. It lives on {space}.")

    def pullback(self, criterion: Obligation, space: str, of_prior: bool, values: Part = "") -> None:
        """Each criterion is necessary as well, so its refutation carries over. `values` are the parameters'."""
        result, subspace = _CRITERIA[space]
        claim = "pullback.concentrates"
        where = prose("with {}, ", values) if str(values) else ""
        says: str = prose("{}the limit gives outer probability 1 to the {}", where, subspace)
        criterion = criterion.rechecked(self.thorough)
        self.add(replace(criterion, echoes=(claim,) if criterion.verdict == "refuted" else ()))
        self.cite(claim, result, says, "limit.exists", criterion.id)
        if criterion.verdict == "refuted" and self.nodes["limit.exists"].verdict == "proved":
            reason = prose("{}no limit lives on the {}, since {}", where, subspace, criterion.reason)
            self.add(replace(self.nodes[claim], verdict="refuted", reason=reason, echoes=(criterion.id,)))
        says = f"the limit can be taken as a law on the {subspace}"
        self.cite("pullback.exists", "Proposition 1", says, claim)
        if "limit.sufficient" in self.nodes:
            says = "restricting the model to the subspace leaves the same sufficient statistic"
            self.cite("pullback.sufficient", "Proposition 2", says, "pullback.exists", "limit.sufficient")
        if "limit.conjugate" in self.nodes and of_prior:
            says = "for almost all data, the posterior lives on the subspace too"
            self.cite("pullback.invariant", "the tower property", says, claim, "limit.conjugate")
            says = "for almost all data, the same update gives the posterior on the subspace"
            self.cite("pullback.conjugate", "Proposition 4", says, "pullback.exists", "pullback.invariant")
