"""A criterion that a series decides: what its terms are, and whether it converges."""

from collections.abc import Sequence

from workbench.kernel.analysis.series import SeriesTest
from workbench.kernel.lemmas.steps import Step
from workbench.kernel.theorems import Argument
from workbench.report.document import Paragraph, say
from workbench.report.lessons.case_values import Reading
from workbench.rules.limits.criterion_steps import Comparison
from workbench.rules.limits.members import Gaussian
from workbench.rules.limits.sequences import SeriesConverge, SeriesDiverges

OUTCOMES = (SeriesTest, Comparison)


def what_is_summed(theorem: Argument, read: Reading) -> list[Paragraph]:
    """Nothing for a theorem that is not about such a series."""
    rule, position = theorem.rule, read.show.indices[0]
    if not isinstance(rule, SeriesConverge | SeriesDiverges):
        return []
    if not isinstance(rule.test.form, Gaussian):
        term = "the chance of the event" if rule.pullback.space == "finitely many" else "the second moment"
        words = (
            "Term {} of the series is {} at position {}. The coordinates are independent, so that is a mean over one "
            "coordinate alone: a weighted total, divided by the total of the weights."
        )
        return [say(words, position, term, position)]
    opening = "A second moment is a variance plus a squared mean, so"
    if isinstance(rule, SeriesConverge):
        return [say("{} take the series of each, unless all its terms are 0.", opening)]
    return [
        say("{} it is enough that the {} have no finite sum.", opening, ("variances", "squared means")[rule.series])
    ]


def outcomes(read: Reading, steps: Sequence[Step]) -> list[Paragraph]:
    told, position = [], read.show.indices[0]
    for step in steps:
        if isinstance(step, Comparison):
            told.append(say("Term {} is {}. Compare it with a simpler one.", position, read(step.term)))
        elif isinstance(step, SeriesTest):
            verdict = "converges" if step.converges else "diverges"
            told.append(say("The terms are {}, and their sum over {} {}.", read(step.term), position, verdict))
    return told
