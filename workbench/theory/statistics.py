"""The statistic of one observation: the coefficients of the log likelihood, as a function of the parameter."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from workbench.kernel.claims.projection import step_of
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.quoting import quote
from workbench.prover.attempts import Method
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm, solve_for
from workbench.prover.points import Point
from workbench.prover.search import Prover
from workbench.prover.spelling import log_linear
from workbench.prover.tidying import tidy
from workbench.rules.limits.hypotheses import coarser, witness_tail
from workbench.rules.limits.statistics import STATISTIC, entries, latent_of, observed
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.theory.obligations import Obligation
from workbench.theory.searching import TWO_STEPS, search, told

OBSERVATIONS = 80  # among which two with the same statistic are sought, at each size
_WHOLE = tuple(
    Obligation.citing(claim, f"{result}, with the whole observation as the statistic", says)
    for claim, result, says in (
        ("statistic.sufficient", "Definition 3", "the whole observation is sufficient"),
        ("statistic.projective", "(A.2)", "the whole observation projects by the system's own projector"),
    )
)


def statistic(prover: Prover, update_projective: str) -> tuple[Obligation, ...]:
    """`statistic.sufficient` and `statistic.projective`, given the verdict on (6.3).

    Where no smaller statistic is found, or nothing speaks against its square but no proof is found, the whole
    observation serves.
    """
    sufficient = search(prover, "statistic.sufficient", _factorisations(prover.spec))
    if sufficient.theorem is None:
        return _WHOLE
    spec, method = prover.spec, dict(sufficient.theorem.method)
    witnesses = _collisions(spec, method) if update_projective != "proved" else ()
    square = search(prover, "statistic.projective", _projectors(spec, method), witnesses)
    if square.theorem is None and update_projective != "refuted":
        return _WHOLE
    return (
        told("statistic.sufficient", sufficient, "the likelihood is an exponential family in the statistic"),
        told(
            "statistic.projective",
            square,
            "the statistic of a projected observation is a function of the observation's statistic",
            "two observations have the same statistic, and their projections do not",
        ),
    )


def _likelihood_alone(spec: Spec) -> Declaring:
    names = spec.closure(spec.laws["likelihood"].drawn + spec.parameters("likelihood"))
    alone = replace(spec, variables=tuple(spec[name] for name in names))
    return loosely(Declaring(scratch(alone), names))


def _factorisations(spec: Spec) -> Iterator[Method]:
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
            components.append({"weight": next(terms), "value": tidy(spec, next(terms)), "start": start})
    yield {"statistic": components}


def _projectors(spec: Spec, method: Method) -> Iterator[Method]:
    count = len(observed(spec, method["statistic"]))
    yield {**method, "merges": [ADD] * count}
    inverses = {name: next(_inverses(spec, method, name), None) for name in spec.laws["likelihood"].drawn}
    if all(inverses.values()):
        yield {**method, "inverses": inverses}
    if step_of(spec) == "merge" and count < 4:
        yield from ({**method, "merges": merges} for merges in product((ADD, MAX, MIN), repeat=count))


def _inverses(spec: Spec, method: Method, name: str) -> Iterator[tuple[int, t.Term]]:
    """An observed variable as a formula in one component."""
    view, data = _likelihood_alone(spec), set(spec.laws["likelihood"].drawn)
    place, algebra = view.generic[0] if view.generic else None, view.algebra
    given = algebra.named(algebra.atoms.enter(Atom("variable", STATISTIC), 0))
    for number, component in enumerate(observed(spec, method["statistic"])):
        if t.names(component["value"]) & data == {name} and bool(component["start"]) == (spec[name].shape == "vector"):
            for unknown in algebra.atoms.of(view.number(spec[name].term, place).mask):
                if (root := solve_for(view.number(component["value"], place) - given, unknown)) is not None:
                    yield number, quote(root)


def _collisions(spec: Spec, method: Method) -> Iterator[Method]:
    """Pairs of observations that the statistic confuses, and that the statistic one step coarser tells apart."""
    data, components = spec.laws["likelihood"].drawn, observed(spec, method["statistic"])
    for place in ({"size": 2}, {"size": 3}, TWO_STEPS, {"size": 4}):
        point = Point(spec, place["size"], 0, witness_tail(spec, place))
        given = point.draw(point.reader, [v.name for v in spec.variables if v.name not in data])
        fixed = dict(point.values)
        seen: dict[tuple, tuple[dict[t.Term, Fraction], list[list]]] = {}
        for number in range(OBSERVATIONS):
            point.trial, tag = 1 + number // 10, str(number)
            view = point.draw(given, data, tag)
            values = {term[2]: value for term, value in point.values.items() if term[:2] == ("copy", tag)}
            fine, coarse = ([[e.key for e in entries(v, c)] for c in components] for v in (view, coarser(view, place)))
            earlier, known = seen.setdefault(tuple(map(tuple, fine)), (values, coarse))
            gaps = [(k, j) for k, row in enumerate(coarse) for j, entry in enumerate(row) if entry != known[k][j]]
            for component, entry in gaps[:1]:
                both = fixed | earlier | {("copy", "other", term): value for term, value in values.items()}
                witness = {"kind": "same statistic", **place, "component": component, "entry": entry}
                yield {**method, **witness, "point": [(term, t.num(value)) for term, value in both.items()]}
