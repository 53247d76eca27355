"""Proposals for a law of the numbers of blocks of each size."""

from contextlib import suppress

from workbench.kernel.inference import NORMALIZED, role_of
from workbench.prover.attempts import FAILURES
from workbench.prover.search import Prover, Rules
from workbench.prover.systems.blocks import BlockProver
from workbench.rules.systems.multiplicities import ByMultiplicities, WrongMultiplicities, of_one_partition
from workbench.syntax.statements import EVERY_SIZE, Sizes


class MultiplicityProver(Prover):
    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        if claim in NORMALIZED and sizes == EVERY_SIZE:
            with suppress(*FAILURES):
                partitions = BlockProver(of_one_partition(self.spec, role_of(claim)), self.seconds)
                found = partitions.decide("family.normalized").certificate
                if found and found.verdict != "bounded":
                    yield (ByMultiplicities if found.verdict == "proved" else WrongMultiplicities)(inside=found.rule)
        yield from super().proofs(claim, sizes)
