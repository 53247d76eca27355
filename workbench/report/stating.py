"""A statement in full, as plain text. Nothing is simplified, so this is exactly what a theorem is about."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

from workbench.report.formulas.notation import Notation
from workbench.report.formulas.text import text
from workbench.report.meanings import statement as in_words
from workbench.rules.limits.masking import masked
from workbench.rules.systems.levels import Level, indices
from workbench.syntax import terms as t
from workbench.syntax.kinds import form_of, formula_of, index_name, system_of
from workbench.syntax.spec import ADD, Spec
from workbench.syntax.statements import Diagram, Finding, Pullback, Statement, Update, UpToSize, Witness
from workbench.syntax.terms import Term

_PRESUMES_LAWS = ("pullback.criterion", "posterior.commutes", "censored.conjugate", "censored.projective")
_SUBSPACES = {
    "square-summable": "{} is square-summable",
    "finitely many": "the event {} happens at finitely many i",
    "continuous": "{} has continuous paths on {}",
    "countably additive": "{} is countably additive on {}",
}


def statement_lines(statement: Statement, finding: Finding) -> Iterator[str]:
    """The claim, the model, and whatever else the claim names."""
    if statement.model.is_joint:
        from workbench.report.joint.spelled_out import joint_statement_lines

        yield from joint_statement_lines(cast("Any", statement), finding)
        return
    spec, show = statement.model, Notation(statement.model)
    proviso = ", provided that the laws are normalized and projective" * (statement.claim in _PRESUMES_LAWS)
    yield f"claim: {in_words(statement.claim, spec)}{proviso}"
    yield f"finding: {_finding(spec, finding)}"
    yield from _model(spec, show)
    if statement.constant:
        yield f"constant: {text(show(statement.constant))}"
    if statement.mask:
        yield f"mask: {statement.mask}[i] is 1 where an observation has coordinate i, and else 0"
    if statement.update is not None:
        yield f"update: {_rules(_updated_model(statement), statement.update)}"
    if recursion := statement.recursion:
        wider = replace(spec, variables=(*spec.variables, *recursion.carried))
        yield f"from the last position down, with {' = '.join(v.name for v in recursion.carried)} = 0 there"
        yield f"take in the data: {_rules(wider, recursion.absorbed)}"
        yield f"update: {_rules(wider, recursion.update)}"
        yield f"pass on: {_rules(wider, recursion.passed)}"
    yield from _updates_by_index(statement, finding)
    for part in statement.statistic or ():
        each = f", for each i from {part.start}" if part.start else ""
        yield f"statistic: {text(show(part.value))}, with the weight {text(show(part.weight))}{each}"
    for part in statement.jump_powers or ():
        yield f"factor of a count's likelihood of the jump: {text(show(t.node('pow', part.weight, part.value)))}"
    for name in statement.taken_as_shared:
        yield f"with the same {name} for all observations"
    if statement.prediction and statement.prediction.by_count:
        yield f"mean number of new atoms in block i with a count: {text(show(statement.prediction.by_count))}"
    if statement.prediction and statement.prediction.new:
        yield f"mean number of new atoms in block i: {text(show(statement.prediction.new))}"
    if statement.prediction and statement.prediction.old:
        yield f"chance that an atom seen k times is seen again: {text(show(statement.prediction.old))}"
    if statement.weights:
        yield f"weights of the split at node i: {' and '.join(text(show(weight)) for weight in statement.weights)}"
    yield from _pullback(statement.pullback, show) if statement.pullback else ()
    yield from _diagram(spec, statement.diagram) if statement.diagram else ()


def printable(lines: str) -> str:
    """A title or a name cannot send control codes to the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in lines)


def _finding(spec: Spec, finding: Finding) -> str:
    is_indexed = system_of(spec).indexed
    if isinstance(finding, Witness):
        return f"it fails at {index_name(spec, finding.size)}" if is_indexed and finding.size else "it fails"
    if isinstance(finding, UpToSize):
        return f"it holds up to {index_name(spec, finding.size)}"
    return "it holds" + " at every index" * is_indexed


def _model(spec: Spec, show: Notation) -> Iterator[str]:
    if system_of(spec).indexed:
        yield f"index system: {spec.system}" + (f" of {', '.join(spec.listing.indices)}" if spec.listing else "")
    for variable in spec.variables:
        merge = f", merging u and v to {text(show(variable.merge))}" if variable.merge != ADD else ""
        initial = f", and before the first {text(show(variable.initial))}" if variable.initial else ""
        yield f"variable: {text(show.domain(variable.name))}{merge}{initial}"
    for role, law in spec.laws.items():
        relation = "is proportional to" if law.normalize else "is"
        yield f"{role}: the {form_of(law).title} of {', '.join(law.drawn)} {relation} {text(show(formula_of(law)[0]))}"
        yield from (f"given: {text(show(left))} = {text(show(right))}" for left, right in law.given)
    if spec.update is not None:
        yield f"claimed update: {_rules(spec, spec.update)}"


def _updated_model(statement: Statement) -> Spec:
    """The model in whose variables the statement's update is written."""
    spec = statement.model
    if statement.claim == "update.any_covariance":
        from workbench.rules.systems.grams import with_any_matrices

        return with_any_matrices(spec, "update").spec
    return masked(spec, t.ONE, statement.mask) if statement.mask and not spec.in_order([statement.mask]) else spec


def _updates_by_index(statement: Statement, finding: Finding) -> Iterator[str]:
    spec = statement.model
    at = (finding.size, finding.coarse or 0) if isinstance(finding, Witness) else indices(spec)
    for index, update in zip(at, statement.updates or (), strict=False):
        yield f"update at {index_name(spec, index)}: {_rules(Level(spec, index).spec, update)}"


def _rules(spec: Spec, update: Update) -> str:
    show = Notation(spec)
    return "; ".join(f"{text(show(spec[name].term))} -> {text(show(rule))}" for name, rule in update.items()) or "none"


def _values(show: Notation, values: Mapping[str, Term]) -> str:
    return "; ".join(f"{name} = {text(show(value))}" for name, value in values.items())


def _pullback(pullback: Pullback, show: Notation) -> Iterator[str]:
    low, high = (text(show(end)) if end else far for end, far in zip(pullback.ends, ("-oo", "oo"), strict=True))
    interval = f"{'[' if pullback.closed[0] else '('}{low}, {high}{']' if pullback.closed[1] else ')'}"
    yield f"subspace: {_SUBSPACES[pullback.space].format(text(show(pullback.of)), interval)}"
    if pullback.values:
        yield f"at the values: {_values(show, pullback.as_shown)}"


def _diagram(spec: Spec, diagram: Diagram) -> Iterator[str]:
    for name, space in diagram.spaces.items():
        yield f"space {name}: {', '.join(space.variables)}" + ", one step coarser" * space.coarse
    for arrow in diagram.maps:
        how = "the projector" if arrow.formulas is None else _rules(spec, arrow.formulas)
        yield f"map from {arrow.source} to {arrow.target}: {how}"
