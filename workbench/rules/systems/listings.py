"""A user's listed system: the claims that need no law to be written out."""

from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.rules.systems.wider import Wider
from workbench.syntax.spec import Listing, Spec


def prior_alone(spec: Spec) -> Wider:
    return Wider(spec, "prior", "None", "It is the same at every index.")


def run(proof: Proof, claim: str, method: Method) -> None:
    if claim == "projectors.compose" and proof.spec.listing:
        _composes(proof, proof.spec.listing, method)
    elif claim.startswith("prior."):
        prior_alone(proof.spec).prove(proof, claim, method)
    else:
        raise Unable("only the listed indices are known")


def _composes(proof: Proof, listing: Listing, method: Method) -> None:
    """(2.1): projecting in two steps is projecting in one."""
    maps = {(fine, coarse): images for fine, coarse, images in listing.maps}
    chains = ((top, middle, low) for top, middle in maps for low in range(middle) if (middle, low) in maps)
    for top, middle, low in chains:
        for point, direct in enumerate(maps[top, low]):
            if (stepwise := maps[middle, low][maps[top, middle][point]]) != direct:
                if method != {"kind": "two images"}:
                    raise Unable("the projectors do not compose")
                names, images = [listing.indices[k] for k in (top, middle, low)], listing.points[low]
                images = (images[direct], images[stepwise])
                proof.record("two images", at=listing.points[top][point], indices=names, images=images)
                return
    if method != ({} if listing.complete else {"up_to": len(listing.indices)}):
        raise Unable("the projectors compose at the indices that are listed")
    proof.record("holds")
