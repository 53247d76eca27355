"""A joint model's formulas as an author sets them out. The value is unchanged."""

from functools import lru_cache

from workbench.algebra.gathering import product, total
from workbench.report.joint.named_counts import guarded
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term

_ARRAYS = ("column", "diag", "eye", "inverse", "transpose")


@lru_cache(maxsize=1024)
def presented(spec: JointSpec, term: Term) -> Term:
    def is_array(part: Term) -> bool:
        if entry := p.as_item(part):
            return spec[entry.name].shape == "matrix" and len(entry.subscripts) == len(spec[entry.name].plates)
        is_linear = t.tag(part) in ("add", "mul", "sum_over", "if")
        return any(map(is_array, t.children(part))) if is_linear else t.tag(part) in _ARRAYS

    def rule(part: Term) -> Term:
        if fold := p.as_fold(part):
            is_constant = fold.kind == "sum_over" and fold.is_whole and fold.index not in p.free_indices(fold.body)
            return t.mul(p.extent(fold.plate), fold.body) if is_constant else _with_known_labels(fold)
        if t.tag(part) == "exp" and (undone := _without_logarithms(*t.children(part))):
            return presented(spec, undone)
        if t.tag(part) in ("mul", "pow") and not is_array(part):
            return _one_product(spec, part)
        return _plainer(part)

    return t.bottom_up(term, rule)


def _plainer(term: Term) -> Term:
    """1 - [a = b] is [a != b], and an indicator of a label names the label first."""
    match term:
        case ("add", t.ONE, ("mul", t.MINUS_ONE, ("eq", a, b))) | ("add", ("mul", t.MINUS_ONE, ("eq", a, b)), t.ONE):
            return t.node("ne", a, b)
        case ("if", condition, ("eq" | "ne" | "gt" | "ge", _, _) as test, t.ZERO):
            return t.mul(condition, test)
        case ("eq", index, label) if t.tag(index) == "index" and t.tag(label) == "item":
            return t.eq(label, index)
    return term


def _without_logarithms(exponent: Term) -> Term | None:
    """The exponential of a sum of logarithms, as a product. None if it is anything else."""
    fold = p.as_fold(exponent)
    if fold and fold.kind == "sum_over":
        body = _without_logarithms(fold.body)
        return body and fold._replace(kind="prod_over", body=body).term
    match exponent:
        case ("log", argument):
            return argument
        case ("mul", ("num", _, _) as power, ("log", argument)):
            return t.power(argument, power)
        case ("add", *parts):
            factors = [factor for part in parts if (factor := _without_logarithms(part))]
            return t.mul(*factors) if len(factors) == len(parts) else None
    return None


def _with_known_labels(fold: p.Fold) -> Term:
    """Among the items whose label is k, that label is written k."""
    conditions, rest = guarded(fold)
    pairs = (t.children(condition) for condition in conditions if t.tag(condition) == "eq")
    known = {label: value for label, value in pairs if p.as_item(label) and t.tag(value) == "index"}
    changed = p.put(rest, known)
    if changed == rest:
        return fold.term
    is_sum = fold.kind == "sum_over"
    return fold._replace(body=t.if_else(t.mul(*conditions), changed, t.ZERO if is_sum else t.ONE)).term


def _one_product(spec: JointSpec, term: Term) -> Term:
    """With one power of each base, one product sign for each range, and negative powers below the line."""
    factors, bodies = list[Term](), dict[tuple[p.Fold, Term], list[Term]]()
    for factor in _under_its_indicators(t.factors(term)):
        fold = p.as_fold(factor)
        if fold and fold.kind == "prod_over":
            conditions, body = guarded(fold)
            bodies.setdefault((fold._replace(body=t.ONE), t.mul(*conditions)), []).append(body)
        else:
            factors.append(_with_a_plain_power(factor))
    signs = []
    for (fold, condition), own in bodies.items():
        body = presented(spec, t.mul(*own)) if own[1:] else own[0]
        signs.append(fold._replace(body=body if condition == t.ONE else t.if_else(condition, body, t.ONE)).term)
    powers = [_below_the_line(_with_a_plain_power(each)) for each in t.factors(product(*factors))]
    return t.mul(*_under_one_root(_under_one_root(powers, t.HALF), t.neg(t.HALF)), *signs)


def _under_its_indicators(factors: tuple[Term, ...]) -> list[Term]:
    """Beside the indicator of a condition, a choice on that condition is already made."""

    def chosen(factor: Term) -> Term:
        match factor:
            case ("if", condition, then, _) if condition in factors and t.tag(condition) in ("eq", "ne", "gt", "ge"):
                return then
        return factor

    return list(map(chosen, factors))


def _under_one_root(factors: list[Term], exponent: Term) -> list[Term]:
    roots = [factor for factor in factors if t.base_and_exponent(factor)[1] == exponent]
    if len(roots) < 2:
        return factors
    whole = t.power(t.mul(*(t.base_and_exponent(root)[0] for root in roots)), exponent)
    return [whole if factor == roots[0] else factor for factor in factors if factor not in roots[1:]]


def _with_a_plain_power(factor: Term) -> Term:
    """(1/2)**k is 2**-k, and an exponent is multiplied out if that shortens it."""
    match factor:
        case ("pow", ("num", 1, bottom), exponent) if bottom > 1:
            return _with_a_plain_power(t.power(t.num(bottom), t.neg(exponent)))
        case ("pow", base, exponent):
            return t.power(base, min(exponent, total(*_multiplied_out(exponent)), key=lambda way: len(t.walk(way))))
    return factor


def _multiplied_out(term: Term) -> list[Term]:
    match term:
        case ("add", *parts):
            return [each for part in parts for each in _multiplied_out(part)]
        case ("mul", first, *rest):
            return [t.mul(a, b) for a in _multiplied_out(first) for b in _multiplied_out(t.mul(*rest))]
    return [term]


def _below_the_line(factor: Term) -> Term:
    """b**(-a - 1) is 1/b**(a + 1), unless b is a variable, whose power tells its law."""
    match factor:
        case ("pow", base, exponent) if t.number(exponent) is None and t.tag(base) != "item":
            if all((t.number(t.factors(part)[0]) or 0) < 0 for part in t.summands(exponent)):
                return t.node("pow", t.power(base, total(t.neg(exponent))), t.MINUS_ONE)
    return factor
