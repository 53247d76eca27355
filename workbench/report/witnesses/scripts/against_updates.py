"""Witnesses against an update, or against every update: for whole observations and for censored ones."""

from collections.abc import Mapping

from workbench.algebra.simplifying import simplified
from workbench.language.rendering import Renderer
from workbench.report.results import likelihood_constant
from workbench.report.witnesses.scripts.python import code
from workbench.report.witnesses.scripts.script_parts import Function, Script
from workbench.report.witnesses.two_sides import LONGEST_EXACT
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


def _observe(script: Script) -> None:
    drawn, found = script.spec.laws["likelihood"].drawn, script.found
    sets = [script.values.get(f"observation {k + 1}", {}) for k in range(found.observations)]
    rows = [_row([script.literal(name, values.get(name, {})) for name in drawn]) for values in sets]
    repeat = f" * {found.repeat}" if found.repeat > 1 else ""
    script.lines.append(f"{script.python.data} = [{', '.join(rows)}]{repeat}")


def _row(parts: list[str]) -> str:
    return f"({', '.join(parts)})" if parts[1:] else parts[0]


def _each_observation(script: Script) -> str:
    observed = [script.names[name] for name in script.spec.laws["likelihood"].drawn]
    return f"for {', '.join(observed)} in {script.python.data}"


def _rule(script: Script, name: str, rule: Term) -> Function:
    taken = script.spec.in_order(t.names(rule) - set(script.spec.laws["likelihood"].drawn))
    return script.define(f"new_{name}", script.whole(name, rule), taken, script.python.data)


def updated(script: Script) -> dict[str, str]:
    """The name of each hyperparameter's claimed new value."""
    rules = script.spec.update or {}
    return {name: script.let(f"updated_{name}", _rule(script, name, rule)()) for name, rule in rules.items()}


def likelihood(script: Script) -> tuple[Function, bool]:
    """With its constant, if the witness names one; and whether it then has mass 1."""
    law, constant = script.spec.laws["likelihood"], likelihood_constant(script.theorem)
    return script.density("likelihood", constant and t.div(law.density, constant)), bool(constant) or not law.normalize


class _Posterior:
    """Prior times likelihoods. A censored observation is seen one step coarser than the parameter."""

    def __init__(self, script: Script) -> None:
        script.begin()
        _observe(script)
        self.script, self.prior = script, script.density("prior")
        density, exact = likelihood(script)
        factor = density(steps=int(script.role == "censored"))
        factor += "" if exact else f" / {script.mass(factor, script.spec.laws['likelihood'].drawn)}"
        self.name, product = script.own("posterior"), f"mp.fprod({factor} {_each_observation(script)})"
        script.lines.append(f"def {self.name}():\n    return {self.prior()} and {self.prior()} * {product}\n")

    def at(self, tag: str, wish: str, hyperparameters: Mapping[str, str] | None = None) -> str:
        """Names the posterior and a prior at one value of the parameter."""
        self.script.assign(self.script.values.get(tag, {}) if tag else {})
        return self.script.let(wish, f"{self.name}(), {self.prior(hyperparameters)}")


def _ratio(script: Script) -> None:
    posterior, claimed = _Posterior(script), updated(script)
    first, second = posterior.at("", "first", claimed), posterior.at("other", "second", claimed)
    by_ratios = bool(script.witness and script.witness.by_ratios)
    script.show(*(f"{second}[{k}] / " * by_ratios + f"{first}[{k}]" for k in (0, 1)))


def _no_support(script: Script) -> None:
    point = _Posterior(script).at("other", "point")
    script.show(f"{point}[0]", f"{point}[1]")


def _no_update(script: Script) -> None:
    posterior, python, power = _Posterior(script), script.python, script.found.power or t.ZERO
    points = [posterior.at(f"value {k + 1}", f"point_{k + 1}") for k in range(len(script.found.weights))]
    rows = "".join(f"    {_constant(script, weight)},\n" for weight in script.found.weights)
    weights, point = script.let("weights", f"[\n{rows}]"), script.own("point")

    def side(k: int) -> str:
        value = code(f"{point}[{k}]")
        measure = python(t.log(value) if power == t.ZERO else t.power(value, power))
        return f"mp.fdot({weights}, [{measure} for {point} in [{', '.join(points)}]])"

    script.show(side(0), side(1))


def _constant(script: Script, term: Term) -> str:
    """A long closed form gives way to its decimal."""
    exact = script.python(term)
    return exact if len(exact) <= LONGEST_EXACT else f"mp.mpf('{Renderer(script.spec)(term).evalf(40)}')"


def _domain(script: Script) -> None:
    script.begin(unused=script.spec.laws["prior"].drawn)
    _observe(script)
    new, name = updated(script), script.found.variable
    script.lines += [
        f"{', '.join(script.names[each] for each in new)} = {', '.join(new.values())}",
        f"print({f'updated {name}:'!r}, {script.names[name]})",
    ]
    script.show(script.python.inside(script.spec[name]), "True", "in its domain", "should be")


def _square(script: Script) -> None:
    spec, name, place = script.spec, script.found.variable, script.found.place
    script.begin(unused=spec.laws["prior"].drawn)
    _observe(script)
    update = spec.update if spec.update is not None else script.theorem.statement.update or {}
    rule = update.get(name, spec[name].term)
    new = _rule(script, name, simplified(spec, rule) if spec.update is None else rule)
    seen = _row([script.projected(each) for each in spec.laws["likelihood"].drawn])
    first = script.projected(name, script.let(f"updated_{name}", new()))
    second = new({}, f"[{seen} {_each_observation(script)}]", steps=1)
    script.show(script.entry(name, first, place), script.entry(name, second, place))


KINDS = {"ratio": _ratio, "no support": _no_support, "no update": _no_update, "domain": _domain, "square": _square}
