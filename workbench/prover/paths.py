"""Paths through the parameter's domain, along which the posterior may part from every prior."""

from collections.abc import Iterator

from workbench.rules.rare.tails import FAR
from workbench.syntax import terms as t
from workbench.syntax.spec import LINE, Domain, Spec, Variable
from workbench.syntax.terms import Term

Path = dict[str, Term]


def paths(spec: Spec, size: int) -> Iterator[list[Path]]:
    """For each variable of the parameter: its first coordinate goes to either end, and then rests at a few points."""
    latent = [spec[name] for name in spec.laws["prior"].drawn]
    centres = [spec[name].term for name in spec.hyperparameters if spec[name].domain == LINE]
    past = t.add(FAR, *(("abs", centre) for centre in centres))  # a kink may lie at any of them
    resting = {variable.name: _path(variable, t.ONE, size) for variable in latent}
    for moving in latent:
        ends = (past, t.div(t.ONE, past)) if moving.domain == LINE else (FAR, t.div(t.ONE, FAR))
        yield [resting | {moving.name: _path(moving, odds, size)} for odds in (*ends, *map(t.num, (2, 3, 5)))]


def _path(variable: Variable, odds: Term, size: int) -> Term:
    """The first coordinate has these odds, and the others have 1."""
    own = t.if_else(t.gt(t.INDEX, t.num(variable.start)), t.ONE, odds)
    if variable.domain.total:
        return t.div(t.mul(variable.domain.total, own), t.add(t.num(size - 1), odds))
    return inside(variable.domain, own)


def inside(domain: Domain, odds: Term) -> Term:
    """The positive numbers, mapped onto an interval in their order."""
    if domain.low and domain.high:
        return t.div(t.add(domain.low, t.mul(odds, domain.high)), t.add(t.ONE, odds))
    if domain.low:
        return t.add(domain.low, odds)
    return t.sub(domain.high or odds, t.div(t.ONE, odds))
