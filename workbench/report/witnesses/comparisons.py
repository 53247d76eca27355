"""What makes a witness against an update plain to see: the right value beside the claimed, or the posterior's formula.

The kernel evaluates these at the witness's point. They illustrate its proof, and no verdict rests on them.
"""

from collections.abc import Callable
from contextlib import suppress

from workbench.algebra.simplifying import simplified
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.update_witnesses import Posterior
from workbench.kernel.claims.updates import kernel_of, updated
from workbench.kernel.claims.witnesses import at_witness
from workbench.kernel.failures import OutOfTime, time_limit
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES
from workbench.prover.exploring import loosely
from workbench.report.formulas.nodes import Display, listed, primed_name
from workbench.report.witnesses.two_sides import Witness, exact_term
from workbench.syntax import terms as t
from workbench.syntax.statements import Update
from workbench.syntax.terms import Term

SECONDS = 1.0
LARGEST = 6  # the size up to which whole vectors are shown


def claimed_and_right(witness: Witness, right: Update) -> list[tuple[Display, Display, Display]]:
    """Each hyperparameter that either update changes, with its claimed and its right value after the observations."""
    spec, rows = witness.spec, []

    def compare(posterior: Posterior, reader: Reader) -> None:
        view, sample = posterior.sample(reader)
        claimed, true = (
            updated(view, rules, Observations(None, tuple(sample))) for rules in (spec.update or {}, right)
        )
        names = spec.in_order([*(spec.update or {}), *right])
        rows.extend([(primed_name(n), _value(witness, claimed, n), _value(witness, true, n)) for n in names])

    _evaluate(witness, compare)
    return rows if any(claimed != true for _, claimed, true in rows) else []


def _value(witness: Witness, view: View, name: str) -> Display:
    if witness.spec[name].shape == "matrix":
        whole, span = view.array(t.matrix(name)), range(len(view.explicit))
        rows = [[witness.show.tidy(exact_term(whole.number(j, k))) for k in span] for j in span]
        return ("rows", *(listed(*row) for row in rows)) if rows[1:] else rows[0][0]
    entries = [witness.show.tidy(exact_term(view.scalar(name, place))) for place in view.places(name)]
    return entries[0] if len(entries) == 1 else listed(*entries, brackets="()")


def posterior_kernel(witness: Witness) -> Display | None:
    """Prior times likelihood at the witness's observations, as a formula in the parameter."""
    spec, found = witness.spec, list[Term]()

    def multiply(posterior: Posterior, reader: Reader) -> None:
        view, sample = posterior.sample(reader)
        free = loosely(Declaring(view, posterior.latent, posterior.latent, tag="any", free=True))
        product = free.number(spec.laws["prior"].density)
        for observation in sample:
            seen = free.taking(observation, observation.rules)
            seen = projected(seen, step_of(spec)) if witness.role == "censored" else seen
            product *= seen.number(spec.laws["likelihood"].density)
        found.append(t.bottom_up(exact_term(product), lambda p: t.children(p)[0] if t.tag(p) == "copy" else p))

    if not spec.laws["likelihood"].normalize:
        _evaluate(witness, multiply)
    latent = set(spec.laws["prior"].drawn)
    return witness.show(kernel_of(simplified(spec, found[0]), latent)) if found else None


def _evaluate(witness: Witness, read: Callable[[Posterior, Reader], None]) -> None:
    """Where the kernel cannot, the witness is shown without this help."""
    proof, tail = Proof(witness.spec, Search()), tail_of(step_of(witness.spec)) * (witness.role == "censored")
    if witness.size <= LARGEST:
        with suppress(OutOfTime, *FAILURES), time_limit(SECONDS):
            at_witness(proof, witness.found, lambda reader: read(Posterior(proof, witness.found), reader), tail)
