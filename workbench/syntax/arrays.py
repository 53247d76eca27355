"""Arrays: real matrices, and vectors and matrices whose sides are other sizes than the number of coordinates.

An axis is a term: SIZE, for the coordinates of the index; a *dimension*, which is a scalar that may be 1, 2, 3, ...
and that no projection changes; or UNIT, for the one column of a vector. Two different axes never count as equal, so a
formula that is accepted here has a meaning at all sizes.
"""

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.operators import of_kind
from workbench.syntax.spec import LINE, Domain, Spec, Variable
from workbench.syntax.terms import SIZE, Term

Axes = tuple[Term, Term]  # of the rows and of the columns
UNIT = t.ONE
DIMENSION = Domain("integer", t.ONE)
_OWN_NODES = of_kind("array")


def has_arrays(spec: Spec) -> bool:
    return any(variable.domain.axes for variable in spec.variables) or not spec.operators.isdisjoint(_OWN_NODES)


def dimensions(spec: Spec) -> tuple[str, ...]:
    """The scalars that are the length of an axis."""
    if not has_arrays(spec):
        return ()
    axes = [axis for variable in spec.variables for axis in variable.domain.axes]
    for part in (part for term in spec.terms() for part in t.walk(term)):
        axes += t.children(part)[-1:] if t.tag(part) in ("identity", "multigamma_of") else []
    return spec.in_order(name for axis in axes for name in t.names(axis))


def axes_of_variable(variable: Variable) -> Axes:
    """Of a vector or a matrix."""
    axes = variable.domain.axes or (SIZE, SIZE)
    return axes[0], axes[1] if variable.shape == "matrix" else UNIT


def whole(variable: Variable) -> Term:
    """A variable in a matrix formula, where a vector is a column."""
    return t.column(variable.term) if t.has_index(variable.term) else variable.term


def whole_rule(variable: Variable, rule: Term) -> Term:
    """A line of an update, as the new value of the whole variable."""
    match rule:
        case ("entry", vector, t.INDEX):
            return vector
    return t.column(rule) if t.has_index(variable.term) else rule


def identity(axis: Term) -> Term:
    return t.EYE if axis == SIZE else ("identity", axis)


def axes_of(spec: Spec, term: Term) -> Axes | None:
    """The axes of a formula's value, or None for a number. Refuses a formula whose sides do not fit."""
    match term:
        case ("array", name):
            return axes_of_variable(spec[name])
        case ("matrix", _) | ("eye",):
            return SIZE, SIZE
        case ("identity", axis):
            return axis, axis
    op, parts = t.tag(term), [axes_of(spec, child) for child in t.children(term)]
    arrays = [axes for axes in parts if axes]
    if op in ("add", "datasum") and len(set(parts)) == 1:
        return parts[0]
    if op == "mul" and all(left[1] == right[0] for left, right in zip(arrays, arrays[1:], strict=False)):
        return (arrays[0][0], arrays[-1][1]) if arrays else None
    if op == "transpose" and arrays:
        return arrays[0][1], arrays[0][0]
    if op in ("inverse", "det", "trace") and arrays and arrays[0][0] == arrays[0][1]:
        return arrays[0] if op == "inverse" else None
    if op == "dot" and arrays and parts[0] == parts[1] and arrays[0][1] == UNIT:
        return None
    if op == "entry" and parts == [(SIZE, UNIT), None]:
        return None
    if not arrays and op not in ("transpose", "inverse", "det", "trace", "dot", "entry"):
        return {"column": (SIZE, UNIT), "diag": (SIZE, SIZE)}.get(op)
    name = {"add": "a sum", "mul": "a product", "pow": "a power"}.get(op, op)
    advice = "; trace(...) or dot(u, v) makes a number of that" * ((UNIT, UNIT) in parts)
    raise ModelError(f"the sizes in {name} do not fit: it has {' and '.join(map(_in_words, parts))}{advice}")


def _in_words(axes: Axes | None) -> str:
    if axes is None:
        return "a number"
    rows, columns = ("D.size" if axis == SIZE else "1" if axis == UNIT else t.name_of(axis) for axis in axes)
    return f"a {rows} by {columns} matrix"


def check_arrays(spec: Spec) -> None:
    """Refuse a model with arrays unless their declarations, and the sides in each formula, fit at all sizes."""
    if spec.system not in ("None", "Subsets", "Prefixes") or not spec.operators.isdisjoint(of_kind("extension")):
        raise ModelError("a real matrix or a Dimension needs Subsets or Prefixes, and ordinary densities")
    if any(variable.domain.kind == "correlation" for variable in spec.variables):
        raise ModelError("a model with a real matrix or a Dimension has no correlation matrix")
    for variable in (variable for variable in spec.variables if variable.domain.axes):
        _check_declaration(spec, variable)
    for part in (part for term in spec.terms() for part in t.walk(term)):
        if t.tag(part) in ("identity", "multigamma_of"):
            _check_dimension(spec, t.children(part)[-1])
    formulas = [law.density for law in spec.laws.values()] + [end for v in spec.variables for end in v.domain.terms]
    if any(axes_of(spec, formula) for formula in formulas):
        raise ModelError("a density, and an end of a domain, is a number: use trace(...) or dot(u, v)")
    for name, rule in (spec.update or {}).items():
        if axes_of(spec, rule) != axes_of(spec, spec[name].term):
            raise ModelError(f"the update of {name} has the wrong shape")


def _check_declaration(spec: Spec, variable: Variable) -> None:
    name, axes = variable.name, variable.domain.axes
    for axis in axes:
        if axis != SIZE or spec.system == "None":
            _check_dimension(spec, axis)
    real = Domain(LINE.kind, None, None, True, True, axes=axes)
    allowed = [Variable(name, "vector", real)] if len(axes) == 1 and SIZE not in axes else []
    allowed += [Variable(name, "matrix", real)] if len(axes) == 2 else []
    if len(axes) == 2 and axes[0] == axes[1] != SIZE:
        allowed.append(Variable(name, "matrix", Domain("definite", axes=axes)))
    if variable not in allowed:
        raise ModelError(
            f"{name}: on a Dimension, a vector is Real, and a matrix is Real or, if square, PositiveDefinite"
        )


def _check_dimension(spec: Spec, axis: Term) -> None:
    if not any(axis == v.term and v == Variable(v.name, "scalar", DIMENSION) for v in spec.variables):
        raise ModelError("a side of a matrix is D.size, or the size of a Dimension")
    name = t.name_of(axis)
    if name in (spec.update or {}) or any(name in law.drawn for law in spec.laws.values()):
        raise ModelError(f"{name} is the size of a Dimension, which is neither drawn nor updated")
