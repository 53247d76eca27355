"""Probes of every generated function in hard regions: python benchmarks/probes.py [--rounds N] [--seed S] [NAME...]

The models are the catalogue's, the cases' and the tests'. Each number that a module returns is compared with the
proved formulas in ball arithmetic, in regions and with seeds that the audit of `generate` does not use. The modules
are taken before that audit. The exit status is 1 if a number is wrong, or if 1% or more are refused.
"""

import argparse
import hashlib
import os
import pickle
import random
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from codegen.probed_models import MODELS, probes_of, spec_and_source  # noqa: E402

CACHE = Path(tempfile.gettempdir()) / "workbench-probes"
OUTCOMES = ["right", "wrong", "crashed", "refused", "beyond floats"]


@cache
def generator_digest():
    files = sorted(path for room in ("codegen", "algebra") for path in (ROOT / "workbench" / room).rglob("*.*"))
    texts = [path.read_bytes() for path in files if path.suffix != ".pyc" and path.parent.name != "verify"]
    return hashlib.sha256(b"".join(texts)).hexdigest()[:16]


def cached(name):
    path = CACHE / f"{generator_digest()}-{name.replace('/', '-')}.pickle"
    if not path.exists():
        CACHE.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(pickle.dumps(spec_and_source(name)))
    return pickle.loads(path.read_bytes())


def totals_of(counts):
    return {outcome: sum(count for (_, own), count in counts.items() if own == outcome) for outcome in OUTCOMES}


def share_refused(totals):
    """Of the probes whose answer a float can hold."""
    return totals["refused"] / max(sum(totals.values()) - totals["beyond floats"], 1)


def summary(counts, models, seconds):
    totals = totals_of(counts)
    faults = f"{totals['wrong']} wrong, {totals['crashed']} crashed, {share_refused(totals):.2%} refused"
    return f"{models} models, {counts.total()} probes in {seconds:.0f} s; {faults}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the models whose names contain one of these")
    parser.add_argument("--rounds", type=int, default=3, help="points in each region, for each model")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    counts, models, probing = Counter(), 0, 0.0
    for name in MODELS:
        if (arguments.names and not any(part in name for part in arguments.names)) or not (found := cached(name)):
            continue
        start, shown = time.process_time(), Counter()
        for probe in probes_of(*found, random.Random(f"{arguments.seed} {name}"), arguments.rounds):
            counts[probe.function, probe.outcome] += 1
            shown[probe.function, probe.outcome] += 1
            if probe.outcome not in ("right", "beyond floats") and shown[probe.function, probe.outcome] == 1:
                print(f"{probe.outcome}: {name}.{probe.function}: {probe.detail}", flush=True)
        models, probing = models + 1, probing + time.process_time() - start
        print(f"{name}: {shown.total()} probes. So far: {summary(counts, models, probing)}", file=sys.stderr)
    print("\n| Function | " + " | ".join(OUTCOMES) + " |\n|" + "---|" * (len(OUTCOMES) + 1))
    for function in sorted({function for function, _ in counts}):
        print(f"| {function} | " + " | ".join(str(counts[function, outcome]) for outcome in OUTCOMES) + " |")
    totals = totals_of(counts)
    print("| all | " + " | ".join(map(str, totals.values())) + " |")
    print("\n" + summary(counts, models, probing))
    return int(totals["wrong"] + totals["crashed"] > 0 or share_refused(totals) >= 0.01)


if __name__ == "__main__":
    sys.exit(main())
