"""How many of the computed claims of the cases and the catalogue the second checker confirms, and at what cost.

    python benchmarks/confirmations.py [--thorough]

The exit status is 1 if it objects to any, or confirms fewer than 90%.
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from workbench import ModelError, check
from workbench.audit import recheck
from workbench.syntax.kinds import system_of

ROOT = Path(__file__).parents[1]
FOLDERS = ("proofs", "tests/models/cases", "tests/models/systems")
GOAL = 0.9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--thorough", action="store_true")
    thorough = parser.parse_args().thorough
    counts, seconds = Counter[str](), []
    for path in (path for folder in FOLDERS for path in sorted((ROOT / folder).glob("*.py"))):
        try:
            report = check(path)
        except ModelError:
            continue  # a case of a model that must be refused
        start = time.process_time()
        for obligation in (obligation for obligation in report.obligations if obligation.opinion):
            opinion, theorem = obligation.opinion, obligation.theorem
            if theorem:
                opinion = recheck(theorem.statement, theorem.finding, thorough)
            counts["objected to" if opinion.objection else "confirmed" if opinion.sizes else "not confirmed"] += 1
            is_trivial = not system_of(report.spec).indexed and obligation.id.endswith(("projective", "commutes"))
            counts["of those confirmed, about the identity projection"] += is_trivial and bool(opinion.sizes)
            if not opinion.sizes:
                print(path.stem, obligation.id, opinion.objection or opinion.reason, flush=True)
        seconds.append(time.process_time() - start)
    for outcome, count in counts.items():
        print(f"{count:6}  {outcome}")
    median, ninth = statistics.median(seconds), statistics.quantiles(seconds, n=10)[-1]
    print(f"{len(seconds):6}  models: median {median:.3f} s, ninth decile {ninth:.3f} s, most {max(seconds):.3f} s")
    claims = counts["confirmed"] + counts["not confirmed"] + counts["objected to"]
    return int(counts["objected to"] > 0 or counts["confirmed"] < GOAL * claims)


if __name__ == "__main__":
    sys.exit(main())
