"""The oracle for laws that have no density: Levy densities and Laplace transforms."""

from dataclasses import replace
from math import comb

import numpy as np
from soundness.numeric import Number, Point
from soundness.oracle import Trial, infinite, same
from soundness.spaces import Grid, Unsure, inside, keys


class MeasureTrial(Trial):
    def at_an_argument(self, role):
        """The formula, the name of its argument, and a point."""
        _, formula, (_, argument, *_) = self.spec.laws[role].density
        others = [name for name in self.spec.closure(self.spec.parameters(role)) if name != argument]
        return formula, argument, self.draw(self.draw(Point(self.spec, self.index), others), [argument], lebesgue=True)

    def below(self, fine):
        return Point(self.spec, self.coarse, self.project(fine, {key[0] for key in fine.values}))

    def blocks(self):
        """Each coarse coordinate, with the fine ones that make it up."""
        last = [self.index] * (self.spec.system == "Partitions")
        return [(k, [k, *last] if k == self.coarse else [k]) for k in range(1, self.index)]


class LevyTrial(MeasureTrial):
    def normalized(self, role):
        if role == "likelihood":
            return super().normalized(role)
        intensity, jump, point = self.at_an_argument(role)
        grid = Grid.over(point, [(jump,)]).spanning((jump,))
        for k in range(1, self.index + 1):
            terms = grid.point(intensity, k) * grid.point.values[jump,] / (1 + grid.point.values[jump,])
            total = grid.integral(lambda _, terms=terms: np.where(np.isfinite(terms), terms, 0))  # rounded onto an end
            if not point(intensity, k) >= 0 or infinite(total) or not same(total, total[0]):
                return False
        return True

    def projective(self, role):
        if role == "likelihood":
            return super().projective(role)
        intensity, _, fine = self.at_an_argument(role)
        coarse = self.below(fine)
        return all(same(sum(fine(intensity, j) for j in parts), coarse(intensity, k)) for k, parts in self.blocks())

    def update_conjugate(self):
        """An atom stays unseen if every observation gives it the count 0."""
        law, (_, intensity, _) = self.spec.laws["likelihood"], self.spec.laws["prior"].density
        before = self.observed()
        after, missed = self.updated(before), before.having({law.drawn: Number(0)})(law.density) ** len(before.sample)
        lines = range(1, self.index + 1)
        return bool(inside(after, self.spec.hyperparameters)) and all(
            same(before(intensity, k) * missed, after(intensity, k)) for k in lines
        )

    def update_projective(self):
        """The law of an atom that has been seen is its block's intensity, up to a constant, times a likelihood."""
        intensity, jump, here = self.at_an_argument("prior")
        there = replace(self, given={}).draw(here, [jump], lebesgue=True)
        odds = [
            (here(intensity, j) * self.below(there)(intensity, k), there(intensity, j) * self.below(here)(intensity, k))
            for k, parts in self.blocks()
            for j in parts
        ]
        return super().update_projective() and all(same(*sides) for sides in odds)


class LaplaceTrial(MeasureTrial):
    def normalized(self, role):
        """Along a ray, a transform starts at 1 and is completely monotone and log-convex."""
        transform, s, point = self.at_an_argument(role)
        ray = [point.having({key: k * point.values[key] for key in keys(point, [s])})(transform) for k in range(9)]
        if np.isinf(ray[1:]).any() and ray[0] == 1:
            return False
        if not np.isfinite(ray).all():
            raise Unsure
        differences = [sum((-1) ** j * comb(k, j) * ray[j] for j in range(k + 1)) for k in range(9)]
        return same(ray[0], 1) and bool(min(differences) > -1e-13 and ray[2] >= ray[1] ** 2 * (1 - 1e-13))

    def projective(self, role):
        transform, s, fine = self.at_an_argument(role)
        coarse = self.draw(self.below(fine), [s], lebesgue=True)
        lifted = {(s, self.index): Number(0)} | {
            (s, j): coarse.values[s, k] for k, parts in self.blocks() for j in parts
        }
        return same(fine.having(lifted)(transform), coarse(transform))
