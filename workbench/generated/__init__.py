"""The bundled models as NumPy modules: `from workbench.generated import cayley`."""

from pathlib import Path

NOTES = "without_module"  # the folder, beside the modules, that says why the other models have none
_CHECKOUT = Path(__file__).parents[2]
if (_CHECKOUT / "proofs").is_dir() and not (Path(__file__).parents[1] / "proofs").is_dir():
    __path__.append(str(_CHECKOUT / "generated"))  # a wheel has the modules in this folder


def why_no_module(name: str) -> str:
    """Why a bundled model has no module, or "" if it has one or is not bundled."""
    folders = __path__ if name.isidentifier() else []
    if any(Path(folder, f"{name}.py").is_file() for folder in folders):
        return ""
    notes = (Path(folder, NOTES, f"{name}.txt") for folder in folders)
    return next((note.read_text(encoding="utf-8").strip() for note in notes if note.is_file()), "")
