"""Saved state: a zip of NumPy arrays with a JSON header, and no pickle."""

import json
import lzma
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.files import written_atomically
from workbench.runtime.modules import Generated

VERSION = 1
_HEADER = "header"
# What zipfile, its decompressors, NumPy and json raise on damaged bytes.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    EOFError,
    RuntimeError,
    KeyError,
    ValueError,
    TypeError,
)


def save(path: str | Path, model: Generated, kind: str, state: dict[str, Any]) -> None:
    """`state` is made of dicts, lists, arrays and what JSON holds."""
    arrays: dict[str, np.ndarray] = {}

    def reference(array: ArrayLike) -> dict[str, str]:
        arrays[key := f"array{len(arrays)}"] = np.asarray(array)
        return {"$": key}

    header = {"version": VERSION, "kind": kind, "model": model.name, "digest": model.identity, "state": state}
    text = json.dumps(header, default=reference)
    with written_atomically(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_HEADER, text)
        for key, array in arrays.items():
            with archive.open(key, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(path: str | Path, model: Generated, *kinds: str) -> dict[str, Any]:
    """The state that `save` wrote, if the file is whole and holds such a kind of object for this model."""
    with open(path, "rb") as file:
        try:
            header = _header(zipfile.ZipFile(file))
            version, found, name, digest = (header[key] for key in ("version", "kind", "model", "digest"))
        except _DAMAGE as error:
            raise ValueError(f"{path} is truncated or damaged, or was not saved by the workbench ({error})") from None
    if version != VERSION:
        raise ValueError(f"{path} has format version {version}; this workbench reads version {VERSION}")
    if digest != model.identity:
        raise ValueError(
            f"{path} belongs to another model ({name}, {digest[:8]}), not {model.name}, {model.identity[:8]}"
        )
    if found not in kinds:
        raise ValueError(f"{path} holds a {found}, not a {kinds[0]}")
    return header["state"]


def _header(archive: zipfile.ZipFile) -> dict[str, Any]:
    """The header, with each reference to an array replaced by the array."""

    def resolve(entry: dict[str, str]) -> object:
        return np.load(archive.open(entry["$"]), allow_pickle=False) if "$" in entry else entry

    if archive.testzip():
        raise zipfile.BadZipFile("a checksum is wrong")
    return json.loads(archive.read(_HEADER), object_hook=resolve)
