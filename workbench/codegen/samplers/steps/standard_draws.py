"""Exact draws of one entry, row, vector or matrix, where its log kernel is that of a standard law."""

from workbench.algebra.standard_laws import KnownLaw, standard_law
from workbench.codegen.samplers.code.printing import subscripted
from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coefficients import Weights, along, by_function, slope
from workbench.codegen.samplers.formulas.coordinates import COORDINATES, scalar_form
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.from_pairs import changed
from workbench.syntax.joint.model import JointSpec, JointVariable
from workbench.syntax.spec import Domain
from workbench.syntax.terms import ONE, ZERO, Term

_Y = t.sym("y")
# The name of each law in words, the names of its parameters, and the code of a draw in them.
_DRAWS = {
    "LogNormal": ("log-normal", "mean variance", "np.exp({0} + np.sqrt({1}) * rng.standard_normal())"),
    "Gamma": ("gamma", "shape rate", "_gamma(rng, {0}, {1})"),
    "GeneralizedInverseGaussian": (
        "generalized inverse Gaussian",
        "order rate scale",
        "_generalized_inverse_gaussian(rng, {0}, {1}, {2})",
    ),
    "Beta": ("beta", "first second", "_beta(rng, {0}, {1})"),
    "Odds": ("beta prime", "first second factor", "_gamma(rng, {0}, {2}) / _gamma(rng, {1}, 1.0)"),
    "VonMises": ("von Mises", "east north", "_von_mises(rng, {0}, {1}, {low})"),
    "Poisson": ("Poisson", "mean", "float(rng.poisson({0}))"),
    "NegativeBinomial": ("negative binomial", "shape log_q", "float(rng.poisson(_gamma(rng, {0}, np.expm1(-{1}))))"),
    "Binomial": ("binomial", "trials log_odds", "_binomial(rng, {0}, 1 / (1 + np.exp(-{1})))"),
}


def domain_at(spec: JointSpec, variable: JointVariable, places: tuple[Term, ...]) -> Domain:
    """The domain of one entry. The last place of a vector's entry is its coordinate."""
    own = dict(zip(variable.indices, places, strict=False))
    return changed(variable.domain, lambda end: scalar_form(spec, p.put(end, own), places[-1] if places else t.INDEX))


def write_standard_draw(routine: Routine, log: Term, variable: JointVariable, indices: tuple[Term, ...]) -> str:
    """Returns the name of the law; or "", having written nothing."""
    if variable.domain.atoms:
        return ""
    if variable.has_rows or (variable.shape == "vector" and variable.domain.total):
        return _dirichlet(routine, log, variable, indices)
    if variable.shape == "vector":
        return _normal_vector(routine, log, variable, indices)
    if variable.shape == "matrix":
        return _wishart(routine, log, variable, indices)
    entry, domain = p.item(variable.name, *indices), domain_at(routine.words.spec, variable, indices)
    weights = by_function(log, entry)
    law = law_of(routine, weights, entry, domain)
    if law and law.name == "Normal":
        mean, precision = _normal_parameters(routine, weights, entry)
        routine.line(f"{routine.value(entry)} = {mean} + rng.standard_normal() / np.sqrt({precision})")
        return "normal"
    if law is None or law.name not in _DRAWS:
        return _cut_normal(routine, weights, entry, domain)
    words, names, code = _DRAWS[law.name]
    values = [routine.assign(name, value) for name, value in zip(names.split(), law.parameters, strict=False)]
    drawn = code.format(*values, low=routine.formula(domain.low or ZERO) if law.name == "VonMises" else "")
    power = law.parameters[-1] if len(law.parameters) > len(values) else ONE
    y = t.power(_Y, n.power(power, t.MINUS_ONE))
    whole = n.add(law.shift, n.mul(law.scale, t.log(y) if law.logged else y))
    if whole != _Y:
        routine.line(f"{(name := routine.name('drawn'))} = {drawn}")
        drawn = routine.value(t.replace(n.tidy(whole), {_Y: t.sym(name)}))
    routine.line(f"{routine.cell(variable.name, indices)} = {drawn}")
    return f"inverse {words}" if power == t.MINUS_ONE else words if whole == _Y else f"transformed {words}"


def law_of(routine: Routine, weights: Weights, entry: Term, domain: Domain) -> KnownLaw | None:
    """The weights go to the recogniser as symbols, so that they come back as they were written."""
    symbols = {t.var(f"weight {k}"): weight for k, weight in enumerate(weights.values()) if t.number(weight) is None}
    named = {weight: symbol for symbol, weight in symbols.items()}
    kernel = t.add(
        *(t.mul(named.get(weight, weight), function) for function, weight in weights.items() if function != ONE)
    )
    entries = [p.item(found.name, *found.subscripts) for found in p.items(t.add(kernel, *domain.terms))]
    others = [other for other in entries if other != entry]
    opaque = {item: t.var(f"entry {k}") for k, item in enumerate(others)} | {entry: t.var("entry")}
    symbols |= {symbol: item for item, symbol in opaque.items()}

    def is_positive(term: Term) -> bool:
        return routine.words.signs.is_positive(t.replace(term, symbols))

    ends = changed(domain, lambda end: t.replace(end, opaque))
    law = standard_law(t.replace(kernel, opaque), opaque[entry], ends, is_positive)
    if law is None:
        return None
    shift, scale, *values = (n.tidy(t.replace(each, symbols)) for each in (law.shift, law.scale, *law.parameters))
    return KnownLaw(law.name, tuple(values), shift, scale, law.logged)


def _normal_parameters(routine: Routine, weights: Weights, entry: Term) -> tuple[str, str]:
    precision = routine.assign("precision", n.mul(t.num(-2), weights[n.power(entry, n.TWO)]))
    return routine.assign("mean", t.div(weights.get(entry, ZERO), t.sym(precision))), precision


def _cut_normal(routine: Routine, weights: Weights, entry: Term, domain: Domain) -> str:
    """A normal on a half line, or times a factor that has one value on each side of a cut."""
    square = n.power(entry, n.TWO)
    jump = n.add(*(n.mul(f, weight) for f, weight in weights.items() if f not in (ONE, entry, square)))
    tests = {part for part in t.walk(jump) if t.tag(part) in ("gt", "ge") and entry in t.children(part)}
    if square not in weights or domain.kind != "real" or len(tests) + bool(domain.low) + bool(domain.high) != 1:
        return ""
    if tests:
        left, right = t.children(test := tests.pop())
        cut, sides = (right, (ZERO, ONE)) if left == entry else (left, (ONE, ZERO))
        below, above = (n.put(jump, {test: side}) for side in sides)
    else:
        cut = domain.low or domain.high or ZERO
        below, above = (n.IMPOSSIBLE, jump) if domain.low else (jump, n.IMPOSSIBLE)
    if entry in t.walk(t.node("add", cut, below, above)):
        return ""
    mean, precision = _normal_parameters(routine, weights, entry)
    sides_code = ", ".join([routine.assign("log_below", below), routine.assign("log_above", above)])
    call = f"_cut_normal(rng, {mean}, 1 / np.sqrt({precision}), float({routine.formula(cut)}), {sides_code})"
    routine.line(f"{routine.value(entry)} = {call}")
    return "truncated normal"


def _dirichlet(routine: Routine, log: Term, variable: JointVariable, indices: tuple[Term, ...]) -> str:
    name, last = variable.name, n.new_index(routine.words.axes(variable.name)[-1])
    of_entry = along(name, *indices, last)
    exponent = slope(log, name, lambda term: of_entry(t.children(term)[0]) if t.tag(term) == "log" else None)
    domain = variable.domain
    is_simplex = (domain.kind, domain.low, domain.total) == ("real", ZERO, ONE) and domain.high in (None, ONE)
    if exponent is None or name in p.names(exponent) or not is_simplex:
        return ""
    with routine.loop(last):
        routine.line(f"{routine.cell(name, (*indices, last))} = {routine.formula(n.add(exponent, ONE), last)}")
    routine.line(f"_dirichlet(rng, {routine.cell(name, indices)})")
    return "Dirichlet"


def _normal_vector(routine: Routine, log: Term, variable: JointVariable, indices: tuple[Term, ...]) -> str:
    row = n.new_index(COORDINATES)
    gradient = slope(log, variable.name, along(variable.name, *indices, row))
    is_free = variable.domain.kind == "real" and not variable.domain.terms
    return write_normal_block(routine, gradient, variable.name, indices, row) if gradient and is_free else ""


def write_normal_block(routine: Routine, gradient: Term, name: str, lead: tuple[Term, ...], row: Term) -> str:
    """Draw the entries along the last axis together, given the derivative h - Qx of the log kernel by that at `row`."""
    plate = p.plate_of(row)
    column, size = n.new_index(plate), routine.words.sizes[plate]
    curvature = slope(gradient, name, along(name, *lead, column))
    if curvature is None or name in p.names(curvature):
        return ""

    def at_zero(places: tuple[Term, ...]) -> Term:
        return t.if_else(p.same(places[:-1], lead), ZERO, p.item(name, *places))

    shift, precision = n.tidy(p.with_entries(gradient, name, at_zero, *lead)), n.mul(t.MINUS_ONE, curvature)
    if name in p.names(shift):
        return ""
    shift, precision = routine.with_inverses_taken(shift, precision)
    lags = [t.number(n.sub(row, places[-1])) for each, places in p.items(gradient) if each == name]
    width = None if None in lags else max(abs(int(lag or 0)) for lag in lags) + 1
    matrix = routine.scratch("precision", size, str(width or size))
    with routine.loop(row) as i:
        routine.line(f"{routine.cell(name, (*lead, row))} = {routine.formula(shift, row)}")
        for lag in range(width or 0):
            entry = n.put(precision, {column: n.sub(row, t.num(lag))})
            routine.line(f"{matrix}[{i}, {lag}] = {routine.formula(entry, row)}")
        if width is None:
            with routine.loop(column, f"{i} + 1") as j:
                routine.line(f"{matrix}[{i}, {j}] = {routine.formula(precision, row, column)}")
    routine.line(f"{'_normal_band' if width else '_normal_vector'}(rng, {matrix}, {routine.cell(name, lead)})")
    return "multivariate normal" + " (banded)" * bool(width)


def _wishart(routine: Routine, log: Term, variable: JointVariable, indices: tuple[Term, ...]) -> str:
    """The log kernel must be linear in the log determinant, and in the entries of the matrix or of its inverse."""
    name, (row, column) = variable.name, (n.new_index(COORDINATES) for _ in range(2))

    def is_own(factor: Term) -> Term | None:
        """The condition that a factor is that of the matrix that is drawn."""
        places, entry = n.entries_of(t.children(factor)[0], 2)
        found = p.as_item(entry)
        is_plain = found and found.name == name and list(found.subscripts[-2:]) == places
        return n.tidy(p.same(found.subscripts[:-2], indices)) if found and is_plain else None

    def by(feature: str, i: Term = row, j: Term = column) -> Term | None:
        def of_feature(term: Term) -> Term | None:
            parts = t.children(term)
            own = {
                "log_det": lambda: is_own(parts[0]),
                "cell_of": lambda: (
                    (same := is_own(*t.children(parts[0]))) and n.mul(same, n.tidy(p.same(parts[1:], (i, j))))
                ),
                "item": lambda: along(name, *indices, i, j)(term),
            }.get(t.tag(term), lambda: None)()
            return own and (own if t.tag(term) == feature else ZERO)

        return slope(log, name, of_feature)

    power, direct, inverse = by("log_det"), by("item"), by("cell_of")
    if not (power and direct and inverse) or name in p.names(t.add(power, direct, inverse)):
        return ""
    if (direct == ZERO) == (inverse == ZERO):
        return ""
    is_inverse, size = direct == ZERO, p.extent(COORDINATES)
    twice = n.add(n.mul(n.TWO, power), size, ONE)
    degrees = routine.assign("degrees", n.sub(n.mul(t.num(-2), power), n.add(size, ONE)) if is_inverse else twice)
    weight, target = n.mul(t.MINUS_ONE, n.add(direct, inverse)), routine.cell(name, indices)
    scale = n.add(weight, n.put(weight, {row: column, column: row}))
    with routine.loop(row) as i, routine.loop(column, f"{i} + 1") as j:
        routine.line(f"{subscripted(target, i, j)} = {routine.formula(scale, row, column)}")
    routine.line(f"_wishart(rng, {degrees}, {target}, {is_inverse})")
    return "inverse Wishart" if is_inverse else "Wishart"
