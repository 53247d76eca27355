"""`workbench replay`."""

import json
from argparse import Namespace
from pathlib import Path

from workbench.kernel.certificates import CertificateError, replay
from workbench.kernel.errors import OutOfTime, time_limit

SECONDS = 120


def run(arguments: Namespace) -> int:
    paths = [
        path
        for name in arguments.files
        for path in (sorted(name.glob("*.json")) or [name] if name.is_dir() else [name])
    ]
    return 0 if all([_holds(path) for path in paths]) else 1  # noqa: C419 (report every file)


def _holds(path: Path) -> bool:
    try:
        with time_limit(SECONDS):
            theorem = replay(json.loads(path.read_bytes()))
    except (ValueError, RecursionError, OutOfTime) as error:
        cause = f"took more than {SECONDS} seconds" if isinstance(error, OutOfTime) else error
        print(f"{path}: FAILS: {'' if isinstance(error, CertificateError | OutOfTime) else 'not JSON: '}{cause}")
        return False
    print(f"{path}: holds: {theorem.claim} is {theorem.verdict} for the model {theorem.spec.digest[:12]}")
    return True
