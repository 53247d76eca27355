"""Sums over all coordinates that a domain fixes, such as that of a point of the simplex."""

from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def fixed_sum(spec: Spec, term: Term) -> Term | None:
    """The value of such a sum, for one observation or over the data. None for any other term."""
    match term:
        case ("sum", ("at", name, t.INDEX), t.ONE, t.SIZE):
            return _total_of(spec, name)
        case ("sum", ("datasum", ("at", name, t.INDEX)), t.ONE, t.SIZE) if total := _total_of(spec, name):
            return None if t.names(total) else t.mul(total, t.SAMPLE_SIZE)  # a variable may differ by observation
    return None


def _total_of(spec: Spec, name: str) -> Term | None:
    """A report also shows vectors that are not the model's."""
    return spec[name].domain.total if spec.in_order([name]) else None
