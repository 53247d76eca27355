"""The search for a certificate of one claim: a proof for every size, else a witness, else a proof for a few sizes."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, product

from workbench.kernel.analysis.integrals import TOO_DEEP
from workbench.kernel.claims.law_witnesses import LawWitness, MassChanges, NegativeDensity, WrongMarginal, WrongMass
from workbench.kernel.claims.masses import MassRule, Projective, WholeMass
from workbench.kernel.claims.projection import step_of
from workbench.kernel.claims.updates import Conjugate, Respelled, UpdateCommutes
from workbench.kernel.claims.witnesses import WRITTEN_OUT
from workbench.kernel.failures import OutOfTime, Unable, time_limit
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, AnyRule, Refutation, role_of
from workbench.kernel.theorems import Certificate
from workbench.prover import refuting
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES, Outcome, attempt, reporting_faults, safely
from workbench.prover.constants import constants, step_factor
from workbench.prover.convexity import jensen_hints
from workbench.prover.mass_rules import mass_rules, orders_of
from workbench.prover.sums_of_squares import squares
from workbench.prover.update_matching import derive_update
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

    def __init__(self, spec: Spec, seconds: float = SECONDS) -> None:
        self.spec, self.seconds = spec, seconds
        self._spent = 0.0
        self._lemmas: dict = {}
        self._outcomes: dict[str, Outcome] = {}
        self._constants: dict[str, Certificate | None] = {}

    def decide(self, claim: str) -> Outcome:
        """The quickest proofs and witnesses are tried first, and then the others."""
        if claim not in self._outcomes:
            failures: list[Unable] = []
            proofs, witnesses = self.proofs(claim, EVERY_SIZE), self._witnesses(claim)
            stages = (islice(proofs, 2), islice(witnesses, 10), proofs, witnesses, self._large_witnesses(claim))
            found = next(filter(None, (self.first(claim, stage, failures) for stage in stages)), None)
            found = self._smallest(found) if found else self._bounded(claim)
            self._outcomes[claim] = Outcome(found, failures[0] if failures else None)
        return self._outcomes[claim]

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

    def own_witnesses(self, claim: str) -> Rules:
        """Witnesses against a hypothesis of the limit theorems, where a further system has rules of its own for it."""
        return iter(())

    def first(self, claim: str, rules: Iterable[AnyRule], failures: list[Unable]) -> Certificate | None:
        """The certificate of the first rule that the kernel accepts in time."""
        start = time.thread_time()
        try:
            with time_limit(self._allowance), reporting_faults():
                return next(filter(None, (self._try(claim, rule, failures) for rule in safely(rules, failures))), None)
        except OutOfTime:
            failures.append(Unable(f"the search took more than {self.seconds:g} seconds"))
        finally:
            self._spent += time.thread_time() - start
        return None

    @property
    def _allowance(self) -> float:
        """A model that has used eight stages' time gets little for each further stage."""
        return self.seconds if self._spent < 8 * self.seconds else self.seconds / 6

    def _try(self, claim: str, rule: AnyRule, failures: list[Unable]) -> Certificate | None:
        """A witness whose integral is not in the table is tried again, with that integral enclosed in balls."""
        rule, refutes = self.embed(claim, rule), any(rule.parts(Refutation))
        for numeric in (False, True):
            search = Search(numeric)
            try:
                return attempt(self.spec, claim, rule, search, self._lemmas)
            except FAILURES as failure:
                if not refutes:
                    failures.append(failure if isinstance(failure, Unable) else Unable(f"the search failed: {failure}"))
                search.left_open |= str(failure) == TOO_DEEP
            if not refutes or not search.left_open:
                break
        return None

    def _bounded(self, claim: str) -> Certificate | None:
        """The largest bound that can be shown, if the smallest can."""
        best = None
        with time_limit(self._allowance):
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
        yield from safely(mass_rules(self, role, law.density, not law.normalize), [])
        if law.normalize and (found := self.with_constant(role)):
            yield found.rule

    def _step_proofs(self, role: str, sizes: Sizes) -> Rules:
        mass = self._finite_mass(role, sizes) if self.spec.laws[role].normalize else None
        yield from (Projective(mass=mass, order=order, sizes=sizes) for order in orders_of(self.spec, role))
        if mass is not None:
            with suppress(Unable):
                yield Projective(mass=mass, factor=step_factor(self.spec, role, step_of(self.spec)), sizes=sizes)
            if found := self.with_constant(role):
                yield Projective(mass=found.rule, constant=found.statement.constant, sizes=sizes)

    def _finite_mass(self, role: str, sizes: Sizes) -> AnyRule:
        found = self.proved(f"{role}.normalized", sizes)
        if found is None:
            raise Unable(f"the {role} was not shown to have finite, positive mass")
        return replace(found.rule, sizes=sizes) if isinstance(found.rule, WholeMass) else found.rule

    def _conjugacy_proofs(self, sizes: Sizes) -> Rules:
        mass = self.likelihood_mass()

        def plain() -> Iterator[Conjugate]:
            for update in self._updates():
                yield Conjugate(update=update, mass=mass, hints=jensen_hints(self.spec, update), sizes=sizes)

        if sizes == EVERY_SIZE and draws_atoms(self.spec, "prior"):  # the atoms would make too many classes
            yield from (CoordinateByCoordinate(update=u) for u in self._updates() if is_coordinatewise(self.spec, u))
        yield from plain()
        for rule in plain():
            if hints := [Respelled(formula=formula) for formula in squares(self.spec, rule.update)]:
                yield replace(rule, hints=(*rule.hints, *hints))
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
            yield UpdateCommutes(update=rule.update, conjugate=rule if claimed is None else None, sizes=sizes)
        if claimed is not None:
            yield UpdateCommutes(update=claimed, sizes=sizes)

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
