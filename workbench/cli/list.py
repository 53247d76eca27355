"""`workbench list`."""

import ast
from argparse import Namespace

from workbench.language.loading import BUNDLED, BUNDLED_JOINTS, model_files


def run(arguments: Namespace) -> int:
    paths = [*model_files(BUNDLED), *model_files(BUNDLED_JOINTS)]
    width = max(len(path.stem) for path in paths)
    for path in paths:
        title = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        print(f"{path.stem:{width}}  {title.partition(chr(10))[0]}")
    return 0
