"""The canonical prior (6.7): exp(<gamma, eta(theta)> - lam*A(theta)), against Lebesgue measure in eta."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

from workbench.algebra.factorising import log_linear
from workbench.algebra.product_forms import as_written
from workbench.algebra.quoting import quote, quote_ratio
from workbench.kernel.analysis.bounding_moves import Compare
from workbench.kernel.analysis.exact_moves import Table
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.claims.projection import Fibre
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.failures import Divergent, Unable, Undecided
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.derivatives import slope
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.values import Value
from workbench.prover.advisor import Search
from workbench.prover.convexity import inside_the_hull
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm
from workbench.prover.integral_moves import Proposal, Prospects, prospects
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Law, Spec, Variable, fresh
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate


@dataclass(frozen=True)
class Component:
    """One term statistic*natural of the log likelihood. With `each`, there is one at every coordinate."""

    statistic: Term
    natural: Term
    each: bool


@dataclass(frozen=True)
class ExponentialFamily:
    """log p(x | theta) = the components - the cumulant + something free of theta."""

    latent: tuple[str, ...]
    components: list[Component]
    cumulant: Term  # its part that is no sum over the coordinates of theta
    cumulant_each: Term  # and the summand of that sum
    start: int


def default_latent(spec: Spec) -> tuple[str, ...]:
    """The real parameters, but for those declared known and those that bound the observations."""
    ends = [end for name in spec.laws["likelihood"].drawn for end in spec[name].domain.terms]
    known = set(spec.fixed).union(*map(t.names, ends))
    return tuple(name for name in spec.parameters("likelihood") if name not in known and not spec[name].domain.discrete)


def exponential_family(spec: Spec, density: Term, latent: tuple[str, ...]) -> ExponentialFamily:
    """Each natural parameter is scaled so that it increases with theta."""
    reader, data = scratch(spec), set(spec.laws["likelihood"].drawn)
    view, algebra = loosely(Declaring(reader, [variable.name for variable in spec.variables], latent)), reader.algebra
    kernel = view.number(kernel_of(log_linear(spec, density, set(latent), data), spec.carriers(latent)))
    features, observed = Features(reader.scope, set(latent)).add(logarithm(kernel)), Features(reader.scope, data)
    if features.words or not latent:
        raise Unable(
            "a canonical prior is derived for real scalars and vectors; declare matrices known, or give a prior"
        )
    naturals: dict[tuple[bool, Ratio], Ratio] = {}
    for feature, coefficient in features.numbers.items():
        function = feature[0] * feature[1] if isinstance(feature, tuple) else feature
        if observed.varying(function.mask):
            raise Unable("the likelihood is no exponential family: the parameter and the data do not separate")
        used = algebra.atoms.of(algebra.atoms.uses(function.mask))
        if any(atom.name in latent and atom.position is not None and not atom.level for atom in used):
            continue  # a first coordinate: the kernel will check that the generic formula serves it
        for statistic, weight in observed.apart(coefficient.flat):
            key = (isinstance(feature, tuple), statistic)
            naturals[key] = naturals.get(key, ZERO) + weight * function
    cumulants = {each: -naturals.pop((each, ONE), ZERO) for each in (False, True)}
    grouped: dict[tuple[bool, Ratio], Ratio] = {}
    for (each, statistic), natural in naturals.items():
        if natural:
            unit = _increasing(features, view, latent, natural)
            grouped[each, unit] = grouped.get((each, unit), ZERO) + statistic * (natural / unit)
    _absorb_constants(features, grouped, cumulants)

    def term(ratio: Ratio) -> Term:
        return as_written(spec, as_model_term(quote_ratio(algebra, ratio), reader.scope.layout))

    components = [Component(term(statistic), term(natural), each) for (each, natural), statistic in grouped.items()]
    components.sort(key=lambda component: [name not in t.names(component.natural) for name in latent])
    start = max(spec[name].start for name in latent)
    return ExponentialFamily(latent, components, term(cumulants[False]), term(cumulants[True]), start)


def _absorb_constants(
    features: Features, grouped: dict[tuple[bool, Ratio], Ratio], cumulants: dict[bool, Ratio]
) -> None:
    """The statistic is fixed only up to a constant. Keep the one that the density was written with."""
    written = features.scope.spec.laws["likelihood"]
    if not written.normalize:
        return
    view = features.scope.owners["", written.drawn[0]]
    bare = Features(features.scope, features.of).add(logarithm(view.number(kernel_of(written.density, features.of))))
    observed = Features(features.scope, set(written.drawn))
    for feature, coefficient in bare.numbers.items():
        each = isinstance(feature, tuple)
        function = feature[0] * feature[1] if each else feature
        constant = dict(observed.apart(coefficient.flat)).get(ONE)
        if constant and (each, function) in grouped:
            grouped[each, function] = grouped[each, function] + constant
            cumulants[each] = cumulants[each] + constant * function


def _coordinates(view: Declaring, latent: tuple[str, ...]) -> list[Value]:
    spec = view.scope.spec
    return [view.scalar(name, None if spec[name].shape == "scalar" else view.generic[0]) for name in latent]


def _increasing(features: Features, view: Declaring, latent: tuple[str, ...], natural: Ratio) -> Ratio:
    """The function without its constant factors, with the sign that makes it increase."""
    unit = ONE
    for factor, count in natural.factor()[1].items():
        unit = unit * factor**count if features.varying(factor.mask) else unit
    slopes = [slope(view.algebra.of(unit), x) for x in _coordinates(view, latent)]
    return -unit if next((rate.sign for rate in slopes if rate), s.ANY) == s.NEGATIVE else unit


def _jacobian(spec: Spec, family: ExponentialFamily) -> Term:
    view = loosely(Declaring(scratch(spec), [variable.name for variable in spec.variables], family.latent))
    variables, position = _coordinates(view, family.latent), view.generic[0] if view.generic else None
    rows = [[slope(view.number(c.natural, position), x) for x in variables] for c in family.components]
    if len(rows) != len(variables):
        raise Unable(f"the likelihood has {len(rows)} natural parameters for {len(variables)} parameters; see `known`")
    determinant = view.algebra.zero
    for order in permutations(range(len(rows))):
        inversions = sum(a > b for k, a in enumerate(order) for b in order[k + 1 :])
        determinant += view.algebra.product(row[k] for row, k in zip(rows, order, strict=True)) * (-1) ** inversions
    if determinant.sign not in s.STRICT:
        raise Unable("the natural parameter is not monotone in the parameter", determinant)
    return quote(view.algebra.magnitude(determinant))


def with_canonical_prior(spec: Spec, density: Term) -> Spec:
    """The model with the prior (6.7), on the hyperparameters for which it is proper. `density` is the likelihood's."""
    family = exponential_family(spec, density, default_latent(spec))
    shapes = {spec[name].shape for name in family.latent}
    if len(shapes) > 1 or any(component.each != (shapes == {"vector"}) for component in family.components):
        raise Unable("a canonical prior needs parameters that are all scalars or all vectors; see `known`")
    (shape,), single = shapes, len(family.components) == 1
    lam = fresh(spec, "lam", "scalar", HALF_LINE)
    gammas = [
        replace(fresh(spec, "gamma" if single else f"gamma{k + 1}", shape, LINE), start=family.start)
        for k in range(len(family.components))
    ]
    cumulant = family.cumulant_each if shape == "vector" else family.cumulant
    tilts = [_exponential(gamma.term, c.natural) for gamma, c in zip(gammas, family.components, strict=True)]
    each = t.mul(*tilts, _exponential(t.neg(lam.term), cumulant), _jacobian(spec, family))
    kernel = (
        each
        if shape == "scalar"
        else t.mul(("prod", each, t.num(family.start), t.SIZE), _exponential(t.neg(lam.term), family.cumulant))
    )
    if shape == "scalar" and family.cumulant_each != t.ZERO:  # `each` serves to propose the domains without this
        first = t.num(scratch(spec).scope.layout.head + 1)
        kernel = t.mul(kernel, t.fold("prod", _exponential(t.neg(lam.term), family.cumulant_each), first))
    draft = replace(
        spec,
        variables=(*spec.variables, lam, *gammas),
        laws={**spec.laws, "prior": Law(family.latent, as_written(spec, kernel), True)},
    )
    if any(spec[name].domain.total for name in family.latent):  # log(theta) is natural, and each exponent is free
        bounded = [replace(gamma, domain=HALF_LINE) for gamma in gammas]
        variables = (*spec.variables, lam, *bounded)
    else:
        try:
            variables = _with_least_weight(replace(draft, variables=_where_proper(draft, each)), each, lam)
        except Unable:
            naturals = [component.natural for component in family.components]
            if spec.system != "None" or len(naturals) != 2 or any(t.tag(natural) != "var" for natural in naturals):
                raise
            variables = inside_the_hull(
                draft, density, {t.name_of(n): g.name for n, g in zip(naturals, gammas, strict=True)}
            )
    complete = replace(draft, variables=variables)
    validate(complete)
    return complete


def _exponential(weight: Term, exponent: Term) -> Term:
    """exp(weight*exponent), with logarithms as powers: as one base, if the weight multiplies a logarithm as a whole."""
    powers: list[Term] = []
    for summand in t.summands(exponent):
        logs = [factor for factor in t.factors(summand) if t.tag(factor) == "log"]
        others = t.mul(*(factor for factor in t.factors(summand) if not logs or factor is not logs[0]))
        powers.append(t.power(t.children(logs[0])[0], others) if logs else t.exp(summand))
    exponentials = [power for power in powers if t.tag(power) == "exp"]
    if exponentials == powers:
        return t.ONE if exponent == t.ZERO else t.exp(t.mul(weight, exponent))
    return t.node("pow", t.mul(*powers), weight) if exponentials else t.mul(*(_raised(p, weight) for p in powers))


def _raised(term: Term, weight: Term) -> Term:
    match term:
        case ("pow", base, exponent):
            return t.node("pow", base, t.mul(exponent, weight))
    return t.node("pow", term, weight)


def _where_proper(draft: Spec, each: Term) -> tuple[Variable, ...]:
    """Each condition that the integral needs becomes an end of a domain, if the integral is infinite without it."""
    while True:
        try:
            _mass(draft, each)
            return draft.variables
        except Undecided as doubt:
            draft = _narrowed(draft, each, doubt)


def _with_least_weight(draft: Spec, each: Term, lam: Variable) -> tuple[Variable, ...]:
    """lam > 0, as in (6.7), unless the prior stays proper down to another constant."""
    if not any(lam.name in t.names(end) for variable in draft.variables for end in variable.domain.terms):
        with suppress(Unable):
            wider = replace(draft, variables=_where_proper(_with(draft, replace(lam, domain=LINE)), each))
            if t.tag(wider[lam.name].domain.low or t.SIZE) == "num" and _with(wider, lam) == draft:
                return wider.variables
    return draft.variables


def _mass(draft: Spec, each: Term, search: Search | None = None) -> Value:
    """Of the generic coordinate's factor."""
    latent = draft.laws["prior"].drawn
    view = loosely(Declaring(scratch(draft), draft.closure(draft.parameters("prior"))))
    position = view.generic[0] if draft[latent[0]].shape == "vector" else None
    fibre = Fibre(Proof(draft, search or Search()), "prior", view, None, latent[::-1])
    if position is not None:
        fibre.integrator = replace(fibre.integrator, group=view.scope.groups[0])
    slots = [fibre.coordinate(name, position) for name in fibre.order]
    return fibre.nested(slots, lambda chosen: fibre.at(chosen).number(each, position), {})


def _narrowed(draft: Spec, each: Term, doubt: Undecided) -> Spec:
    algebra, hyper = doubt.left.algebra, draft.hyperparameters
    for factor in doubt.left.ratio.factor()[1]:
        atoms = [atom for atom in algebra.atoms.of(factor.mask) if atom.name in hyper]
        if not atoms or algebra.signs.of(factor) in s.STRICT:
            continue
        atom = max(atoms, key=lambda candidate: hyper.index(candidate.name))
        terms, variable = factor.coefficients(atom.index), draft[atom.name]
        if len(terms) != 2:
            continue
        end = as_written(draft, as_model_term(quote_ratio(algebra, -terms[0] / terms[1]), scratch(draft).scope.layout))
        domains = (replace(variable.domain, low=end), replace(variable.domain, high=end))
        sides = [_with(draft, replace(variable, domain=domain)) for domain in domains]
        infinite = [_diverges(side, each) for side in sides]
        if infinite.count(True) == 1 and sides[infinite.index(False)] != draft:
            return sides[infinite.index(False)]
    raise Unable("the domain on which the canonical prior is proper could not be found", doubt.left)


def _with(spec: Spec, variable: Variable) -> Spec:
    return replace(spec, variables=tuple(variable if old.name == variable.name else old for old in spec.variables))


def _diverges(draft: Spec, each: Term) -> bool:
    try:
        _mass(draft, each, _Doubting())
    except Unable as failure:
        return isinstance(failure, Divergent)
    return False


class _Doubting(Search):
    """Looks for an end at which the integral is infinite, before anything else."""

    def move(self, integrand: Value, variable: Value, span: Range, scope: Scope) -> Proposal | None:
        move = super().move(integrand, variable, span, scope)
        return Compare() if isinstance(move, Table) and prospects(move, scope) != Prospects.SURE else move
