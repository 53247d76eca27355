"""Whether some value of the parameters fits every size, where their declarations leave that in doubt."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from workbench.prover.points import constants
from workbench.prover.search import Prover, Rules
from workbench.rules.limits.parameters import CLAIM, NoValueFits, SomeValueFits, in_doubt
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.obligations import Obligation
from workbench.theory.searching import search

MOST_TRIES = 150
_HALVES = ("u/2", "u", "2*u", "u/sqrt(2)", "u*sqrt(2)", "sqrt(u)", "1 - sqrt(1 - u)", "u - log(2)", "u + log(2)", "u/4")


def parameters_exist(prover: Prover) -> list[Obligation]:
    """The obligation, unless the declarations make it plain."""
    doubtful = in_doubt(prover.spec)
    if not doubtful:
        return []
    proofs = _proofs(prover.spec)
    witnesses = (NoValueFits(variable=variable.name) for variable in doubtful)
    return [Obligation.of(CLAIM, search(prover, CLAIM, islice(proofs, 1), witnesses, islice(proofs, MOST_TRIES)))]


def _proofs(spec: Spec) -> Rules:
    """First with every parameter left free, and then with numbers for those in doubt and those that they depend on."""
    doubtful = [variable.name for variable in in_doubt(spec)]
    merged = [name for name in doubtful if system_of(spec).merges and spec[name].shape == "vector"]
    for halves in islice(product(map(t.formula, _HALVES), repeat=len(merged)), MOST_TRIES // 2):
        yield SomeValueFits(values={}, halves=dict(zip(merged, halves, strict=True)))
    for names in dict.fromkeys([tuple(doubtful), spec.closure(doubtful)]):
        for values in islice(_numbers(spec, len(names)), MOST_TRIES // 3):
            yield SomeValueFits(values=dict(zip(names, values, strict=True)), halves=dict.fromkeys(names, t.sym("u")))


def _numbers(spec: Spec, count: int) -> Iterator[tuple[Term, ...]]:
    """Tuples of simple numbers, and of those near the model's own; the simplest first."""
    own = [value for constant in constants(spec) for value in (constant + 1, constant / 2)]
    pool = list(dict.fromkeys([*map(Fraction, ("1", "0", "1/2", "2", "-1", "3")), *own]))
    ranks = sorted(islice(product(range(len(pool)), repeat=count), 10_000), key=sum)
    return (tuple(t.num(pool[rank]) for rank in choice) for choice in ranks)
