"""A witness in words, where it has no `point`: in a model that was written out at one index, or has no density."""

from workbench.kernel.goals import Theorem
from workbench.kernel.normal_form.quoting import at_the_point, quote
from workbench.language.rendering import Renderer
from workbench.syntax.kinds import index_name

_SIDES = {
    "marginal": "the marginal gives {}, against {}",
    "mass": "the mass is {}, against {}",
    "square": "updating and then projecting gives {}, against {} the other way round",
    "odds": "the posterior odds are {}, against {} from the projected observation",
    "ratio": "the unseen atoms have the intensity {}, against {} at the update",
}


def failure_at(theorem: Theorem, mass: str = "mass") -> str:
    method, last, show = theorem.method, theorem.steps[-1], Renderer(theorem.spec)
    values = ", ".join(f"{show(term)} = {show(value)}" for term, value in method["values"])
    where = " to ".join(index_name(theorem.spec, method[key]) for key in ("size", "coarse") if key in method)
    where += f", at {method.get('at')}" * bool(method.get("at")) + f", with {values}" * bool(values)
    sides = [show(quote(at_the_point(last.shown[key]))) for key in ("left", "right", "value") if key in last.shown]
    if last.rule == "infinite":
        return f"{where}: the {mass} is infinite"
    if last.rule == "negative":
        what = last.shown.get("text", "the density" if method["kind"] == "negative" else "the mass")
        return f"{where}: {what} is {sides[0]}"
    return f"{where}: " + _SIDES[method["kind"]].format(*sides)
