"""What is known of the atoms under a prior with a Levy density, in words."""

from dataclasses import replace
from functools import partial

from workbench.algebra.collecting import tidy
from workbench.kernel.claims.updates import kernel_of
from workbench.syntax import terms as t
from workbench.syntax.counts import SEEN, at_risk, count_of
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Component, Prediction
from workbench.theory.prose import Prose, math, prose, separated

ENDLESS = (
    "one observation counts infinitely many atoms. As the jump tends to 0, the chance of a count other than 0 must "
    "vanish so fast that its product with the intensity is integrable"
)


def _as_observed(spec: Spec) -> Spec:
    """So that the vector of being at risk is shown with the number of its observation."""
    law, risk = spec.laws["likelihood"], at_risk(spec)
    own = replace(law, drawn=(*law.drawn, risk.name)) if risk else law
    return replace(spec, laws={**spec.laws, "likelihood": own})


def predictive_rule(spec: Spec, prediction: Prediction) -> Prose:
    show, count = partial(math, _as_observed(spec)), count_of(spec).term
    opening = prose("after {} observations, ", show(t.SAMPLE_SIZE))
    if at_risk(spec):
        opening = prose("{}if one of them and the next are at risk in block {}, ", opening, show(t.INDEX))
    clauses = []
    if prediction.new:
        words = "the number of new atoms in block {} is Poisson with mean {}"
        clauses.append(prose(words, show(t.INDEX), show(prediction.new)))
    if prediction.by_count:
        words = "the number of new atoms in block {} that get a count {} is Poisson with mean {}"
        clauses.append(prose(words, show(t.INDEX), show(count, ">", t.ZERO), show(prediction.by_count)))
    if prediction.old:
        words = "an atom seen {} times is seen again with probability {}"
        clauses.append(prose(words, show(SEEN), show(prediction.old)))
    return Prose(opening, separated("; ", clauses))


def law_of_a_jump(spec: Spec, powers: tuple[Component, ...]) -> Prose:
    """The intensity times the likelihood of the counts, with the powers of each base gathered."""
    show, (intensity, jump) = partial(math, _as_observed(spec)), t.children(spec.laws["prior"].density)
    likelihood = [t.node("pow", power.weight, t.datasum(power.value)) for power in powers]
    kernel = tidy(t.mul(kernel_of(intensity, {t.name_of(jump)}), *likelihood))
    words = "given its counts {}, an atom that was seen in block {} has a jump {} with a density proportional to {}"
    return prose(words, show(count_of(spec).term), show(t.INDEX), show(jump), show(kernel))
