"""Exact draws of several variables from their joint kernel, where all but one are normal given those before."""

from workbench.algebra.like_parts import coefficient
from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coefficients import along, slope
from workbench.codegen.samplers.formulas.coordinates import COORDINATES, unordered
from workbench.codegen.samplers.formulas.logarithms import log_of, spread
from workbench.codegen.samplers.steps.standard_draws import write_standard_draw
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term


def write_joint_draw(routine: Routine, log: Term, names: tuple[str, ...], indices: tuple[Term, ...]) -> str:
    """Returns the names of the laws, or "" if there is no such draw."""
    spec = routine.words.spec
    if len(names) == 1:
        return write_standard_draw(routine, log, spec[names[0]], indices)
    match log:
        case ("if", condition, then, otherwise) if p.names(condition).isdisjoint(names):
            with routine.block(f"if {routine.formula(condition)}"):
                method = write_joint_draw(routine, then, names, indices)
            with routine.block("else"):
                return write_joint_draw(routine, otherwise, names, indices) and method
    for last in reversed(names):
        others = tuple(name for name in names if name != last)
        own, rest = n.with_and_without(log, last)
        mass = t.ZERO if p.names(t.add(*own)).isdisjoint(others) else _log_mass(spec, n.add(*own), last, indices)
        if mass is not None and (first := write_joint_draw(routine, n.add(*rest, mass), others, indices)):
            second = write_standard_draw(routine, n.add(*own), spec[last], indices)
            return second and f"{first}, then {second}"
    return ""


def _log_mass(spec: JointSpec, log: Term, name: str, indices: tuple[Term, ...]) -> Term | None:
    """The log of the integral of a normal kernel that is written around its centre, up to a constant.

    That is -log det(Q) / 2, for a precision Q that is a number times one matrix or its inverse.
    """
    variable = spec[name]
    if variable.domain.terms or variable.domain.kind != "real":
        return None
    row, column = ([n.new_index(COORDINATES)] * (variable.shape == "vector") for _ in range(2))
    centred = _around_zero(log, name)
    gradient = centred and slope(centred, name, along(name, *indices, *row))
    curvature = gradient and slope(gradient, name, along(name, *indices, *column))
    if not (centred and gradient and curvature) or name in p.names(curvature):
        return None
    if any(_at_zero(term, name) != t.ZERO for term in (centred, gradient)):
        return None
    matrices, weights = n.split(t.factors(unordered(spec, curvature)), lambda factor: n.uses(factor, *row, *column))
    log_det = n.mul(p.extent(COORDINATES) if row else t.ONE, log_of(n.mul(*weights)))
    for matrix in matrices:
        if len(matrices) > 1:
            return None
        if t.tag(matrix) == "cell_of":
            log_det = n.sub(log_det, t.node("log_det", *t.children(t.children(matrix)[0])))
        elif found := p.as_item(matrix):
            whole = n.array_of([*row, *column], p.item(found.name, *found.subscripts[:-2], *row, *column))
            log_det = n.add(log_det, t.node("log_det", t.node("factor", whole)))
        elif t.tag(matrix) != "eq":
            return None
    return spread(t.mul(t.neg(t.HALF), log_det))


def _around_zero(log: Term, name: str) -> Term | None:
    """With the variable measured from the one centre that is taken from it everywhere."""
    centres, place = set(), p.index(COORDINATES)

    def visit(term: Term) -> Term:
        own, rest = n.split(
            t.summands(term), lambda part: (found := p.as_item(coefficient(part)[1])) and found.name == name
        )
        if len(own) != 1 or name in p.names(t.add(*rest)):
            return n.mapped(term, visit)
        weight, entry = coefficient(own[0])
        coordinates = [index for index in t.children(entry) if n.plate_of_element(index) == COORDINATES]
        centres.add(n.put(t.div(t.add(*rest), t.num(weight)), dict.fromkeys(coordinates, place)))
        return own[0]

    centred = visit(log)
    return centred if len(centres) == 1 else None


def _at_zero(term: Term, name: str) -> Term:
    def visit(part: Term) -> Term:
        found = p.as_item(part)
        if found and found.name == name:
            return t.ZERO
        part = n.mapped(part, visit)
        is_null = t.tag(part) == "whitened" and n.entries_of(t.children(part)[1], 1)[1] == t.ZERO
        return t.ZERO if is_null else part

    return visit(term)
