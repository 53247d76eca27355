"""The statistic of one observation: the coefficients of the log likelihood, as a function of the parameter."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from workbench.algebra.factorising import log_linear
from workbench.algebra.product_forms import as_written
from workbench.algebra.quoting import quote
from workbench.kernel.claims.projection import step_of
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.normal_form.atoms import Atom
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm, solve_for
from workbench.prover.points import Point, as_pairs
from workbench.prover.search import Prover, Rules
from workbench.rules.limits.hypotheses import coarser, witness_tail
from workbench.rules.limits.sufficiency import (
    STATISTIC,
    Factorisation,
    StatisticForgets,
    StatisticInverts,
    StatisticMerges,
    entries,
    latent_of,
    observed,
)
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.syntax.statements import Component
from workbench.theory.obligations import Obligation
from workbench.theory.searching import TWO_STEPS, search

OBSERVATIONS = 80  # among which two with the same statistic are sought, at each size
_WHOLE = tuple(
    Obligation.citing(claim, f"{result}, with the whole observation as the statistic", says)
    for claim, result, says in (
        ("statistic.sufficient", "Definition 3", "the whole observation is sufficient"),
        ("statistic.projective", "(A.2)", "the whole observation is projected as the data are"),
    )
)


def statistic(prover: Prover, update_projective: str) -> tuple[Obligation, ...]:
    """`statistic.sufficient` and `statistic.projective`, given the verdict on (6.3).

    Where no smaller statistic is found, or nothing speaks against its square but no proof is found, the whole
    observation serves.
    """
    sufficient = search(prover, "statistic.sufficient", _factorisations(prover.spec))
    components = sufficient.theorem.statement.statistic if sufficient.theorem else None
    if components is None:
        return _WHOLE
    witnesses = _collisions(prover.spec, components) if update_projective != "proved" else ()
    square = search(prover, "statistic.projective", _projectors(prover.spec, components), witnesses)
    if square.theorem is None and update_projective != "refuted":
        return _WHOLE
    return Obligation.of("statistic.sufficient", sufficient), Obligation.of("statistic.projective", square)


def _likelihood_alone(spec: Spec) -> Declaring:
    names = spec.closure(spec.laws["likelihood"].drawn + spec.parameters("likelihood"))
    alone = replace(spec, variables=tuple(spec[name] for name in names))
    return loosely(Declaring(scratch(alone), names))


def _factorisations(spec: Spec) -> Rules:
    law, latent, view = spec.laws["likelihood"], set(latent_of(spec)), _likelihood_alone(spec)
    kernel = view.number(kernel_of(log_linear(spec, law.density, latent, set(law.drawn)), spec.carriers(latent)))
    features, data = Features(view.scope, latent).add(logarithm(kernel)), Features(view.scope, set(law.drawn))
    if features.words:
        raise Unable("the statistic has a matrix part")
    components, layout, algebra = [], view.scope.layout, view.algebra
    for feature, coefficient in features.numbers.items():
        weight, start = (feature[0] * feature[1], layout.head + 1) if isinstance(feature, tuple) else (feature, None)
        varying = sum((algebra.of(f * c) for f, c in data.apart(coefficient.flat) if f.mask), algebra.zero)
        for value in filter(None, (varying, coefficient - varying)):
            terms = (as_model_term(quote(part), layout) for part in (algebra.of(weight), value))
            components.append(Component(next(terms), as_written(spec, next(terms)), start))
    yield Factorisation(statistic=tuple(components))


def _projectors(spec: Spec, statistic: tuple[Component, ...]) -> Rules:
    count = len(observed(spec, statistic))
    yield StatisticMerges(statistic=statistic, merges=(ADD,) * count)
    data = spec.laws["likelihood"].drawn
    inverses = {name: inverse for name in data for inverse in islice(_inverses(spec, statistic, name), 1)}
    if len(inverses) == len(data):
        yield StatisticInverts(statistic=statistic, inverses=inverses)
    if step_of(spec) == "merge" and count < 4:
        for merges in product((ADD, MAX, MIN), repeat=count):
            yield StatisticMerges(statistic=statistic, merges=merges)


def _inverses(spec: Spec, statistic: tuple[Component, ...], name: str) -> Iterator[tuple[int, t.Term]]:
    """An observed variable as a formula in one component."""
    view, data = _likelihood_alone(spec), set(spec.laws["likelihood"].drawn)
    place, algebra = view.generic[0] if view.generic else None, view.algebra
    given = algebra.named(algebra.atoms.enter(Atom("variable", STATISTIC), 0))
    for number, component in enumerate(observed(spec, statistic)):
        if t.names(component.value) & data == {name} and bool(component.start) == (spec[name].shape == "vector"):
            for unknown in algebra.atoms.of(view.number(spec[name].term, place).mask):
                if (root := solve_for(view.number(component.value, place) - given, unknown)) is not None:
                    yield number, quote(root)


def _collisions(spec: Spec, statistic: tuple[Component, ...]) -> Rules:
    """Pairs of observations that the statistic confuses, and that the statistic one step coarser tells apart."""
    data, components = spec.laws["likelihood"].drawn, observed(spec, statistic)
    for size, steps in ((2, 1), (3, 1), TWO_STEPS, (4, 1)):
        point = Point(spec, size, 0, witness_tail(spec, size, steps))
        given = point.draw(point.reader, [v.name for v in spec.variables if v.name not in data])
        fixed = dict(point.values)
        seen: dict[tuple, tuple[dict[t.Term, Fraction], list[list]]] = {}
        for number in range(OBSERVATIONS):
            point.trial, tag = 1 + number // 10, str(number)
            view = point.draw(given, data, tag)
            values = point.copies(tag)
            fine, coarse = ([[e.key for e in entries(v, c)] for c in components] for v in (view, coarser(view, steps)))
            earlier, known = seen.setdefault(tuple(map(tuple, fine)), (values, coarse))
            gaps = [(k, j) for k, row in enumerate(coarse) for j, entry in enumerate(row) if entry != known[k][j]]
            for component, entry in gaps[:1]:
                both = fixed | earlier | {t.copy("other", term): value for term, value in values.items()}
                yield StatisticForgets(
                    statistic=statistic, size=size, steps=steps, point=as_pairs(both), component=component, entry=entry
                )
