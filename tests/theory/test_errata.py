"""Each erratum's model file refutes what it says it does, and the manual names them all."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

from workbench import check, load
from workbench.algebra.quoting import at_the_point
from workbench.finding import BUNDLED

DOCS = Path(__file__).parents[2] / "docs"
ERRATA = sorted(path.stem for pattern in ("erratum_*.py", "*_as_printed.py") for path in BUNDLED.glob(pattern))


@pytest.mark.parametrize("name", [*(name for name in ERRATA if not name.endswith("_top")), "dirichlet_censored"])
def test_an_erratum_lists_what_it_refutes(name):
    """test_bundled.py finds each listed claim refuted."""
    assert load(name).refutes


def test_the_shared_bias_has_the_odds_that_bayes_rule_gives():
    theorem = check("erratum_a1")["posterior.commutes"].theorem
    point = {term: value[1] for term, value in theorem.finding.point}
    bits = [value for term, value in point.items() if term[:2] == ("at", "x")]
    order = 2 * point["copy", "value 1", ("var", "high")] - 1
    odds = [
        float(Fraction(str(at_the_point(getattr(theorem.steps[-1], side)).constant))) ** order
        for side in ("left", "right")
    ]
    assert odds == [point["var", "odds"] * 2.0 ** sum(2 * bit - 1 for bit in seen) for seen in (bits, bits[:-1])]


def test_the_manual_lists_every_erratum_and_only_bundled_models():
    pages = {name: (DOCS / f"{name}.md").read_text(encoding="utf-8") for name in ("errata", "paper", "limits")}
    assert [name for name in ERRATA if f"{name}`" not in pages["errata"]] == []
    named = {name for page in pages.values() for name in re.findall(r"workbench (?:check|derive) (\w+)", page)}
    assert named - {"MODEL"} <= {path.stem for path in BUNDLED.glob("*.py")}
