"""A replay rests on its list of steps alone: not on the prover's arithmetic, its settings, or what it has cached."""

import dataclasses
import json

import pytest

from workbench.kernel.analysis.exact_moves import Substitute
from workbench.kernel.analysis.integrals import Integrator, Moved
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Advisor, Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.normal_form import ratios, signs
from workbench.prover import driving
from workbench.prover.advisor import Search
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Domain, Spec, Variable

B, C = t.var("b"), t.var("c")
SPEC = Spec("None", (Variable("b", "scalar", Domain("real", t.ZERO)), Variable("c", "scalar", LINE)), {})
POSITIVE_RATE = dataclasses.replace(SPEC, variables=(Variable("b", "scalar", HALF_LINE), SPEC.variables[1]))


def run(spec, advisor, check):
    proof = Proof(spec, advisor)

    def setup(reader):
        view = Declaring(reader, ["b", "c"])
        return lambda: check(proof, view)

    proof.lemma("test", Layout(1), setup)
    return proof


def replayed(proof, check):
    plan = Advisor(t.from_json(json.loads(json.dumps([step.stored() for step in proof.steps]))))
    again = run(proof.spec, plan, check)
    plan.require_followed(again)
    return again


def laplace_mass(proof, view):
    """The integral of exp(-b*|x - c|) is 2/b."""
    density = t.replace(t.formula("exp(-b*abs(x - c))"), {t.sym("b"): B, t.sym("c"): C})
    mass = Integrator(proof, view.scope).integrate(lambda x: view.apply(density, x=x), t.sym("x"), Range(None, None))
    proof.identity(mass * view.number(B), view.algebra.of(2))


def hard_sign(proof, view):
    """Expanded, so that only the sign search can see that it is positive."""
    text = "b*c**2 + c**2 - 2*b*c - 2*c + b + 1 + b**3"
    view.apply(t.formula(text), b=view.number(B), c=view.number(C)).require(signs.POSITIVE, "not positive")


def test_a_search_hands_over_steps_that_replay_and_cannot_be_changed():
    proof = replayed(run(POSITIVE_RATE, Search(), laplace_mass), laplace_mass)
    assert {"split", "substitute", "table"} <= {step.stored()["rule"] for step in proof.steps}
    moved = next(step for step in proof.steps if isinstance(step, Moved))
    with pytest.raises(dataclasses.FrozenInstanceError):
        moved.result = None
    with pytest.raises(TypeError):
        moved.choice.parameters["a"] = t.ONE


def test_a_replay_tries_nothing_of_its_own():
    with pytest.raises(Unable):
        run(POSITIVE_RATE, Advisor(), laplace_mass)


def test_a_replay_does_not_depend_on_the_effort_limit_of_the_prover(monkeypatch):
    proof = run(POSITIVE_RATE, Search(), hard_sign)
    monkeypatch.setattr(driving, "SIGN_EFFORT", 0)
    with pytest.raises(Unable):
        run(POSITIVE_RATE, driving.Driver(), hard_sign)
    assert [step.rule for step in replayed(proof, hard_sign).steps] == ["lemma", "holds"]


def test_steps_that_state_no_effort_get_the_usual_one():
    plan = Advisor([{"rule": "lemma", "name": "test", "layout": (1, None, 0)}, {"rule": "holds"}])
    plan.require_followed(run(POSITIVE_RATE, plan, hard_sign))
    with pytest.raises(Unable):
        run(POSITIVE_RATE, Advisor([{**plan.plan[0], "effort": 0}]), hard_sign)


def rate(integrand):
    (atom,) = [atom for atom in integrand.algebra.atoms if atom.name == "b"]
    return integrand.algebra.of(atom.ratio)


class DividesByZero(Search):
    def move(self, integrand, variable, span, scope):
        return Substitute("linear", {"a": 0, "b": rate(integrand).ratio ** -1})


class LeavesAFalseFact(Search):
    def move(self, integrand, variable, span, scope):
        rate(integrand).knowing(signs.POSITIVE)
        return super().move(integrand, variable, span, scope)


class ContradictsItself(Search):
    def move(self, integrand, variable, span, scope):
        raise Impossible


class SkipsEveryCheck(Search):
    def settle(self, goal):
        return None


@pytest.mark.parametrize("advisor", [DividesByZero, LeavesAFalseFact, ContradictsItself, SkipsEveryCheck])
def test_a_faulty_search_proves_nothing(advisor):
    with pytest.raises(Unable):  # the mass is infinite at b = 0
        replayed(run(SPEC, advisor(), laplace_mass), laplace_mass)


def test_what_the_memos_share_cannot_be_changed():
    x, y = ratios.Ratio.generator(0), ratios.Ratio.generator(1)
    polynomial = (x + y) * (x - 2)
    for shared in (polynomial.coefficients(0), polynomial.collect(x.mask), polynomial.monomials()):
        assert isinstance(shared, tuple) and not any(isinstance(part, list | dict) for part in shared)
    with pytest.raises(TypeError):
        polynomial.factor()[1][x] = 1


def test_an_error_in_the_search_is_no_failed_attempt():
    class Broken(Search):
        def move(self, integrand, variable, span, scope):
            return integrand.no_such_attribute

    with pytest.raises(AttributeError):
        run(POSITIVE_RATE, Broken(), laplace_mass)
