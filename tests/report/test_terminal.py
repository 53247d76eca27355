import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest
from report.examples import example
from sympy import atan, exp, pi

from workbench import Family, Model, Positive, Real, check, derive, scalar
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


def test_a_refuted_square_shows_both_paths_and_is_no_mistake():
    shown = words(report_text(example("gaussian_process").report))
    # For Sigma = [[2, 1], [1, 2]] and unit noise: inverse(inverse(Sigma) + 1)[1, 1] = 5/8, and 1/(1/2 + 1) = 2/3.
    assert "Σ = [2, 1; 1, 2]" in shown
    assert "update, then project 5/8" in shown
    assert "project, then update 2/3" in shown
    assert "A limitation, and no mistake" in shown and "What fails" not in shown


def test_a_wrong_update_shows_the_claimed_value_beside_the_right_one():
    shown = report_text(example("gaussian_process_as_printed").report)
    assert shown.splitlines()[1] == "What fails: the claimed update is wrong."
    # A prior variance of 1 and two observations of unit variance leave 1/(1 + 2).
    assert "claimed right m′ 2/3 2/3 Σ′ 2/3 1/3" in words(shown)
    assert "Repair (proved): the right update is m′ =" in words(shown)
    assert "mpmath" not in shown and len(shown.splitlines()) < 45


def test_a_posterior_outside_the_family_is_shown_by_its_formula():
    shown = words(report_text(example("dirichlet_censored").report))
    # Dirichlet(2, 1, 1), one draw in the first block, and one in the union of the other two.
    assert "the posterior is proportional to (θ₂ + θ₃) θ₁²" in shown and "weighted sum" not in shown


def test_a_model_without_an_index_system_has_no_claims_about_limits():
    shown = report_text(example("bernoulli_beta").report)
    assert "update.conjugate" in shown and "the limit" not in shown and "project" not in shown


def test_scripts_are_printed_on_request(capsys):
    assert main(["check", "erratum_a10", "--scripts"]) == 0
    assert "from mpmath" in capsys.readouterr().out


def checked_claims(capsys, *arguments):
    status = main(["check", "--json", *map(str, arguments)])
    return status, [o["id"] for o in json.loads(capsys.readouterr().out)["models"][0]["obligations"]]


def test_only_picks_claims_and_the_status_is_theirs(tmp_path, capsys):
    path = tmp_path / "m.py"
    path.write_text(GOOD.replace("exp(-x[D.i])", "D.size * exp(-D.size * x[D.i])"))
    assert checked_claims(capsys, path, "--only", "family.normalized") == (0, ["family.normalized"])
    assert checked_claims(capsys, path, "--only", "*.projective") == (1, ["family.projective"])
    status, claims = checked_claims(capsys, path, "--only", "limit.marginals,family")
    assert status == 1 and claims[-1] == "limit.marginals" and "limit.exists" not in claims
    assert main(["check", str(path), "--only", "family,prior"]) == 2
    assert "'prior' is no claim of this model; it has family.normalized" in capsys.readouterr().err


def test_only_keeps_the_certificates_of_the_other_claims(tmp_path):
    (tmp_path / "m.py").write_text(GOOD)
    for claim in ("family.normalized", "family.projective"):
        main(["check", str(tmp_path / "m.py"), "--only", claim, "--certificates", str(tmp_path / "c")])
    assert len(list((tmp_path / "c").iterdir())) == 2


def test_an_undecided_claim_shows_its_reason_and_what_was_left():
    left = ("mul", ("at", "a", t.add(t.sym("m"), t.ONE)), ("novel", ("bound", ("at", "theta", t.ONE)), 3))
    undecided = Obligation("prior.projective", "unknown", "no entry of the table matches this integral", left=(left,))
    shown = words(report_text(Report("x", "a \x1b[2J title", example("dirichlet_process").spec, [undecided])))
    assert "No entry of the table matches" in shown
    assert "What was left: aₘ₊₁ novel(θ₁, 3)" in shown
    assert "\x1b" not in shown


def test_derive_prints_the_textbook_formulas_of_the_cayley_model():
    shown = words(derivation_text(example("cayley").derivation))
    assert "Z(θ) = ∏[j = 2, …, d] (1 + (j − 1) exp(−θⱼ))" in shown
    assert "(j − 1)^γⱼ B(" in shown
    assert "γⱼ ∈ (−λ, 0)" in shown
    assert "γ′ⱼ = γⱼ − ∑ᵣ 𝟏[j ≠ kⱼ⁽ʳ⁾]" in shown


def test_json_has_the_witness(capsys):
    main(["check", "--json", "dirichlet_update_as_printed"])
    (checked,) = json.loads(capsys.readouterr().out)["models"]
    witness = next(o["witness"] for o in checked["obligations"] if o["id"] == "update.conjugate")
    assert witness["values"]["given"]["c"] == "1"
    assert witness["sides"][0]["exact"] == "(5/3)"
    assert witness["python"].startswith("from mpmath")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_killed_worker_costs_only_its_own_file(tmp_path, capfd):
    for name in "ac":
        (tmp_path / f"{name}.py").write_text(GOOD)
    (tmp_path / "b.py").write_text("import os\nos.kill(os.getpid(), 9)\n")
    assert main(["check", "--json", str(tmp_path)]) == 2
    out, err = capfd.readouterr()
    assert [checked["name"] for checked in json.loads(out)["models"]] == ["a", "c"]
    assert "b.py: its process was killed" in err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_the_workers_with_a_short_message(tmp_path):
    (tmp_path / "a.py").write_text(GOOD)
    for name in "bc":
        (tmp_path / f"{name}.py").write_text("import time\ntime.sleep(20)\n")
    command = [sys.executable, "-m", "workbench", "check", tmp_path]
    listening = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, preexec_fn=listening, **pipes) as process:
        assert process.stdout.readline() == b"a\n"
        os.killpg(process.pid, signal.SIGINT)
        err = process.communicate(timeout=60)[1]
    assert (process.returncode, err) == (130, b"workbench: interrupted\n")


def test_a_wrong_constant_cancels_in_the_repair():
    x, b, c = (scalar(name, Positive) for name in "xbc")
    shown = report_text(check(Family(x, b * exp(-b * x) * atan(c) / atan(b))))
    assert "the density should be p(x | b) = b exp(−b x)" in words(shown)


def test_an_update_that_changes_nothing_is_said_in_words():
    x, rate, b = (scalar(name, Positive) for name in ("x", "rate", "b"))
    model = Model(Family(x, exp(-x)), Family(rate, b * exp(-b * rate)), {b: b + 1})
    assert "the right update is no change of any hyperparameter." in words(report_text(check(model)))
    assert "no change of any hyperparameter." in derivation_text(derive(model))


def test_a_variable_named_pi_is_told_from_the_constant():
    x, scale = scalar("x", Real), scalar("pi", Positive)
    shown = derivation_text(derive(Family(x, scale / (scale**2 + x**2) / pi)))
    assert "3.14159" in shown and "π²" in shown
