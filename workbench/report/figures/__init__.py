"""Pictures, drawn with matplotlib, which loads only for a format that has them."""

from importlib import import_module
from typing import Any

from workbench.report.document import Paragraph, Picture


def picture(caption: Paragraph, kind: str, *arguments: Any, diagram: Any = None) -> Picture:
    """`kind` names a module here, whose `draw` takes the arguments."""
    return Picture(caption, lambda: import_module(f"{__name__}.{kind}").draw(*arguments), diagram)
