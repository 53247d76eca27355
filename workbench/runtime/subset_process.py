"""Random functions: the limit over all finite sets of sites."""

from typing import Any, Self, cast

import numpy as np
import scipy

from workbench.runtime.coordinate_process import CoordinateProcess, Entries, Table
from workbench.runtime.intake import _agreed, _labels_of
from workbench.runtime.kept_data import Data, finite, floats, frequencies, is_text, joined, refuse_first, with_gaps
from workbench.runtime.modules import Fields
from workbench.runtime.posterior import Posterior
from workbench.runtime.regression import distinct, keys
from workbench.runtime.showing.summary_tables import Summary
from workbench.runtime.stitched import Stitched
from workbench.runtime.summaries import plots, tail_levels


class SubsetProcess(CoordinateProcess):
    """A vector variable is given as a function of an array of sites, a matrix as a function of two.

    Sites are numbers, rows of numbers, or text; after `dated` they are dates.
    """

    systems = ("Subsets",)
    takes_dates = True

    def update(self, sites: Data, values: Data, /, **known: Data) -> Self:
        """`values` has one entry for each site, or several rows of them. A known vector may have one for each site too.

        Where coordinates are read independently, a site may come up several times. `weights` counts each row.
        A missing value is left out, if the model's structure allows observations at different sites.
        """
        weights = known.pop(self.model.options["weights"], None)
        self.model.accept(known, ("known",))
        # What has an entry for each site is paired with the sites, and what has one for each row with the weights.
        by_site, by_row = {"the sites": sites}, {"the weights": weights}
        for name, value in {"the values": values, **known}.items():
            is_vector = name not in known or self.model.variables[name]["shape"] == "vector"
            (by_site if is_vector and getattr(value, "ndim", 1) == 1 else by_row)[name] = value
        process, by_site = self._admit(by_site, "the sites")
        given = by_site | self._admit(by_row)[1]
        where, rows = self._sites(given["the sites"]), with_gaps("values", given["the values"]).astype(float)
        refuse_first("values", rows, np.isinf(rows), "a finite number")
        shape, rows = rows.shape, rows[None] if rows.ndim == 1 else rows
        if rows.shape[1:] != (len(where),):
            raise ValueError(f"values has shape {shape}, but there are {len(where)} sites")
        if self._kind not in ("normal", "independent") and len(distinct(where)[0]) < len(where):
            raise ValueError(f"one observation of {self.model.name} cannot have a site twice")
        self._require_site_order(sites, where, {"values": values, **known})
        own = {name: floats(name, given[name]) for name in known}
        batch = Table(where, rows, frequencies(given["the weights"], len(rows)), own)
        return process._add_seen(batch, "values", len(shape)) if rows.size else self

    def _require_site_order(self, sites: Data, where: np.ndarray, arguments: dict[str, Data]) -> None:
        """Values that are labelled by the sites must come in the order of those sites."""
        for name, value in arguments.items() if where.ndim == 1 else ():
            rows, columns = _labels_of(value)
            labels = rows if columns is None else columns
            if is_text(where):
                _agreed({"the sites": where.tolist()}, name, labels)
            elif labels is not None and (columns or _labels_of(sites)[0] is None):  # else the indexes pair them
                try:
                    places = self._placed("sites", labels)
                except (ValueError, TypeError):  # these labels are no sites
                    continue
                is_default = not self.clock and np.array_equal(places, np.arange(len(places)))
                is_shuffled = np.array_equal(np.sort(places), np.sort(where)) and not np.array_equal(places, where)
                if is_shuffled and not is_default:
                    raise ValueError(
                        f"{name} is labelled by the sites in another order: "
                        "give the same order, or a plain array to go by position"
                    )

    def at(self, sites: Data) -> Posterior | Stitched:
        """The joint posterior at distinct sites."""
        where = self._sites(sites)
        if not 0 < len(where) == len(distinct(where)[0]):
            raise ValueError("an index is one or more distinct sites")
        found = self._at(where)._with(_coordinates=self._as_given(where))
        return found._with(columns={"the sites": where.tolist()}) if is_text(where) and where.ndim == 1 else found

    def moments(self, sites: Data) -> tuple[Fields, Fields]:
        """The posterior mean and variance at each site, without the cost of their joint law."""
        where = self._sites(sites)
        if self._readings or self._kind == "shared":
            return self._moments(where)
        found, back = distinct(where)
        mean, variance = (
            part._make(v[..., back] if np.ndim(v) == 1 else v for v in part) for part in self._moments(found)
        )
        return mean, variance

    def _new_readings(self, sites: Data, values: Data, known: dict[str, Data]) -> Entries:
        """A value for each site, with the known variables there."""
        self.model.accept(known, ("known",))
        by_site = {name: value for name, value in known.items() if np.ndim(cast("Any", value))}
        _, given = self._admit({"the sites": sites, "the values": values, **by_site})
        where, found = self._sites(given["the sites"]), np.atleast_1d(finite("values", given["the values"]))
        if found.shape != (len(where),):
            raise ValueError(f"values has shape {found.shape}, but there are {len(where)} sites")
        self._require_site_order(sites, where, {"values": values, **known})
        own = {name: floats(name, given.get(name, value)) for name, value in known.items()}
        return self._entries([Table(where, found[None], np.ones(1), own)])

    def _standardised(self, new: Entries) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Under a normal prior: the readings, their predictive z-scores, and their log predictive densities."""
        readings, precisions, peaks = self._read(new)
        (mean,), (variance,) = self._moments(new.sites)
        scores = (readings - mean) / np.sqrt(variance + 1 / precisions)
        return readings, scores, peaks - np.log1p(precisions * variance) / 2 - scores**2 / 2

    def log_predictive(self, sites: Data, values: Data, /, **known: Data) -> np.ndarray:
        """The log predictive density of each value at its site, each on its own."""
        new = self._new_readings(sites, values, known)
        if self._readings:
            return self._standardised(new)[2]
        (where, back), logs = distinct(new.sites), np.empty(len(new.values))
        for number in range(len(where)):
            own, posterior = np.flatnonzero(back == number), self._at(where[number : number + 1])
            given = {n: v[own, None] if self.model.variables[n]["varies"] else v[own[0]] for n, v in new.known.items()}
            logs[own] = posterior.log_predictive(new.values[own, None], **given)  # type: ignore[union-attr]
        return logs

    def predictive_cdf(self, sites: Data, values: Data, /, **known: Data) -> np.ndarray:
        """The chance that a new observation at each site is at most its value, if observations are normal."""
        new = self._new_readings(sites, values, known)
        if self._readings:
            readings, scores, _ = self._standardised(new)
            if np.allclose(readings, new.values, 1e-14, 0):
                return scipy.special.ndtr(scores)
        raise ValueError(f"{self.model.name} does not observe a normal function plus noise: use `sample_predictive`")

    def _seen_sites(self) -> np.ndarray:
        if not self.batches:
            raise ValueError("there are no observations to suggest sites: give some")
        return distinct(joined("sites", [batch.sites for batch in self.batches]))[0]

    def _usual(self) -> Posterior | Stitched:
        return self._at(sites := self._seen_sites())._with(_coordinates=self._as_given(sites))

    def _normal_band(self, where: np.ndarray, level: float) -> dict[str, np.ndarray]:
        (mean,), (variance,) = self._moments(where)
        reach = scipy.special.ndtri(tail_levels(level)[1]) * np.sqrt(variance)
        return {"mean": mean, "sd": np.sqrt(variance), "lower": mean - reach, "upper": mean + reach}

    def summary(self, sites: Data | None = None, *, level: float = 0.95) -> Summary:  # type: ignore[override]
        """The table of the posterior at some sites, or else at those that were seen."""
        if not self._readings:
            return (self._usual() if sites is None else self.at(sites)).summary(level)
        where = self._seen_sites() if sites is None else self._sites(sites)
        labels = (
            {"site": self._as_given(where)} if where.ndim == 1 else {f"site[{k}]": v for k, v in enumerate(where.T)}
        )
        return Summary(labels, self._normal_band(where, level), f"{100 * level:g}% equal-tailed intervals")

    def plot(
        self, ax: Any = None, *, sites: Data | None = None, level: float = 0.95, data: bool = True, label: str = ""
    ) -> Any:
        """A normal function on a line as its mean in a pointwise band, over the `data`; anything else site by site."""
        where = self._seen_sites() if sites is None else self._sites(sites)
        if not self._readings or is_text(where) or where.size != len(where):
            return (self._usual() if sites is None else self.at(sites)).plot(ax, level=level, label=label)
        line = np.linspace(where.min(), where.max(), 600) if sites is None else np.sort(where.ravel())
        band = self._normal_band(line.reshape(-1, *where.shape[1:]), level)
        name = label or f"posterior mean, {100 * level:g}% band"
        ax = plots().band(ax, self._as_given(line), band["lower"], band["mean"], band["upper"], name)
        if data and self.n:
            seen = self._entries(self.batches)
            plots().dots(ax, self._as_given(seen.sites.ravel()), self._read(seen)[0])
        return plots().finished(ax, "date" if self.clock else "site", self.model.having("latent")[0])

    def _sites(self, sites: Data) -> np.ndarray:
        """Sites as an array. They must be of the kind seen before, and a frame must have the same columns."""
        _agreed(self.columns, "the sites", _labels_of(sites)[1])
        where = self._placed("sites", sites)
        first = self.batches.first.sites if self.batches and len(where) else where
        if where.shape[1:] != first.shape[1:] or is_text(where) != is_text(first):
            raise ValueError(f"these sites are not of the kind seen before, such as {keys(first[:1])[0]!r}")
        return where

    def _index(self, positions: list[int]) -> Data:
        return positions
