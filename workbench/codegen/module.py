"""Assembles a generated module from its sections."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from workbench.codegen.arguments import Arguments
from workbench.codegen.calculus import Unsupported
from workbench.codegen.expressions import WIDTH
from workbench.codegen.inference import Inference
from workbench.codegen.library import support_for
from workbench.codegen.naming import Names
from workbench.codegen.problem import Problem
from workbench.codegen.projecting import Projecting, Readings
from workbench.codegen.simulation import Simulation
from workbench.codegen.structure import structure
from workbench.language.errors import ModelError
from workbench.language.rendering import Renderer
from workbench.language.spec import ADD, Spec, Variable
from workbench.language.terms import Term, replace, walk

MARK = "# Written by `workbench generate`. Change the model, not this file."
FORMAT = 1  # of MODEL and of the functions that the runtime calls
_ROLES = ("likelihood", "prior")


def module_source(spec: Spec, name: str = "model", title: str = "", claims: Mapping[str, str] | None = None) -> str:
    """The module for a spec with a likelihood, a prior and an update. It trusts the update: `generate` checks it."""
    if set(spec.laws) != set(_ROLES) or spec.update is None:
        raise ModelError(f"{name}: code is generated from a likelihood, a prior and an update")
    claims, names = dict(claims or {}), Names(variable.name for variable in spec.variables)
    try:
        arguments = Arguments(Problem(spec), names)
        inference = Inference(arguments, [role for role in _ROLES if claims.get(f"{role}.normalized") == "refuted"])
        inference.require("update", "_summarise")
    except Unsupported as error:
        raise ModelError(f"{name}: its update cannot be turned into code: {error}") from None
    simulation = Simulation(arguments, [role for role in _ROLES if claims.get(f"{role}.projective") == "proved"])
    sections = [inference, Projecting(arguments), simulation, Readings(arguments)]
    functions = sorted((f for section in sections for f in section.functions), key=lambda f: f.name.startswith("_"))
    missing = {function: reason for section in sections for function, reason in section.missing.items()}
    code = "\n\n\n".join(function.source for function in functions)
    support, used = support_for(code)
    return _template().render(
        mark=MARK,
        header="\n".join(_header(spec, arguments, name, title, claims)),
        digest=spec.digest,
        model=_literal(_description(arguments, name, claims, missing)),
        tuples=_tuples(arguments),
        fields=inference.fields.found.values(),
        code=code,
        support=support,
        used=used,
        missing=missing,
        aliases={alias: original for original, alias in names.aliases.items() if alias != original and alias in used},
    )


@cache
def _template() -> jinja2.Template:
    source = (Path(__file__).parent / "templates" / "module.py.jinja").read_text(encoding="utf-8")
    options: dict = {"trim_blocks": True, "lstrip_blocks": True, "keep_trailing_newline": True}
    return jinja2.Template(source, undefined=jinja2.StrictUndefined, **options)


def _tuples(arguments: Arguments) -> list[tuple[str, str, list[tuple[str, str]]]]:
    spec = arguments.spec
    groups = [
        ("Hyperparameters", "The index of a prior or posterior.", spec.hyperparameters),
        ("Parameters", "One entry for each variable that the prior draws.", spec.in_order(arguments.problem.latent)),
        ("Known", "The likelihood's variables that the prior does not draw.", spec.known),
    ]

    def annotation(group: str, name: str) -> str:
        return "Array" if group != "Hyperparameters" else "float" if spec[name].shape == "scalar" else "Floats"

    return [
        (group, doc, [(arguments.names[name], annotation(group, name)) for name in variables])
        for group, doc, variables in groups[: 2 + bool(spec.known)]
    ]


def _description(arguments: Arguments, name: str, claims: dict[str, str], missing: dict[str, str]) -> dict:
    """What the runtime reads."""
    problem, spec, names = arguments.problem, arguments.spec, arguments.names
    roles = {"observed": problem.observed, "latent": problem.latent, "hyperparameter": spec.hyperparameters}
    roles |= {"known": spec.known}

    def entry(role: str, variable: Variable) -> dict[str, object]:
        found: dict[str, object] = {"role": role, "shape": variable.shape, "start": variable.start}
        if variable.code == "vertices":
            found["vertices"] = True
        if role == "observed":
            found["coding"] = arguments.codings[variable.name].name
        if spec.system == "Partitions" and variable.shape == "vector":
            found["additive"] = variable.merge == ADD
        return found | ({"varies": variable.name in problem.varying} if role == "known" else {})

    variables = {names[each]: entry(role, spec[each]) for role, group in roles.items() for each in group}
    dependence = {key: names[v] if key != "kind" else v for key, v in structure(problem).items()}
    return {
        "format": FORMAT,
        "name": name,
        "system": spec.system,
        "options": {option: names.own(option) for option in ("weights", "size", "rng", "n", "log")},
        "variables": variables,
        "structure": dependence,
        "claims": claims,
        "unavailable": missing,
    }


def _literal(value: object, indent: str = "", room: int = 0) -> str:
    """Plain data as Python source, within the line width. Text is escaped to ASCII."""
    if isinstance(value, str):
        parts = [""]
        for letter in value:
            escaped = letter.encode("unicode_escape").decode().replace('"', '\\"')
            parts += [""] * (len(indent + parts[-1] + escaped) + 6 > WIDTH)
            parts[-1] += escaped
        parts = [f'"{part}"' for part in parts]
        if len(parts) == 1 and len(parts[0]) <= room:
            return parts[0]
        return "(\n" + "".join(f"{indent}    {part}\n" for part in parts) + f"{indent})"
    if not isinstance(value, dict):
        return repr(value)
    keys = {key: json.dumps(key, ensure_ascii=False) + ": " for key in value}
    items = [keys[k] + _literal(v, indent + "    ", WIDTH - len(indent + keys[k]) - 5) for k, v in value.items()]
    flat = "{" + ", ".join(items) + "}"
    if len(flat) <= room and "\n" not in flat:
        return flat
    return "{\n" + "".join(f"{indent}    {item},\n" for item in items) + f"{indent}}}"


class _Renderer(Renderer):
    def __call__(self, term: Term) -> Any:
        """A covariance of sites is shown as a matrix that is named by its formula."""
        grams = {part: ("matrix", str(Renderer.__call__(self, part))) for part in walk(term) if part[0] == "gram"}
        return super().__call__(replace(term, grams))


def _header(spec: Spec, arguments: Arguments, name: str, title: str, claims: dict[str, str]) -> Iterator[str]:
    names, render = arguments.names, _Renderer(spec)
    yield from _prose(title or name, "")
    yield ""
    for role in _ROLES:
        law = spec.laws[role]
        relation = "is proportional to" if law.normalize else "="
        yield from _prose(f"{role}({', '.join(law.drawn)}) {relation} {render(law.density)}")
    yield ""
    yield f"After {render.sample_size} observations:"
    for hyperparameter, rule in (spec.update or {}).items():
        whole = rule[0] == "entry"
        target = (
            hyperparameter if whole or spec[hyperparameter].shape != "vector" else render(spec[hyperparameter].term)
        )
        yield from _prose(f"{target} -> {render(rule[1] if whole else rule)}")
    yield ""
    yield "Arguments:"
    for observed, coding in arguments.codings.items():
        part = (
            f"{arguments.x}[{spec.laws['likelihood'].drawn.index(observed)}]"
            if len(arguments.codings) > 1
            else arguments.x
        )
        yield from _prose(f"{part}: the observations of {observed}: {coding.describe()}")
    for each in spec.in_order(spec.hyperparameters + spec.known):
        role = "known, and may differ by observation" if each in arguments.problem.varying else "known"
        role = role if each in spec.known else "hyperparameter"
        yield from _prose(f"{names[each]}: {role}; {spec[each].shape}, {_domain(spec[each], render)}")
    yield from _prose(f"{names.own('weights')}: how often each row was seen")
    if arguments.indexed:
        yield from _prose(f"{names.own('size')}: the number {render.size} of coordinates, if no array shows it")
    for verdict in dict.fromkeys(claims.values()):
        yield ""
        yield from _prose(f"{verdict.capitalize()}: {', '.join(c for c in claims if claims[c] == verdict)}.", "")
    yield ""
    yield "The formulas are what was checked. This code is tested against them, not proved."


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


def _prose(text: str, indent: str = "    ") -> list[str]:
    """Lines for the module's docstring. A model's own words cannot end it, and wide letters cannot overrun a line."""
    shown = "".join(c if c.isprintable() else " " for c in text)
    width = WIDTH - 4 if shown.isascii() and not set(shown) & set('"\\') else WIDTH // 2 - 2
    lines = textwrap.wrap(shown, width, initial_indent=indent, subsequent_indent=indent * 2, break_on_hyphens=False)
    return [line.replace("\\", "\\\\").replace('"', '\\"') for line in lines]
