"""Random measures given by a Laplace transform."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.claims.projection import projected, step_of
from workbench.kernel.claims.witnesses import declare, differ
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, Choice, Result, Rule, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Negative
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems.jumps import Jumps, JumpWitness, Sides, has_form
from workbench.syntax import terms as t
from workbench.syntax.extensions import in_one_coordinate
from workbench.syntax.spec import LEFT, Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term

JUMP = LEFT  # in a proposed Levy density


def _transform(law: Jumps, view: View, argument: Callable[[Value], Value]) -> Value:
    """The transform, with this function of the position for its argument."""
    return View(view, {law.argument: argument}).number(law.body)


def _marginals(law: Jumps, reader: Reader) -> Sides:
    """Merged blocks share one argument, and a deleted coordinate has the argument 0."""
    fine, how = law.given(reader), step_of(law.spec)
    coarse = declare(projected(fine, how), [law.argument], [law.argument])

    def lifted(place: Value) -> Value:
        if place.key != fine.size.key:
            return coarse.scalar(law.argument, place)
        return coarse.scalar(law.argument, coarse.size) if how == "merge" else fine.algebra.zero

    return lambda: [(_transform(law, fine, lifted), coarse.number(law.body))]


@dataclass(frozen=True, kw_only=True)
class Exponent(Choice):
    """A way to show that a formula is the Laplace exponent of a subordinator."""

    def checked(self, law: Jumps) -> Term:
        """The formula, in the transform's argument, once its lemmas hold."""
        raise NotImplementedError


def require_one_coordinate(law: Jumps, term: Term, allowed: Sequence[str]) -> None:
    check_term(law.spec, term, first=1)
    if t.names(term) - set(allowed) or not in_one_coordinate(term):
        raise Unable("a proposed formula must speak of one coordinate's parameters")


@dataclass(frozen=True, kw_only=True)
class Subordinator(Exponent):
    """`exponent`, a formula in the transform's argument, is the Laplace exponent of an `intensity` and some `atoms`.

    An atom is a weight and a size of jump; at the size 0 it is a drift.
    """

    exponent: Term
    intensity: Term
    atoms: tuple[tuple[Term, Term], ...] = ()

    def checked(self, law: Jumps) -> Term:
        others = t.add(t.replace(self.intensity, {JUMP: t.ONE}), *chain(*self.atoms))
        require_one_coordinate(law, self.exponent, law.parameters)
        require_one_coordinate(law, others, law.others)
        law.lemma("Laplace exponent", partial(self._is_exponent, law), repr(self), tail=1)
        return self.exponent

    def _is_exponent(self, law: Jumps, reader: Reader) -> Callable[[], None]:
        """By Tonelli's theorem, with 1 - exp(-s u) as the integral of u exp(-r u) over r < s."""
        view = Declaring(reader, law.parameters)
        integrator, zero = Integrator(law.proof, view.scope), view.algebra.zero

        def tilted(rate: Value, jump: Value) -> Value:
            density = view.apply(t.at_index(self.intensity, t.SIZE), u=jump)
            density.require(s.NONNEGATIVE, "the Levy density is not non-negative")
            return jump * density * view.algebra.exp(-rate * jump)

        def slope(rate: Value) -> Value:
            total = integrator.integrate(partial(tilted, rate), t.sym("y"), Range(zero, None))
            for atom in self.atoms:
                weight, size = (view.number(part, view.size) for part in atom)
                for value in (weight, size):
                    value.require(s.NONNEGATIVE, "a drift or a jump is negative")
                total += weight * view.algebra.exp(-rate * size)
            return total

        def check() -> None:
            whole = integrator.integrate(slope, t.sym("r"), Range(zero, view.scalar(law.argument, view.size)))
            law.proof.identity(whole, view.number(self.exponent, view.size))

        return check


@dataclass(frozen=True, kw_only=True)
class Subordination(Rule[AtAllSizes]):
    """A transform is that of a law if minus its logarithm is made of Laplace exponents (Bochner, cited).

    The `inner` ones are applied to each coordinate's argument in turn, and the `outer` ones to the sum of the results.
    """

    claims = NORMALIZED
    inner: tuple[Exponent, ...]
    outer: tuple[Exponent, ...] = ()

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, role_of(claim), "laplace")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        law = Jumps(proof, role_of(claim))
        each = t.fold("sum", _composed(law, self.inner, law.jump))
        whole = t.exp(t.neg(_composed(law, self.outer, each)))
        check_term(law.spec, whole)

        def factorises(view: View) -> None:
            proof.identity(view.number(law.body), view.number(whole))

        law.lemma("factorisation", lambda reader: partial(factorises, Declaring(reader, law.parameters)), whole)
        law.cite("subordination" if len(self.inner) + len(self.outer) > 1 else "sum of jumps")
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


def _composed(law: Jumps, layers: Sequence[Exponent], argument: Term) -> Term:
    for layer in layers:
        argument = t.replace(layer.checked(law), {law.jump: argument})
    return argument


@dataclass(frozen=True, kw_only=True)
class TransformsAgree(Rule[AtAllSizes]):
    """A law is projective if the transform of its marginal is the coarser one, since that determines a law (cited)."""

    claims = PROJECTIVE

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, role_of(claim), "laplace")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        law = Jumps(proof, role_of(claim))
        law.projects(partial(_marginals, law), "uniqueness")
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class WrongAtZero(JumpWitness):
    """A transform that is not 1 at 0 is that of no law, since this is the mass."""

    claims, form, kind = NORMALIZED, "laplace", "mass"

    def check(self, law: Jumps, reader: Reader) -> None:
        view = declare(reader, law.parameters)
        differ(law.proof, _transform(law, view, lambda _: view.algebra.zero), view.algebra.one)


@dataclass(frozen=True, kw_only=True)
class AboveOne(JumpWitness):
    """A transform that exceeds 1 is that of no law, since exp(-dot(s, x)) never does."""

    claims, form, kind = NORMALIZED, "laplace", "excess"

    def check(self, law: Jumps, reader: Reader) -> None:
        _require_negative(law, 1 - declare(reader, law.parameters).number(law.body), "mean of 1 -")


@dataclass(frozen=True, kw_only=True)
class NegativeVariance(JumpWitness):
    """A transform is that of no law if its value at 2s is below the square of that at s: the gap is a variance."""

    claims, form, kind = NORMALIZED, "laplace", "negative"

    def check(self, law: Jumps, reader: Reader) -> None:
        view = declare(reader, law.parameters)
        square = _transform(law, view, lambda place: 2 * view.scalar(law.argument, place))
        _require_negative(law, square - view.number(law.body) ** 2, "variance of")


def _require_negative(law: Jumps, value: Value, what: str) -> None:
    value.require(s.NEGATIVE, "the transform is that of a law, as far as this point shows")
    law.proof.record(Negative(value=value, text=f"the {what} exp(-dot(s, x))"))


@dataclass(frozen=True, kw_only=True)
class WrongTransform(JumpWitness):
    """A law is not projective if the transform of its marginal differs from the coarser one."""

    claims, form, kind = PROJECTIVE, "laplace", "marginal"

    def check(self, law: Jumps, reader: Reader) -> None:
        differ(law.proof, *_marginals(law, reader)()[-1])


WITNESSES: tuple[type[JumpWitness], ...] = (WrongAtZero, NegativeVariance, AboveOne, WrongTransform)
