"""The bundled models of these systems, and their certificates under alteration."""

import pytest

from systems.deciding import certificate, decided
from workbench import load
from workbench.kernel.certificates import CertificateError, checksum, replay
from workbench.kernel.errors import Unable
from workbench.kernel.goals import establish
from workbench.prover.advisor import Search
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec

S = ("at", "s", t.INDEX)
REFUTED = {
    "erdos_renyi": "update.projective",
    "erratum_a5": "update.conjugate",
    **dict.fromkeys(["ergm_triangles", "sparse_graph", "uniform_set_partitions"], "family.projective"),
    "mallows_kendall_cycle_deletion": "family.projective",
}
PROVED = ["polya_tree", "beta_graph", "chinese_restaurant", "pitman_yor", "mallows_kendall", "stable_measure"]
PROVED += ["generalized_gamma", "beta_process", "squared_exponential_process"]


def refused(original, **changes):
    """With its checksum and hash made good again, so that only the kernel can object."""
    altered = {**original, **changes}
    altered["hash"] = Spec.from_json(altered["model"]).digest
    with pytest.raises(CertificateError):
        replay({**altered, "checksum": checksum(altered)})


@pytest.mark.parametrize("name", [*PROVED, *REFUTED])
def test_verdicts(name):
    others = {claim: o.verdict for claim, o in decided(name).items() if o.verdict not in ("proved", "inapplicable")}
    assert others == ({REFUTED[name]: "refuted"} if name in REFUTED else {})


@pytest.mark.parametrize(
    ("name", "claim", "method"),
    [
        ("chinese_restaurant", "family.projective", {"join": t.ONE}),
        ("stable_measure", "family.normalized", {"inner": []}),
        ("stable_measure", "family.normalized", {"outer": [{"exponent": S, "intensity": t.ZERO, "atoms": []}]}),
        ("beta_process", "update.conjugate", {"update": {"c": t.add(("var", "c"), t.SAMPLE_SIZE)}}),
        ("polya_tree", "prior.beta_splits", {"weights": [("at", name, t.INDEX) for name in "ba"]}),
        ("uniform_set_partitions", "family.projective", {"size": 2, "coarse": 1, "at": "1"}),
        ("uniform_set_partitions", "family.projective", {"coarse": 1, "at": "1"}),
        ("uniform_set_partitions", "family.projective", {"at": "123"}),
        ("erratum_a5", "update.conjugate", {"size": 2}),
        ("sparse_graph", "family.projective", {"values": [(("var", "c"), t.num(3)), (("var", "x[1,2]"), t.ONE)]}),
        ("ergm_triangles", "family.projective", {"values": [(("var", name), t.ZERO) for name in ("a", "b", "x[1,2]")]}),
    ],
)
def test_an_altered_method_fails(name, claim, method):
    original = certificate(decided(name)[claim].theorem)
    refused(original, method={**original["method"], **method})


@pytest.mark.parametrize(
    ("name", "claim", "method"),
    [
        ("ergm_triangles", "family.projective", {"mass": {"by": "counting"}}),
        ("ergm_triangles", "family.normalized", {"by": "delete"}),
        ("ergm_triangles", "family.projective", {"levels": []}),
        ("sparse_graph", "family.projective", {}),
        ("mallows_kendall_cycle_deletion", "family.projective", {}),
        ("uniform_set_partitions", "family.projective", {"join": t.ONE, "factor": t.add(t.SIZE, t.ONE)}),
        ("erratum_a5", "projectors.compose", {"kind": "two images"}),
        ("erratum_a5", "likelihood.normalized", {"levels": [], "constant": t.num(7)}),
        ("squared_exponential_process", "family.projective", {"up_to": 3}),
    ],
)
def test_tempting_wrong_arguments_fail(name, claim, method):
    with pytest.raises(Unable):
        establish(load(name).spec, claim, method, Search())
