"""Why a claim was not proved, for every kind of report: the counterexample, what it means, and the repair."""

from dataclasses import replace

from workbench.algebra.simplifying import simplified
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.theorems import Theorem
from workbench.report.document import Block, Formula, Inline, Paragraph, Table, say
from workbench.report.formulas.notation import Notation
from workbench.report.meanings import LIMITATIONS, last_step
from workbench.report.phrases import as_sentence, worded
from workbench.report.results import density_of, update_blocks
from workbench.report.standing import is_limitation
from workbench.report.witnesses.comparisons import claimed_and_right, posterior_kernel
from workbench.report.witnesses.two_sides import Witness, witness_of
from workbench.rules.limits.sufficiency import observed
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.amendments import Divided, OtherUpdate
from workbench.syntax.spec import Spec
from workbench.theory.obligations import Obligation, Remedy, Report
from workbench.theory.prose import Prose, StatedValues


def counterexample(spec: Spec, obligation: Obligation) -> list[Block]:
    """Where a claim fails, and the two things that should have been equal there."""
    witness, reason = witness_of(obligation.theorem), obligation.reason
    if obligation.theorem and (stated := _stated_values(obligation.theorem)):
        return [as_sentence(Prose("with ", stated, ", ", reason), spec)]
    if witness is None:
        return [as_sentence(reason, spec)] if reason else []
    opening = as_sentence(Prose(f"with {witness.where}, " * bool(witness.where), reason or witness.summary), spec)
    rows = [_row(label, [values]) for label, values in witness.inputs]
    if witness.kind in ("no update", "no member"):
        return [opening, *_outside_the_family(witness, rows)]
    if statistic := witness.theorem.statement.statistic:
        value = observed(witness.spec, statistic)[witness.found.place[0]].value
        rows.append(_row("the statistic", [witness.show.tidy(value)]))
    sides = [_row(side.label, [side.formula]) for side in witness.sides]
    if comparison := _comparison(witness, obligation):
        rows += [_row("allowed", [witness.sides[1].formula])] if witness.kind == "domain" else []
        return [opening, Table((), rows), comparison]
    rows += [_row(label, [values]) for label, values in witness.points] + sides
    return [opening, *[Table((), rows)] * bool(rows)]


def _stated_values(theorem: Theorem) -> StatedValues | None:
    pullback = theorem.statement.pullback
    return StatedValues(theorem.spec, pullback) if pullback and pullback.values else None


def _row(label: str, parts: list[Inline]) -> list[Paragraph]:
    return [say("{}", label), say("{}", parts)]


def _comparison(witness: Witness, obligation: Obligation) -> Table | None:
    for remedy in obligation.remedies:
        if isinstance(remedy.amendment, OtherUpdate) and witness.spec == remedy.model:
            rows = claimed_and_right(witness, remedy.theorem.spec.update or {})
            cells = [[say("{}", value) for value in row] for row in rows]
            return Table(("after the update", "claimed", "right"), cells) if rows else None
    return None


def _outside_the_family(witness: Witness, rows: list[list[Paragraph]]) -> list[Block]:
    """The two formulas side by side. The kernel's test, a weighted sum over some points, would convince nobody."""
    prior = witness.spec.laws["prior"]
    if (posterior := posterior_kernel(witness)) is not None:
        rows.append(_row("the posterior is proportional to", [posterior]))
    family = witness.show.tidy(kernel_of(prior.density, set(prior.drawn)))
    rows.append(_row("every prior is proportional to", [family]))
    censored = f"Each observation is seen only with {last_step(witness.spec)}. " * (witness.role == "censored")
    tested = f"; an exact comparison at {len(witness.points)} points shows it" * bool(witness.points[1:])
    return [
        Table((), rows),
        say("{}No values of the hyperparameters make such a prior the posterior{}.", censored, tested),
    ]


def meaning(report: Report, obligation: Obligation) -> list[Block]:
    """What a refutation does not mean."""
    found = obligation.theorem and obligation.theorem.finding
    if isinstance(found, statements.Witness) and found.kind == "improper":
        masses = [o.verdict == "proved" for o in report if o.id.endswith(".normalized")]
        words = "These values lie outside the domains of the parameters. Inside them, it is proved to be proper."
        return [say(words)] if masses and all(masses) else []
    return [say(LIMITATIONS[obligation.id])] if is_limitation(obligation) else []


def _with_factors_cancelled(spec: Spec, role: str) -> Spec:
    """A wrong constant stands both in the density and in the mass that it is divided by."""
    law = spec.laws[role]
    shortest = min(law.density, simplified(spec, law.density), key=lambda density: len(t.walk(density)))
    return replace(spec, laws={**spec.laws, role: replace(law, density=shortest)})


def repair(obligation: Obligation, remedy: Remedy) -> list[Block]:
    """The change under which the claim is proved, with the new formulas where it changes nothing else."""
    spec = remedy.theorem.spec
    match remedy.amendment:
        case OtherUpdate():
            return [say("Repair (proved): the right update is"), *update_blocks(spec)]
        case Divided(role):
            shown = Notation(_with_factors_cancelled(spec, role))
            return [say("Repair (proved): the density should be"), Formula(density_of(shown, role))]
    words = "It does hold (proved) if {}." if is_limitation(obligation) else "Repair (proved): it holds if {}."
    return [say(words, worded(remedy.text, spec))]
