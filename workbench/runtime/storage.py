"""Saved state: a zip of NumPy arrays with a JSON header, and no pickle."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from workbench.files import written_atomically
from workbench.runtime.modules import Generated

VERSION = 1
_HEADER = "header"


def save(path: str | Path, model: Generated, kind: str, state: dict[str, Any]) -> None:
    """`state` is made of dicts, lists, arrays and what JSON holds."""
    arrays: dict[str, Any] = {}

    def reference(array: Any) -> dict[str, str]:
        arrays[key := f"array{len(arrays)}"] = np.asarray(array)
        return {"$": key}

    header = {"version": VERSION, "kind": kind, "model": model.name, "digest": model.identity, "state": state}
    text = json.dumps(header, default=reference)
    with written_atomically(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_HEADER, text)
        for key, array in arrays.items():
            with archive.open(key, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(path: str | Path, model: Generated, kind: str) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:

            def resolve(entry: dict[str, Any]) -> Any:
                return np.load(archive.open(entry["$"]), allow_pickle=False) if "$" in entry else entry

            if archive.testzip():
                raise zipfile.BadZipFile("a checksum is wrong")
            header = json.loads(archive.read(_HEADER), object_hook=resolve)
            version, found, name, digest = (header[key] for key in ("version", "kind", "model", "digest"))
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, TypeError, NotImplementedError) as error:
        raise ValueError(f"{path} is truncated or damaged, or was not saved by the workbench ({error})") from None
    if version != VERSION:
        raise ValueError(f"{path} has format version {version}; this workbench reads version {VERSION}")
    if digest != model.identity:
        raise ValueError(
            f"{path} belongs to another model ({name}, {digest[:8]}), not {model.name}, {model.identity[:8]}"
        )
    if found != kind:
        raise ValueError(f"{path} holds a {found}, not a {kind}")
    return header["state"]
