"""Values as terms again, and a key that is the same for two sums that differ only in the order of writing."""

from fractions import Fraction
from functools import lru_cache
from itertools import permutations

from workbench.kernel.normal_form.atoms import Atom, Atoms
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

MOST_PERMUTED = 4  # indices of one multiple sum


def spelled(value: Value) -> Term:
    atoms = value.algebra.atoms
    return t.mul(spelled_ratio(atoms, value.ratio), *(_power(atoms, *pair) for pair in value.powers.items()))


def spelled_ratio(atoms: Atoms, ratio: Ratio) -> Term:
    if ratio.bottom is not None:
        factors = ratio.denominator.factor()
        below = (t.power(spelled_ratio(atoms, factor), t.num(-count)) for factor, count in factors[1].items())
        return t.mul(spelled_ratio(atoms, ratio.numerator / factors[0]), *below)
    return t.add(
        *(
            t.mul(t.num(Fraction(int(c.p), int(c.q))), *(t.power(_atom(atoms, atoms[k]), t.num(n)) for k, n in powers))
            for c, powers in ratio.monomials()
        )
    )


def _power(atoms: Atoms, base: Ratio, exponent: Ratio) -> Term:
    above = spelled_ratio(atoms, exponent)
    return ("pow", spelled_ratio(atoms, base), above) if base else t.exp(above)


def _atom(atoms: Atoms, atom: Atom) -> Term:
    if atom.op == "variable":
        return atom.term
    if atom.op == "pow":
        return _power(atoms, *atom.args)
    parts = [spelled(part) for part in atom.args]
    if atom.op in ("sqrt", "parity"):
        return ("pow", parts[0], t.HALF) if atom.op == "sqrt" else ("pow", t.MINUS_ONE, parts[0])
    return t.node(atom.op, *parts)


@lru_cache(maxsize=1 << 14)
def key_of(term: Term, depth: int = 0) -> str:
    """Terms with one key are equal: they differ in the names of bound indices, or in the order of what commutes."""
    fold = p.as_fold(term)
    if fold is None:
        parts = [key_of(part, depth) if isinstance(part, tuple) else repr(part) for part in term]
        commutes = t.tag(term) in ("add", "eq", "max", "min") or (t.tag(term) == "mul" and depth >= 0)
        if t.tag(term) in ("dot", "det", "trace", "entry") and depth >= 0:  # matrices do not commute
            return key_of(term, -depth - 1)
        return f"({' '.join(sorted(parts) if commutes else parts)})"
    sums, factors = opened(fold) if depth >= 0 else ([fold.apart_from()], [fold.apart_from().body])
    orders = permutations(sums) if len(sums) <= MOST_PERMUTED else [tuple(sums)]
    return min(_key_in_order(order, t.mul(*factors), depth) for order in orders)


def _key_in_order(folds: tuple[p.Fold, ...], body: Term, depth: int) -> str:
    heads, first = [], depth if depth >= 0 else -depth - 1
    inner = depth + len(folds) * (1 if depth >= 0 else -1)
    for number, fold in enumerate(folds):
        body = p.at(body, fold.index, p.index(fold.plate, -2 - first - number))
        start, stop, *skipped = (key_of(limit, inner) for limit in fold.limits)
        heads.append(f"{fold.kind} {fold.plate!r} {start} {stop} {sorted(skipped)}")
    return f"[{heads} {key_of(body, inner)}]"


def opened(fold: p.Fold) -> tuple[list[p.Fold], list[Term]]:
    """A sum whose body has sums as factors, as one multiple sum: its indices with their limits, and its factors."""
    folds = [fold.apart_from()]
    waiting, factors = list(t.factors(folds[0].body)), []
    while waiting:
        factor = waiting.pop()
        inner = p.as_fold(factor)
        indices = [each.index for each in folds]
        is_sum = inner is not None and inner.kind == fold.kind == "sum_over"
        if inner and is_sum and all(p.free_indices(limit).isdisjoint(indices) for limit in inner.limits):
            inner = inner.apart_from(fold.term, *indices)
            folds.append(inner)
            waiting += t.factors(inner.body)
        else:
            factors.append(factor)
    return folds, factors
