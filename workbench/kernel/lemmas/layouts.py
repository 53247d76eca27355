"""The layouts that together cover every size, and every place for the 1 of each one-hot vector."""

from collections.abc import Iterable, Sequence
from functools import cache

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.scope import Layout
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.statements import EVERY_SIZE, Sizes, UpToSize
from workbench.syntax.terms import Term


def head_length(spec: Spec, extra: Iterable[Term] = ()) -> int:
    """The number of first coordinates that some formula treats apart from the others."""
    head = max((variable.start - 1 + bool(variable.initial) for variable in spec.variables), default=0)
    head = max([head, *(variable.start for variable in spec.variables if _begins_fixed(variable))])
    return max([head, *(_head_of(term, spec.system == "Trees") for term in (*spec.terms(), *extra))])


@cache
def _head_of(term: Term, on_trees: bool) -> int:
    head = 0
    for part in t.walk(term):
        match part:
            case ("at", _, ("num", position, 1)):
                head = max(head, position)
            case ("sum" | "prod", _, ("num", start, 1), _):
                head = max(head, start - 1)
            case ("gt", ("i",), _) if on_trees:  # the root has no parent
                head = max(head, 1)
    return head


def _begins_fixed(variable: Variable) -> bool:
    """Whether the first coordinate has one value only, as in the code of a permutation."""
    low, high, first = variable.domain.low, variable.domain.high, t.num(variable.start)
    if variable.shape != "vector" or low is None or high is None:
        return False
    return t.at_index(low, first) == t.at_index(high, first)


def covering(
    spec: Spec,
    names: Iterable[str],
    tail: int = 0,
    least: int = 1,
    sizes: Sizes = EVERY_SIZE,
    extra: Sequence[Term] = (),
) -> list[Layout]:
    """For statements on `names` at each size from `least` among the `sizes` that touch the last `tail` coordinates.

    The last layout holds every place of each 1, so that a lemma can show a factor to be the same at all of them.
    """
    if spec.system == "None":
        return [Layout(least - tail, None, tail)]
    if isinstance(sizes, UpToSize):
        return [Layout(size - tail, None, tail) for size in range(least, sizes.size + 1)]
    joint = [spec[name].domain for name in names if spec[name].domain.total]
    hot = sum(domain.one_hot for domain in joint)
    if hot and (any(map(t.uses_positions, (*spec.terms(), *extra))) or head_length(spec)):
        raise Unable("a one-hot vector in a statement that uses positions")
    first = max(head_length(spec, extra), int(bool(joint) and not tail))
    small = [Layout(size - tail, None, tail) for size in range(least, first + tail)]
    return small + [Layout(head, max(0, least - head - tail), tail) for head in range(first, max(first, hot) + 1)]
