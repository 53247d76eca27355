"""Random measures: the rules for a Levy density, and the choice among the rules for a law without a density."""

from functools import partial

from workbench.kernel.claims.laws import Method
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.witnesses import differ
from workbench.kernel.errors import Divergent, Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules import limits
from workbench.rules.systems import features, standard
from workbench.rules.systems.jumps import Jumps, Sides
from workbench.rules.systems.transforms import Laplace
from workbench.syntax import terms as t


class Levy(Jumps):
    faults: tuple[str, ...] = ("negative", "mass")

    def small_jumps(self, view: View) -> Value:
        """Finite exactly where the integral of min(1, jump) against the intensity is."""
        weight = self.jump if self.spec[self.argument].domain.high else t.div(self.jump, t.add(t.ONE, self.jump))
        return self.integral(view, lambda there: there.number(weight))

    def normalized(self, method: Method) -> None:
        standard.only(method)

        def sign(view: View) -> None:
            view.number(self.body, view.size).require(s.NONNEGATIVE, "the Levy density is not non-negative")
            self.proof.record("sign", value=view.number(self.body, view.size))

        self.lemma("non-negative", lambda reader: partial(sign, self.at_a_jump(reader)), tail=1)
        self.lemma("small jumps add up", lambda reader: partial(self.small_jumps, self.given(reader)), tail=1)
        self.cite("sum of jumps")

    def not_normalized(self, kind: str, reader: Reader) -> None:
        if kind == "negative":
            view = self.at_a_jump(reader)
            view.number(self.body, view.size).require(s.NEGATIVE, "the Levy density is not negative here")
            self.proof.record("negative", value=view.number(self.body, view.size))
            return
        try:
            self.small_jumps(self.given(reader))
        except Divergent as divergence:
            self.proof.record("infinite", integrand=divergence.left)
            return
        raise Unable("the small jumps add up")

    def marginals(self, reader: Reader) -> Sides:
        """The intensities of merged blocks add, and the others stay."""
        fine, how = self.at_a_jump(reader), step_of(self.spec)
        coarse = projected(fine, how)

        def sides(place: Value) -> tuple[Value, Value]:
            parts = [place, fine.size] if how == "merge" and place.key == coarse.size.key else [place]
            return sum((fine.number(self.body, p) for p in parts), fine.algebra.zero), coarse.number(self.body, place)

        return lambda: [sides(place) for place in coarse.places(self.drawn[0])]


def _projective(law: Levy | Laplace) -> None:
    def check(equations: Sides) -> None:
        for sides in equations():
            law.proof.identity(*sides)

    how = step_of(law.spec)
    law.lemma(how, lambda reader: partial(check, law.marginals(reader)), tail=tail_of(how), least=2)
    law.stays_in_domain("parameters project", how, law.others, {})
    law.cite("superposition" if isinstance(law, Levy) else "uniqueness")


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, role = proof.spec, claim.partition(".")[0]
    if claim in limits.CLAIMS or "up_to" in method:
        raise Unable("this claim has no rule for a law without a density")
    if role == "likelihood":
        standard.run(proof, claim, method)
    elif role != "update":
        _of_a_law((Levy if spec.laws[role].density[0] == "levy" else Laplace)(proof, role), claim, method)
    elif "kind" in method:
        features.refute(proof, claim, method)
    else:
        standard.run(proof, "likelihood.normalized", {"by": "delete"})
        Levy(proof, "prior").normalized({})
        features.prove(proof, claim, method)


def _of_a_law(law: Levy | Laplace, claim: str, method: Method) -> None:
    proof, case = law.proof, (claim.partition(".")[2], method.get("kind", "proof"))
    if case == ("normalized", "proof"):
        law.normalized(method)
    elif case == ("projective", "proof"):
        standard.only(method)
        _projective(law)
    elif case[0] == "normalized" and case[1] in law.faults:
        standard.at_witness(proof, method, partial(law.not_normalized, method["kind"]))
    elif case == ("projective", "marginal"):
        tail = tail_of(step_of(proof.spec))
        standard.at_witness(proof, method, lambda reader: differ(proof, *law.marginals(reader)()[-1]), tail)
    else:
        raise Unable(f"this kind of witness does not refute {claim}")
