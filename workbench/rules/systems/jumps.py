"""What the rules for random measures share, and the theorems on Poisson processes that they cite without proof."""

from collections.abc import Callable

from workbench.kernel.analysis.integrals import Integrator, Range
from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.witnesses import declare
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.values import Value

Sides = Callable[[], list[tuple[Value, Value]]]  # equations, to be evaluated once the case is known
CITED = {
    "sum of jumps": "Campbell's theorem (Kingman, 1993, Sec. 3.2): the points of a Poisson process on the half-line "
    "have a finite sum exactly when min(1, jump) is integrable, and its Laplace exponent is that of the intensity",
    "subordination": "Campbell's theorem (Kingman, 1993, Sec. 3.2) makes each exponent that of a subordinator; and one "
    "run at the time of another has their composition as its exponent (Bochner; Feller, 1971, XIII.7)",
    "superposition": "Superposition (Kingman, 1993, Sec. 2.2): the intensities of independent Poisson processes add; "
    "and the law of the sum determines the intensity (Levy-Khintchine)",
    "uniqueness": "A law on the positive orthant is determined by its Laplace transform (Feller, 1971, XIII.1)",
    "posterior of a Poisson process": "The posterior of a completely random measure under counts at its atoms "
    "(James, 2017; Broderick, Wilson and Jordan, 2018): the unseen atoms are thinned, and those seen are independent",
}


class Jumps(LawProof):
    """Coordinates have no order here, so a lemma about the last one holds for each."""

    def __init__(self, proof: Proof, role: str) -> None:
        super().__init__(proof, role, {})
        _, self.body, self.jump = self.density
        self.argument: str = self.jump[1]
        self.others = tuple(name for name in self.parameters if name != self.argument)

    def given(self, reader: Reader) -> View:
        return declare(reader, self.others)

    def at_a_jump(self, reader: Reader) -> View:
        return declare(reader, self.parameters, [self.argument])

    def integral(self, view: View, weight: Callable[[View], Value]) -> Value:
        """Of a weight against the last coordinate's intensity. Raises unless it is finite."""

        def integrand(jump: Value) -> Value:
            there = View(view, {self.argument: lambda _: jump})
            return weight(there) * there.number(self.body, view.size)

        return Integrator(self.proof, view.scope).integrate(
            integrand, self.jump, Range(*view.ends(self.argument, None))
        )

    def cite(self, theorem: str) -> None:
        self.proof.record("cite", text=CITED[theorem])
