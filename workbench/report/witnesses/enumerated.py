"""A script for a witness in a model that was written out at one index: a graph, a set partition, a listed system."""

from workbench.kernel.goals import Theorem
from workbench.kernel.systems.levels import Level
from workbench.language import terms as t
from workbench.language.terms import Term
from workbench.report.results import for_one
from workbench.report.witnesses.integration import Integration
from workbench.report.witnesses.python import Python


def enumerated_lines(theorem: Theorem) -> list[str] | None:
    """Each coordinate is a variable of its own, and each point's density is written out."""
    method, role = theorem.method, theorem.claim.partition(".")[0]
    if method["kind"] == "square":
        return _square(theorem)
    if role not in theorem.spec.laws or method["kind"] not in ("marginal", "mass", "negative"):
        return None
    level = Level(theorem.spec, method["size"])
    python, law, densities = Python(level.spec), level.spec.laws[role], level.densities(role)
    lines = _values(python, method["values"])
    integration, free = Integration(python, lines), [name for name in law.drawn if name != level.listed]

    def integral(terms: list[Term], names: list[str]) -> str:
        return integration.mass(f"({python(t.add(*terms))})", names, 1)

    def here(at: Level) -> list:
        return [key for key in at.densities(role) if (at.points[key].label if key in at.points else "") == method["at"]]

    if method["kind"] == "mass":
        sides = [integral(list(densities.values()), free), str(int(not law.normalize))]
    elif method["kind"] == "negative":
        sides = [python(densities[here(level)[0]]), "0"]
    else:
        coarse = Level(theorem.spec, method["coarse"])
        expected, (key, *_) = coarse.densities(role), here(coarse)
        kept = [name for name in free if name in coarse.spec.laws[role].drawn]
        fibre = [term for point, term in densities.items() if point == () or level.image(point, coarse) == key]
        sides = [integral(fibre, [name for name in free if name not in kept]), python(expected[key])]
        masses = (
            [integral(list(densities.values()), free), integral(list(expected.values()), kept)] if law.normalize else []
        )
        if masses:
            return [
                *lines,
                f"left, right = {sides[0]}, {sides[1]}",
                f"left /= {masses[0]}",
                f"right /= {masses[1]}",
                *_PRINT,
            ]
    return [*lines, f"left = {sides[0]}", f"right = {sides[1]}", *_PRINT]


def _values(python: Python, values: list[tuple[Term, Term]]) -> list[str]:
    return [f"{python(term)} = mp.mpf({python(value)})" for term, value in values]


def _square(theorem: Theorem) -> list[str]:
    """The update by one observation at the finer index, and by its projection at the coarser."""
    method = theorem.method
    fine, coarse = (Level(theorem.spec, method[key]) for key in ("size", "coarse"))
    key, name = next(
        (key, name)
        for key, point in fine.points.items()
        for name in coarse.spec.hyperparameters
        if f"{name} {point.label}".strip() == method["at"]
    )
    python, sides = Python(fine.spec), []
    for level, point, proof in zip((fine, coarse), (key, fine.image(key, coarse)), method["levels"], strict=True):
        seen = {("var", level.listed): t.num(list(level.points).index(point))}
        sides.append(python(t.replace(for_one(proof["update"].get(name, ("var", name))), seen)))
    return [*_values(python, method["values"]), f"left = {sides[0]}", f"right = {sides[1]}", *_PRINT]


_PRINT = ["print('one side:', left)", "print('the other:', right)"]
