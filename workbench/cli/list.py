"""`workbench list`."""

import ast
from argparse import Namespace

from workbench.language.loading import BUNDLED, model_files


def run(arguments: Namespace) -> int:
    paths = model_files(BUNDLED)
    width = max(len(path.stem) for path in paths)
    for path in paths:
        title = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        print(f"{path.stem:{width}}  {title.partition(chr(10))[0]}")
    return 0
