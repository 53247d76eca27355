"""The bundled models as NumPy modules: `from workbench.generated import cayley`."""

from pathlib import Path

_CHECKOUT = Path(__file__).parents[2]
if (_CHECKOUT / "proofs").is_dir() and not (Path(__file__).parents[1] / "proofs").is_dir():
    __path__.append(str(_CHECKOUT / "generated"))  # a wheel has the modules in this folder
