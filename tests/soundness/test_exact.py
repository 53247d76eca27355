"""Statements for every size, on random variables of every kind of domain, against exact evaluation at small sizes."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from soundness import random_models
from soundness.by_numbers import agrees, drawn
from soundness.mutation import hasty
from soundness.random_models import random_family, random_fold, random_term

from workbench import ModelError
from workbench.audit.numbers.arithmetic import Undefined
from workbench.audit.numbers.effort import Unsure
from workbench.kernel.failures import OutOfTime, Unable, time_limit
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
    everything = Spec("Prefixes", random_models.variables(ordered), {})
    vectors = rng.sample([v for v in everything.variables if v.shape == "vector"], rng.choice([1, 1, 2]))
    scalars = [rng.choice([random_models.C, random_models.B, random_models.N, t.SIZE])]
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
        for size in SIZES * 2:
            try:
                value = drawn(spec, size, t.names(term), rng)(term)
                seen |= s.NEGATIVE * (value < 0) | s.NULL * (value == 0) | s.POSITIVE * (value > 0)
            except Undefined:
                undefined = True
            except Unsure:
                pass
        for sign in [sign for sign in (s.NEGATIVE, s.NULL, s.POSITIVE) if sign & seen] + [0] * undefined:
            assert not is_proved(spec, term, s.ANY & ~sign), (term, sign)
        proved += seen != s.ANY and is_proved(spec, term, seen)
    assert proved > 40


@pytest.mark.parametrize("claim", ["family.normalized", "family.projective"])
def test_verdicts_on_finite_spaces_agree_with_enumeration(claim):
    verdicts = Counter()
    for rng in map(random.Random, range(60)):
        with suppress(ModelError):
            if theorem := hasty(random_family(rng), 0.05).decide(claim).theorem:
                answer = agrees(theorem)
                assert answer is not False, theorem.spec
                verdicts[theorem.verdict] += answer is True
    assert min(verdicts["proved"], verdicts["refuted"]) >= 5
