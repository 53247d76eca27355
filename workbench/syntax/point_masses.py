"""Real variables whose laws have atoms as well as a density: the carrier is Lebesgue measure plus a unit mass at each.

An atom is an end of the interval, or a number strictly inside it.
"""

from collections.abc import Iterator
from dataclasses import replace

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import HIGH_END, LOW_END, Domain, Spec, Variable
from workbench.syntax.terms import Term

_SYSTEMS = ("None", "Subsets", "Prefixes", "Partitions")


def with_atom(domain: Domain, point: Term) -> Domain:
    """The domain with one more atom. An open end becomes closed by it."""
    if point == domain.low:
        domain, point = replace(domain, low_open=False), LOW_END
    elif point == domain.high:
        domain, point = replace(domain, high_open=False), HIGH_END
    return replace(domain, atoms=tuple(sorted({*domain.atoms, point})))


def draws_atoms(spec: Spec, role: str) -> bool:
    """Whether the law `role` has atoms; for any other word, whether some law of the model has."""
    laws = [spec.laws[role]] if role in spec.laws else spec.laws.values()
    return any(spec[name].domain.atoms for law in laws for name in law.drawn)


def check_atoms(spec: Spec, variable: Variable) -> None:
    """Refuse atoms that lie outside their interval, or a carrier that a draw or an update could move."""
    name, domain = variable.name, variable.domain
    check_points(variable)
    if spec.system not in _SYSTEMS:
        raise ModelError(f"{name}: a variable with atoms needs no index system, or one of {', '.join(_SYSTEMS[1:])}")
    moving = {each for law in spec.laws.values() for each in law.drawn}
    moving.update(spec.hyperparameters if "prior" in spec.laws else ())
    for used in spec.closure(frozenset[str]().union(*map(spec.reads, domain.terms))):
        if used in moving:
            raise ModelError(f"{name} has atoms, so its interval may not use {used}, which is drawn or updated")


def check_points(variable: Variable) -> None:
    name, domain = variable.name, variable.domain
    if domain.kind != "real" or domain.total or len(set(domain.atoms)) < len(domain.atoms):
        raise ModelError(f"{name}: atoms are distinct points of an interval")
    if not all(_lies_in(domain, atom) for atom in domain.atoms):
        raise ModelError(f"{name}: an atom is an end of the interval, or a number between two ends that are numbers")


def _lies_in(domain: Domain, atom: Term) -> bool:
    if atom in (LOW_END, HIGH_END):
        end, is_open = (domain.low, domain.low_open) if atom == LOW_END else (domain.high, domain.high_open)
        return end is not None and not is_open
    point = t.number(atom)
    if point is None or None in map(t.number, domain.terms):
        return False
    low, high = (t.number(end) if end else None for end in (domain.low, domain.high))
    return (low is None or low < point) and (high is None or point < high)


def point_tested(own: Term, domain: Domain, test: Term) -> tuple[Term, Term] | None:
    """If a comparison tells just one value of a real variable from the others: that value, and its result at those."""
    match test:
        case ("eq", left, right) if own in (left, right):
            return (right if left == own else left), t.ZERO
        case ("gt", left, right) if (left, right) in ((own, domain.low), (domain.high, own)):
            return (right if left == own else left), t.ONE
        case ("ge", left, right) if (left, right) in ((domain.low, own), (own, domain.high)):
            return (right if left == own else left), t.ZERO
    return None


def off_the_atoms(own: Term, domain: Domain, term: Term) -> Term:
    """A formula as it reads wherever the variable `own` is at none of its atoms."""
    tests = {part: point_tested(own, domain, part) for part in t.walk(term)}
    return t.replace(term, {part: found[1] for part, found in tests.items() if found and found[0] in domain.points})


def ignored_points(spec: Spec) -> Iterator[tuple[str, str, Term]]:
    """Each role, variable and value where a density singles out a point that has no mass, and so to no effect."""
    for role, law in spec.laws.items():
        tests = dict.fromkeys(branch_tests(law.density))
        for variable in (spec[name] for name in law.drawn if spec[name].domain.kind == "real"):
            found = filter(None, (point_tested(variable.term, variable.domain, test) for test in tests))
            for point in dict.fromkeys(point for point, _ in found):
                if point not in variable.domain.points and t.names(point).isdisjoint(law.drawn):
                    yield role, variable.name, point


def branch_tests(density: Term) -> Iterator[Term]:
    """Equations, and the conditions that choose between two formulas. One that only marks a support is left out."""
    for part in t.walk(density):
        match part:
            case ("eq", _, _):
                yield part
            case ("if", condition, then, otherwise) if t.ZERO not in (then, otherwise):
                yield condition
