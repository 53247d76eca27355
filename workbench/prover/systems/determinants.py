"""The prover for a law of a correlation matrix."""

from itertools import product

from workbench.kernel.theorems import Certificate
from workbench.prover.attempts import safely
from workbench.prover.points import Point
from workbench.prover.search import Prover, Rules
from workbench.rules.systems.correlations import PROJECTIVE, PowerOfDeterminant, WrongPowerOfDeterminant
from workbench.syntax.statements import Sizes


class CorrelationProver(Prover):
    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        yield from (PowerOfDeterminant(), PowerOfDeterminant(by_induction=True))

    def _with_constant(self, role: str) -> Rules:
        yield PowerOfDeterminant(states_constant=True)

    def _bounded(self, claim: str) -> Certificate | None:
        return None

    def _large_witnesses(self, claim: str) -> Rules:
        return iter(())

    def _witnesses(self, claim: str) -> Rules:
        for trial, size in product(range(12), (3, 4, 5) if claim == PROJECTIVE else (2, 1, 3, 4)):
            yield from safely(self._at_a_point(size, trial, tail=int(claim == PROJECTIVE)), [])

    def _at_a_point(self, size: int, trial: int, tail: int) -> Rules:
        point = Point(self.spec, size, trial, tail)
        point.draw(point.reader, self.spec.closure(self.spec.parameters("family")))
        yield WrongPowerOfDeterminant(size=size, point=point.pairs())
