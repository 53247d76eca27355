"""The text of generated modules."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest
from models.zoo import ZOO, compiled, module_of

from workbench import ModelError
from workbench.codegen import module_source
from workbench.codegen.lower.identifiers import Names

ROOT = Path(__file__).parents[2]
AWKWARD = [
    '"""; raise SystemExit; """',
    "ends with a backslash \\",
    "\\N{x} {0} \x00\r\x0c\u2028",
    "漢" * 300,
    '"' * 300,
]


def test_modules_pass_ruff(tmp_path):
    ruff = pytest.importorskip("ruff")
    for name in ZOO:
        (tmp_path / f"{name}.py").write_text(module_of(name).__source__)
    for number, text in enumerate(AWKWARD):
        (tmp_path / f"text{number}.py").write_text(module_source(ZOO["poisson"]().spec, text, text), encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        ruff.__name__,
        "check",
        "--no-cache",
        "--config",
        ROOT / "pyproject.toml",
        tmp_path,
    ]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("name", ZOO)
def test_modules_import_only_numpy_and_scipy_and_form_no_inverse(name):
    source = module_of(name).__source__
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    roots = {(getattr(node, "module", None) or node.names[0].name).split(".")[0] for node in imports}
    assert roots - sys.stdlib_module_names <= {"numpy", "scipy"}
    assert "linalg.inv" not in source


@pytest.mark.parametrize("text", AWKWARD)
def test_a_model_s_words_stay_text(text):
    module = compiled(module_source(ZOO["poisson"]().spec, text, text))
    assert module.MODEL["name"] == text and module.update([2], a=1, b=1) == (3, 2)
    assert "This code is tested" in module.__doc__


def test_keywords_are_the_model_s_names():
    names = Names(["lambda", "lambda_", "θ", "a b", "a_b", "_x", "2nd", "ﬁ", "np", "size"])
    found = [names[name] for name in ("lambda", "lambda_", "θ", "a b", "a_b", "_x", "2nd", "ﬁ", "np")]
    assert found == ["lambda__", "lambda_", "θ", "a_b_", "a_b", "v_x", "v2nd", "fi", "np"]
    assert (names.own("size"), names.unshadowed("np.log({})")) == ("size_", "np_.log({})")


def test_the_same_bytes_in_every_run():
    code = "from models.zoo import *\nfor name in list(ZOO)[::-3]: print(end=module_of(name).__source__)"
    environment = os.environ | {"PYTHONHASHSEED": "1", "PYTHONPATH": str(ROOT / "tests"), "PYTHONUTF8": "1"}
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment, check=True)
    assert run.stdout.decode() == "".join(module_of(name).__source__ for name in list(ZOO)[::-3])


def test_the_header_gives_formulas_and_verdicts():
    claims = {"update.conjugate": "proved", "update.projective": "refuted"}
    header = compiled(module_source(ZOO["poisson"]().spec, title="Counts.", claims=claims)).__doc__
    for part in (
        "Counts.",
        "likelihood(x) = rate**x*exp(-rate)/factorial(x)",
        "b -> b + n",
        "Refuted: update.projective.",
    ):
        assert part in header


def test_no_evidence_from_a_density_without_mass_one():
    module = compiled(module_source(ZOO["poisson"]().spec, claims={"prior.normalized": "refuted"}))
    assert module.update([2], a=1, b=1) == (3, 2)
    with pytest.raises(NotImplementedError, match="prior.normalized is refuted"):
        module.log_evidence([2], a=1, b=1)


def test_an_incomplete_spec_is_refused():
    with pytest.raises(ModelError, match="a likelihood, a prior and an update"):
        module_source(ZOO["poisson"]().likelihood.spec)
