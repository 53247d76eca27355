"""The second checker, as the tests use it: for the truth of a claim, and for the value of a term."""

from flint import fmpq

from workbench.audit import recheck
from workbench.audit.numbers.effort import Effort
from workbench.audit.spaces.expansion import Assignment
from workbench.audit.trials import Trial
from workbench.syntax.statements import AtAllSizes, Statement


def holds(spec, claim):
    """Whether a claim survives every trial; None if none could be computed."""
    opinion = recheck(Statement(spec, claim), AtAllSizes())
    return None if opinion.reason else not opinion.objection


def agrees(theorem, thorough=False):
    """Whether the numbers bear a verdict out; None where they cannot tell."""
    opinion = recheck(theorem.statement, theorem.finding, thorough)
    return None if opinion.reason else not opinion.objection


def assignment(spec, index, values):
    """`values` has fractions, by a name or by a name and a position."""
    keys = {key: (key, ()) if isinstance(key, str) else (key[0], key[1:]) for key in values}
    numbers = {keys[key]: fmpq(*value.as_integer_ratio()) for key, value in values.items()}
    return Assignment(spec, index, Effort(10**8), numbers)


def drawn(spec, size, names, rng, style="mixed"):
    """Random values for these variables and all that their domains use. Raises `Unsure` if a domain is empty."""
    trial = Trial(Statement(spec, ""), size, size, rng, Effort(10**8), [fmpq(1, 2), fmpq(2)], style)
    return trial.draw(trial.start(), spec.closure(names))
