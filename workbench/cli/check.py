"""`workbench check`."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from workbench.cli import targets
from workbench.kernel.certificates import certify
from workbench.language.errors import ModelError
from workbench.prover.search import SECONDS
from workbench.report.terminal import report_text
from workbench.theory.checking import check
from workbench.theory.obligations import Report


def run(arguments: Namespace) -> int:
    paths, statuses, models = targets.files(arguments), set(), []
    if arguments.certificates:
        targets.distinct_names(paths)
        arguments.certificates.mkdir(parents=True, exist_ok=True)
    for path in paths:
        status, output = _check_file(path, arguments)
        statuses.add(status)
        if status == 2:
            print(f"workbench: {output}", file=sys.stderr)
        elif arguments.json:
            models.append(output)
        else:
            print(output, end="\n\n" if path != paths[-1] else "\n", flush=True)
    if arguments.json:
        print(json.dumps({"models": models}, indent=1))
    return next((status for status in (2, 1, 3) if status in statuses), 0)


def _check_file(path: Path, arguments: Namespace) -> tuple[int, Any]:
    try:
        with redirect_stdout(sys.stderr):  # a model file may print
            report = check(path, arguments.seconds or SECONDS)
    except ModelError as error:
        return 2, str(error)
    if arguments.certificates:
        _write_certificates(report, arguments.certificates)
    return report.exit_status, _summary(report) if arguments.json else report_text(report)


def _summary(report: Report) -> dict[str, Any]:
    obligations = [
        {"id": o.id, "verdict": o.verdict, "reason": o.reason, "remedies": [remedy.text for remedy in o.remedies]}
        for o in report
    ]
    return {"name": report.name, "title": report.title, "hash": report.spec.digest, "obligations": obligations}


def _write_certificates(report: Report, folder: Path) -> None:
    theorems = {o.id: o.theorem for o in report if o.theorem}
    theorems |= {f"{o.id}.remedy{k + 1}": r.theorem for o in report for k, r in enumerate(o.remedies)}
    for label, theorem in theorems.items():
        path = folder / f"{report.name}.{label}.json"
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(certify(theorem, report.name)) + "\n", encoding="utf-8")
        draft.replace(path)
