"""Statements for every size, on random variables of every kind of domain, against exact evaluation at small sizes."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from soundness import exact
from soundness.exact import Point, random_fold, random_term
from soundness.mutation import hasty
from soundness.small_laws import holds, random_family

from workbench import ModelError
from workbench.kernel.errors import OutOfTime, Unable, time_limit
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.normal_form import signs as s
from workbench.prover.advisor import Search
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec

SIZES = (1, 1, 2, 2, 2, 2, 3, 3, 3, 4)


def random_statistic(rng):
    ordered = rng.random() < 0.6
    everything = Spec("Prefixes", exact.variables(ordered), {})
    vectors = rng.sample([v for v in everything.variables if v.shape == "vector"], rng.choice([1, 1, 2]))
    scalars = [rng.choice([exact.C, exact.B, exact.N, t.SIZE])]
    folds = [random_fold(rng, vectors, ordered, scalars) for _ in range(2)]
    folds[0] = random_fold(rng, vectors, ordered, folds[1:]) if rng.random() < 0.2 else folds[0]
    ends = [("at", v.name, rng.choice([t.ONE, t.SIZE])) for v in vectors if ordered and v.start == 1]
    term = random_term(rng, folds * 2 + scalars + ends, rng.choice([0, 1, 1, 2]))
    return Spec("Prefixes", tuple(map(everything.__getitem__, everything.closure(t.names(term)))), {}), term


def is_proved(spec, term, signs):
    """Whether the kernel shows the term to have a value, with one of these signs."""
    names, proof = [variable.name for variable in spec.variables], Proof(spec, Search())

    def setup(reader):
        view = Declaring(reader, names)
        return lambda: view.number(term).require(signs, "another sign")

    with suppress(Unable, OutOfTime, RecursionError), time_limit(0.05):
        for layout in covering(spec, names, extra=[term]):
            proof.lemma("sign", layout, setup)
        return True
    return False


def test_no_sign_that_a_statistic_takes_is_ruled_out():
    proved = 0
    for rng in map(random.Random, range(200)):
        (spec, term), seen, undefined = random_statistic(rng), 0, False
        for point in filter(None, (Point(spec, size).drawn(t.names(term), rng) for size in SIZES * 2)):
            try:
                seen |= s.of_number(point(term))
            except ZeroDivisionError:
                undefined = True
            except ValueError:
                pass
        for sign in [sign for sign in (s.NEGATIVE, s.NULL, s.POSITIVE) if sign & seen] + [0] * undefined:
            assert not is_proved(spec, term, s.ANY & ~sign), (term, sign)
        proved += seen != s.ANY and is_proved(spec, term, seen)
    assert proved > 40


def at_the_witness(spec, method):
    given, point = {term: t.number(value) for term, value in method["point"]}, Point(spec, method["size"])
    for name, position in point.slots(spec.parameters("family")):
        term = ("var", name) if position is None else ("at", name, t.num(position))
        last = spec[name].domain.total and position == point.size
        value = point.choices(name, position)[0] if last else given.get(term, given.get(spec[name].term))
        point = point.having({(name, position): value})
    return point


@pytest.mark.parametrize("claim", ["family.normalized", "family.projective"])
def test_verdicts_on_finite_spaces_agree_with_enumeration(claim):
    verdicts = Counter()
    for rng in map(random.Random, range(60)):
        with suppress(ModelError, ValueError):  # no model, or no rational value
            spec = random_family(rng)
            theorem = hasty(spec, 0.05).decide(claim).theorem
            if theorem and theorem.verdict == "proved":
                sizes = SIZES[2 * claim.endswith("projective") :]
                points = (Point(spec, size).drawn(spec.parameters("family"), rng) for size in sizes)
                assert all(holds(claim, point) is not False for point in points if point), spec
                verdicts["proved"] += 1
            elif theorem and theorem.method["size"] < 6:
                with suppress(ZeroDivisionError):  # a density without a value somewhere is no law either
                    assert not holds(claim, at_the_witness(spec, theorem.method)), spec
                verdicts["refuted"] += 1
    assert min(verdicts["proved"], verdicts["refuted"]) >= 5
