"""Witnesses against the criterion of a pullback, at the formulas that it states for the parameters."""

from itertools import pairwise

from workbench.algebra.simplifying import simplified
from workbench.kernel.analysis.series import SeriesTest
from workbench.report.witnesses.scripts.python import code
from workbench.report.witnesses.scripts.script_parts import Script
from workbench.report.witnesses.two_sides import exact_term
from workbench.rules.limits.charges import BaseLosesMass
from workbench.rules.limits.criteria import TAIL
from workbench.rules.limits.criterion_steps import Comparison
from workbench.rules.limits.definiteness import S, T
from workbench.rules.limits.members import Gaussian, Independent, Member
from workbench.rules.limits.sequences import SeriesDiverges
from workbench.syntax import terms as t
from workbench.syntax.statements import Pullback
from workbench.syntax.terms import Term


def _pullback(script: Script) -> Pullback:
    assert script.theorem.statement.pullback
    return script.theorem.statement.pullback


def _fill(script: Script, member: Member) -> None:
    """Each parameter by its formula, at the script's size."""
    for name in script.spec.in_order(member.values):
        formula, square = member.values[name], script.spec[name].shape == "matrix"
        value = script.python.matrix(formula, S, T) if square else script.whole(name, formula)
        script.lines.append(f"{script.names[name]} = {value}")


def _improper(script: Script) -> None:
    member = Member(script.spec, _pullback(script))
    script.assign(script.values[""])
    _fill(script, member)
    role = member.roles[0]
    script.show(script.mass(script.density(role)(), script.spec.laws[role].drawn), "'finite'")


def _escapes(script: Script) -> None:
    script.assign(script.values[""])
    write = {"continuous": _jump, "countably additive": _lost_mass}.get(_pullback(script).space, _series)
    write(script, Member(script.spec, _pullback(script)))


def _function(script: Script, wish: str, term: Term, *arguments: Term) -> str:
    name, python = script.own(wish), script.python
    script.lines.append(f"def {name}({', '.join(map(python, arguments))}):\n    return {python(term)}\n")
    return name


def _moments(script: Script, member: Member) -> tuple[Term, Term]:
    """Of a Gaussian law: the mean at s, and the covariance at s and t."""
    form = next(script.theorem.rule.parts(Gaussian))
    shape = member.values[form.matrix] if form.matrix else t.eq(S, T)
    return member.filled(form.mean, S), t.mul(member.filled(form.variance, S), shape)


def _series(script: Script, member: Member) -> None:
    start = max(script.spec[name].start for name in (*member.drawn, *member.values))
    rule = next(script.theorem.rule.parts(SeriesDiverges))
    if isinstance(rule.test.form, Gaussian):
        mean, covariance = _moments(script, member)
        term = t.replace([covariance, t.power(mean, t.num(2))][rule.series], {S: t.INDEX, T: t.INDEX})
        name = _function(script, "term", t.replace(term, {t.eq(t.INDEX, t.INDEX): t.ONE}), t.INDEX)
    else:
        start = max(start, TAIL, rule.test.begin)
        name = _expected_term(script, member, start)
    partial = f"mp.fsum(map({name}, mp.arange({start}, {start} + {script.own('cutoff')})))"
    script.approach(partial, "'finite'", "the sum of so many terms", "the whole sum should be")


def _expected_term(script: Script, member: Member, position: int) -> str:
    """The closed form of an expectation, which is held against quadrature at one position."""
    found = next(step.term for step in script.theorem.steps if isinstance(step, Comparison | SeriesTest))
    closed = t.replace(exact_term(found), {t.bound(t.INDEX): t.INDEX})
    name = _function(script, "term", simplified(script.spec, closed), t.INDEX)
    script.lines.append(f"{script.d} = {script.python.index} = {position}")
    _fill(script, member)
    script.assign({}, member.drawn)
    squares = _pullback(script).space == "square-summable"
    mean = script.python(t.power(member.of, t.num(2)) if squares else t.node("ne", member.of, t.ZERO))
    for role, factor in reversed(
        list(zip(member.roles, next(script.theorem.rule.parts(Independent)).factors, strict=True))
    ):
        weight, drawn = f"({script.python(factor)})", script.spec.in_order(script.spec.laws[role].drawn)
        top, bottom = (script.integration.marginal(f, drawn, position, {}) for f in (f"{weight} * {mean}", weight))
        mean = f"{top} / {bottom}"
    quadrature = script.let("quadrature", mean)
    script.lines.append(f"print('term {position}:', {name}(mp.mpf({position})), 'and by quadrature', {quadrature})")
    return name


def _jump(script: Script, member: Member) -> None:
    """A Gaussian process with continuous paths is continuous in mean square."""
    mean, covariance = _moments(script, member)
    m, k = _function(script, "mean", mean, S), _function(script, "covariance", covariance, S, T)
    s, u = script.python(S), script.python(T)
    spread = code(f"({m}({s}) - {m}({u}))**2 + {k}({s}, {s}) + {k}({u}, {u}) - 2*{k}({s}, {u})")
    square = _function(script, "mean_square", spread, S, T)
    time = script.let("time", f"mp.mpf({script.python(script.found.time or t.ZERO)})")
    near = script.python(t.add(code(time), t.div(script.found.step or t.ZERO, code(script.own("cutoff")))))
    script.approach(f"{square}({time}, {near})", "0", "the mean square of a step", "it should tend to")


def _lost_mass(script: Script, member: Member) -> None:
    """Under a measure, compact sets come as close to the whole mass as one likes."""
    pullback, python, cutoff = _pullback(script), script.python, code(script.own("cutoff"))
    base = next(name for name in member.values if script.spec[name].shape != "scalar")
    name = _function(script, "distribution", t.at_index(member.values[base], T), T)
    (low, high), (has_low, has_high), margin = pullback.ends, pullback.closed, t.power(cutoff, t.num(-3))

    def mass(point: Term) -> Term:
        return code(f"{name}(mp.mpf({python(point)}))")

    top = mass(cutoff if high is None else high if has_high else t.sub(high, margin))
    parts = [mass(low)] if low and has_low else []
    for left, right in pairwise([low, *next(script.theorem.rule.parts(BaseLosesMass)).cuts, None]):
        parts += [mass(right) if right else top, t.neg(mass(t.add(left, margin) if left else t.neg(cutoff)))]
    whole = python(script.spec[base].domain.total or top)
    script.approach(python(t.node("add", *parts)), whole, "the mass of a compact set", "it should tend to")


KINDS = {"improper": _improper, "escapes": _escapes}
