"""Posterior means on tiny data, from the model's density alone, and how far a sampler's draws lie from them.

Partitions are enumerated. All else is integrated by quasi-Monte Carlo, with heavy tails, so nothing here passes
through a conditional or through the sampler's compiler.
"""

import math
import operator
from functools import reduce
from itertools import combinations

import numba
import numpy as np
from scipy import special, stats
from sympy.utilities.iterables import multiset_partitions

from workbench.rules.joint.moving_domains import fixed
from workbench.runtime.modules import _run
from workbench.runtime.sampling.diagnostics import effective_size
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p

FUNCTIONS = {
    "add": lambda *parts: sum(parts), "mul": lambda *parts: reduce(operator.mul, parts), "pow": np.float_power,
    "eq": lambda a, b: 1.0 * (a == b), "gt": lambda a, b: 1.0 * (a > b), "ge": lambda a, b: 1.0 * (a >= b),
    "if": np.where, "exp": np.exp, "log": np.log, "abs": abs, "max": np.maximum, "min": np.minimum, "cos": np.cos,
    "sin": np.sin, "gamma": special.gamma, "factorial": lambda x: special.gamma(x + 1), "beta": special.beta,
    "rf": special.poch, "binomial": special.binom, "erf": special.erf, "besseli": special.iv, "pi": lambda: math.pi,
}  # fmt: skip
LARGEST_COUNT = 7


def uncompiled(source):
    """The module as plain Python, which on tiny data is done sooner than it would compile."""
    before, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, True
    try:
        return _run(source, "uncompiled.py")
    finally:
        numba.config.DISABLE_JIT = before


def evaluate(spec, term, values, sizes, at):
    """The term at many points at once. The values have the points on their last axis, and labels count from 0."""

    def value(part, at=at):
        return evaluate(spec, part, values, sizes, at)

    if (number := t.number(term)) is not None:
        return float(number)
    if t.tag(term) in ("index", "extent"):
        return at[term] if t.tag(term) == "index" else sizes[p.plate_of(term)]
    if t.tag(term) == "block_size":
        partition = spec.plate(spec.sort_of(term[1])).partition
        return (values[partition] + 1 == value(term[1])).sum(axis=0)
    if found := p.as_item(term):
        array = values[found.name]
        places = [np.clip(value(s), 1, n).astype(int) - 1 for s, n in zip(found.subscripts, array.shape, strict=False)]
        return array[(*places, np.arange(array.shape[-1]))] + bool(spec[found.name].labels)
    if fold := p.as_fold(term):
        total, join = (0.0, operator.add) if fold.kind == "sum_over" else (1.0, operator.mul)
        for element in range(1, sizes[fold.plate] + 1):
            inner = at | {fold.index: element}
            total = np.where(value(fold.admits, inner), join(total, value(fold.body, inner)), total)
        return total
    return FUNCTIONS[t.tag(term)](*map(value, t.children(term)))


def placed(variable, uniforms, sizes, low, high):
    """Values from uniforms, with the volume that each stands for."""
    domain = variable.domain
    if variable.labels or domain.discrete:
        count = sizes[variable.labels] if variable.labels else min(high - low, LARGEST_COUNT) + 1
        return np.floor(uniforms * count) + (0 if variable.labels else low), np.full(uniforms.shape, count)
    if domain.total:
        return np.log(uniforms) / np.log(uniforms).sum(axis=-2, keepdims=True), np.ones(uniforms.shape)
    if np.all(np.isfinite(low)) and np.all(np.isfinite(high)):
        return low + (high - low) * uniforms, (high - low) * np.ones(uniforms.shape)
    if np.all(np.isfinite(low)):
        return low + uniforms / (1 - uniforms), (1 - uniforms) ** -2
    return 0.8 * special.logit(uniforms), 0.8 / (uniforms * (1 - uniforms))


def with_atoms(variable, uniforms, sizes, low, high, atoms):
    """The atoms and the slab each get an equal share of the points."""
    count = len(atoms) + 1
    part, within = np.divmod(uniforms * count, 1)
    values, volumes = placed(variable, within.clip(1e-12), sizes, low, high)
    return np.choose(part.astype(int), [values, *atoms]), count * np.where(part, 1, volumes)


def weighted_points(spec, given, sizes, points):
    free = [spec[name] for name in spec.in_order(spec.latent) if name not in given]
    shapes = [tuple(sizes[plate] for plate in variable.plates) for variable in free]
    cube = iter(stats.qmc.Sobol(sum(map(math.prod, shapes)) + 1, seed=1).random(points).T.clip(1e-12))
    values = {
        name: np.broadcast_to(np.asarray(value, float)[..., None], [*(sizes[q] for q in spec[name].plates), points])
        for name, value in given.items()
    }
    weights = np.ones(points)
    for variable, shape in zip(free, shapes, strict=True):
        uniforms = np.reshape([next(cube) for _ in range(math.prod(shape))], (*shape, points))
        ends = zip((variable.domain.low, variable.domain.high), (-np.inf, np.inf), strict=True)
        low, high = (evaluate(spec, end, values, sizes, {}) if end else far for end, far in ends)
        atoms = [evaluate(spec, point, values, sizes, {}) for point in variable.domain.points]
        values[variable.name], volumes = with_atoms(variable, uniforms, sizes, low, high, atoms)
        weights = weights * volumes.reshape(-1, points).prod(axis=0)
    with np.errstate(all="ignore"):
        density = evaluate(spec, t.mul(*map(fixed(spec).family, spec.laws)), values, sizes, {})
        return values, np.nan_to_num(weights * density, posinf=0)


def features(spec, values):
    """Bounded functions of a draw, and their products. A block's variable is read at each item's block."""
    found = {}
    for name in spec.latent:
        array, plates = values[name], spec[name].plates
        if spec.is_partition(name):
            found |= {f"{name} joins {i}, {j}": array[i] == array[j] for i, j in combinations(range(len(array)), 2)}
            continue
        if partition := plates and spec.plate(plates[0]).partition:
            labels = values[partition].astype(int)
            array = np.take_along_axis(array, labels.reshape(len(labels), *[1] * (array.ndim - 2), -1), axis=0)
        found |= {f"{name}{list(index)}": np.arctan(array[index] - 0.3) for index in np.ndindex(array.shape[:-1])}
        for point in (float(t.number(each)) for each in spec[name].domain.points):
            found |= {f"{name}{list(index)} = {point}": array[index] == point for index in np.ndindex(array.shape[:-1])}
    names = list(found)
    pairs = [(a, b) for k, a in enumerate(names) for b in names[k : k + 3] + names[-1:]]
    return found | {f"{a} * {b}": 1.0 * found[a] * found[b] for a, b in pairs}


def partitions(size):
    for blocks in multiset_partitions(size):
        yield [next(b for b, block in enumerate(blocks) if item in block) for item in range(size)]


def exact_means(spec, given, sizes, points=1 << 15):
    """The posterior mean of each feature, with a bound on its standard error."""
    cases = [{}]
    for name in filter(spec.is_partition, spec.latent):
        cases = [case | {name: labels} for case in cases for labels in partitions(sizes[spec[name].plates[0]])]
    weights, tables = [], []
    for case in cases:
        blocks = {spec[name].labels: max(z) + 1 for name, z in (given | case).items() if spec.is_partition(name)}
        values, weight = weighted_points(spec, given | case, sizes | blocks, points)
        weights.append(weight)
        tables.append(features(spec, values))
    weights = np.concatenate(weights) / np.sum(weights)
    means = {}
    for name in tables[0]:
        column = np.concatenate([table[name] for table in tables])
        means[name] = (weights @ column, np.linalg.norm(weights * (column - weights @ column)))
    return means


def worst_score(spec, draws, means):
    """The largest gap between a mean of the draws and the exact one, in standard errors, with its feature."""
    chains = next(iter(draws.values())).shape[0]
    flat = {name: np.moveaxis(array.reshape(-1, *array.shape[2:]), 0, -1) for name, array in draws.items()}
    scores = {}
    for name, column in features(spec, flat).items():
        (mean, error), column = means[name], 1.0 * column
        size = np.nan_to_num(effective_size(column.reshape(chains, -1)), nan=column.size)
        scores[name] = abs(column.mean() - mean) / math.sqrt(column.var() / size + error**2 + column.size**-2)
    return max((score, name) for name, score in scores.items())


def means_by_evidence(spec, pair, x, known, concentration, draws=4000):
    """The same for a Dirichlet process mixture of a pair, from the evidence and posterior of the pair's own module."""
    x, weights, tables = np.array(x), [], []
    for labels in map(np.array, partitions(len(x))):
        blocks = [x[labels == b] for b in range(labels.max() + 1)]
        evidence = sum(pair.log_evidence(block, **known) + special.gammaln(len(block)) for block in blocks)
        weights.append(math.exp(evidence) * concentration ** len(blocks))
        drawn = [pair.sample_posterior(block, draws, rng=b, **known)._asdict() for b, block in enumerate(blocks)]
        values = {name: np.moveaxis([each[name] for each in drawn], 1, -1) for name in drawn[0]}
        tables.append(features(spec, values | {"z": np.repeat(labels[:, None], draws, axis=1)}))
    weights = np.array(weights) / sum(weights)
    moments = {name: np.array([(table[name].mean(), table[name].std()) for table in tables]) for name in tables[0]}
    return {name: weights @ each / [1, math.sqrt(draws)] for name, each in moments.items()}
