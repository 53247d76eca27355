"""Integrals and sums in one variable. Each rule is a method, and checks its own side conditions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from workbench.kernel.analysis.enclosures import MOST_CELLS, enclose, tail_bound
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.analysis.table import SUBSTITUTIONS, TABLE, Entry
from workbench.kernel.errors import Divergent, Impossible, Unable, Undecided
from workbench.kernel.lemmas.proof import Proof, Step
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.derivatives import slope
from workbench.kernel.normal_form.functions import HALF, decided_extreme, substitute
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.quoting import quote
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.sums import Group, separate_atoms
from workbench.kernel.normal_form.values import Value
from workbench.syntax.terms import Term, formula, sym

Function = Callable[[Value], Value]
TERM_BY_TERM = 200  # the longest sum that is written out
DEEPEST, TOO_DEEP = 14, "an integral needs too many steps"
JUMPS = ("eq", "gt", "floor", "parity")


@dataclass(frozen=True)
class Range:
    """An open interval, or the whole numbers between two ends, both included. None is no end."""

    low: Value | None
    high: Value | None
    discrete: bool = False


@dataclass(frozen=True)
class Integrator:
    proof: Proof
    scope: Scope
    group: Group | None = None  # whose generic coordinate is integrated, if any
    depth: int = 0
    signed: bool = False  # the result is one part of a sum that may cancel, so it must be finite and exact

    def integrate(self, function: Function, name: Term, span: Range) -> Value:
        zero, inner = self.scope.algebra.zero, replace(self, depth=self.depth + 1)
        if self.depth > DEEPEST:
            raise Unable(TOO_DEEP)
        if span.discrete and not all(end is None or end.is_integer for end in (span.low, span.high)):
            raise Unable("an end of a sum could not be shown to be a whole number")
        if span.low is not None and span.high is not None:
            width = span.high - span.low
            if width.decide(s.NEGATIVE if span.discrete else s.NONPOSITIVE):
                return zero
            if span.discrete and width.constant is None and (2 - width).sign == s.POSITIVE:
                raise Undecided("a sum of one term or two", width)
            if span.discrete and width.constant is not None and width.constant < TERM_BY_TERM:
                return self.term_by_term(function, name, [span.low + k for k in range(int(width.constant) + 1)])
        step = self.proof.record("integrate", variable=("bound", name), span=span, depth=self.depth)
        mark, split = len(self.proof.steps), self.proof.planned("split")
        if split is None:
            x = self.variable(name, span)
            try:
                step.shown["integrand"] = integrand = function(x)
                step.shown["result"] = inner.close(integrand, x, name, span)
                return step.shown["result"]
            except Divergent:
                raise
            except Unable as failure:
                split = self._ask(self.proof.advisor.breakpoint, failure, x)
                if split is None:
                    raise
        point = self._constant(split.args["point"], self.variable(name, span))
        self.proof.steps[mark:] = [Step("split", {"point": point}, {"variable": ("bound", name)})]
        step.shown["result"] = sum((inner.integrate(function, name, part) for part in _pieces(span, point)), zero)
        return step.shown["result"]

    def _ask(self, question: Callable[..., Step | None], *arguments: Any) -> Step | None:
        """The advisor's arithmetic is not checked. So it leaves no trace, and its answer is read anew from terms."""
        with self.scope.algebra.scratch():
            try:
                step = question(*arguments)
            except Undecided as doubt:
                step = Step("undecided", {"value": doubt.left})
            except (Unable, Impossible):
                step = None
            if step is None:
                return None
            quoted = _map(step.args, Value, lambda value: _Quoted(quote(value)))
        args = _map(quoted, _Quoted, lambda item: self.scope.read(item.term, self.group))
        if step.rule == "undecided":
            raise Undecided("a sign could not be decided", args["value"])
        return Step(step.rule, args)

    def term_by_term(self, function: Function, name: Term, values: list[Value]) -> Value:
        step = self.proof.record("enumerate", variable=("bound", name), values=values, depth=self.depth)
        step.shown["terms"] = [function(value) for value in values]
        step.shown["result"] = sum(step.shown["terms"], self.scope.algebra.zero)
        return step.shown["result"]

    def variable(self, name: Term, span: Range, almost: bool = True) -> Value:
        """A new variable that runs over a range."""
        algebra, strict = self.scope.algebra, not span.discrete
        low, high = (None if end is None else end.flat for end in (span.low, span.high))
        atom = Atom("variable", ("bound", name), low, high, strict, strict, integer=span.discrete)
        atom.lebesgue, atom.level = strict and almost, self.group.level if self.group else 0
        algebra.atoms.enter(atom, union((low, high))).depth = len(algebra.atoms)
        return self._bind(name, algebra.named(atom))

    def _bind(self, name: Term, x: Value) -> Value:
        self.scope.bound["bound", name] = x
        self.scope.reader.forget()
        return x

    def _constant(self, item: Any, x: Value) -> Value:
        """A value that the advisor gives, which may not vary with x."""
        value = self.scope.read(item, self.group)
        stale = [atom for atom in self.scope.algebra.atoms.of(value.uses) if atom.args[:1] == ("bound",)]
        if value.uses & x.mask or any(atom.args == self.scope.algebra.atoms.of(x.mask)[0].args for atom in stale):
            raise Unable("a factor that should be constant depends on the variable of integration", value)
        return value

    def close(self, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """The integral of a value in x."""
        if integrand.sign == s.NULL:
            return self.scope.algebra.zero
        self._bind(name, x)
        advisor = self.proof.advisor
        move = advisor.planned(len(self.proof.steps)) or self._ask(advisor.move, integrand, x, span, self.scope)
        rule = getattr(self, f"_by_{move.rule}", None) if move else None
        if move is None or rule is None:
            what = "sum" if span.discrete else "integral"
            raise Unable(f"no entry of the table matches this {what}", integrand)
        step = self.proof.record(move.rule, dict(move.args), integrand=integrand, variable=("bound", name), span=span)
        step.shown["result"] = rule(step, integrand, x, name, span)
        return step.shown["result"]

    def _formulas(self, arguments: dict[str, Value]) -> Callable[..., Any]:
        def value(text: str | None, **more: Value) -> Value | None:
            return None if text is None else self.scope.reader.apply(formula(text), **arguments, **more)

        return value

    def _instance(self, step: Step, arguments: dict[str, Value]) -> tuple[Entry, Callable[..., Any]]:
        """An entry of the table at the given parameters, with its side conditions shown."""
        entry, value = TABLE[step.args["entry"]], self._formulas(arguments)
        if sorted(arguments) != entry.parameters:
            raise Unable(f"the {entry.title} has other parameters")
        step.args["conditions"] = entry.conditions
        step.shown["conditions"] = [value(condition) for condition in entry.conditions]
        for condition in step.shown["conditions"]:
            condition.require(s.POSITIVE, f"a side condition of the {entry.title} fails")
        return entry, value

    def _by_table(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """The integrand is a constant times an entry's. A sum may lack the entry's first few terms."""
        entry, value = self._instance(step, {k: self._constant(v, x) for k, v in step.args["parameters"].items()})
        missing = span.low.constant if span.discrete and span.low is not None and span.high is None else None
        missing = int(missing) if missing is not None and 0 < missing < TERM_BY_TERM else 0
        low = span.low - missing if span.low is not None else None
        if entry.discrete != span.discrete or not (
            _same(low, value(entry.low)) and _same(span.high, value(entry.high))
        ):
            raise Unable(f"the {entry.title} has another range")
        kernel = value(entry.integrand, x=x)
        factor = step.shown["factor"] = self._constant(_quotient(integrand, kernel), x)
        skipped = sum((value(entry.integrand, x=x.algebra.of(k)) for k in range(missing)), x.algebra.zero)
        return factor * (value(entry.value) - skipped).knowing(s.POSITIVE if kernel.sign == s.POSITIVE else s.ANY)

    def _by_substitute(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        rule = SUBSTITUTIONS[step.args["kind"]]
        value = self._formulas({key: self._constant(item, x) for key, item in step.args["parameters"].items()})
        value(rule.rising).require(s.NONZERO, "a substitution is constant")
        rising = value(rule.rising).decide(s.POSITIVE)
        if span.discrete and not (
            step.args["kind"] == "linear" and value("a").is_integer and value("b*b").constant == 1
        ):
            raise Unable("a sum may only be shifted or reversed")
        ends = []
        for side, (end, limit) in enumerate(zip((span.low, span.high), map(value, rule.old), strict=True)):
            if _same(end, limit):
                ends.append(value(rule.new[side if rising else 1 - side]))
                continue
            if end is None or (limit is not None and not (end - limit).decide(s.NEGATIVE if side else s.POSITIVE)):
                raise Unable("a substitution does not cover the range")
            ends.append(value(rule.inverse, x=end))

        def changed(u: Value) -> Value:
            step.shown["image"] = value(rule.image, u=u)
            scale = value(rule.derivative, u=u) * (1 if rising else -1)
            return substitute(integrand, {_index(x): step.shown["image"]}) * scale

        new = Range(*(ends if rising else ends[::-1]), span.discrete)  # type: ignore[call-arg]
        return self.integrate(changed, sym(f"u{self.depth}"), new)

    def _by_parts(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """The integral of a sum of parts, which are all integrable or none of them negative."""
        parts = [self.scope.read(part, self.group) for part in step.args["parts"]]
        if not equal(sum(parts, x.algebra.zero), integrand):
            raise Unable("the parts do not add up to the integrand", integrand)
        signed = self.signed or any(part.sign & s.NEGATIVE for part in parts)
        inner = replace(self, signed=signed, depth=self.depth + 1)
        return sum((inner.integrate(_function(part, x), name, span) for part in parts), x.algebra.zero)

    def _by_fold(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """Over the line, the integral of f >= 0 is that of f(x) + f(-x) over the half-line."""
        integrand.require(s.NONNEGATIVE, "the integrand may be negative")
        if span != Range(None, None):
            raise Unable("only an integral over the whole line can be folded")
        function = _function(integrand, x)
        return self.integrate(lambda u: function(u) + function(-u), name, Range(x.algebra.zero, None))

    def _by_mixture(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """Write a factor as an integral of the table, and change the order by Tonelli's theorem."""
        arguments = {key: self.scope.read(item, self.group) for key, item in step.args["parameters"].items()}
        entry, value = self._instance(step, arguments)
        weight = integrand / value(entry.value)
        weight.require(s.NONNEGATIVE, "the integrand may be negative")
        ends = [None if end is None else self._constant(end, x) for end in map(value, (entry.low, entry.high))]

        if ends[0] is not None and ends[1] is not None:
            (ends[1] - ends[0]).require(s.NONNEGATIVE if entry.discrete else s.POSITIVE, "the range is empty")

        def inner(mixing: Value) -> Value:
            kernel = value(entry.integrand, x=mixing)
            kernel.require(s.NONNEGATIVE, "the integrand may be negative")
            return replace(self, depth=self.depth + 1).integrate(_function(weight * kernel, x), name, span)

        return self.integrate(inner, sym(f"s{self.depth}"), Range(ends[0], ends[1], entry.discrete))

    def _by_telescope(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """The summand is F(x) - F(x + 1). In a series, it is not negative, and F tends to 0."""
        tail = _function(self.scope.read(step.args["tail"], self.group), x)
        if not span.discrete or span.low is None or not equal(tail(x) - tail(x + 1), integrand):
            raise Unable("the sum does not telescope", integrand)
        if span.high is not None:
            return tail(span.low) - tail(span.high + 1)
        integrand.require(s.NONNEGATIVE, "the summand may be negative")
        w = self._large(span.low)
        if not Growth(w).integrable(tail(w) / w):  # F decreases, so it tends to 0 if F(w)/w is summable
            raise Unable("the remainder of a telescoping sum may not vanish", integrand)
        return tail(span.low)

    def _large(self, bound: Value | None, discrete: bool = True) -> Value:
        """A variable above 3 and above `bound`."""
        three = self.scope.algebra.of(3)
        low = three if bound is None or (three - bound).sign == s.POSITIVE else bound + 3
        low = low if (low - 2).sign == s.POSITIVE else self.scope.algebra.magnitude(low) + 3
        w = self.variable(sym("w"), Range(low, None, discrete), almost=False)
        (w - 2).knowing(s.POSITIVE)
        return w

    def _towards(self, span: Range, side: int) -> tuple[Value, Value, Value]:
        """A large w, a point that tends to the lower (0) or the upper (1) end as w grows, and its speed."""
        end, other, inward = (span.high, span.low, -1) if side else (span.low, span.high, 1)
        if end is None:
            w = self._large(None if other is None else -inward * other, span.discrete)
            return w, -inward * w, w.algebra.one
        w = self._large(None, discrete=False)
        return w, end + (inward if other is None else other - end) / w, w**-2

    def _by_antiderivative(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """The integrand is not negative, and is the derivative of a smooth function with a limit at each end."""
        primitive = _function(self.scope.read(step.args["antiderivative"], self.group), x)
        integrand.require(s.NONNEGATIVE, "the integrand may be negative")
        y = self.variable(name, span, almost=False)
        if span.discrete or not equal(slope(primitive(y), y), _function(integrand, x)(y)):
            raise Unable("the integrand is not the derivative that was proposed", integrand)
        try:
            low, high = (Growth(w).limit(primitive(point)) for w, point, _ in (self._towards(span, k) for k in (0, 1)))
        except Unable:
            self._by_compare(step, integrand, x, name, span)  # which may show the integral to be infinite
            raise
        return high - low

    def _by_compare(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """A positive continuous integrand has a finite integral, unless it is too large towards an end."""
        algebra, function = x.algebra, _function(integrand, x)
        everywhere = function(y := self.variable(name, span, almost=False))
        everywhere.require(s.POSITIVE, "the integrand is not positive")
        if any(atom.op in JUMPS for atom in algebra.atoms.of(algebra.atoms.varying(everywhere.uses, y.mask))):
            raise Unable("the integrand may jump", integrand)
        doubt = None
        for side in (k for k, end in enumerate((span.low, span.high)) if end is None or not span.discrete):
            w, point, speed = self._towards(span, side)
            try:
                finite = Growth(w).integrable(function(point) * speed)
            except Unable as failure:  # the other end may still settle it
                finite, doubt = True, failure
            if not finite:
                raise (Unable if self.signed else Divergent)("the integral is infinite", integrand)
        if doubt:
            raise doubt
        kernel = _varying_part(integrand, x)
        others = kernel.uses & ~algebra.atoms.varying(kernel.uses, x.mask) | union((span.low, span.high))
        return _unevaluated(kernel, name, span, others, ZERO) * self._constant(integrand / kernel, x)

    def _by_enclose(self, step: Step, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """In a witness: bound the integral of f >= 0 by ball arithmetic on the cells of [low, high]."""
        cells, (low, high) = int(step.args["cells"]), (self._constant(step.args[end], x) for end in ("low", "high"))
        integrand.require(s.NONNEGATIVE, "the integrand may be negative")
        ordered = ((span.low, low), (low, high), (high, span.high))
        if any(a is not None and b is not None and (b - a).sign & s.NEGATIVE for a, b in ordered):
            raise Unable("an enclosure over part of another range")
        if self.signed or self.scope.point is None or not 0 < cells <= MOST_CELLS:
            raise Unable("an enclosure outside a witness, or of too many cells")
        if span.discrete and not (low.is_integer and (high - low).constant == cells - 1):
            raise Unable("an enclosure of a sum needs a cell for each term")
        least, most = enclose(integrand, x, low, None if span.discrete else high - low, cells)
        for end, edge, other in ((span.low, low, high), (span.high, high, low)):
            if most is not None and not _same(end, edge):
                beyond = self.variable(sym("w"), Range(x.algebra.zero, None, span.discrete), almost=False)
                tail = tail_bound(_function(integrand, x), beyond, edge, other) if end is None else None
                most = None if tail is None else most + tail
        return _unevaluated(integrand, name, span, 0, least, most)


@dataclass(frozen=True)
class _Quoted:
    term: Term


def _map(item: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    if isinstance(item, dict):
        return {key: _map(part, kind, change) for key, part in item.items()}
    if isinstance(item, list):
        return [_map(part, kind, change) for part in item]
    return change(item) if isinstance(item, kind) else item


def _unevaluated(integrand: Value, name: Term, span: Range, uses: int, low: Ratio, high: Ratio | None = None) -> Value:
    ends = [("infinite",) if end is None else end for end in (span.low, span.high)]
    atom = Atom("series" if span.discrete else "integral", (integrand, ("bound", name), *ends), low, high)
    integrand.algebra.atoms.enter(atom, uses).numeric = False
    return integrand.algebra.named(atom)


def _varying_part(value: Value, x: Value) -> Value:
    """Of a positive value: the factors that depend on x."""
    algebra, powers = value.algebra, {}
    for base, exponent in algebra.factors(value).items():
        varying = algebra.atoms.varying(exponent.mask, x.mask)
        if not algebra.atoms.varying(base.mask, x.mask):
            exponent = sum((f * c for f, c in separate_atoms(exponent, varying) if f.mask), ZERO)
        powers[base] = exponent
    return algebra.value(ONE, powers)


def _index(x: Value) -> int:
    return x.mask.bit_length() - 1


def _function(value: Value, x: Value) -> Function:
    return lambda image: substitute(value, {_index(x): image})


def _same(left: Value | None, right: Value | None) -> bool:
    return left is right if left is None or right is None else equal(left, right)


def _quotient(integrand: Value, kernel: Value) -> Value:
    """Where the kernel may vanish, the quotient is a guess that is then checked."""
    if not kernel.sign & s.NULL:
        return integrand / kernel
    guess = integrand * Value(kernel.algebra, kernel.ratio, kernel.powers, s.NONZERO) ** -1
    guess = guess.algebra.value(guess.ratio, guess.powers, s.ANY)
    if not equal(guess * kernel, integrand) or guess.algebra.signs.of(guess.ratio.denominator) & s.NULL:
        raise Undecided("the integrand is no multiple of the table's", integrand)
    return guess


def _pieces(span: Range, point: Value) -> list[Range]:
    cuts = [(None, point - 1), (point, point), (point + 1, None)] if span.discrete else [(None, point), (point, None)]
    if span.discrete and (point + HALF).is_integer:
        cuts = [(None, point - HALF), (point + HALF, None)]
    return [
        Range(decided_extreme("max", span.low, low), decided_extreme("min", span.high, high), span.discrete)
        for low, high in cuts
    ]
