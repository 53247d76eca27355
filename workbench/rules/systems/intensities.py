"""Random measures given by a Levy density."""

from dataclasses import dataclass
from functools import partial

from workbench.kernel.claims.projection import projected, step_of
from workbench.kernel.claims.witnesses import differ
from workbench.kernel.failures import Divergent, Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, Result, Rule, role_of
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import HasSign, Infinite, Negative
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems.jumps import Jumps, JumpWitness, Sides, has_form
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement


def _small_jumps(law: Jumps, view: View) -> Value:
    """An integral that is finite exactly where that of min(1, jump) against the intensity is."""
    weight = law.jump if law.spec[law.argument].domain.high else t.div(law.jump, t.add(t.ONE, law.jump))
    return law.integral(view, lambda there: there.number(weight))


def _marginals(law: Jumps, reader: Reader) -> Sides:
    """The intensities of merged blocks add, and the others stay."""
    fine, how = law.at_a_jump(reader), step_of(law.spec)
    coarse = projected(fine, how)

    def sides(place: Value) -> tuple[Value, Value]:
        parts = [place, fine.size] if how == "merge" and place.key == coarse.size.key else [place]
        return sum((fine.number(law.body, p) for p in parts), fine.algebra.zero), coarse.number(law.body, place)

    return lambda: [sides(place) for place in coarse.explicit + coarse.generic]


@dataclass(frozen=True, kw_only=True)
class SmallJumpsAddUp(Rule[AtAllSizes]):
    """A Levy density gives a law if it is not negative, and its small jumps have a finite sum (Campbell, cited)."""

    claims = NORMALIZED

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, role_of(claim), "levy")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        law = Jumps(proof, role_of(claim))

        def sign(view: View) -> None:
            view.number(law.body, view.size).require(s.NONNEGATIVE, "the Levy density is not non-negative")
            proof.record(HasSign(view.number(law.body, view.size)))

        law.lemma("non-negative", lambda reader: partial(sign, law.at_a_jump(reader)), tail=1)
        law.lemma("small jumps add up", lambda reader: partial(_small_jumps, law, law.given(reader)), tail=1)
        law.cite("sum of jumps")
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class IntensitiesAdd(Rule[AtAllSizes]):
    """A Levy density is projective if a step adds the intensities of merged blocks, and keeps the others (cited)."""

    claims = PROJECTIVE

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, role_of(claim), "levy")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        law = Jumps(proof, role_of(claim))
        law.projects(partial(_marginals, law), "superposition")
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class NegativeIntensity(JumpWitness):
    """A Levy density that is negative around a jump gives no law."""

    claims, form, kind = NORMALIZED, "levy", "negative"

    def check(self, law: Jumps, reader: Reader) -> None:
        view = law.at_a_jump(reader)
        view.number(law.body, view.size).require(s.NEGATIVE, "the Levy density is not negative here")
        law.proof.record(Negative(view.number(law.body, view.size)))


@dataclass(frozen=True, kw_only=True)
class SmallJumpsDiverge(JumpWitness):
    """A Levy density gives no law if its small jumps have an infinite sum."""

    claims, form, kind = NORMALIZED, "levy", "mass"

    def check(self, law: Jumps, reader: Reader) -> None:
        try:
            _small_jumps(law, law.given(reader))
        except Divergent as divergence:
            law.proof.record(Infinite(divergence.left))
        else:
            raise Unable("the small jumps add up")


@dataclass(frozen=True, kw_only=True)
class WrongIntensity(JumpWitness):
    """A Levy density is not projective if, around a jump, a step gives the last block another intensity."""

    claims, form, kind = PROJECTIVE, "levy", "marginal"

    def check(self, law: Jumps, reader: Reader) -> None:
        differ(law.proof, *_marginals(law, reader)()[-1])


WITNESSES: tuple[type[JumpWitness], ...] = (NegativeIntensity, SmallJumpsDiverge, WrongIntensity)
