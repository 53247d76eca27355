"""What may be claimed of a joint model. Each claim speaks of all sizes, all known values and almost all drawn ones."""

from dataclasses import dataclass

from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Normalized:
    """Every family is not negative, and has mass 1 given the others."""


@dataclass(frozen=True)
class Conditional:
    """`density` is that of the entry `variable[indices]`, given every other drawn entry but those of `without`.

    There is an index for each plate of the variable, less the last for a row with a total, such as a simplex. With
    `normalize`, the density may lack a factor that is free of the entry. Where the condition has density 0, nothing
    is claimed. With `together`, it is the density of the entries of those variables too, at the same indices.
    """

    variable: str
    indices: tuple[Term, ...]
    density: Term
    without: tuple[str, ...] = ()
    normalize: bool = False
    together: tuple[str, ...] = ()


@dataclass(frozen=True)
class Seating:
    """`item` joins `block` with a chance proportional to `old`, and starts a block with one proportional to `new`.

    In both formulas the partition, its blocks and their sizes describe the other items, of which there is at least
    one; the item itself is in none of these blocks. The variables of `without` are integrated out, and so are those
    of a new block.
    """

    variable: str
    item: Term
    block: Term
    old: Term
    new: Term
    without: tuple[str, ...] = ()


@dataclass(frozen=True)
class Marginal:
    """Integrating the variables of `without` out of the joint density leaves exactly `density`."""

    without: tuple[str, ...]
    density: Term


@dataclass(frozen=True)
class Expectation:
    """If the joint is normalized, the mean of `formula` under it is `value`."""

    formula: Term
    value: Term


@dataclass(frozen=True)
class Exchangeable:
    """Once `without` is integrated out, permuting the variable along its first ordered plate changes no density."""

    variable: str
    without: tuple[str, ...] = ()


Claim = Normalized | Conditional | Seating | Marginal | Expectation | Exchangeable
CLAIMS = (Normalized, Conditional, Seating, Marginal, Expectation, Exchangeable)


def formulas_of(claim: Claim) -> dict[str, Term]:
    """The formulas of a claim, by the names of their fields."""
    fields = ("density", "old", "new", "formula", "value")
    return {field: getattr(claim, field) for field in fields if hasattr(claim, field)}
