"""The bundled models of these systems, and their certificates under alteration."""

from dataclasses import replace

import pytest
from verdicts import establish, forged, stored

from systems.deciding import decided
from workbench import load
from workbench.kernel.claims.masses import FiniteSupport, Induction, Projective, WholeMass
from workbench.kernel.failures import Unable
from workbench.kernel.theorems import Argument
from workbench.rules.systems.grams import AnyMatrix
from workbench.rules.systems.index_by_index import IndexByIndex
from workbench.rules.systems.laplace import Subordinator
from workbench.rules.systems.listings import ProjectorsClash
from workbench.rules.systems.pairs import PairByPair
from workbench.rules.systems.rankings import InTheOtherCode
from workbench.rules.systems.seating import Seating
from workbench.syntax import terms as t
from workbench.syntax.statements import UpToSize

S = ("at", "s", t.INDEX)
REFUTED = {
    "erdos_renyi": "update.projective",
    "erratum_a5": "update.conjugate",
    **dict.fromkeys(["ergm_triangles", "sparse_graph", "uniform_set_partitions"], "family.projective"),
    "mallows_kendall_cycle_deletion": "family.projective",
}
PROVED = ["polya_tree", "beta_graph", "chinese_restaurant", "pitman_yor", "mallows_kendall", "stable_measure"]
PROVED += ["generalized_gamma", "beta_process", "squared_exponential_process"]


@pytest.mark.parametrize("name", [*PROVED, *REFUTED])
def test_verdicts(name):
    others = {claim: o.verdict for claim, o in decided(name).items() if o.verdict not in ("proved", "inapplicable")}
    assert others == ({REFUTED[name]: "refuted"} if name in REFUTED else {})


@pytest.mark.parametrize(
    ("name", "claim", "method"),
    [
        ("chinese_restaurant", "family.projective", {"join": t.ONE}),
        ("stable_measure", "family.normalized", {"inner": ()}),
        ("stable_measure", "family.normalized", {"outer": (Subordinator(exponent=S, intensity=t.ZERO),)}),
        ("beta_process", "update.conjugate", {"update": {"c": t.add(("var", "c"), t.SAMPLE_SIZE)}}),
        ("polya_tree", "prior.beta_splits", {"weights": [("at", name, t.INDEX) for name in "ba"]}),
        ("uniform_set_partitions", "family.projective", {"size": 2, "coarse": 1, "at": "1"}),
        ("uniform_set_partitions", "family.projective", {"coarse": 1, "at": "1"}),
        ("uniform_set_partitions", "family.projective", {"at": "123"}),
        ("erratum_a5", "update.conjugate", {"size": 2}),
        ("sparse_graph", "family.projective", {"point": [(("var", "c"), t.num(3)), (("var", "x[1,2]"), t.ONE)]}),
        ("ergm_triangles", "family.projective", {"point": [(("var", name), t.ZERO) for name in ("a", "b", "x[1,2]")]}),
    ],
)
def test_an_altered_rule_fails(name, claim, method):
    honest = decided(name)[claim].theorem
    altered = Argument(honest.statement, honest.finding, replace(honest.rule, **method), honest.steps)
    assert forged(stored(altered)) is None


@pytest.mark.parametrize(
    ("name", "claim", "method"),
    [
        ("ergm_triangles", "family.projective", PairByPair(inside=Projective(mass=FiniteSupport()))),
        ("ergm_triangles", "family.normalized", PairByPair(inside=Induction(step="delete"))),
        ("ergm_triangles", "family.projective", IndexByIndex()),
        ("sparse_graph", "family.projective", PairByPair(inside=Projective())),
        ("sparse_graph", "family.projective", Projective()),
        ("mallows_kendall_cycle_deletion", "family.projective", InTheOtherCode(inside=Projective())),
        ("uniform_set_partitions", "family.projective", Seating(join=t.ONE, factor=t.add(t.SIZE, t.ONE))),
        ("erratum_a5", "projectors.compose", ProjectorsClash()),
        ("erratum_a5", "likelihood.normalized", WholeMass(constant=t.num(7))),
        ("squared_exponential_process", "family.projective", AnyMatrix(inside=Projective(sizes=UpToSize(3)))),
    ],
)
def test_tempting_wrong_arguments_fail(name, claim, method):
    with pytest.raises(Unable):
        establish(load(name).spec, claim, method)
