"""Mutants of true models: one small change to a density, a domain, a merge or an update, and one claim about it."""

import random
import runpy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from pathlib import Path

from workbench.prover.search import Prover
from workbench.prover.systems.choice import prover_for
from workbench.syntax import terms as t
from workbench.syntax.arrays import axes_of, dimensions, has_arrays, whole
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import form_of
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.syntax.validation import validate

ROOT = Path(__file__).parents[2]
NUMBERS = [t.num(Fraction(k, 2)) for k in (-4, -2, -1, 1, 2, 2, 3, 4)]
MATRICES = {"matrix", "column", "diag", "eye", "inverse", "transpose", "gram", "array", "identity"}
BODIES = {  # of these operators, the parts that may be changed
    **dict.fromkeys(("at", "inversions", "cycles", "identity"), ()),
    **dict.fromkeys(("sum", "prod", "entry", "levy", "laplace", "multigamma_of"), (1,)),
    "gram": (1, 2),
    "sets": (3,),
    "table": range(2, 100),
}
KNOWN = {*t.FUNCTIONS, *MATRICES, "pow", "if", "trace", "dot", "det",
         *t.BINDERS, *t.OVER_DATA, "num", "pi", "i", "size", "n", "var", "at", "add", "mul",
         "multigamma", "entry", *BODIES, "order", "end", "vertex", "pair", "sym", "row"}  # fmt: skip


@dataclass(frozen=True)
class Mutant:
    source: str
    change: str
    spec: Spec
    claim: str


def hasty(spec, seconds):
    """Spends no time on the standard bounded proofs. Those by enumeration have rules of their own, and stay."""
    prover = prover_for(spec, seconds)
    if type(prover)._bounded is Prover._bounded:
        prover._bounded = lambda claim: None
    return prover


@cache
def true_model(path):
    """A file's model with its update written out, if no claim is false but a square, or a further system's step."""
    try:
        namespace = runpy.run_path(str(path))
    except ModelError:
        return None  # a case of a model that must be refused
    false = {*namespace.get("refutes", ()), *(c for c, true in namespace.get("expect", {}).items() if not true)}
    spec = namespace.get("reference", namespace["model"]).spec
    harmless = {claim for claim in false if claim.endswith("projective") and (is_further(spec) or "update" in claim)}
    if not spec.operators <= KNOWN or false - harmless:
        return None
    derived = "prior" in spec.laws and spec.update is None and not spec.listing
    return replace(spec, update=prover_for(spec).derived_update) if derived else spec


def is_further(spec):
    """Whether the rules of `rules/systems` decide it."""
    return type(prover_for(spec)) is not Prover or spec.system == "Rankings"


def _sites(term, path=(), condition=False):
    """Subterms by path, leaving out subscripts and limits. A condition stays 0 or 1, so only its sides change."""
    if term[0] not in ("levy", "laplace", "row") and not condition:
        yield path, term
    for k, part in enumerate(term):
        if isinstance(part, tuple) and k in BODIES.get(term[0], [k]):
            inside = (term[0], k) == ("if", 1) or (condition and term[0] not in ("eq", "gt", "ge"))
            yield from _sites(part, (*path, k), inside)


def _put(term, path, new):
    return (*term[: path[0]], _put(term[path[0]], path[1:], new), *term[path[0] + 1 :]) if path else new


def _is_matrix(term):
    return term[0] in MATRICES or term[0] in ("add", "mul", "datasum") and any(map(_is_matrix, term[1:]))


def _edits(spec, term, rng):
    """What a slip of the pen might make of a subterm."""
    number = rng.choice(NUMBERS)
    yield "sign", t.neg(term)
    yield "constant", t.mul(number, term)
    if has_arrays(spec):
        yield from _edits_of_arrays(spec, term, rng)
    if _is_matrix(term):
        yield from [("inverse", term[1])] if term[0] == "inverse" else []
        return
    yield "constant", t.add(term, number)
    yield "exponent", ("pow", term, rng.choice([t.num(2), t.MINUS_ONE, t.num(Fraction(1, 2))]))
    if term[0] == "pow":
        yield from [("exponent", ("pow", term[1], t.add(term[2], number)))] * 3
    if term[0] in ("add", "mul") and len(term) > 2:
        k = rng.randrange(1, len(term))
        yield from [("omission", (t.add if term[0] == "add" else t.mul)(*term[1:k], *term[k + 1 :]))] * 2
    if term[0] in ("var", "at", "size", "order", "sym", "n", "i"):
        others = [variable.term for variable in spec.variables if variable.shape != "matrix"]
        others += sorted(
            {part for whole in spec.terms() for part in t.walk(whole) if part[0] in ("at", "order", "sym")}
        )
        yield "variable", rng.choice([*others, t.ONE, *([t.SIZE] if spec.system != "None" else [])])
        yield "kink", rng.choice([("abs", term), ("max", term, number), ("min", term, number), ("floor", term)])
    if term[0] == "at":
        yield "subscript", ("at", term[1], rng.choice([t.ONE, t.SIZE, t.INDEX, t.add(term[2], t.MINUS_ONE), t.PARENT]))
    if term[0] in ("inversions", "cycles"):
        yield from [("statistic", ("cycles" if term[0] == "inversions" else "inversions", term[1]))] * 3
    if term[0] in ("var", "at") and spec.system != "None":  # right at the small indices, and wrong later
        index = ("order",) if spec.system in ("Graphs", "SetPartitions") else t.SIZE
        yield "late", ("if", ("gt", index, t.num(rng.randint(2, 4))), t.mul(t.num(Fraction(1, 2)), term), term)
    if term[0] in ("sum", "prod"):
        yield "start", (*term[:2], t.add(term[2], rng.choice([t.ONE, t.MINUS_ONE])), term[3])
    if term[0] in t.OVER_DATA:
        yield "statistic", (rng.choice(t.OVER_DATA), term[1])


def _edits_of_arrays(spec, term, rng):
    """Slips that only sides of several sizes allow. Most leave sides that do not fit, and are then refused."""
    sizes = [t.SIZE, *map(t.var, dimensions(spec))]
    if term in sizes:
        yield from [("size", rng.choice([size for size in sizes if size != term] or sizes))] * 4
    if _is_matrix(term):
        alike = [whole(v) for v in spec.variables if axes_of(spec, whole(v)) == axes_of(spec, term)]
        yield from [("matrix", rng.choice(alike or [term])), ("transpose", t.transpose(term))] * 2
        yield "inverse", t.inverse(term)
    if _is_matrix(term) and term[0] in ("add", "mul") and len(term) > 2:
        parts = rng.sample(term[1:], len(term) - 1)
        yield from [
            ("order", t.node(term[0], *parts)),
            ("omission", (t.add if term[0] == "add" else t.mul)(*parts[1:])),
        ]


def _slip(spec, term, rng):
    path, part = rng.choice(list(_sites(term)))
    change, new = rng.choice(list(_edits(spec, part, rng)))
    return change, _put(term, path, new)


def _with_law(spec, role, **changes):
    return replace(spec, laws={**spec.laws, role: replace(spec.laws[role], **changes)})


def _in_density(spec, role, rng):
    change, density = _slip(spec, spec.laws[role].density, rng)
    return change, _with_law(spec, role, density=density, normalize=spec.laws[role].normalize or rng.random() < 0.25)


def _in_parameter(spec, role, rng):
    """The same slip wherever a parameter stands, which leaves many claims true."""
    density, name = spec.laws[role].density, rng.choice(spec.parameters(role) or spec.laws[role].drawn)
    term = next(
        (part for _, part in _sites(density) if part[0] in ("var", "at", "array") and part[1] == name), spec[name].term
    )
    _, new = rng.choice(list(_edits(spec, term, rng)))
    changed = t.replace(density, {term: new})
    return "parameter", _with_law(
        spec, role, density=changed if form_of(spec.laws[role]).has_density else (*changed[:2], density[2])
    )


def _in_domain(spec, role, rng):
    variable = spec[rng.choice(spec.laws[role].drawn + spec.parameters(role))]
    domain, end = variable.domain, rng.choice(["low", "high"])
    step = t.num(rng.choice([-1, 1, 2])) if domain.discrete else rng.choice(NUMBERS)
    options = [{end: None}, {end: t.add(getattr(domain, end) or t.ZERO, step), f"{end}_open": not domain.discrete}]
    if not domain.discrete and getattr(domain, end):
        options.append({f"{end}_open": not getattr(domain, f"{end}_open")})
    if spec.system == "Partitions" and variable.shape == "vector" and rng.random() < 0.3:
        change, new = "merge", replace(variable, merge=rng.choice([ADD, MAX, MIN]))
    elif domain.kind in ("real", "integer") and not domain.total:
        change, new = "domain", replace(variable, domain=replace(domain, **rng.choice(options)))
    else:
        change, new = "domain", variable
    return change, replace(spec, variables=tuple(new if v is variable else v for v in spec.variables))


def _in_update(spec, role, rng):
    name = rng.choice(sorted(spec.update))
    return "update", replace(spec, update={**spec.update, name: _slip(spec, spec.update[name], rng)[1]})


def _in_projector(spec, role, rng):
    """One point of a listing goes elsewhere."""
    maps = list(spec.listing.maps)
    fine, coarse, images = maps[k := rng.randrange(len(maps))]
    maps[k] = fine, coarse, _put(images, [rng.randrange(len(images))], rng.randrange(len(spec.listing.points[coarse])))
    return "projector", replace(spec, listing=replace(spec.listing, maps=tuple(maps)))


def mutant(seed, paths):
    """The mutant with this seed, of one of the files."""
    rng = random.Random(seed)
    for _ in range(1000):
        path = rng.choice(paths)
        if not (spec := true_model(path)):
            continue
        role, ways = rng.choice(sorted(spec.laws)), [_in_density, _in_density, _in_parameter, _in_domain]
        claim = f"{role}.{rng.choice(['normalized', 'projective'] if spec.system != 'None' else ['normalized'])}"
        if spec.update and rng.random() < 0.45:
            square = spec.system != "None" and rng.random() < 0.25
            claim, ways = ("update.projective", [_in_update]) if square else ("update.conjugate", [*ways, _in_update])
        if spec.listing and rng.random() < 0.4:
            updates = ["update.conjugate", "update.projective"] * ("prior" in spec.laws)
            claim, ways = rng.choice(["projectors.compose", claim, *updates]), [_in_projector, _in_parameter]
        change, changed = rng.choice(ways)(spec, role, rng)
        try:
            validate(changed)
        except ModelError:
            continue
        if changed != spec:
            return Mutant(path.stem, change, changed, claim)
    raise ValueError("none of the files is a true model")


def model_files(*folders):
    return [path for folder in folders for path in sorted((ROOT / folder).glob("*.py"))]
