"""Whether a claim holds at one point, in floating point: True, False, or `Unsure` where the error is too large."""

import random
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from soundness import structures
from soundness.numeric import Point, eliminate
from soundness.spaces import Unsure, density, draw, inside, keys, marginal, mass, project

from workbench.syntax import terms as t


def error(estimates):
    return np.max(abs(estimates - estimates[0]))


def infinite(estimates):
    """Most of it comes from the farthest nodes."""
    return bool(np.isinf(estimates[0]) or estimates[3] < 0.8 * estimates[0] > 0)


def same(left, right):
    """Each side is a number, or its estimates by several rules."""
    left, right = np.atleast_1d(left), np.atleast_1d(right)
    gap, doubt, scale = abs(left[0] - right[0]), error(left) + error(right), max(abs(left[0]), abs(right[0]))
    if gap > 20 * doubt + 1e-7 * scale:
        return False
    if gap + doubt <= 1e-4 * scale < np.inf:
        return True
    raise Unsure


@dataclass
class Trial:
    """One point at one index: random, but for the values that a witness gives."""

    spec: object
    index: int
    rng: random.Random
    given: dict = field(default_factory=dict)  # by term, as in a witness's point
    observations: int = 0
    coarse: int = 0  # the index to project to
    updates: dict = field(default_factory=dict)  # by index, where the model has no one update

    def __post_init__(self):
        self.coarse = self.coarse or self.rng.choice(structures.below(self.spec, self.index) or [0])

    def draw(self, point, names, tag="", lebesgue=False, anywhere=False):
        def given(key):
            op = ("var", "at", "cell")[len(key) - 1]
            terms = [(op, key[0], *(("num", k, 1) for k in key[1:])), (op, key[0], ("i",))]
            tagged = (("copy", tag, term) if tag else term for term in terms)
            return next((self.given[term] for term in tagged if term in self.given), None)

        point = draw(point, names, self.rng, given, lebesgue)
        if not (anywhere or inside(point, names)):
            raise Unsure
        return point

    def project(self, point, names):
        return project(point, names, self.coarse)

    def parameters(self, role):
        return self.draw(Point(self.spec, self.index), self.spec.closure(self.spec.parameters(role)))

    def normalized(self, role):
        law, given = self.spec.laws[role], self.parameters(role)
        for gram in {part for part in t.walk(law.density) if part[0] == "gram"}:
            if not (eliminate(given(gram))[1] > -1e-12).all():
                return False
        for _ in range(3):
            with suppress(Unsure):  # the support may be empty
                if not density(self.draw(given, law.drawn, lebesgue=True), role) >= -1e-15:
                    return False
        total = mass(given, role)
        if infinite(total) and (law.normalize or total[3] > 1.001):
            return False
        if law.normalize:
            return bool(total[0] > 0) and same(total, total[0])
        return same(total, 1)

    def projective(self, role):
        law, fine = self.spec.laws[role], self.parameters(role)
        below = Point(self.spec, self.coarse, self.project(fine, {key[0] for key in fine.values}))
        for _ in range(3):
            with suppress(Unsure):
                above = self.draw(fine, law.drawn, "above", lebesgue=True)
                if density(above, role) > 0 and not inside(below.having(self.project(above, law.drawn)), law.drawn):
                    return False
        points = [
            self.draw(below, law.drawn, tag, True, bool(self.given)) for tag in ("", "other")[: 1 + law.normalize]
        ]
        sides = [(marginal(fine, coarse, role), density(coarse, role)) for coarse in points]
        if any(
            np.isnan(value) or (infinite(total) and (law.normalize or total[3] > 2 * value)) for total, value in sides
        ):
            return False
        if law.normalize:
            return same(sides[0][0] * sides[1][1], sides[1][0] * sides[0][1])
        return same(*sides[0])

    def observed(self):
        """Everything but the data, and a sample."""
        data, latent = self.spec.laws["likelihood"].drawn, self.spec.laws["prior"].drawn
        point = Point(self.spec, self.index)
        for name in (variable.name for variable in self.spec.variables if variable.name not in data):
            point = self.draw(point, [name], lebesgue=name in latent)
        count = self.observations or self.rng.randint(1, 3)
        sample = [self.draw(point, data, f"observation {k + 1}", True) for k in range(count)]
        return replace(point, sample=tuple({key: x.values[key] for key in keys(x, data)} for x in sample))

    def updated(self, point):
        update = self.updates.get(point.index, self.spec.update)

        def value(name, *place):
            term = update[name]
            return point(term)[place[0] - 1, place[1] - 1] if len(place) == 2 else point(term, *place)

        return point.having({key: value(*key) for key in keys(point, update)})

    def posterior(self, point):
        value = density(point, "prior")
        for observation in point.sample if value else ():
            value = value * density(point.having(observation), "likelihood")
        if value and self.spec.laws["likelihood"].normalize:
            return value / mass(point, "likelihood") ** len(point.sample)
        return np.atleast_1d(value)

    def update_conjugate(self):
        here, latent = self.observed(), self.spec.laws["prior"].drawn
        if not self.posterior(here)[0] > 0:
            raise Unsure
        after = self.updated(here)
        if not inside(after, self.spec.parameters("prior")):
            return False
        if not density(after, "prior") > 0:
            return False
        for support in (here, after, here, after):
            other = self.draw(support, latent, "other", True, True)
            there = here.having({key: other.values[key] for key in keys(other, latent)})
            claimed = density(self.updated(there), "prior") / density(after, "prior")
            if not same(self.posterior(there) / self.posterior(here), claimed):
                return False
        return True

    def update_projective(self):
        fine, data = self.observed(), self.spec.laws["likelihood"].drawn
        names = {key[0] for key in fine.values}
        sample = tuple(self.project(fine.having(observation), data) for observation in fine.sample)
        second = self.updated(Point(self.spec, self.coarse, self.project(fine, names), sample)).values
        gaps = np.array([value - second[key] for key, value in self.project(self.updated(fine), names).items()])
        if not np.isfinite(gaps).all():
            raise Unsure
        return bool(np.all(abs(gaps) <= 1e-9 * (1 + np.max(np.abs(list(second.values())), initial=0))))

    def holds(self, claim):
        """True, False, or None where the oracle cannot tell."""
        role, _, kind = claim.partition(".")
        if claim == "projectors.compose":
            return structures.composes(self.spec)
        try:
            with np.errstate(all="ignore"):
                return getattr(self, f"update_{kind}")() if role == "update" else getattr(self, kind)(role)
        except Unsure:
            return None
