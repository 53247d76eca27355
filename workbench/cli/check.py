"""`workbench check`."""

import glob
import json
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.cli import targets
from workbench.cli.notices import BAD_USAGE
from workbench.cli.parallel import each_file
from workbench.files import write_text
from workbench.kernel.certificates import FORMAT, certify
from workbench.report.terminal import report_text
from workbench.syntax.errors import ModelError
from workbench.theory.checking import check, check_only
from workbench.theory.obligations import Report


def run(arguments: Namespace) -> int:
    paths, statuses, models = targets.files(arguments), set(), list[Any]()
    if arguments.certificates:
        targets.check_folder(arguments.certificates, paths)
    for result in each_file(partial(_check_file, arguments), paths):
        statuses.add(result[0] if result else BAD_USAGE)
        if result and not arguments.json:
            print("\n" * bool(models) + result[1], flush=True)
        models += [result[1]] if result else []
    if arguments.json:
        print(json.dumps({"models": models}, indent=1))
    return next((status for status in (BAD_USAGE, 1, 3) if status in statuses), 0)


def _check_file(arguments: Namespace, path: Path) -> tuple[int, Any]:
    model, effort = targets.loaded(arguments, path), (targets.seconds(arguments), arguments.thorough)
    report = check_only(model, arguments.only, *effort) if arguments.only else check(model, *effort)
    if arguments.certificates:
        _write_certificates(report, arguments.certificates, whole=not arguments.only)
    if arguments.explain:
        return report.exit_status, _explanation(report, arguments.explain, arguments.scripts)
    if arguments.json:
        from workbench.report.summary import summary

        return report.exit_status, summary(report)
    return report.exit_status, report_text(report, arguments.scripts)


def _explanation(report: Report, claim: str, scripts: bool) -> str:
    from workbench.report.lessons.pages import derivations
    from workbench.report.symbol_notes import explained, glossary
    from workbench.report.writers.plain import plain

    try:
        support = report.support(claim)
    except KeyError as error:
        raise ModelError(f"{report.name}: {error.args[0]}") from None
    blocks = explained(derivations(report, support), glossary(report.spec, variables=False))
    return plain(blocks, scripts=scripts)


def _write_certificates(report: Report, folder: Path, whole: bool) -> None:
    """Certificates that an earlier run wrote for a model of this name are removed, unless they are written again.

    If the report is not the `whole` model's, those of the claims that it lacks are kept.
    """
    theorems = {o.id: o.theorem for o in report if o.theorem}
    theorems |= {f"{o.id}.remedy{k + 1}": r.theorem for o in report for k, r in enumerate(o.remedies)}
    current = {folder / f"{report.name}.{label}.json": theorem for label, theorem in theorems.items()}
    for path, theorem in current.items():
        write_text(path, json.dumps(certify(theorem, report.name)) + "\n")
    for path in set(folder.glob(f"{glob.escape(report.name)}.*.json")) - set(current):
        was_checked = whole or any(path.name.startswith(f"{report.name}.{o.id}.") for o in report)
        if was_checked and _is_certificate_of(path, report.name):
            path.unlink()


def _is_certificate_of(path: Path, name: str) -> bool:
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(stored, dict) and (stored.get("format"), stored.get("name")) == (FORMAT, name)
