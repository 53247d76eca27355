"""A run of a generated sampler: its draws, which can be summarised, saved and added to."""

import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from workbench.runtime import saved_files
from workbench.runtime.modules import Generated, ModelLike
from workbench.runtime.sampling.diagnostics import ChainSummary, summarised
from workbench.runtime.sampling.given_values import _count, _Sampler, _Values
from workbench.runtime.sampling.markov_chains import _advanced, _Chain, _Chains, _new_chains, _Piece

_KIND, _BAR_WIDTH = "Run", 30


def sampler_of(model: Generated) -> _Sampler:
    if model.structure["kind"] != "sampler":
        raise ValueError(f"{model.name} is one conjugate pair, which needs no sampler: use a Posterior")
    return model.module.SAMPLER


class Run(Mapping[str, np.ndarray]):
    """Draws by the variable's name, with the axes (chain, draw, ...). The arguments are those of a module's `sample`.

    The chains run on threads, or on a Dask `client`, with the same draws for a seed. Ctrl-C ends the run early and
    keeps the draws so far. `progress` shows a bar, by default in a terminal or a notebook.
    """

    def __init__(
        self,
        model: ModelLike,
        draws: int,
        /,
        *,
        warmup: int = 500,
        chains: int = 4,
        thin: int = 1,
        rng: int | np.random.Generator | None = None,
        keep: Iterable[str] | None = None,
        start: Mapping[str, ArrayLike] | None = None,
        sizes: Mapping[str, int] | None = None,
        client: Any = None,
        progress: bool | None = None,
        **values: ArrayLike,
    ) -> None:
        self.model, draws = Generated(model), _count("draws", draws, 1)
        self.sampler = sampler_of(self.model)
        self._chains = _new_chains(
            self.sampler, values, warmup=warmup, chains=chains, thin=thin, rng=rng, keep=keep, start=start, sizes=sizes
        )
        self.extend(draws, client=client, progress=progress)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._result:
            raise KeyError(f"{name!r} is not among the variables that were kept: {list(self)}")
        return self._result[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._chains.keep)

    def __len__(self) -> int:
        return len(self._chains.keep)

    def __repr__(self) -> str:
        return f"<Run of {self.model.name}: {self.chains} chains of {self.draws} draws of {', '.join(self)}>"

    @property
    def chains(self) -> int:
        return len(self._chains.chains)

    @property
    def draws(self) -> int:
        return min(chain.draws for chain in self._chains.chains)

    @property
    def given(self) -> _Values:
        """The observed and known values, the sizes of the plates, and the statistics taken of them."""
        return self._chains.given

    def extend(self, draws: int, *, client: Any = None, progress: bool | None = None) -> Self:
        """Add this many draws to each chain: the very ones that a longer run would have made."""
        chains, target = self._chains, self.draws + _count("draws", draws, 1)
        is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        bar = _Bar(chains, target, is_watched if progress is None else progress)
        try:
            if client is None:
                chains.extend_on_threads(target, bar.show)
            else:
                (shared,), pool = (
                    client.scatter([_Parcel(self.model, self.given)], hash=False),
                    client.get_executor(pure=False),
                )
                chains.extend(target, lambda *piece: pool.submit(_Parcel.advanced, shared, *piece), bar.show)
        except KeyboardInterrupt:
            warnings.warn(f"interrupted after {self.draws} of {target} draws; `extend` goes on", stacklevel=2)
        finally:
            bar.show("\n")
            self._result = chains.result()
        return self

    def require_draws(self) -> None:
        if not self.draws:
            raise ValueError("the run was interrupted before its first draw; `extend` goes on")

    def summary(self, *names: str, level: float = 0.95) -> ChainSummary:
        """The mean, spread, interval, R-hat and effective size of each entry of these variables.

        By default it leaves out arrays of labels and the variables of blocks, whose numbering means nothing.
        A partition is summarised by its number of blocks.
        """
        self.require_draws()
        draws = {}
        for name in names or self:
            array, variable = self[name], self.sampler.variables[name]
            if variable.labels and self.sampler.plates[variable.labels].partition == name:
                draws[variable.labels] = array.max(axis=-1) + 1
            elif partition := self.sampler.partition_of(name):
                if names:
                    raise ValueError(f"{name} has a value for each block of {partition}, and blocks come and go")
            elif names or not (variable.labels and variable.axes):
                draws[name] = array
        return summarised(draws, level)

    def to_arviz(self) -> Any:
        """The draws and the observed data for ArviZ, with the plates as dimensions."""
        import arviz

        self.require_draws()
        observed = {name: self.given[name] for name in self.model.having("observed")}
        dims = {name: _distinct(self.sampler.variables[name].axes) for name in (*self, *observed)}
        groups = {"posterior": dict(self), "observed_data": observed}
        return arviz.from_dict(**groups, dims={name: axes for name, axes in dims.items() if axes})

    def save(self, path: str | Path) -> None:
        """Write the data, the draws and the state of each chain to one file, without pickle."""
        chains, longest = self._chains, max(chain.draws for chain in self._chains.chains)
        stored = {
            "data": _as_pairs(chains.data),
            "options": {"warmup": chains.warmup, "thin": chains.thin, "keep": chains.keep},
            "kept": _as_pairs({name: array[:, :longest] for name, array in chains.kept.items()}),
            "chains": [
                [_as_pairs(c.state), c.rng.bit_generator.state, c.spare.bit_generator.state, c.sweeps, c.draws]
                for c in chains.chains
            ],
        }
        saved_files.save(path, self.model, _KIND, stored)

    @classmethod
    def load(cls, path: str | Path, model: ModelLike) -> Self:
        run = cls.__new__(cls)
        run.model = Generated(model)
        run.sampler, stored = sampler_of(run.model), saved_files.load(path, run.model, _KIND)
        run._chains = chains = _Chains(run.sampler, _from_pairs(stored["data"]), **stored["options"])
        chains.kept = _from_pairs(stored["kept"])
        chains.chains = [
            _Chain(_from_pairs(state), _generator(rng), _generator(spare), sweeps, draws)
            for state, rng, spare, sweeps, draws in stored["chains"]
        ]
        run._result = chains.result()
        return run


def _as_pairs(values: _Values) -> list[tuple[str, np.ndarray]]:
    return [(name, np.asarray(value)) for name, value in values.items()]


def _from_pairs(pairs: Iterable[tuple[str, np.ndarray]]) -> _Values:
    return {name: array if array.ndim else array[()] for name, array in pairs}


def _generator(state: dict[str, Any]) -> np.random.Generator:
    rng = np.random.default_rng()
    rng.bit_generator.state = state
    return rng


def _distinct(axes: tuple[str, ...]) -> list[str]:
    return [axis + "'" * axes[:position].count(axis) for position, axis in enumerate(axes)]


class _Parcel:
    """A sampler with its data, which travel to a Dask worker once."""

    def __init__(self, model: Generated, given: _Values) -> None:
        self.model, self.given = model, given

    def advanced(self, chain: _Chain, most: int, thin: int, keep: list[str] | None) -> _Piece:
        return _advanced(sampler_of(self.model), self.given, chain, most, thin, keep)


class _Bar:
    """One line on the standard error stream, which counts the sweeps of all chains."""

    def __init__(self, chains: _Chains, draws: int, is_shown: bool) -> None:
        self.chains, self.is_shown = chains, is_shown
        self.first, self.last = self._sweeps(), len(chains.chains) * (chains.warmup + draws * chains.thin)
        self.began = self.shown = time.monotonic()

    def _sweeps(self) -> int:
        return sum(chain.sweeps for chain in self.chains.chains)

    def show(self, end: str = "") -> None:
        if self.is_shown and (end or time.monotonic() > self.shown + 0.1):
            self.shown, done, total = time.monotonic(), self._sweeps() - self.first, max(self.last - self.first, 1)
            bar, seconds = "#" * (_BAR_WIDTH * done // total), self.shown - self.began
            doing = f"{done}/{total} sweeps" if done else "compiling"
            print(f"\r[{bar:<{_BAR_WIDTH}}] {doing}, {seconds:.0f} s", end=end, file=sys.stderr, flush=True)
