"""An entry's factors as a sum of simpler products: by the terms of a mixture, or by the two sides of a condition."""

from dataclasses import replace

from workbench.kernel.failures import Unable
from workbench.prover.attempts import FAILURES
from workbench.prover.joint.factoring import Factor, factors_of, product_of
from workbench.prover.joint.recognising_laws import Recognised, recognised
from workbench.prover.joint.tidy_terms import mentions, tidy
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.shares import OWN, Unit
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

MOST_SPLITS = 3


def by_components(setting: Setting, unit: Unit, factors: list[Factor], splits: int = MOST_SPLITS) -> Recognised:
    """As `recognised`. Where that fails, the components are integrated one by one."""
    try:
        return recognised(setting, unit, factors)
    except FAILURES:
        whole = product_of(factors)
        parts = _components(factors) if splits else []
        if not parts:
            raise
    shares, masses = [], []
    for weight, part in ((weight, tidy(part)) for weight, part in parts if tidy(part) != t.ZERO):
        found = by_components(setting, unit, factors_of(part), splits - 1)
        shares += [replace(share, weight=t.mul(weight, share.weight)) for share in found.shares]
        masses.append(t.mul(weight, found.mass))
    if not shares:
        raise Unable("the density is 0")
    return Recognised(tuple(shares), t.add(*masses), whole, t.add(*masses))


def _components(factors: list[Factor]) -> list[tuple[Term, Term]]:
    """Weights and products that add up to the factors; or none."""
    plain = [factor for factor in factors if not factor.folds and mentions(factor.term, OWN)]
    for factor in plain:
        tests = [part for part in t.walk(factor.guard) if t.tag(part) in ("eq", "gt", "ge")]
        for test in (each for each in tests if not mentions(each, OWN)):
            on, off = (p.put(product_of(factors), {test: answer}) for answer in (t.ONE, t.ZERO))
            return [(test, on), (t.sub(t.ONE, test), off)]
    for factor in plain:
        if t.tag(factor.base) == "add" and (factor.exponent, factor.guard) == (t.ONE, t.ONE):
            others = product_of(each for each in factors if each is not factor)
            return [(t.ONE, t.mul(others, part)) for part in t.summands(factor.base)]
    return []
