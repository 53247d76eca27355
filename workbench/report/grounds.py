"""What a verdict rests on besides the core of the kernel, and what the second checker made of it."""

from workbench.audit import Opinion
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec
from workbench.theory.obligations import Obligation


def label(obligation: Obligation) -> str:
    """The verdict, with a cited conclusion or a cited step marked."""
    if obligation.verdict not in ("proved", "refuted") or obligation.basis == "computed":
        return obligation.verdict
    return f"{obligation.verdict} {'by citation' if obligation.basis == 'cited' else 'with a cited step'}"


def second_check(spec: Spec, opinion: Opinion) -> str:
    if not opinion.sizes:
        return f"not confirmed: {opinion.reason}"
    if not system_of(spec).indexed:
        return "confirmed"
    if spec.listing:
        return f"confirmed at {', '.join(spec.listing.indices[size - 1] for size in opinion.sizes)}"
    if len(opinion.sizes) > 2 and opinion.sizes == tuple(range(opinion.sizes[0], opinion.sizes[-1] + 1)):
        return f"confirmed at sizes {opinion.sizes[0]} to {opinion.sizes[-1]}"
    return f"confirmed at size{'s' * (len(opinion.sizes) > 1)} {', '.join(map(str, opinion.sizes))}"
