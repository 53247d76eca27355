"""Starts chains, advances them piece by piece on any executor, and gathers their draws.

A chain's draws depend on its seed alone: not on the lengths of the pieces, on where they ran, or on what is kept.
`workbench generate` copies these routines into each sampler, which is why their names are private.
"""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from workbench.runtime.intake import Array
from workbench.runtime.sampling.given_values import _called, _count, _given, _Range, _Sampler, _Values

_PIECE_SECONDS, _PIECE_BYTES = 0.2, 1 << 24


class _Chain(NamedTuple):
    state: _Values
    rng: np.random.Generator
    spare: np.random.Generator  # for the variables that are drawn only when they are kept
    sweeps: int = 0
    draws: int = 0
    pace: int = 1  # the length of the next piece


class _Piece(NamedTuple):
    chain: _Chain
    kept: _Values


def _anywhere(sampler: _Sampler, name: str, values: _Values, bounds: _Range, rng: np.random.Generator) -> Array:
    """A random point well inside a variable's domain. A partition starts as one block."""
    variable, shape = sampler.variables[name], sampler.shape(name, values)
    if variable.labels:
        return rng.integers(values[sampler.plates[variable.labels].size], size=shape)[()]
    low, high, gap = bounds.low, bounds.high, np.exp(rng.uniform(-1, 1, shape))
    if variable.kind == "definite":
        point = gap * np.eye(shape[-1])
    elif bounds.among is not None:
        point = rng.choice(np.array(bounds.among, float), shape)
    elif bounds.total is not None and variable.kind == "real":
        point = bounds.total * gap / gap.sum(-1, keepdims=True)
    elif bounds.total is not None:
        point = bounds.total * (gap == gap.max(-1, keepdims=True))
    else:
        with np.errstate(invalid="ignore"):
            from_low = np.where(np.isfinite(high), low + (high - low) * gap / (1 + gap), low + gap)
            point = np.where(np.isfinite(low), from_low, np.where(np.isfinite(high), high - gap, np.log(gap)))
        point = point if variable.kind == "real" else np.round(point)
    return np.array(point, float)[()]


def _started(sampler: _Sampler, values: _Values, start: Iterable[str], rng: np.random.Generator) -> _Chain:
    """A chain at the given start. Whatever that leaves out is drawn given the rest, so that no sweep forgets it."""
    ranges, values = _called(sampler.ranges, values), values | {"rng": rng, "sweep": 0}
    for name in sampler.latent:
        if name in start:
            values[name] = deepcopy(values[name])
        else:
            values[name] = _anywhere(sampler, name, values, ranges.get(name, _Range()), rng)
    for step, changed in sampler.steps if start else ():
        if set(changed).isdisjoint(start):
            result = _called(step, values)
            values |= dict(zip(changed, result if len(changed) > 1 else [result], strict=True))
    return _Chain({name: values[name] for name in sampler.state}, rng, rng.spawn(1)[0])


def _room(sampler: _Sampler, name: str, values: _Values, *leading: int) -> Array:
    """An array for draws of a variable. The rows of blocks that a draw lacks stay NaN."""
    variable, shape = sampler.variables[name], sampler.shape(name, values)
    if sampler.partition_of(name):
        return np.full((*leading, 2 * shape[0] + 8, *shape[1:]), np.nan)
    return np.empty((*leading, *shape), np.int32 if variable.labels else np.float64)


def _advanced(sampler: _Sampler, given: _Values, chain: _Chain, most: int, thin: int, keep: list[str] | None) -> _Piece:
    """The next piece of a chain, of at most that many draws. With None to keep, they are sweeps of the warm-up."""
    began, chain, draws = time.perf_counter(), deepcopy(chain), min(most, chain.pace)
    values = given | chain.state
    kept = {name: _room(sampler, name, values, draws if name in (keep or ()) else 0) for name in sampler.latent}
    with np.errstate(all="ignore"):
        known = tuple(given[name] for name in given if name not in sampler.state)
        current = tuple(chain.state[name] for name in sampler.state)
        counters = (chain.sweeps, draws, thin)
        done, last = sampler.advance(chain.rng, chain.spare, *counters, known, current, tuple(kept.values()))
    state = dict(zip(sampler.state, last, strict=True))
    for name in sampler.latent:
        blocks = sampler.shape(name, given | state)[0] if sampler.partition_of(name) else None
        is_current = keep is None or name in keep
        if is_current and np.isnan(state[name] if blocks is None else state[name][:blocks]).any():
            raise ValueError(f"{name} became NaN: the posterior may be improper, or beyond the range of floats")
        if blocks is not None and name in (keep or ()):  # a piece ends at the first draw that has too many blocks
            kept[name] = _widened(kept[name], 1, blocks)
            kept[name][done - 1, :blocks] = state[name][:blocks]
    is_short = time.perf_counter() - began < _PIECE_SECONDS / 2
    pace = 4 * chain.pace if is_short and done == chain.pace else chain.pace
    pace = min(pace, _PIECE_BYTES // max(sum(array[:1].nbytes for array in kept.values()), 1) + 1)
    counted = chain.draws + (0 if keep is None else done)
    chain = chain._replace(state=state, sweeps=chain.sweeps + done * thin, draws=counted, pace=pace)
    return _Piece(chain, {name: kept[name][:done] for name in keep or ()})


def _widened(array: Array, axis: int, length: int) -> Array:
    """The array with at least this length along an axis. New entries are NaN, where its type has that."""
    if array.shape[axis] >= length:
        return array
    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    wider = np.full(shape, np.nan) if array.dtype.kind == "f" else np.zeros(shape, array.dtype)
    wider[tuple(map(slice, array.shape))] = array
    return wider


class _Chains:
    """Several chains of one sampler on the same data, with the draws that they have kept."""

    def __init__(self, sampler: _Sampler, data: _Values, warmup: int, thin: int, keep: Iterable[str] | None) -> None:
        self.sampler, self.data = sampler, data
        self.warmup, self.thin = _count("warmup", warmup, 0), _count("thin", thin, 1)
        self.keep = list(dict.fromkeys(sampler.latent if keep is None else [keep] if isinstance(keep, str) else keep))
        for name in (name for name in self.keep if name not in sampler.latent):
            raise ValueError(f"keep has {name!r}, which is not one of the latent variables {sampler.latent}")
        sizes = [plate.size for plate in sampler.plates.values()]
        self.given = {name: data[name] for name in (*sizes, *sampler.variables) if name not in sampler.state}
        self.given |= zip(sampler.prepared, _called(sampler.prepare, data), strict=True)
        self.chains: list[_Chain] = []
        self.kept: _Values = {}

    def start(self, count: int, start: Iterable[str], rng: Array) -> None:
        seeds = np.random.default_rng(rng).integers(2**63, size=(count, 2))
        values = self.data | self.given
        self.chains = [_started(self.sampler, values, start, np.random.default_rng(seed)) for seed in seeds]
        self.kept = {name: _room(self.sampler, name, self.data, count, 0) for name in self.keep}

    def extend(self, draws: int, submit: Callable[..., Future], notify: Callable[[], None] = lambda: None) -> None:
        """Go on until each chain has this many draws. `submit` runs `_advanced` on its last four arguments."""
        self.kept = {name: _widened(array, 1, draws) for name, array in self.kept.items()}
        running: dict[Future, int] = {}
        try:
            while True:
                for number, chain in enumerate(self.chains):
                    if number not in running.values() and chain.sweeps < self.warmup:
                        running[submit(chain, self.warmup - chain.sweeps, 1, None)] = number
                    elif number not in running.values() and chain.draws < draws:
                        running[submit(chain, draws - chain.draws, self.thin, self.keep)] = number
                if not running:
                    return
                for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    self._store(running.pop(future), future.result())
                notify()
        finally:
            for future in running:
                future.cancel()

    def extend_on_threads(self, draws: int, notify: Callable[[], None] = lambda: None) -> None:
        with ThreadPoolExecutor(min(len(self.chains), os.cpu_count() or 1)) as pool:
            self.extend(draws, lambda *piece: pool.submit(_advanced, self.sampler, self.given, *piece), notify)

    def _store(self, number: int, piece: _Piece) -> None:
        """The chain is replaced last, so an interruption leaves it and its draws in agreement."""
        for name, new in piece.kept.items():
            if self.sampler.partition_of(name):
                self.kept[name] = _widened(self.kept[name], 2, new.shape[1])
            self.kept[name][number, self.chains[number].draws :][tuple(map(slice, new.shape))] = new
        self.chains[number] = piece.chain

    def result(self) -> _Values:
        """The draws that every chain has, with the axes (chain, draw, ...)."""
        draws = min(chain.draws for chain in self.chains)
        found = {name: array[:, :draws] for name, array in self.kept.items()}
        for name, array in found.items():
            if self.sampler.partition_of(name):
                is_used = ~np.isnan(array).all(axis=tuple(axis for axis in range(array.ndim) if axis != 2))
                found[name] = array[:, :, : is_used.sum()]
            elif self.sampler.variables[name].kind in ("integer", "one-hot"):
                found[name] = array.astype(np.int64)
        return found


def _new_chains(
    sampler: _Sampler,
    values: _Values,
    *,
    warmup: int,
    chains: int,
    thin: int,
    rng: Array,
    keep: Iterable[str] | None,
    start: Mapping[str, Array] | None,
    sizes: Mapping[str, int] | None,
) -> _Chains:
    for name, mapping in (("start", start), ("sizes", sizes)):
        if not isinstance(mapping, Mapping | None):
            raise TypeError(f"{name} is a dictionary by name, not a {type(mapping).__name__}")
    chains, data = _count("chains", chains, 1), _given(sampler, values, dict(start or {}), sizes or {})
    found = _Chains(sampler, data, warmup, thin, keep)
    found.start(chains, list(start or ()), rng)
    return found
