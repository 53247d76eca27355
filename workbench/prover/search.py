"""The search for a certificate of one claim: a proof for every size, else a witness, else a proof for a few sizes."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice, product

from workbench.kernel.analysis.integrals import TOO_DEEP
from workbench.kernel.claims.law_witnesses import LawWitness, MassChanges, NegativeDensity, WrongMarginal, WrongMass
from workbench.kernel.claims.masses import MassRule, Projective, WholeMass
from workbench.kernel.claims.projection import step_of
from workbench.kernel.claims.updates import Conjugate, Respelled, UpdateCommutes
from workbench.kernel.claims.witnesses import WRITTEN_OUT, AtAPoint
from workbench.kernel.failures import OutOfTime, Unable, check_clock, time_limit
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, AnyRule, Refutation, role_of
from workbench.kernel.normal_form.ratios import TOO_MANY_TERMS
from workbench.kernel.theorems import Certificate
from workbench.prover import refuting
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES, Outcome, as_unable, attempt, reporting_faults, safely
from workbench.prover.budgets import Budget
from workbench.prover.canonical import with_canonical_prior
from workbench.prover.chains import backward_messages, telescoping_updates
from workbench.prover.constants import constants, step_factor
from workbench.prover.convexity import jensen_hints
from workbench.prover.log_signs import log_hints
from workbench.prover.mass_rules import mass_rules, orders_of
from workbench.prover.sums_of_squares import positive_by_induction, squares
from workbench.prover.update_matching import derive_update
from workbench.rules.rare.backward_messages import BackwardMessages
from workbench.rules.rare.composite_masses import Predictives, predictive_factor
from workbench.rules.systems.coordinatewise import CoordinateByCoordinate, is_coordinatewise
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.point_masses import draws_atoms
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, Sizes, Update, UpToSize
from workbench.syntax.terms import Term

SECONDS = 3.0  # of processor time, for each stage of each claim
BOUNDS = (2, 3, 4, 6)
Rules = Iterator[AnyRule]


class Prover:
    """Seeks a certificate for each claim of one model, once. Subclasses propose the rules of further systems."""

    wants_only_proofs = False  # whether a witness or a bounded verdict would be of no use to the caller

    def __init__(self, spec: Spec, seconds: float = SECONDS) -> None:
        self.spec, self.seconds = spec, seconds
        self._budget = Budget(seconds)
        self._lemmas: dict = {}
        self._slow: dict[str, AtAPoint] = {}  # for each claim, the smallest witness that ran out of time
        self._has_outgrown = False
        self._outcomes: dict[str, Outcome] = {}
        self._constants: dict[str, Certificate | None] = {}

    def decide(self, claim: str) -> Outcome:
        """The quickest proofs and witnesses are tried first, and then the others."""
        if claim not in self._outcomes:
            budget, failures, start = self._budget, list[Unable](), time.thread_time()
            outer, budget.overruns = budget.overruns, 0
            found = self._search(claim, failures)
            budget.overruns = outer
            budget.wasted += 0 if found and found.verdict != "bounded" else time.thread_time() - start
            self._outcomes[claim] = Outcome(found, failures[0] if failures else None)
        return self._outcomes[claim]

    def _search(self, claim: str, failures: list[Unable]) -> Certificate | None:
        """No witness is sought at a size at which the claim has been shown to hold."""
        proofs, witnesses = self.proofs(claim, EVERY_SIZE), self._witnesses(claim)
        if self.wants_only_proofs:
            return self.first(claim, proofs, failures)
        quick = 30 if claim == "update.projective" else 10  # there, one point gives a witness for each hyperparameter
        for stage in (islice(proofs, 2), self._while_small(islice(witnesses, quick)), proofs):
            if found := self.first(claim, stage, failures):
                return found
        bounded = self._bounded(claim)
        shown = bounded.finding.size if bounded and isinstance(bounded.finding, UpToSize) else 0
        larger = (rule for rule in witnesses if not isinstance(rule, AtAPoint) or rule.size > shown)
        found = self.first(claim, larger, failures, patient=True)
        found = found or self.first(claim, self._large_witnesses(claim), failures)
        return self._smallest(found) if found else bounded

    def _while_small(self, witnesses: Rules) -> Rules:
        """Once one has outgrown the polynomials, the others wait until the remaining proofs have been tried."""
        self._has_outgrown = False
        for witness in witnesses:
            yield witness
            if self._has_outgrown:
                return

    def prove(self, claim: str, attempts: int | None = None) -> Certificate | None:
        """A proof for every size, with no search for witnesses."""
        return self.first(claim, islice(self.proofs(claim, EVERY_SIZE), attempts), [])

    def proved(self, claim: str, sizes: Sizes = EVERY_SIZE) -> Certificate | None:
        """The claim's certificate, if it shows the claim at these sizes."""
        found = self.decide(claim).certificate
        match found and found.finding, sizes:
            case UpToSize(shown), UpToSize(needed) if shown >= needed:
                return found
        return found if found and found.verdict == "proved" else None

    def about(self, spec: Spec) -> "Prover":
        """A prover for another model, on plain coordinates, with the same time for each stage."""
        return Prover(spec, self.seconds)

    def embed(self, claim: str, rule: AnyRule) -> AnyRule:
        """A rule for plain coordinates, within whatever reduces this model to them."""
        return rule

    def on_plain_coordinates(self, propose: Callable[["Prover"], Rules]) -> Rules:
        """The witnesses of a search that reads only plain coordinates. Subclasses give it a special case."""
        return propose(self)

    def own_witnesses(self, claim: str) -> Rules:
        """Witnesses against a hypothesis of the limit theorems, where a further system has rules of its own for it."""
        return iter(())

    def first(
        self, claim: str, rules: Iterable[AnyRule], failures: list[Unable], patient: bool = False
    ) -> Certificate | None:
        """The certificate of the first rule that the kernel accepts in time. `patient` ends with a slow witness."""
        start, allowed = time.thread_time(), self._budget.stage
        try:
            with time_limit(allowed), reporting_faults():
                return next(filter(None, self._attempts(claim, safely(rules, failures), failures, patient)), None)
        except OutOfTime:
            self._budget.overruns += 1
            failures.append(Unable(f"the search took more than {allowed:g} seconds"))
        finally:
            self._budget.spent += time.thread_time() - start
        return None

    def _attempts(
        self, claim: str, rules: Rules, failures: list[Unable], patient: bool
    ) -> Iterator[Certificate | None]:
        """After a witness that is too slow, the smaller ones have their turn."""
        for rule in rules:
            if not isinstance(rule, AtAPoint) or not 1 + (claim in PROJECTIVE) < rule.size <= WRITTEN_OUT:
                yield self._try(claim, rule, failures)
            elif claim not in self._slow or rule.size < self._slow[claim].size:
                try:
                    with time_limit(self._budget.witness):
                        found = self._try(claim, rule, failures)
                except OutOfTime:
                    check_clock()
                    found, self._slow[claim] = None, rule
                yield found
        if patient and claim in self._slow:
            yield self._try(claim, self._slow.pop(claim), failures)

    def _try(self, claim: str, rule: AnyRule, failures: list[Unable]) -> Certificate | None:
        """A witness whose integral is not in the table is tried again, with that integral enclosed in balls."""
        rule, refutes = self.embed(claim, rule), any(rule.parts(Refutation))
        for numeric in (False, True):
            search = Search(numeric)
            try:
                return attempt(self.spec, claim, rule, search, self._lemmas)
            except FAILURES as failure:
                if not refutes:
                    failures.append(as_unable(failure))
                search.left_open |= str(failure) == TOO_DEEP
                self._has_outgrown |= str(failure) == TOO_MANY_TERMS
            if not refutes or not search.left_open:
                break
        return None

    def _bounded(self, claim: str) -> Certificate | None:
        """The largest bound that can be shown, if the smallest can."""
        best = None
        with time_limit(self._budget.stage):
            for bound in BOUNDS if system_of(self.spec).indexed else ():
                found = self.first(claim, self.proofs(claim, UpToSize(bound)), [])
                if found is None:
                    break
                best = found
        return best

    def _smallest(self, found: Certificate) -> Certificate:
        """Bisect for the least size at which a large witness's values still refute."""
        low = WRITTEN_OUT + 2
        while isinstance(found.rule, NegativeDensity) and found.rule.size > low + 1:
            middle = (low + found.rule.size) // 2
            smaller = self.first(found.statement.claim, [replace(found.rule, size=middle)], [])
            found, low = smaller or found, low if smaller else middle
        return found

    def with_constant(self, role: str) -> Certificate | None:
        """A proof that a `normalize=True` density has mass 1, once divided by a constant in closed form."""
        if role not in self._constants:
            self._constants[role] = self.first(f"{role}.normalized", self._with_constant(role), [])
        return self._constants[role]

    def _with_constant(self, role: str) -> Rules:
        for constant in constants(self.spec, role):
            density = t.div(self.spec.laws[role].density, constant)
            yield from (replace(rule, constant=constant) for rule in mass_rules(self, role, density, True))

    def density(self, role: str) -> Term | None:
        """A law's density with its constant, if that has a closed form."""
        law = self.spec.laws[role]
        if not law.normalize:
            return law.density
        found = self.with_constant(role)
        return t.div(law.density, found.statement.constant) if found and found.statement.constant else None

    def with_canonical_prior(self, density: Term) -> Spec:
        """The model with its canonical prior. `density` is the likelihood's, with its constant."""
        return with_canonical_prior(self.spec, density)

    def likelihood_mass(self) -> MassRule | None:
        """The rule on plain coordinates that gives the likelihood its constant, if it was given none."""
        if not self.spec.laws["likelihood"].normalize:
            return None
        found = self.with_constant("likelihood")
        for rule in found.rule.parts(MassRule) if found else ():
            return rule
        raise Unable("the likelihood's normalising constant has no closed form")

    @cached_property
    def derived_update(self) -> Update | None:
        """A proposal, not yet proved."""
        likelihood = self.density("likelihood")
        try:
            return derive_update(self.spec, likelihood) if likelihood else None
        except FAILURES:
            return None

    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        """The rules that may prove a claim at these sizes, the cheapest first."""
        if claim in NORMALIZED:
            return self._mass_proofs(role_of(claim), sizes)
        if claim in PROJECTIVE:
            return self._step_proofs(role_of(claim), sizes)
        return self._conjugacy_proofs(sizes) if claim == "update.conjugate" else self._square_proofs(sizes)

    def _mass_proofs(self, role: str, sizes: Sizes) -> Rules:
        law = self.spec.laws[role]
        if sizes != EVERY_SIZE:
            yield from (WholeMass(order=order, sizes=sizes) for order in orders_of(self.spec, role))
            return
        rules = safely(mass_rules(self, role, law.density, not law.normalize), [])
        yield from chain(islice(rules, 1), self._predictives(role), rules)
        if law.normalize and (found := self.with_constant(role)):
            yield found.rule

    def _step_proofs(self, role: str, sizes: Sizes) -> Rules:
        mass = self._finite_mass(role, sizes) if self.spec.laws[role].normalize else None
        yield from (Projective(mass=mass, order=order, sizes=sizes) for order in orders_of(self.spec, role))
        yield from self._predictives(role) if sizes == EVERY_SIZE else ()
        if mass is not None:
            with suppress(Unable):
                yield Projective(mass=mass, factor=step_factor(self.spec, role, step_of(self.spec)), sizes=sizes)
            if found := self.with_constant(role):
                yield Projective(mass=found.rule, constant=found.statement.constant, sizes=sizes)

    def _predictives(self, role: str) -> Rules:
        """Where the factors use earlier coordinates through a sum, which the product of them all would hide."""
        with suppress(Unable):
            if t.contains(predictive_factor(self.spec, role), "sum", "prod"):
                yield from (Predictives(order=order) for order in orders_of(self.spec, role))

    def _finite_mass(self, role: str, sizes: Sizes) -> AnyRule:
        found = self.proved(f"{role}.normalized", sizes)
        if found is None:
            raise Unable(f"the {role} was not shown to have finite, positive mass")
        return replace(found.rule, sizes=sizes) if isinstance(found.rule, WholeMass) else found.rule

    def _conjugacy_proofs(self, sizes: Sizes) -> Rules:
        mass = self.likelihood_mass()

        def plain() -> Iterator[Conjugate]:
            for update in self._updates():
                hints, positive = jensen_hints(self.spec, update), positive_by_induction(self.spec, update)
                yield Conjugate(update=update, mass=mass, hints=hints, positive=positive, sizes=sizes)

        if sizes == EVERY_SIZE and draws_atoms(self.spec, "prior"):  # the atoms would make too many classes
            yield from (CoordinateByCoordinate(update=u) for u in self._updates() if is_coordinatewise(self.spec, u))
        for telescoping in telescoping_updates(self.spec, self.density("likelihood") or t.ONE):
            yield replace(telescoping, mass=mass, sizes=sizes)
        yield from plain()
        yield from backward_messages(self.spec) if sizes == EVERY_SIZE else ()
        for rule in plain():
            if hints := [Respelled(formula=formula) for formula in squares(self.spec, rule.update)]:
                yield replace(rule, hints=(*rule.hints, *hints))
        if logs := log_hints(self.spec):
            yield from (replace(rule, hints=(*rule.hints, *logs)) for rule in plain())
        yield from (replace(rule, prior=self._finite_mass("prior", sizes)) for rule in plain())
        raise Unable("no update was found that keeps the posterior in the prior's family")

    def _updates(self) -> Iterator[Update]:
        """The claimed one, and then the derived one."""
        if self.spec.update is not None:
            yield self.spec.update
        if self.derived_update is not None and self.derived_update != self.spec.update:
            yield self.derived_update

    def _square_proofs(self, sizes: Sizes) -> Rules:
        found, claimed = self.proved("update.conjugate", sizes), self.spec.update
        for rule in islice(found.rule.parts(Conjugate), 1) if found else ():
            if not isinstance(found and found.rule, BackwardMessages):
                premise = rule if claimed is None or rule.positive else None
                yield UpdateCommutes(update=rule.update, conjugate=premise, positive=rule.positive, sizes=sizes)
                if found and rule is found.rule and rule.update == claimed:  # the next would be the same, or weaker
                    return
        if claimed is not None:
            yield UpdateCommutes(update=claimed, sizes=sizes)
        elif found is None:
            raise Unable("no update was shown to be conjugate, so there is none to project")

    def _witnesses(self, claim: str) -> Rules:
        propose, tried = self._proposer(claim), list[AnyRule]()
        for size, trial in refuting.schedule(self.spec, 2 if claim.endswith(".projective") else 1):
            for rule in (rule for rule in safely(propose(size, trial), []) if rule not in tried):
                tried.append(rule)
                yield rule

    def _proposer(self, claim: str) -> Callable[[int, int], Iterable[AnyRule]]:
        """What proposes witnesses against a claim, given a size and a trial."""
        spec = self.spec
        if claim == "update.conjugate":
            return partial(refuting.no_update_witnesses if spec.update is None else refuting.claimed_witnesses, spec)
        if claim != "update.projective":
            kinds = (WrongMarginal,) if claim in PROJECTIVE else (NegativeDensity, WrongMass)
            return partial(self._law_witnesses, role_of(claim), kinds)
        if spec.update is not None:
            return partial(refuting.square_witnesses, spec, spec.update, None)
        found = self.proved("update.conjugate")
        if found and found.statement.recursion:  # two positions are the shortest chain that has a message
            rule = Conjugate(update=found.statement.recursion.unrolled(2), sizes=UpToSize(2))
            return lambda size, trial: refuting.square_witnesses(spec, rule.update, rule, 2, trial)
        if found is None or found.statement.update is None:
            return lambda size, trial: ()
        return partial(refuting.square_witnesses, spec, found.statement.update, found.rule)

    def _law_witnesses(self, role: str, kinds: Iterable[type[LawWitness]], size: int, trial: int) -> Rules:
        orders = orders_of(self.spec, role)
        for kind in (MassChanges if kind is WrongMass and size > 3 and trial % 2 == 0 else kind for kind in kinds):
            point = refuting.law_point(self.spec, role, kind, size, trial)
            yield kind(size=size, point=point, order=orders[trial % len(orders)])

    def _large_witnesses(self, claim: str) -> Rules:
        if claim == "update.conjugate" and self.spec.update is not None:
            for repeat, trial in product(refuting.large_counts(self.spec), (0, 2)):
                witnesses = safely(refuting.claimed_witnesses(self.spec, 1, trial), [])
                yield from (replace(rule, repeat=repeat) for rule in witnesses)
        kinds = (WrongMarginal,) if claim in PROJECTIVE else (MassChanges, NegativeDensity)
        for size in refuting.large_sizes(self.spec) if role_of(claim) != "update" else ():
            for trial in (*range(5), *range(7, 32, 4)):
                yield from safely(self._law_witnesses(role_of(claim), kinds, size, trial), [])
