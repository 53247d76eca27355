"""Models by name: a bundled one, or "cases/name". Each is loaded, checked and explained once, for all the tests."""

from functools import cached_property
from pathlib import Path

import workbench
from workbench.report.lessons.pages import lesson
from workbench.report.writers.plain import plain

MODELS = Path(__file__).parents[1] / "models"
_KEPT = {}


class Example:
    def __init__(self, name):
        self.model = workbench.load(MODELS / f"{name}.py" if "/" in name else name)
        self.spec = self.model.spec

    @cached_property
    def report(self):
        return workbench.check(self.model)

    @cached_property
    def derivation(self):
        return workbench.derive(self.model)

    @cached_property
    def document(self):
        return lesson(self.report, self.derivation)

    @property
    def words(self):
        """Its page as one line of text."""
        return " ".join(plain(self.document.blocks, scripts=False).split())


def example(name, keep=True):
    """Without `keep`, one that no test has asked for yet is forgotten afterwards."""
    found = _KEPT.get(name) or Example(name)
    return _KEPT.setdefault(name, found) if keep else found
