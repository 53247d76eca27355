"""The prover's side of a proof: which case to split, where to cut a range, which entry of the table to use."""

from collections.abc import Iterator
from itertools import chain

from flint import fmpq

from workbench.algebra.quoting import quote_ratio
from workbench.algebra.shapes import Shape
from workbench.kernel.analysis.bounding_moves import Compare, Enclose
from workbench.kernel.analysis.exact_moves import Antiderivative
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.failures import Divergent, Unable, Undecided
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.lemmas.steps import Cases, Classes
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.elementary import HALF, floor
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.values import Algebra, Value, merged
from workbench.prover.bessel import convolutions
from workbench.prover.continuous import integral_moves
from workbench.prover.discrete import sum_moves
from workbench.prover.driving import Driver
from workbench.prover.integral_moves import Proposal, Prospects, parts, prospects
from workbench.prover.surds import cancelled

FEW_VALUES = 12
DEEPEST_CASE = 24


class Search(Driver):
    """Proposes steps from the shape of what failed. With `numeric`, a witness's integrals are enclosed in balls."""

    def __init__(self, numeric: bool = False) -> None:
        self.numeric = numeric

    def move(self, integrand: Value, variable: Value, span: Range, scope: Scope) -> Proposal | None:
        atoms = integrand.algebra.atoms
        kinks = [atom for atom in atoms.of(atoms.varying(integrand.uses, variable.mask)) if atom.pivot is not None]
        if kinks:  # a cut would break up what the table has whole, so point masses are first taken apart
            shape = Shape(integrand, variable)
            whole = [move for move in convolutions(shape, span) if prospects(move, scope)]
            return whole[0] if whole else parts(shape.parts(sum(atom.bit for atom in kinks if atom.op == "eq")))
        if span.discrete and span.low is not None and span.high is not None:
            width = span.high - span.low
            if width.constant is None and (FEW_VALUES - width).sign == s.POSITIVE:
                raise Undecided("a short sum of unknown length", width)
        free = [atom for atom in atoms.of(integrand.uses) if atom.op == "variable" and not atom.numeric]
        if self.numeric and len(free) <= 1:
            return _enclosure(span, scope.algebra)
        if _is_unevaluated(atoms.of(atoms.varying(integrand.uses, variable.mask))):
            self.left_open = True
            return None
        hopeful, shape = None, Shape(integrand, variable)
        for move in chain([cancelled(shape)], (sum_moves if span.discrete else integral_moves)(shape, span)):
            chance = prospects(move, scope) if move else Prospects.NONE
            if move and chance == Prospects.SURE:
                self.left_open |= isinstance(move, Antiderivative)  # whose limits may not be found
                return move
            hopeful = hopeful or (move if chance else None)
        self.left_open |= hopeful is None
        return hopeful or Compare()

    def breakpoint(self, failure: Unable, variable: Value) -> Value | None:
        algebra, atom = variable.algebra, variable.atom
        for pivot in _pivots(failure, algebra):
            bound = [a for a in algebra.atoms.of(algebra.atoms.uses(pivot.mask)) if a.depth > atom.depth]
            point = solution(Shape(variable, variable), pivot) if not bound else None
            if point is not None:
                return floor(point) if atom.integer and not (point + HALF).is_integer else point
        return None

    def recover(self, failure: Unable, scope: Scope) -> Cases | Classes | None:
        algebra = scope.algebra
        if isinstance(failure, Divergent) or len(failure.case) > DEEPEST_CASE:
            return None
        for pivot in _pivots(failure, algebra):
            atoms, level = algebra.atoms.of(algebra.atoms.uses(pivot.mask)), algebra.atoms.level(pivot.mask)
            if any(atom.depth for atom in atoms) or level & OBSERVATION or level.bit_count() > 1:
                continue
            if not level:
                return Cases(quote_ratio(algebra, pivot))
            number = next(k for k, group in enumerate(scope.groups) if group.level == level)
            if all(quote_ratio(algebra, pivot) != old for old, _ in scope.groups[number].conditions):
                return Classes(number, quote_ratio(algebra, pivot))
        return None


def _pivots(failure: Unable, algebra: Algebra) -> Iterator[Ratio]:
    """Polynomials of undecided sign that may be why a step failed, the likeliest first."""
    values = [value for value in (failure.left, failure.right) if isinstance(value, Value) and value.algebra is algebra]
    if len(values) == 2 and all(values):  # what the two sides share is not the trouble
        gaps = merged(values[0].powers, values[1].powers, -1)
        values = [Value(algebra, values[0].ratio / values[1].ratio, {base: gap for base, gap in gaps.items() if gap})]
    uses = 0
    for value in values:
        uses |= value.uses
    atoms = [atom for atom in algebra.atoms.of(uses) if atom.index not in algebra.pins]
    atoms.sort(key=lambda atom: bool(atom.level))  # a case is cheaper than a class
    candidates = [atom.pivot for atom in atoms if atom.pivot is not None]
    candidates += [
        atom.ratio - atom.low for atom in atoms if _has_few_values(atom) and atom.low is not None and not atom.values
    ]
    candidates += [atom.ratio - atom.values[0] for atom in atoms if atom.values and atom.op == "variable"]
    if isinstance(failure, Undecided) and values:
        if values[0].sign != s.ANY:  # it is 0 somewhere: at a closed end, or where a sum is empty
            candidates += [atom.scale for atom in atoms if atom.scale is not None]
        ends = [a.ratio - end for a in atoms for end in _closed_ends(a)]
        own = [_without_functions(algebra, factor) for factor in values[0].ratio.factor()[1]]
        linear = [
            factor for factor in own if factor.top.total_degree() == 1 and not factor.mask & algebra.atoms.related
        ]
        candidates += linear + ends + own
    for candidate in candidates:
        for factor in candidate.factor()[1]:
            is_readable = not _is_unevaluated(algebra.atoms.of(algebra.atoms.uses(factor.mask)))
            if is_readable and algebra.signs.of(factor) not in (*s.STRICT, s.NULL):
                yield factor


def _is_unevaluated(atoms: list[Atom]) -> bool:
    """Whether one is an integral that was only bounded. No step of a certificate can speak of it."""
    return any(atom.op in ("integral", "series") for atom in atoms)


def _closed_ends(atom: Atom) -> list[Ratio]:
    ends = [(atom.low, atom.low_open), (atom.high, atom.high_open)]
    return [end for end, is_open in ends if end is not None and not is_open and atom.name and not atom.integer]


def _without_functions(algebra: Algebra, factor: Ratio) -> Ratio:
    """exp(r) - 1 has the sign of r, and log(r) that of r - 1."""
    (atom, *others) = algebra.atoms.of(factor.mask)
    if not others and atom.op == "pow" and factor == atom.ratio - 1:
        base, exponent = atom.args
        return exponent * (base - 1 if base else 1)
    return atom.args[0].flat - 1 if not others and atom.op == "log" and factor == atom.ratio else factor


def _has_few_values(atom: Atom) -> bool:
    if not (atom.op == "variable" and atom.integer and atom.name) or atom.low is None or atom.high is None:
        return False
    width = (atom.high - atom.low).constant
    return width is not None and width < FEW_VALUES


def solution(shape: Shape, pivot: Ratio) -> Value | None:
    """A value of x at which the pivot changes sign."""
    algebra = shape.algebra
    (atom, *others) = algebra.atoms.of(shape.varies(pivot)) or [None]  # type: ignore[list-item]
    if atom is None or others:
        return None
    terms = [algebra.of(term) for term in pivot.coefficients(atom.index)]
    if len(terms) == 3 and atom is shape.atom:
        margin = terms[1] ** 2 - 4 * terms[0] * terms[2]
        if not margin.decide(s.POSITIVE):
            return None
        roots = [(side * margin ** fmpq(1, 2) - terms[1]) / (2 * terms[2]) for side in (1, -1)]
        return next((root for root in roots if (shape.x - root).sign not in s.STRICT), None)
    if len(terms) != 2:
        return None
    level = -terms[0] / terms[1]
    if atom is shape.atom:
        return level
    if atom.op == "log":
        return solution(shape, (atom.args[0] - algebra.exp(level)).flat)
    if atom.op == "pow" and level.sign == s.POSITIVE:
        base, exponent = map(algebra.of, atom.args)
        gap = (
            base - level ** (1 / exponent)
            if shape.varies(base.ratio)
            else exponent * (algebra.log(base) if base else 1) - algebra.log(level)
        )
        return solution(shape, gap.flat)
    return None


def _enclosure(span: Range, algebra: Algebra) -> Proposal:
    reach = 300 if span.discrete else 20
    low = span.low if span.low is not None else (algebra.of(reach) if span.high is None else span.high) - 2 * reach
    high = span.high if span.high is not None else low + (2 * reach if span.low is None else reach)
    width = (high - low).constant
    return Enclose(low, high, int(width) + 1 if span.discrete and width else 500)
