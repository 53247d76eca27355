"""Conjugacy where a factor of the likelihood is spread over the positions as a telescoping product."""

from dataclasses import dataclass
from functools import partial

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.updates import Conjugate
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import HasSign
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


@dataclass(frozen=True, kw_only=True)
class TelescopedConjugate(Conjugate):
    """The rule `Conjugate`, with the likelihood's `factor` F(size) written as F(0) times the product of F(i)/F(i - 1).

    F uses the size only as the end of its sums, and F(i) is the same formula with sums that end at i. It is positive.
    """

    factor: Term

    def likelihood(self, proof: Proof) -> Term:
        law, density = LawProof(proof, "likelihood", sizes=self.sizes), super().likelihood(proof)
        spread = telescoped(proof.spec, density, self.factor)

        def is_positive(view: View) -> None:
            values = [view.number(_up_to(self.factor, t.INDEX), place) for place in view.explicit + view.generic]
            for value in (view.number(_up_to(self.factor, None)), *values):
                value.require(s.POSITIVE, "a factor of a telescoping product may vanish")
                proof.record(HasSign(value))

        law.lemma("telescopes", lambda reader: partial(is_positive, law.everything(reader)), self.factor)
        return spread


def telescoped(spec: Spec, density: Term, factor: Term) -> Term:
    """The density with one of its factors as a telescoping product."""
    factors = list(t.factors(density))
    if factor not in factors or t.contains(factor, "matrix", "column", "diag", "eye", "multigamma"):
        raise Unable("no such factor of the likelihood telescopes")
    step = t.div(_up_to(factor, t.INDEX), _up_to(factor, t.add(t.INDEX, t.MINUS_ONE)))
    factors[factors.index(factor)] = t.mul(_up_to(factor, None), t.fold("prod", step))
    check_term(spec, t.mul(*factors))
    return t.mul(*factors)


def _up_to(term: Term, stop: Term | None) -> Term:
    """The formula with sums that end at `stop`, or that are empty."""
    match term:
        case ("sum", body, t.ONE, t.SIZE) if not t.uses_size(body):
            return t.ZERO if stop is None else t.fold("sum", body, t.ONE, stop)
        case (operator, *_) if operator in ("size", "i", "at", *t.BINDERS):
            raise Unable("the factor uses the coordinates outside plain sums")
    return t.rebuild(term, lambda part: _up_to(part, stop))
