"""Proposing the update of a chain: one that telescopes, or a backward recursion."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from workbench.kernel.claims.updates import Conjugate
from workbench.prover.attempts import FAILURES
from workbench.prover.update_matching import derive_update
from workbench.rules.rare.backward_messages import BackwardMessages, Link
from workbench.rules.rare.telescoping import TelescopedConjugate, telescoped
from workbench.syntax import terms as t
from workbench.syntax.spec import LINE, Law, Spec, Variable, fresh
from workbench.syntax.terms import Term


def telescoping_updates(spec: Spec, likelihood: Term) -> Iterator[TelescopedConjugate]:
    """A prior that breaks a stick has a factor for each remainder, where the likelihood has only the last."""
    prior = spec.laws["prior"]
    sums = [part for part in t.walk(prior.density) if t.tag(part) == "sum" and t.names(part) & set(prior.drawn)]
    for factor in t.factors(likelihood) if any(map(t.has_index, sums)) else ():
        if t.names(factor) & set(prior.drawn):
            with suppress(*FAILURES):
                spread = telescoped(spec, likelihood, factor)
                yield TelescopedConjugate(update=spec.update or derive_update(spec, spread), factor=factor)


def backward_messages(spec: Spec) -> Iterator[BackwardMessages]:
    """Gaussian messages to a real state, and log odds to a binary one."""
    state = spec[spec.laws["prior"].drawn[0]]
    if state.initial is None:
        return
    slope, precision = (fresh(spec, name, "scalar", LINE).name for name in ("h", "P"))
    features = {slope: t.var(state.name)}
    if not state.domain.discrete:
        features[precision] = t.mul(t.neg(t.HALF), t.power(t.var(state.name), t.num(2)))
    with suppress(*FAILURES):
        link = Link(spec, features, (slope,))
        emission = _by_values(link.observed.laws["likelihood"].density, link.state)
        absorbs = Conjugate(update=derive_update(link.observed, emission))
        update, passed = _one_step(link)
        yield BackwardMessages(features=features, signed=(slope,), absorbs=absorbs, update=update, passed=passed)


def _by_values(term: Term, state: Variable) -> Term:
    """Any positive function of a binary state is log-linear in it."""
    if not state.domain.discrete:
        return term
    at_zero, at_one = (t.replace(term, {state.term: value}) for value in (t.ZERO, t.ONE))
    return t.mul(t.power(at_zero, t.sub(t.ONE, state.term)), t.power(at_one, state.term))


def _one_step(link: Link) -> tuple[dict[str, Term], dict[str, Term]]:
    """Take the message as one observation of a pair of states, whose prior has a message to the earlier one."""
    sent = {weight.name: fresh(link.spec, f"{weight.name}_sent", "scalar", weight.domain) for weight in link.weights}
    to_earlier = {link.state.term: link.before.term} | {t.var(name): own.term for name, own in sent.items()}
    states = (link.state.name, link.before.name)
    transition = _by_values(_by_values(link.transition, link.state), link.before)
    prior = Law(states, t.mul(transition, t.replace(link.message, to_earlier)), normalize=True)
    laws = {"likelihood": Law(tuple(sent), link.message), "prior": prior}
    pair = replace(link.spec, variables=(*link.spec.variables, *sent.values()), laws=laws)
    silent = {own.term: t.ZERO for own in sent.values()}
    rules = {name: t.replace(t.for_one(rule), silent) for name, rule in derive_update(pair, link.message).items()}
    passed = {name: rules.pop(own.name, t.ZERO) for name, own in sent.items()}
    return rules, passed
