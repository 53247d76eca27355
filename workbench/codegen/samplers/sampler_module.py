"""Puts a sampler's module together: its header, its steps, the loop that runs them, and `sample`."""

import hashlib
import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from workbench.codegen.emit.assembly import FORMAT, MARK
from workbench.codegen.emit.copied_support import INTAKE, support_for
from workbench.codegen.emit.module_header import prose
from workbench.codegen.samplers import predicting
from workbench.codegen.samplers.code.printing import subscripted
from workbench.codegen.samplers.code.routines import Routine, Source, wrapped
from workbench.codegen.samplers.code.vocabulary import Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import COORDINATES, axes_of, scalar_form
from workbench.codegen.samplers.planning import Sweep
from workbench.codegen.samplers.steps.moves import Move
from workbench.codegen.samplers.steps.standard_draws import domain_at
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointVariable
from workbench.syntax.terms import Term
from workbench.theory.joint.deriving import Deriving

_COMPILED = "compiling scalar_functions choices scalar_draws slices triangles block_rows"
SUPPORT = (
    INTAKE,
    *(INTAKE.parent / "sampling" / f"{stem}.py" for stem in ("given_values", "markov_chains")),
    *(Path(__file__).parent / "compiled" / f"{stem}.py" for stem in _COMPILED.split()),
)
IMPORTS = """import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from copy import deepcopy
from functools import lru_cache
from importlib import import_module
from inspect import signature
from types import ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.random import Generator"""

_SAMPLE = '''\
def sample(draws, /, *, warmup=500, chains=4, thin=1, rng=None, keep=None, start=None, sizes=None, **values):
    """Draws from the posterior by the variable's name, with the axes (chain, draw, ...).

    `values` are the observed and known variables; one number stands for a whole array, and labels count from 0.
    `sizes` has the size of each plate that no array shows, `start` the first values of any latent variables, and
    `keep` the names to return. The chains run on threads. `workbench.runtime.Run` takes the same arguments.
    """
    options = {"warmup": warmup, "chains": chains, "thin": thin, "keep": keep, "start": start, "sizes": sizes}
    draws, run = _count("draws", draws, 1), _new_chains(SAMPLER, values, rng=rng, **options)
    run.extend_on_threads(draws)
    return run.result()'''


def module_text(words: Vocabulary, work: Deriving, sweep: Sweep, name: str, title: str, claims: dict[str, str]) -> str:
    moves = [*sweep.settling, *sweep.moves, *sweep.afterwards]
    steps = list({source.name: source for move in moves for source in move.sources}.values())
    prepare, labels = _prepare(words, steps), _clustering(words)
    extras = list(_predictions(words, work, labels)) if labels else []
    functions = [*(source.text for source in steps), _advance(words, sweep, prepare), prepare.text]
    functions += [source.text for source in (*extras, _ranges(words))]
    body = "\n\n\n".join([*functions, _sampler(words, moves, prepare), _SAMPLE])
    support, _ = support_for(body, SUPPORT)
    support = [each for each in support if not each.startswith("DIGEST")]
    digest = hashlib.sha256("".join([body, *support]).encode()).hexdigest()
    decorators = [each for each in support if re.match(r"def _(compiled|inlined|reordered)\(", each)]
    before, after = body.split("\n\n\nSAMPLER =")
    return "\n\n\n".join(
        [
            f'{MARK}\n# fmt: off\n# ruff: noqa\n"""{_header(words, sweep, title or name, claims)}\n"""\n\n'
            f'{IMPORTS}\n\nArray = Any\nDIGEST = "{digest}"\n{_description(words, name, claims, labels)}',
            *decorators,
            "# The steps\n\n\n" + before,
            "# Support, the same in every sampler",
            *(each for each in support if each not in decorators),
            "SAMPLER =" + after + "\n",
        ]
    )


def _header(words: Vocabulary, sweep: Sweep, title: str, claims: dict[str, str]) -> str:
    def steps(moves: list[Move], first: int) -> str:
        return "\n".join(prose(f"{k}. {move.summary} {_proof(move)}", "    ") for k, move in enumerate(moves, first))

    paragraphs = [prose(title, ""), "One sweep:\n" + steps(sweep.moves, 1)] if sweep.moves else [prose(title, "")]
    if sweep.afterwards:
        paragraphs.append("Then, for a draw that keeps them:\n" + steps(sweep.afterwards, len(sweep.moves) + 1))
    checked = "No step uses a variable while it is integrated out, so the sweep leaves the posterior invariant."
    paragraphs.append(prose(" ".join([*sweep.reasons, checked]), ""))
    variables = [
        f"{words.codes[v.name]}{str(list(axes_of(v)) or '').replace(chr(39), '')}: {_role(words, v)}"
        + (f", a label on {v.labels}" if v.labels else "")
        for v in words.spec.variables
    ]
    paragraphs.append("Variables:\n" + "\n".join(prose(each, "    ") for each in variables))
    if claims["joint.normalized"] != "proved":
        paragraphs.append(prose(_UNNORMALIZED.format(claims["joint.normalized"]), ""))
    return "\n\n".join(
        [*paragraphs, "The conditionals are what was proved. This code is tested against them, not proved."]
    )


_UNNORMALIZED = (
    "joint.normalized is {}. The draws are from the product of the families as written, if its mass is finite."
)


def _proof(move: Move) -> str:
    proofs = dict.fromkeys(f"{each.statement.claim} by {type(each.rule).__name__}" for each in move.theorems)
    return f"Proof: {', '.join(proofs)}."


def _role(words: Vocabulary, variable: JointVariable) -> str:
    return (
        "latent"
        if variable.name in words.spec.latent
        else "observed"
        if variable.name in words.spec.observed
        else "known"
    )


def _clustering(words: Vocabulary) -> str:
    """The latent variable that sorts the items into clusters, if one stands out."""
    spec = words.spec
    labels = [name for name in spec.latent if spec[name].labels and len(spec[name].plates) == 1]
    labels = [name for name in labels if spec.is_partition(name)] or labels
    return labels[0] if len(labels) == 1 else ""


def _predictions(words: Vocabulary, work: Deriving, name: str) -> Iterator[Source]:
    writers: list[Callable[[], Source]] = [partial(predicting.log_terms, words, work, name)]
    if words.spec.is_partition(name):
        law = work.partition_law(name)
        writers = (
            [*writers, *(partial(w, words, law) for w in (predicting.seating_chances, predicting.chances_of_new))]
            if law
            else []
        )
    for write in writers:
        with suppress(n.NoSampler):
            yield write()


def _description(words: Vocabulary, name: str, claims: dict[str, str], labels: str) -> str:
    entries = {
        "format": FORMAT,
        "name": name,
        "identity": words.spec.digest,
        "system": words.spec.system,
        "structure": {"kind": "sampler", "labels": words.codes.get(labels, "")},
        "options": {},
        "variables": {words.codes[v.name]: {"role": _role(words, v)} for v in words.spec.variables},
        "claims": claims,
    }
    lines = []
    for key, value in entries.items():
        pairs = [f"{k!r}: {v!r}" for k, v in value.items()] if isinstance(value, dict) else None
        lines += [f"    {key!r}: {value!r},"] if pairs is None else wrapped(f"    {key!r}: {{", pairs, "},")
    return "\n".join(["MODEL = {", *lines, "}"])


def _prepare(words: Vocabulary, steps: list[Source]) -> Source:
    """It fills the tables that some step uses, and those that they are made from."""
    used = {argument for source in steps for argument in source.arguments}
    tables = [words.tables[name] for name in words.of_data.values()]
    wanted, needed = [table for table in tables if words.codes[table.name] in used], set[str]()
    for table in reversed(tables):
        if table in wanted or table.name in needed:
            needed |= {table.name, *p.names(table.term)}
    routine = Routine(words)
    routine.make([table for table in tables if table.name in needed])
    results = [words.codes[table.name] for table in wanted]
    about = "The statistics of the data, and the other tables that never change."
    source = routine.source("prepare", about, [*results, ""] if results else ["()"], "@_compiled" if results else "")
    return source._replace(results=results)


def _ranges(words: Vocabulary) -> Source:
    spec, routine, entries = words.spec, Routine(words), []

    def code(end: Term, indices: tuple[Term, ...], wish: str) -> str:
        if t.contains(end, "factor"):
            raise n.NoSampler("the end of a domain uses the determinant or the inverse of a matrix")
        own = [index for index in indices if n.uses(end, index)]
        if not own:
            return routine.value(end)
        array = routine.scratch(wish, *(words.sizes[p.plate_of(index)] if index in own else "1" for index in indices))
        with routine.loops(*own):
            routine.line(
                f"{array}[{', '.join(routine.bound.get(index, '0') for index in indices)}] = {routine.value(end)}"
            )
        return array

    for variable in (each for each in spec.variables if not each.labels and each.domain.terms):
        indices = tuple(map(n.new_index, axes_of(variable)))
        domain = domain_at(spec, variable, indices)
        parts = [
            f"{side}={code(end, indices, f'{side}_of_{words.codes[variable.name]}')}"
            for side, end in (("low", domain.low), ("high", domain.high), ("total", domain.total))
            if end and p.names(end).isdisjoint(spec.latent)
        ]
        parts += [f'ends="{"[("[domain.low_open]}{"])"[domain.high_open]}"']
        if domain.values:
            parts.append(f"among=[{', '.join(routine.value(scalar_form(spec, value)) for value in domain.values)}]")
        entries.append(f"        {words.codes[variable.name]}=_Range({', '.join(parts)}),")
    text = "\n".join(["dict(", *entries, "    )"])
    used = re.sub(r"^ +\w+=|(?<=[( ])(low|high|total|ends|among)=", " ", text, flags=re.M)
    source = routine.source("ranges", "Where the entries of each variable lie.", [" ".join(used.split())], "")
    return source._replace(text=source.text[: source.text.rindex("    return ")] + "    return " + text)


def _advance(words: Vocabulary, sweep: Sweep, prepare: Source) -> str:
    """Compiling this loop compiles each step a second time. Steps with matrices are too long for that to pay."""
    spec, routine, is_compiled = words.spec, Routine(words), COORDINATES not in words.sizes
    latent = spec.in_order(spec.latent)
    kept = {name: routine.name(f"kept_{words.codes[name]}") for name in latent}

    def unpack(names: list[str], source: str) -> None:
        routine.lines += wrapped("    (", names + [""] * (len(names) == 1), f") = {source}")

    def call(move: Move, rng: str) -> None:
        arguments = [rng if each == "rng" else each for each in move.source.arguments]
        routine.lines += wrapped(
            f"{'    ' * routine.depth}{', '.join(move.source.results)} = {move.source.name}(", arguments, ")"
        )

    unpack([*words.given, *prepare.results], "given")
    unpack(words.state, "state")
    unpack(list(kept.values()), "kept")
    state = f"({', '.join(words.state)},)"
    with routine.block("for draw in range(draws)"):
        with routine.block("for _ in range(thin)"):
            for move in sweep.moves:
                call(move, "rng")
            routine.line("sweep += 1")
        if sweep.afterwards:
            with routine.block("if " + " or ".join(f"len({kept[move.variable]})" for move in sweep.afterwards)):
                for move in sweep.afterwards:
                    call(move, "spare")
        for name in sorted(latent, key=lambda name: _blocks(words, name) != ""):
            indices = [n.new_index(plate) for plate in axes_of(spec[name]) if is_compiled]
            fits = f" and {blocks} <= {kept[name]}.shape[1]" if (blocks := _blocks(words, name)) else ""
            rows = [f":{blocks}"] if blocks and not is_compiled else []
            with routine.block(f"if len({kept[name]}){fits}"), routine.loops(*indices):
                places = [*rows, *(routine.bound[index] for index in indices)]
                routine.line(f"{subscripted(kept[name], 'draw', *places)} = {subscripted(words.codes[name], *places)}")
        if full := [
            f"(len({kept[name]}) and {b} > {kept[name]}.shape[1])" for name in latent if (b := _blocks(words, name))
        ]:
            with routine.block("if " + " or ".join(full)):
                routine.line(f"return draw + 1, {state}")
    about = '    """Make draws, each after `thin` sweeps, until one has more blocks than there is room for."""'
    heading = [*["@_compiled"] * is_compiled, "def advance(rng, spare, sweep, draws, thin, given, state, kept):", about]
    return "\n".join([*heading, *routine.lines, f"    return draws, {state}"])


def _blocks(words: Vocabulary, name: str) -> str:
    """The number of blocks that carry a variable, if they are those of a latent partition."""
    plates = [plate for plate in words.spec[name].plates if words.partition_of(plate) in words.spec.latent]
    return words.sizes[plates[0]] if plates else ""


def _sampler(words: Vocabulary, moves: list[Move], prepare: Source) -> str:
    def kind(variable: JointVariable) -> str:
        domain = variable.domain
        is_whole = domain.kind == "integer" or (domain.values and all(map(words.signs.is_whole, domain.values)))
        plain = "definite" if domain.kind == "definite" else "integer" if is_whole else "real"
        return "label" if variable.labels else "one-hot" if domain.one_hot and domain.low == t.ZERO else plain

    plates = [
        f"{plate!r}: _Plate({size!r}, {words.codes.get(words.partition_of(plate), '')!r})"
        for plate, size in words.sizes.items()
    ]
    variables = [
        f"{words.codes[v.name]!r}: _Variable({_role(words, v)!r}, {axes_of(v)!r}, {kind(v)!r}, {v.labels!r})"
        for v in words.spec.variables
    ]
    steps = [f"({move.source.name}, {tuple(move.source.results)!r})" for move in moves]

    def listing(key: str, brackets: str, entries: list[str]) -> str:
        return textwrap.indent(
            "\n".join([f"{key}={brackets[0]}", *(f"    {e}," for e in entries), f"{brackets[1]},"]), "    "
        )

    return "\n".join(
        [
            "SAMPLER = _Sampler(",
            listing("plates", "{}", plates),
            listing("variables", "{}", variables),
            "    ranges=ranges,\n    prepare=prepare,",
            *wrapped("    prepared=(", [*map(repr, prepare.results), ""] if prepare.results else [], "),"),
            listing("steps", "()", steps),
            f"    advance=advance,\n    state={tuple(words.state)!r},\n)",
        ]
    )
