"""What is derived from a joint model, as plain data: all that an appendix or a sampler is written from.

Formulas are the terms of `syntax/joint/plated.py`. Each `theorem` proves the formulas beside it, for every size.
Where the domain of a drawn variable uses another, the formulas have the indicator of that domain as a factor.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from workbench.display import Displayed
from workbench.kernel.theorems import Theorem
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Statistic:
    """A sum over a plate, with a name. It has one value for each tuple of elements that `indices` stand for."""

    name: str
    indices: tuple[Term, ...]  # free in the term: those of the step, and of any product around the sum
    term: Term
    is_count: bool  # whether it adds up indicators only


def named(term: Term, statistics: Iterable[Statistic]) -> Term:
    """The formula with each statistic written as the item of its name, at its indices."""
    return t.replace(term, {each.term: p.item(each.name, *each.indices) for each in statistics})


@dataclass(frozen=True)
class StandardLaw:
    """The name and the parameters of a conditional, where it is a standard law. No parameter uses the entry.

    normal(mean, precision), gamma(shape, rate), inverse gamma(shape, scale), beta(a, b), poisson(mean),
    generalized inverse gaussian(p, a, b) for x**(p - 1) * exp(-a*x - b/x), and dirichlet(concentration), whose
    parameter uses the variable's last index. "categorical" has no parameters: the kernel gives each value's weight.
    "conjugate" is the prior's own family, and its parameters are the new values of the prior's hyperparameters.
    """

    name: str
    parameters: Mapping[str, Term]


@dataclass(frozen=True)
class Masses:
    """How the constant of a conditional divides among the atoms, by their points, and the slab between them."""

    atoms: Mapping[Term, Term]
    slab: Term


@dataclass(frozen=True)
class EntryStep:
    """The law of the entry `variable[indices]` (a row, for a simplex), given all that is drawn but `without`.

    Its density is `kernel` / `constant`. The kernel mentions the entry as that very item, and every other entry of
    the variable in it is another one. A finite sum counts as a constant; None means that no closed form was found.
    """

    variable: str
    indices: tuple[Term, ...]
    without: tuple[str, ...]
    factors: tuple[Term, ...]  # of the joint, or of its marginal, that mention the variable
    kernel: Term
    constant: Term | None
    law: StandardLaw | None
    statistics: tuple[Statistic, ...]  # the outermost sums in the kernel and the constant that are free of the entry
    theorem: Theorem = field(repr=False)
    together: tuple[str, ...] = ()  # variables whose entries at the same indices are drawn jointly with it
    masses: Masses | None = None  # if the entry has atoms and a constant; the `law` is then that of the slab


@dataclass(frozen=True)
class SeatingStep:
    """`item` joins `block` with a chance proportional to `old`, and starts a block in proportion to `new`.

    The partition, its blocks and sizes describe the other items; the extent of the items' plate counts all of them.
    The variables of `without` are integrated out, and so are those of a new block. The weights are the products of
    the partition's own (`prior_old`, `prior_new`) and of the rest, which is the item's predictive density.
    """

    variable: str
    item: Term
    block: Term
    without: tuple[str, ...]
    factors: tuple[Term, ...]
    old: Term
    new: Term
    prior_old: Term
    prior_new: Term
    block_marginal: Term | None  # in `block`, with all items seated: what integrating its variables out leaves
    statistics: tuple[Statistic, ...]
    theorem: Theorem = field(repr=False)


Step = EntryStep | SeatingStep


@dataclass(frozen=True)
class Collapse:
    """The joint with the variables of `without` integrated out, and a step for each latent variable that is left.

    A variable for which nothing was proved has no step. With nothing integrated out, there is no `theorem`.
    """

    without: tuple[str, ...]
    marginal: Term
    steps: Mapping[str, Step]
    theorem: Theorem | None = field(default=None, repr=False)


@dataclass(frozen=True)
class PartitionLaw:
    """The law of a partition alone, given its parameters: its predictive rule, and the mean number of blocks.

    `seating` is about a joint model of that one family. With `total`, the sum of its weights, it predicts the last
    item. The mean is in the extent of the items' plate, and is None where no closed form was found.
    """

    seating: SeatingStep
    total: Term
    mean_blocks: Term | None = None
    mean_theorem: Theorem | None = field(default=None, repr=False)


@dataclass(frozen=True)
class JointDerivation(Displayed):
    """What `derive` returns for a joint model. The searches behind the methods run once each, when first asked."""

    name: str
    title: str
    spec: JointSpec
    steps: Mapping[str, Step]  # the full conditional of each latent variable; for a partition, without its blocks' own
    collapsed: Callable[[Iterable[str]], Collapse | None] = field(repr=False)  # None if that integral was not found
    collapsible: Callable[[], tuple[tuple[str, ...], ...]] = field(repr=False)  # the sets found, the largest last
    step: Callable[[str, Iterable[str]], Step | None] = field(repr=False)  # of one variable, without some others
    by_clusters: Callable[[str, Iterable[str]], Step | None] = field(repr=False)  # that step, by a conjugate pair
    partition_law: Callable[[str], PartitionLaw | None] = field(repr=False)  # by the partition's name
