"""From a proved model to a module that needs only NumPy and SciPy."""

from functools import lru_cache
from pathlib import Path

from workbench.codegen.emit.assembly import MARK, module_source
from workbench.codegen.lower.array_layouts import uncoded
from workbench.files import written_atomically
from workbench.language.models import Checkable, Model
from workbench.syntax.errors import ModelError
from workbench.theory.checking import check
from workbench.theory.derivation import derive

__all__ = ["generate", "module_source", "obstacle", "source"]
_OPEN = ("bounded", "unknown")  # which of the two a search ends in can depend on the machine, and the bytes must not
_checked = lru_cache(maxsize=1)(check)


def obstacle(model: Checkable) -> str:
    """Why a model gets no module, or "" if it gets one."""
    if not isinstance(model, Model):
        return "a bare Family has no update; make it the likelihood of a Model"
    if reason := uncoded(model.spec):
        return reason
    claim = _checked(model)["update.conjugate"]
    return "" if claim.verdict == "proved" else f"update.conjugate is {claim.verdict}: {claim.reason}"


def source(model: Checkable) -> str:
    """The text of a model's module. A model whose `update.conjugate` is not proved is refused, with the reason."""
    if reason := obstacle(model):
        raise ModelError(f"{model.name}: no code is generated, since {reason}")
    verdicts = {str(obligation.id): str(obligation.verdict) for obligation in _checked(model)}
    claims = {claim: "open" if verdict in _OPEN else verdict for claim, verdict in verdicts.items()}
    return module_source(derive(model).spec, model.name, model.title, claims, model.spec)


def generate(model: Checkable, out_dir: str | Path) -> Path:
    """Write `out_dir/<name>.py`. Only a file that an earlier call wrote is replaced."""
    path = Path(out_dir) / f"{model.name}.py"
    if path.exists() and not (path.is_file() and path.read_bytes().startswith(MARK.encode())):
        raise ModelError(f"{path} exists and was not written by `workbench generate`; choose another folder")
    text = source(model)
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_atomically(path) as file:
        file.write(text.encode())
    return path
