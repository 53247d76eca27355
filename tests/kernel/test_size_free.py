"""A size-free lemma refuses everything that could differ between two sizes."""

import pytest

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Advisor, Proof
from workbench.kernel.normal_form.signs import POSITIVE
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, Domain, Spec, Variable

X = ("at", "x", t.INDEX)
FIRST = ("at", "x", t.ONE)


def evaluate(term, domain=HALF_LINE):
    spec = Spec("Prefixes", (Variable("x", "vector", domain), Variable("A", "matrix", HALF_LINE)), {})
    found = []

    def setup(reader):
        return lambda: found.append(Declaring(reader, ["x", "A"]).number(term))

    Proof(spec, Advisor()).size_free_lemma("test", 2, setup)
    return found[0]


def test_coordinates_have_their_domains():
    assert evaluate(t.add(FIRST, ("at", "x", t.num(2)))).sign == POSITIVE


@pytest.mark.parametrize(
    "term",
    [
        t.SIZE,
        ("sum", X, t.ONE, t.num(2)),
        ("prod", X, t.ONE, t.SIZE),
        ("multigamma", t.num(9)),
        ("trace", ("eye",)),
        ("det", ("matrix", "A")),
        ("at", "A", t.ONE),
        ("dot", ("column", X), ("column", X)),
    ],
)
def test_formulas_that_use_the_size_are_refused(term):
    with pytest.raises(Unable, match="number of coordinates"):
        evaluate(term)


@pytest.mark.parametrize(
    "domain", [Domain("real", t.ZERO, t.SIZE), Domain("real", t.ZERO, total=t.ONE), Domain("real", t.INDEX)]
)
def test_domains_that_use_the_size_or_the_position_are_refused(domain):
    with pytest.raises(Unable, match="this rule does not allow"):
        evaluate(FIRST, domain)
