"""The steps of a joint model's samplers: proposed by the prover, proved by the kernel, and checked a second time."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, cast

from workbench.kernel.normal_form import signs as s
from workbench.kernel.theorems import Theorem
from workbench.prover.attempts import Outcome
from workbench.prover.joint.conditioning import seating_weights, sliced, sliced_whole
from workbench.prover.joint.conjugate_clusters import by_conjugacy, parameters_with
from workbench.prover.joint.factoring import factors_of, under
from workbench.prover.joint.joint_search import JointProver
from workbench.prover.joint.shorter_spellings import shortest
from workbench.prover.joint.tidy_terms import tidy
from workbench.rules.joint.cluster_priors import Clusters
from workbench.rules.joint.integrating import parted
from workbench.rules.joint.lemmas import has_sign
from workbench.rules.joint.proving import seat_of
from workbench.rules.joint.shares import is_finite
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim, Conditional, Expectation, Marginal, Seating
from workbench.syntax.joint.model import JointSpec, JointStatement, JointVariable, by_role
from workbench.syntax.joint.well_formed import is_condition
from workbench.syntax.spec import Variable
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import (
    Collapse,
    EntryStep,
    JointDerivation,
    Masses,
    PartitionLaw,
    SeatingStep,
    StandardLaw,
    Statistic,
    Step,
)
from workbench.theory.obligations import second_opinion


class Deriving:
    """Answers each question about one model once. `failures` says why a step was not found."""

    def __init__(self, spec: JointSpec, seconds: float) -> None:
        self.spec, self.seconds, self.prover = spec, seconds, JointProver(spec, seconds)
        self.failures: dict[tuple[str, tuple[str, ...]], str] = {}
        self._step, self._collapsed = cache(self._find_step), cache(self._find_collapse)
        self.collapsible, self.partition_law = cache(self._find_collapsible), cache(self._find_partition_law)

    def derivation(self, name: str, title: str) -> JointDerivation:
        steps = {each: step for each in self.spec.latent if (step := self.step(each, self.usual_without(each)))}
        return JointDerivation(
            name,
            title,
            self.spec,
            steps,
            self.collapsed,
            self.collapsible,
            self.step,
            self.by_clusters,
            self.partition_law,
        )

    def usual_without(self, name: str) -> tuple[str, ...]:
        """A partition's own conditional is without the variables of its blocks."""
        return self.spec.on_blocks(name) if self.spec.is_partition(name) else ()

    def step(self, name: str, without: Iterable[str] = ()) -> Step | None:
        step = self.unchecked_step(name, without)
        return step if step and not second_opinion(step.theorem).objection else None

    def unchecked_step(self, name: str, without: Iterable[str]) -> Step | None:
        """Before the second checker has seen it."""
        return self._step(name, self.spec.in_order(without))

    def by_clusters(self, name: str, without: Iterable[str]) -> Step | None:
        """The same conditional, with its weights spelled as those of the labels alone times a predictive density."""
        return self.prover.guarded(lambda: self._of_clusters(name, self.spec.in_order(without), ""))

    def collapsed(self, without: Iterable[str]) -> Collapse | None:
        return self._collapsed(self.spec.in_order(without))

    def proved(self, says: Claim, claim: str = "") -> Outcome:
        return self.prover.prove(claim or f"derived.{type(says).__name__.lower()}", says)

    def _find_step(self, name: str, without: tuple[str, ...]) -> Step | None:
        failures: list = []
        claim = f"conditional.{name}" if without == self.usual_without(name) else ""
        find = self._seating if self.spec.is_partition(name) else self._entry
        is_of_vectors = bool(parameters_with(self.spec, without))
        step = None if is_of_vectors else self.prover.guarded(lambda: find(name, without, claim, failures), failures)
        if step is None and without:
            step = self.prover.guarded(lambda: self._of_clusters(name, without, claim), failures)
        if step is None:
            self.failures[name, without] = str(failures[0]) if failures else "no proof was found"
        return step

    def _theorem(self, says: Claim, claim: str, failures: list) -> Theorem | None:
        outcome = self.proved(says, claim)
        failures += [outcome.failure] if outcome.failure else []
        return outcome.theorem

    def _entry(self, name: str, without: tuple[str, ...], claim: str, failures: list) -> EntryStep | None:
        """With its constant if that is found and proved, else as a kernel; at worst, as all factors that mention it."""
        setting, variable = self.prover.model.setting, self.spec[name]
        indices, bound = variable.unit_indices, parted(setting, self.prover.marginal(without)[1], name)[1]
        find = sliced if variable.shape == "scalar" else sliced_whole
        found = self.prover.guarded(lambda: find(setting, bound, name), failures)
        law = found.law if found else None
        candidates: list[tuple[Term, Term | None]] = [(found.kernel, None)] if found else []
        if found and law and (law.name == "categorical" or has_sign(setting, law.constant, s.POSITIVE)):
            candidates.insert(0, (found.kernel, law.constant))
        for number, (kernel, constant) in enumerate([*candidates, (bound, None)]):
            kernel, constant = p.numbered(kernel, indices), constant and p.numbered(constant, indices)
            is_exact = constant is not None and law is not None and law.name != "categorical"
            density = t.div(kernel, constant) if constant and is_exact else kernel
            if theorem := self._theorem(Conditional(name, indices, density, without, not is_exact), claim, failures):
                if constant is None and variable.labels:
                    label = p.fresh(variable.labels, kernel, *indices)
                    constant = p.total(label, _at_value(kernel, name, indices, label))
                parameters = {
                    key: p.numbered(term, variable.indices) for key, term in (law and law.parameters or {}).items()
                }
                named = StandardLaw(law.name, parameters) if law and law.name and constant and not number else None
                sums = statistics([*parameters.values(), kernel], p.item(name, *variable.indices))
                step = EntryStep(name, indices, without, t.factors(bound), kernel, constant, named, sums, theorem)
                return replace(step, masses=_masses(variable, kernel, constant))
        return None

    def _seating(self, name: str, without: tuple[str, ...], claim: str, failures: list) -> SeatingStep | None:
        setting, variable = self.prover.model.setting, self.spec[name]
        item, block = variable.indices[0], p.index(variable.labels)
        says = Seating(name, item, block, t.ONE, t.ONE, without)
        seat, bound = seat_of(self.prover.model, says), parted(setting, self.prover.marginal(without)[1], name)[1]
        old, new = (p.numbered(each, (item, block)) for each in seating_weights(seat, bound, block))
        theorem = self._theorem(replace(says, old=old, new=new), claim, failures)
        if theorem is None:
            return None
        own = parted(setting, self.spec.law_of(name).density, name)[1]
        is_plain = not set(self.spec.reads(own)) & {*without, *seat.carried}
        prior = seating_weights(replace(seat, carried=()), own, block) if is_plain else (t.ONE, t.ONE)
        others = t.mul(*(factor for factor in t.factors(bound) if factor not in t.factors(own)))
        marginal = _of_one_block(others, block) if without and not seat.carried else None
        sums = statistics([old, new], t.ZERO)
        return SeatingStep(name, item, block, without, t.factors(bound), old, new, *prior, marginal, sums, theorem)

    def _of_clusters(self, name: str, without: tuple[str, ...], claim: str) -> Step | None:
        """Through a conjugate pair. One of its parameters without the others is drawn together with them."""
        spec, variable = self.spec, self.spec[name]
        names = parameters_with(spec, without) or tuple(
            each for each in without if spec[each].plates == (variable.labels,)
        )
        clusters, indices = Clusters(spec, names), variable.unit_indices
        factors = tuple(spec.laws[role].density for role in clusters.roles)
        if name in names:
            together = tuple(each for each in names if each != name)
            says: Claim = Conditional(name, indices, t.ONE, together=together)
            own = None
        else:
            own = deriving(clusters.others, self.seconds).unchecked_step(name, set(without) - set(names))
            if own is None:
                return None
            own_says = cast("JointStatement", own.theorem.statement).says
            says = replace(cast("Conditional | Seating", own_says), without=without)
        rule, update = by_conjugacy(clusters, says)
        rule = replace(rule, inside=cast("Any", own.theorem.rule) if own else None)
        says = rule.formula_for(clusters, update)
        theorem = Outcome(self.prover.certificate(claim or "derived.clusters", replace(rule, says=says))).theorem
        if theorem is None or (name in names and set(without) != set(together)):
            return None
        if isinstance(own, SeatingStep) and isinstance(says, Seating):
            each = t.div(*(clusters.after(rule.constant, update, block) for block in (None, (says.block,))))
            found: dict[str, Any] = {
                "old": says.old,
                "new": says.new,
                "statistics": statistics([says.old], t.ZERO),
                "block_marginal": each,
            }
            return replace(own, without=without, factors=(*own.factors, *factors), theorem=theorem, **found)
        assert isinstance(says, Conditional) and not isinstance(own, SeatingStep)
        sums = statistics([says.density], p.item(name, *indices))
        if own is None:
            values = {each: clusters.after(_whole(clusters.pair[each]), update, indices) for each in update}
            law = StandardLaw("conjugate", values)
            return EntryStep(name, indices, (), factors, says.density, t.ONE, law, sums, theorem, together)
        label = p.fresh(variable.labels, says.density, *indices)
        constant = p.total(label, _at_value(says.density, name, indices, label))
        return EntryStep(
            name, indices, without, (*own.factors, *factors), says.density, constant, own.law, sums, theorem
        )

    def _clusters_integrated(self, names: tuple[str, ...]) -> Term:
        clusters = Clusters(self.spec, names)
        rule, update = by_conjugacy(clusters, Marginal(names, t.ONE))
        return cast("Marginal", rule.formula_for(clusters, update)).density

    def marginal(self, without: tuple[str, ...]) -> Term | None:
        is_of_vectors = parameters_with(self.spec, without)
        if not is_of_vectors and (found := self.prover.guarded(lambda: self.prover.marginal(without)[1])):
            return p.numbered(tidy(found))
        is_plated = all(self.spec[name].plates for name in self.spec.observed)
        are_clusters = is_of_vectors or any(
            set(without) == set(law.drawn) for law in self.spec.laws.values() if law.drawn[1:]
        )
        return self.prover.guarded(lambda: self._clusters_integrated(without)) if is_plated and are_clusters else None

    def _find_collapse(self, without: tuple[str, ...]) -> Collapse | None:
        density, theorem = self.marginal(without), None
        if density and without:
            theorem = self.proved(Marginal(without, density)).theorem
        if density is None or (without and (theorem is None or second_opinion(theorem).objection)):
            return None
        left = [name for name in self.spec.latent if name not in without]
        return Collapse(without, density, {name: step for name in left if (step := self.step(name, without))}, theorem)

    def _find_collapsible(self) -> tuple[tuple[str, ...], ...]:
        """Each real or count variable alone, and then with as many of the others as can follow it."""
        names = [name for name in reversed(self.spec.latent) if not is_finite(self.spec[name])]
        found: dict[tuple[str, ...], tuple[str, ...]] = {}
        if (vectors := parameters_with(self.spec, names)) and self.marginal(vectors):
            scalars = deriving(Clusters(self.spec, vectors).others, self.seconds).collapsible()
            with_scalars = [self.spec.in_order([*vectors, *each]) for each in scalars]
            labels = [name for name in self.spec.latent if self.spec[name].labels]
            found = {each: each for each in (vectors, *with_scalars) if all(self.step(name, each) for name in labels)}
            names = [name for name in names if name not in vectors]
        for first in (name for name in names if self.marginal((name,))):
            chosen: tuple[str, ...] = (first,)
            found[chosen] = chosen
            for other in names:
                wider = self.spec.in_order([*chosen, other])
                if wider != chosen and len(wider) < len(self.spec.latent) and self.marginal(wider):
                    chosen = found[wider] = wider
        return tuple(sorted((each for each in found if len(each) < len(self.spec.latent)), key=len))

    def _find_partition_law(self, name: str) -> PartitionLaw | None:
        law = self.spec.law_of(name)
        used = self.spec.closure([*self.spec.reads(law.density), *law.drawn])
        plates = tuple(plate for plate in self.spec.plates if not plate.partition or plate.partition in used)
        spec = JointSpec(self.spec.system, tuple(self.spec[each] for each in used), by_role([law]), plates=plates)
        alone = deriving(spec, self.seconds)
        step = alone.step(name, alone.usual_without(name))
        if not isinstance(step, SeatingStep):
            return None
        says = Seating(name, step.item, step.block, step.old, step.new, step.without)
        seat, weights = seat_of(alone.prover.model, says), t.add(p.total(step.block, step.old), step.new)
        total = alone.prover.guarded(lambda: shortest(seat.setting, weights)) or weights
        mean = alone.mean(p.extent(spec[name].labels))
        theorem = alone.proved(Expectation(p.extent(spec[name].labels), mean)).theorem if mean else None
        if theorem is None or second_opinion(theorem).objection:
            return PartitionLaw(step, total)
        return PartitionLaw(step, total, mean, theorem)

    def mean(self, formula: Term) -> Term | None:
        setting = self.prover.model.setting
        return self.prover.guarded(lambda: shortest(setting, self.prover.summands(formula, self.spec.drawn)[1]))


deriving = lru_cache(maxsize=16)(Deriving)


def _whole(variable: Variable) -> Term:
    return t.column(variable.term) if variable.shape == "vector" else variable.term


def _at_value(kernel: Term, name: str, indices: tuple[Term, ...], value: Term) -> Term:
    def entry(subscripts: tuple[Term, ...]) -> Term:
        return t.if_else(p.same(subscripts, indices), value, p.item(name, *subscripts))

    return tidy(p.with_entries(kernel, name, entry, value, *indices))


def _masses(variable: JointVariable, kernel: Term, constant: Term | None) -> Masses | None:
    if not variable.domain.atoms or constant is None:
        return None
    entry = p.item(variable.name, *variable.indices)
    atoms = {point: tidy(t.replace(kernel, {entry: point})) for point in variable.domain.points}
    return Masses(atoms, p.numbered(tidy(t.sub(constant, t.add(*atoms.values()))), variable.indices))


def _of_one_block(formula: Term, block: Term) -> Term:
    """What one block contributes to the products over the blocks and over the items of a formula."""
    parts = []
    for factor in factors_of(formula, taken=[block]):
        if factor.folds and factor.folds[0].plate == p.plate_of(block):
            parts.append(p.at(under(factor.folds[1:], factor.body, "prod_over"), factor.folds[0].index, block))
        elif factor.base != t.exp(t.ONE) and p.extent(p.plate_of(block)) in t.factors(factor.exponent):
            parts.append(t.replace(factor.term, {p.extent(p.plate_of(block)): t.ONE}))
    return p.numbered(tidy(t.mul(*parts)), [block])


def statistics(formulas: Iterable[Term], entry: Term) -> tuple[Statistic, ...]:
    """The outermost sums that are free of the entry. Counts are named n, and other sums S."""
    sums: dict[Term, bool] = {}

    def visit(term: Term) -> None:
        fold = p.as_fold(term)
        if fold and fold.kind == "sum_over" and entry not in t.walk(fold.body):
            while inner := p.as_fold(fold.body):
                fold = inner
            sums[term] = is_condition(fold.body)
        else:
            for part in t.children(term):
                visit(part)

    for formula in formulas:
        visit(formula)
    found = []
    for term, is_count in sums.items():
        alike = [each for each in sums if sums[each] == is_count]
        name = ("n" if is_count else "S") + (f"{alike.index(term) + 1}" if len(alike) > 1 else "")
        found.append(Statistic(name, tuple(sorted(p.free_indices(term))), term, is_count))
    return tuple(found)
