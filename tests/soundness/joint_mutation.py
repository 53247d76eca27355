"""Mutants of joint models: one small change to a family, a domain or a claim, and one thing to decide about it."""

import random
import runpy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Conditional, Marginal, Normalized, Seating, formulas_of
from workbench.syntax.joint.model import NORMALIZED, JointSpec
from workbench.syntax.joint.well_formed import validate_joint
from workbench.theory.joint.deriving import Deriving

NUMBERS = [t.num(Fraction(k, 2)) for k in (-2, -1, 1, 2, 2, 3, 4)]


@dataclass(frozen=True)
class JointMutant:
    """`claim` is an id, or "step.NAME" for the step of that variable once those of `without` are integrated out."""

    source: str
    change: str
    spec: JointSpec
    claim: str
    without: tuple[str, ...] = ()

    def decided(self, seconds):
        """The kernel's theorem, which the second checker has not seen; or None."""
        work, (kind, _, key) = Deriving(self.spec, seconds), self.claim.partition(".")
        if kind == "step":
            step = work.unchecked_step(key, self.without)
            return step and step.theorem
        return work.prover.decide(self.claim, self.spec.claims.get(key, Normalized())).theorem


@cache
def true_joint_model(path):
    """A file's model with its true claims only."""
    namespace = runpy.run_path(str(path))
    spec, expect = namespace["model"].spec, namespace.get("expect", {})
    return replace(spec, claims={key: says for key, says in spec.claims.items() if expect.get(f"claim.{key}", True)})


def _sites(term, bound, path=(), is_subscript=False):
    """Each subterm, with its path and the indices that are bound there."""
    yield path, term, bound, is_subscript
    fold = p.as_fold(term)
    for k, part in enumerate(term):
        if isinstance(part, tuple) and not (fold and k != 2):
            inner = (*bound, fold.index) if fold else bound
            yield from _sites(part, inner, (*path, k), is_subscript or term[0] in ("item", "block_size"))


def _put(term, path, new):
    return (*term[: path[0]], _put(term[path[0]], path[1:], new), *term[path[0] + 1 :]) if path else new


def _entries(spec, bound, rng):
    """One entry of each variable, at indices that are bound."""
    for variable in spec.variables:
        choices = [[index for index in bound if p.plate_of(index) == plate] for plate in variable.plates]
        if all(choices) and variable.shape == "scalar":
            yield p.item(variable.name, *map(rng.choice, choices))


def _elements(spec, plate, bound, rng):
    """Indices and labels of a plate, and its ends if it has an order."""
    found = [each for each in (*bound, *_entries(spec, bound, rng)) if spec.sort_of(each) == plate]
    return found + [t.ONE, p.extent(plate)] * spec.plate(plate).ordered


def _edits(spec, term, bound, is_subscript, rng):
    """What a slip of the pen might make of a subterm, and the changes that strain a reduction."""
    number, plate, fold = rng.choice(NUMBERS), spec.sort_of(term), p.as_fold(term)
    if plate:
        yield from [("subscript", each) for each in _elements(spec, plate, bound, rng)]
    if plate or is_subscript:
        return
    numbers = [each for each in _entries(spec, bound, rng) if not spec.sort_of(each)] or [t.ONE]
    size = p.extent(rng.choice(spec.plates).name) if spec.plates else t.ONE
    yield from [("constant", t.mul(number, term)), ("constant", t.add(term, number))]
    if term[0] in ("item", "extent", "block_size"):
        yield "variable", rng.choice([*numbers, size])
        yield "twice", t.mul(term, rng.choice([term, *numbers]))
        yield "one element", t.if_else(t.eq(size, t.ONE), t.add(term, t.ONE), term)
        yield "late", t.if_else(t.gt(size, t.num(rng.randint(2, 3))), t.mul(t.HALF, term), term)
    if term[0] == "pow":
        yield from [("exponent", ("pow", term[1], t.add(term[2], number)))] * 2
    if term[0] in ("add", "mul") and len(term) > 2:
        k = rng.randrange(1, len(term))
        yield from [("omission", (t.add if term[0] == "add" else t.mul)(*term[1:k], *term[k + 1 :]))] * 2
    if fold:
        others = _elements(spec, fold.plate, bound, rng)
        yield from [("skipped", fold._replace(skipped=() if fold.skipped else (each,)).term) for each in others * 2]
        yield from [("empty", ("max", term, t.ONE))] * 2 * (fold.kind == "sum_over")
        yield from [("start", fold._replace(start=t.add(fold.start, t.ONE)).term)] * 2 * spec.plate(fold.plate).ordered


def _slip(spec, term, free, rng):
    path, part, bound, is_subscript = rng.choice(list(_sites(term, tuple(free))))
    change, new = rng.choice([*_edits(spec, part, bound, is_subscript, rng), ("nothing", part)])
    return change, _put(term, path, new)


def _in_family(spec, rng):
    role = rng.choice(sorted(spec.laws))
    change, density = _slip(spec, spec.laws[role].density, (), rng)
    return change, replace(spec, laws={**spec.laws, role: replace(spec.laws[role], density=density)})


def _in_claim(spec, rng):
    ((key, says),) = spec.claims.items()
    if not formulas_of(says) or (hasattr(says, "without") and rng.random() < 0.1):
        without = set(says.without) ^ {rng.choice(spec.drawn)}
        return "without", replace(spec, claims={key: replace(says, without=spec.in_order(without))})
    field, formula = rng.choice(sorted(formulas_of(says).items()))
    free = (
        (says.item, says.block)[: 1 + (field == "old")] if isinstance(says, Seating) else getattr(says, "indices", ())
    )
    change, formula = _slip(spec, formula, free, rng)
    return change, replace(spec, claims={key: replace(says, **{field: formula})})


def _in_parameter(spec, rng):
    """The same slip wherever a known number stands, which leaves many claims true."""
    entry = p.item(rng.choice([name for name in spec.known if not spec[name].plates] or spec.drawn))
    change, new = _slip(spec, entry, (), rng)
    laws = {role: replace(law, density=t.replace(law.density, {entry: new})) for role, law in spec.laws.items()}
    claims = {
        key: replace(says, **{field: t.replace(term, {entry: new}) for field, term in formulas_of(says).items()})
        for key, says in spec.claims.items()
    }
    return f"parameter, {change}", replace(spec, laws=laws, claims=claims)


def _in_domain(spec, rng):
    """An end moves, perhaps to another variable, which may be latent; or an atom is lost, moved or added."""
    variable = rng.choice([each for each in spec.variables if not each.labels] or spec.variables)
    domain, end = variable.domain, rng.choice(["low", "high"])
    if domain.atoms and rng.random() < 0.7:
        atoms = rng.choice([domain.atoms[1:], (t.HALF,), (*domain.atoms, t.HALF)])
        changed = replace(variable, domain=replace(domain, atoms=atoms))
        return "atoms", replace(spec, variables=tuple(changed if each is variable else each for each in spec.variables))
    alike = [each for each in _entries(spec, variable.indices, rng) if spec[each[1]].domain.kind == domain.kind]
    shifted = t.add(getattr(domain, end) or t.ZERO, t.num(rng.choice([-1, 1, 2])))
    new = rng.choice([None, shifted, *[each for each in alike if not spec.sort_of(each)] * 2])
    changed = replace(variable, domain=replace(domain, **{end: new, f"{end}_open": not domain.discrete or not new}))
    variables = tuple(changed if each is variable and not domain.total else each for each in spec.variables)
    return "domain", replace(spec, variables=variables)


def joint_mutant(seed, paths):
    """The mutant with this seed, of one of the files."""
    rng = random.Random(seed)
    while True:
        path = rng.choice(paths)
        whole, share = true_joint_model(path), rng.random()
        spec, claim, without = replace(whole, claims={}), NORMALIZED, ()
        ways = [_in_family, _in_family, _in_family, _in_parameter, _in_domain]
        if share < 0.6 and whole.claims:
            key = rng.choice(sorted(whole.claims))
            spec, claim, ways = replace(whole, claims={key: whole.claims[key]}), f"claim.{key}", ways + [_in_claim] * 5
        elif share < 0.85 and whole.latent:
            name = rng.choice(whole.latent)
            collapses = [says.without for says in whole.claims.values() if isinstance(says, Conditional | Marginal)]
            without = rng.choice([(), *(gone for gone in collapses if name not in gone)])
            claim, without = f"step.{name}", whole.on_blocks(name) if whole.is_partition(name) else without
        change, changed = rng.choice(ways)(spec, rng)
        try:
            validate_joint(changed)
        except ModelError:
            continue
        if changed.digest != spec.digest:
            return JointMutant(path.stem, change, changed, claim, without)
