"""Summaries of draws. R-hat and the effective size are the rank-normalized ones of Vehtari et al. (2021)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

_FEWEST_DRAWS, _ROWS_SHOWN, _LARGEST_R_HAT = 4, 40, 1.01


def _halves(draws: np.ndarray) -> np.ndarray:
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]])


def _normal_scores(draws: np.ndarray) -> np.ndarray:
    ranks = scipy.stats.rankdata(draws).reshape(draws.shape)
    return scipy.special.ndtri((ranks - 3 / 8) / (draws.size + 1 / 4))


def _variances(chains: np.ndarray) -> tuple[float, float]:
    """The variance within chains, and the estimate that adds the spread between them."""
    within, length = chains.var(axis=1, ddof=1).mean(), chains.shape[1]
    return within, within * (length - 1) / length + chains.mean(axis=1).var(ddof=1)


def _is_informative(draws: np.ndarray) -> bool:
    return draws.shape[1] >= _FEWEST_DRAWS and bool(np.ptp(draws) > 0)


def r_hat(draws: np.ndarray) -> float:
    """For draws with the axes (chain, draw): near 1 if the halves of all chains agree in location and in spread."""
    if not _is_informative(draws):
        return np.nan
    halves = _halves(draws)
    pairs = [_variances(_normal_scores(each)) for each in (halves, abs(halves - np.median(halves)))]
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.fmax.reduce([total / within for within, total in pairs])))


def effective_size(draws: np.ndarray) -> float:
    """The number of independent draws that these are worth, by Geyer's initial monotone sequence."""
    if not _is_informative(draws):
        return np.nan
    chains = _normal_scores(_halves(draws))
    length, (within, total) = chains.shape[1], _variances(chains)
    spectrum = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)
    covariances = np.fft.irfft(abs(spectrum) ** 2)[:, :length].mean(axis=0) / length
    correlations = np.append(1, 1 - (within - covariances[1:]) / total)
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs).clip(0).sum() - 1
    return float(chains.size / max(time, 1 / np.log10(chains.size)))


class Row(NamedTuple):
    mean: float
    sd: float
    low: float
    high: float
    r_hat: float
    effective_size: float


@dataclass(frozen=True)
class ChainSummary(Mapping[str, Row]):
    """A row for each entry, under a name such as "mu[2]". Its interval has equal tails and this `level`."""

    rows: dict[str, Row]
    level: float

    def __getitem__(self, name: str) -> Row:
        return self.rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(list(self.values()), index=list(self), columns=Row._fields)

    def __repr__(self) -> str:
        width, tail = max(map(len, self), default=0), 50 * (1 - self.level)
        headings = ("mean", "sd", f"{tail:g}%", f"{100 - tail:g}%", "R-hat", "ESS")
        lines = [" " * width + "".join(f"{heading:>11}" for heading in headings)]
        for name, row in list(self.items())[:_ROWS_SHOWN]:
            numbers = "".join(f"{value:>11.4g}" for value in row[:4])
            lines.append(f"{name:<{width}}{numbers}{row.r_hat:>11.3f}{row.effective_size:>11.0f}")
        if len(self) > _ROWS_SHOWN:
            lines.append(f"... and {len(self) - _ROWS_SHOWN} more rows")
        if unmixed := sum(row.r_hat > _LARGEST_R_HAT for row in self.values()):
            lines.append(f"R-hat is above {_LARGEST_R_HAT} in {unmixed} of {len(self)} rows: the chains disagree.")
        return "\n".join(lines)


def tails(level: float) -> tuple[float, float]:
    if not 0 < level < 1:
        raise ValueError(f"level is {level!r}, but must lie between 0 and 1")
    return (1 - level) / 2, (1 + level) / 2


def summarised(draws: Mapping[str, np.ndarray], level: float) -> ChainSummary:
    rows = {}
    for name, array in draws.items():
        for index in np.ndindex(array.shape[2:]):
            entry = array[:, :, *index].astype(float)
            numbers = (entry.mean(), entry.std(), *np.quantile(entry, tails(level)))
            row = Row._make([*map(float, numbers), r_hat(entry), effective_size(entry)])
            rows[f"{name}{list(index) if index else ''}"] = row
    return ChainSummary(rows, level)
