"""Commuting diagrams: spaces, maps, and the claim that all paths between two spaces agree."""

import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from workbench.kernel.claims.projection import projected, step_of
from workbench.kernel.failures import Unable
from workbench.language.models import assemble, declaration, read_rule
from workbench.language.translation import Translator
from workbench.prover.points import Point
from workbench.prover.search import SECONDS, Prover, Rules
from workbench.rules.limits.commuting import PathsAgree, PathsDiffer, Routes
from workbench.syntax import statements
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Map, Space
from workbench.theory.drawings import Drawing
from workbench.theory.obligations import Obligation
from workbench.theory.searching import TRIALS, search

CENSORED = "censored.conjugate"


class Diagram(Drawing):
    """A model file lists its `diagrams`; each becomes the obligation `claim`, which is `diagram.<name>` by default."""

    def __init__(self, name: str, claim: str = "") -> None:
        if not claim and not (isinstance(name, str) and re.fullmatch(r"[\w-]+", name)):
            raise ModelError("the name of a diagram is made of letters, digits, _ and -")
        super().__init__(name, claim or f"diagram.{name}")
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

    def check(self, seconds: float = SECONDS, thorough: bool = False) -> Obligation:
        """The verdict, for every index and every point."""
        spec, diagram = assemble(self._translate.used, {}), statements.Diagram(dict(self.spaces), tuple(self.maps))
        try:
            pairs = Routes(spec, diagram).parallel()
        except Unable as error:
            raise ModelError(f"the diagram {self.name}: {error}") from None
        if not pairs:
            raise ModelError(f"the diagram {self.name} has no two paths between the same spaces")
        stages = [PathsAgree(diagram=diagram)], _witnesses(spec, diagram)
        return Obligation.of(self.claim, search(Prover(spec, seconds), "diagram.commutes", *stages)).rechecked(thorough)


def _witnesses(spec: Spec, diagram: statements.Diagram) -> Rules:
    routes = Routes(spec, diagram)
    for trial, size in product(range(2 * TRIALS), (1, 2, 3, 4)):
        for number, pair in enumerate(routes.parallel()):
            source, target = (routes.spaces[end] for end in routes.ends(pair[0]))
            if size == 1 and routes.tail(pair):
                continue
            point = Point(spec, size, trial, routes.tail(pair))
            fine = point.draw(point.reader, routes.names)
            if source.coarse:
                point.draw(projected(fine, step_of(spec)), source.variables, "coarse")
            for name in target.variables:
                yield PathsDiffer(diagram=diagram, size=size, point=point.pairs(), pair=number, variable=name)
