"""Random measures given by a Laplace transform."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from workbench.kernel.analysis.integrals import Integrator, Range
from workbench.kernel.claims.laws import Method
from workbench.kernel.claims.projection import projected, step_of
from workbench.kernel.claims.witnesses import declare, differ
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems import standard
from workbench.rules.systems.jumps import Jumps, Sides
from workbench.syntax import terms as t
from workbench.syntax.extensions import in_one_coordinate
from workbench.syntax.spec import LEFT
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term

JUMP = LEFT  # in a proposed Levy density


class Laplace(Jumps):
    faults: tuple[str, ...] = ("negative", "mass", "excess")

    def at(self, view: View, value: Callable[[Value], Value]) -> Value:
        return View(view, {self.argument: value}).number(self.body)

    def normalized(self, method: Method) -> None:
        """Minus the transform's logarithm is the `inner` exponents of each coordinate, summed, and then the `outer`."""
        standard.only(method, "inner", "outer")
        each = ("sum", self._composed(method["inner"], self.jump), t.ONE, t.SIZE)
        whole = ("exp", t.neg(self._composed(method["outer"], each)))
        check_term(self.spec, whole)

        def factorises(view: View) -> None:
            self.proof.identity(view.number(self.body), view.number(whole))

        self.lemma("factorisation", lambda reader: partial(factorises, Declaring(reader, self.parameters)), whole)
        self.cite("subordination" if len(method["inner"]) + len(method["outer"]) > 1 else "sum of jumps")

    def _composed(self, layers: Sequence[Method], argument: Term) -> Term:
        """Each layer has an `exponent`, as a formula in the argument: that of an `intensity` and some `atoms`."""
        for layer in layers:
            others = t.add(t.replace(layer["intensity"], {JUMP: t.ONE}), *chain(*layer["atoms"]))
            for term, allowed in ((layer["exponent"], self.parameters), (others, self.others)):
                check_term(self.spec, term, first=1)
                if t.names(term) - set(allowed) or not in_one_coordinate(term):
                    raise Unable("a proposed formula must speak of one coordinate's parameters")
            self.lemma("Laplace exponent", partial(self._is_exponent, layer), layer, tail=1)
            argument = t.replace(layer["exponent"], {self.jump: argument})
        return argument

    def _is_exponent(self, layer: Method, reader: Reader) -> Callable[[], None]:
        """By Tonelli's theorem, with 1 - exp(-s u) as the integral of u exp(-r u) over r < s."""
        view = Declaring(reader, self.parameters)
        integrator, zero = Integrator(self.proof, view.scope), view.algebra.zero

        def tilted(rate: Value, jump: Value) -> Value:
            density = view.apply(t.at_index(layer["intensity"], t.SIZE), u=jump)
            density.require(s.NONNEGATIVE, "the Levy density is not non-negative")
            return jump * density * view.algebra.exp(-rate * jump)

        def slope(rate: Value) -> Value:
            total = integrator.integrate(partial(tilted, rate), t.sym("y"), Range(zero, None))
            for atom in layer["atoms"]:  # a weight and a size of jump; at the size 0, a drift
                weight, size = (view.number(part, view.size) for part in atom)
                for value in (weight, size):
                    value.require(s.NONNEGATIVE, "a drift or a jump is negative")
                total += weight * view.algebra.exp(-rate * size)
            return total

        def check() -> None:
            whole = integrator.integrate(slope, t.sym("r"), Range(zero, view.scalar(self.argument, view.size)))
            self.proof.identity(whole, view.number(layer["exponent"], view.size))

        return check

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
