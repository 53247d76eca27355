"""Probes of the functions whose answers follow from those of others, which have their own probes."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr

from workbench.audit.spaces.coordinate_ranges import ends, keys
from workbench.codegen.verify.hard_points import as_float
from workbench.codegen.verify.probing import CRASHES, Probe, Probing
from workbench.codegen.verify.sampler_probes import DRAWS

# Gauss and Hermite's rule, on the normal scores of a law: its moments are integrals of its quantiles.
_SCORES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(6)


class DerivedProbing(Probing):
    """Summaries are asked of the posterior after the first row has been seen 40 times, which has light tails."""

    def of_derived_functions(self) -> Iterator[Probe]:
        tests: dict[str, tuple[Callable[[], bool], str]] = {
            "sample_posterior": (self._posterior_draws_agree, "sample_prior after update"),
            "sample_predictive": (self._predictive_draws_agree, "sample_likelihood after sample_prior"),
            "mean": (self._means_agree, "the draws"),
            "variance": (self._variances_agree, "the quantiles or the draws"),
            "distributions": (self._distributions_agree, "log_prior or quantile"),
            "readings": (self._readings_agree, "log_likelihood"),
            "domains": (self._domains_agree, "the declared domains"),
        }
        for function, (agrees, other) in tests.items():
            if self.calls.has(function):
                try:
                    yield self.verdict(function, agrees(), f"it disagrees with {other}")
                except (ValueError, NotImplementedError):  # a law may have no such summary, or no draw that floats hold
                    continue
                except CRASHES as error:
                    yield Probe(function, "crashed", f"{error!r}, at {self._where()}")

    @cached_property
    def _before(self) -> dict[str, Any]:
        known = {key: value for key, value in self.sample.rows[0].items() if key[0] not in self.calls.observed}
        return self.calls.given(self.sample.point.having(known))

    @cached_property
    def _first_row(self) -> Any:
        return self.calls.data(self.sample.point, self.sample.rows[:1])

    @cached_property
    def _after(self) -> dict[str, Any]:
        return self._before | self.calls("update", self._first_row, given=self._before, weights=[40])._asdict()

    @cached_property
    def _draws(self) -> Any:
        return self.calls("sample_prior", DRAWS, given=self._after, rng=0)

    def _posterior_draws_agree(self) -> bool:
        drawn = self.calls("sample_posterior", self._first_row, DRAWS, given=self._before, weights=[40], rng=0)
        return _are_close(drawn, self._draws)

    def _in_turn(self, rng: np.random.Generator, count: int) -> tuple[Any, ...]:
        """Observations that share one draw of the parameter."""
        drawn = self.calls("sample_prior", 1, given=self._after, rng=rng)
        parameter = {name: draws[0] for name, draws in drawn._asdict().items()}
        return _parts(self.calls("sample_likelihood", count, given=self._after | parameter, rng=rng))

    def _predictive_draws_agree(self) -> bool:
        """The same random numbers mostly give the same draws. Where they do not, the two laws are compared."""
        rng = np.random.default_rng(0)
        together = _parts(self.calls("sample_predictive", 1, given=self._after, n=3, rng=0))
        if _are_close([part[0] for part in together], self._in_turn(rng, 3)):
            return True
        in_turn = map(np.concatenate, zip(*(self._in_turn(rng, 1) for _ in range(DRAWS // 2)), strict=True))
        together = _parts(self.calls("sample_predictive", DRAWS, given=self._after, rng=0))
        for many, one in zip(together, in_turn, strict=True):
            for cut in np.quantile(one, [0.15, 0.5, 0.85], 0):
                if np.any(abs((many[:, 0] <= cut).mean(0) - (one <= cut).mean(0)) > 0.25):
                    return False
        return True

    def _means_agree(self) -> bool:
        """By Chebyshev's inequality, each of 20 batches is far off with a chance below 1/9. Hardly ever are 15."""
        means, variances = (self.calls(question, given=self._after) for question in ("mean", "variance"))
        for draws, mean, variance in zip(self._draws, means, variances, strict=True):
            gaps = abs(draws.reshape(20, DRAWS // 20, *draws.shape[1:]).mean(1) - mean)
            if np.any((gaps > 3 * np.sqrt(variance * 20 / DRAWS) + 1e-9 * abs(mean)).sum(0) >= 15):
                return False
        return True

    def _variances_agree(self) -> bool:
        """Where the quantiles are nearly linear in the normal score, the rule gives both moments to a few digits."""
        scores = np.r_[-6, _SCORES, 6]  # the outer two would show a far mode with little mass
        quantiles = [self.calls("quantile", level, given=self._after) for level in ndtr(scores)]
        means, variances = (self.calls(question, given=self._after) for question in ("mean", "variance"))
        for position, name in enumerate(self.calls.latent):
            variable, draws, variance = self.spec[name], self._draws[position], variances[position]
            if variable.domain.discrete or variable.domain.atoms:
                is_wrong = np.median(draws.reshape(20, DRAWS // 20, -1).var(1), 0) > 20 * np.ravel(variance) + 1e-300
            elif variable.shape == "matrix":
                is_wrong = np.isfinite(variance) & (abs(np.log(draws.var(0) / variance)) > 1)
            else:
                points = np.array([each[position] for each in quantiles])
                mean = np.average(points[1:-1], 0, _WEIGHTS)
                spread = np.average((points[1:-1] - mean) ** 2, 0, _WEIGHTS)
                slopes = np.diff(points, axis=0).T / np.diff(scores)
                is_smooth = (slopes.max(-1) < 4 * slopes.min(-1)) & (spread > 1e-16 * mean**2)
                is_wrong = is_smooth & (abs(variance - spread) + (means[position] - mean) ** 2 * 100 > 0.1 * spread)
            if np.any(is_wrong):
                return False
        return True

    def _distributions_agree(self) -> bool:
        laws = self.calls("distributions", given=self._after)
        for position, law in enumerate(laws):
            draw = self._draws[position][0]
            if hasattr(law, "ppf"):
                cut = self.calls("quantile", 0.3, given=self._after)[position]
                margin = 1e-6 * abs(cut) + 1e-300
                if np.any(law.cdf(cut - margin) > 0.3 + 1e-6) or np.any(law.cdf(cut + margin) < 0.3 - 1e-6):
                    return False
            if law is not None and len(laws) == 1 and self.calls.has("log_prior"):
                found = np.sum(law.logpdf(draw) if hasattr(law, "logpdf") else law.logpmf(draw))
                wanted = self.calls("log_prior", given=self._after | {laws._fields[0]: draw})
                if not np.isclose(found, wanted, 1e-5, 1e-5):
                    return False
        return True

    def _readings_agree(self) -> bool:
        name = self.calls.names[self.calls.latent[0]]
        values, precisions = self.calls("readings", self._first_row, given=self._before)
        here, at_peak = (
            self.calls("log_likelihood", self._first_row, given=self._before | {name: parameter})
            for parameter in (self._before[name], values)
        )
        return bool(
            np.allclose(at_peak - here, np.sum(precisions * (values - self._before[name]) ** 2) / 2, 1e-6, 1e-6)
        )

    def _domains_agree(self) -> bool:
        """An end that the module gives is the declared one. It may be wider where that one uses a known variable."""
        point, found = self.sample.point, self.calls("domains", given=self._before)
        for name in self.spec.hyperparameters:
            if self.calls.names[name] in found and {*self.spec.closure([name])} <= {*self.spec.hyperparameters}:
                own = [ends(point, key) for key in keys(point, [name])]
                for side, (end, infinite) in enumerate(
                    zip(found[self.calls.names[name]], (-np.inf, np.inf), strict=True)
                ):
                    if not np.allclose(end, [infinite if each[side] is None else as_float(each[side]) for each in own]):
                        return False
        return True


def _parts(answer: Any) -> tuple[Any, ...]:
    return answer if isinstance(answer, tuple) else (answer,)


def _are_close(first: Any, second: Any) -> bool:
    pairs = zip(first, second, strict=True)
    return all(np.shape(one) == np.shape(other) and np.allclose(one, other, 1e-6, 1e-9) for one, other in pairs)
