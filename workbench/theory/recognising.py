"""Guesses at the classical form of a law, on which a pullback's criterion rests. The kernel checks each."""

from collections.abc import Iterator

from workbench.algebra.quoting import quote
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.values import Value
from workbench.prover.exploring import loosely, scratch
from workbench.prover.features import Features, logarithm
from workbench.rules.limits.members import Dirichlet, Gaussian, Member
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec


def _log_kernel(spec: Spec, member: Member) -> tuple[View, Value]:
    role = member.roles[0]
    view = loosely(Declaring(scratch(spec), spec.closure(member.drawn + spec.parameters(role))))
    if not view.generic:
        raise Unable("the model has no coordinates")
    return view, logarithm(view.number(kernel_of(spec.laws[role].density, set(member.drawn))))


def gaussian(spec: Spec, member: Member) -> Iterator[Gaussian]:
    """The mean and the variance from the coefficients of x and x**2; with a matrix, the likely candidates."""
    parameters = [spec[name] for name in spec.parameters(member.roles[0])]
    if matrices := [variable.name for variable in parameters if variable.shape == "matrix"]:
        means = [*(v.term for v in parameters if v.shape == "vector"), t.ZERO]
        scalars = [v.term for v in parameters if v.shape == "scalar"]
        scales = [t.ONE, *(t.power(v, t.num(k)) for v in scalars for k in (1, 2, -1))]
        yield from (Gaussian(mean=m, variance=c, matrix=k) for k in matrices for c in scales for m in means + scalars)
        return
    view, kernel = _log_kernel(spec, member)
    features = Features(view.scope, set(member.drawn))
    features.matrices = False
    x, one = view.number(member.of, view.generic[0]).ratio, view.algebra.one.ratio
    numbers = features.add(kernel).numbers
    linear, quadratic = (numbers.get((one, x**k), view.algebra.zero) for k in (1, 2))
    if quadratic:
        variance = -1 / (2 * quadratic)
        yield Gaussian(mean=quote(linear * variance), variance=quote(variance))


def dirichlet(spec: Spec, member: Member) -> Iterator[Dirichlet]:
    """The factor from the base measure to the Dirichlet parameter."""
    bases = [spec[name].term for name in member.values if spec[name].shape == "vector"]
    if bases and member.vector.domain.total:
        view, kernel = _log_kernel(spec, member)
        feature = view.algebra.log_atom(view.number(member.of, view.generic[0]).ratio)
        numbers = Features(view.scope, set(member.drawn)).add(kernel).numbers
        shape = numbers.get((view.algebra.one.ratio, feature), view.algebra.zero) + 1
        yield Dirichlet(scale=quote(shape / view.number(bases[0], view.generic[0])))
