"""One pass over the bundled models, which checks and explains each once and runs every inspection on the result."""

import pytest
from report.examples import example
from report.inspection import scripts_of
from report.reading import reading_faults

from workbench.language.loading import BUNDLED, BUNDLED_JOINTS, model_files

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
    assert reading_faults(each) == []
    assert name not in WITH_SCRIPTS or scripts_of(each.report)
