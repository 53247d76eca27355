"""Pictures, drawn with matplotlib, which loads only for a format that has them."""

from importlib import import_module
from typing import Any

from workbench.report.document import Paragraph, Picture

OBSERVATIONS = 20  # that are simulated for a picture of a posterior
CORRELATION = 0.8  # between neighbouring coordinates, in a matrix that such a picture needs


def picture(caption: Paragraph, kind: str, *arguments: Any, diagram: Any = None) -> Picture:
    """`kind` names a module here, whose `draw` takes the arguments."""
    return Picture(caption, lambda: import_module(f"{__name__}.{kind}").draw(*arguments), diagram)
