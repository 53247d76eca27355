"""What a proof finds besides its verdict: the theorems that it cites, a predictive rule, or a condition."""

from dataclasses import replace

from workbench.kernel.goals import Theorem
from workbench.kernel.quoting import quote
from workbench.kernel.scope import REST
from workbench.language import terms as t
from workbench.language.rendering import Renderer
from workbench.language.terms import Term
from workbench.theory.obligations import Obligation

_PREDICTIONS = {
    "new": "the number of new atoms in block i is Poisson with mean {}",
    "old": "an atom seen k times is seen again with probability {}",
}


def with_findings(obligation: Obligation, theorem: Theorem) -> Obligation:
    cited = ". ".join(dict.fromkeys(step.shown["text"] for step in theorem.steps if step.rule == "cite"))
    show, reason = Renderer(theorem.spec), obligation.reason
    if rule := predictive_rule(theorem):
        reason = "after n observations, " + "; ".join(_PREDICTIONS[key].format(show(rule[key])) for key in rule)
    elif "weights" in theorem.method and theorem.verdict == "proved":
        reason = "a Dirichlet process exactly where, at every node i, " + " and ".join(
            f"{show(children)} = {show(branch)}" for children, branch in dirichlet_equations(theorem)
        )
    return replace(obligation, reason=reason, cites=cited)


def predictive_rule(theorem: Theorem) -> dict[str, Term]:
    """From a proof of `update.predictive` that needed no cases: "new", and for binary counts "old"."""
    found = [step.shown for step in theorem.steps if step.rule == "predictive"]
    last = {t.add(REST, t.ONE): t.INDEX}
    return {key: t.replace(quote(value), last) for key, value in found[0].items()} if len(found) == 1 else {}


def dirichlet_equations(theorem: Theorem) -> list[tuple[Term, Term]]:
    """For the left child of node i and for the right: the sum of its two weights, and the weight of its branch."""
    weights, left_child = theorem.method["weights"], t.mul(t.num(2), t.INDEX)
    return [(t.at_index(t.add(*weights), t.add(left_child, t.num(side))), weights[side]) for side in (0, 1)]
