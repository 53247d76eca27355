import json
import os
import signal
import subprocess
import sys

import pytest

import workbench
from workbench.cli.main import main
from workbench.report.terminal import derivation_text, report_text
from workbench.syntax import terms as t
from workbench.theory.obligations import Obligation, Report

GOOD = """from sympy import exp
from workbench import Family, Positive, Subsets
D = Subsets()
x = D.vector("x", Positive)
model = Family(x, D.prod(exp(-x[D.i])))
"""


def words(text):
    return " ".join(text.split())


def test_a_refuted_square_shows_both_paths_and_what_that_means(model):
    shown = words(report_text(workbench.check(model("gaussian_process"))))
    # For Sigma = [[2, 1], [1, 2]] and unit noise: inverse(inverse(Sigma) + 1)[1, 1] = 5/8, and 1/(1/2 + 1) = 2/3.
    assert "Sigma = [[2, 1], [1, 2]]" in shown
    assert "update, then project: 5/8" in shown
    assert "project, then update: 2/3" in shown
    assert "It does not mean" in shown


def test_a_wrong_update_shows_the_right_one(model):
    shown = words(report_text(workbench.check(model("dirichlet_update_as_printed"))))
    assert "updated G: (5/3)" in shown
    assert "Remedy (proved)" in shown
    assert "c -> c + n" in shown
    assert "update.projective inapplicable" in shown


def test_an_undecided_claim_shows_its_reason_and_what_was_left(model):
    left = ("mul", ("at", "a", t.add(t.sym("m"), t.ONE)), ("novel", ("bound", ("at", "theta", t.ONE)), 3))
    undecided = Obligation("prior.projective", "unknown", "no entry of the table matches this integral", left=(left,))
    shown = words(report_text(Report("x", "a \x1b[2J title", model("dirichlet_process").spec, [undecided])))
    assert "no entry of the table matches" in shown
    assert "left over: a[m + 1]*novel(theta[1], 3)" in shown
    assert "\x1b" not in shown


def test_derive_prints_the_textbook_formulas_of_the_cayley_model(model):
    shown = words(derivation_text(workbench.derive(model("cayley"))))
    assert "Z(theta) = prod(1 + (j - 1)*exp(-theta[j]), j = 2..d)" in shown
    assert "prod((j - 1)**gamma[j]*B(" in shown
    assert "gamma[j] in (-lam, 0)" in shown
    assert "gamma[j] -> gamma[j] - sum([j != k^(r)[j]], r = 1..n)" in shown


def test_json_has_the_witness(capsys):
    main(["check", "--json", "dirichlet_update_as_printed"])
    (checked,) = json.loads(capsys.readouterr().out)["models"]
    witness = next(o["witness"] for o in checked["obligations"] if o["id"] == "update.conjugate")
    assert witness["values"]["given"]["c"] == "1"
    assert witness["sides"][0]["exact"] == "(5/3)"
    assert witness["python"].startswith("from mpmath")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_killed_worker_costs_only_its_own_file(tmp_path, capfd):
    for name in "acd":
        (tmp_path / f"{name}.py").write_text(GOOD)
    (tmp_path / "b.py").write_text("import os\nos.kill(os.getpid(), 9)\n")
    assert main(["check", "--json", str(tmp_path)]) == 2
    out, err = capfd.readouterr()
    assert [checked["name"] for checked in json.loads(out)["models"]] == ["a", "c", "d"]
    assert "b.py: its process was killed" in err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_the_workers_with_a_short_message(tmp_path):
    (tmp_path / "a.py").write_text(GOOD)
    for name in "bc":
        (tmp_path / f"{name}.py").write_text("import time\ntime.sleep(20)\n")
    command = [sys.executable, "-m", "workbench", "check", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"a\n"
        os.killpg(process.pid, signal.SIGINT)
        err = process.communicate(timeout=60)[1]
    assert (process.returncode, err) == (130, b"workbench: interrupted\n")
