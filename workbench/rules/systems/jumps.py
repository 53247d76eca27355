"""What the rules for random measures share, and the theorems on Poisson processes that they cite without proof."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.projection import step_of, tail_of
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare
from workbench.kernel.inference import PROJECTIVE, Result, role_of
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Cited
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Statement, Witness

Sides = Callable[[], list[tuple[Value, Value]]]  # equations, to be evaluated once the case is known
CITED = {
    "sum of jumps": "Campbell's theorem (Kingman, 1993, Sec. 3.2): the points of a Poisson process on the half-line "
    "have a finite sum exactly when the jumps, cut off at 1, are integrable, "
    "and its Laplace exponent is that of the intensity",
    "subordination": "Campbell's theorem (Kingman, 1993, Sec. 3.2) makes each exponent that of a subordinator; and one "
    "run at the time of another has their composition as its exponent (Bochner; Feller, 1971, XIII.7)",
    "superposition": "Superposition (Kingman, 1993, Sec. 2.2): the intensities of independent Poisson processes add; "
    "and the law of the sum determines the intensity (Lévy-Khintchine)",
    "uniqueness": "A law on the positive orthant is determined by its Laplace transform (Feller, 1971, XIII.1)",
    "posterior of a Poisson process": "The posterior of a completely random measure under counts at its atoms "
    "(James, 2017; Broderick, Wilson and Jordan, 2018): the unseen atoms are thinned, and those seen are independent",
}


def has_form(spec: Spec, role: str, *forms: str) -> bool:
    """Whether a law is given by one of these forms: "levy" or "laplace"."""
    return role in spec.laws and t.tag(spec.laws[role].density) in forms


class Jumps(LawProof):
    """Lemmas about a law without a density. Its coordinates have no order, so one about the last holds for each."""

    def __init__(self, proof: Proof, role: str) -> None:
        super().__init__(proof, role)
        self.body, self.jump = t.children(self.density)
        self.argument = t.name_of(self.jump)
        self.others = tuple(name for name in self.parameters if name != self.argument)

    def given(self, reader: Reader) -> View:
        return declare(reader, self.others)

    def at_a_jump(self, reader: Reader) -> View:
        return declare(reader, self.parameters, [self.argument])

    def integral(self, view: View, weight: Callable[[View], Value]) -> Value:
        """The integral of a weight against the last coordinate's intensity. Raises unless it is finite."""

        def integrand(jump: Value) -> Value:
            there = View(view, {self.argument: lambda _: jump})
            return weight(there) * there.number(self.body, view.size)

        return Integrator(self.proof, view.scope).integrate(
            integrand, self.jump, Range(*view.ends(self.argument, None))
        )

    def projects(self, marginals: Callable[[Reader], Sides], cited: str) -> None:
        """The equations of one step hold, and the `cited` theorem makes them equations between laws."""

        def check(equations: Sides) -> None:
            for sides in equations():
                self.proof.identity(*sides)

        how = step_of(self.spec)
        self.lemma(how, lambda reader: partial(check, marginals(reader)), tail=tail_of(how), least=2)
        self.stays_in_domain("parameters project", how, self.others, {})
        self.cite(cited)

    def cite(self, theorem: str) -> None:
        self.proof.record(Cited(CITED[theorem]))


@dataclass(frozen=True, kw_only=True)
class JumpWitness(AtAPoint):
    """A witness against a law of the given `form`. Its point has the parameters, and the formula's own argument."""

    form: ClassVar[str]
    kind: ClassVar[str]

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, role_of(claim), self.form)

    def check(self, law: Jumps, reader: Reader) -> None:
        raise NotImplementedError

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        witness = Witness(self.kind, self.size, self.point)
        tail = tail_of(step_of(proof.spec)) if claim in PROJECTIVE else 0
        at_witness(proof, witness, partial(self.check, Jumps(proof, role_of(claim))), tail)
        return Result(Statement(proof.spec, claim), witness)
