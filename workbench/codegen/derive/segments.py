"""Log densities coordinate by coordinate, and their integrals by quadrature."""

from dataclasses import dataclass, replace

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.log_expansion import log_of, pieces
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import mentions, replace_free, total
from workbench.codegen.derive.quadrature_hints import at_borders, at_summands
from workbench.syntax import terms as t
from workbench.syntax.point_masses import off_the_atoms
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import INDEX, ONE, SIZE, ZERO, Term, has_index

NONE: Term = ("text", "None")


@dataclass(frozen=True)
class Segment:
    """The log kernel of one scalar, of the coordinate at `position`, or (`tail`) of each coordinate from there on."""

    variable: Variable
    kernel: Term
    position: int = 1
    tail: bool = True

    @property
    def ends(self) -> tuple[Term | None, Term | None]:
        return self.variable.domain.low, self.variable.domain.high

    def placed(self, term: Term) -> Term:
        """A formula in i, at this segment's coordinates."""
        return ("span", term, t.num(self.position), t.num(int(self.tail))) if self.variable.shape == "vector" else term

    def without_atoms(self, signs: Signs) -> "Segment":
        """The part that has a Lebesgue density. A log of several cases can now be expanded."""

        def expanded(part: Term) -> Term:
            match part:
                case ("log", argument):
                    return log_of(argument, signs)
            return part

        kernel = tidy(t.bottom_up(tidy(off_the_atoms(self.variable.term, self.variable.domain, self.kernel)), expanded))
        return replace(
            self, variable=replace(self.variable, domain=replace(self.variable.domain, atoms=())), kernel=kernel
        )

    def numeric(self, hinted: bool = True) -> tuple[Term, ...]:
        """The arguments of a quadrature: the kernel as a function, the ends, and the values of a finite domain."""
        own, domain = self.variable.term, self.variable.domain
        if domain.atoms:
            raise Unsupported(f"quadrature would miss the atoms of {self.variable.name}")
        symbols: dict[str, Term | None] = {"value": own}
        if not domain.discrete:  # distances to the ends are given apart: they cannot be had by subtraction
            symbols = {
                "gap below": domain.low and t.sub(own, domain.low),
                "gap above": domain.high and t.sub(domain.high, own),
            } | symbols
        kernel, values = self.kernel, domain.values
        for name, term in symbols.items():
            if term and (name == "value" or tidy(term) != own):
                kernel = replace_free(kernel, tidy(term), t.sym(f"{self.variable.name} {name}"))
        point = [t.sym(f"{self.variable.name} {name}") for name in reversed(symbols)]
        is_nested = not domain.discrete and _has_an_integral(kernel)
        hints = [*at_borders(kernel, point), *([] if is_nested else at_summands(kernel, point))]
        if not domain.discrete and ONE in self.ends:
            kernel = _about_one(kernel, self.variable)
        function = t.node("kernel", kernel, *point)
        if is_nested or (hinted and hints and not values):
            listed_hints = t.call("list", *(t.node("kernel", hint, *point) for hint in hints))
            function = t.call("_Nested" if is_nested else "_Hinted", function, listed_hints)
        listed = [t.call("list", *values)] if values else []
        return (function, *(end or NONE for end in self.ends), *listed)


def _has_an_integral(term: Term) -> bool:
    return any(t.tag(part) == "call" and t.name_of(part) == "_log_integral" for part in t.walk(term))


def _about_one(kernel: Term, variable: Variable) -> Term:
    """Beside an end at 1, a node's value is rounded but its gap is not. So log y and 1 - y**k come from the gap."""
    value, above, below = (t.sym(f"{variable.name} {name}") for name in ("value", "gap above", "gap below"))
    logarithm = t.log(t.add(below, ONE))
    if variable.domain.low != ONE:
        logarithm = t.if_else(t.gt(t.HALF, above), t.log(t.sub(ONE, above)), t.log(value))
    if variable.domain.low not in (ZERO, ONE):
        return kernel

    def rewritten(term: Term) -> Term:
        match term:
            case ("log", inner) if inner == value:
                return logarithm
            case ("log", inner) if inner == above and variable.domain.low == ZERO:  # near 0, the gap above is rounded
                return t.if_else(t.gt(t.HALF, value), t.log(t.sub(ONE, value)), term)
            case ("add", first, second) if (unit := t.number(second)) is not None:
                match tidy(t.mul(t.num(-1 / unit), first)):
                    case ("pow", base, exponent) if base == value:
                        return t.mul(second, t.sub(ONE, t.exp(t.mul(exponent, logarithm))))
        return t.rebuild(term, rewritten)

    return rewritten(kernel)


def segments(variable: Variable, log_kernel: Term, chained: bool = False) -> list[Segment]:
    """Split a log kernel by coordinate. If `chained`, a coordinate's kernel and ends may use the earlier ones."""
    if variable.shape == "matrix" or variable.domain.total:
        raise Unsupported(f"the coordinates of {variable.name} are tied together")
    if variable.shape == "scalar":
        return [Segment(variable, log_kernel)]
    found = [_by_coordinate(variable, piece, chained) for piece in pieces(tidy(last_apart(log_kernel)))]
    for term in [body for body, _, _ in found] + variable.domain.terms:
        if not uses_only(term, variable, chained) or (chained and t.contains(term, "size")):
            raise Unsupported(f"the coordinates of {variable.name} are not independent")
    last = max([variable.start, *(start + (not tail) for _, start, tail in found)])
    result = []
    for position in range(variable.start, last + 1):
        bodies = [body for body, start, tail in found if start == position or (tail and start < position)]
        result.append(Segment(variable, tidy(t.add(*bodies)), position, position == last))
    return result


def last_apart(term: Term) -> Term:
    """A sum or product up to i, as the one up to i - 1 and its last term."""
    term = t.rebuild(term, last_apart)
    match term:
        case ("sum" | "prod" as fold, body, t.ONE, t.INDEX):
            return (t.add if fold == "sum" else t.mul)(t.fold(fold, body, ONE, t.add(INDEX, t.MINUS_ONE)), body)
    return term


def _by_coordinate(variable: Variable, piece: Term, chained: bool) -> tuple[Term, int, bool]:
    """A piece as its formula at coordinate i, the first i at which it counts, and whether it counts at later ones."""
    using = [factor for factor in t.factors(piece) if mentions(factor, [variable.name])]
    if len(using) == 1 and t.tag(whole := using[0]) == "sum":
        body, start, stop = t.children(whole)
        if stop == SIZE:
            others = (factor for factor in t.factors(piece) if factor != whole)
            return t.mul(*others, body), int(t.number(start) or 1), True
    coordinates = [part for part in t.walk(piece) if t.tag(part) == "at" and t.name_of(part) == variable.name]
    subscripts = set(map(t.argument, coordinates))
    if (
        chained and subscripts == {SIZE} and not t.contains(piece, *t.BINDERS)
    ):  # each coordinate is the last in its turn
        return t.replace(piece, {SIZE: INDEX}), variable.start, True
    if not all(t.tag(subscript) == "num" for subscript in subscripts):
        raise Unsupported(f"the coordinates of {variable.name} are not independent")
    position = max(int(t.number(subscript) or 0) for subscript in subscripts)
    return t.replace(piece, {("at", variable.name, t.num(position)): variable.term}), position, False


def uses_only(term: Term, variable: Variable, chained: bool) -> bool:
    """Whether a formula in i uses the vector at i only or, if `chained`, also before i."""
    if not mentions(term, [variable.name]) or term == variable.term:
        return True
    if t.tag(term) in ("at", *t.BINDERS):
        last = t.children(term)[-1]
        anchor, shift = (t.offset(last) if t.tag(term) in ("at", "sum", "prod") else None) or (SIZE, 0)
        return chained and (last == t.PARENT or anchor == ZERO or (anchor == INDEX and shift < 0))
    return all(uses_only(child, variable, chained) for child in t.children(term))


def integrated(spec: Spec, name: str, log_kernel: Term, inner: bool) -> Term:
    """A log kernel with one variable integrated out. An `inner` integral stands inside another."""
    variable, parts = spec[name], pieces(log_kernel)
    result = [piece for piece in parts if not mentions(piece, [name])]
    for segment in segments(variable, tidy(t.add(*(piece for piece in parts if mentions(piece, [name]))))):
        flag: list[Term] = [("text", "True")] if inner and not variable.domain.discrete else []
        value = t.call("_log_series" if variable.domain.discrete else "_log_integral", *segment.numeric(), *flag)
        if variable.shape == "scalar":
            result.append(value)
        elif segment.tail:
            result.append(total(value, segment.position))
        else:
            here = t.mul(("eq", INDEX, t.num(segment.position)), value) if has_index(value) else None
            result.append(
                total(here, segment.position) if here else t.mul(("ge", SIZE, t.num(segment.position)), value)
            )
    return tidy(t.add(*result))
