"""A model's symbolic formulas in 50 digits, at random points, and those points as a module's arguments."""

import itertools
import random

import numpy as np
from codegen.floating_reference import Point, Probe, mp

from workbench.codegen.lower.identifiers import Names


def permutation(code):
    """One-line notation from 0, as the product of the transpositions (k[j] j), the rightmost acting first."""
    row = list(range(len(code)))
    for j, k in enumerate(code):
        row[j], row[int(k) - 1] = row[int(k) - 1], row[j]
    return row


def ranking(code):
    order = []
    for item, passed in enumerate(code):
        order.insert(item - int(passed), item)
    return np.argsort(order)


def cell(turns):
    def leaves(node):
        return leaves(2 * node) + leaves(2 * node + 1) if node <= len(turns) else [node]

    node = 1
    while node <= len(turns):
        node = 2 * node + int(turns[node - 1]) - 1
    return leaves(1).index(node)


CODED = {"ranking": ranking, "path": cell}


class Case:
    def __init__(self, spec, module, point):
        self.spec, self.point, self.names = spec, point, Names(v.name for v in spec.variables)
        self.observed, self.latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
        self.varying = [name for name in spec.known if name in point.rows[0]]
        self.options = module.MODEL["options"]
        self.size = {} if spec.system == "None" else {self.options["size"]: point.size}

    def number(self, name, value):
        variable = self.spec[name]
        if variable.shape == "vector":
            return np.array([float(value[j]) for j in value if j != "initial" and j >= variable.start])
        return float(value) if variable.shape == "scalar" else np.array(value.tolist(), float)

    def column(self, name, rows):
        return np.array([self.number(name, row[name]) for row in self.point.rows])[rows]

    def x(self, rows=slice(None)):
        def raw(name):
            values, variable = self.column(name, rows), self.spec[name]
            if variable.permutation:
                return np.array([permutation(code) for code in values]).reshape(values.shape)
            if variable.code in CODED:
                return np.array([CODED[variable.code](row) for row in values], int).reshape(
                    values.shape[: 2 - (variable.code == "path")]
                )
            return values.argmax(1) if variable.domain.one_hot else values

        return tuple(map(raw, self.observed)) if len(self.observed) > 1 else raw(self.observed[0])

    def given(self, names, rows=slice(None)):
        def value(name):
            return self.column(name, rows) if name in self.varying else self.number(name, self.point.values[name])

        return {self.names[name]: value(name) for name in names} | self.size

    def everything(self, rows=slice(None)):
        return self.given(self.spec.hyperparameters + self.spec.known, rows)

    def posterior(self):
        """The hyperparameters after the observations, taken one at a time."""
        values = self.point.values
        for row in self.point.rows:
            single = Point(self.point.size, values | row, [row])
            values = values | {h: single.value(self.spec[h], rule) for h, rule in self.spec.update.items()}
        return values

    def log_likelihoods(self):
        return [mp.log(self.point(self.spec.laws["likelihood"].density, row=row)) for row in range(3)]

    def log_prior(self, values=None):
        return mp.log(Point(self.point.size, values or self.point.values, [])(self.spec.laws["prior"].density))

    def log_evidence(self):
        return float(sum(self.log_likelihoods()) + self.log_prior() - self.log_prior(self.posterior()))


def cases(spec, module, count=2):
    names = Names(variable.name for variable in spec.variables)
    varying = [name for name in spec.known if module.MODEL["variables"][names[name]]["varies"]]
    points = list(itertools.islice(Probe(spec, varying).sample(random.Random(7)), count))
    assert len(points) == count
    return [Case(spec, module, point) for point in points]
