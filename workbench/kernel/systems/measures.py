"""Random measures given by a Levy density or a Laplace transform."""

from collections.abc import Callable
from functools import partial

from workbench.kernel import limits
from workbench.kernel import signs as s
from workbench.kernel.errors import Divergent, Unable
from workbench.kernel.integrals import Integrator, Range
from workbench.kernel.laws import Method
from workbench.kernel.projection import projected, step_of, tail_of
from workbench.kernel.proof import Proof
from workbench.kernel.systems import features, standard
from workbench.kernel.systems.jumps import Jumps
from workbench.kernel.values import Value
from workbench.kernel.views import Declaring, Reader, View
from workbench.kernel.witnesses import declare, differ
from workbench.language import terms as t
from workbench.language.extensions import in_one_coordinate
from workbench.language.spec import LEFT
from workbench.language.terms import Term
from workbench.language.validation import check_term

Sides = Callable[[], list[tuple[Value, Value]]]  # equations, to be evaluated once the case is known
JUMP = LEFT  # in a proposed Levy density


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


class Laplace(Jumps):
    faults: tuple[str, ...] = ("negative", "mass", "excess")

    def at(self, view: View, value: Callable[[Value], Value]) -> Value:
        return View(view, {self.argument: value}).number(self.body)

    def normalized(self, method: Method) -> None:
        """The transform is exp(-sum of `exponent`), which is the Laplace exponent of an `intensity` and some `atoms`.

        An atom is a weight and a size of jump. At the size 0 it is a drift.
        """
        standard.only(method, "exponent", "intensity", "atoms")
        exponent, intensity, atoms = method["exponent"], method["intensity"], method["atoms"]
        others = t.add(t.replace(intensity, {JUMP: t.ONE}), *(part for atom in atoms for part in atom))
        for term, allowed in ((exponent, self.parameters), (others, self.others)):
            check_term(self.spec, term, first=1)
            if t.names(term) - set(allowed) or not in_one_coordinate(term):
                raise Unable("a proposed formula must speak of one coordinate's parameters")
        last: Term = t.at_index(intensity, t.SIZE)

        def factorises(view: View) -> None:
            self.proof.identity(view.number(self.body), view.number(("exp", t.neg(("sum", exponent, t.ONE, t.SIZE)))))

        def integrates(view: View) -> None:
            """By Tonelli's theorem, with 1 - exp(-s u) as the integral of u exp(-r u) over r < s."""
            integrator, zero = Integrator(self.proof, view.scope), view.algebra.zero

            def tilted(rate: Value, jump: Value) -> Value:
                density = view.apply(last, u=jump)
                density.require(s.NONNEGATIVE, "the Levy density is not non-negative")
                return jump * density * view.algebra.exp(-rate * jump)

            def slope(rate: Value) -> Value:
                total = integrator.integrate(partial(tilted, rate), t.sym("y"), Range(zero, None))
                for atom in atoms:
                    weight, size = (view.number(part, view.size) for part in atom)
                    for value in (weight, size):
                        value.require(s.NONNEGATIVE, "a drift or a jump is negative")
                    total += weight * view.algebra.exp(-rate * size)
                return total

            whole = integrator.integrate(slope, t.sym("r"), Range(zero, view.scalar(self.argument, view.size)))
            self.proof.identity(whole, view.number(exponent, view.size))

        self.lemma("factorisation", lambda reader: partial(factorises, Declaring(reader, self.parameters)), exponent)
        key = exponent, intensity, atoms
        self.lemma("Laplace exponent", lambda r: partial(integrates, Declaring(r, self.parameters)), key, tail=1)
        self.cite("sum of jumps")

    def not_normalized(self, kind: str, reader: Reader) -> None:
        """The mass is the transform at 0. Y = exp(-dot(s, x)) is at most 1, and at 2s it is E Y**2 >= (E Y)**2."""
        view = declare(reader, self.parameters)
        if kind == "mass":
            differ(self.proof, self.at(view, lambda _: view.algebra.zero), view.algebra.one)
            return
        mean, square = (self.at(view, lambda place, k=k: k * view.scalar(self.argument, place)) for k in (1, 2))  # type: ignore[misc]
        value, what = (1 - mean, "mean of 1 -") if kind == "excess" else (square - mean**2, "variance of")
        value.require(s.NEGATIVE, "the transform is that of a law, as far as this point shows")
        self.proof.record("negative", value=value, text=f"the {what} exp(-dot(s, x))")

    def marginals(self, reader: Reader) -> Sides:
        """Merged blocks share one argument, and a deleted coordinate has the argument 0."""
        fine, how = self.given(reader), step_of(self.spec)
        coarse = declare(projected(fine, how), [self.argument], [self.argument])

        def lifted(place: Value) -> Value:
            if place.key != fine.size.key:
                return coarse.scalar(self.argument, place)
            return coarse.scalar(self.argument, coarse.size) if how == "merge" else fine.algebra.zero

        return lambda: [(self.at(fine, lifted), coarse.number(self.body))]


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
