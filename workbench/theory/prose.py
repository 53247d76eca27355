"""Sentences that carry their formulas, so that each kind of report can typeset them in its own way.

A `Prose` is also a string: the same sentence with the formulas as SymPy prints them, for JSON and for programs.
"""

from dataclasses import dataclass

from workbench.language.rendering import Renderer
from workbench.syntax.spec import LEFT, RIGHT, Spec
from workbench.syntax.statements import Pullback, Update
from workbench.syntax.terms import Term, names


@dataclass(frozen=True)
class Math:
    """A formula in a model's variables, or a chain of them with a sign such as "=" or "<" between each two."""

    spec: Spec
    chain: tuple[Term | str, ...]

    def __str__(self) -> str:
        show = Renderer(self.spec)
        return " ".join(part if isinstance(part, str) else str(show(part)) for part in self.chain)


@dataclass(frozen=True)
class Rules:
    """An update: the new value of each hyperparameter that changes."""

    spec: Spec
    update: Update

    def __str__(self) -> str:
        show, lines = Renderer(self.spec), []
        for name, rule in self.update.items():
            match rule:
                case ("entry", vector, _):
                    lines.append(f"{name} -> {show(vector)}")
                case _:
                    lines.append(f"{show(self.spec[name].term)} -> {show(rule)}")
        return "; ".join(lines)


@dataclass(frozen=True)
class Merge:
    """How a variable's values on two blocks give its value on their union."""

    spec: Spec
    name: str

    def __str__(self) -> str:
        merge = self.spec[self.name].merge
        used = tuple(variable for variable in self.spec.variables if variable.name in names(merge))
        show = Renderer(Spec(self.spec.system, used, {}))
        return f"({show(LEFT)}, {show(RIGHT)}) -> {show(merge)}"


@dataclass(frozen=True)
class StatedValues:
    """The values of the parameters at which a limit is said to live on a subspace."""

    spec: Spec
    pullback: Pullback

    def __str__(self) -> str:
        show = Renderer(self.spec)
        return ", ".join(f"{name} = {show(value)}" for name, value in self.pullback.as_shown.items())


@dataclass(frozen=True)
class Cause:
    """The hypothesis whose verdict keeps another claim from being decided."""

    claim: str
    verdict: str

    def __str__(self) -> str:
        return f"{self.claim} is {self.verdict}"


Part = str | Math | Rules | Merge | StatedValues | Cause


class Prose(str):
    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> "Prose":
        whole = super().__new__(cls, "".join(map(str, parts)))
        whole.parts = tuple(each for part in parts for each in parts_of(part))
        return whole


def parts_of(words: Part) -> tuple[Part, ...]:
    return words.parts if isinstance(words, Prose) else (words,)


def prose(template: str, *values: Part) -> Prose:
    """The values stand for each {} in turn."""
    first, *rest = template.split("{}")
    return Prose(first, *(part for pair in zip(values, rest, strict=True) for part in pair))


def separated(joint: str, values: list[Prose] | list[Math]) -> Prose:
    return Prose(*[part for value in values for part in (joint, value)][1:])


def math(spec: Spec, *chain: Term | str) -> Math:
    return Math(spec, chain)
