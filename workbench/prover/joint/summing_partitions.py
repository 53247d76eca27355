"""Equations that sum a formula over all partitions, by induction on the number of items."""

from collections.abc import Iterator

from workbench.algebra.quoting import quote
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.proof import Advisor, Proof
from workbench.kernel.normal_form.values import Value
from workbench.prover.attempts import FAILURES
from workbench.prover.joint.shorter_spellings import normal_form
from workbench.prover.joint.tidy_terms import tidy
from workbench.rules.joint.cases import Refine, Setting
from workbench.rules.joint.lemmas import first_case
from workbench.rules.joint.partitions import Equation, ItemByItem, Seat, seat_of_the_last
from workbench.rules.joint.reading import Reading
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


def item_by_item(setting: Setting, formula: Term, name: str, hope: Term | None) -> ItemByItem:
    failure: Exception = Unable("no induction on the number of items was found")
    for equations in _systems(setting, formula, name, hope):
        step = ItemByItem(variable=name, equations=equations)
        try:
            step.integrated(Proof(setting.spec, Advisor()), setting, formula)
            return step
        except FAILURES as error:
            failure = error
    raise Unable(str(failure))


def _systems(setting: Setting, formula: Term, name: str, hope: Term | None) -> Iterator[tuple[Equation, ...]]:
    """The formula alone; or else as the partition's law times a function, whose next mean is linear in it."""
    spec = setting.spec
    own = [factor for factor in t.factors(spec.law_of(name).density) if name in spec.reads(factor)]
    free = [factor for factor in t.factors(spec.law_of(name).density) if factor not in own]
    seat = seat_of_the_last(setting, name, formula, *([hope] if hope else []))
    is_alone = spec.law_of(name).drawn == (name,)
    mass = t.div(t.ONE, t.mul(*free))
    for value in dict.fromkeys(filter(None, (hope, mass if is_alone else None))):
        yield (Equation(summand=formula, value=value, weights=(t.div(value, seat.before(value)),)),)
    function = t.mul(*(factor for factor in t.factors(formula) if factor not in own))
    if not is_alone or function == t.ONE or not set(own) <= set(t.factors(formula)):
        return
    law, growth = t.mul(*own), t.div(mass, seat.before(mass))
    if steps := linear_step(seat, spec.law_of(name).density, function):
        closed = mean_by_recurrence(seat, function, *steps)
        for value in filter(None, (hope, closed and t.mul(closed, mass))):
            first = Equation(summand=formula, value=value, weights=tuple(t.mul(growth, each) for each in steps))
            yield first, Equation(summand=law, value=mass, weights=(t.ZERO, growth))


def linear_step(seat: Seat, law: Term, function: Term) -> tuple[Term, Term] | None:
    """The a and c, free of the partition, for which the function's mean after one more item is a * function + c."""
    both = t.mul(law, function)
    block = p.fresh(seat.blocks, both)
    seated = t.div(t.add(p.total(block, seat.joined(both, block)), seat.opened(both)), seat.before(law))
    after, before = normal_form(seat.setting, seated), normal_form(seat.setting, seat.before(function))
    if after is None or before is None:
        return None
    try:
        read = Reading(seat.setting, first_case(seat.setting))
        top, bottom = read(after).flat, read(before).flat
    except (*FAILURES, Refine):
        return None
    atoms, spec = read.algebra.atoms, seat.whole.spec
    random = sum(
        a.bit for a in atoms.of(top.mask | bottom.mask) if seat.partition in spec.reads(quote(read.algebra.named(a)))
    )
    leading = [(monomial, each) for monomial, each in bottom.collect(random) if monomial.mask]
    if not leading:
        return None
    monomial, weight = leading[0]
    slope = dict(top.collect(random)).get(monomial, weight * 0) / top.denominator / (weight / bottom.denominator)
    return _written(read.algebra.of(slope)), _written(read.algebra.of(top - slope * bottom))


def _written(value: Value) -> Term:
    return tidy(p.numbered(quote(value)))


def mean_by_recurrence(seat: Seat, function: Term, slope: Term, gain: Term) -> Term | None:
    """The solution of m(n) = slope * m(n - 1) + gain, where slope - 1 and the gain are multiples of 1/(n + c)."""
    setting, items = seat.setting, p.extent(seat.whole.spec[seat.partition].plates[0])
    first = normal_form(seat.whole, t.replace(seat.opened(function, is_first=True), {items: t.ONE}))
    varying = gain if slope == t.ONE else t.sub(slope, t.ONE)
    later = t.replace(varying, {items: t.add(items, t.ONE)})
    scale = normal_form(setting, t.div(t.ONE, t.sub(t.div(t.ONE, later), t.div(t.ONE, varying))))
    offset = scale and normal_form(setting, t.sub(t.div(scale, varying), items))
    if first is None or scale is None or offset is None or items in t.walk(t.add(scale, offset)):
        return None
    start, steps = t.add(offset, t.num(2)), t.sub(items, t.ONE)
    if slope == t.ONE:
        return tidy(t.add(first, t.mul(scale, t.sub(("digamma", t.add(start, steps)), ("digamma", start)))))
    level = normal_form(setting, t.div(gain, t.sub(t.ONE, slope)))
    if level is None or items in t.walk(level):
        return None
    growth = t.div(("rf", t.add(start, scale), steps), ("rf", start, steps))
    return tidy(t.add(level, t.mul(t.sub(first, level), growth)))
