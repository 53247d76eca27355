"""From a proved model to a module that needs only NumPy and SciPy."""

from pathlib import Path

from workbench.codegen.module import MARK, module_source
from workbench.language.errors import ModelError
from workbench.language.models import Checkable, Model
from workbench.runtime.files import written_atomically

__all__ = ["generate", "module_source", "source"]
_OPEN = ("bounded", "unknown")  # which of the two a search ends in can depend on the machine, and the bytes must not


def source(model: Checkable) -> str:
    """The text of a model's module. A model whose `update.conjugate` is not proved is refused, with the reason."""
    from workbench import check, derive

    if not isinstance(model, Model):
        raise ModelError(f"{model.name}: a bare Family has no update to generate; make it the likelihood of a Model")
    report = check(model)
    claim = report["update.conjugate"]
    if claim.verdict != "proved":
        raise ModelError(
            f"{model.name}: no code is generated, since update.conjugate is {claim.verdict}: {claim.reason}"
        )
    verdicts = {str(obligation.id): str(obligation.verdict) for obligation in report}
    claims = {claim: "open" if verdict in _OPEN else verdict for claim, verdict in verdicts.items()}
    return module_source(derive(model).spec, model.name, model.title, claims)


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
