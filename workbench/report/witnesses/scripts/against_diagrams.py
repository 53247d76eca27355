"""Witnesses against a diagram: (4.3), (A.2), (2.1), or one that the model states."""

from itertools import product

from workbench.report.witnesses.scripts.against_updates import likelihood
from workbench.report.witnesses.scripts.script_parts import Script
from workbench.rules.limits.commuting import Route, Routes
from workbench.rules.limits.sufficiency import observed
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import LEFT, RIGHT
from workbench.syntax.terms import Term


def _posteriors(script: Script) -> None:
    """Prior times likelihood is integrated to a coarser index, and compared with that there, at two points."""
    script.begin()
    latent, steps = script.spec.laws["prior"].drawn, script.found.steps
    prior, (density, _) = script.density("prior"), likelihood(script)
    joint = script.define("joint", f"{prior()} and {prior()} * {density()}", script.names)

    def at(number: int) -> str:
        script.assign(script.values.get(f"value {number}", {}))
        kept, marginal = script.fibre(joint(), latent, system_of(script.spec).merges)
        return script.let(f"point_{number}", f"{marginal}, {joint(kept, steps=steps)}")

    first, second = at(1), at(2)
    if script.witness and script.witness.by_ratios:
        return script.show(f"{first}[0] / {second}[0]", f"{first}[1] / {second}[1]")
    return script.show(f"{first}[0] * {second}[1]", f"{first}[1] * {second}[0]")


def _same_statistic(script: Script) -> None:
    """Two observations with one statistic, each projected."""
    script.begin()
    python, (component, entry) = script.python, script.found.place
    components = observed(script.spec, script.theorem.statement.statistic or ())

    def entries(value: Term, start: int | None) -> str:
        loop = f" for {python.index} in {python.positions(t.num(start), t.SIZE)}" if start else ""
        return f"[{python(value)}{loop}]"

    rows = ", ".join(entries(part.value, part.start) for part in components)
    names = t.names(t.add(*(part.value for part in components)))
    statistic = script.define("statistic", f"[{rows}]", script.spec.in_order(names))

    def side(wish: str) -> str:
        script.lines.append(f"print('the statistic of the {wish} observation:', {statistic()})")
        coarse = script.let(wish, statistic(steps=script.found.steps))
        return f"{coarse}[{component}][{entry}]"

    first = side("first")
    script.assign(script.values["other"])
    script.show(first, side("second"))


def _merges(script: Script) -> None:
    """Two blocks in either order, or three in either grouping."""
    script.begin()
    variable = script.spec[script.found.variable]
    a, b, c = (t.at(variable.name, t.num(k)) for k in (1, 2, 3))

    def merge(u: Term, v: Term) -> Term:
        return t.replace(variable.merge, {LEFT: u, RIGHT: v})

    pairs = {"commutative": (merge(a, b), merge(b, a)), "associative": (merge(merge(a, b), c), merge(a, merge(b, c)))}
    script.show(*map(script.python, pairs[script.found.at]))


def _paths(script: Script) -> None:
    """The sides are the first entries in which the two ends differ."""
    script.begin()
    diagram, name, pair = script.theorem.statement.diagram, script.found.variable, script.found.routes
    assert diagram
    paths = Routes(script.spec, diagram)
    script.assign(script.values.get("coarse", {}))
    ends = [_follow(script, paths, path)[name] for path in pair]
    variable, size = script.spec[name], script.size - paths.spaces[paths.ends(pair[0])[1]].coarse
    places = product(range(variable.start, size + 1), repeat=("scalar", "vector", "matrix").index(variable.shape))
    rows = ", ".join(f"({', '.join(script.entry(name, end, place) for end in ends)})" for place in places)
    gap = script.let("gap", f"next(_ for _ in [{rows}] if not mp.almosteq(*_, 1e-12))")
    script.show(f"{gap}[0]", f"{gap}[1]")


def _follow(script: Script, paths: Routes, path: Route) -> dict[str, str]:
    """The name of each variable's value at the end of a path."""
    point = {name: script.names[name] for name in paths.spaces[paths.ends(path)[0]].variables}
    for number in path:
        arrow = paths.maps[number]
        source, target = paths.spaces[arrow.source], paths.spaces[arrow.target]
        if arrow.formulas is None:
            images = {name: script.projected(name, point[name]) for name in target.variables}
        else:
            arrays = any(script.spec[name].shape != "scalar" for name in target.variables)
            steps, images = int((target if arrays else source).coarse), {}
            for name, rule in arrow.formulas.items():
                taken = script.spec.in_order(t.names(rule))
                images[name] = script.define(f"map_{number}_{name}", script.whole(name, rule), taken)(
                    point, steps=steps
                )
        point = {name: script.let(f"{name}_by_{number}", image) for name, image in images.items()}
    return point


KINDS = {"posteriors": _posteriors, "same statistic": _same_statistic, "merges": _merges, "paths": _paths}
