"""The steps of an integral or sum, one item for each."""

from collections import Counter
from collections.abc import Iterator

from workbench.algebra.gathering import product
from workbench.algebra.simplifying import apart
from workbench.kernel.analysis.exact_moves import Antiderivative, Mixture, Parts, Substitute, Table, Telescope
from workbench.kernel.analysis.integrals import Enumerated, IntegralStart, Moved, Split
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.analysis.table import SUBSTITUTIONS, TABLE, Entry
from workbench.kernel.claims.projection import GaussianRow
from workbench.kernel.lemmas.steps import Step
from workbench.kernel.normal_form.values import Value
from workbench.report.document import Block, Fold, Formula, Inline, say, series
from workbench.report.formulas.breaking import width
from workbench.report.formulas.nodes import (
    DOTS,
    INFINITY,
    MINUS_INFINITY,
    Display,
    as_term,
    big,
    children,
    equation,
    listed,
    node,
    rel,
    short_of_all,
    times,
)
from workbench.report.formulas.notation import statement_in
from workbench.report.lessons.case_values import Reading
from workbench.report.lessons.docstrings import described
from workbench.syntax import terms as t
from workbench.syntax.terms import Term, formula

Item = list[Block]
ROUTINE = 110  # the width from which a formula is folded away
_LETTERS = {"a": "alpha", "b": "beta", "c": "kappa", "m": "mu", "k": "nu", "n": "N", "z": "z", "p": "rho", "j": "h"}
_SPARE = ("eta", "xi", "tau", "omega", "phi", "psi", "chi", "delta")
_MOVES = {
    "parts": "Write the {} as a sum of simpler terms, and take them one at a time.",
    "fold": "The {} is not negative, so its two halves may be folded onto the half-line.",
    "compare": "The {} is positive and continuous, so its growth towards each end decides whether the whole is finite.",
    "enclose": "The {} is not negative, and interval arithmetic on a grid of cells bounds the whole.",
}


def over(read: Reading, variable: Term, span: Range, body: Term) -> Display:
    """A sum or integral, of a term that has been read."""
    low, high = (read.term(end) if end is not None else None for end in (span.low, span.high))
    op = "sum" if span.discrete else "integral"
    end = INFINITY if high is None else short_of_all(read.shown(high)) if span.discrete else high
    return big(op, variable, MINUS_INFINITY if low is None else low, end, body)


def routine(summary: str, *formulas: Display) -> Item:
    """In the open if it is short."""
    shown: Item = list(map(Formula, formulas))
    return shown if sum(map(width, formulas)) <= ROUTINE else [Fold(say(summary), shown, algebra=True)]


class Integrals:
    """`items` tells a step of the case, given those after it. A rule that is not about integrals gives None."""

    def __init__(self, read: Reading, brief: bool = False) -> None:
        """With `brief`, the moves are told without their integrands."""
        self.read, self.brief, self.told = read, brief, set[int]()
        self.factors, self.met = 0, set[Term]()

    def items(self, step: Step, later: list[Step]) -> list[Item] | None:
        match step:
            case _ if id(step) in self.told:
                return []
            case IntegralStart():
                return []
            case Enumerated():
                return [self._enumerate(step)]
            case Split():
                return [self._split(step)]
            case GaussianRow():
                return [self._gaussian(step)]
            case Moved():
                return [*self._outer(step), *self._moved(step, later)]
        return None

    def _outer(self, step: Moved) -> Iterator[Item]:
        """Introduces the variables of the integrals around this one, where the proof has made them up."""
        spec = self.read.spec
        self.met.add(self.read.term(step.variable))
        bound = (part for part in t.walk(self.read.term(step.integrand)) if t.tag(part) == "bound")
        made_up = [part for part in dict.fromkeys(bound) if t.contains(part, "sym") and part not in self.met]
        self.met.update(made_up)
        if made_up:
            words = "The next integral stands inside one over {}."
            if any(spec[name].shape == "matrix" for law in spec.laws.values() for name in law.drawn):
                words += " A diagonal entry that is integrated out has been replaced by its Schur complement."
            yield [say(words, series(list(map(self.read, made_up))))]

    def _moved(self, step: Moved, later: list[Step]) -> list[Item]:
        variable = self.read.term(step.variable)
        constant, kernel = apart(self.read.term(step.integrand), variable)
        if kernel == t.ONE and step.result is not None:
            self.told.update(id(inner) for inner in later[:2] if isinstance(step.move, Substitute))
            return [self._constant(step, step.result, variable, constant)]
        whole = over(self.read, variable, step.span, kernel)
        return [*self._peel(step, variable, constant, whole), self._move(step, later, constant, whole)]

    def _peel(self, step: Moved, variable: Term, constant: Term, whole: Display) -> Iterator[Item]:
        """Once for each integral: a change of variable has shown the new one already."""
        if id(step.integrand) in self.told or self.brief:
            return
        read, noun = self.read, _noun(step)
        if constant == t.ONE:
            yield [say(f"The {noun} over {{}} is", read.shown(variable)), Formula(read.shown(whole))]
            return
        self.factors += 1
        letter = read.show.letter("factor", "C", "A", "F")
        letter = letter if self.factors == 1 else ("sub", letter, t.num(self.factors))
        words = f"Peel off the factor {{}} that does not involve {{}}. The {noun} is"
        yield [
            say(words, letter, read.shown(variable)),
            *routine(f"The {noun} in full", read.shown(("mul", letter, whole))),
            *routine("The factor in full", equation(letter, read.shown(constant))),
        ]

    def _constant(self, step: Moved, result: Value, variable: Term, constant: Term) -> Item:
        read, measure = self.read, "number of terms" if step.span.discrete else "length of the range"
        whole = over(read, variable, step.span, constant)
        words = f"Here nothing depends on {{}}, so the {_noun(step)} is a constant times the {measure}:"
        sides = equation(read.shown(whole), read(result))
        if width(sides) <= ROUTINE:
            return [say(words, read.shown(variable)), Formula(sides)]
        count = product(read.term(result), t.power(constant, t.MINUS_ONE))
        short = equation(read.shown(over(read, variable, step.span, t.ONE)), read.shown(count))
        return [say(words, read.shown(variable)), *routine("The count", short), *routine("In full", sides)]

    def _move(self, step: Moved, later: list[Step], constant: Term, whole: Display) -> Item:
        variable, formulas = self.read.term(step.variable), list[Block]()
        match step.move, later:
            case Substitute() as move, [IntegralStart(integrand=Value() as integrand) as new, *_]:
                return self._substitute(move, variable, new, integrand, constant, whole)
            case Mixture() as move, [IntegralStart(variable=mixing), *_]:
                self.met.add(self.read.term(mixing))
                return self._table(move, self.read.term(mixing))
            case (Table() | Mixture()) as move, _:
                return [*self._table(move, variable), *self._outcome(step)]
            case Telescope(tail=tail), _:
                words = "The sum telescopes: each term is the difference between two successive values of"
                return [say(words), Formula(self.read(tail))]
            case Antiderivative(antiderivative=primitive), _:
                return [say("The integrand is the derivative of"), Formula(self.read(primitive))]
            case Parts(parts=parts), _:
                formulas = [Formula(self.read(part)) for part in parts]
        if step.move.rule not in _MOVES:
            return [say("{}", described(step.move) or f"Apply the rule of {step.move.rule}.")]
        words = _MOVES[step.move.rule]
        terms = [Fold(say("The terms"), formulas, algebra=True)] if formulas and not self.brief else []
        return [say(words, "summand" if step.span.discrete else "integrand"), *terms]

    def _outcome(self, step: Moved) -> Item:
        """A short value, so that the reader need not collect the constant factors."""
        value = self.read(step.result) if step.result is not None and not self.brief else None
        if value is None or value == t.ONE or width(value) > ROUTINE // 3:
            return []
        return [say(f"With all its constant factors, the {_noun(step)} is {{}}.", value)]

    def _substitute(
        self, move: Substitute[Value], old: Term, new: IntegralStart, integrand: Value, constant: Term, whole: Display
    ) -> Item:
        read, variable = self.read, self.read.term(new.variable)
        other, kernel = apart(read.term(integrand), variable)
        self.told.add(id(integrand))
        rule = SUBSTITUTIONS[move.kind]
        values = {t.sym(name): read.term(value) for name, value in move.parameters.items()}
        image = read(t.replace(formula(rule.image), values | {t.sym("u"): variable}))
        scale = product(other, t.power(constant, t.MINUS_ONE))
        sides = equation(read.shown(whole), read.shown(times(scale, over(read, variable, new.span, kernel))))
        if self.brief:
            return [say("Substitute {}.", equation(read.shown(old), image))]
        return [say("Substitute {}:", equation(read.shown(old), image)), *routine("The two sides", sides)]

    def _table(self, move: Table[Value] | Mixture[Value], x: Term) -> Item:
        read, entry = self.read, TABLE[move.entry]
        given = {name: read.term(value) for name, value in move.parameters.items()}
        letters: dict[str, Display] = {
            name: value
            if t.tag(value) == "num"
            else read.show.letter(("entry", name), _LETTERS.get(name, name), *_SPARE)
            for name, value in given.items()
        }
        statement, conditions = self._entry(entry, letters | {"x": x})
        values = [equation(letters[name], read.shown(value)) for name, value in given.items() if t.tag(value) != "num"]
        unsaid = [children(value)[0] for value in values if self.brief and width(value) > ROUTINE // 2]
        values = [value for value in values if children(value)[0] not in unsaid]
        name = entry.title if entry.title.split()[0].endswith("'s") else f"the {entry.title}"
        opening = "Up to a constant factor, this is {}," if isinstance(move, Table) else "Write a factor as {},"
        opening = opening.replace("this", "what is left") if self.brief else opening
        over_new: list[Inline] = [" over a new variable ", read.shown(x)] if isinstance(move, Mixture) else []
        item: Item = [say(opening, [name, *over_new]), Formula(statement)]
        holds = say("which holds where {}. ", series(conditions)).parts if conditions else []
        long = max(map(width, values), default=0) > 22
        implied = " The domains imply these conditions." * bool(conditions and values)
        here = say("Take" if long else "Take {}." + implied, *[series(values)][long:]).parts if values else []
        item += [say("{}", [*holds, *here]), *map(Formula, values if long else ())] if holds or here else []
        item += [say(implied.strip())] if long and implied else []
        item += [say("Read {} off the integrand.", series(unsaid))] if unsaid else []
        return item + [
            say("Nothing is negative, so change the order of integration, by Tonelli's theorem.")
        ] * isinstance(move, Mixture)

    def _entry(self, entry: Entry, letters: dict[str, Display]) -> tuple[Display, list[Display]]:
        def instance(text: str) -> Term:
            term = t.replace(formula(text), {t.sym(name): as_term(x) for name, x in letters.items()})
            return self.read.term(t.replace(term, {t.node("pow", t.ZERO, t.num(2)): t.ZERO}))

        low, high = (
            instance(entry.low) if entry.low else MINUS_INFINITY,
            instance(entry.high) if entry.high else INFINITY,
        )
        left = big("sum" if entry.discrete else "integral", letters["x"], low, high, instance(entry.integrand))
        open_ = [c for c in map(instance, entry.conditions) if t.contains(c, "name")]
        return self.read.shown(equation(left, instance(entry.value))), list(map(self._condition, open_))

    def _condition(self, positive: Term) -> Display:
        """That a term is positive, as a table would say it."""
        match positive:
            case ("pow", base, ("num", 2, 1)):
                return self.read.shown(rel(base, "!=", t.ZERO))
        for part in t.walk(positive):
            match part:
                case ("floor", count):
                    return self.read.shown(rel(count, "in", listed(t.ZERO, t.ONE, DOTS, brackets="{}")))
        return statement_in(self.read(positive if t.tag(positive) in ("gt", "ge") else t.gt(positive, t.ZERO)))

    def _enumerate(self, step: Enumerated) -> Item:
        read, values = self.read, step.values
        variable, first = read(step.variable), [read(value) for value in values[:6]]
        if not values:
            return [say("No value of {} is possible, so the sum is 0.", variable)]
        words = "Take the single term for {} = {}" if len(values) == 1 else "Add the terms for {} = {}"
        opening = variable, series([*first, *["so on"] * (len(values) > 6)])
        if step.result is None:
            return [say(words + ".", *opening)]
        result = read(step.result)
        terms = node("add", *map(read, step.terms)) if 1 < len(values) <= 6 else result
        same_parts = terms == result or Counter(children(terms)) == Counter(children(result))
        sides = terms if same_parts else equation(terms, result)
        if width(sides) < 30:
            return [say(words + ", which gives {}.", *opening, sides)]
        return [say(words + (":" if width(sides) <= ROUTINE else "."), *opening), *routine("The sum", sides)]

    def _split(self, step: Split) -> Item:
        where = equation(self.read(step.variable), self.read(step.value))
        return [say("The formula changes at {}, so split the range there, and add up the pieces.", where)]

    def _gaussian(self, step: GaussianRow) -> Item:
        """The entries of a matrix's new row."""
        show = self.read.show
        b, h, P = (as_term(("whole", show.letter(("gaussian", name), name, "eta", "Q"))) for name in "bhP")
        exponent = t.sub(t.dot(h, b), t.mul(t.HALF, t.dot(b, t.mul(P, b))))
        volume = t.power(t.det(t.mul(t.num(2), t.PI, t.inverse(P))), t.HALF)
        value = t.mul(volume, t.exp(t.mul(t.HALF, t.dot(h, t.mul(t.inverse(P), h)))))
        return [
            say(
                "In the entries {} of the new row, the exponent is quadratic, with some vector {} and matrix {}.",
                b,
                h,
                P,
            ),
            say("The Gaussian integral"),
            Formula(show(equation(big("integral", b, None, None, t.exp(exponent)), value))),
            say("applies, since {} is positive definite.", P),
            *routine("What it leaves", self.read(step.result)),
        ]


def _noun(step: Moved) -> str:
    return "sum" if step.span.discrete else "integral"
