from itertools import permutations

import pytest
import sympy as sp
from sympy.combinatorics import Permutation

from systems.deciding import judged
from workbench import Family, Model, Permutations, Positive, Rankings, Sample, Unit, scalar
from workbench.rules.systems.levels import Level
from workbench.theory.study import study


def from_the_ranking(line):
    return tuple(item for item in line if item != len(line) - 1)


def from_its_cycle(line):
    cycles = [[item for item in cycle if item != len(line) - 1] for cycle in Permutation(list(line)).full_cyclic_form]
    return tuple(Permutation([cycle for cycle in cycles if cycle], size=len(line) - 1).array_form)


def declared(system):
    D = system()
    return D, D.ranking("r") if system is Rankings else D.permutation("k")


@pytest.mark.parametrize(("system", "project"), [(Rankings, from_the_ranking), (Permutations, from_its_cycle)])
@pytest.mark.parametrize("statistic", ["inversions", "cycles"])
@pytest.mark.parametrize("constant", ["inversions", "cycles", None])
def test_verdicts_agree_with_enumeration(system, project, statistic, constant):
    each = {
        "inversions": lambda q, i: (1 - q) / (1 - q**i),
        "cycles": lambda q, i: 1 / (q + i - 1),
        None: lambda q, i: 1,
    }

    def law(n):
        q = sp.Rational(2, 7)
        counts = {"inversions": Permutation.inversions, "cycles": lambda p: p.cycles}
        found = {line: q ** counts[statistic](Permutation(list(line))) for line in permutations(range(n))}
        scale = sp.prod(each[constant](q, i) for i in range(1, n + 1)) if constant else 1 / sum(found.values())
        return {line: p * scale for line, p in found.items()}

    laws = {n: law(n) for n in range(1, 5)}
    projective = all(
        sum(p for x, p in laws[n + 1].items() if project(x) == y) == q for n in range(1, 4) for y, q in laws[n].items()
    )
    (D, x), q = declared(system), scalar("q", Unit)
    family = Family(x, q ** getattr(D, statistic)(x) * D.prod(each[constant](q, D.i)), normalize=not constant)
    judged(family, all(sum(one.values()) == 1 for one in laws.values()), projective)


@pytest.mark.parametrize("system", [Rankings, Permutations])
def test_the_projector_drops_the_last_entry_of_the_code(system):
    D, x = declared(system)
    spec = Family(x, D.inversions(x) + D.cycles(x), normalize=True).spec
    fine, coarse = Level(spec, 5), Level(spec, 4)
    assert len({point.values for point in fine.points.values()}) == 120
    for line, point in fine.points.items():
        assert coarse.points[fine.image(line, coarse)].values == point.values[:-1]
        assert system is Permutations or sum(point.values) == Permutation([k - 1 for k in line]).inversions()
    assert system is Rankings or coarse.points[3, 1, 4, 2].values == (1, 1, 1, 3)


def test_an_update_may_count_inversions_but_not_read_the_other_code():
    (D, k), data = declared(Permutations), Sample()
    q, a, b = scalar("q", Unit), scalar("a", Positive), scalar("b", Positive)
    constant = D.prod((1 - q) / (1 - q**D.i))
    likelihood, prior = Family(k, q ** D.inversions(k) * constant), Family(q, q**a * constant**b, normalize=True)
    for count, verdict in ((D.inversions(k), "proved"), (D.sum(k[D.i]), "refuted")):
        model = Model(likelihood, prior, {a: a + data.sum(count), b: b + data.size})
        assert study(model).prover.decide("update.conjugate").verdict == verdict
