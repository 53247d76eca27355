"""Diagrams: all paths between two spaces agree. A space is some variables, at an index or one step coarser."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import Any

from workbench.kernel.claims.laws import Method
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.updates import agree, updated
from workbench.kernel.claims.witnesses import at_witness, declare, differ
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, at_every_size
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.syntax.validation import check_term

Path = tuple[int, ...]  # the numbers of its maps


class Paths:
    """`spaces` maps a name to {"variables", "coarse"}; each of `maps` has a "source", a "target" and "formulas".

    A map without formulas is the projector. A variable that is in no space is a parameter of every map.
    """

    def __init__(self, spec: Spec, diagram: Method) -> None:
        self.spec, self.spaces, self.maps = spec, diagram["spaces"], diagram["maps"]
        self.names = [variable.name for variable in spec.variables]
        for arrow in self.maps:
            self._check(arrow["formulas"], self.spaces[arrow["source"]], self.spaces[arrow["target"]])

    def _has_arrays(self, space: Method) -> bool:
        return any(self.spec[name].shape != "scalar" for name in space["variables"])

    def _check(self, formulas: Mapping[str, Any] | None, source: Method, target: Method) -> None:
        if formulas is None:
            if source["coarse"] or not target["coarse"] or set(target["variables"]) - set(source["variables"]):
                raise Unable("a projector goes from a space to the coarse space of the same variables")
            return
        if sorted(formulas) != sorted(target["variables"]):
            raise Unable("a map needs one formula for each variable of its target")
        if self._has_arrays(source) and self._has_arrays(target) and source["coarse"] != target["coarse"]:
            raise Unable("only a projector maps vectors and matrices to another index")
        placed = {name for space in self.spaces.values() for name in space["variables"]}
        for name, term in formulas.items():
            check_term(self.spec, term, self.spec[name].start if self.spec[name].shape == "vector" else None)
            for stray in sorted(self.spec.reads(term) & placed - set(source["variables"])):
                raise Unable(f"a map uses {stray}, which is not in its source")

    def _from(self, space: str, visited: tuple[str, ...]) -> Iterator[Path]:
        for number, arrow in enumerate(self.maps):
            if arrow["source"] == space:
                if arrow["target"] in visited:
                    raise Unable("the maps form a cycle")
                yield (number,)
                yield from ((number, *rest) for rest in self._from(arrow["target"], (*visited, arrow["target"])))

    def parallel(self) -> list[tuple[Path, Path]]:
        """The pairs of paths that part at once and meet only at the end: all others agree if these do."""
        pairs = [pair for space in self.spaces for pair in combinations(self._from(space, (space,)), 2)]
        return [(p, q) for p, q in pairs if {*self.stops(p)} & {*self.stops(q)} == {*self.ends(p)} == {*self.ends(q)}]

    def stops(self, path: Path) -> list[str]:
        return [self.maps[path[0]]["source"], *(self.maps[number]["target"] for number in path)]

    def ends(self, path: Path) -> tuple[str, str]:
        return self.stops(path)[0], self.stops(path)[-1]

    def tail(self, pair: tuple[Path, Path]) -> int:
        coarse = any(self.spaces[name]["coarse"] for path in pair for name in self.stops(path))
        return tail_of(step_of(self.spec)) if coarse else 0

    def _level(self, fine: View, space: Method) -> View:
        return projected(fine, step_of(self.spec)) if space["coarse"] else fine

    def start(self, fine: View, path: Path) -> View:
        """Any point of the path's first space."""
        source = self.spaces[self.ends(path)[0]]
        return Declaring(self._level(fine, source), source["variables"], tag="coarse") if source["coarse"] else fine

    def follow(self, fine: View, point: View, path: Path) -> View:
        for arrow in (self.maps[number] for number in path):
            source, target = self.spaces[arrow["source"]], self.spaces[arrow["target"]]
            if arrow["formulas"] is None:
                point = projected(fine.taking(point, source["variables"]), step_of(self.spec))
                continue
            level = self._level(fine, target if self._has_arrays(target) else source)
            point = updated(level.taking(point, source["variables"]), arrow["formulas"], Observations(None))
            if not all(map(point.in_domain, self.spec.in_order(target["variables"]))):
                raise Unable(f"a map leaves the space {arrow['target']}")
        return point


def stated(proof: Proof, method: Method) -> None:
    """A witness names the `pair` of paths, and the `variable` in which they differ."""
    paths = Paths(proof.spec, method)

    def statement(pair: tuple[Path, Path], reader: Reader) -> Check:
        fine = Declaring(reader, paths.names)
        point, names = paths.start(fine, pair[0]), list(paths.spaces[paths.ends(pair[0])[1]]["variables"])
        return lambda: agree(proof, names, *(paths.follow(fine, point, path) for path in pair))

    if "kind" in method:
        pair = paths.parallel()[method["pair"]]
        at_witness(proof, method, partial(_differ, proof, paths, pair, method), paths.tail(pair))
    else:
        terms = [term for arrow in paths.maps for term in (arrow["formulas"] or {}).values()]
        for pair in paths.parallel():
            at_every_size(proof, "paths agree", partial(statement, pair), paths.names * 2, terms, paths.tail(pair))


def _differ(proof: Proof, paths: Paths, pair: tuple[Path, Path], method: Method, reader: Reader) -> None:
    name, fine = method["variable"], declare(reader, paths.names)
    point, (source, target) = paths.start(fine, pair[0]), (paths.spaces[end] for end in paths.ends(pair[0]))
    if name not in target["variables"] or not all(map(point.in_domain, source["variables"])):
        raise Unable("the witness lies outside the diagram")
    left, right = (_entries(paths.follow(fine, point, path), name) for path in pair)
    gap = next((sides for sides in zip(left, right, strict=True) if sides[0] - sides[1]), None)
    if gap is None:
        raise Unable("the paths agree here")
    differ(proof, *gap, variable=name)


def _entries(view: View, name: str) -> list[Value]:
    if view.scope.spec[name].shape != "matrix":
        return [view.scalar(name, position) for position in view.places(name)]
    lines = range(len(view.explicit))
    return [view.array(("matrix", name)).number(row, column) for row in lines for column in lines]


def own_merges(spec: Spec) -> dict[str, tuple[str, ...]]:
    """The variables with a merge of their own, each with all the variables that merging it involves."""
    merged = (variable for variable in spec.variables if variable.merge not in (ADD, MAX, MIN))
    return {variable.name: spec.closure({variable.name, *t.names(variable.merge)}) for variable in merged}


def _orders_of_merging(view: View, name: str) -> list[tuple[Value, Value]]:
    def merge(u: Value, v: Value) -> Value:
        return view.apply(view.scope.spec[name].merge, u=u, v=v)

    a, b, c = (view.scalar(name, position) for position in view.explicit)
    return [(merge(a, b), merge(b, a)), (merge(merge(a, b), c), merge(a, merge(b, c)))]


def projectors_compose(proof: Proof, method: Method) -> None:
    """(2.1) on partitions: each merge is commutative and associative, so the order of merging does not matter."""
    merges = own_merges(proof.spec)

    def unequal(reader: Reader) -> None:
        view = declare(reader, merges[method["variable"]])
        differ(proof, *_orders_of_merging(view, method["variable"])[method["pair"]])

    def statement(name: str, reader: Reader) -> Check:
        view = Declaring(reader, merges[name])
        view.keeps_totals = False

        def check() -> None:
            for position in view.explicit if not proof.spec[name].domain.discrete else ():
                for end in filter(lambda end: end is not None, view.ends(name, position)):
                    (view.scalar(name, position) - end).decide(s.NULL)  # a closed end is a case of its own
            for sides in _orders_of_merging(view, name):
                proof.identity(*sides, variable=name)

        return check

    if "kind" in method:
        at_witness(proof, {**method, "size": 3}, unequal)
    else:
        for name in merges:
            proof.lemma("order of merging", Layout(3), partial(statement, name))
