"""The long soundness run: each verdict on a mutant of a true model, against the second checker.

    python benchmarks/mutants.py --count 5000 --log mutants.jsonl

A run resumes from its log. `--further` keeps to the further systems, and `--show SEED` prints one mutant. `--joint`
takes the joint models instead, and judges them by the thorough second checker.
The exit status is 1 if a verdict disagrees with the numbers, a certificate (one in four is tried) does not replay, or
the prover raises.
"""

import argparse
import json
import multiprocessing
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from workbench.kernel.certificates import certify, replay

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from soundness.by_numbers import agrees  # noqa: E402
from soundness.joint_mutation import JointMutant, joint_mutant, true_joint_model  # noqa: E402
from soundness.mutation import Mutant, hasty, is_further, model_files, mutant, true_model  # noqa: E402

FOLDERS = ("tests/models/cases", "tests/models/systems", "proofs")
JOINT_FOLDERS = ("tests/models/joint",)
REPLAY_EVERY = 4
PATIENCE = 4.0  # seconds of processor time for one mutant
FAULTS = ("disagrees", "raises")
Case = Mutant | JointMutant
Maker = Callable[[int], Case]  # from a seed


def judge(case: Case, seconds: float, replayed: bool) -> dict[str, str]:
    is_joint = isinstance(case, JointMutant)
    try:
        theorem = case.decided(seconds) if is_joint else hasty(case.spec, seconds).decide(case.claim).theorem
        if theorem and replayed:
            replay(json.loads(json.dumps(certify(theorem, case.source))))
    except Exception:
        return {"verdict": "none", "check": "raises", "error": traceback.format_exc(limit=-3)}
    if theorem is None:
        return {"verdict": "unknown", "check": "-"}
    check = {True: "agrees", False: "disagrees", None: "not confirmed"}[agrees(theorem, thorough=is_joint)]
    return {"verdict": theorem.verdict, "check": check}


def read(log: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in log.read_text().splitlines()]


def write(log: Path, seed: int, case: Case, found: dict[str, str], seconds: float) -> None:
    row = {"seed": seed, "source": case.source, "change": case.change, "claim": case.claim, **found, "seconds": seconds}
    with log.open("a") as file:
        print(json.dumps(row), file=file)


def work(seeds: range, make: Maker, log: Path, seconds: float) -> None:
    for seed in seeds:
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)  # ends this process, even within a call to FLINT
        case, start = make(seed), time.process_time()
        write(log, seed, case, judge(case, seconds, seed % REPLAY_EVERY == 0), round(time.process_time() - start, 3))


def run(count: int, make: Maker, log: Path, seconds: float) -> list[dict[str, Any]]:
    """One worker at a time, replaced when a mutant outlasts its patience."""
    log.touch()
    while len(rows := read(log)) < count:
        worker = multiprocessing.get_context("fork").Process(
            target=work, args=(range(len(rows), count), make, log, seconds)
        )
        worker.start()
        worker.join()
        if worker.exitcode:
            seed, check = len(read(log)), "overran" if worker.exitcode == -signal.SIGPROF else "raises"
            write(log, seed, make(seed), {"verdict": "none", "check": check}, PATIENCE)
    return rows


def report(rows: list[dict[str, Any]]) -> int:
    faults = [row for row in rows if row["check"] in FAULTS]
    for row in faults:
        print(*row.values())
    for (verdict, check), count in sorted(Counter((row["verdict"], row["check"]) for row in rows).items()):
        print(f"{count:6}  {verdict:8} {check}")
    sources, seconds = {row["source"] for row in rows}, sum(row["seconds"] for row in rows)
    print(f"{len(rows):6}  mutants of {len(sources)} models, in {seconds:.0f} s of processor time")
    return int(bool(faults))


def _of_pairs(further: bool) -> Maker:
    files = [path for path in model_files(*FOLDERS) if (spec := true_model(path)) and is_further(spec) >= further]
    return partial(mutant, paths=files)


def _of_joint_models() -> Maker:
    """They are loaded here, so that no worker loads them again."""
    return partial(joint_mutant, paths=[path for path in model_files(*JOINT_FOLDERS) if true_joint_model(path)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--log", type=Path, help="keep the results here, and resume from them")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each stage of the search")
    parser.add_argument("--show", type=int, metavar="SEED")
    parser.add_argument("--further", action="store_true")
    parser.add_argument("--joint", action="store_true")
    arguments = parser.parse_args()
    make = _of_joint_models() if arguments.joint else _of_pairs(arguments.further)
    if arguments.show is None:
        with tempfile.TemporaryDirectory() as folder:
            return report(run(arguments.count, make, arguments.log or Path(folder, "log"), arguments.seconds))
    case = make(arguments.show)
    print(case, judge(case, arguments.seconds, True), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
