"""Diagrams: all paths between two spaces agree. A space is some variables, at an index or one step coarser."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.updates import agree, updated
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare, differ
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Result, Rule
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, at_every_size
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Diagram, Map, Space, Statement, Witness
from workbench.syntax.validation import check_term

Route = tuple[int, ...]  # a path through a diagram, by the numbers of its maps
Pair = tuple[Route, Route]


class Routes:
    """The paths through a diagram, which is refused unless it is well formed."""

    def __init__(self, spec: Spec, diagram: Diagram) -> None:
        self.spec, self.spaces, self.maps = spec, diagram.spaces, diagram.maps
        self.names = [variable.name for variable in spec.variables]
        self.placed = {name for space in self.spaces.values() for name in space.variables}
        for arrow in self.maps:
            self._check(arrow)

    def _has_arrays(self, space: Space) -> bool:
        return any(self.spec[name].shape != "scalar" for name in space.variables)

    def _check(self, arrow: Map) -> None:
        source, target = self.spaces[arrow.source], self.spaces[arrow.target]
        if arrow.formulas is None:
            if source.coarse or not target.coarse or set(target.variables) - set(source.variables):
                raise Unable("a projector goes from a space to the coarse space of the same variables")
            return
        if sorted(arrow.formulas) != sorted(target.variables):
            raise Unable("a map needs one formula for each variable of its target")
        if self._has_arrays(source) and self._has_arrays(target) and source.coarse != target.coarse:
            raise Unable("only a projector maps vectors and matrices to another index")
        for name, term in arrow.formulas.items():
            check_term(self.spec, term, self.spec[name].start if self.spec[name].shape == "vector" else None)
            for stray in sorted(self.spec.reads(term) & self.placed - set(source.variables)):
                raise Unable(f"a map uses {stray}, which is not in its source")

    def _from(self, space: str, visited: tuple[str, ...]) -> Iterator[Route]:
        for number, arrow in enumerate(self.maps):
            if arrow.source == space:
                if arrow.target in visited:
                    raise Unable("the maps form a cycle")
                yield (number,)
                yield from ((number, *rest) for rest in self._from(arrow.target, (*visited, arrow.target)))

    def parallel(self) -> list[Pair]:
        """The pairs of paths that must be compared.

        Those that part at once and meet only at the end will do, provided that each map lands in its target, and
        that a space is the same set by whichever path it is reached.
        """
        pairs = [pair for space in self.spaces for pair in combinations(self._from(space, (space,)), 2)]
        pairs = [(p, q) for p, q in pairs if self.ends(p) == self.ends(q)]
        smallest = [(p, q) for p, q in pairs if {*self.stops(p)} & {*self.stops(q)} == {*self.ends(p)}]
        return smallest if self._spaces_stand_alone() else list(dict.fromkeys([*smallest, *pairs]))

    def _spaces_stand_alone(self) -> bool:
        """Whether no domain uses a variable of another space, and no parameter's one of any space."""
        parameters = tuple(set(self.names) - self.placed)
        groups = [parameters, *(space.variables for space in self.spaces.values())]
        return all(set(self.spec.closure(group)) & self.placed <= set(group) for group in groups)

    def stops(self, route: Route) -> list[str]:
        return [self.maps[route[0]].source, *(self.maps[number].target for number in route)]

    def ends(self, route: Route) -> tuple[str, str]:
        return self.stops(route)[0], self.stops(route)[-1]

    def tail(self, routes: tuple[Route, ...]) -> int:
        """The number of last coordinates that these paths touch."""
        coarse = any(self.spaces[name].coarse for route in routes for name in self.stops(route))
        return tail_of(step_of(self.spec)) if coarse else 0

    def _level(self, fine: View, space: Space) -> View:
        return projected(fine, step_of(self.spec)) if space.coarse else fine

    def start(self, fine: View, route: Route) -> View:
        """Any point of the path's first space."""
        source = self.spaces[self.ends(route)[0]]
        return Declaring(self._level(fine, source), source.variables, tag="coarse") if source.coarse else fine

    def follow(self, fine: View, point: View, route: Route, strictly: bool = True) -> View:
        """The image of a point. Each map must land in its target; a projector is checked only if `strictly`."""
        for arrow in (self.maps[number] for number in route):
            source, target = self.spaces[arrow.source], self.spaces[arrow.target]
            if arrow.formulas is None:
                point = projected(fine.taking(point, source.variables), step_of(self.spec))
            else:
                level = self._level(fine, target if self._has_arrays(target) else source)
                point = updated(level.taking(point, source.variables), arrow.formulas, Observations(None))
            is_checked = strictly or arrow.formulas is not None
            if is_checked and not all(map(point.in_domain, self.spec.in_order(target.variables))):
                raise Unable(f"the map from {arrow.source} leaves the space {arrow.target}")
        return point


@dataclass(frozen=True, kw_only=True)
class PathsAgree(Rule[AtAllSizes]):
    """A diagram commutes if the smallest pairs of paths agree, and every map lands in its target."""

    claims = ("diagram.commutes",)
    diagram: Diagram

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        routes = Routes(proof.spec, self.diagram)
        terms = [term for arrow in routes.maps for term in (arrow.formulas or {}).values()]

        def agrees(pair: Pair, reader: Reader) -> Check:
            fine = Declaring(reader, routes.names)
            point, names = routes.start(fine, pair[0]), list(routes.spaces[routes.ends(pair[0])[1]].variables)
            return lambda: agree(proof, names, *(routes.follow(fine, point, route, strictly=False) for route in pair))

        def lands(route: Route, reader: Reader) -> Check:
            fine = Declaring(reader, routes.names)
            return partial(routes.follow, fine, routes.start(fine, route), route)

        pairs = routes.parallel()
        for pair in pairs:
            at_every_size(proof, "paths agree", partial(agrees, pair), routes.names * 2, terms, routes.tail(pair))
        shown_at_the_start = {route[0] for pair in pairs for route in pair if self._is_shown(routes, pair, route[0])}
        for route in ((number,) for number in range(len(routes.maps)) if number not in shown_at_the_start):
            at_every_size(proof, "map lands", partial(lands, route), routes.names * 2, terms, routes.tail((route,)))
        return Result(Statement(proof.spec, claim, diagram=self.diagram), EVERY_SIZE)

    @staticmethod
    def _is_shown(routes: Routes, pair: Pair, first: int) -> bool:
        """Whether comparing a pair has shown its first map to land, at all the sizes at which that map exists."""
        return routes.maps[first].formulas is not None and routes.tail(pair) == routes.tail(((first,),))


@dataclass(frozen=True, kw_only=True)
class PathsDiffer(AtAPoint):
    """A diagram does not commute if the pair of paths with the number `pair` gives two values of `variable`."""

    claims = ("diagram.commutes",)
    diagram: Diagram
    pair: int
    variable: str

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        routes = Routes(proof.spec, self.diagram)
        pair = routes.parallel()[self.pair]
        witness = Witness("paths", self.size, self.point, variable=self.variable, routes=pair)
        at_witness(proof, witness, partial(self._differ, proof, routes, pair), routes.tail(pair))
        return Result(Statement(proof.spec, claim, diagram=self.diagram), witness)

    def _differ(self, proof: Proof, routes: Routes, pair: Pair, reader: Reader) -> None:
        name, fine = self.variable, declare(reader, routes.names)
        point, (source, target) = routes.start(fine, pair[0]), (routes.spaces[end] for end in routes.ends(pair[0]))
        if name not in target.variables or not all(map(point.in_domain, source.variables)):
            raise Unable("the witness lies outside the diagram")
        left, right = (_entries(routes.follow(fine, point, route), name) for route in pair)
        gap = next((sides for sides in zip(left, right, strict=True) if sides[0] - sides[1]), None)
        if gap is None:
            raise Unable("the paths agree here")
        differ(proof, *gap, variable=name)


def _entries(view: View, name: str) -> list[Value]:
    if view.scope.spec[name].shape != "matrix":
        return [view.scalar(name, position) for position in view.places(name)]
    lines = range(len(view.explicit))
    return [view.array(("matrix", name)).number(row, column) for row in lines for column in lines]
