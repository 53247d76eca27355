"""Samplers and moments, from the shape of a log density: its derivative or term ratio, and its support."""

from contextlib import suppress
from dataclasses import dataclass

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported, gradient_and_precision
from workbench.algebra.log_expansion import log_of, pieces
from workbench.algebra.standard_laws import KnownLaw, standard_law
from workbench.algebra.sympy_bridge import factored
from workbench.algebra.term_parts import mentions, replace_free, scalar_part, substitute, total
from workbench.codegen.derive.density_kernels import one_coordinate
from workbench.codegen.derive.problem import Problem
from workbench.codegen.derive.segments import Segment, integrated, segments
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import HALF, ONE, SIZE, ZERO, Term, call


@dataclass(frozen=True)
class Step:
    """The law of a variable given those of the earlier steps. A `chained` one lists the laws of its segments."""

    variable: Variable
    law: Term
    chained: bool = False


def factorise(problem: Problem, role: str, projective: bool) -> list[Step]:
    """A law as a chain of conditional laws, found by integrating out one variable after another."""
    spec, steps = problem.spec, list[Step]()
    remaining, kernel = list(spec.in_order(spec.laws[role].drawn)), problem.log_density(role)
    while remaining:
        last = [name for name in remaining if not any(name in spec.closure([o]) for o in remaining if o != name)]
        options = [option for name in reversed(last) for option in conditionals(problem, name, kernel, projective)]
        if not options:
            raise Unsupported(f"the {role} has no known kernel in {' or '.join(last)}")
        step = min(options, key=lambda option: _normal(option.law) is None)
        remaining.remove(step.variable.name)
        steps.insert(0, step)
        kernel = _marginal(problem, step, kernel, remaining)
    return steps


def conditionals(problem: Problem, name: str, log_density: Term, projective: bool) -> list[Step]:
    """The law of one variable given the others, if one is found."""
    variable = problem.spec[name]
    kernel = tidy(t.add(*(piece for piece in pieces(log_density) if mentions(piece, [name]))))
    if variable.shape == "matrix" or variable.domain.total:
        law_of = _of_matrix if variable.shape == "matrix" else _of_shares
        with suppress(Unsupported):
            return [Step(variable, law_of(problem, variable, kernel))]
        return []
    with suppress(Unsupported):
        return [Step(variable, _by_segments(problem, variable, segments(variable, kernel)))]
    if (
        variable.shape == "vector"
        and variable.domain.kind == "real"
        and not (variable.domain.terms or variable.domain.atoms)
        and variable.start == 1
    ):
        with suppress(Unsupported):
            gradient, precision = gradient_and_precision(kernel, variable)
            mean = tidy(t.mul(("inverse", precision), substitute(gradient, {name: ZERO})))
            return [Step(variable, call("_MultivariateNormal", mean, tidy(("inverse", precision))))]
    if projective and problem.spec.ordered:  # the last coordinate's factors then integrate to a constant
        with suppress(Unsupported):
            laws = [one_coordinate(problem.signs, segment) for segment in segments(variable, kernel, True)]
            return [Step(variable, call("list", *laws), chained=True)]
    return []


def _by_segments(problem: Problem, variable: Variable, parts: list[Segment]) -> Term:
    laws = [one_coordinate(problem.signs, segment) for segment in parts]
    if len(parts) == 1:
        return laws[0]
    length = t.node("max", t.add(SIZE, t.num(1 - variable.start)), ZERO)
    return call("_Joined", length, *(segment.placed(law) for segment, law in zip(parts, laws, strict=True)))


def _of_shares(problem: Problem, variable: Variable, kernel: Term) -> Term:
    """Independent gamma or Poisson kernels, given their total."""
    domain = variable.domain
    if domain.one_hot:
        return call("_Categorical", _label_weights(variable, kernel))
    loose = Variable(variable.name, "vector", type(domain)(domain.kind, ZERO))
    first, *others = segments(loose, kernel)
    if domain.discrete and not others and t.name_of(law := one_coordinate(problem.signs, first)) == "_Poisson":
        return call("_Multinomial", domain.total or ONE, t.column(t.argument(law)))
    tilted = t.sub(first.kernel, variable.term)  # a power of the variable then makes a gamma kernel
    match standard_law(tilted, variable.term, loose.domain, problem.signs.positive):
        case KnownLaw("Gamma", (weight, t.ONE, t.ONE)) if not others and domain.total == ONE:
            return call("_Dirichlet", ("column", weight))
    raise Unsupported("no known kernel with a fixed total")


def _label_weights(variable: Variable, kernel: Term) -> Term:
    """The log weight of each label. If the kernel is a sum over the coordinates, it is what a 1 adds there."""
    with suppress(Unsupported):
        first, *others = segments(Variable(variable.name, "vector", type(variable.domain)("integer", ZERO)), kernel)
        off, on = (tidy(replace_free(first.kernel, variable.term, value)) for value in (ZERO, ONE))
        if not others and not t.contains(off, "log"):  # a log may be infinite, and cannot then be subtracted
            return ("column", tidy(t.sub(on, off)))
    return call("_at_each_label", t.node("kernel", kernel, t.sym(variable.name)), SIZE)


def factor_apart(law: Term) -> Term:
    """A multivariate normal law with the scalar factor of its covariance as an argument of its own."""
    if t.name_of(law) != "_MultivariateNormal":
        return law
    mean, covariance = t.children(law)
    factor, word = scalar_part(covariance)
    return call("_MultivariateNormal", mean, t.mul(*word), factor) if word and factor != ONE else law


def _of_matrix(problem: Problem, variable: Variable, kernel: Term) -> Term:
    """det(S)^power exp(-trace(M S)/2), or the same with the inverse of S in the trace."""
    own, power = variable.term, ZERO
    inner: dict[Term, list[Term]] = {own: [], ("inverse", own): []}
    for piece in pieces(kernel):
        using, *more = [factor for factor in t.factors(piece) if mentions(factor, [variable.name])]
        scale = t.mul(*(factor for factor in t.factors(piece) if factor != using))
        if using == ("log", ("det", own)) and not more:
            power = t.add(power, scale)
            continue
        word = _under_trace(using)
        places = [k for k, factor in enumerate(word) if mentions(factor, [variable.name])]
        if more or len(places) != 1 or word[places[0]] not in inner:
            raise Unsupported("no known kernel of a matrix")
        inner[word[places[0]]].append(t.mul(t.num(-2), scale, ("eye",), *word[places[0] + 1 :], *word[: places[0]]))
    direct, inverted = (tidy(t.add(*parts)) for parts in inner.values())
    if (direct == ZERO) == (inverted == ZERO):
        raise Unsupported("no known kernel of a matrix")
    freedom = factored(tidy(t.add(t.mul(t.num(2), power), SIZE, ONE)), problem.signs)
    if inverted == ZERO:
        return call("_Wishart", freedom, tidy(("inverse", direct)))
    return call("_InverseWishart", tidy(t.neg(freedom)), inverted)


def _under_trace(term: Term) -> tuple[Term, ...]:
    """The factors of the matrix whose trace a term is."""
    match term:
        case ("trace", matrix):
            return t.factors(matrix)
        case ("dot", left, right):
            return (*t.factors(right), t.transpose(left))
    return ()


def _normal(law: Term) -> tuple[Term, Term] | None:
    """The mean (of coordinate i) and the variance or covariance, if the law is normal."""
    if t.name_of(law) not in ("_Normal", "_MultivariateNormal"):
        return None
    mean, variance = t.children(law)
    return (mean if t.name_of(law) == "_Normal" else tidy(t.entry(mean))), variance


def _marginal(problem: Problem, step: Step, log_density: Term, remaining: list[str]) -> Term:
    """The log kernel of the remaining variables."""
    name, normal = step.variable.name, _normal(step.law)
    using = tidy(t.add(*(piece for piece in pieces(log_density) if mentions(piece, [name]))))
    rest = tidy(t.sub(log_density, using))
    if not any(mentions(term, remaining) for term in (using, *step.variable.domain.terms)):
        return rest
    if normal is None or step.chained:
        return integrated(problem.spec, name, log_density, inner=True)
    joint = t.name_of(step.law) == "_MultivariateNormal"
    volume = log_of(("det", normal[1]) if joint else normal[1], problem.signs)
    if step.variable.shape == "vector" and not joint:
        volume = total(volume, step.variable.start)
    return tidy(t.add(rest, substitute(using, {name: normal[0]}), t.mul(HALF, volume)))


def marginal_laws(problem: Problem, steps: list[Step]) -> dict[str, Term]:
    """The law of each variable on its own: as it stands, or a normal one mixed over its scale."""
    drawn = {step.variable.name: step for step in steps}
    laws = {}
    for name, step in drawn.items():
        parents = [drawn[other] for other in drawn if other != name and mentions(step.law, [other])]
        normal = _normal(step.law)
        if step.chained or (parents and not (len(parents) == 1 and normal and not mentions(normal[0], drawn))):
            raise Unsupported(f"the marginal law of {name} has no closed form")
        laws[name] = call("_Student", normal[0], *_mixing(normal[1], parents[0])) if parents and normal else step.law
    return laws


def _mixing(variance: Term, parent: Step) -> tuple[Term, Term, Term]:
    """(factor, a, rate), such that a coordinate's variance is factor * y, and 1/y is Gamma(a, rate)."""
    own, (factor, word) = parent.variable.term, scalar_part(variance)
    match t.name_of(parent.law), t.children(parent.law):
        case "_Gamma", [a, rate, power]:
            ratio = tidy(t.mul(t.entry(variance), t.power(own, power)))
            if not mentions(ratio, [parent.variable.name]):
                return ratio, a, rate
        case "_InverseWishart", [freedom, scale] if word == (own,):
            return factor, *_of_a_diagonal(freedom, scale)
        case "_Wishart", [freedom, scale] if word == (t.inverse(own),):
            return factor, *_of_a_diagonal(freedom, t.inverse(scale))
    raise Unsupported(f"a variance depends on {parent.variable.name} in no known way")


def _of_a_diagonal(freedom: Term, scale: Term) -> tuple[Term, Term]:
    """The shape and rate of the reciprocal of a diagonal entry of an inverse Wishart matrix."""
    return tidy(t.mul(HALF, t.add(freedom, t.neg(SIZE), ONE))), tidy(t.mul(HALF, t.entry(scale)))
