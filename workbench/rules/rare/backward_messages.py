"""Conjugacy of a Markov chain that is observed with noise: the posterior is a chain again, by a backward recursion."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Result, Rule, about, premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.syntax import terms as t
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import LINE, Domain, Law, Spec, Variable, fresh
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Update
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term, validate

NOT_NEGATIVE = Domain("real", t.ZERO, low_open=False)
_NO_CHAIN = "the model is not a Markov chain that is observed position by position"


class Link:
    """One position of a chain, as a model of scalars: the `state`, the one `before` it, and a message's weights.

    A message is the exponential of a weighted sum of the `features`, which are formulas in the state. The weights
    that are named in `signed` are real, and the others are not negative.
    """

    def __init__(self, spec: Spec, features: Mapping[str, Term], signed: tuple[str, ...]) -> None:
        prior, likelihood = spec.laws["prior"], spec.laws["likelihood"]
        state, *others = (spec[name] for name in prior.drawn)
        if others or state.initial is None or likelihood.normalize or spec.update is not None:
            raise Unable(_NO_CHAIN)
        for variable in spec.variables:
            is_plain = not any(t.names(end) or t.has_index(end) or t.uses_size(end) for end in variable.domain.terms)
            if not is_plain or variable.domain.total or variable.start != 1 or variable.shape == "matrix":
                raise Unable(_NO_CHAIN)
        if any(spec[name].shape != "vector" for name in likelihood.drawn):
            raise Unable(_NO_CHAIN)
        self.state, self.initial = Variable(state.name, "scalar", state.domain), state.initial
        self.before = fresh(spec, f"{state.name}_before", "scalar", state.domain)
        self.weights = tuple(Variable(name, "scalar", LINE if name in signed else NOT_NEGATIVE) for name in features)
        scalars = (Variable(variable.name, "scalar", variable.domain) for variable in spec.variables)
        self.spec = Spec("None", (*scalars, self.before, *self.weights), {})
        self.vectors = {variable.name for variable in spec.variables if variable.shape == "vector"} | set(features)
        self.message = t.exp(t.add(*(t.mul(t.var(name), feature) for name, feature in features.items())))
        if any(t.names(feature) != {state.name} for feature in features.values()):
            raise Unable("a feature of a message uses more than the state")
        earlier = {t.at(state.name, t.add(t.INDEX, t.MINUS_ONE)): self.before.term}
        self.transition = _at_one_position(t.replace(kernel_of(prior.density, {state.name}), earlier))
        emission = Law(likelihood.drawn, _at_one_position(kernel_of(likelihood.density, {state.name})))
        self.observed = replace(self.spec, laws={"likelihood": emission, "prior": Law(prior.drawn, self.message, True)})
        validate(self.observed)

    def at_position_i(self, rules: Update) -> dict[str, Term]:
        table = {t.var(name): t.at(name) for name in self.vectors}
        return {name: t.replace(rule, table) for name, rule in rules.items()}


def _at_one_position(kernel: Term) -> Term:
    """The factor at i of a product over the positions, with scalars for the coordinates."""

    def scalar(term: Term) -> Term:
        match term:
            case ("at", name, t.INDEX):
                return t.var(name)
            case (operator, *_) if operator in ("i", "at", "size", "multigamma", "eye", *t.BINDERS):
                raise Unable(_NO_CHAIN)
        return t.rebuild(term, scalar)

    if not all(t.tag(factor) == "prod" and t.children(factor)[1:] == [t.ONE, t.SIZE] for factor in t.factors(kernel)):
        raise Unable(_NO_CHAIN)
    return t.mul(*(scalar(t.children(factor)[0]) for factor in t.factors(kernel)))


@dataclass(frozen=True, kw_only=True)
class BackwardMessages(Rule[AtAllSizes]):
    """The posterior of a Markov chain is a chain of the same family, by induction from the last position.

    A message is a function of one state, from a family that holds the constant 1. The data at a position turn a
    message into another, which the rule `absorbs` shows. A transition times a message is proportional to the transition
    at the values in `update`, times the message to the state before that has the weights in `passed`.
    """

    claims = ("update.conjugate",)
    features: Mapping[str, Term]
    signed: tuple[str, ...]
    absorbs: AnyRule
    update: Update
    passed: Update

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, link = proof.spec, Link(proof.spec, self.features, self.signed)
        if not set(self.update) <= set(spec.hyperparameters) & link.vectors or set(self.passed) != set(self.features):
            raise Unable("a recursion changes vectors of the prior alone, and passes on each weight")
        given = {*spec.parameters("prior"), *self.features}
        for rule in (*self.update.values(), *self.passed.values()):
            check_term(link.spec, rule)
            if t.names(rule) - given:
                raise Unable("a step of the recursion uses more than the hyperparameters and the message")
        if t.names(link.initial) & link.vectors:
            raise Unable(_NO_CHAIN)
        LawProof(proof, "likelihood").has_sign("defined", s.ANY)
        LawProof(proof, "prior").has_sign("positive", s.POSITIVE)
        absorbed = premise(self.absorbs, about(proof, link.observed), claim).update or {}
        one_link = about(proof, link.spec)
        one_link.lemma("one link", Layout(1), partial(self._passes, one_link, link))
        carried = tuple(replace(weight, shape="vector") for weight in link.weights)
        recursion = Recursion(carried, *map(link.at_position_i, (absorbed, self.update, self.passed)))
        return Result(Statement(spec, claim, recursion=recursion), EVERY_SIZE)

    def _passes(self, proof: Proof, link: Link, reader: Reader) -> Callable[[], None]:
        """It holds at every value of the state before, since the first of these is fixed."""
        state, before = link.state.name, link.before.name
        view = Declaring(reader, [variable.name for variable in link.spec.variables], [state])
        other = Declaring(view, [state, before], [state], tag="other")
        rules = {**self.update, **self.passed}
        earlier_message = t.replace(link.message, {link.state.term: link.before.term})

        def after(states: View) -> View:
            return View(states, {name: partial(view.number, rule) for name, rule in rules.items()})

        def check() -> None:
            if not view.admits(before, None, view.number(link.initial)) or not all(map(after(view).in_domain, rules)):
                raise Unable("a step of the recursion leaves a domain")
            old, new = t.mul(link.transition, link.message), t.mul(link.transition, earlier_message)
            view.number(old).require(s.POSITIVE, "a transition may vanish")
            proof.identity(view.number(old) * after(other).number(new), other.number(old) * after(view).number(new))

        return check
