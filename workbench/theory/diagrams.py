"""Commuting diagrams: spaces, maps, and the claim that all paths between two spaces agree."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

from workbench.kernel.claims.projection import projected, step_of
from workbench.kernel.errors import Unable
from workbench.language.models import assemble, declaration, read_rule
from workbench.language.translation import Translator
from workbench.prover.attempts import Method
from workbench.prover.points import Point
from workbench.prover.search import SECONDS, Prover
from workbench.rules.limits.diagrams import Paths
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.obligations import Obligation
from workbench.theory.searching import TRIALS, search, told

CENSORED = "censored.conjugate"


@dataclass(frozen=True)
class Space:
    variables: tuple[str, ...]
    coarse: bool  # whether it is at the index one step coarser


@dataclass(frozen=True)
class Map:
    source: str
    target: str
    formulas: dict[str, Term] | None  # None for the projector
    label: str


class Diagram:
    """A model file lists its `diagrams`; each becomes the obligation `claim`, which is `diagram.<name>` by default."""

    def __init__(self, name: str, claim: str = "") -> None:
        if not claim and not (isinstance(name, str) and re.fullmatch(r"[\w-]+", name)):
            raise ModelError("the name of a diagram is made of letters, digits, _ and -")
        self.name, self.claim = name, claim or f"diagram.{name}"
        self.spaces: dict[str, Space] = {}
        self.maps: list[Map] = []
        self._translate = Translator()

    @classmethod
    def drawn(cls, name: str, claim: str, *arrows: tuple[str, str, str]) -> "Diagram":
        """A diagram that the obligation `claim` decides. Each arrow is a source, a label and a target."""
        diagram = cls(name, claim)
        diagram.spaces = {end: Space((), False) for source, _, target in arrows for end in (source, target)}
        diagram.maps = [Map(source, target, None, label) for source, label, target in arrows]
        return diagram

    @classmethod
    def censoring(cls) -> "Diagram":
        """The update by observations that are each seen at an index of their own, below K (Sec. 4.4)."""
        return cls.drawn(
            "Sec. 4.4",
            CENSORED,
            ("Y_J", "T_J(x_{I_1}, ..., x_{I_n})", "Y_J'"),
            ("Y_J", "h_JK", "Y_K"),
            ("Y_J'", "h_JK", "Y_K'"),
            ("Y_K", "T_K(x_{I_1}, ..., x_{I_n})", "Y_K'"),
        )

    def space(self, name: str, *variables: Any, coarse: bool = False) -> "Diagram":
        """The values of these variables at any index or, if `coarse`, at the index one step coarser."""
        symbols = [declaration(variable) for variable in variables]
        if name in self.spaces or not symbols:
            raise ModelError(f"the space {name!r} needs a name of its own, and a variable")
        self._translate.used.update(symbols)
        self.spaces[name] = Space(tuple(symbol.name for symbol in symbols), bool(coarse))
        return self

    def map(self, source: str, target: str, formulas: Mapping[Any, Any] | None = None, label: str = "") -> "Diagram":
        """A formula for each variable of the target, keyed as in an update. With none, the system's projector."""
        for name in (source, target):
            if name not in self.spaces:
                raise ModelError(f"the diagram {self.name} has no space {name!r}")
        rules = None if formulas is None else dict(read_rule(*pair, self._translate) for pair in formulas.items())
        self.maps.append(Map(source, target, rules, label or ("project" if rules is None else ", ".join(rules))))
        return self

    def check(self, seconds: float = SECONDS) -> Obligation:
        """The verdict, for every index and every point."""
        spec = assemble(self._translate.used, {})
        method = {"spaces": {name: asdict(s) for name, s in self.spaces.items()}, "maps": list(map(asdict, self.maps))}
        try:
            paths = Paths(spec, method)
            pairs = paths.parallel()
        except Unable as error:
            raise ModelError(f"the diagram {self.name}: {error}") from None
        if not pairs:
            raise ModelError(f"the diagram {self.name} has no two paths between the same spaces")
        outcome = search(Prover(spec, seconds), "diagram.commutes", [method], _witnesses(spec, paths, method))
        pair = pairs[outcome.theorem.method.get("pair", 0) if outcome.theorem else 0]
        first, second = (" -> ".join(paths.stops(path)) for path in pair)
        return told(self.claim, outcome, "all parallel paths agree", f"the paths {first} and {second} differ")


def _witnesses(spec: Spec, paths: Paths, method: Method) -> Iterator[Method]:
    for trial, size in product(range(2 * TRIALS), (1, 2, 3, 4)):
        for number, pair in enumerate(paths.parallel()):
            source, target = (paths.spaces[end] for end in paths.ends(pair[0]))
            if size == 1 and paths.tail(pair):
                continue
            point = Point(spec, size, trial, paths.tail(pair))
            fine = point.draw(point.reader, paths.names)
            if source["coarse"]:
                point.draw(projected(fine, step_of(spec)), source["variables"], "coarse")
            witness = {"kind": "paths", "size": size, "pair": number, "point": point.pairs()}
            yield from ({**method, **witness, "variable": name} for name in target["variables"])
