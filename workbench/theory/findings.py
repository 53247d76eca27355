"""What a proof finds besides its verdict, in words: a cited theorem, a predictive rule, a condition or a witness."""

from dataclasses import replace

from workbench.kernel.goals import Theorem
from workbench.kernel.quoting import quote
from workbench.kernel.scope import REST
from workbench.kernel.witnesses import at_the_point
from workbench.language import terms as t
from workbench.language.extensions import uses
from workbench.language.rendering import Renderer
from workbench.language.spec import Spec
from workbench.language.terms import Term
from workbench.theory.obligations import Obligation

_PREDICTIONS = {
    "new": "the number of new atoms in block i is Poisson with mean {}",
    "old": "an atom seen k times is seen again with probability {}",
}
_SIDES = {
    "marginal": "the marginal gives {}, against {}",
    "mass": "the mass is {}, against {}",
    "square": "updating and then projecting gives {}, against {} the other way round",
    "ratio": "the unseen atoms have the intensity {}, against {} at the update",
}


def with_findings(obligation: Obligation, theorem: Theorem) -> Obligation:
    cited = next((step.shown["text"] for step in reversed(theorem.steps) if step.rule == "cite"), "")
    show, reason = Renderer(theorem.spec), obligation.reason
    if theorem.verdict == "refuted" and "point" not in theorem.method:
        reason = _refutation(theorem)
    elif rule := predictive_rule(theorem):
        reason = "after n observations, " + "; ".join(_PREDICTIONS[key].format(show(rule[key])) for key in rule)
    elif "weights" in theorem.method and theorem.verdict == "proved":
        reason = "independent beta splits: a Dirichlet process exactly where, at every node i, " + " and ".join(
            f"{show(children)} = {show(branch)}" for children, branch in dirichlet_equations(theorem)
        )
    return replace(obligation, reason=reason, cites=cited)


def _refutation(theorem: Theorem) -> str:
    """For a witness in a model that was written out at one index, or that has no density."""
    method, last, spec, show = theorem.method, theorem.steps[-1], theorem.spec, Renderer(theorem.spec)
    if last.rule == "two images":
        (top, middle, low), (direct, stepwise) = last.shown["indices"], last.shown["images"]
        return f"{last.shown['at']} at {top} goes to {direct} at {low}, but by way of {middle} to {stepwise}"
    names = [_index(spec, method[key]) for key in ("size", "coarse") if key in method]
    if "witness" in method:
        return f"at {names[0]}, the posterior is not {'the prior at the update' if spec.update else 'in the family'}"
    values = ", ".join(f"{show(term)} = {show(value)}" for term, value in method["values"])
    where = (
        " to ".join(names) + (f", at {method['at']}" if method.get("at") else "") + (f", with {values}" * bool(values))
    )
    sides = [show(quote(at_the_point(last.shown[key]))) for key in ("left", "right", "value") if key in last.shown]
    if last.rule == "infinite":
        return f"{where}: the {'sum of the small jumps' if uses(spec, 'levy') else 'mass'} is infinite"
    if last.rule == "negative":
        what = last.shown.get("text", "the density" if method["kind"] == "negative" else "the mass")
        return f"{where}: {what} is {sides[0]}"
    return f"{where}: " + _SIDES[method["kind"]].format(*sides)


def _index(spec: Spec, number: int) -> str:
    if spec.listing:
        return f"index {spec.listing.indices[number - 1]}"
    return f"{number} vertices" if spec.system == "Graphs" else f"size {number}"


def predictive_rule(theorem: Theorem) -> dict[str, Term]:
    """From a proof of `update.predictive` that needed no cases: "new", and for binary counts "old"."""
    found = [step.shown for step in theorem.steps if step.rule == "predictive"]
    last = {t.add(REST, t.ONE): t.INDEX}
    return {key: t.replace(quote(value), last) for key, value in found[0].items()} if len(found) == 1 else {}


def dirichlet_equations(theorem: Theorem) -> list[tuple[Term, Term]]:
    """For the left child of node i and for the right: the sum of its two weights, and the weight of its branch."""
    weights, left_child = theorem.method["weights"], t.mul(t.num(2), t.INDEX)
    return [(t.at_index(t.add(*weights), t.add(left_child, t.num(side))), weights[side]) for side in (0, 1)]
