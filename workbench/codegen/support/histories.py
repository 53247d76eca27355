"""The check of survival histories, whose errors speak of subjects and steps."""

import numpy as np

from workbench.codegen.support.inputs import Array


def _require_histories(name: str, alive: Array, watched: Array, first: int, variable: str) -> None:
    """Refuse a return from the dead, and a death in a step that was not watched."""
    before = np.concatenate([np.ones_like(alive[:, :1]), alive[:, :-1]], 1)
    revived, unseen = (before == 0) & (alive == 1), (before == 1) & (alive == 0) & (watched == 0)
    for row, column in np.argwhere(revived | unseen)[:1]:
        entry = f"{name}[{first + row}, {column}] is {alive[row, column]:g}, but subject {first + row}"
        if revived[row, column]:
            raise ValueError(f"{entry} died at step {(alive[row] == 0).argmax() + 1}, so `{variable}` must stay 0")
        raise ValueError(f"{entry} is censored at step {column + 1}, so `{variable}` must stay 1")
