"""The law of one coordinate, as a call of a support routine. What is no standard law is treated numerically."""

from collections.abc import Callable
from dataclasses import replace

from workbench.algebra.collecting import tidy
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.standard_laws import KnownLaw, standard_law
from workbench.algebra.sympy_bridge import factored
from workbench.algebra.term_parts import mentions, replace_free, summands
from workbench.codegen.derive.segments import Segment
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE
from workbench.syntax.terms import ONE, ZERO, Term, call


def one_coordinate(signs: Signs, segment: Segment) -> Term:
    variable = segment.variable
    if variable.domain.atoms:
        return _with_atoms(signs, segment)

    def positive(term: Term) -> bool:
        """From this segment's first coordinate on."""
        return signs.positive(tidy(replace_free(term, t.INDEX, t.add(t.INDEX, t.num(segment.position - 1)))))

    law = standard_law(segment.kernel, variable.term, variable.domain, positive)
    if law and (routine := _routine(law, signs, segment)):
        return routine
    if survival := _survival(signs, segment, positive):
        return survival
    if spike := _spike(segment):
        return call("_Spiked", spike, *segment.numeric())
    return call("_Enumerated" if variable.domain.discrete else "_Numeric", *segment.numeric())


def _with_atoms(signs: Signs, segment: Segment) -> Term:
    """An atom's weight is the kernel there, and that of the rest is the kernel's integral."""
    variable, spread = segment.variable, segment.without_atoms(signs)
    constant = [piece for piece in summands(spread.kernel) if not mentions(piece, [variable.name])]
    place = t.sym(f"{variable.name} place")
    height = t.node("kernel", call("guarded", replace_free(spread.kernel, variable.term, place)), place)
    spread = replace(spread, kernel=tidy(t.sub(spread.kernel, t.add(*constant))))  # the weight may be 0
    weighted = [one_coordinate(signs, spread), call("_log_weight", height, t.add(*constant), *spread.numeric())]
    for point in variable.domain.points:
        weighted += [point, call("guarded", tidy(replace_free(segment.kernel, variable.term, point)))]
    return call("_WithAtoms", *weighted)


def _routine(law: KnownLaw, signs: Signs, segment: Segment) -> Term | None:
    """None for a law whose moments and quantiles the support routines have only by quadrature."""
    parameters = [factored(parameter, signs) for parameter in law.parameters]
    if law.name == "GeneralizedInverseGaussian" or (law.name == "Odds" and parameters[-1] != ONE and not law.logged):
        return None
    if law.name == "Geometric":
        return call("_Geometric", *parameters, *segment.numeric())
    if law.name == "VonMises":
        return call("_VonMises", *parameters, segment.variable.domain.low or ZERO)
    routine = call(f"_{law.name}", *parameters)
    if law.logged:
        return call("_Log", routine)
    return _placed(routine, law.shift, law.scale, segment)


def _placed(routine: Term, shift: Term, scale: Term, segment: Segment) -> Term:
    low, high = segment.ends
    if (shift, scale) == (ZERO, ONE):
        return routine
    return call("_Ranged", routine, shift, scale, high) if low and high else call("_Affine", routine, shift, scale)


def _survival(signs: Signs, segment: Segment, positive: Callable[[Term], bool]) -> Term | None:
    """The law on an interval, if minus the log of the share on one side of the variable is a gamma variable."""
    own, (low, high) = segment.variable.term, segment.ends
    if segment.variable.domain.discrete or not (low and high):
        return None
    width = tidy(t.sub(high, low))
    gap = t.mul(width, t.exp(t.neg(own)))
    for rises, point in (False, t.add(low, gap)), (True, t.sub(high, gap)):
        kernel = tidy(t.sub(replace_free(segment.kernel, own, point), own))
        law = standard_law(kernel, own, HALF_LINE, positive)
        if law and law.name == "Gamma" and law.parameters[2] == ONE:
            a, rate = (factored(parameter, signs) for parameter in law.parameters[:2])
            return _placed(call("_Survival", a, rate, ("text", str(rises))), low, width, segment)
    return None


def _spike(segment: Segment) -> Term | None:
    """The one value that a kernel on a range of whole numbers tells from the others, if it tells no more."""
    variable, own = segment.variable, segment.variable.term
    if variable.domain.kind != "integer" or not all(segment.ends):
        return None
    for test in t.walk(segment.kernel):
        match test:
            case ("eq", left, right) if own in (left, right):
                spike = left if right == own else right
                others = t.add(spike, replace_free(segment.kernel, test, ZERO))
                return None if mentions(others, [variable.name]) else spike
    return None
