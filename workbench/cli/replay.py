"""`workbench replay`."""

import json
from argparse import Namespace
from pathlib import Path

from workbench.kernel.certificates import CertificateError, replay
from workbench.kernel.failures import OutOfTime, time_limit
from workbench.report.stating import printable, statement_lines
from workbench.syntax.errors import ModelError

SECONDS = 120


def run(arguments: Namespace) -> int:
    paths = [path for name in arguments.files for path in _certificates(name)]
    failed = [path for path in paths if not _holds(path)]
    return 1 if failed else 0


def _certificates(name: Path) -> list[Path]:
    paths = sorted(name.glob("*.json")) if name.is_dir() else [name] if name.exists() else []
    if not paths:
        raise ModelError(f"{name}: {'the folder has no certificates' if name.is_dir() else 'no such file or folder'}")
    return paths


def _holds(path: Path) -> bool:
    try:
        with time_limit(SECONDS):
            theorem = replay(json.loads(path.read_bytes()))
    except (ValueError, RecursionError, OutOfTime) as error:
        cause = f"took more than {SECONDS} seconds" if isinstance(error, OutOfTime) else error
        print(f"{path}: FAILS: {'' if isinstance(error, CertificateError | OutOfTime) else 'not JSON: '}{cause}")
        return False
    hashes = f"for the model {theorem.spec.digest[:12]} (statement {theorem.statement.digest[:12]})"
    lines = [*statement_lines(theorem.statement, theorem.finding), *(f"cited: {each}" for each in theorem.citations)]
    lines += [f"further rules: {', '.join(theorem.packs)}"] if theorem.packs else []
    print(f"{path}: holds: {theorem.claim} is {theorem.verdict} {hashes}")
    print(*(f"  {printable(line)}" for line in lines), sep="\n")
    return True
