"""The item at a place of a ranking, and the conjugate priors of Mallows's model."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import integrate
from sympy import Eq, Piecewise, factorial
from verdicts import establish

from workbench import Family, ModelError, Positive, Rankings, Unit, check, explain, scalar
from workbench.generated import mallows_kendall_canonical, mallows_kendall_conjugate
from workbench.kernel.failures import Unable
from workbench.rules.systems.shrinking import Shrinking
from workbench.rules.systems.successive_choices import SuccessiveChoices

D = Rankings()
i, r, w = D.i, D.ranking("r"), D.vector("w", Positive)
WORTH = w[D.item(r)]
LEFT = D.sum(WORTH, start=i)


@pytest.mark.parametrize(
    "density",
    [
        D.prod(w[i] / LEFT) * D.prod(WORTH / w[1]),
        D.prod(WORTH / D.sum(WORTH)),
        D.prod(WORTH / D.sum(WORTH + w[i] - w[1], start=i)),
        D.prod(WORTH / LEFT * Piecewise((2, Eq(i, 9)), (1, True))),
        D.prod(WORTH / LEFT * Piecewise((2, Eq(D.size, 9)), (1, True))),
        D.prod(w[D.item(D.ranking("other"))] / LEFT),
    ],
)
def test_a_density_that_is_no_product_of_choices_gets_no_such_proof(density):
    with pytest.raises(Unable, match="no product of one choice"):
        establish(Family(r, density).spec, "family.normalized", SuccessiveChoices())


def test_the_first_item_alone_may_matter():
    favourite = Family(r, w[D.item(r, 1)] / D.sum(w[i]) / factorial(D.size - 1))
    report = check(favourite, seconds=0.5)
    assert (report["family.normalized"].verdict, report["family.projective"].verdict) == ("bounded", "refuted")
    assert report["family.normalized"].opinion.sizes


def test_a_place_must_exist():
    with pytest.raises(ModelError, match="out of range"):
        Family(r, D.prod(w[D.item(r, i + 1)]))


def test_plackett_luce_is_explained(tmp_path):
    assert "item" in explain("plackett_luce", tmp_path / "page.tex").read_text(encoding="utf-8")


def test_a_density_that_grows_with_the_size_is_not_bounded_by_the_first():
    q, b = scalar("q", Unit), scalar("b", Positive)
    growing = Family(q, D.prod((1 - q) ** (-b * (i - 1))), normalize=True)
    with pytest.raises(Unable, match="may raise"):
        establish(growing.spec, "family.normalized", Shrinking())


def distance(ranks):
    return sum(a > b for a, b in combinations(ranks, 2))


def test_both_mallows_modules_give_the_posterior_mean():
    data = [[0, 1, 3, 2], [1, 0, 2, 3], [2, 0, 3, 1]]

    def kernel(q):
        constant = sum(q ** distance(ranks) for ranks in permutations(range(4)))
        return q ** (2 - 1 + sum(map(distance, data))) / constant ** (1.5 + len(data))

    expected = integrate.quad(lambda q: q * kernel(q), 0, 1)[0] / integrate.quad(kernel, 0, 1)[0]
    for module, prior in (
        (mallows_kendall_conjugate, {"a": 2, "b": 1.5}),
        (mallows_kendall_canonical, {"gamma": 2, "lam": 1.5}),
    ):
        posterior = module.update(data, **prior)
        np.testing.assert_allclose(module.mean(**posterior._asdict(), size=4).q, expected)


def test_the_last_place_needs_no_factor_but_the_one_before_it_does():
    reports = [check(Family(r, D.prod(WORTH / LEFT, stop=D.size - left_out))) for left_out in (1, 2)]
    assert [report["family.normalized"].verdict for report in reports] == ["proved", "refuted"]
    assert reports[0]["family.projective"].verdict == "proved"
