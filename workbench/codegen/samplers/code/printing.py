"""Terms as Python expressions on single numbers. A sum becomes a loop in the lines before. Elements count from 0."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from workbench.algebra.like_parts import coefficient
from workbench.codegen.lower.identifiers import identifier
from workbench.codegen.samplers.code.vocabulary import UP_TO, Vocabulary, unused
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import COORDINATES
from workbench.codegen.samplers.formulas.logarithms import without_overflow
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

_CHOICE, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_LONGEST = 76  # of an expression, beyond which its parts get lines of their own
_SIGNS = {"eq": "==", "gt": ">", "ge": ">="}
_CALLS = {name: f"np.{name}" for name in ("exp", "floor", "cos", "sin", "sign")} | {
    "abs": "abs", "max": "max", "min": "min", "atan": "np.arctan", "erf": "math.erf",
    "loggamma": "_log_gamma", "log_rising": "_log_rising", "log_det": "_log_det", "gamma": "math.gamma",
    "log_normal_tail": "_log_normal_tail",
}  # fmt: skip
_Text = tuple[str, int]  # with how tightly it binds


class Printer:
    def __init__(self, words: Vocabulary) -> None:
        self.words, self.depth = words, 1
        self.lines: list[str] = []
        self.workspace: list[str] = []  # lines for the top of the function
        self.bound: dict[Term, str] = {}  # the code of each index
        self.taken: set[str] = set()

    def name(self, wish: str, for_long: bool = True) -> str:
        """A name of this function's own. Unless it is wanted for long, it is free again outside the current loop."""
        name = unused(identifier(wish), self.words.shared | self.taken | set(self.bound.values()))
        self.words.local.add(name)
        self.taken |= {name} if for_long else set()
        return name

    def line(self, text: str) -> None:
        self.lines.append("    " * self.depth + text)

    @contextmanager
    def block(self, heading: str) -> Iterator[None]:
        self.line(heading + ":")
        self.depth += 1
        yield
        self.depth -= 1

    @contextmanager
    def binding(self, codes: dict[Term, str]) -> Iterator[None]:
        before, self.bound = self.bound, self.bound | codes
        yield
        self.bound = before

    @contextmanager
    def loop(self, index: Term, span: str = "") -> Iterator[str]:
        plate = p.plate_of(index)
        letter = "i" if plate == COORDINATES else "count" if plate.startswith(UP_TO) else plate[0].lower()
        letters = [letter, *("j" * (letter in "ik")), letter + letter]
        busy = self.words.shared | self.taken | set(self.bound.values())
        code = self.name(next((each for each in letters if each not in busy), letter), for_long=False)
        with self.block(f"for {code} in range({span or self.words.size_of(plate)})"), self.binding({index: code}):
            yield code

    @contextmanager
    def loops(self, *indices: Term) -> Iterator[None]:
        with ExitStack() as stack:
            for index in indices:
                stack.enter_context(self.loop(index))
            yield

    @contextmanager
    def over(self, index: Term, start: Term, stop: Term, *skipped: Term) -> Iterator[None]:
        size = self.words.size_of(p.plate_of(index))
        first, last = self._minus_one(start)[0], self.value(stop)
        first = first if (t.number(start) or 0) >= 1 else f"max({self._whole(start, first)}, 0)"
        last = last if last == size else f"min({self._whole(stop, last)}, {size})"
        with self.loop(index, last if first == "0" else f"{first}, {last}"), ExitStack() as stack:
            if skipped:
                stack.enter_context(self.block(f"if {self.test(t.mul(*(n.negated(t.eq(index, s)) for s in skipped)))}"))
            yield

    def scratch(self, wish: str, *sizes: str, kind: str = "") -> str:
        name = self.name(wish)
        self.workspace.append(f"{name} = {zeros(*sizes, kind=kind)}")
        return name

    def value(self, term: Term, binds: int = _CHOICE) -> str:
        text, tightness = self._text(term)
        return text if tightness >= binds else f"({text})"

    def test(self, condition: Term) -> str:
        return " and ".join(self.value(factor, _RELATION) for factor in t.factors(condition))

    def position(self, term: Term, plate: str) -> str:
        """A subscript. One that is computed is held in range, since it may stand in a branch that is not taken."""
        if t.tag(term) == "position":
            return f"int({self.value(t.children(term)[0])})"
        text = self._whole(term, self._minus_one(term)[0])
        if n.plate_of_element(term) == plate or term == t.ONE:
            return text
        *rest, shift = t.summands(term)
        is_shifted = len(rest) == 1 and n.plate_of_element(rest[0]) == plate.removeprefix(UP_TO)
        step = t.number(shift) if is_shifted else None
        last = self.words.sizes[plate.removeprefix(UP_TO)] + " - 1" * (not plate.startswith(UP_TO))
        if plate.startswith(UP_TO) and (step == 1 or n.plate_of_element(term)):
            return text
        text = text if step and step > 0 else f"max({text}, 0)"
        return text if step and step < 0 else f"min({text}, {last})"

    def cell(self, name: str, subscripts: tuple[Term, ...]) -> str:
        plates = self.words.axes(name)
        places = ", ".join(self.position(place, plate) for place, plate in zip(subscripts, plates, strict=False))
        return self.words.codes[name] + (f"[{places}]" if places else "")

    def fill(self, target: str, array: Term) -> None:
        """Write a vector, the factor of a matrix or an inverse into an array that exists."""
        (inner,) = t.children(array)
        if t.tag(array) == "inverted":
            return self.line(f"_invert({self.value(inner)}, {target})")
        indices, entry = n.entries_of(*((inner, 2) if t.tag(array) == "factor" else (array, 1)))
        with self.loop(indices[0]) as row, ExitStack() as stack:
            places = [row, *(stack.enter_context(self.loop(column, f"{row} + 1")) for column in indices[1:])]
            self.line(f"{subscripted(target, *places)} = {self._short(entry)}")
        return self.line(f"_factorise({target})") if t.tag(array) == "factor" else None

    def _whole(self, term: Term, text: str) -> str:
        """Only labels and sizes are stored as integers."""
        is_integer = all(n.plate_of_element(part) or t.tag(part) in ("num", "extent") for part in t.summands(term))
        return text if is_integer else f"int({text})"

    def _minus_one(self, term: Term) -> _Text:
        return self._sum([*t.summands(term), t.MINUS_ONE])

    def _text(self, term: Term) -> _Text:
        match term:
            case ("num", top, bottom):
                text = str(top) if abs(top) < 2**53 else repr(float(top))
                return (
                    (text, _ATOM if top >= 0 else _SUM)
                    if bottom == 1
                    else (f"{text} / {float(bottom):.17g}", _SUM if top < 0 else _PRODUCT)
                )
            case ("sym", code):
                return code, _ATOM
            case ("pi",):
                return "np.pi", _ATOM
            case ("extent", plate):
                return self.words.sizes[plate], _ATOM
            case ("add", *parts):
                return self._sum(parts)
            case ("mul", *_) | ("pow", _, ("num", _, _)):
                return self._product(list(t.factors(term)))
            case ("pow", base, exponent):
                return f"float({self.value(base)}) ** {self.value(exponent, _ATOM)}", _POWER
            case ("eq", t.ZERO, ("eq", left, right)):
                return self._relation("!=", left, right)
            case ("eq" | "gt" | "ge" as relation, left, right):
                return self._relation(_SIGNS[relation], left, right)
            case ("if", condition, then, otherwise):
                first, second = self._short(then, _RELATION), self._short(otherwise, _CHOICE)
                return f"{first} if {self.test(condition)} else {second}", _CHOICE
            case ("log", t.ZERO):
                return "-np.inf", _SUM
            case ("log", ("besseli", order, argument)):
                return f"_log_besseli({self.value(order)}, {self.value(argument)})", _ATOM
            case ("log", _) if (safe := without_overflow(term, self.words.signs)) != term:
                return self._text(safe)
            case ("log", argument):
                return (
                    f"{'np.log' if self.words.signs.is_nonnegative(argument) else '_log'}({self._short(argument)})",
                    _ATOM,
                )
            case ("factorial", argument):
                return self._text(("gamma", n.add(argument, t.ONE)))
        return self._of_own_node(term)

    def _of_own_node(self, term: Term) -> _Text:
        tag, parts = t.tag(term), t.children(term)
        if tag in ("index", "label"):
            return self._sum([term])
        if found := p.as_item(term):
            return self.cell(*found), _ATOM
        if fold := p.as_fold(term):
            fold, is_sum = n.opened(fold), fold.kind == "sum_over"
            total = self.name("total")
            self.line(f"{total} = {float(not is_sum)}")
            with self.over(fold.index, *fold.limits):
                self.line(f"{total} {'+' if is_sum else '*'}= {self.value(fold.body)}")
            return total, _ATOM
        if tag in ("array_of", "factor", "inverted"):
            size = self.words.sizes[COORDINATES]
            array = self.scratch("gap", size) if tag == "array_of" else self.scratch(tag, size, size)
            self.fill(array, term)
            return array, _ATOM
        if tag == "log_of_sum":
            return f"np.logaddexp({', '.join(f'float({self._short(each)})' for each in parts)})", _ATOM
        if tag == "position":
            return self.bound[parts[0]], _ATOM
        if tag == "whitened":
            call, length = f"_whiten({self.value(parts[0])}, {self.value(parts[1])})", self.name("length")
            self.line(f"{length} = {call}")
            return length, _ATOM
        if tag == "cell_of":
            return subscripted(self.value(parts[0]), *(self.position(place, COORDINATES) for place in parts[1:])), _ATOM
        if tag not in _CALLS:
            raise n.NoSampler(f"samplers have no compiled code for the function '{tag}'")
        return f"{_CALLS[tag]}({', '.join(map(self._short, parts))})", _ATOM

    def _short(self, term: Term, binds: int = _CHOICE, longest: int = _LONGEST - 16) -> str:
        text = self.value(term, binds)
        return text if len(text) <= longest else self._named(text)

    def _named(self, text: str) -> str:
        name = self.name("term")
        self.line(f"{name} = {text}")
        return name

    def _relation(self, sign: str, left: Term, right: Term) -> _Text:
        if t.number(left) is not None and sign in ("==", "!="):
            left, right = right, left
        if any(n.plate_of_element(part) for side in (left, right) for part in t.summands(side)):
            return f"{self._minus_one(left)[0]} {sign} {self._minus_one(right)[0]}", _RELATION
        return f"{self.value(left, _SUM)} {sign} {self.value(right, _SUM)}", _RELATION

    def _sum(self, parts: list[Term]) -> _Text:
        written: list[Term] = []
        for part in parts:
            weight, rest = coefficient(part)
            if n.plate_of_element(rest):
                code = self.bound[rest] if t.tag(rest) == "index" else self.value(t.children(rest)[0])
                written += [t.mul(t.num(weight), t.sym(code)), t.num(weight)]
            else:
                written.append(part)
        parts = sorted(t.summands(t.add(*written)), key=lambda part: coefficient(part)[0] < 0)
        if len(parts) == 1:
            return self._text(parts[0])
        text = self._short(parts[0], _SUM, _LONGEST)
        text = f"int{text}" if n.is_condition(parts[0]) else text
        for part in parts[1:]:
            weight, rest = coefficient(part)
            size = t.mul(t.num(abs(weight)), rest)
            more = self._short(size, _PRODUCT, _LONGEST - 10)
            text = f"{self._named(text) if len(text + more) > _LONGEST else text} {'-' if weight < 0 else '+'} {more}"
        return text, _SUM

    def _product(self, parts: list[Term]) -> _Text:
        """A condition guards the other factors, as does a weight that may be 0 beside a log that may be infinite."""
        signs = self.words.signs
        conditions, rest = n.split(parts, n.is_condition)
        if conditions:
            return self._text(t.if_else(t.mul(*conditions), t.mul(*rest), t.sym("0.0")))
        logs, weights = n.split(parts, signs.may_be_infinite)
        if logs and not all(t.number(weight) or signs.is_positive(weight) for weight in weights):
            return f"_times({self._short(t.mul(*weights), longest=30)}, {self._short(t.mul(*logs), longest=40)})", _ATOM
        weight, product = coefficient(t.mul(*parts))
        above = [self.value(t.num(abs(weight.numerator)))] * (abs(weight.numerator) != 1)
        below = [self.value(t.num(weight.denominator))] * (weight.denominator != 1)
        for base, exponent in map(t.base_and_exponent, t.factors(product)):
            times = t.number(exponent)
            if times is None:
                above.append(self.value(t.power(base, exponent), _POWER))
                continue
            text = self._short(base, _CHOICE if abs(times) == 0.5 else _POWER if abs(times) == 1 else _ATOM, 48)
            power = abs(times) if times.denominator == 1 else f"({abs(times)})"
            text = f"np.sqrt({text})" if abs(times) == 0.5 else text if power == 1 else f"{text}**{power}"
            (above if times > 0 else below).append(text)
        top, bottom = " * ".join(above) or "1", f"({' * '.join(below)})" if len(below) > 1 else "".join(below)
        top = self._named(top) if below and len(top + bottom) > _LONGEST else top
        return "-" * (weight < 0) + top + (f" / {bottom}" if below else ""), _SUM if weight < 0 else _PRODUCT


def subscripted(array: str, *places: str) -> str:
    """One subscript list for an entry of a row, so that no view is made."""
    if not places:
        return array
    return f"{array[:-1]}, {', '.join(places)}]" if array.endswith("]") else f"{array}[{', '.join(places)}]"


def zeros(*sizes: str, kind: str = "") -> str:
    shape = sizes[0] if len(sizes) == 1 else f"({', '.join(sizes)})"
    return f"np.zeros({shape}{kind and ', ' + kind})" if sizes else "0.0"
