"""Whether a series of terms that are not negative converges."""

from dataclasses import dataclass

from workbench.kernel.analysis.growth import Growth
from workbench.kernel.failures import Unable, Undecided
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Step, StoredStep
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.values import Value


@dataclass(frozen=True, eq=False)
class SeriesTest(Step):
    """The test with this `name` shows whether the series of `term` converges."""

    rule = "series"
    name: str
    term: Value
    converges: bool

    def stored(self) -> StoredStep:
        return {"rule": self.rule, "name": self.name}


def _p_series(term: Value, j: Value) -> bool:
    """Limit comparison with exp(e*j) * j**p * log(j)**l, which is summable just if (e, p, l) is below (0, -1, -1)."""
    growth, algebra = Growth(j), j.algebra
    _, scale = growth.leading(_first_order(term, j).flat)
    return growth.compare(scale, (algebra.zero, -algebra.one, -algebra.one)) == s.NEGATIVE


def _first_order(term: Value, j: Value, depth: int = 2) -> Value:
    """An asymptotically equal value: a factor whose leading terms cancel is replaced, by exp(u) - 1 ~ u for u -> 0."""
    algebra, (lead, factors) = j.algebra, term.ratio.factor()
    result = algebra.value(algebra.one.ratio, term.powers) * lead
    for factor, count in factors.items():
        try:
            Growth(j).leading(factor)
            result *= algebra.of(factor) ** count
        except Undecided:
            raise
        except Unable:
            parts = [algebra.of(m * c) for m, c in factor.collect(algebra.atoms.varying(factor.mask, j.mask))]
            if not depth or not (factor.mask & algebra.logs or len(parts) == 2):
                raise
            if factor.mask & algebra.logs:
                scale, small = algebra.one, algebra.exp(algebra.of(factor)) - 1
            else:
                scale, small = -parts[1], algebra.log(-parts[0] / parts[1])
            small = _first_order(small, j, depth - 1)
            algebra.of(Growth(j).limit(small)).require(s.NULL, "the leading terms cancel")
            result *= (scale * small) ** count
    return result


def _ratio(term: Value, j: Value) -> bool:
    """The ratio test: the limit of the ratio of consecutive terms is below 1, or above it."""
    growth = Growth(j)
    term.require(s.POSITIVE, "a term of the series is not positive")
    lead, scale = growth.leading((substitute(term, {growth.atom.index: j + 1}) / term).flat)
    order = growth.compare(scale, growth.bounded)
    if order != s.NULL:
        return order == s.NEGATIVE
    (lead - 1).require(s.NONZERO, "the ratio of consecutive terms tends to 1")
    return (lead - 1).decide(s.NEGATIVE)


def _logarithmic(term: Value, j: Value) -> bool:
    """Compare the logarithm of the term with -log(j), which reaches gamma and Bessel functions too."""
    return Growth(j).integrable(term)


def converges(proof: Proof, term: Value, j: Value) -> bool:
    """Whether the series of a term is finite, by the first test that decides it.

    The caller must have shown that the term is not negative.
    """
    if term.sign == s.NULL:
        return True
    failures = []
    for name, test in (("p-series", _p_series), ("ratio", _ratio), ("logarithmic", _logarithmic)):
        try:
            finite = test(term, j)
        except Unable as failure:
            failures.append(failure)
        else:
            proof.record(SeriesTest(name, term, finite))
            return finite
    raise next((failure for failure in failures if isinstance(failure, Undecided)), failures[0])
