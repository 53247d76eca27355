"""How a command behaves as a process: when it is killed, has no output, or loads a file without end."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from workbench.cli import targets
from workbench.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these signals and timers are POSIX's")
COMMAND = [sys.executable, "-m", "workbench"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (9, -9)])
def test_workers_end_with_the_command(number, status, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.py").write_text("import time\nprint('loading', flush=True)\ntime.sleep(60)")
    with subprocess.Popen([*COMMAND, "check", tmp_path], stderr=subprocess.PIPE) as command:
        assert command.stderr.readline().startswith(b"loading")
        workers = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(number)
        _, errors = command.communicate(timeout=30)  # every worker holds this pipe open
    assert workers and command.returncode == status and b"Traceback" not in errors


@pytest.mark.parametrize(("closed", "target", "status"), [([1], "poisson_gamma", 0), ([0, 1, 2], "no_such_model", 2)])
def test_closed_streams_leave_the_exit_status(closed, target, status):
    done = subprocess.run(
        [*COMMAND, "check", target], stderr=subprocess.PIPE, preexec_fn=lambda: [*map(os.close, closed)]
    )
    assert (done.returncode, done.stderr) == (status, b"")


@pytest.mark.parametrize(
    ("command", "endless"),
    [
        (["check"], "factorial(10**8)"),
        (["derive"], "(2 * Symbol('a')) ** 10**10"),
        (["explain", "--out", "m.tex"], "rf(Symbol('a'), 10**5)"),
        (["explain", "--out", "site"], "while True: pass"),
    ],
)
def test_the_timeout_covers_loading(command, endless, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(targets, "LEAST_FOR_LOADING", 0)
    (tmp_path / "m.py").write_text(f"from sympy import *\n{endless}\n")
    assert main([*command, "m.py", "--timeout", "0.3"]) == 2
    assert capsys.readouterr().err.startswith("workbench: m.py:2: loading took more than 0.3 processor seconds")
    assert signal.getitimer(signal.ITIMER_PROF) == (0, 0)
