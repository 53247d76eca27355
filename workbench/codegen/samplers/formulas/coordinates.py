"""A model's formula in the samplers' own nodes: vectors and matrices entry by entry, on a plate of coordinates."""

from workbench.codegen.samplers.formulas import like_terms as n
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, JointVariable
from workbench.syntax.terms import Term

COORDINATES = "coordinates"
_AXES = {"scalar": 0, "vector": 1, "matrix": 2}
_Shape = tuple[bool, bool]  # whether it has rows, and whether it has columns
_SCALAR, _MATRIX = (False, False), (True, True)


def axes_of(variable: JointVariable) -> tuple[str, ...]:
    """The plate of each axis of the variable's array."""
    return variable.plates + (COORDINATES,) * _AXES[variable.shape]


def scalar_form(spec: JointSpec, term: Term, i: Term = t.INDEX) -> Term:
    """A scalar formula in normal form, with this index for its free coordinate."""
    return n.tidy(_Entries(spec).scalar(term, i))


def cell(inverted: Term, row: Term, column: Term) -> Term:
    return t.node("cell_of", inverted, row, column)


def unordered(spec: JointSpec, term: Term) -> Term:
    """With the two subscripts of each symmetric matrix sorted."""
    found, parts = p.as_item(term), t.children(term)
    if found and spec[found.name].domain.kind == "definite":
        return p.item(found.name, *parts[:-2], *sorted(parts[-2:], key=repr))
    return n.mapped(term, lambda part: unordered(spec, part))


class _Entries:
    def __init__(self, spec: JointSpec) -> None:
        self.spec = spec

    def shape(self, term: Term) -> _Shape:
        match term:
            case ("column", _):
                return True, False
            case ("diag", _) | ("eye",) | ("inverse", _):
                return _MATRIX
            case ("transpose", inner):
                return self.shape(inner)[::-1]
            case ("add", *parts) | ("if", _, *parts):
                return max(map(self.shape, parts))
            case ("mul", *parts):
                shapes = [shape for shape in map(self.shape, parts) if shape != _SCALAR] or [_SCALAR]
                return shapes[0][0], shapes[-1][1]
            case ("pow", base, _):
                return self.shape(base)
        if fold := p.as_fold(term):
            return self.shape(fold.body)
        found = p.as_item(term)
        return _MATRIX if found and self.spec[found.name].shape == "matrix" else _SCALAR

    def scalar(self, term: Term, i: Term) -> Term:
        k = n.new_index(COORDINATES)
        match term:
            case ("i",):
                return i
            case ("size",):
                return p.extent(COORDINATES)
            case ("block_size", block):
                partition = self.spec.plate(plate := self.spec.sort_of(block)).partition
                item = n.new_index(self.spec[partition].plates[0])
                return p.total(item, t.eq(n.label(plate, p.item(partition, item)), self.scalar(block, i)))
            case ("sum" | "prod" as kind, body, start, stop):
                return t.node(f"{kind}_over", k, self.scalar(body, k), self.scalar(start, i), self.scalar(stop, i))
            case ("multigamma", argument):
                each = t.add(self.scalar(argument, i), t.mul(t.HALF, t.sub(t.ONE, k)))
                return p.product([k], t.mul(t.power(t.PI, t.mul(t.HALF, t.sub(k, t.ONE))), ("gamma", each)))
            case ("det", square):
                return t.exp(t.node("log_det", self.factor(square, i)))
            case ("trace", square):
                return p.total(k, self.entry(square, k, k, i))
            case ("entry", vector, position):
                return self.entry(vector, self.scalar(position, i), t.ONE, i)
            case ("dot", left, right):
                return self.product([t.transpose(left), *t.factors(right)], t.ONE, t.ONE, i)
            case ("mul", *parts) if any(self.shape(part) != _SCALAR for part in parts):
                return self.product(parts, t.ONE, t.ONE, i)
        if self.shape(term) != _SCALAR:
            raise n.NoSampler("a matrix stands where a number is needed")
        found, written = p.as_item(term), t.rebuild(term, lambda part: self.scalar(part, i))
        return n.label(self.spec[found.name].labels, written) if found and self.spec[found.name].labels else written

    def entry(self, term: Term, row: Term, column: Term, i: Term) -> Term:
        match term:
            case t.ZERO:
                return term
            case ("column", body):
                return self.scalar(body, row)
            case ("diag", body):
                return t.mul(t.eq(row, column), self.scalar(body, row))
            case ("eye",):
                return t.eq(row, column)
            case ("transpose", inner):
                return self.entry(inner, column, row, i)
            case ("inverse", square) | ("pow", square, t.MINUS_ONE):
                return cell(t.node("inverted", self.factor(square, i)), row, column)
            case ("add", *parts):
                return t.add(*(self.entry(part, row, column, i) for part in parts))
            case ("mul", *parts):
                return self.product(parts, row, column, i)
            case ("if", condition, *branches):
                return t.node("if", self.scalar(condition, i), *(self.entry(b, row, column, i) for b in branches))
        if (fold := p.as_fold(term)) and fold.kind == "sum_over":
            limits = (self.scalar(limit, i) for limit in fold.limits)
            return t.node(fold.kind, fold.index, self.entry(fold.body, row, column, i), *limits)
        if (found := p.as_item(term)) and self.shape(term) == _MATRIX:
            return p.item(found.name, *(self.scalar(each, i) for each in found.subscripts), row, column)
        raise n.NoSampler(f"samplers have no code for a matrix formula with '{t.tag(term)}'")

    def product(self, parts: list[Term], row: Term, column: Term, i: Term) -> Term:
        numbers, arrays = n.split(parts, lambda part: self.shape(part) == _SCALAR)
        weight = t.mul(*(self.scalar(part, i) for part in numbers))
        match arrays:
            case [("transpose", left), ("inverse", square), right] if left == right and not self.shape(left)[1]:
                k = n.new_index(COORDINATES)
                vector = n.array_of([k], n.tidy(self.entry(left, k, t.ONE, i)))
                return t.mul(weight, t.node("whitened", self.factor(square, i), vector))
        joints = [n.new_index(COORDINATES) if self.shape(part)[1] else t.ONE for part in arrays[:-1]]
        places = zip(arrays, [row, *joints], [*joints, column], strict=True)
        body = t.mul(*(self.entry(part, a, b, i) for part, a, b in places))
        for index in (index for index in joints if index != t.ONE):
            body = p.total(index, body)
        return t.mul(weight, body)

    def factor(self, square: Term, i: Term) -> Term:
        row, column = n.new_index(COORDINATES), n.new_index(COORDINATES)
        entry, mirrored = (n.tidy(self.entry(square, *place, i)) for place in ((row, column), (column, row)))
        if unordered(self.spec, entry) != unordered(self.spec, mirrored):
            raise n.NoSampler("samplers invert only matrices that are symmetric as written")
        return t.node("factor", n.array_of([row, column], entry))
