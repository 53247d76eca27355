"""A user's listed system: the claims that need no law to be written out."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.kernel.failures import Unable
from workbench.kernel.inference import Refutation, Result, Rule
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Holds
from workbench.rules.systems.system_steps import TwoImages
from workbench.rules.systems.wider import Widened, Wider
from workbench.syntax.spec import Listing, Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Sizes, Statement, UpToSize, Witness


def prior_alone(spec: Spec) -> Wider:
    return Wider(spec, "prior", "None", "It is the same at every index.")


def listing_of(spec: Spec) -> Listing:
    if spec.listing is None:
        raise Unable("the model lists no system")
    return spec.listing


@dataclass(frozen=True, kw_only=True)
class SameAtEveryIndex(Widened):
    """A prior on a listed system is a law of scalars, so a claim about it holds at every index if it does at one."""

    claims = ("prior.normalized", "prior.projective")

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.listing is not None

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        return self.in_wider(proof, claim, prior_alone(proof.spec))


@dataclass(frozen=True)
class _Clash:
    """A point of the index `top` with one image at `low`, and another by way of `middle`."""

    top: int
    middle: int
    low: int
    point: int
    direct: int
    stepwise: int


def _clashes(listing: Listing) -> Iterator[_Clash]:
    maps = {(fine, coarse): images for fine, coarse, images in listing.maps}
    chains = ((top, middle, low) for top, middle in maps for low in range(middle) if (middle, low) in maps)
    for top, middle, low in chains:
        for point, direct in enumerate(maps[top, low]):
            if (stepwise := maps[middle, low][maps[top, middle][point]]) != direct:
                yield _Clash(top, middle, low, point, direct, stepwise)


@dataclass(frozen=True, kw_only=True)
class ListedProjectorsCompose(Rule[Sizes]):
    """(2.1) holds at the listed indices if, at each point, projecting in two steps is projecting in one."""

    claims = ("projectors.compose",)

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.listing is not None

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        listing = listing_of(proof.spec)
        if any(_clashes(listing)):
            raise Unable("the projectors do not compose")
        proof.record(Holds())
        return Result(Statement(proof.spec, claim), EVERY_SIZE if listing.complete else UpToSize(len(listing.indices)))


@dataclass(frozen=True, kw_only=True)
class ProjectorsClash(Refutation):
    """(2.1) fails if some listed point has one image in two steps, and another in one."""

    claims = ("projectors.compose",)

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.listing is not None

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        listing = listing_of(proof.spec)
        clash = next(_clashes(listing), None)
        if clash is None:
            raise Unable("the projectors compose at the indices that are listed")
        names = [listing.indices[index] for index in (clash.top, clash.middle, clash.low)]
        label, below = listing.points[clash.top][clash.point], listing.points[clash.low]
        proof.record(TwoImages(at=label, indices=tuple(names), images=(below[clash.direct], below[clash.stepwise])))
        return Result(
            Statement(proof.spec, claim), Witness("two images", clash.top + 1, coarse=clash.low + 1, at=label)
        )
