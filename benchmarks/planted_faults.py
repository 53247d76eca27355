"""Faults planted in the kernel, one at a time: how many of the wrong verdicts does the second checker stop?

    python benchmarks/planted_faults.py --count 400 --log planted.jsonl

The trusted modules are rewritten as they are imported, so that each fault has a switch. An honest run over the
mutants notes which switches would have made a difference to which mutant; each fault is then run on those only.
A verdict is wrong if it contradicts the honest kernel's. A run resumes from its log.
The exit status is 1 if fewer than 95% of the wrong verdicts are stopped.
"""

import argparse
import ast
import json
import multiprocessing
import random
import signal
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

TRUSTED = ("workbench.kernel.", "workbench.rules.")
CHECKS = ("require", "identity", "differ", "agree", "lemma", "stays_in", "same_", "check", "is_")  # parts of names
CASES = ("layout", "size", "position", "place", "level", "name")  # the loops that a proof must finish
PATIENCE = 1.5  # seconds of processor time for one mutant
GOAL = 0.95


class Switches:
    """What the rewritten kernel calls. Each fault is named by its kind and its place."""

    planted = ""
    reached: set[str] = set()

    @classmethod
    def is_on(cls, fault: str) -> bool:
        cls.reached.add(fault)
        return fault == cls.planted

    @classmethod
    @contextmanager
    def forgiving(cls, fault: str) -> Iterator[None]:
        try:
            yield
        except sys.modules["workbench.kernel.failures"].Unable:
            if not cls.is_on(fault):
                raise

    @classmethod
    def skipping(cls, cases: Iterable[Any], place: str) -> list[Any]:
        found = list(cases)
        if found and cls.is_on(f"first case skipped, {place}"):
            return found[1:]
        return found[:-1] if len(found) > 1 and cls.is_on(f"last case skipped, {place}") else found

    @classmethod
    def entry(cls, entry: Any, place: str) -> Any:
        """An entry of the table of integrals, as it is looked up."""
        if cls.is_on(f"table entry doubled, {entry.title}"):
            return replace(entry, value=f"2*({entry.value})")
        for dropped in entry.conditions:
            if cls.is_on(f"table condition dropped, {entry.title}: {dropped} > 0"):
                return replace(entry, conditions=tuple(each for each in entry.conditions if each != dropped))
        return entry


class Planter(ast.NodeTransformer):
    def __init__(self, module: str) -> None:
        self.module = module.removeprefix("workbench.")

    def switch(self, method: str, node: ast.stmt | ast.expr, *arguments: ast.expr, kind: str = "") -> ast.expr:
        name = ast.Constant(f"{kind}{self.module}:{node.lineno}")
        return ast.Call(ast.Attribute(ast.Name("_switches", ast.Load()), method, ast.Load()), [*arguments, name], [])

    def visit_If(self, node: ast.If) -> ast.If:
        """`if bad: raise Unable(...)` loses its effect."""
        self.generic_visit(node)
        if isinstance(last := node.body[-1], ast.Raise) and ast.unparse(last).startswith("raise Unable"):
            is_off = ast.UnaryOp(ast.Not(), self.switch("is_on", node, kind="side condition dropped, "))
            node.body[-1] = ast.If(is_off, [last], [])
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        """A call that is made for its check alone may fail unnoticed."""
        self.generic_visit(node)
        if not isinstance(node.value, ast.Call) or not any(word in ast.unparse(node.value.func) for word in CHECKS):
            return node
        return ast.With([ast.withitem(self.switch("forgiving", node, kind="check ignored, "))], [node])

    def visit_For(self, node: ast.For) -> ast.For:
        self.generic_visit(node)
        if ast.unparse(node.target) in CASES and "normal_form" not in self.module:
            node.iter = self.switch("skipping", node, node.iter)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        return self.switch("entry", node, node) if ast.unparse(node.value) == "TABLE" else node


class Rewriting(SourceFileLoader):
    def get_code(self, name: str) -> CodeType:
        tree = Planter(name).visit(ast.parse(self.get_data(self.path)))
        return compile(ast.fix_missing_locations(tree), self.path, "exec")

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["_switches"] = Switches
        super().exec_module(module)

    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(TRUSTED) else None
        if spec:
            spec.loader = Rewriting(name, spec.origin)
        return spec


sys.meta_path.insert(0, Rewriting)
from soundness.mutation import hasty, model_files, mutant, true_model  # noqa: E402

from workbench.audit import recheck  # noqa: E402

Job = tuple[str, int]  # a fault, or "" for none, and the seed of a mutant
Row = dict[str, Any]


def decide(job: Job, files: list[Path]) -> Row:
    case = mutant(job[1], files)
    Switches.planted, Switches.reached = job[0], set()
    try:
        with warnings.catch_warnings(action="ignore"):
            theorem = hasty(case.spec, 0.1).decide(case.claim).theorem
    except Exception:  # a fault may well crash the kernel, which is no verdict
        theorem = None
    finally:
        Switches.planted = ""
    row = {"verdict": theorem.verdict if theorem else "unknown", "claim": case.claim}
    if not job[0]:
        return row | {"reached": sorted(Switches.reached)}
    return row | {"objects": bool(theorem and recheck(theorem.statement, theorem.finding).objection)}


def read(log: Path) -> dict[Job, Row]:
    return {(row["fault"], row["seed"]): row for row in map(json.loads, log.read_text().splitlines())}


def write(log: Path, job: Job, row: Row) -> None:
    with log.open("a") as file:
        print(json.dumps({"fault": job[0], "seed": job[1], **row}), file=file)


def run(jobs: list[Job], task: Callable[[Job], Row], log: Path) -> None:
    """In a process of their own, so that nothing which one fault has put into a cache outlives it."""

    def work(left: list[Job]) -> None:
        for job in left:
            signal.setitimer(signal.ITIMER_PROF, PATIENCE * (3 if job[0] else 1))  # ends this process
            write(log, job, task(job))

    while left := sorted(set(jobs) - set(read(log))):
        worker = multiprocessing.get_context("fork").Process(target=work, args=(left,))
        worker.start()
        worker.join()
        if worker.exitcode:
            write(log, min(set(jobs) - set(read(log))), {"verdict": "unknown", "reached": []})


def chosen(honest: dict[int, Row], most: int) -> dict[str, list[int]]:
    """For each fault, some of the decided mutants that reach it. Only a changed value is apt to undo a proof."""
    reaching = defaultdict(list)
    for seed, row in honest.items():
        for fault in row["reached"]:
            if row["verdict"] == "refuted" or (row["verdict"] == "proved" and "doubled" in fault):
                reaching[fault].append(seed)
    return {
        fault: random.Random(fault).sample(seeds, min(most, len(seeds))) for fault, seeds in sorted(reaching.items())
    }


def report(honest: dict[int, Row], planted: dict[Job, Row]) -> int:
    opposite = {"proved": "refuted", "refuted": "proved"}
    wrong = {job: row for job, row in planted.items() if opposite.get(row["verdict"]) == honest[job[1]]["verdict"]}
    for (fault, seed), row in wrong.items():
        if not row["objects"]:
            print(f"not stopped: {row['claim']} {row['verdict']} for mutant {seed}, by {fault}")
    faults = Counter(fault.partition(",")[0] for fault in {fault for fault, _ in planted})
    print(f"{'':26}faults  effective  wrong verdicts  stopped")
    for kind in [*sorted(faults), ""]:
        own = {job: row for job, row in wrong.items() if job[0].startswith(kind)}
        effective, stopped = len({fault for fault, _ in own}), sum(row["objects"] for row in own.values())
        print(f"{kind or 'all':26}{faults[kind] or faults.total():6}{effective:11}{len(own):16}{stopped:9}")
    print(f"{len(planted)} runs with a fault; the wrong verdicts are on {len({seed for _, seed in wrong})} mutants")
    return int(not wrong or stopped < GOAL * len(wrong))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=400, help="of mutants")
    parser.add_argument("--most", type=int, default=4, help="mutants for one fault")
    parser.add_argument("--log", type=Path, help="keep the results here, and resume from them")
    arguments = parser.parse_args()
    files = [path for path in model_files("tests/models/cases", "tests/models/systems", "proofs") if true_model(path)]
    with tempfile.TemporaryDirectory() as folder:
        log = arguments.log or Path(folder, "log")
        log.touch()
        run([("", seed) for seed in range(arguments.count)], lambda job: decide(job, files), log)
        honest = {seed: row for (fault, seed), row in read(log).items() if not fault and seed < arguments.count}
        by_fault = [[(fault, seed) for seed in seeds] for fault, seeds in chosen(honest, arguments.most).items()]
        for jobs in by_fault:
            run(jobs, lambda job: decide(job, files), log)
        rows = read(log)
        return report(honest, {job: rows[job] for jobs in by_fault for job in jobs})


if __name__ == "__main__":
    sys.exit(main())
