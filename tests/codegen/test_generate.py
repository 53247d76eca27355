"""From model files to modules: proof, derivation and writing."""

import runpy
from pathlib import Path

import pytest
from codegen import laws
from models.zoo import ZOO, compiled

from workbench import Model, ModelError, load
from workbench.codegen import generate, source
from workbench.finding import BUNDLED, BUNDLED_JOINTS, model_files
from workbench.runtime import load_module

GENERATED = Path(__file__).parents[2] / "generated"
CASES = Path(__file__).parents[1] / "models" / "cases"
CONJUGATE_CASES = [path for path in sorted(CASES.glob("*.py")) if '"update.conjugate": True' in path.read_text()]
REFRESH = "run `workbench generate --all --out generated`"


def test_every_bundled_module_has_a_model():
    models = {path.name for folder in (BUNDLED, BUNDLED_JOINTS) for path in model_files(folder)}
    assert {path.name for path in GENERATED.glob("*.py")} <= models


@pytest.mark.parametrize("path", model_files(BUNDLED_JOINTS), ids=lambda path: path.stem)
def test_every_bundled_joint_model_has_its_sampler(path):
    """Two of them are written afresh; the others must at least be of the model as it stands."""
    model, text = load(path), (GENERATED / path.name).read_text(encoding="utf-8")
    assert model.spec.digest in text, REFRESH
    if path.stem in ("normal_hierarchy", "dirichlet_mixture_of_normals"):
        assert text == source(model), REFRESH


@pytest.mark.parametrize("path", CONJUGATE_CASES, ids=lambda path: path.stem)
def test_a_conjugate_case_agrees_with_its_reference(path):
    namespace = runpy.run_path(str(path))
    laws.all_hold(namespace.get("reference", namespace["model"]).spec, compiled(source(namespace["model"])))


def test_generate_replaces_only_its_own_files(tmp_path):
    model = ZOO["poisson"]()
    path = generate(model, tmp_path / "new")
    written = path.read_bytes()
    assert load_module(path).update([2], a=1, b=1) == (3, 2)
    assert generate(model, path.parent).read_bytes() == written and list(path.parent.iterdir()) == [path]
    path.write_text("precious = 1\n")
    with pytest.raises(ModelError, match="was not written by"):
        generate(model, path.parent)
    assert path.read_text() == "precious = 1\n"


def test_an_update_that_is_not_proved_is_refused(tmp_path):
    right = ZOO["poisson"]()
    wrong = Model(right.likelihood, right.prior, {name: rule + 1 for name, rule in right.update.items()})
    with pytest.raises(ModelError, match="update.conjugate is refuted"):
        generate(wrong, tmp_path)
    with pytest.raises(ModelError, match="a bare Family"):
        generate(right.prior, tmp_path)
    assert not list(tmp_path.iterdir())
