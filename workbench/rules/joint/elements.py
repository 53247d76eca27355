"""The atoms for sizes, indices and entries in one case of a lemma, and the comparisons between them.

Each plate is laid out in pieces: some elements are written out, and the others form runs of symbolic length. A sum
over a run is taken at a generic element. Nothing is ever assumed of a generic element, whose run may be empty. A
comparison that the layout does not settle asks for a finer case.

Entries at different subscripts are different atoms, even where the subscripts may be equal, and a subscript that is
out of range gives some value in the domain. Both only make a lemma harder to show.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from workbench.kernel.failures import Unable, check_clock
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.assumptions import assume
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.elementary import HALF, indicator
from workbench.kernel.normal_form.powers import AlgebraWithPowers
from workbench.kernel.normal_form.ratios import ONE, ZERO, union
from workbench.kernel.normal_form.values import Value
from workbench.rules.joint.cases import Apart, Assumed, Case, Refine, Setting, new_block
from workbench.rules.joint.spelling import key_of, spelled, spelled_ratio
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.well_formed import LAST_INDEX
from workbench.syntax.terms import Term

CLOSED: dict[str, Any] = {"low_open": False, "high_open": False}
ZERO_OR_ONE: dict[str, Any] = {"low": ZERO, "high": ONE, "integer": True, **CLOSED}
LONGEST_WRITTEN_OUT = 12


@dataclass(frozen=True, eq=False)
class Run:
    """The elements after `before`, up to `last`, but for the `skipped`. There are `count` of them."""

    plate: str
    before: Value
    last: Value
    count: Value
    skipped: tuple[Term, ...] = ()

    def fold(self, kind: p.FoldKind, index: Term, body: Term) -> p.Fold:
        last = spelled(self.last) if not self.skipped else p.extent(self.plate)
        return p.Fold(kind, index, body, spelled(self.before + 1), last, self.skipped)


class Elements:
    def __init__(self, setting: Setting, case: Case) -> None:
        check_clock()
        self.setting, self.spec, self.case, self.algebra = setting, setting.spec, case, AlgebraWithPowers()
        self.memo: dict[Term, Value] = {}
        self.positions = 0  # the mask of the atoms for sizes and elements
        self.generics: dict[Term, tuple[Run, Atom]] = {}
        self._layouts: dict[str, list[Term | Run]] = {}
        self._cuts: dict[str, list[Value]] = {}
        if setting.absent:
            assume(self(p.extent(self.spec[setting.partition].plates[0])) - 2, s.NONNEGATIVE)
        for assumed in sorted((each for each in case if isinstance(each, Assumed)), key=lambda each: each.order):
            assume(self(assumed.pivot), assumed.sign)
            self.memo.clear()
            self.algebra.results.clear()

    def __call__(self, term: Term) -> Value:
        raise NotImplementedError

    def atom(self, term: Term, mask: int = 0, key: object = None, **known: Any) -> Value:
        """The atom for a term, with what is `known` of it. It varies with the generic elements that are free in it."""
        key = ("joint", term if key is None else key)
        if key not in self.algebra.memo:
            mask |= union(self.generics[index][1].ratio for index in p.free_indices(term) if index in self.generics)
            mask |= union((known.get("low"), known.get("high")))
            atom = self.algebra.atom(key, lambda: Atom("variable", term, **known), mask)
            if atom.integer and (atom.low, atom.high) == (ZERO, ONE):
                atom.relation = (2, atom.ratio)
                self.algebra.atoms.related |= atom.bit
        return self.algebra.named(self.algebra.memo[key])

    def position(self, term: Term, high: Value | None) -> Value:
        value = self.atom(term, low=ONE, high=high and high.flat, integer=True, **CLOSED)
        self.positions |= self.algebra.memo["joint", term].bit
        return value

    def size(self, plate: str) -> Value:
        partition = self.spec.plate(plate).partition
        return self.position(p.extent(plate), self.seated(partition) if partition else None)

    def seated(self, partition: str) -> Value:
        """The number of items in the blocks of a partition."""
        return self.size(self.spec[partition].plates[0]) - int(partition == self.setting.partition)

    def index(self, index: Term) -> Value:
        if index in self.generics:
            return self.algebra.named(self.generics[index][1])
        plate = p.plate_of(index)
        return self.position(index, None if index == new_block(plate) else self.size(plate))

    def entry(self, name: str, subscripts: tuple[Term, ...]) -> Value:
        variable, places = self.spec[name], [spelled(self(subscript)) for subscript in subscripts]
        term, domain = p.item(name, *places), variable.domain
        if variable.labels:
            return self.position(term, self.size(variable.labels))
        if ("joint", term) in self.algebra.memo:
            return self.atom(term)
        own = dict(zip(variable.indices, subscripts, strict=True))
        low, high = (end and self(p.put(end, own)).flat for end in (domain.low, domain.total or domain.high))
        almost = self.setting.neglects_points(name)
        if low is not None and high is not None and self.algebra.signs.of(high - low) & s.NEGATIVE:
            high = None  # at a subscript that is out of range, the domain could be empty
        values = tuple(self(value).ratio for value in domain.values)
        value = self.atom(
            term, low=low, high=high, low_open=domain.low_open or almost, high_open=domain.high_open or almost,
            integer=domain.discrete and all(self(each).is_integer for each in domain.values), values=values,
        )  # fmt: skip
        return value.knowing(s.NONZERO) if almost and value.sign == s.ANY else value

    def layout(self, plate: str) -> list[Term | Run]:
        """The elements that are written out, and the runs between them."""
        if plate not in self._layouts:
            wanted = [each.element for each in self.case if isinstance(each, Apart) and each.plate == plate]
            lay_out = self._in_order if self.spec.plate(plate).ordered else self._without_order
            self._layouts[plate] = lay_out(plate, wanted)
        return self._layouts[plate]

    def _without_order(self, plate: str, wanted: list[Term]) -> list[Term | Run]:
        points: list[Term] = []
        for point in (spelled(self(element)) for element in wanted):
            if not any(self.equal(point, other) for other in points):
                points.append(point)
        count = self.size(plate) - len(points)
        assume(count, s.NONNEGATIVE)
        self.memo.clear()
        return [*points, Run(plate, self.algebra.zero, self.size(plate), count.knowing(s.NONNEGATIVE), tuple(points))]

    def _in_order(self, plate: str, wanted: list[Term]) -> list[Term | Run]:
        size, cuts = self.size(plate), list[Value]()
        for cut in map(self, wanted):
            outside = (
                cut.sign == s.NULL or self.exceeds(-cut) or (cut - size).sign == s.NULL or self.exceeds(cut - size)
            )
            if not outside and all(self.exceeds(cut - other) or self.exceeds(other - cut) for other in cuts):
                cuts.insert(sum(self.exceeds(cut - other) for other in cuts), cut)
        self._cuts[plate], pieces = [self.algebra.zero, *cuts, size], list[Term | Run]()
        for before, last in pairwise(self._cuts[plate]):
            length = (last - before).whole
            if length is not None and length <= LONGEST_WRITTEN_OUT:
                pieces += [spelled(before + step) for step in range(1, length + 1)]
            else:
                pieces.append(Run(plate, before, last, (last - before).knowing(s.NONNEGATIVE)))
        return pieces

    def generic(self, run: Run, taken: frozenset[Term]) -> Term:
        """A generic element of a run, other than those taken."""
        for index, (its_run, _) in self.generics.items():
            if its_run is run and index not in taken:
                return index
        index, level = p.index(run.plate, LAST_INDEX + len(self.generics)), 2 << len(self.generics)
        atom = Atom("variable", index, (run.before + 1).flat, run.last.flat, integer=True, level=level, **CLOSED)
        self.generics[index] = (run, self.algebra.atoms.enter(atom, union((atom.low, atom.high))))
        self.positions |= atom.bit
        return index

    def varies(self, value: Value) -> int:
        """The levels of the generic elements that a value depends on."""
        return self.algebra.atoms.level(value.mask)

    def is_position(self, value: Value) -> bool:
        return not value.mask & ~self.positions and value.is_integer

    def exceeds(self, gap: Value) -> bool:
        """Whether a whole number that depends on no generic element is positive."""
        if gap.sign & s.POSITIVE and gap.sign != s.POSITIVE:
            raise Refine(*(Assumed(spelled(gap - HALF), sign) for sign in s.STRICT))
        return gap.sign == s.POSITIVE

    def greater(self, gap: Value) -> Value:
        """1 where the gap is positive, and else 0."""
        if not self.is_position(gap):
            flips = gap.mask and gap.ratio.top.leading_coefficient() < 0 and self.is_almost_never_zero(gap)
            return 1 - indicator("gt", -gap) if flips else indicator("gt", gap)
        if not self.varies(gap):
            return self.algebra.of(int(self.exceeds(gap)))
        for run, atom in self.generics.values():
            if not self.varies(gap - self.algebra.named(atom)):
                return self.algebra.of(int(self._lies_after(run, self.algebra.named(atom) - gap)))
            if not self.varies(gap + self.algebra.named(atom)):
                return self.algebra.of(int(not self._lies_after(run, gap + self.algebra.named(atom) - 1)))
        flips = gap.ratio.collect(self.algebra.atoms.at_level(gap.mask, -1))[0][1].top.leading_coefficient() < 0
        found = 1 - indicator("gt", 1 - gap) if flips else indicator("gt", gap)
        return found.resting_on(self.varies(gap))

    def _lies_after(self, run: Run, cut: Value) -> bool:
        """Whether the run lies wholly after the cut. Else it lies wholly before."""
        if not self.spec.plate(run.plate).ordered:
            raise Unable("elements with no order are compared")
        if not (run.before - cut).sign & s.NEGATIVE or not (cut - run.last).sign & s.NEGATIVE:
            return not (run.before - cut).sign & s.NEGATIVE
        self.require_cut(run.plate, cut)
        return not self.exceeds(cut - run.before)

    def require_cut(self, plate: str, cut: Value) -> None:
        self.layout(plate)
        wanted = [self(each.element) for each in self.case if isinstance(each, Apart) and each.plate == plate]
        if all(cut.key != other.key for other in (*wanted, *self._cuts[plate])):
            raise Refine(Apart(plate, spelled(cut)))

    def equal(self, left: Term, right: Term) -> Value:
        """1 where the two are equal, and else 0."""
        sides, plate = (self(left), self(right)), self.spec.sort_of(left) or self.spec.sort_of(right)
        gap, terms = sides[0] - sides[1], [spelled(side) for side in sides]
        if not gap:
            return self.algebra.one
        if plate and new_block(plate) in terms:
            if not all(t.tag(term) in ("index", "item") for term in terms):
                raise Unable("a new block is compared with one that could not be told")
            return self.algebra.zero
        if not self.is_position(gap):
            return self.algebra.zero if self.is_almost_never_zero(gap) else indicator("eq", gap)
        if plate and not self.spec.plate(plate).ordered:
            return self._same_element(plate, sides, terms)
        labels = [side for side, term in zip(sides, terms, strict=True) if p.as_item(term) and self.varies(side)]
        runs = [self.generics[term][0] for term in terms if term in self.generics]
        if not labels and (len(runs) < 2 or runs[0] is not runs[1]):
            return 1 - self.greater(gap) - self.greater(-gap)
        for side in (side for side in sides if labels and not self.varies(side)):
            self.require_cut(self.spec.sort_of(spelled(labels[0])), side)
            self.require_cut(self.spec.sort_of(spelled(labels[0])), side - 1)
        return self._delta(terms) if gap.sign & s.NULL else self.algebra.zero

    def _same_element(self, plate: str, sides: tuple[Value, Value], terms: list[Term]) -> Value:
        gap = sides[0] - sides[1]
        if not self.varies(sides[0]) | self.varies(sides[1]):
            if gap.sign & s.NULL and gap.sign != s.NULL:
                raise Refine(Assumed(spelled(gap), s.NULL), Assumed(spelled(gap), s.NONZERO))
            return self.algebra.of(int(gap.sign == s.NULL))
        for own, other in ((0, 1), (1, 0)):
            if terms[own] in self.generics and not self.varies(sides[other]):
                if not any(self.equal(terms[other], point) for point in self.generics[terms[own]][0].skipped):
                    raise Refine(Apart(plate, terms[other]))
                return self.algebra.zero
        return self._delta(terms)

    def _delta(self, terms: list[Term]) -> Value:
        return self.atom(t.eq(*sorted(terms, key=key_of)), **ZERO_OR_ONE)

    def is_almost_never_zero(self, value: Value) -> bool:
        """So if it is linear in one entry of a real drawn variable with no atoms, which it mentions nowhere else."""
        atoms, ratio = self.algebra.atoms, value.ratio.numerator
        for atom in (atom for atom in atoms.of(ratio.mask) if atom.op == "variable" and ratio.degree(atom.index) == 1):
            found = p.as_item(atom.term)
            if found and self.setting.neglects_points(found.name):
                rest, slope = ratio.coefficients(atom.index)
                is_alone = all(found.name not in p.names(spelled_ratio(atoms, part)) for part in (rest, slope))
                if is_alone and self.algebra.signs.of(slope) in s.STRICT:
                    return True
        return False
