"""Random families on finite spaces, and the truth of their claims at one point of the parameters, by enumeration."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

from soundness import exact
from soundness.exact import Point, random_fold, random_term

from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Law, Spec
from workbench.syntax.validation import validate

MERGES = {ADD: lambda u, v: u + v, MAX: max, MIN: min}


def random_family(rng):
    """Its factors are often positive and often products, so that a fair share of its claims is true."""
    system = rng.choice(["Subsets", "Prefixes", "Prefixes", "Partitions"])
    ordered = system == "Prefixes"
    pool = [v if system == "Partitions" else replace(v, merge=ADD) for v in exact.variables(ordered)]
    everything = Spec(system, tuple(pool), {})
    drawn = everything[rng.choice(exact.FINITE + exact.FINITE_IN_ORDER * ordered).name]
    vectors = [drawn, *rng.sample([v for v in pool if v.shape == "vector"], rng.choice([0, 1, 1]))]
    scalars = [rng.choice([exact.C, exact.B, exact.N, t.SIZE])]

    def positive(term):
        return rng.choice([term, ("pow", t.num(2), term), t.add(t.ONE, ("pow", term, t.num(2))), ("abs", term)])

    def factor():
        chosen = rng.choice([vectors, vectors[:1], vectors[-1:]])
        op, body, *limits = random_fold(rng, chosen, ordered, scalars, rng.choice(["sum", "prod", "prod"]))
        fold = (op, positive(body), *limits)
        return fold if rng.random() < 0.7 else positive(random_term(rng, [fold, *scalars], 1))

    density = t.mul(*(factor() for _ in range(rng.choice([0, 1, 1, 1, 2]))))
    names = everything.closure({drawn.name, *t.names(density)})
    law = Law((drawn.name,), density, normalize=rng.random() < 0.75)
    spec = Spec(system, tuple(map(everything.__getitem__, names)), {"family": law})
    validate(spec)
    return spec


def weights(point):
    """The density at each value of the drawn variable."""
    law = point.spec.laws["family"]
    return {tuple(p.values[slot] for slot in p.slots(law.drawn, False)): p(law.density) for p in point.every(law.drawn)}


def projected(spec, name, values, size):
    if spec.system != "Partitions":
        return values[: max(0, size - spec[name].start)]
    return (*values[:-2], MERGES[spec[name].merge](*values[-2:]))


def holds(claim, point):
    """None where the claim has no meaning at this point."""
    spec, law, fine = point.spec, point.spec.laws["family"], weights(point)
    mass = sum(fine.values())
    if claim == "family.normalized":
        return all(weight >= 0 for weight in fine.values()) and (mass > 0 if law.normalize else mass == 1)
    values = {slot: value for slot, value in point.values.items() if slot[1] is None}
    for name in {name for name, position in point.values if position}:
        own = projected(spec, name, [point.values[slot] for slot in point.slots([name], False)], point.size)
        values |= {(name, spec[name].start + k): value for k, value in enumerate(own)}
    coarse, marginal = weights(Point(spec, point.size - 1, values)), Counter()
    for drawn, weight in fine.items():
        marginal[tuple(projected(spec, law.drawn[0], drawn, point.size))] += weight
    if law.normalize and not (mass > 0 and sum(coarse.values()) > 0):
        return None
    scale = Fraction(mass) / sum(coarse.values()) if law.normalize else 1
    return all(marginal[key] == scale * coarse.get(key, 0) for key in {*marginal, *coarse})
