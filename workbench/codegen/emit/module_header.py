"""The docstring of a generated module: its formulas, arguments and verdicts."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.lower.code_graph import WIDTH
from workbench.language.rendering import Renderer
from workbench.syntax import terms as t
from workbench.syntax.kinds import form_of, formula_of, has_densities
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

_BASES = {"cited": ", by a cited theorem", "computed with a cited step": ", with a cited step"}
_OF_ATOMS = "shape (n, atoms), with a column for each atom that some observation counts"


def header(spec: Spec, arguments: Arguments, title: str, claims: Mapping[str, str], bases: Mapping[str, str]) -> str:
    lines = _arguments(spec, arguments, Renderer(spec))
    return framed(spec, lines, title, claims, bases, arguments.problem.recursion)


def framed(
    spec: Spec,
    arguments: Iterable[str],
    title: str,
    claims: Mapping[str, str],
    bases: Mapping[str, str],
    recursion: Recursion | None = None,
) -> str:
    """The header around a line for each argument."""
    render, groups = Renderer(spec), dict[str, list[str]]()
    for claim, verdict in claims.items():
        groups.setdefault(verdict.capitalize() + _BASES.get(bases.get(claim, ""), ""), []).append(claim)
    verdicts = [prose(f"{heading}: {', '.join(members)}.", "") for heading, members in groups.items()]
    updates = _links(spec, recursion) if recursion else _updates(spec, render)
    paragraphs = [
        prose(title, ""),
        _listed(_laws(spec, render)),
        f"After {render.sample_size} observations:\n{_listed(updates)}",
        f"Arguments:\n{_listed(arguments)}",
        *verdicts,
        "The formulas are what was checked. This code is tested against them, not proved.",
    ]
    return "\n\n".join(paragraphs)


def _laws(spec: Spec, render: Renderer) -> Iterator[str]:
    for role in ("likelihood", "prior"):
        law = spec.laws[role]
        formula, argument = formula_of(law)
        relation = "is proportional to" if law.normalize else "="
        relation = f"has in {render(argument)} the {form_of(law).title}" if argument else relation
        yield f"{role}({', '.join(law.drawn)}) {relation} {render(formula)}"


def _updates(spec: Spec, render: Renderer) -> Iterator[str]:
    for name, rule in (spec.update or {}).items():
        whole = t.tag(rule) == "entry"
        target = name if whole or spec[name].shape != "vector" else render(spec[name].term)
        yield f"{target} -> {render(t.argument(rule) if whole else rule)}"


def _links(spec: Spec, recursion: Recursion) -> Iterator[str]:
    render = Renderer(replace(spec, variables=(*spec.variables, *recursion.carried)))
    carried = " and ".join(str(render(variable.term)) for variable in recursion.carried)
    yield f"From the last position to the first, with {carried} at 0 there:"
    steps = {"take in the data": recursion.absorbed, "update": recursion.update, "pass back": recursion.passed}
    for words, rules in steps.items():
        yield from (f"{words}: {render(t.at(name))} -> {render(rule)}" for name, rule in rules.items())


def _arguments(spec: Spec, arguments: Arguments, render: Renderer) -> Iterator[str]:
    names, problem = arguments.names, arguments.problem
    for position, (name, coding) in enumerate(arguments.codings.items()):
        part = f"{arguments.x}[{position}]" if len(arguments.codings) > 1 else arguments.x
        yield f"{part}: the observations of {name}: {coding.describe() if has_densities(spec) else _OF_ATOMS}"
    for name in spec.in_order(problem.spec.hyperparameters + problem.spec.known):
        role = "known" if name in problem.spec.known else "hyperparameter"
        role += ", and may differ by observation" * (name in problem.varying)
        yield f"{names[name]}: {role}; {spec[name].shape}, {_domain(spec[name], render)}"
    if not has_densities(spec):
        yield f"{names.own('blocks')}: the coordinate, from 0, that each atom lies in"
    yield f"{names.own('weights')}: how often each row was seen"
    if arguments.indexed:
        yield f"{names.own('size')}: the number {render.size} of coordinates, if no array shows it"


def _domain(variable: Variable, render: Renderer) -> str:
    domain = variable.domain

    def end(term: Term | None, default: str) -> object:
        return default if term is None else render(term)

    if domain.kind in ("definite", "finite"):
        return f"one of {[render(value) for value in domain.values]}" if domain.values else "positive definite"
    left = "(" if domain.low_open or not domain.low else "["
    right = ")" if domain.high_open or not domain.high else "]"
    text = f"{'whole, ' * domain.discrete}in {left}{end(domain.low, '-inf')}, {end(domain.high, 'inf')}{right}"
    text += f", with sum {render(domain.total)}" if domain.total else ""
    return text + (f", from coordinate {variable.start} on" if variable.start > 1 else "")


def _listed(items: Iterable[str]) -> str:
    return "\n".join(prose(item, "    ") for item in items)


def prose(text: str, indent: str) -> str:
    """A model's own words cannot end the docstring, and wide letters cannot overrun a line."""
    shown = "".join(c if c.isprintable() else " " for c in text)
    width = WIDTH - 4 if max(shown, default="") < "\u1100" and not set(shown) & set('"\\') else WIDTH // 2 - 2
    filled = textwrap.fill(shown, width, initial_indent=indent, subsequent_indent=indent * 2, break_on_hyphens=False)
    return filled.replace("\\", "\\\\").replace('"', '\\"')
