"""Updates by way of the sample's mean and scatter, in place of the expanded sums that a derivation gives."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from workbench.kernel.claims.updates import observed_by
from workbench.kernel.failures import OutOfTime, time_limit
from workbench.report.formulas.nodes import Display, as_term, equation, name, primed_name
from workbench.report.formulas.notation import Notation
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

SECONDS = 3.0  # for all the guesses about one update
N = t.SAMPLE_SIZE


@dataclass(frozen=True)
class Summaries:
    """What a form is written in. They are formulas in the data for the kernel, and letters for a reader."""

    mean: Term
    scatter: Term
    new: Callable[[Variable], Term]  # a hyperparameter after the update


Form = Callable[[Summaries], Term]


@dataclass
class PublishedUpdate:
    rules: dict[str, Display] = field(default_factory=dict)  # of the hyperparameters that have such a form
    definitions: list[Display] = field(default_factory=list)  # of the letters in them


def published_update(show: Notation) -> PublishedUpdate:
    found = PublishedUpdate()
    for own, (feature, form) in _shown_equal(show.spec).items():
        value = form(_letters(show, feature))
        found.rules[own] = show(equation(primed_name(own), value))
        found.definitions += _definitions(show, feature, value, found.definitions)
    return found


@lru_cache(maxsize=16)
def _shown_equal(spec: Spec) -> dict[str, tuple[Term, Form]]:
    """For each hyperparameter whose update has such a form: what is averaged, and the form."""
    update, found = spec.update or {}, dict[str, tuple[Term, Form]]()
    if not any(_has_squares(rule) for rule in update.values()):
        return found
    from workbench.codegen.derive.proved_identities import Identities  # few reports need the generator

    kernel = Identities(spec, observed_by(spec, update))
    with suppress(OutOfTime), time_limit(SECONDS):
        for feature in _features(spec):
            exact = _exact(spec, feature)
            for own in (spec[each] for each in update if each not in found):
                for form in _forms(spec, own, feature):
                    if kernel.same_update(own.name, update[own.name], _as_rule(own, form(exact))):
                        found[own.name] = feature, form
                        break
    return found


def _has_squares(rule: Term) -> bool:
    bodies = [t.children(part)[0] for part in t.walk(rule) if t.tag(part) == "datasum"]
    return any(t.contains(body, "transpose") or t.base_and_exponent(body)[1] == t.num(2) for body in bodies)


def _whole(variable: Variable) -> Term:
    return t.column(variable.term) if variable.shape == "vector" else variable.term


def _as_rule(variable: Variable, value: Term) -> Term:
    return t.entry(value) if variable.shape == "vector" else value


def _features(spec: Spec) -> Iterator[Term]:
    """What may be averaged: an observed variable, or its logarithm if the update has that."""
    parts = {part for rule in (spec.update or {}).values() for part in t.walk(rule)}
    for variable in map(spec.__getitem__, spec.laws["likelihood"].drawn):
        if variable.shape != "matrix":
            yield t.log(variable.term) if t.log(variable.term) in parts else _whole(variable)


def _square(gap: Term, is_vector: bool) -> Term:
    return t.mul(gap, t.transpose(gap)) if is_vector else t.power(gap, t.num(2))


def _scatter(feature: Term, centre: Term) -> Term:
    return t.datasum(_square(t.sub(feature, centre), t.tag(feature) == "column"))


def _exact(spec: Spec, feature: Term) -> Summaries:
    def new(variable: Variable) -> Term:
        rule = (spec.update or {})[variable.name]
        return t.column(rule) if variable.shape == "vector" else rule

    mean = t.div(t.datasum(feature), N)
    return Summaries(mean, _scatter(feature, mean), new)


def _letters(show: Notation, feature: Term) -> Summaries:
    def sized(letter: Display) -> Term:
        return as_term(("whole", letter) if t.tag(feature) == "column" else letter)

    (observed,) = t.names(feature)
    stem = show.letter("logarithm", "y", "u") if t.tag(feature) == "log" else name(observed)
    scatter = show.letter("scatter", "S", "Q")
    return Summaries(sized(("mark", stem, "-")), sized(scatter), lambda v: as_term(("whole", primed_name(v.name))))


def _definitions(show: Notation, feature: Term, shown: Term, earlier: list[Display]) -> list[Display]:
    letters = _letters(show, feature)
    meanings = {letters.mean: t.div(t.datasum(feature), N), letters.scatter: _scatter(feature, letters.mean)}
    needed = [show(equation(letter, meaning)) for letter, meaning in meanings.items() if letter in t.walk(shown)]
    return [definition for definition in needed if definition not in earlier]


def _forms(spec: Spec, own: Variable, feature: Term) -> Iterator[Form]:
    """A weighted mean; or the old value plus squares about a known centre, about the mean, or about a fitted line."""
    is_vector, old, update = t.tag(feature) == "column", _whole(own), spec.update or {}
    shape, changed = "vector" if is_vector else "scalar", list(map(spec.__getitem__, update))
    scalars = [v.term for v in changed if v.shape == "scalar" and v != own]
    weights = [*scalars, *(t.div(t.ONE, each) for each in scalars)]
    if not _has_squares(update[own.name]):
        for k in weights if own.shape == shape and t.contains(update[own.name], "datasum") else ():
            yield lambda s, k=k: t.div(t.add(t.mul(k, old), t.mul(N, s.mean)), t.add(k, N))  # type: ignore[misc]
        return
    if own.shape != ("matrix" if is_vector else "scalar"):
        return
    for share in (t.ONE, t.HALF) if is_vector else (t.HALF, t.ONE):
        for centre in (_whole(spec[each]) for each in spec.known if spec[each].shape == shape):
            yield lambda _, c=share, m=centre: t.add(old, t.mul(c, _scatter(feature, m)))  # type: ignore[misc]
        for m, k in product((_whole(v) for v in changed if v.shape == shape and v != own), weights):
            yield _about_the_mean(old, share, m, k, is_vector)
        for mean, covariance in product(changed, repeat=2):
            if (mean.shape, covariance.shape) == ("vector", "matrix") and not is_vector:
                yield _about_the_line(old, share, feature, mean, covariance)


def _about_the_mean(old: Term, share: Term, centre: Term, weight: Term, is_vector: bool) -> Form:
    def form(s: Summaries) -> Term:
        shrinkage = t.div(t.mul(share, weight, N), t.add(weight, N))
        return t.add(old, t.mul(share, s.scatter), t.mul(shrinkage, _square(t.sub(s.mean, centre), is_vector)))

    return form


def _about_the_line(old: Term, share: Term, feature: Term, mean: Variable, covariance: Variable) -> Form:
    def form(s: Summaries) -> Term:
        before = t.dot(_whole(mean), t.mul(t.inverse(covariance.term), _whole(mean)))
        after = t.dot(s.new(mean), t.mul(t.inverse(s.new(covariance)), s.new(mean)))
        return t.add(old, t.mul(share, t.add(before, t.neg(after), _scatter(feature, t.ZERO))))

    return form
