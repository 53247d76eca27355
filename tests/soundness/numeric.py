"""Terms in floating point, at one index. Nothing here or in the rest of the oracle comes from the kernel.

A point maps (name,), (name, i) and (name, row, column) to numbers, or to arrays with one entry a quadrature node.
Long doubles keep products of powers from overflowing. A matrix has two more axes.
"""

from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import combinations

import numpy as np
from scipy import special
from soundness import structures

Number = np.longdouble
PI = 4 * np.arctan(Number(1))


def in_doubles(function):
    return lambda *args: Number(function(*(np.asarray(arg, np.float64) for arg in args)))


log_gamma = in_doubles(special.gammaln)


def gamma(z):
    return in_doubles(special.gammasgn)(z) * np.exp(log_gamma(z))


def reciprocal_gamma(z):
    return np.where((z <= 0) & (z == np.floor(z)), 0, 1 / gamma(z))


def rising(start, count):
    reflected = (-1) ** count * gamma(1 - start) * reciprocal_gamma(1 - start - count)
    return np.where((start <= 0) & (count == np.floor(count)), reflected, gamma(start + count) / gamma(start))


def falling(start, count):
    return np.where(
        start > -1, gamma(start + 1) * reciprocal_gamma(start + 1 - count), rising(start - count + 1, count)
    )


def close(a, b):
    return abs(a - b) <= 1e-17 * (abs(a) + abs(b))


FUNCTIONS = {
    "exp": np.exp, "log": np.log, "abs": abs, "sign": np.sign, "cos": np.cos, "sin": np.sin, "atan": np.arctan,
    "pow": np.power, "max": np.maximum, "min": np.minimum, "floor": lambda z: np.floor(z + 1e-17 * abs(z)),
    "eq": lambda a, b: Number(close(a, b)),
    "gt": lambda a, b: Number((a > b) & ~close(a, b)),
    "ge": lambda a, b: Number((a > b) | close(a, b)),
    "if": lambda condition, a, b: np.where(condition != 0, a, b),
    "gamma": gamma, "loggamma": log_gamma, "factorial": lambda k: gamma(k + 1), "rf": rising, "ff": falling,
    "beta": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "binomial": lambda n, k: np.where((k < 0) & (k == np.floor(k)), 0, falling(n, k) / gamma(k + 1)),
    "erf": in_doubles(special.erf), "zeta": in_doubles(special.zeta),
    "hyp1f1": in_doubles(special.hyp1f1), "hyp2f1": in_doubles(special.hyp2f1),
    "besseli": lambda order, z: in_doubles(special.ive)(order, z) * np.exp(abs(z)),
    "besselk": lambda order, z: in_doubles(special.kve)(order, z) * np.exp(-z),
    "lowergamma": lambda a, z: in_doubles(special.gammainc)(a, z) * gamma(a),
    "transpose": lambda a: a.mT, "trace": lambda a: np.trace(a, axis1=-2, axis2=-1),
    "dot": lambda u, v: (u * v).sum(axis=(-2, -1)),
    "inverse": lambda a: eliminate(a)[0], "det": lambda a: eliminate(a)[1].prod(axis=-1),
}  # fmt: skip
FOLDS = {"datasum": np.add, "datamax": np.maximum, "datamin": np.minimum}


def eliminate(matrix):
    """The inverse and the pivots, by Gauss and Jordan. LAPACK has no long doubles."""
    size = matrix.shape[-1]
    work, pivots = np.concatenate(np.broadcast_arrays(matrix, np.eye(size)), axis=-1), []
    for k in range(size):
        pivots.append(work[..., k, k].copy())
        row = work[..., k, :] / work[..., k, k, None]
        work = work - work[..., :, k, None] * row[..., None, :]
        work[..., k, :] = row
    return work[..., size:], np.stack(pivots, axis=-1)


def times(a, b):
    if np.ndim(a) > 1 and np.ndim(b) > 1:
        return a @ b
    number, other = sorted((a, b), key=np.ndim)
    return np.asarray(number)[..., None, None] * other if np.ndim(other) > 1 else number * other


def table(rows):
    entries = np.stack(np.broadcast_arrays(*(Number(entry) for row in rows for entry in row)), axis=-1)
    return entries.reshape(*entries.shape[:-1], len(rows), -1)


@dataclass(frozen=True)
class Point:
    spec: object
    index: int  # the number of coordinates, vertices or items; or that of a listed index, from 1
    values: dict = field(default_factory=dict)
    sample: tuple = ()  # the values of each observation
    blocks: tuple | None = None  # their sizes, once one set partition is chosen

    @property
    def size(self):
        if self.blocks is not None:
            return len(self.blocks)
        return len(structures.pairs(self.index)) if self.spec.system == "Graphs" else self.index

    def by_number(self, name, value):
        """`value(k)`, where the listed variable has its k-th value."""
        numbers = self.values[name,]
        return sum(np.where(numbers == k, value(int(k)), 0) for k in np.unique(numbers))

    def place(self, subscript, i):
        """Within a sum over sets, `i` holds the vertices."""
        match subscript:
            case "end", side, _:
                return structures.pairs(self.index)[i - 1][side]
            case "vertex", k:
                return i[k]
            case "pair", j, k:
                return structures.pairs(self.index).index((i[j], i[k])) + 1
        return int(self(subscript, i))

    def gram(self, body, sites):
        return table([[self.having({("sym", "u"): u, ("sym", "v"): v})(body) for v in sites] for u in sites])

    def having(self, values, **changes):
        return replace(self, values={**self.values, **values}, **changes)

    def matrix(self, name, size):
        lines = range(1, size + 1)
        return table([[self.values[name, min(j, k), max(j, k)] for k in lines] for j in lines])

    def coordinate(self, name, index):
        variable = self.spec[name]
        if variable.code == "blocks":
            return Number(self.blocks[index - 1])
        if index < variable.start:
            return self(variable.initial)
        return self.values[(name, index, index) if variable.shape == "matrix" else (name, index)]

    def __call__(self, term, i=None):
        op, *parts = term
        lines = range(1, self.size + 1)
        match op:
            case "size" | "sum" | "prod" if self.spec.system == "SetPartitions" and self.blocks is None:
                sizes = [tuple(map(len, blocks)) for blocks in structures.set_partitions(self.index)]
                name = next(variable.name for variable in self.spec.variables if variable.code)
                return self.by_number(name, lambda k: replace(self, blocks=sizes[k])(term, i))
            case "table":
                return self.by_number(parts[0][1], lambda k: self(parts[self.index][1 + k]))
            case "sets":
                terms = (self(parts[2], vertices) for vertices in combinations(range(1, self.index + 1), parts[1]))
                return reduce(np.add if parts[0] == "sum" else np.multiply, terms, Number(parts[0] == "prod"))
            case "inversions" | "cycles":
                counted = np.vectorize(partial(structures.count, op, self.spec.system), [Number])
                return counted(*(self(parts[0], k) for k in lines))[()]
            case "gram":
                return self.gram(parts[0], [self(parts[2], k) for k in lines]) + times(self(parts[1]), self(("eye",)))
            case "num":
                return Number(parts[0]) / parts[1]
            case "pi" | "i" | "size" | "order" | "n":
                return Number({"pi": PI, "i": i, "size": self.size, "order": self.index, "n": len(self.sample)}[op])
            case "var" | "sym":
                return self.values[(parts[0],) if op == "var" else term]
            case "at":
                return self.coordinate(parts[0], self.place(parts[1], i))
            case "add" | "mul":
                return reduce(np.add if op == "add" else times, (self(part, i) for part in parts))
            case "sum" | "prod":
                terms = (self(parts[0], k) for k in range(int(self(parts[1], i)), int(self(parts[2], i)) + 1))
                return reduce(np.add if op == "sum" else np.multiply, terms, Number(op == "prod"))
            case "datasum" | "datamax" | "datamin":
                return reduce(FOLDS[op], (self.having(observation)(parts[0], i) for observation in self.sample))
            case "if" if np.ndim(condition := self(parts[0], i)) == 0:
                return self(parts[1] if condition else parts[2], i)
            case "pow" if parts[0][0] in ("gamma", "factorial") and parts[1] == ("num", -1, 1):
                return reciprocal_gamma(self(parts[0][1], i) + (parts[0][0] == "factorial"))
            case "multigamma":
                gammas = (gamma(self(parts[0], i) + Number(1 - k) / 2) for k in lines)
                return reduce(np.multiply, gammas, PI ** (self.size * (self.size - 1) / 4))
            case "matrix":
                return self.matrix(parts[0], self.size)
            case "column":
                return table([[self(parts[0], k)] for k in lines])
            case "diag" | "eye":
                return table([[(self(parts[0], k) if parts else 1) if j == k else 0 for k in lines] for j in lines])
            case "entry":
                return self(parts[0], i)[..., int(self(parts[1], i)) - 1, 0]
        return FUNCTIONS[op](*(self(part, i) for part in parts))
