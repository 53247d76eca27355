"""Claims that maps agree: the paths of a diagram, and the projectors of an index system."""

from collections.abc import Iterator

from workbench.audit.claims.of_updates import assigned
from workbench.audit.numbers.effort import Unsure
from workbench.audit.spaces import combinatorics
from workbench.audit.spaces.coordinate_ranges import keys, merged, outside, projected, values_of
from workbench.audit.spaces.expansion import Assignment, name_of
from workbench.audit.trials import Failure, Trial
from workbench.syntax import terms as t
from workbench.syntax.spec import Listing
from workbench.syntax.statements import Diagram, Map


def commutes(trial: Trial) -> None:
    """From a point of each space, every path is followed. A variable of no space is a parameter of every map."""
    diagram = trial.statement.diagram
    if diagram is None:
        raise Unsure("the statement has no diagram")
    fine = trial.draw(trial.start(), [variable.name for variable in trial.spec.variables])
    has_coarse = bool(combinatorics.below(trial.spec, trial.index))
    for name, space in diagram.spaces.items():
        if space.coarse and not has_coarse:
            continue
        start = trial.draw(projected(fine, trial.coarse), space.variables, "coarse") if space.coarse else fine
        reached: dict[str, Assignment] = {}
        for target, image in _images(trial, diagram, fine, name, start):
            first = reached.setdefault(target, image)
            for key in keys(image, diagram.spaces[target].variables):
                what = f"the values of {name_of(key)} along two paths from {name} to {target}"
                trial.require_equal(first.values[key], image.values[key], what)


def _images(
    trial: Trial, diagram: Diagram, fine: Assignment, source: str, point: Assignment
) -> Iterator[tuple[str, Assignment]]:
    """The end of each path from a space, with the image of the point there."""
    for arrow in (arrow for arrow in diagram.maps if arrow.source == source):
        target = diagram.spaces[arrow.target]
        if target.coarse and not combinatorics.below(trial.spec, trial.index):
            continue
        image = _image(trial, diagram, fine, arrow, point)
        if key := outside(image, target.variables):
            raise Failure(
                f"the map from {source} to {arrow.target} takes {name_of(key)} out of its domain", image.values[key]
            )
        yield arrow.target, image
        yield from _images(trial, diagram, fine, arrow.target, image)


def _image(trial: Trial, diagram: Diagram, fine: Assignment, arrow: Map, point: Assignment) -> Assignment:
    source, target = diagram.spaces[arrow.source], diagram.spaces[arrow.target]
    own = values_of(point, source.variables)
    if arrow.formulas is None:
        return projected(fine.having(own), trial.coarse)
    has_arrays = any(trial.spec[name].shape != "scalar" for name in target.variables)
    level = projected(fine, trial.coarse) if (target if has_arrays else source).coarse else fine
    return assigned(level.having(own), arrow.formulas, level.having(own))


def projectors_compose(trial: Trial) -> None:
    """(2.1): projecting in two steps is projecting in one, whichever blocks merge first."""
    if trial.spec.listing:
        return _listed_projectors_compose(trial, trial.spec.listing)
    for variable in (variable for variable in trial.spec.variables if variable.shape == "vector"):
        name = variable.name
        if trial.witness and trial.witness.variable not in ("", name):
            continue
        point = trial.draw(trial.start(), trial.spec.closure({name, *t.names(variable.merge)}))
        *_, a, b, c = values_of(point, [name]).values()
        union = merged(point, name, a, b)
        trial.require_equal(union, merged(point, name, b, a), f"the merges of {name} in the two orders")
        sides = merged(point, name, union, c), merged(point, name, a, merged(point, name, b, c))
        trial.require_equal(*sides, f"the merges of three values of {name} in the two groupings")
    return None


def _listed_projectors_compose(trial: Trial, listing: Listing) -> None:
    """A witness names no index, so then all are tried."""
    spec = trial.spec
    for top in range(1, len(listing.indices) + 1) if trial.witness else [trial.index]:
        for middle in combinatorics.below(spec, top):
            for low in combinatorics.below(spec, middle):
                second_step = combinatorics.images(listing, middle, low)
                stepwise = (second_step[image] for image in combinatorics.images(listing, top, middle))
                routes = zip(listing.points[top - 1], stepwise, combinatorics.images(listing, top, low), strict=True)
                for label, first, second in routes:
                    if first != second:
                        raise Failure(f"the point {label} has two images at the index {listing.indices[low - 1]}")
