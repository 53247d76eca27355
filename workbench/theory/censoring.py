"""Censored observations (Sec. 4.4): whether the posterior stays in the prior's family, and by which update."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product

from workbench.algebra.factorising import by_coordinate
from workbench.kernel.claims.update_witnesses import NoSupport, SeparatingSum
from workbench.kernel.claims.updates import Conjugate
from workbench.kernel.failures import Unable
from workbench.prover.attempts import safely
from workbench.prover.refuting import no_update_witnesses
from workbench.prover.search import Prover, Rules
from workbench.rules.limits.masking import LeavesTheFamily, Masked, UnseenIsDeleted, masked
from workbench.theory.obligations import Obligation
from workbench.theory.searching import TRIALS, search

CLAIM = "censored.conjugate"


def censored(prover: Prover) -> Iterator[Obligation]:
    """`censored.conjugate` and, if that holds, `censored.projective`."""
    outcome = search(prover, CLAIM, _by_a_mask(prover), _witnesses(prover))
    yield Obligation.of(CLAIM, outcome)
    rule = outcome.certificate and outcome.certificate.rule
    if isinstance(rule, Masked) and isinstance(rule.in_masked, Conjugate):
        square = replace(rule, in_masked=UnseenIsDeleted(mask=rule.mask, conjugate=rule.in_masked))
        yield Obligation.of("censored.projective", search(prover, "censored.projective", [square]))


def _by_a_mask(prover: Prover) -> Rules:
    spec, mass = prover.spec, prover.likelihood_mass()
    drawn = {*spec.laws["likelihood"].drawn, *spec.laws["prior"].drawn}
    outside, each = by_coordinate(spec, prover.density("likelihood") or spec.laws["likelihood"].density, drawn)
    mask = next(name for primes in count() if not spec.in_order([name := "seen" + "_" * primes]))
    if found := prover.about(masked(spec, each, mask)).prove("update.conjugate"):
        yield Masked(outside=outside, each=each, mask=mask, in_masked=found.rule, mass=mass)
    raise Unable("no update was found for censored observations, and no witness against one")


def _witnesses(prover: Prover) -> Rules:
    mass = prover.likelihood_mass()
    for trial, size in product(range(TRIALS), (3, 2)):
        for test in safely(no_update_witnesses(prover.spec, size, trial), []):
            if isinstance(test, NoSupport | SeparatingSum):
                yield LeavesTheFamily(test=test, mass=mass)
