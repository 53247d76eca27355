"""The square (4.3). It holds just if the data that a projection drops say nothing of the parameter that it keeps."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, product

from workbench.kernel.claims.updates import uses_matrices
from workbench.kernel.lemmas.layouts import head_length
from workbench.prover.attempts import Method
from workbench.prover.points import Point
from workbench.prover.search import Prover
from workbench.prover.systems.search import prover_for
from workbench.rules.limits.hypotheses import coarser, witness_tail
from workbench.theory.obligations import Obligation
from workbench.theory.searching import TRIALS, TWO_STEPS, constant_method, search, told

CLAIM = "posterior.commutes"
_SQUARE = ("update.conjugate", "update.projective")


def posterior(prover: Prover, known: Mapping[str, Obligation]) -> Obligation:
    model, verdicts = known["limit.marginals"], [known[claim].verdict for claim in _SQUARE]
    says = "projecting the posterior gives the posterior of the projected data"
    if verdicts == ["proved", "proved"] or model.verdict != "proved":
        hypotheses = [model, *(known[claim] for claim in _SQUARE if model.verdict == "proved")]
        return Obligation.citing(CLAIM, "(4.3), from (6.3) for a conjugate, projective prior", says, *hypotheses)
    witnesses, doubtful = _witnesses(prover), verdicts[1] == "refuted" or uses_matrices(prover.spec)
    outcome = search(
        prover, CLAIM, islice(witnesses, 6 * doubtful), _proofs(prover), prover.own_witnesses(CLAIM), witnesses
    )
    if outcome.theorem is None and verdicts[0] == "refuted":
        return Obligation(CLAIM, "inapplicable", "update.conjugate is refuted", rests_on=_SQUARE[:1])
    denial = "the odds of point 1 to point 2 differ between the projected posterior and that of the projected data"
    denial = (outcome.theorem and prover.finding(outcome.theorem)) or denial
    return replace(told(CLAIM, outcome, says, denial), rests_on=(model.id,))


def _proofs(prover: Prover) -> Iterator[Method]:
    yield {"by": "independence", **constant_method(prover)}
    prior, conjugate = (prover.decide(claim).theorem for claim in ("prior.projective", "update.conjugate"))
    if prover.spec.update is not None:  # the true update may commute where the claimed one does not
        conjugate = prover_for(replace(prover.spec, update=None), prover.seconds).prove("update.conjugate") or conjugate
    if prior and conjugate and conjugate.verdict == "proved":
        for how in ("update", "one law"):
            yield {"by": how, "prior": dict(prior.method), "conjugate": dict(conjugate.method)}


def _witnesses(prover: Prover) -> Iterator[Method]:
    spec, constant = prover.spec, constant_method(prover)
    data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    first = max(2 + any(spec[name].domain.total for name in latent), *(spec[name].start + 1 for name in latent))
    places = [{"size": size} for size in range(first, max(first, head_length(spec) + 1) + 2)]
    for trial, place in chain(product(range(3), places[:1]), product(range(3, TRIALS), [*places, TWO_STEPS])):
        point = Point(spec, place["size"], trial, witness_tail(spec, place))
        view = point.draw(point.reader, [variable.name for variable in spec.variables], drawn=data + latent)
        for tag in ("value 1", "value 2"):
            point.draw(coarser(view, place), latent, tag, latent)
            point.trial += 3
        yield {"kind": "posteriors", **place, "point": point.pairs(), **constant}
