"""Probes of a module's samplers against its own log densities, which the other probes hold to the formulas."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import scipy

from workbench.codegen.verify.exact_answers import Sample
from workbench.codegen.verify.module_calls import Calls
from workbench.codegen.verify.probing import Probe

Given = dict[str, Any]
DRAWS = 500
STANDARD_ERRORS = 6.5  # a right sampler goes beyond this once in 10 billion times


def of_samplers(calls: Calls, sample: Sample, seed: int) -> Iterator[Probe]:
    point, row, rng = sample.point, sample.rows[0], np.random.default_rng(seed)
    known = {key: value for key, value in row.items() if key[0] not in calls.observed}
    before = calls.given(point.having(known))
    if not calls.has("sample_prior"):
        return

    def distinct(function: str, names: Sequence[str], given: Given) -> Any:
        draws = calls(function, DRAWS, given=given, rng=rng)
        for name, array in zip(names, draws if isinstance(draws, tuple) else [draws], strict=True):
            columns = np.sort(array.reshape(DRAWS, -1), 0)
            domain = calls.spec[name].domain
            if not (domain.discrete or domain.atoms) and (columns[1:] == columns[:-1]).any():
                raise ValueError("the draws crowd at an end of their domain, where floats have no density")
        return draws

    parameters = partial(distinct, "sample_prior", calls.latent)
    observations = partial(distinct, "sample_likelihood", calls.observed)

    with suppress(ValueError):  # a draw may be rounded to an end of its domain, where the density is refused
        after = before | calls("update", calls.data(point, [row]), given=before)._asdict()
        drawn = parameters(after)
        yield from _of_quantiles(calls, after, drawn)
        if calls.has("sample_likelihood") and calls.has("log_likelihood"):
            first, second = (before | {name: draws[k] for name, draws in drawn._asdict().items()} for k in (0, 1))
            yield overlap(
                "sample_likelihood",
                observations,
                lambda x, given: calls("log_likelihood", x, given=given),
                first,
                second,
            )
        if calls.has("log_prior"):
            yield overlap(
                "sample_prior",
                parameters,
                lambda draws, given: calls("log_prior", given=given | draws._asdict()),
                before,
                after,
            )


def overlap(
    function: str, draw: Callable[[Given], Any], log_density: Callable[[Any, Given], Any], *laws: Given
) -> Probe:
    """Of two laws p and q, the share q/(p + q) has the same mean under p as p/(p + q) has under q."""
    shares = []
    for own, other in (laws, laws[::-1]):
        draws = draw(own)
        shares.append(scipy.special.expit(log_density(draws, other) - log_density(draws, own)))
    error = np.sqrt((shares[0].var() + shares[1].var()) / DRAWS) + 3 / DRAWS  # an event too rare to be seen adds this
    if abs(shares[0].mean() - shares[1].mean()) <= STANDARD_ERRORS * error:
        return Probe(function, "right")
    return Probe(function, "wrong", "its draws do not follow the density")


def _of_quantiles(calls: Calls, given: Given, drawn: Any) -> Iterator[Probe]:
    """Three in ten of the draws lie below the 0.3 quantile. This reaches vectors and several variables too."""
    if calls.has("quantile"):
        room = STANDARD_ERRORS * np.sqrt(0.21 / DRAWS)
        for draws, cut in zip(drawn, calls("quantile", 0.3, given=given), strict=True):
            if draws.ndim < 3:
                fits = np.all((draws < cut).mean(0) <= 0.3 + room) and np.all((draws <= cut).mean(0) >= 0.3 - room)
                yield Probe("quantile", "right") if fits else Probe("quantile", "wrong", "it disagrees with the draws")
