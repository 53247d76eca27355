"""Proposing how a density is built from simpler ones: by symmetry, by conditioning, or as a mixture."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from workbench.kernel.theorems import Certificate
from workbench.prover.references import classical
from workbench.rules.rare.changes_of_variables import Symmetrised, family
from workbench.rules.rare.composite_masses import Components, InTurn, conditional, marginal
from workbench.rules.rare.linear_forms import OneLinearForm
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, LINE, Law, Spec, Variable
from workbench.syntax.terms import Term

FindMass = Callable[[Spec], Certificate | None]  # proves that a model's one family is normalized
_SKEWING = ("erf", "atan", "exp", "sin", "sign", "gt", "ge")


def symmetries(spec: Spec, law: Law, find_mass: FindMass) -> Iterator[Symmetrised]:
    """A skewing factor, such as 1 + erf(x), averages with its mirror image to its value at the centre."""
    lines = [spec[name] for name in law.drawn if spec[name].domain == LINE and spec[name].start == 1]
    for factor in t.factors(law.density):
        skewed = [variable for variable in lines if variable.name in t.names(factor)]
        base = t.base_and_exponent(t.children(factor)[0] if t.tag(factor) == "prod" else factor)[0]
        if not skewed or t.tag(base) != "add" or not t.contains(base, *_SKEWING):
            continue
        centre = {variable.name: _centre(variable, factor, law.drawn) for variable in skewed}
        middle = t.replace(factor, {variable.term: centre[variable.name] for variable in skewed})
        even = t.replace(law.density, {factor: middle})
        if found := find_mass(family(spec, replace(law, density=even))):
            yield Symmetrised(centre=centre, even=even, mass=found.rule)


def _centre(x: Variable, factor: Term, drawn: tuple[str, ...]) -> Term:
    """What the factor takes from x, if anything."""
    for part in t.walk(factor):
        others = [summand for summand in t.summands(part) if summand != x.term]
        if others and x.term in t.summands(part) and not t.names(t.add(*others)) & set(drawn):
            return t.neg(t.add(*others))
    return t.ZERO


def linear_forms(spec: Spec, law: Law) -> Iterator[OneLinearForm]:
    """A factor with an error function of one sum or inner product, where the other factors are Gaussian."""
    x = spec[law.drawn[0]]
    for factor in t.factors(law.density) if (x.shape, x.domain) == ("vector", LINE) else ():
        forms = {part for part in t.walk(factor) if t.tag(part) in ("sum", "dot") and x.name in t.names(part)}
        if len(forms) != 1 or not t.contains(factor, "erf"):
            continue
        (form,), rest = forms, family(spec, replace(law, density=t.replace(law.density, {factor: t.ONE})))
        for reference, mass in classical(rest, "family"):
            mean, covariance = reference.arguments.values()
            profile = t.replace(factor, {form: t.add(t.replace(form, {x.term: mean}), LEFT)})
            yield OneLinearForm(mean=mean, covariance=covariance, weights=_slope(form, x), profile=t.mul(mass, profile))


def _slope(form: Term, x: Variable) -> Term:
    """The coefficient of x[i] in a sum, or in an inner product with symmetric matrices in it."""

    def rise(term: Term) -> Term:
        return t.sub(t.replace(term, {x.term: t.ONE}), t.replace(term, {x.term: t.ZERO}))

    first, second, *_ = t.children(form)
    if t.tag(form) == "sum":
        return rise(first)
    varying, other = (first, second) if x.name in t.names(first) else (second, first)
    *matrices, vector = t.factors(varying)
    return t.mul(rise(t.entry(vector)), t.entry(t.mul(*reversed(matrices), other)))


def in_turn(spec: Spec, law: Law, find_constant: FindMass, find_mass: FindMass) -> Iterator[InTurn]:
    """One drawn variable at a time: first those that occur in the fewest factors, and a matrix last."""

    def entanglement(name: str) -> tuple[bool, int]:
        return spec[name].shape == "matrix", sum(name in t.names(factor) for factor in t.factors(law.density))

    free = [name for name in law.drawn if name not in spec.closure(set(law.drawn) - {name})]
    for name in sorted(free, key=entanglement)[:2] if len(law.drawn) > 1 else ():
        inner = find_constant(conditional(spec, law, (name,)))
        constant = inner.statement.constant if inner else None
        if inner and constant and (outer := find_mass(marginal(spec, law, (name,), constant))):
            yield InTurn(inner=(name,), inner_mass=inner.rule, outer_mass=outer.rule)


def components(spec: Spec, law: Law) -> Iterator[Components]:
    """For drawn scalars whose density has a sum over the coordinates."""
    if all(spec[name].shape == "scalar" for name in law.drawn):
        apart, each = _by_terms(law.density, set(law.drawn))
        if each != t.ZERO:
            yield Components(apart=apart, each=each)


def _by_terms(term: Term, drawn: set[str]) -> tuple[Term, Term]:
    """A formula as a part that stands apart, and a formula in i whose sum over the coordinates is the rest."""
    match term:
        case ("sum", body, t.ONE, t.SIZE) if t.names(body) & drawn:
            return t.ZERO, body
        case ("add", *summands):
            pairs = [_by_terms(summand, drawn) for summand in summands]
            return t.add(*(apart for apart, _ in pairs)), t.add(*(each for _, each in pairs))
        case ("mul", *factors):
            for k, (apart, each) in enumerate(_by_terms(factor, drawn) for factor in factors):
                if each != t.ZERO:
                    weight = t.mul(*factors[:k], *factors[k + 1 :])
                    return t.ZERO if apart == t.ZERO else t.mul(weight, apart), t.mul(weight, each)
    return term, t.ZERO
