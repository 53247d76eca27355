"""Assembles a generated module from its sections."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from workbench.algebra.differentiation import Unsupported
from workbench.codegen.derive.dependence import structure
from workbench.codegen.derive.problem import Problem, problem_of
from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.emit.atom_functions import Atoms
from workbench.codegen.emit.chain_functions import ChainInference
from workbench.codegen.emit.copied_support import support_for
from workbench.codegen.emit.domain_functions import Domains
from workbench.codegen.emit.door import DOOR
from workbench.codegen.emit.group_functions import Grouped
from workbench.codegen.emit.inference_functions import Inference
from workbench.codegen.emit.module_header import header
from workbench.codegen.emit.projection_functions import Projecting, Readings
from workbench.codegen.emit.sections import Section
from workbench.codegen.emit.simulation_functions import Simulation
from workbench.codegen.lower.array_layouts import Layout, layout_of
from workbench.codegen.lower.code_graph import WIDTH
from workbench.codegen.lower.identifiers import Names
from workbench.syntax.counts import at_risk
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import has_densities, system_of
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import ADD, Spec, Variable

MARK = "# Written by `workbench generate`. Change the model, not this file."
FORMAT = 1  # of MODEL and of the functions that the runtime calls
_ROLES = ("likelihood", "prior")


@dataclass(frozen=True)
class Provenance:
    """What a module says of its model: each claim's verdict, and whether that was computed or cited.

    `stated` is the model before anything was derived. Saved posteriors name that, so they outlast changes of spelling.
    """

    name: str
    title: str
    claims: dict[str, str]
    bases: Mapping[str, str]
    stated: Spec


def identity_of(spec: Spec, stated: Spec) -> str:
    return hashlib.sha256(json.dumps([stated.digest, sorted(spec.hyperparameters)]).encode()).hexdigest()


def module_source(
    spec: Spec,
    name: str = "model",
    title: str = "",
    claims: Mapping[str, str] | None = None,
    stated: Spec | None = None,
    recursion: Recursion | None = None,
) -> str:
    """The module for a spec with a likelihood, a prior and an update. `generate` checks and audits; this does not."""
    if set(spec.laws) != set(_ROLES) or (spec.update is None and recursion is None):
        raise ModelError(f"{name}: code is generated from a likelihood, a prior and an update")
    return emitted(spec, problem_of(spec, recursion), Provenance(name, title, dict(claims or {}), {}, stated or spec))


def emitted(spec: Spec, problem: Problem, provenance: Provenance, withheld: Mapping[str, str] | None = None) -> str:
    """The text of the module. The functions in `withheld` raise, each with its reason."""
    name, claims = provenance.name, provenance.claims
    names, plain = Names(variable.name for variable in spec.variables), has_densities(spec)
    try:
        arguments = Arguments(problem, names)
        sections = (
            _sections(arguments, spec, claims)
            if plain
            else [Atoms(arguments, at_risk(spec)), Projecting(arguments, data=False)]
        )
        sections.append(Domains(arguments))
        for section in sections:
            section.withhold(withheld or {})
        sections[0].require("update", "_summarise", "posterior")
    except Unsupported as error:
        raise ModelError(f"{name}: its update cannot be turned into code: {error}") from None
    functions = sorted((f for section in sections for f in section.functions), key=lambda f: f.name.startswith("_"))
    missing = {function: reason for section in sections for function, reason in section.missing.items()}
    code = "\n\n\n".join([DOOR, *(function.source for function in functions)])
    support, used = support_for(code)
    identity = identity_of(spec, provenance.stated)
    description = {"format": FORMAT, "name": name, "identity": identity, **_description(arguments, plain)}
    return template().render(
        mark=MARK,
        header=header(spec, arguments, provenance.title or name, claims, provenance.bases),
        digest=spec.digest,
        model=literal(description | {"claims": claims, "unavailable": missing}),
        tuples=_tuples(arguments, used),
        fields=sections[0].fields.found.values() if isinstance(sections[0], Inference) else (),
        code=code,
        support=support,
        used=used,
        missing=missing,
        aliases={alias: original for original, alias in names.aliases.items() if alias != original and alias in used},
    )


def _sections(arguments: Arguments, spec: Spec, claims: dict[str, str]) -> list[Section]:
    recursion = arguments.problem.recursion
    refuted = [role for role in _ROLES if claims.get(f"{role}.normalized") == "refuted"]
    inference = ChainInference(arguments, refuted, spec, recursion) if recursion else Inference(arguments, refuted)
    simulation = Simulation(arguments, [role for role in _ROLES if claims.get(f"{role}.projective") == "proved"])
    groups = [] if recursion else [Grouped(inference, simulation)]
    return [inference, Projecting(arguments), simulation, Readings(arguments), *groups]


@cache
def template(name: str = "module") -> jinja2.Template:
    source = (Path(__file__).parents[1] / "templates" / f"{name}.py.jinja").read_text(encoding="utf-8")
    options: dict = {"trim_blocks": True, "lstrip_blocks": True, "keep_trailing_newline": True}
    return jinja2.Template(source, undefined=jinja2.StrictUndefined, **options)


def _tuples(arguments: Arguments, used: set[str]) -> list[tuple[str, str, list[tuple[str, str]]]]:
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
        for group, doc, variables in groups
        if arguments.names.aliases[group] in used or group in used
    ]


def _description(arguments: Arguments, plain: bool) -> dict:
    """What the runtime reads."""
    problem, spec, names = arguments.problem, arguments.spec, arguments.names
    roles = {"observed": problem.observed, "latent": problem.latent, "hyperparameter": spec.hyperparameters}
    roles |= {"known": spec.known}

    def entry(role: str, variable: Variable) -> dict[str, object]:
        found: dict[str, object] = {"role": role, "shape": variable.shape, "start": variable.start}
        if (layout := layout_of(variable)) != Layout():
            found[layout.name] = True
        if role == "observed":
            found["coding"] = arguments.codings[variable.name].name
        if system_of(spec).merges and variable.shape == "vector":
            found["additive"] = variable.merge == ADD
        if role == "hyperparameter" and problem.may_reach_an_end(variable.name):
            found["may_reach_an_end"] = True
        return found | ({"varies": variable.name in problem.varying} if role == "known" else {})

    variables = {names[each]: entry(role, spec[each]) for role, group in roles.items() for each in group}
    found = structure(problem) if plain else {"kind": "atoms"}
    dependence = {key: value if key in ("kind", "order") else names[value] for key, value in found.items()}
    return {
        "system": spec.system,
        "options": {option: names.own(option) for option in ("weights", "size", "rng", "n", "log", "blocks")},
        "variables": variables,
        "structure": dependence,
    }


def literal(value: object, indent: str = "", room: int = 0) -> str:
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
    if isinstance(value, list):
        return "[" + ", ".join(literal(each, indent, WIDTH) for each in value) + "]"
    if not isinstance(value, dict):
        return repr(value)
    keys = {key: json.dumps(key, ensure_ascii=False) + ": " for key in value}
    items = [keys[k] + literal(v, indent + "    ", WIDTH - len(indent + keys[k]) - 5) for k, v in value.items()]
    flat = "{" + ", ".join(items) + "}"
    if len(flat) <= room and "\n" not in flat:
        return flat
    return "{\n" + "".join(f"{indent}    {item},\n" for item in items) + f"{indent}}}"
