"""Under a prior with a Levy density, the mean number of new atoms as a difference of two digammas.

That mean is the integral of the intensity times the chance of a count other than 0. By Gauss's integral, that of
(q**(a - 1) - q**(a + b - 1))/(1 - q) over (0, 1) is digamma(a + b) - digamma(a), for positive a and b. The kernel has
no digamma function, so it shows that the integrand is a multiple of Gauss's, in some function q of the jump.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from workbench.kernel.failures import OutOfTime, time_limit
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.prover.attempts import FAILURES
from workbench.report.published.normal_forms import holds, reduced
from workbench.syntax import terms as t
from workbench.syntax.counts import at_risk, chance
from workbench.syntax.kinds import formula_of
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

SECONDS = 1.0
_HALF, _QUARTER = t.HALF, t.mul(t.HALF, t.HALF)


@dataclass(frozen=True)
class _Change:
    """A function `q` that maps the jump's range onto (0, 1), the size of its slope, and where it is 1/2 and 1/4."""

    q: Term
    slope: Term
    points: tuple[Term, Term]


def by_digammas(spec: Spec) -> Term | None:
    """The mean in block i, for one observation under the prior. None unless the integral is Gauss's."""
    intensity, jump = formula_of(spec.laws["prior"])
    if jump is None or at_risk(spec) or spec[t.name_of(jump)].domain.atoms:
        return None
    with suppress(OutOfTime), time_limit(SECONDS):
        for change in _changes(spec[t.name_of(jump)]):
            with suppress(*FAILURES):
                if mean := _gauss(spec, intensity, jump, change):
                    return mean
    return None


def _changes(jump: Variable) -> Iterator[_Change]:
    if (jump.domain.low, jump.domain.high) == (t.ZERO, t.ONE):
        yield _Change(t.sub(t.ONE, jump.term), t.ONE, (_HALF, t.sub(t.ONE, _QUARTER)))
    elif (jump.domain.low, jump.domain.high) == (t.ZERO, None):
        fading = t.exp(t.neg(jump.term))
        yield _Change(fading, fading, (t.log(t.num(2)), t.log(t.num(4))))


def _gauss(spec: Spec, intensity: Term, jump: Term, change: _Change) -> Term | None:
    """The powers and the constant are guessed from two points, and then shown at all."""
    q, missed = change.q, chance(spec, 0)
    power = t.div(t.mul(intensity, t.sub(t.ONE, q)), change.slope)  # a multiple of q**(a - 1), if the guess is right
    at_half, at_quarter = (t.replace(power, {jump: point}) for point in change.points)
    a = reduced(spec, t.add(t.ONE, t.div(t.log(t.div(at_half, at_quarter)), t.log(t.num(2)))))
    b = reduced(spec, t.div(t.log(t.replace(missed, {jump: change.points[0]})), t.log(_HALF)))
    constant = reduced(spec, t.div(at_half, t.power(_HALF, t.sub(a, t.ONE))))

    def check(proof: Proof, view: View) -> None:
        for positive in (a, b):
            view.number(positive, view.size).require(s.POSITIVE, "a power is not positive")
        proof.identity(view.number(missed, view.size), view.number(t.power(q, b), view.size))
        guess = t.mul(constant, t.power(q, t.sub(a, t.ONE)))
        proof.identity(view.number(power, view.size), view.number(guess, view.size))

    without_prior = replace(spec, laws={"likelihood": spec.laws["likelihood"]}, update=None)
    if not holds(without_prior, check, [t.name_of(jump)], [power, a, b, constant], tail=1):
        return None
    return t.mul(constant, t.sub(t.node("digamma", t.add(a, b)), t.node("digamma", a)))
