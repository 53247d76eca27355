"""The one hook through which objects of any room are shown in a notebook."""

from importlib import import_module


class Displayed:
    """A base class for what Jupyter should typeset. Nothing of the reports loads until a notebook asks."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return import_module("workbench.report.notebook").mimebundle(self)
