"""Laws on set partitions with an unknown factor V(n, k), such as those of Gibbs type (Gnedin and Pitman, 2006)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Refutation, Result, Rule, about, refuted_premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.rules.systems.seating import items, joins_a_block, of_the_blocks, with_last
from workbench.rules.systems.wider import added
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, Domain, Law, Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Witness
from workbench.syntax.terms import Term
from workbench.syntax.unknown_functions import UnknownFunction, instance, is_of_counts, unknown_function, with_function
from workbench.syntax.validation import check_term, validate

_CLAIMS = ("family.normalized", "family.projective")


def _function(spec: Spec) -> UnknownFunction:
    function = unknown_function(spec.laws["family"])
    if function is None:
        raise Unable("the density has no unknown function")
    return function


@dataclass(frozen=True, kw_only=True)
class GivenRecursion(Rule[AtAllSizes]):
    """A law with a factor V(n, k) is projective if the ways to add an item add up to the given recursion for V.

    That is shown for any positive values of V(n + 1, k) and V(n + 1, k + 1). `join` is what the other factors are
    multiplied by when the item joins block i. The mass is then 1 if the given V(1, 1) makes it so for one item.
    """

    claims = _CLAIMS
    join: Term

    def reads(self, spec: Spec, claim: str) -> bool:
        return "apply" in spec.operators

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, function = proof.spec, _function(proof.spec)
        (name,), given = spec.laws["family"].drawn, dict(spec.laws["family"].given)
        if function.now not in given or (claim == "family.normalized" and function.first not in given):
            raise Unable(f"the equations that are given do not say enough of {function.name}")
        joined, opened = (added(spec, f"{function.name} {way}", "scalar", HALF_LINE) for way in ("joined", "opened"))
        wider = about(proof, replace(spec, variables=(*spec.variables, joined, opened)))
        law = of_the_blocks(wider, "family", instance(spec, t.ONE).laws["family"])
        values = {function.joined: joined.term, function.opened: opened.term}
        recursion = t.replace(t.replace(given[function.now], values), {t.ORDER: items(name)})

        def adds_up(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, (*law.parameters, name, joined.name, opened.name), tail=0)
            longer = with_last(view, name, lambda: view.algebra.one, tail=1)

            def check() -> None:
                joining = view.number(t.mul(joined.term, law.density, t.fold("sum", self.join)))
                opening = longer.number(t.mul(opened.term, law.density))
                law.proof.identity(joining + opening, view.number(t.mul(recursion, law.density)))

            return check

        def one_item(reader: Reader) -> Callable[[], None]:
            view = with_last(Declaring(reader, law.parameters), name, lambda: reader.algebra.one)
            return lambda: law.is_mass(view.number(t.mul(given[function.first], law.density)))

        if claim == "family.normalized":
            law.has_sign("non-negative", s.NONNEGATIVE)
            law.proof.lemma("mass", Layout(1), one_item)
        check_term(spec, self.join, first=1)
        joins_a_block(law, self.join)
        law.lemma("the ways to add an item", adds_up, self.join, recursion, tail=1, least=2)
        return Result(Statement(spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class ForOneFunction(Refutation):
    """A claim about every function fails if it does for one, by the rule `inside`.

    That `function` is a formula in the numbers of items and of blocks. It must be positive, and satisfy each given
    equation, for all n >= k >= 1.
    """

    claims = _CLAIMS
    function: Term
    inside: AnyRule

    def reads(self, spec: Spec, claim: str) -> bool:
        return "apply" in spec.operators

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        spec, chosen = proof.spec, instance(proof.spec, self.function)
        if not is_of_counts(spec, self.function):
            raise Unable("the function may use only the parameters, and the numbers of items and of blocks")
        validate(chosen)
        self._is_allowed(proof)
        witness = refuted_premise(self.inside, about(proof, chosen), claim).finding
        return Result(Statement(spec, claim), replace(witness, function=self.function))

    def _is_allowed(self, proof: Proof) -> None:
        spec, law = proof.spec, proof.spec.laws["family"]
        blocks = added(spec, "blocks", "scalar", Domain("integer", t.ONE))
        order = added(spec, "items", "scalar", Domain("integer", blocks.term))
        variables = (*map(spec.__getitem__, spec.closure(spec.parameters("family"))), blocks, order)
        counts = about(proof, Spec("None", variables, {"family": Law((order.name,), t.ONE)}))

        def setup(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, [variable.name for variable in variables])
            table = {t.ORDER: order.term, t.SIZE: blocks.term}

            def check() -> None:
                view.number(t.replace(self.function, table)).require(s.POSITIVE, "the function is not positive")
                for sides in law.given:
                    left, right = (view.number(t.replace(with_function(side, self.function), table)) for side in sides)
                    counts.identity(left, right)

            return check

        counts.lemma("the function is allowed", Layout(1), setup)
