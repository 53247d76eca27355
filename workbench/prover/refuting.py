"""Proposing witnesses: small sizes and simple numbers first, then the sizes that the model's own numbers point at."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from workbench.algebra.quoting import quote
from workbench.kernel.claims.law_witnesses import LawWitness, NegativeDensity, WrongMarginal
from workbench.kernel.claims.projection import Projection, projected, step_of, tail_of
from workbench.kernel.claims.update_witnesses import (
    MOST_OBSERVATIONS,
    AgainstEveryUpdate,
    AgainstTheClaimed,
    LeavesDomain,
    NoSupport,
    OrderMatters,
    SeparatingSum,
    WrongRatio,
)
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.claims.witnesses import WRITTEN_OUT
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import head_length
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.ratios import ZERO, Ratio
from workbench.kernel.normal_form.values import Value
from workbench.prover.attempts import safely
from workbench.prover.features import Features, logarithm
from workbench.prover.linear import dependence
from workbench.prover.paths import paths
from workbench.prover.points import FAR_TRIALS, Point, as_pairs, constants
from workbench.rules.rare.tails import NoMember
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Update

LARGEST_SIZE = 10**9
LONGEST_WEIGHTS = 20_000  # characters


def schedule(spec: Spec, least: int) -> Iterator[tuple[int, int]]:
    """Pairs of a size and a trial."""
    vectors = spec.system != "None"
    small = range(least, least + (max(3, head_length(spec) + 2) if vectors else 1))
    middle = [int(c) + d for c in constants(spec) for d in (0, 1, 2) if 2 < c < WRITTEN_OUT - 1 and vectors]
    for trials, sizes in (
        (range(6), small),
        (FAR_TRIALS, small[:1]),
        (range(6, 16), small),
        (range(4), sorted({*middle} - {*small})),
        (range(16, 40), small[:2]),
        (range(3, 40, 4), range(small[-1], small[-1] + 4) if vectors else ()),
        (range(8), (8, WRITTEN_OUT) if vectors else ()),
    ):
        yield from ((size, trial) for size in sizes for trial in trials)


def large_counts(spec: Spec) -> list[int]:
    """Numbers of observations at which an update may first fail."""
    return sorted({int(c) + 1 for c in constants(spec) if 3 < c < MOST_OBSERVATIONS} | {20, 100})


def large_sizes(spec: Spec) -> list[int]:
    """Sizes past those that are written out."""
    scales = [int(max(c, 1 / c)) for c in constants(spec)]
    pointed = {size for c in scales for size in (c, c + 1, c + 2, c + 3, 2 * c + 3)} | {16, 40, 100, 400}
    return sorted(size for size in pointed if WRITTEN_OUT + 2 < size < LARGEST_SIZE and spec.system != "None")


def law_point(spec: Spec, role: str, kind: type[LawWitness], size: int, trial: int) -> statements.Point:
    """The values that this kind of witness against a law needs."""
    law, how = spec.laws[role], step_of(spec)
    point = Point(spec, size, trial, kind.tail(spec, size))
    given = point.draw(point.reader, spec.closure(spec.parameters(role)))
    if kind is NegativeDensity:
        point.draw(given, law.drawn, drawn=law.drawn)
    for tag in ("", "other")[: 1 + law.normalize] if kind is WrongMarginal else ():
        if trial % 3 == 2 or any(spec[name].domain.total and how == "delete" for name in law.drawn):
            _project_a_point(point, given, law.drawn, how, tag)
        else:
            point.draw(projected(given, how), law.drawn, tag, law.drawn)
    return point.pairs()


def _project_a_point(point: Point, given: Declaring, drawn: tuple[str, ...], how: Projection, tag: str) -> None:
    """The image of a point of the finer space, which may lie outside the coarser one."""
    coarse = projected(point.draw(given, drawn, "fine", drawn), how)
    images: dict[t.Term, Fraction] = {}
    for name in drawn:
        if point.spec[name].shape == "matrix" or point.layout.least is not None:
            raise Unable("only vectors are projected here")
        for place in coarse.places(name):
            value = coarse.scalar(name, place).constant
            if value is None:
                raise Unable("the image is not rational")
            term = t.var(name) if place is None else t.at(name, quote(place))
            images[t.copy(tag, term) if tag else term] = Fraction(int(value.p), int(value.q))
    for term in point.copies("fine"):
        del point.values[t.copy("fine", term)]
    point.values.update(images)


def _sample(spec: Spec, size: int, trial: int, tail: int = 0) -> tuple[Point, Declaring, int]:
    """A point with some observations, the view of its other variables, and the number of observations."""
    data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    point, count = Point(spec, size, trial, tail), (1, 2, 1, 2, 3)[trial % 5] if trial < 30 else trial - 26
    view = point.draw(point.reader, [v.name for v in spec.variables if v.name not in data], drawn=latent)
    for k in range(count):
        point.draw(view, data, f"observation {k + 1}", data)
    return point, view, count


def claimed_witnesses(spec: Spec, size: int, trial: int) -> Iterator[AgainstTheClaimed]:
    point, view, count = _sample(spec, size, trial)
    for name in spec.hyperparameters:
        if set(spec.closure([name])) & set(spec.update or ()):
            yield LeavesDomain(size=size, point=point.pairs(), observations=count, variable=name)
    point.trial += 3
    latent = spec.laws["prior"].drawn
    point.draw(view, latent, "other", latent)
    yield WrongRatio(size=size, point=point.pairs(), observations=count)


def square_witnesses(
    spec: Spec, update: Update, conjugate: AnyRule | None, size: int, trial: int
) -> Iterator[OrderMatters]:
    """`conjugate` proves the update, unless the model claims it."""
    point, _, count = _sample(spec, size, trial, tail_of(step_of(spec)))
    for name in update:
        last = size - 1
        by_shape: dict[str, list[tuple[int, ...]]] = {
            "scalar": [(1,)],
            "vector": [(last,), (1,)],
            "matrix": [(last, last), (1, last)],
        }
        for place in dict.fromkeys(by_shape[spec[name].shape]):
            if place[0] >= spec[name].start:
                yield OrderMatters(
                    size=size, point=point.pairs(), observations=count, variable=name, place=place, conjugate=conjugate
                )


def no_update_witnesses(spec: Spec, size: int, trial: int) -> Iterator[AgainstEveryUpdate]:
    """The quickest to check come first. Limits along paths can take most of a stage's time."""
    point, view, count = _sample(spec, size, trial)
    latent, base = spec.laws["prior"].drawn, dict(point.values)
    point.trial += 12
    point.draw(view, latent, "other", latent)
    yield NoSupport(size=size, point=point.pairs(), observations=count)
    yield from _mirror_witnesses(point, base, size, count)
    yield from safely(_separating_sums(spec, point, view, base, size, count), [])
    if trial in (2, 4):
        for ways in paths(spec, size):
            yield NoMember(size=size, point=as_pairs(base), observations=count, paths=tuple(ways))


def _separating_sums(
    spec: Spec, point: Point, view: Declaring, base: dict[t.Term, Fraction], size: int, count: int
) -> Iterator[SeparatingSum]:
    """Weights that cancel all the prior's features, or all but one."""
    latent = spec.laws["prior"].drawn
    new = Declaring(view, spec.hyperparameters, tag="new", free=True)
    kernel = kernel_of(spec.laws["prior"].density, set(latent))
    prior = Declaring(new, latent, latent, tag="any", free=True)
    for power, functions in _spans(prior.number(kernel), prior):
        for kept in [functions, *(combinations(functions, len(functions) - 1) if power == t.ZERO else ())]:
            point.values.clear()
            point.values.update(base)
            point.reader.forget()
            rows = []
            for k in range(len(kept) + 1):
                tag = point.draw(view, latent, f"value {k + 1}", latent).tag
                rows.append([point.reader.number(_retagged(function, "any", tag)) for function in kept])
            weights = dependence(rows, view.algebra.one) if rows[0] else None
            if weights and _are_short(weights) and (power != t.ZERO or t.ONE in kept):
                quoted = tuple(map(quote, weights))
                yield SeparatingSum(size=size, point=point.pairs(), observations=count, weights=quoted, power=power)


def _are_short(weights: list[Value]) -> bool:
    """Elimination can give weights so long that the kernel would spend all its time on one witness."""
    return sum(len(weight.ratio.key) for weight in weights) < LONGEST_WEIGHTS


def _mirror_witnesses(point: Point, base: dict[t.Term, Fraction], size: int, count: int) -> Iterator[SeparatingSum]:
    """Every prior may be symmetric about 0 or 1/2, where the posterior is not."""
    there = point.copies("other")
    for total in (0, 1):
        values = {t.copy(f"value {k + 1}", x): (v, total - v)[k] for x, v in there.items() for k in range(2)}
        pairs, weights = as_pairs(base | values), (t.ONE, t.MINUS_ONE)
        yield SeparatingSum(size=size, point=pairs, observations=count, weights=weights, power=t.ZERO)


def _spans(kernel: Value, prior: Declaring) -> Iterator[tuple[t.Term, list[t.Term]]]:
    """Powers (0 for the logarithm) of the prior that lie in the span of a few functions of the parameter alone."""
    algebra, features = kernel.algebra, Features(prior.scope, set(prior.rules))
    hyper = Features(prior.scope, set(prior.scope.spec.hyperparameters))
    candidates = [(t.ZERO, logarithm(kernel))]
    candidates += [(t.num(k), kernel**k) for k in (1, -1) if kernel.sign == s.POSITIVE]
    for power, value in candidates:
        functions = _coefficients(value, features, hyper)
        terms = [quote(algebra.of(function)) for function in functions]
        terms = list(dict.fromkeys([t.ONE, *terms] if power == t.ZERO else terms))
        if len(terms) < 9 and not any(_retagged(term, "new", "") != term for term in terms):
            yield power, terms


def _coefficients(value: Value, features: Features, hyper: Features) -> list[Ratio]:
    """The functions of the parameter that multiply each function of the hyperparameters."""
    grouped: dict[Ratio, Ratio] = {}
    for function, weight in features.apart(value.flat):
        for key, number in hyper.apart(weight):
            grouped[key] = grouped.get(key, ZERO) + function * number
    return [function / function.top.leading_coefficient() for function in grouped.values() if function]


def _retagged(term: t.Term, old: str, new: str) -> t.Term:
    """The term with the copies of one tag under another."""
    match term:
        case ("copy", tag, variable) if tag == old:
            return t.copy(new, variable)
    return t.rebuild(term, lambda part: _retagged(part, old, new))
