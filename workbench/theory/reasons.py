"""Why a claim is undecided, in the user's terms. A failed step is no evidence, so no reason asserts a fault."""

from workbench.kernel.analysis.integrals import TOO_DEEP
from workbench.kernel.failures import Divergent, Unable
from workbench.kernel.normal_form.ratios import TOO_MANY_TERMS
from workbench.kernel.normal_form.values import Value

_NO_CLOSED_FORM = "an integral or sum has no closed form that the prover knows"
_IN_PLAIN_WORDS = {
    TOO_DEEP: _NO_CLOSED_FORM,
    "no entry of the table matches this integral": _NO_CLOSED_FORM,
    "no entry of the table matches this sum": _NO_CLOSED_FORM,
    "a factor that should be constant depends on the variable of integration": _NO_CLOSED_FORM,
    "the parts do not add up to the integrand": _NO_CLOSED_FORM,
    "the integrand is no multiple of the table's": _NO_CLOSED_FORM,
    "the integral over a row of the matrix is not Gaussian": "an integral over a matrix has no known closed form",
    "a sum of one term or two": "the number of terms of a sum could not be decided",
    "a division by zero": "a divisor could not be shown to differ from 0",
    "a sign could not be decided": "the sign of an expression could not be decided",
    "a partial sum over coordinates that were split into cases": "the sign of a running sum could not be decided",
    "matrix algebra over coordinates that were split into cases": "the sign of a vector's entries could not be decided",
    TOO_MANY_TERMS: "the formulas grew too large",
}


def why_undecided(failure: Unable | None) -> str:
    """The words for what stopped the first attempt at a proof."""
    if failure is None:
        return "no proof and no witness were found"
    if isinstance(failure, Divergent):
        return "the proof that was tried meets an infinite integral, but no values were found at which the claim fails"
    if any(_has_open_integral(side) for side in (failure.left, failure.right)):
        return _NO_CLOSED_FORM
    if failure.reason in _IN_PLAIN_WORDS or not failure.case or "could not" in failure.reason:
        return _IN_PLAIN_WORDS.get(failure.reason, failure.reason)
    return f"a case could not be ruled out in which the proof stops at this: {failure.reason}"


def in_plain_words(reason: str) -> str:
    """A reason whose last clause may be the kernel's own."""
    *context, last = reason.split(": ")
    return ": ".join([*context, _IN_PLAIN_WORDS.get(last, last)])


def _has_open_integral(side: object) -> bool:
    return isinstance(side, Value) and any(a.op in ("integral", "series") for a in side.algebra.atoms.of(side.uses))
