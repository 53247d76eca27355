"""A test of one rewritten matrix update against another, in exact arithmetic at seeded points.

This is evidence, and no proof: the kernel cannot yet decide identities with a sum over observations inside an inverse.
It only chooses between two spellings of a proved update, and the audit holds the result to the proved one.
"""

import random
from collections.abc import Sequence

from flint import arb, ctx

from workbench.audit.numbers.effort import Unsure
from workbench.audit.spaces.coordinate_ranges import keys
from workbench.codegen.derive.proved_identities import in_the_language
from workbench.codegen.verify.exact_answers import new_value
from workbench.codegen.verify.hard_points import Drawing, Region, empty_point, with_rows
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

_PIECEWISE = ("if", "eq", "gt", "ge", "max", "min", "floor", "abs", "sign", "datamax", "datamin")


def agree_at_points(spec: Spec, by_row: Sequence[str], name: str, first: Term, second: Term) -> bool:
    """Formulas with cases are never taken to agree, since the points may miss a case."""
    if t.contains(t.add(first, second), *_PIECEWISE):
        return False
    drawing, rules = Drawing(spec, Region(), random.Random(0)), [in_the_language(rule) for rule in (first, second)]
    try:
        with ctx.workprec(256):
            for size in (2, 3):
                point = empty_point(spec, size)
                point = point.having(drawing.values(point, [v.name for v in spec.variables if v.name not in by_row]))
                point = with_rows(point, [drawing.values(point, by_row) for _ in range(3)])
                for key in keys(point, [name]):
                    left, right = (new_value(point, key, rule) for rule in rules)
                    if not abs(arb(left - right)) < 1e-40:
                        return False
    except (Unsure, ArithmeticError):
        return False
    return True
