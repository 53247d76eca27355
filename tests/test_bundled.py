"""One pass over the bundled models, which checks each once and runs every inspection on the result."""

import re
from pathlib import Path

import pytest
from codegen import laws
from report.examples import example
from report.inspection import scripts_of
from report.reading import reading_faults

from workbench import Model
from workbench.codegen import obstacle, source
from workbench.codegen.verify.module_audit import as_audited
from workbench.finding import BUNDLED, BUNDLED_JOINTS, model_files
from workbench.generated import why_no_module
from workbench.runtime import load_module
from workbench.syntax.arrays import has_arrays
from workbench.syntax.kinds import has_densities

pytestmark = pytest.mark.slow
GENERATED = Path(__file__).parents[1] / "generated"
REFRESH = "run `workbench generate --all --out generated`"
PAPER = (Path(__file__).parents[1] / "docs" / "paper.md").read_text(encoding="utf-8")
CITED_CLAIMS = re.findall(r"workbench check (\w+) --explain ([\w.]+)", PAPER)
WITH_SCRIPTS = [  # whose counterexamples are recomputed by their scripts; benchmarks/explain_all.py runs the others'
    "dirichlet_censored",
    "dirichlet_update_as_printed",
    "ergm_triangles",
    "erratum_a1",
    "erratum_a5",
    "gaussian_process",
    "uniform_set_partitions",
]


@pytest.mark.parametrize("name", [path.stem for folder in (BUNDLED, BUNDLED_JOINTS) for path in model_files(folder)])
def test_a_bundled_model(name):
    """It is decided as its file expects, a newcomer can read its reports, and its scripts find the kernel's numbers."""
    each = example(name, keep=False)
    assert each.report.exit_status == 0, {o.id: o.verdict for o in each.report if o.verdict != "proved"}
    assert {each.report[claim].verdict for claim in each.report.refutes} <= {"refuted"}
    assert {claim for model, claim in CITED_CLAIMS if model == name} <= {o.id for o in each.report}
    assert reading_faults(each) == []
    assert name not in WITH_SCRIPTS or scripts_of(each.report)
    if not each.model.is_joint:  # codegen/test_generate.py has the samplers
        assert_its_module_is_fresh_and_right(name, each)


def test_the_manual_cites_claims_of_bundled_models():
    assert CITED_CLAIMS and {model for model, _ in CITED_CLAIMS} <= {path.stem for path in model_files(BUNDLED)}


def assert_its_module_is_fresh_and_right(name, each):
    model, path = each.model, GENERATED / f"{name}.py"
    if "update.conjugate" in model.refutes or obstacle(model):
        assert not path.exists(), f"{path.name} has no proved model: delete it"
        assert why_no_module(name).startswith(obstacle(model).partition(":")[0]), f"the note is stale: {REFRESH}"
        return
    assert path.exists() and path.read_text(encoding="utf-8") == source(model), f"{path.name} is stale: {REFRESH}"
    if isinstance(model, Model) and has_densities(model.spec) and not has_arrays(model.spec):  # others have own tests
        laws.all_hold(as_audited(each.derivation), load_module(name))
