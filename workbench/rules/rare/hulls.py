"""Two rules for priors on a curved region of hyperparameters: that they are proper, and that an update stays there."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.kernel.analysis.calculus import derivative, limit, require_holder, running
from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.claims.updates import Hint
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Cited, Step
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

X, W = t.sym("x"), t.sym("w")
CITED = (
    "Diaconis and Ylvisaker (1979), Theorem 1: the conjugate prior of an exponential family is proper if its weight "
    "is positive, and its mean statistic lies inside the convex hull of the statistic's values"
)


@dataclass(frozen=True, eq=False)
class JensenGap(Step):
    """The second derivative, `curvature`, keeps its sign, so by Jensen's inequality `gap` has that sign too."""

    rule = "jensen"
    curvature: Value
    gap: Value


@dataclass(frozen=True, eq=False)
class InsideHull(Step):
    """The prior is the likelihood of the observation `centre` to the power `weight`, tilted inwards by `excess`."""

    rule = "hull"
    centre: Value
    weight: Value
    excess: Value


@dataclass(frozen=True, kw_only=True)
class Jensen(Hint):
    """Jensen's inequality holds for a `function` of X whose second derivative has one sign between two `ends`.

    It is recorded at two `points` between them, with positive `weights`.
    """

    function: Term
    ends: tuple[Term | None, Term | None]
    points: tuple[Term, Term]
    weights: tuple[Term, Term]

    def teach(self, proof: Proof, before: View, new_scalars: Callable[[], list[Value]]) -> None:
        view, function = before, self.function
        low, high = (view.number(end) if end else None for end in self.ends)
        (a, b), (u, v) = map(view.number, self.points), map(view.number, self.weights)
        _require_between([a, b], low, high)
        _require_between([u, v], view.algebra.zero, None)
        x, slope = running(view.scope, X, low, high), derivative(function, X)
        *_, curvature = (view.apply(term, x=x) for term in (function, slope, derivative(slope, X)))
        at_a, at_b, between = (view.apply(function, x=point) for point in (a, b, (u * a + v * b) / (u + v)))
        gap = (u * at_a + v * at_b - (u + v) * between).knowing(curvature.sign | s.NULL)
        proof.record(JensenGap(curvature=curvature, gap=gap))


@dataclass(frozen=True, kw_only=True)
class InsideTheHull(MassRule):
    """A conjugate prior is proper if its mean statistic lies inside the hull (Diaconis and Ylvisaker, cited).

    The prior is p(`centre` | theta)**`weight` * exp(`excess` * theta2), where the rule `likelihood` gives p mass 1.
    With the two parameters in this `order`, log p is linear in them with the `statistics` (T1, T2), functions of X.
    T1 passes through its value at the centre. Along the `path`, a function of W, T2 outgrows 1 and T1 with the sign of
    the excess. So the hull holds the ray from T(centre) in that direction, and has all but its end inside.
    """

    claims = ("prior.normalized",)
    likelihood: AnyRule
    order: tuple[str, ...]
    statistics: tuple[Term, Term]
    path: Term
    centre: Term
    weight: Term
    excess: Term

    def find_mass(self, law: LawProof) -> None:
        prior, proof, spec, order = law, law.proof, law.spec, self.order
        constant = premise(self.likelihood, proof, "likelihood.normalized").constant
        likelihood = LawProof(proof, "likelihood", constant)
        data, *others = likelihood.drawn
        domains = [spec[name].domain for name in (data, *order)]
        if spec.system != "None" or others or len(order) != 2 or sorted(order) != sorted(prior.drawn) or data in order:
            raise Unable("the hull is known for one scalar observation and two scalar parameters")
        if prior.exact or not likelihood.exact or set(likelihood.parameters) - {*order, *prior.parameters}:
            raise Unable("the hull needs a likelihood with its constant, in the prior's variables")
        if any(domain.discrete or domain.atoms or any(map(t.names, domain.terms)) for domain in domains):
            raise Unable("the hull needs fixed intervals for the observation and the parameters")
        if t.names(t.add(*self.statistics, self.path)) - set(prior.parameters):
            raise Unable("a statistic may use the observation and the hyperparameters only")

        def setup(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, prior.parameters + prior.drawn)
            return lambda: self._check(prior, likelihood, view)

        proof.lemma("inside the hull", Layout(1), setup)
        proof.record(Cited(CITED))

    def _check(self, prior: LawProof, likelihood: LawProof, view: View) -> None:
        proof, algebra, (data,) = prior.proof, view.algebra, likelihood.drawn
        (first, second), ends = self.statistics, view.ends(data, None)
        theta = [view.scalar(name, None) for name in self.order]
        centre, weight, excess = (view.number(prior.of_parameters(f)) for f in (self.centre, self.weight, self.excess))
        x, w = running(view.scope, X, *ends), running(view.scope, W, algebra.of(3), None)
        _require_between([centre, view.apply(self.path, w=w)], *ends)

        def log_likelihood(point: Value) -> Value:
            return algebra.log(View(view, {data: lambda _: point}).number(likelihood.density))

        def nonlinear(point: Value) -> Value:
            return (
                log_likelihood(point) - view.apply(first, x=point) * theta[0] - view.apply(second, x=point) * theta[1]
            )

        left_over = algebra.log(view.number(prior.density)) - weight * log_likelihood(centre) - excess * theta[1]
        for value in (nonlinear(x) - nonlinear(centre), left_over):
            prior.free(value, view, "the prior is not the conjugate prior of these statistics")
        weight.require(s.POSITIVE, "the prior's weight is not positive")
        for statistic in (first, second):
            require_holder(statistic, [lambda term: view.apply(term, x=x)])
        view.apply(derivative(first, X), x=centre).require(s.NONZERO, "the first statistic is flat at the centre")
        far, ratio = (
            limit(t.replace(term, {X: self.path}), lambda term: view.apply(term, w=w), w)
            for term in (second, t.div(first, second))
        )
        if not isinstance(far, int) or isinstance(ratio, int) or ratio:
            raise Unable("the hull may not reach far enough")
        (excess * far).require(s.POSITIVE, "the prior's mean statistic is not inside the hull")
        proof.record(InsideHull(centre=centre, weight=weight, excess=excess))


def _require_between(points: list[Value], low: Value | None, high: Value | None) -> None:
    gaps = [p - low for p in points if low is not None] + [high - p for p in points if high is not None]
    for gap in gaps:
        gap.require(s.POSITIVE, "a point lies outside its interval")
