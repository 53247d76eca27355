"""For a researcher's own test suite: each claim of a model as a pytest test.

from workbench.testing import claim_tests

test_my_models = claim_tests("models/", "drafts/new_process.py")
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from workbench.finding import model_files
from workbench.language.models import Checkable
from workbench.prover.search import SECONDS
from workbench.report.terminal import claim_text
from workbench.syntax.errors import ModelError
from workbench.theory.checking import check
from workbench.theory.obligations import Obligation, Report


def claim_tests(
    *targets: Checkable | str | Path, undecided: str = "fail", seconds: float = SECONDS
) -> Callable[..., None]:
    """A test function, to be given a name that starts with `test`. The models are checked as pytest collects it.

    A claim passes if it is proved, or refuted as the model's `refutes` says. One that is inapplicable is skipped.
    `undecided` is "fail", "xfail" or "skip", for a claim that is bounded or unknown.
    """
    if undecided not in ("fail", "xfail", "skip"):
        raise ValueError(f'undecided is {undecided!r}, but must be "fail", "xfail" or "skip"')
    if not targets:
        raise ValueError("name a model, a model file or a folder of them")

    @pytest.mark.parametrize("outcome", [case for target in targets for case in _cases(target, undecided, seconds)])
    def test_claim(outcome: Callable[[], None]) -> None:
        __tracebackhide__ = True
        outcome()

    return test_claim


def _cases(target: Checkable | str | Path, undecided: str, seconds: float) -> Iterator[Any]:
    """A bad model fails one test, and leaves the others to run."""
    for model in [target] if isinstance(target, Checkable) else model_files(target):
        try:
            report = check(model, seconds)
        except ModelError as error:
            yield pytest.param(
                partial(pytest.fail, str(error), pytrace=False),
                id=model.stem if isinstance(model, Path) else model.name,
            )
            continue
        for obligation in report:
            yield pytest.param(partial(_judge, report, obligation, undecided), id=f"{report.name}-{obligation.id}")


def _judge(report: Report, obligation: Obligation, undecided: str) -> None:
    if report.surprises(obligation):
        problem = claim_text(report, obligation) if obligation.verdict == "refuted" else ""
        pytest.fail(problem or f"{obligation.id} is proved, but `refutes` lists it", pytrace=False)
    if obligation.verdict == "inapplicable":
        pytest.skip(obligation.reason)
    if obligation.verdict in ("bounded", "unknown"):
        words = claim_text(report, obligation) or obligation.reason
        {"fail": partial(pytest.fail, pytrace=False), "xfail": pytest.xfail, "skip": pytest.skip}[undecided](words)  # type: ignore[operator]
