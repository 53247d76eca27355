"""The square (4.3). It holds just if the data that a projection drops say nothing of the parameter that it keeps."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, islice, product

from workbench.kernel.claims.masses import Projective
from workbench.kernel.claims.updates import Conjugate, uses_matrices
from workbench.kernel.lemmas.layouts import head_length
from workbench.prover.points import Point
from workbench.prover.search import Prover, Rules
from workbench.prover.systems.choice import prover_for
from workbench.rules.limits.hypotheses import coarser, witness_tail
from workbench.rules.limits.projected_posteriors import DifferentOdds, IndependentStep, SameHyperparameters, SameLaw
from workbench.theory.obligations import Obligation
from workbench.theory.prose import Cause, Prose
from workbench.theory.searching import TRIALS, TWO_STEPS, search
from workbench.theory.wording import holds

CLAIM = "posterior.commutes"
_SQUARE = ("update.conjugate", "update.projective")


def posterior(prover: Prover, known: Mapping[str, Obligation]) -> Obligation:
    """The obligation, given those about the laws and the update."""
    model, (conjugate, square) = known["limit.marginals"], [known[claim].verdict for claim in _SQUARE]
    if conjugate == square == "proved" or model.verdict != "proved":
        hypotheses = [model, *(known[claim] for claim in _SQUARE if model.verdict == "proved")]
        return Obligation.citing(CLAIM, "(4.3) and (6.3)", holds(CLAIM), *hypotheses)
    witnesses, doubtful = prover.on_plain_coordinates(_witnesses), square == "refuted" or uses_matrices(prover.spec)
    stages = islice(witnesses, 6 * doubtful), _proofs(prover), prover.own_witnesses(CLAIM), witnesses
    outcome = search(prover, CLAIM, *stages)
    if outcome.certificate is None and conjugate == "refuted":
        return Obligation(CLAIM, "inapplicable", Prose(Cause(_SQUARE[0], "refuted")), rests_on=_SQUARE[:1])
    return replace(Obligation.of(CLAIM, outcome), rests_on=(model.id,))


def _proofs(prover: Prover) -> Rules:
    yield IndependentStep(mass=prover.likelihood_mass())
    prior, conjugate = prover.proved("prior.projective"), prover.proved("update.conjugate")
    if prover.spec.update is not None:  # the true update may commute where the claimed one does not
        conjugate = prover_for(replace(prover.spec, update=None), prover.seconds).prove("update.conjugate") or conjugate
    if prior and conjugate:
        for step, update in islice(zip(prior.rule.parts(Projective), conjugate.rule.parts(Conjugate), strict=False), 1):
            yield from (SameHyperparameters(prior=step, conjugate=update), SameLaw(prior=step, conjugate=update))


def _witnesses(prover: Prover) -> Rules:
    spec, mass = prover.spec, prover.likelihood_mass()
    data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    first = max(2 + any(spec[name].domain.total for name in latent), *(spec[name].start + 1 for name in latent))
    places = [(size, 1) for size in range(first, max(first, head_length(spec) + 1) + 2)]
    for trial, (size, steps) in chain(product(range(3), places[:1]), product(range(3, TRIALS), [*places, TWO_STEPS])):
        point = Point(spec, size, trial, witness_tail(spec, size, steps))
        view = point.draw(point.reader, [variable.name for variable in spec.variables], drawn=data + latent)
        for tag in ("value 1", "value 2"):
            point.draw(coarser(view, steps), latent, tag, latent)
            point.trial += 3
        yield DifferentOdds(size=size, steps=steps, point=point.pairs(), mass=mass)
