"""Probes of a module for a Levy prior: one seen atom in one block, against integrals of the intensity."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import arb

from workbench.audit.spaces.coordinate_ranges import keys
from workbench.audit.spaces.expansion import Assignment
from workbench.codegen.verify.exact_answers import settled
from workbench.codegen.verify.exact_integrals import converged, integrals, summaries
from workbench.codegen.verify.hard_points import exactly
from workbench.codegen.verify.probing import NO_ANSWER, Probe, Probing
from workbench.codegen.verify.sampler_probes import DRAWS, STANDARD_ERRORS

_LEVEL = 0.3
_ROWS = 100  # of predicted counts


class AtomProbing(Probing):
    """The sample has the least size and two rows. The first counts the atom once, and the second misses it."""

    def _posterior(self, weights: Any) -> Any:
        risk = {self.calls.names[self.calls.at_risk.name]: 1} if self.calls.at_risk else {}
        return self.calls("posterior", [[1], [0]], given=self.given | risk, weights=weights, blocks=0)

    def _chance(self, there: Assignment, count: int) -> arb:
        (key,) = keys(there, self.calls.observed)
        return arb(there.having({key: exactly(count)})(self.spec.laws["likelihood"].density))

    def _intensity(self, there: Assignment) -> arb:
        return arb(there(self.spec.laws["prior"].density))

    def _of_the_seen(self, there: Assignment) -> arb:
        counted, missed = map(exactly, self.sample.weights)
        return self._intensity(there) * self._chance(there, 1) ** counted * self._chance(there, 0) ** missed

    @cached_property
    def _jump(self) -> Any:
        (key,) = keys(self.sample.point, self.calls.latent)
        return key

    def _exact_answers(self, cut: float, spread: float) -> list[arb]:
        """The atom's mean, variance and level at the cut; the log evidence; its next count 0; and the new atoms."""
        point, total = self.sample.point, sum(map(exactly, self.sample.weights))

        def others(there: Assignment, _: arb) -> list[arb]:
            missed, intensity = self._chance(there, 0), self._intensity(there)
            never = missed**total
            return [self._of_the_seen(there) * missed, intensity * (1 - never), intensity * never * (1 - missed)]

        *moments, mass = summaries(point, self._jump, cut, spread, self._of_the_seen)
        missed_again, seen, new = converged(*integrals(point, self._jump, cut, spread, others))
        return [*moments, mass.log() - seen, (missed_again / mass).log(), new]

    def of_atoms(self) -> Iterator[Probe]:
        try:
            atoms = self._posterior(self.sample.weights)
            cut, high = (atoms.quantile(level).item() for level in (_LEVEL, 0.75))
        except ValueError as error:
            yield Probe("posterior", "refused", f"{error}, at {self._where()}")
            return
        if not high - cut > 1e-6 * cut:
            return
        with suppress(*NO_ANSWER):
            mean, variance, level, evidence, missed, new = settled(partial(self._exact_answers, cut, high - cut), 1e-9)
            for exact, floor, run in [
                (mean, 0, atoms.mean),
                (variance, 0, atoms.variance),
                (level, 1e-2 * cut / (high - cut), lambda: _LEVEL),
                (evidence, 1, lambda: atoms.log_evidence),
                (missed, 1, partial(atoms.log_predictive, 0)),
                (new, 0, atoms.new_atoms),
            ]:
                yield from self._judge_one("posterior", exact, run, 2e-6 * abs(exact).max(floor))
            if self.calls.has("survival_posterior"):
                counted = self.calls("survival_posterior", *self.sample.weights, given=self.given)
                room = 2e-6 * abs(missed - new).max(1)
                yield from self._judge_one("survival_posterior", missed - new, counted.log_survival, room)

    def of_draws(self) -> Iterator[Probe]:
        """After so many rows the jump is nearly known, and its next counts are nearly independent."""
        with suppress(ValueError):
            atoms = self._posterior([4000, 6000])
            below = np.mean(atoms.sample(DRAWS, 0) <= atoms.quantile(_LEVEL))
            counts, _ = atoms.sample_predictive(_ROWS, 0)
            missed, new = math.exp(atoms.log_predictive(0).item()), atoms.new_atoms(_ROWS).item()
            is_right = (
                abs(below - _LEVEL) < STANDARD_ERRORS * math.sqrt(0.21 / DRAWS)
                and abs(np.mean(counts[:, 0] == 0) - missed) < STANDARD_ERRORS * math.sqrt(0.25 / _ROWS)
                and abs(counts.shape[1] - 1 - new) < STANDARD_ERRORS * (math.sqrt(new) + 2)
            )
            yield self.verdict("posterior", is_right, "its draws do not follow its own densities")
