"""Censored observations (Sec. 4.4): whether the posterior stays in the prior's family, and by which update."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product

from workbench.kernel.claims.products import check_independent
from workbench.kernel.claims.projection import step_of
from workbench.kernel.errors import Unable
from workbench.language.rendering import Renderer
from workbench.prover.attempts import FAILURES, Method
from workbench.prover.refuting import no_update_witnesses
from workbench.prover.search import Outcome, Prover
from workbench.prover.spelling import by_coordinate
from workbench.rules.limits.marginals import local
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.theory.obligations import Obligation
from workbench.theory.searching import TRIALS, constant_method, search, told

_STAYS = "the posterior is in the prior's family, at any index above those of the observations"
_LEAVES = "after an observation at a coarser index, the posterior is no member of the prior's family"
_SQUARE = "the censored update commutes with deleting a coordinate that no observation sees"


def censored(prover: Prover) -> tuple[list[Obligation], list[str]]:
    """`censored.conjugate` and, if that holds, `censored.projective`; and a note with the update."""
    try:
        masked = Prover(with_mask(prover), prover.seconds)
        conjugate = masked.prove("update.conjugate")
        failure = Unable("no update was found for censored observations, and no witness against one")
    except FAILURES as error:
        conjugate, failure = None, Unable(str(error))
    if conjugate is None:
        witness = search(prover, "censored.conjugate", _witnesses(prover)).theorem
        return [told("censored.conjugate", Outcome(witness, failure), _STAYS, _LEAVES)], []
    mask = masked.spec.variables[-1].name
    square = search(masked, "censored.projective", [{"mask": mask, "conjugate": dict(conjugate.method)}])
    obligations = [told("censored.conjugate", Outcome(conjugate), _STAYS), told("censored.projective", square, _SQUARE)]
    return obligations, [_update_note(masked.spec, mask, conjugate.method["update"])]


def with_mask(prover: Prover) -> Spec:
    """The model in which each observation's factor at coordinate i counts only if a known `seen[i]` is 1."""
    spec, density = prover.spec, prover.density("likelihood")
    data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    if step_of(spec) != "delete" or density is None or any(spec[name].shape != "vector" for name in data):
        raise Unable("a censored update is derived where an observation has coordinates to leave out")
    outside, each = by_coordinate(spec, density, {*data, *latent})
    check_independent(spec, data, outside, local(each))
    if set(latent) & {*t.names(outside), *spec.closure(data)}:
        raise Unable("the likelihood is no product over the coordinates")
    taken = {variable.name for variable in spec.variables}
    name = next(name for primes in count() if (name := "seen" + "_" * primes) not in taken)
    mask = Variable(name, "vector", Domain("real", t.ZERO, t.ONE))  # fractions do no harm, and need no cases
    law = Law(data, ("prod", ("pow", each, mask.term), t.ONE, t.SIZE))
    return replace(spec, variables=(*spec.variables, mask), laws={**spec.laws, "likelihood": law}, update=None)


def _witnesses(prover: Prover) -> Iterator[Method]:
    for trial, size in product(range(TRIALS), (3, 2)):
        try:
            yield from ({**m, **constant_method(prover)} for m in no_update_witnesses(prover.spec, size, trial))
        except FAILURES:
            continue


def _update_note(spec: Spec, mask: str, update: dict[str, t.Term]) -> str:
    likelihood = spec.laws["likelihood"]
    show = Renderer(
        replace(spec, laws={**spec.laws, "likelihood": replace(likelihood, drawn=(*likelihood.drawn, mask))})
    )
    rules = [
        f"{name} -> {show(rule[1])}" if rule[0] == "entry" else f"{show(spec[name].term)} -> {show(rule)}"
        for name, rule in update.items()
    ]
    return f"With {mask}[i] = 1 where an observation has coordinate i, and else 0, the update is: {'; '.join(rules)}."
