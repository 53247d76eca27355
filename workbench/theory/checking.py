"""Deciding every obligation of a model."""

from pathlib import Path

from workbench.language.errors import ModelError
from workbench.language.models import Checkable
from workbench.prover.search import SECONDS
from workbench.theory.obligations import Report
from workbench.theory.study import study


def check(model: Checkable | str | Path, seconds: float = SECONDS) -> Report:
    """`seconds` limits the processor time of each stage of the search, for each claim."""
    work = study(model, seconds)
    model = work.model
    report = Report(model.name, model.title, work.prover.spec, work.obligations(), model.refutes)
    for claim in set(model.refutes) - {obligation.id for obligation in report}:
        raise ModelError(f"{model.name}: `refutes` names {claim!r}, which is no claim of this model")
    return report
