"""Witnesses in a model that was written out at one index: each coordinate a variable, each point's density a term."""

from typing import Any

from workbench.kernel.theorems import Argument
from workbench.report.witnesses.scripts.python import Unwritable
from workbench.report.witnesses.scripts.script_parts import Script
from workbench.rules.systems.levels import Level
from workbench.rules.systems.system_steps import TwoImages
from workbench.syntax import terms as t
from workbench.syntax.statements import Witness
from workbench.syntax.terms import Term


def written(theorem: Argument) -> Script:
    assert isinstance(theorem.finding, Witness)
    kind = theorem.finding.kind
    if kind == "two images":
        return _two_images(theorem)
    if kind not in _KINDS:
        raise Unwritable(kind)
    level = Level(theorem.spec, theorem.finding.size)
    script = Script(theorem, level.spec)
    script.assign(script.values[""])
    _KINDS[kind](script, level)
    return script


def _coarse(script: Script) -> Level:
    return Level(script.theorem.spec, script.found.coarse or 0)


def _integral(script: Script, terms: list[Term], names: list[str]) -> str:
    return script.mass(f"({script.python(t.add(*terms))})", names)


def _free(level: Level, role: str) -> list[str]:
    return [name for name in level.spec.laws[role].drawn if name != level.listed]


def _whole(script: Script, level: Level) -> str:
    return _integral(script, list(level.densities(script.role).values()), _free(level, script.role))


def _point(script: Script, level: Level) -> Any:
    """The one at which the claim fails."""
    labels = {key: point.label for key, point in level.points.items()}
    return next(key for key in level.densities(script.role) if labels.get(key, "") == script.found.at)


def _mass(script: Script, level: Level) -> None:
    exact = not script.spec.laws[script.role].normalize
    script.show(_whole(script, level), str(int(exact)), "the mass", "should be" if exact else "should be above")


def _negative(script: Script, level: Level) -> None:
    density = level.densities(script.role)[_point(script, level)]
    script.show(script.python(density), "0", "the density", "should be at least")


def _marginal(script: Script, level: Level) -> None:
    coarse = _coarse(script)
    key, new = (
        _point(script, coarse),
        [name for name in _free(level, script.role) if name not in _free(coarse, script.role)],
    )
    densities = level.densities(script.role)
    fibre = [term for point, term in densities.items() if point == () or level.image(point, coarse) == key]
    left, right = _integral(script, fibre, new), script.python(coarse.densities(script.role)[key])
    if script.spec.laws[script.role].normalize:  # the masses come last: their integrals overwrite the point
        both = script.let("unscaled", f"{left}, {right}")
        left, right = f"{both}[0] / {_whole(script, level)}", f"{both}[1] / {_whole(script, coarse)}"
    script.show(left, right, "the marginal", "the density at the coarser index")


def _square(script: Script, fine: Level) -> None:
    """The update by one observation at the finer index, and by its projection at the coarser."""
    coarse = _coarse(script)
    key, name = next(
        (key, name)
        for key, point in fine.points.items()
        for name in coarse.spec.hyperparameters
        if f"{name} {point.label}".strip() == script.found.at
    )
    sides = []
    updates = script.theorem.statement.updates or (fine.spec.update or {}, coarse.spec.update or {})
    for level, point, update in zip((fine, coarse), (key, fine.image(key, coarse)), updates, strict=True):
        seen = {t.var(level.listed): t.num(list(level.points).index(point))}
        sides.append(script.python(t.replace(t.for_one(update.get(name, t.var(name))), seen)))
    script.show(sides[0], sides[1], "update, then project", "project, then update")


def _odds(script: Script, fine: Level) -> None:
    """The posterior odds between two values of the parameter, from a point and from its projection."""
    coarse, likelihood = _coarse(script), script.spec.laws["likelihood"]
    key = next(key for key, point in fine.points.items() if point.label == script.found.at)

    def joint(level: Level, point: Any) -> str:
        densities = level.densities("likelihood")
        product = script.python(t.mul(densities[point], level.spec.laws["prior"].density))
        mass = _integral(script, list(densities.values()), _free(level, "likelihood")) if likelihood.normalize else ""
        return f"{product} / {mass}" if mass else product

    for tag, wish in (("", "first"), ("other", "second")):
        for name, level, point in (("fine", fine, key), ("coarse", coarse, fine.image(key, coarse))):
            integrated = likelihood.normalize and _free(level, "likelihood")  # the last mass has overwritten the data
            script.assign({**script.values[""], **script.values[tag]} if integrated or (tag and level is fine) else {})
            script.let(f"{wish}_{name}", joint(level, point))
    sides = (f"{script.own(f'first_{name}')} / {script.own(f'second_{name}')}" for name in ("fine", "coarse"))
    script.show(*sides, "the odds by the projected posterior", "by the posterior of the projected data")


def _two_images(theorem: Argument) -> Script:
    """The projector's values along the two ways down, as the listing has them."""
    script, last, listing = Script(theorem), theorem.steps[-1], theorem.spec.listing
    assert listing and isinstance(last, TwoImages)
    top, middle, low = last.indices
    maps = {
        (listing.indices[j], listing.indices[k]): {
            point: listing.points[k][image] for point, image in zip(listing.points[j], images, strict=True)
        }
        for j, k, images in listing.maps
    }
    point, between = last.at, maps[top, middle][last.at]
    used = [(point, top, low), (point, top, middle), (between, middle, low)]
    project = script.let("project", repr({key: maps[key[1:]][key[0]] for key in used}))
    direct, first = (f"{project}[{', '.join(map(repr, key))}]" for key in used[:2])
    script.show(direct, f"{project}[{first}, {middle!r}, {low!r}]", "in one step", "in two steps")
    return script


_KINDS = {"mass": _mass, "negative": _negative, "marginal": _marginal, "square": _square, "odds": _odds}
