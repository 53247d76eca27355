"""Witnesses against one law: its sign, its mass, or its marginal."""

from workbench.report.witnesses.scripts.script_parts import Function, Script
from workbench.rules.systems.grams import NotDefinite
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Variable
from workbench.syntax.terms import Term


def _negative(script: Script) -> None:
    script.begin()
    script.show(script.density(script.role)(), "0")


def _indefinite(script: Script) -> None:
    script.begin()
    covariance = next(script.theorem.rule.parts(NotDefinite)).covariance
    script.show(script.formula("determinant", t.det(covariance))(), "0")


def _mass(script: Script) -> None:
    script.begin()
    law = script.spec.laws[script.role]
    script.show(script.mass(script.density(script.role)(), law.drawn), str(int(not law.normalize)))


def _marginal(script: Script) -> None:
    """A density without its constant is compared at two points."""
    script.begin()
    law, density = script.spec.laws[script.role], script.density(script.role)
    if not law.normalize or script.integration.truncated:
        return script.show(*_marginal_and_density(script, density))
    first = script.let("first", ", ".join(_marginal_and_density(script, density)))
    script.assign(script.values.get("other", {}))
    second = script.let("second", ", ".join(_marginal_and_density(script, density)))
    if script.witness and script.witness.by_ratios:
        return script.show(f"{first}[0] / {first}[1]", f"{second}[0] / {second}[1]")
    return script.show(f"{first}[0] * {second}[1]", f"{second}[0] * {first}[1]")


def _marginal_and_density(script: Script, density: Function) -> tuple[str, str]:
    kept, marginal = script.fibre(density(), script.spec.laws[script.role].drawn, system_of(script.spec).merges)
    return marginal, density(kept, steps=1)


def _mass_ratio(script: Script) -> None:
    """The last coordinate is deleted on any system. The ratio is the same at every coarser point, so any will do."""
    script.begin()
    spec, python, drawn = script.spec, script.python, script.spec.laws[script.role].drawn
    script.assign({}, drawn)
    for variable in map(spec.__getitem__, spec.in_order(drawn)):
        loop = f"for {python.index} in range({variable.start}, {script.d}):\n    " * (variable.shape == "vector")
        script.lines.append(f"{loop}{python(variable.term)} = mp.mpf({python(_interior(variable))})\n")
    density = script.density(script.role)
    kept, marginal = script.fibre(density(), drawn, merges=False)
    vectors = {v.name: script.names[v.name] for v in spec.variables if v.shape == "vector"}
    script.show(f"{marginal} / {density(vectors | kept, steps=1)}", "1")


def _interior(variable: Variable) -> Term:
    """A value in the domain."""
    domain = variable.domain
    if domain.discrete:
        return next(filter(None, (*domain.values, domain.low, domain.high, t.ZERO)))
    if domain.low and domain.high:
        return t.div(t.add(domain.low, domain.high), t.num(2))
    return t.add(domain.low, t.ONE) if domain.low else t.add(domain.high or t.num(2), t.MINUS_ONE)


KINDS = {
    "negative": _negative,
    "indefinite": _indefinite,
    "mass": _mass,
    "marginal": _marginal,
    "mass ratio": _mass_ratio,
}
