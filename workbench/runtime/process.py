"""What all processes share: the projective limit of a model, given by functions, with the raw data it has seen."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from workbench.runtime import storage
from workbench.runtime.modules import Generated, ModelLike
from workbench.runtime.posterior import Immutable, Posterior, Summaries

Batch = dict[str, Any]  # what one call of `update` brought, as arrays that can be saved


class Process(Immutable):
    """A subclass says which `systems` it serves, turns raw data into batches, and gives the marginal `at` an index."""

    systems: ClassVar[tuple[str, ...]]
    coarsens: ClassVar[bool] = False  # whether `at` loses detail of the data, which then must not matter
    of_atoms: ClassVar[bool] = False
    model: Generated
    functions: dict[str, Any]
    batches: tuple[Batch, ...]

    def __init__(self, model: ModelLike, /, **functions: Any) -> None:
        generated = Generated(model)
        if generated.system not in self.systems:
            own = f"a {type(self).__name__} is for {self.systems[0]}"
            raise ValueError(f"{generated.name} lives on {generated.system}; {own}")
        generated.require_atoms(self.of_atoms)
        generated.require("a process", "likelihood.projective", "prior.projective")
        generated.require("a posterior at an index chosen afterwards", *["update.projective"] * self.coarsens)
        generated.accept(functions, ("hyperparameter", "known"), generated.having("hyperparameter"))
        if len(generated.having("observed")) > 1:
            raise ValueError(f"{generated.name} observes several variables at once, which a process does not take")
        for name, given in functions.items():
            if generated.variables[name].get("additive") and isinstance(given, int | float | np.number):
                raise TypeError(f"{name} adds up over blocks, so it is a Measure, not a number")
        vars(self).update(model=generated, functions=functions, batches=())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.model.name} after {self.n:g} observations>"

    @property
    def observed(self) -> dict[str, Any]:
        return self.model.variables[self.model.having("observed")[0]]

    @property
    def n(self) -> float:
        """The total weight of the observations."""
        return float(sum(batch["weights"].sum() for batch in self.batches))

    def _values(self, index: Any, size: int, found: dict[str, Any] | None = None) -> dict[str, Any]:
        """Each given variable at an index, unless it has been `found`. A number stands for itself."""
        values = dict(found or {})
        for name, given in self.functions.items():
            if name in values:
                continue
            variable = self.model.variables[name]
            constant = variable["shape"] == "scalar" or isinstance(given, int | float | np.number)
            values[name] = given if constant else self._evaluate(name, given, index)
        return values | {self.model.options["size"]: size}

    def _evaluate(self, name: str, given: Any, index: Any) -> Any:
        variable = self.model.variables[name]
        if not callable(given):
            raise TypeError(f"{name} must be a function of the coordinates, or one number")
        return given(index, index) if variable["shape"] == "matrix" else given(index[variable["start"] - 1 :])

    def _prior(self, index: Any, size: int) -> Posterior:
        return Posterior(self.model, **self._values(index, size))

    def _updated(self, posterior: Posterior, rows: Any, weights: Any, known: dict[str, Any] | None = None) -> Posterior:
        return posterior.update(rows, **(known or {}), **{self.model.options["weights"]: weights})

    def _add(self, batch: Batch) -> Self:
        """The process with one more batch. A subclass checks the batch here, so that `load` checks it too."""
        return self._with(batches=(*self.batches, batch))

    def _context(self) -> Any:
        """What else gives the saved batches their meaning."""

    def save(self, path: str | Path) -> None:
        """Save the observations. The functions that give the prior are code, and are not saved."""
        storage.save(path, self.model, type(self).__name__, {"batches": self.batches, "context": self._context()})

    def load(self, path: str | Path) -> Self:
        """This process after the observations in a saved file."""
        state, process = storage.load(path, self.model, type(self).__name__), self
        if state["context"] != self._context():
            raise ValueError(f"{path} was saved about {state['context']}, and this process is about {self._context()}")
        for batch in state["batches"]:
            process = process._add(batch)
        return process


class Stitched(Summaries):
    """Independent coordinates that have seen different data, so that no one index of the family describes them.

    Each part is (positions here, a posterior, the positions of those coordinates in it), all from 0.
    """

    parts: list[tuple[np.ndarray, Posterior, np.ndarray]]
    size: int

    def __init__(self, parts: list[tuple[np.ndarray, Posterior, np.ndarray]]) -> None:
        vars(self).update(parts=parts, size=sum(len(part[0]) for part in parts))

    def __repr__(self) -> str:
        return f"<Posterior of {self.size} independent coordinates: {self.hyperparameters}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"text/plain": repr(self)}

    @property
    def hyperparameters(self) -> Any:
        """As a posterior's, but with a value of each scalar for every coordinate."""
        return self._joined([posterior.hyperparameters for _, posterior, _ in self.parts])

    def _ask(self, function: str, *arguments: Any, **options: Any) -> Any:
        return self._joined([posterior._ask(function, *arguments, **options) for _, posterior, _ in self.parts])

    def _joined(self, answers: list[Any]) -> Any:
        variables, joined = self.parts[0][1].model.variables, []
        for name, values in zip(answers[0]._fields, zip(*answers, strict=True), strict=True):
            skipped = variables[name]["start"] - 1
            whole = np.empty((*np.shape(values[0])[:-1], max(self.size - skipped, 0)))
            for (here, _, there), value in zip(self.parts, values, strict=True):
                kept = here >= skipped
                whole[..., here[kept] - skipped] = value[..., there[kept] - skipped] if np.ndim(value) else value
            joined.append(whole)
        return answers[0]._make(joined)
