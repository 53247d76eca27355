"""What the second routes add to each command: python benchmarks/second_routes.py [OTHER]

The second routes are the replay of each proof, the second checker, and the audit of a module. OTHER is the `workbench`
program of another release, which then runs side by side. Figures are the best CPU time of five whole processes.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

from hand_checks import check_by_hand

COMMANDS = [
    "check gamma_poisson --certificates proved",
    "check dirichlet_process",
    "check cayley",
    "derive gamma_poisson",
    "explain gamma_poisson --out page.html",
    "generate gamma_poisson",
    "replay proved",
    "list",
]
# This runs a command, and prints the time within the functions that begin a second route.
TIMED = """
import sys, time
from workbench.cli.main import main

ROUTES = {
    "workbench.kernel.theorems": "recheck",
    "workbench.audit.rechecking": "recheck",
    "workbench.codegen.verify.module_audit": "faults",
}
spent = 0.0

def timed(function):
    def call(*arguments):
        global spent
        start = time.process_time()
        try:
            return function(*arguments)
        finally:
            spent += time.process_time() - start
    return call

def load_and_time(loader, module, load=type(sys.modules["workbench"].__loader__).exec_module):
    load(loader, module)
    if name := ROUTES.get(module.__name__):
        setattr(module, name, timed(getattr(module, name)))

type(sys.modules["workbench"].__loader__).exec_module = load_and_time
status = main()
print(spent)
sys.exit(status)
"""


def run(command, folder):
    """The CPU time of a process, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def main():
    other = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    print("| Command | Other release | This one | Of which, second routes |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as own_folder, tempfile.TemporaryDirectory() as other_folder:
        for line in COMMANDS:
            ours, theirs = [], []
            for _ in range(5):
                seconds, output = run([sys.executable, "-c", TIMED, *line.split()], own_folder)
                ours.append((seconds, float(output.split()[-1])))
                theirs += [run([other, *line.split()], other_folder)[0]] if other else []
            whole, routes = min(ours)
            earlier = f"{min(theirs):.2f} s" if other else ""
            print(f"| `{line}` | {earlier} | {whole:.2f} s | {routes:.2f} s |", flush=True)
        libraries = min(run([sys.executable, "-c", "import scipy.stats"], own_folder)[0] for _ in range(5))
    by_hand = min(timeit.repeat(check_by_hand, timer=time.process_time, number=1, repeat=5))
    print(f"\nA second check of gamma_poisson by hand: {by_hand:.3f} s")
    print(f"Importing NumPy and scipy.stats, without which no module can be audited: {libraries:.2f} s")


if __name__ == "__main__":
    main()
