"""Permutations in one-line notation, and their cycle code (Orbanz, equation 7.7).

Entry j of the code is the item that maps to j once all later items have been taken out of their cycles.
"""

import numpy as np

from workbench.codegen.support.inputs import Array, _check, _float


def _items(name: str, rows: Array, first: int) -> Array:
    """The rows as integers, if each entry is one of the items. The callers notice repeated items as they work."""
    checked = _check(name, rows, first, at_least=0, at_most=rows.shape[1] - 1, whole=True)
    return checked.astype(np.intp) if checked.dtype.kind in "fb" or checked.dtype == np.uint64 else checked


def _refuse_repeats(name: str, rows: Array, first: int) -> None:
    ordered = np.sort(rows, 1)
    row, column = np.argwhere(ordered[:, 1:] == ordered[:, :-1])[0]
    raise ValueError(f"{name}[{first + row}] is not a permutation: it has {ordered[row, column]} twice")


def _cycle_code(name: str, rows: Array, first: int) -> Array:
    """The code, from 1. Items leave their cycles from the last to the first, with the inverse kept at hand."""
    rows = _items(name, rows, first)
    count, size = rows.shape
    slots = np.arange(size * count).reshape(size, count)
    after = (np.array(rows.T, np.intp, order="C") * count + slots[:1]).ravel()
    before = np.full(size * count, -1)
    before[after] = slots.ravel()
    if before.min(initial=0) < 0:
        _refuse_repeats(name, rows, first)
    for slot in slots[:0:-1]:
        successor, predecessor = after[slot], before[slot]
        after[predecessor], before[successor] = successor, predecessor
    return _float(before.reshape(size, count).T // max(count, 1) + 1)


def _from_code(code: Array) -> Array:
    size = code.shape[-1]
    places = code.reshape(-1, size).astype(np.intp) - 1
    rows, each = np.empty_like(places), np.arange(len(places))
    for item in range(size):
        rows[:, item] = rows[each, places[:, item]]
        rows[each, places[:, item]] = item
    return rows.reshape(code.shape)


def _opens_cycle(name: str, rows: Array, first: int) -> Array:
    """Whether k[j] = j: whether j is the least item of its cycle."""
    rows = _items(name, rows, first)
    count, size = rows.shape
    opens = _opens_by_bytes(rows) if size <= min(256, count) else _opens_by_splicing(rows)
    if opens is None:
        _refuse_repeats(name, rows, first)
    return opens


def _opens_by_bytes(rows: Array) -> Array:
    """Quadratic in the size, but every step is a bytewise operation on whole columns."""
    after = np.ascontiguousarray(rows.astype(np.uint8).T)
    opens, hit = np.empty(after.shape, bool), np.empty(after.shape, bool)
    change = hit.view(np.uint8)
    for item in range(len(after) - 1, -1, -1):
        np.equal(after[: item + 1], item, out=hit[: item + 1])
        if not np.bitwise_or.reduce(change[: item + 1]).all():
            return None
        opens[item] = hit[item]
        change[:item] *= after[item] ^ np.uint8(item)
        after[:item] ^= change[:item]
    return opens.T


def _opens_by_splicing(rows: Array) -> Array:
    count, size = rows.shape
    opens, step = np.zeros(rows.shape, bool), max(1, (1 << 16) // size)
    for first in range(0, count, step):
        block = rows[first : first + step]
        after = (block + size * np.arange(len(block))[:, None]).ravel()
        seen = np.zeros(len(after), bool)
        seen[after] = True
        if not seen.all():
            return None
        _mark_least(after, opens[first : first + step].reshape(-1), size)
    return opens


def _mark_least(after: Array, least: Array, longest: int) -> None:
    """Splice all local maxima out of the cycles, a third of the items a round; when that stalls, double pointers."""
    names = positions = np.arange(len(after))
    while len(after) > 1000:
        here, second = positions[: len(after)], after.take(after)
        skipping, alive = np.flatnonzero((after > here) & (after > second)), np.ones(len(after), bool)
        alive[after.take(skipping)] = False
        after[skipping] = second.take(skipping)
        alone = np.flatnonzero(after == here)
        least[names.take(alone)], alive[alone] = True, False
        kept, renamed = np.flatnonzero(alive), np.empty(len(after), np.intp)
        renamed[kept] = positions[: len(kept)]
        after, names = renamed.take(after.take(kept)), names.take(kept)
        if len(kept) > 0.85 * len(here):
            break
    lowest = positions[: len(after)].copy()
    for _ in range(max(min(len(after), longest) - 1, 0).bit_length()):
        np.minimum(lowest, lowest.take(after), out=lowest)
        after = after.take(after)
    least[names] = lowest == positions[: len(after)]
