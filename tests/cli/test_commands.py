import json
import os
import subprocess
import sys

import pytest

from workbench.cli.main import main

GOOD = '''"""Exponential waits."""
from sympy import *
from workbench import Family, Positive, Subsets
D = Subsets()
i = D.i
x = D.vector("x", Positive)
r = D.vector("r", Positive)
model = Family(x, D.prod(r[i] * exp(-r[i] * x[i])))
'''


@pytest.fixture
def run(tmp_path, capsys):
    def run(source, *options, name="m.py"):
        path = tmp_path / name
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        status = main(["check", str(path), *map(str, options)])
        return status, *capsys.readouterr()

    return run


def verdicts(output):
    return {o["id"]: o["verdict"] for o in json.loads(output)["models"][0]["obligations"]}


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (b"\xef\xbb\xbf" + GOOD.encode(), "m.py"),
        (GOOD.replace("\n", "\r\n"), "m.py"),
        (GOOD, "M.PY"),
        (GOOD.replace("r[", "λ[").replace('r = D.vector("r"', 'λ = D.vector("λ"'), "m.py"),
        (GOOD + 'print("chatter")\n', "my model.py"),
        (GOOD.replace("r[i] * exp", "0.5 * 2 * r[i] * exp"), "m.py"),
    ],
)
def test_files_as_people_save_them(run, source, name):
    status, output, _ = run(source, "--json", name=name)
    assert status == 0
    assert verdicts(output)["family.projective"] == "proved"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("x[i])))", "x[i]))", 8, "syntax error"),
        ("-r[i]", "-Symbol('q')", 8, "q is not declared"),
        ("-r[i]", "-q", 8, "'q' is not defined"),
        ("model =", "family =", 8, "must define `model`"),
        ("exp(", "__import__('math').exp(", 8, "from sympy"),
        ("exp(", "__import__('numpy').exp(", 8, "from sympy"),
        ("* x[i]", "* x[i] ^ 2", 8, "written **"),
        ("* x[i]", "* x[i] ** 0.3333333333333333", 8, "Rational(1, 3)"),
        ("D.prod", "", 8, "D.prod missing"),
        ("r[i] * exp", "r[i - 1] * exp", 8, "no order"),
        ("r[i] * exp", "LambertW(r[i]) * exp", 8, "LambertW is not part"),
        ('"r"', '"x"', 8, "two variables are named"),
        ('"r", Positive', '"r", Interval(1, 0)', 7, "empty"),
        ('"r", Positive', '"r", Positive, merge=lambda u, v: (u + v) / 2', 7, "associative"),
    ],
)
def test_a_bad_model_gets_its_file_line_and_cause(run, old, new, line, cause):
    status, _, error = run(GOOD.replace(old, new))
    assert status == 2
    assert f"m.py:{line}: " in error
    assert cause in error
    assert len(error.splitlines()) == 1


def test_exit_statuses(run):
    wrong = GOOD.replace("r[i] * exp", "exp")
    assert run(wrong)[0] == 1
    assert run(wrong + 'refutes = ["family.normalized", "family.projective"]')[0] == 0
    assert run(GOOD + 'refutes = ["family.projective"]')[0] == 1
    assert run(GOOD + 'refutes = ["family.projectiv"]')[0] == 2
    assert run(GOOD, "--timeout", 1e-9)[0] == 3


def test_certificates_replay_until_they_are_damaged(run, tmp_path, capsys):
    folder = tmp_path / "certificates"
    run(GOOD, "--certificates", folder)
    assert main(["replay", str(folder)]) == 0
    path = folder / "m.family.projective.json"
    text = path.read_text()
    for damaged in (text[:100], text.replace('"gamma"', '"beta"'), text.replace('"version": 2', '"version": 3'), "[]"):
        path.write_text(damaged)
        capsys.readouterr()
        assert main(["replay", str(path)]) == 1
        assert "FAILS" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [["check"], ["check", "no_such_model"], ["replay", "no_such_file.json"]])
def test_bad_usage(arguments, capsys):
    assert main(arguments) == 2
    assert capsys.readouterr().err.startswith("workbench: ")


def test_a_folder_that_cannot_be_made(run, tmp_path):
    (tmp_path / "taken").write_text("mine")
    status, _, error = run(GOOD, "--certificates", tmp_path / "taken")
    assert (status, (tmp_path / "taken").read_text()) == (2, "mine")
    assert "taken" in error


def test_list(capsys):
    assert main(["list"]) == 0
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "No module" not in lines["dirichlet_process"]
    assert lines["erratum_a9"].endswith("[No module: update.conjugate is refuted.]")


@pytest.mark.parametrize("command", [["derive"], ["explain", "--out", "m.tex"], ["generate"]])
def test_every_command_reports_a_bad_model_in_one_line(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.py").write_text('print("chatter")\n' + GOOD.replace("D.prod", ""))
    assert main([*command, "m.py"]) == 2
    output, error = capsys.readouterr()
    assert output == "" and error.splitlines()[1].startswith("workbench: m.py:9: ") and len(error.splitlines()) == 2
    assert os.listdir() == ["m.py"]


@pytest.mark.parametrize("limit", ["0", "-1", "nan", "soon"])
def test_a_timeout_is_a_positive_number(limit, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["check", "cayley", f"--timeout={limit}"])
    assert "not a positive number" in capsys.readouterr().err


def test_a_site_replaces_only_its_own_pages(tmp_path, capsys):
    (tmp_path / "m.py").write_text(GOOD)
    command, front = ["explain", str(tmp_path / "m.py"), "--out", str(tmp_path)], tmp_path / "index.html"
    assert main(command) == main(command) == 0
    front.write_text("mine")
    assert (main(command), front.read_text()) == (2, "mine")
    assert "was not written by" in capsys.readouterr().err


def test_an_output_that_cannot_be_written_is_named_and_leaves_nothing(run, tmp_path):
    (tmp_path / "out" / "m.family.normalized.json").mkdir(parents=True)
    status, _, error = run(GOOD, "--certificates", tmp_path / "out")
    assert status == 2 and error.startswith(f"workbench: {tmp_path / 'out' / 'm.family.normalized.json'}: ")
    assert len(os.listdir(tmp_path / "out")) == 1


def test_a_name_that_the_outputs_encoding_lacks(tmp_path):
    (tmp_path / "m.py").write_text(GOOD.replace('"r"', '"λ"'), encoding="utf-8")
    command = [sys.executable, "-m", "workbench", "derive", tmp_path / "m.py"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and b"lambda_i" in done.stdout


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "workbench", "list"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_derive_and_generate_print_a_result_for_each_model(tmp_path, capsys):
    assert main(["derive", "bernoulli_beta", "poisson_gamma"]) == 0
    assert capsys.readouterr().out.count("Update after") == 2
    assert main(["generate", "bernoulli_beta", "--out", str(tmp_path)]) == 0
    assert capsys.readouterr().out == f"{tmp_path / 'bernoulli_beta.py'}\n"


def test_an_interrupt_ends_the_command_with_one_line(run):
    assert run(GOOD + "raise KeyboardInterrupt") == (130, "", "workbench: interrupted\n")


def test_workers_that_are_starting_ignore_an_interrupt(tmp_path):
    interrupt = "import signal, sys\nif 'LokyProcess' in str(sys.orig_argv): signal.raise_signal(signal.SIGINT)"
    (tmp_path / "sitecustomize.py").write_text(interrupt)
    command = [sys.executable, "-m", "workbench", "derive", "bernoulli_beta", "poisson_gamma", "exponential_gamma"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPATH": str(tmp_path)}, timeout=60)
    assert (done.returncode, done.stderr, done.stdout.count(b"Update after")) == (0, b"", 3)
