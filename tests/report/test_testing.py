import subprocess
import sys

import pytest

from workbench.testing import claim_tests

MODEL = """from sympy import exp
from workbench import Family, Positive, Subsets
D = Subsets()
x = D.vector("x", Positive)
model = Family(x, D.prod({} * exp(-x[D.i])))
refutes = {}
"""


def test_each_claim_is_a_test(tmp_path):
    (tmp_path / "models").mkdir()
    both = ["family.normalized", "family.projective"]
    for name, factor, refutes in [
        ("right", 1, []),
        ("wrong", 2, []),
        ("known", 2, both),
        ("stale", 1, both[:1]),
        ("bad", "y", []),
    ]:
        (tmp_path / "models" / f"{name}.py").write_text(MODEL.format(factor, refutes))
    (tmp_path / "test_it.py").write_text("from workbench.testing import claim_tests\ntest_it = claim_tests('models')")
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider"]
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    for line in (
        "[right-family.projective] PASSED",
        "[wrong-family.normalized] FAILED",
        "[wrong-limit.exists] SKIPPED",
        "[known-family.normalized] PASSED",
        "[stale-family.normalized] FAILED",
        "[bad] FAILED",
        "the mass is not 1",
    ):
        assert line in out


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match="undecided"):
        claim_tests("cayley", undecided="pass")
    with pytest.raises(ValueError, match="name a model"):
        claim_tests()
