"""The search for a verdict on one claim: a proof for every size, else a witness, else a proof for a few sizes."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any

from workbench.kernel.analysis.integrals import TOO_DEEP
from workbench.kernel.claims.projection import step_of
from workbench.kernel.claims.witnesses import WRITTEN_OUT
from workbench.kernel.errors import OutOfTime, Unable, time_limit
from workbench.kernel.goals import Theorem, establish
from workbench.prover import refuting
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES, Method, safely
from workbench.prover.constants import constants, step_factor
from workbench.prover.convexity import jensen_advice
from workbench.prover.masses import masses, orders_of
from workbench.prover.squares import squares
from workbench.prover.updates import derive_update
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

SECONDS = 3.0  # of processor time, for each stage of each claim
BOUNDS = (2, 3, 4, 6)


@dataclass(frozen=True)
class Outcome:
    """A theorem if there is one, and what stopped the first attempt at a proof for every size, if something did."""

    theorem: Theorem | None
    failure: Unable | None = None

    @property
    def verdict(self) -> str:
        return self.theorem.verdict if self.theorem else "unknown"


class Prover:
    """Decides the claims of one model, each once."""

    def __init__(self, spec: Spec, seconds: float = SECONDS) -> None:
        self.spec, self.seconds = spec, seconds
        self._spent = 0.0
        self._lemmas: dict[Any, Any] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._constants: dict[str, Theorem | None] = {}

    def decide(self, claim: str) -> Outcome:
        if claim not in self._outcomes:
            failures: list[Unable] = []
            proofs = self._proofs(claim, {})
            witnesses = self._witnesses(claim)
            stages = (islice(proofs, 2), islice(witnesses, 10), proofs, witnesses, self._large_witnesses(claim))
            theorem = next(filter(None, (self.first(claim, stage, failures) for stage in stages)), None)
            theorem = self._smallest(theorem) if theorem else self._bounded(claim)
            self._outcomes[claim] = Outcome(theorem, failures[0] if failures else None)
        return self._outcomes[claim]

    def prove(self, claim: str, attempts: int | None = None) -> Theorem | None:
        """A proof for every size, with no search for witnesses."""
        return self.first(claim, islice(self._proofs(claim, {}), attempts), [])

    def about(self, spec: Spec) -> "Prover":
        """For another model, on coordinates, with the same time for each stage."""
        return Prover(spec, self.seconds)

    def finding(self, theorem: Theorem) -> str:
        """What a theorem says besides its verdict, where the rules of a further system have words for it."""
        return ""

    def own_witnesses(self, claim: str) -> Iterator[Method]:
        """Against a hypothesis of the limit theorems, where a further system has rules of its own for it."""
        return iter(())

    def first(self, claim: str, methods: Iterable[Method], failures: list[Unable]) -> Theorem | None:
        """The theorem of the first method that the kernel accepts in time."""
        start = time.thread_time()
        try:
            with time_limit(self._allowance):
                return next(
                    filter(None, (self._try(claim, method, failures) for method in safely(methods, failures))), None
                )
        except OutOfTime:
            failures.append(Unable(f"the search took more than {self.seconds:g} seconds"))
            return None
        finally:
            self._spent += time.thread_time() - start

    @property
    def _allowance(self) -> float:
        """A model that has used eight stages' time gets little for each further stage."""
        return self.seconds if self._spent < 8 * self.seconds else self.seconds / 6

    def _try(self, claim: str, method: Method, failures: list[Unable]) -> Theorem | None:
        for numeric in (False, True):
            search = Search(numeric)
            try:
                return establish(self.spec, claim, method, search, self._lemmas)
            except FAILURES as failure:
                if "kind" not in method:
                    failures.append(
                        failure if isinstance(failure, Unable) else Unable(f"the search failed: {failure!r}")
                    )
                search.left_open |= str(failure) == TOO_DEEP
            if "kind" not in method or not search.left_open:
                break
        return None

    def _bounded(self, claim: str) -> Theorem | None:
        """The largest bound that can be shown, if the smallest can."""
        best = None
        with time_limit(self._allowance):
            for bound in BOUNDS if self.spec.system != "None" else ():
                theorem = self.first(claim, self._proofs(claim, {"up_to": bound}), [])
                if theorem is None:
                    break
                best = theorem
        return best

    def _smallest(self, theorem: Theorem) -> Theorem:
        """Bisect for the least size at which a large witness's values still refute."""
        low = WRITTEN_OUT + 2
        while theorem.method.get("kind") == "negative" and theorem.method["size"] > low + 1:
            middle = (low + theorem.method["size"]) // 2
            smaller = self.first(theorem.claim, [{**theorem.method, "size": middle}], [])
            theorem, low = smaller or theorem, low if smaller else middle
        return theorem

    def with_constant(self, role: str) -> Theorem | None:
        """That a `normalize=True` density over a closed-form constant has mass 1."""
        if role not in self._constants:
            methods = (
                {**method, "constant": constant}
                for constant in constants(self.spec, role)
                for method in masses(self, role, t.div(self.spec.laws[role].density, constant), True)
            )
            self._constants[role] = self.first(f"{role}.normalized", methods, [])
        return self._constants[role]

    def density(self, role: str) -> Term | None:
        """With its constant, if that has a closed form."""
        law = self.spec.laws[role]
        if not law.normalize:
            return law.density
        theorem = self.with_constant(role)
        return t.div(law.density, theorem.method["constant"]) if theorem else None

    @cached_property
    def derived_update(self) -> dict[str, Term] | None:
        """A proposal, not yet proved."""
        likelihood = self.density("likelihood")
        try:
            return likelihood and derive_update(self.spec, likelihood)  # type: ignore[return-value]
        except FAILURES:
            return None

    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        role, _, property_ = claim.partition(".")
        if role == "update":
            yield from self._update_proofs(property_, sizes)
            return
        law = self.spec.laws[role]
        if property_ == "normalized":
            methods = orders_of(self.spec, role) if sizes else masses(self, role, law.density, not law.normalize)
            yield from ({**method, **sizes} for method in safely(methods, []))
            if law.normalize and not sizes and (theorem := self.with_constant(role)):
                yield dict(theorem.method)
        elif not law.normalize:
            yield from ({**order, **sizes} for order in orders_of(self.spec, role))
        else:
            mass = self._mass(role, sizes)
            yield from ({"mass": mass, **order, **sizes} for order in orders_of(self.spec, role))
            with suppress(Unable):
                yield {"mass": mass, "factor": step_factor(self.spec, role, step_of(self.spec)), **sizes}
            if theorem := self.with_constant(role):
                yield {"mass": dict(theorem.method), "constant": theorem.method["constant"], **sizes}

    def _mass(self, role: str, sizes: Method) -> Method:
        outcome = self.decide(f"{role}.normalized")
        if outcome.theorem is None or outcome.verdict == "refuted" or (outcome.verdict == "bounded" and not sizes):
            raise Unable(f"the {role} was not shown to have finite, positive mass")
        return {**outcome.theorem.method, **(sizes if outcome.verdict == "bounded" else {})}

    def _update_proofs(self, property_: str, sizes: Method) -> Iterator[Method]:
        claimed = self.spec.update
        if property_ == "projective":
            conjugate = self.decide("update.conjugate").theorem
            if conjugate and conjugate.verdict != "refuted":
                yield {"update": conjugate.method["update"], "conjugate": dict(conjugate.method), **sizes}
            yield from [{"update": claimed, **sizes}] if claimed is not None else []
            return
        method = dict(sizes)
        if self.spec.laws["likelihood"].normalize:
            theorem = self.with_constant("likelihood")
            if theorem is None:
                raise Unable("the likelihood's normalising constant has no closed form")
            method["mass"] = dict(theorem.method)
        yield from ({**proposal, **method} for proposal in self._updates())
        for proposal in self._updates():
            advice = squares(self.spec, proposal["update"])
            yield from [{**proposal, **method, "squares": advice}] if advice else []
        yield from ({**proposal, **method, "prior": self._mass("prior", sizes)} for proposal in self._updates())
        raise Unable("no update was found that keeps the posterior in the prior's family")

    def _updates(self) -> Iterator[Method]:
        """The claimed one, and then the derived one."""

        def proposing(update: dict[str, Term]) -> Method:
            advice = jensen_advice(self.spec, update)
            return {"update": update} | ({"jensen": advice} if advice else {})

        if self.spec.update is not None:
            yield proposing(self.spec.update)
        if self.derived_update not in (None, self.spec.update):
            yield proposing(self.derived_update or {})

    def _witnesses(self, claim: str) -> Iterator[Method]:
        spec, (role, _, property_) = self.spec, claim.partition(".")
        propose: Callable[[int, int], Iterable[Method]]
        if claim == "update.projective":
            conjugate = self.decide("update.conjugate").theorem
            if spec.update is None and not (conjugate and conjugate.verdict == "proved"):
                return
            proof = {"conjugate": dict(conjugate.method)} if conjugate and spec.update is None else {}
            update = proof["conjugate"]["update"] if proof else spec.update

            def propose(size: int, trial: int) -> Iterable[Method]:
                return ({**method, **proof} for method in refuting.square_witnesses(spec, update, size, trial))

        elif role == "update":
            search = refuting.no_update_witnesses if spec.update is None else refuting.claimed_update_witnesses
            propose = lambda size, trial: search(spec, size, trial)  # noqa: E731
        else:
            kinds = ("marginal",) if property_ == "projective" else ("negative", "mass")
            propose = lambda size, trial: self._law_witnesses(role, kinds, size, trial)  # noqa: E731
        tried: list[Method] = []
        for size, trial in refuting.schedule(spec, 2 if property_ == "projective" else 1):
            for method in (method for method in safely(propose(size, trial), []) if method not in tried):
                tried.append(method)
                yield method

    def _law_witnesses(self, role: str, kinds: Iterable[str], size: int, trial: int) -> Iterator[Method]:
        orders = orders_of(self.spec, role)
        for kind in ("mass ratio" if kind == "mass" and size > 3 and trial % 2 == 0 else kind for kind in kinds):
            yield {**refuting.law_witness(self.spec, role, kind, size, trial), **orders[trial % len(orders)]}

    def _large_witnesses(self, claim: str) -> Iterator[Method]:
        role, _, property_ = claim.partition(".")
        if claim == "update.conjugate" and self.spec.update is not None:
            for repeat, trial in product(refuting.large_counts(self.spec), (0, 2)):
                witnesses = safely(refuting.claimed_update_witnesses(self.spec, 1, trial), [])
                yield from ({**method, "repeat": repeat} for method in witnesses)
        kinds = ("marginal",) if property_ == "projective" else ("mass ratio", "negative")
        for size in refuting.large_sizes(self.spec) if role != "update" else ():
            for trial in (*range(5), *range(7, 32, 4)):
                yield from safely(self._law_witnesses(role, kinds, size, trial), [])
