"""One model's notation: its own variable names, free letters for everything else, and a form for each term."""

import re
from collections.abc import Callable, Iterable
from copy import copy
from itertools import count

from workbench.algebra.quoting import membership
from workbench.algebra.simplifying import divided_out, simplified
from workbench.kernel.lemmas.scope import REST
from workbench.report.formulas import nodes
from workbench.report.formulas.arranging import arranged, is_matrix
from workbench.report.formulas.nodes import (
    DOTS,
    INFINITY,
    MINUS_INFINITY,
    Display,
    as_term,
    big,
    call,
    listed,
    node,
    phrase,
    rel,
    subscript,
    word,
)
from workbench.report.formulas.normal_tails import with_normal_tails
from workbench.report.formulas.system_nodes import written_out
from workbench.syntax import terms as t
from workbench.syntax.counts import at_risk
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Domain, Spec
from workbench.syntax.terms import Term

_RELATIONS = {"eq": "=", "ne": "!=", "gt": ">", "ge": ">="}
_FUNCTIONS: dict[str, Display] = {
    "gamma": ("glyph", "Gamma"), "beta": word("B"), "trace": word("tr"), "sign": word("sgn"), "atan": word("arctan"),
    "hyperu": word("U"), "zeta": word("ζ"), "digamma": word("ψ"), "normal_cdf": word("Φ"),
}  # fmt: skip


class Notation:
    """Calling it turns a term into a display term. `but` gives it the setting of one lemma."""

    def __init__(self, spec: Spec, taken: Iterable[str] = ()) -> None:
        """The letters in `taken` have a meaning in the text around it."""
        self.spec = spec
        self._taken = {*(variable.name for variable in spec.variables), *taken}
        self._letters: dict[object, Display] = {}
        self.size, self.count = self.letter("size", "d", "N"), self.letter("count", "n", "N")
        self.density, self.rest = self.letter("density", "p", "f"), self.letter("rest", "m", "k", "q")
        self.indices = [self.letter(k, *system_of(spec).letters, "h") for k in range(2)]
        self.observation = self.letter("observation", "r", "t")
        self.order = self.letter("order", "N", "V")
        self.observed = set(spec.laws["likelihood"].drawn if "likelihood" in spec.laws else ())
        self.observed |= {risk.name} if (risk := at_risk(spec)) else set()
        self.block = False  # whether vectors and matrices stand for their untouched part

    def letter(self, key: object, *wishes: str) -> Display:
        """The first of the wishes that no variable or other key has taken. A key always gets the same letter."""
        if key not in self._letters:
            spare = (f"{wishes[0]}{k}" for k in count(1))
            name = next(name for names in (wishes, spare) for name in names if name not in self._taken)
            self._taken.add(name)
            self._letters[key] = ("name", name)
        return self._letters[key]

    def but(self, **changes: object) -> "Notation":
        """A copy with other attributes, which shares its letters with this one."""
        changed = copy(self)
        vars(changed).update(changes)
        return changed

    def __call__(self, shown: Display) -> Display:
        term = with_normal_tails(with_counts(as_term(shown)))
        return arranged(self._show(term, int(t.has_index(term)), None))

    def tidy(self, shown: Display) -> Display:
        """The display of the simplified term."""
        return self(simplified(self.spec, as_term(shown)))

    def _index(self, depth: int) -> Display:
        """The letter of the outermost index, which may be free, and of each binder within it."""
        return self.indices[depth] if depth < 2 else self.letter(("index", depth), "l", "h", "q")

    def _show(self, term: Term, depth: int, observation: Display | None) -> Display:
        """`depth` counts the indices that are in use, and `observation` numbers the data within a sum over them."""

        def show(part: Display) -> Display:
            return self._show(as_term(part), depth, observation)

        match term:
            case ("sum" | "prod" as fold, body, start, stop):
                shown = self._show(body, depth + 1, observation)
                end = show(stop) if stop == t.SIZE else nodes.short_of_all(show(stop))
                return big(fold, self._index(depth), show(start), end, shown)
            case ("column" | "diag" as shape, body):
                vector = self._vector(self._show(body, depth + 1, observation), self._index(depth))
                return vector if shape == "column" else node("whole", call("diag", vector))
            case ("datasum" | "datamax" | "datamin" as over, body):
                shown = self._show(body, depth, self.observation)
                return big(over.removeprefix("data"), self.observation, t.ONE, self.count, shown)
            case ("copy", label, variable):
                return self._variable(variable, label, observation, show)
            case ("var" | "at" | "matrix" | "array" | "cell", *_):
                return self._variable(term, "", observation, show)
            case ("i",):
                return self._index(max(depth - 1, 0))
        extension = written_out(term, self.letter)
        return self._node(nodes.rebuild(term, show)) if extension is None else show(extension)

    def _node(self, shown: Display) -> Display:
        """The form of a node whose children have theirs. One that is not known here is printed as a function."""
        match as_term(shown):
            case ("size",):
                return self.size
            case ("n",):
                return self.count
            case ("pi",) if not self._taken.isdisjoint(("pi", "π")):  # a variable has the letter
                return ("decimal", "3.14159...")
            case ("pi",):
                return ("glyph", "pi")
            case ("infinite",):
                return INFINITY
            case ("sym", name):
                return self.rest if name == "m" else self.letter(shown, *_wishes(name))
            case ("bound", variable):
                return variable
            case ("eye",) | ("identity", _):
                return ("whole", word("Id"))
            case ("eq" | "ne" as relation, left, right) if t.tag(left) == "num":
                return ("indicator", rel(right, _RELATIONS[relation], left))
            case ("eq" | "ne" | "gt" | "ge" as comparison, left, right):
                return ("indicator", rel(left, _RELATIONS[comparison], right))
            case ("if", condition, then, ("num", 0, 1)):
                return node("mul", condition, then)
            case ("if", condition, then, otherwise):
                return node("cases", then, statement_in(condition), otherwise)
            case ("integral" | "series" as kind, body, variable, low, high):
                start = t.neg(low) if low == INFINITY else low
                return big("sum" if kind == "series" else kind, variable, start, high, body)
            case ("entry", vector, index):
                return subscript(vector, index)
            case ("besseli" | "besselk" as bessel, order, argument):
                return call(subscript(word(bessel[-1].upper()), order), argument)
            case ("expint", order, argument):
                return call(subscript(word("E"), order), argument)
            case ("multigamma", argument):
                return call(subscript(_FUNCTIONS["gamma"], self.size), argument)
            case ("multigamma_of", argument, size):
                return call(subscript(_FUNCTIONS["gamma"], size), argument)
            case ("loggamma", argument):
                return call("log", call(_FUNCTIONS["gamma"], argument))
        function = _FUNCTIONS.get(nodes.tag(shown))
        return shown if function is None else call(function, *nodes.children(shown))

    def _variable(
        self, term: Term, label: str, observation: Display | None, show: Callable[[Display], Display]
    ) -> Display:
        """A variable or one of its entries. The `label` is that of a copy, and "" for the variable itself."""
        name, places = t.name_of(term), nodes.children(term)
        is_made_up = " " in name  # by a proof: no variable of a model has a space in its name
        base = self.letter(("variable", name), *"egzw") if is_made_up else nodes.name(name)
        if not self.spec.in_order([name]) and (written := re.fullmatch(r"(.+)\[([0-9,]+|[a-z])\]", name)):
            base, places = nodes.name(written[1]), _subscripts(written[2], places)
        if label:
            base = _labelled(base, label, self.observation)
        elif observation is not None and name in self.observed:
            base = node("sup", base, observation)
        places = list(map(show, places))
        if t.tag(term) == "array":
            return ("whole", base)
        if t.tag(term) == "matrix":
            return self._whole(base, 2)
        if t.tag(term) == "at" and any(v.name == name and v.shape == "matrix" for v in self.spec.variables):
            places *= 2
        return subscript(base, *places) if places and label != "merged" else base

    def _whole(self, base: Display, axes: int = 1) -> Display:
        return ("whole", subscript(base, *[self.letter("block", "I", "A")] * axes) if self.block else base)

    def _vector(self, entry: Display, index: Display) -> Display:
        """The vector that has this entry. A linear combination of coordinates is the same combination of vectors."""
        parts = nodes.children(entry)
        varying = [part for part in parts if index in nodes.walk(part)]

        def lifted(part: Display) -> Display:
            return self._vector(part, index) if part in varying else part

        match entry:
            case ("sub", base, place) if place == index:
                return base if is_matrix(base) else self._whole(base)
            case ("sub", base, row, column) if row == index:
                return ("whole", subscript(base, self.letter("block", "I", "A"), column))
            case ("add", *_) if len(varying) == len(parts):
                return nodes.rebuild(entry, lifted)
            case ("mul", _, second, *_) | ("big", "sum", second, *_) if len(varying) == 1 and second != index:
                return nodes.rebuild(entry, lifted)
        return ("whole", word("1") if entry == t.ONE else subscript(listed(entry, brackets="()"), index))

    def rule(self, name: str, rule: Term) -> Display:
        """One line of an update. A matrix formula is shown as the update of the whole vector."""
        new = nodes.primed_name(name)
        target = subscript(new, t.INDEX) if t.has_index(self.spec[name].term) else new
        match rule:
            case ("entry", vector, _):
                target, rule = new, vector
        return self(rel(target, "=", divided_out(simplified(self.spec, rule))))

    def domain(self, name: str) -> Display:
        """Where a variable lies, as a statement."""
        variable = self.spec[name]
        domain, term = variable.domain, variable.term
        if domain.axes:
            shape = [word("with"), domain.axes[0], word("rows and"), domain.axes[-1], word("columns")]
            kind = "positive definite," if domain.kind == "definite" else f"a real {variable.shape},"
            shape = shape if variable.shape == "matrix" else [word("of length"), domain.axes[0]]
            return self(phrase(nodes.name(name), word(kind), *shape))
        if domain.kind == "definite":
            return self(phrase(nodes.name(name), word("positive definite, with"), t.SIZE, word("rows")))
        if domain.kind == "correlation":
            return self(phrase(nodes.name(name), word("a correlation matrix")))
        parts = [rel(term, "in", values_in(domain))]
        parts += [] if domain.total is None else [rel(t.fold("sum", term), "=", domain.total)]
        parts += [phrase(word("with an atom at"), point) for point in domain.points]
        parts += [rel(t.INDEX, ">=", t.num(variable.start))] if variable.start > 1 else []
        return listed(*map(self.tidy if domain.total is None else self, parts))


def values_in(domain: Domain) -> Display:
    """The set in which one coordinate lies."""
    low, high = domain.low, domain.high
    if domain.values:
        return listed(*domain.values, brackets="{}")
    if low is None and high is None:
        return ("glyph", "Z" if domain.discrete else "R")
    if not domain.discrete:
        brackets = "[("[domain.low_open or low is None] + "])"[domain.high_open or high is None]
        return listed(MINUS_INFINITY if low is None else low, INFINITY if high is None else high, brackets=brackets)
    if low == t.ZERO and (high or domain.total) == t.ONE:
        return listed(t.ZERO, t.ONE, brackets="{}")
    if low is None:
        return listed(DOTS, *domain.terms, brackets="{}")
    rest = [t.add(low, t.ONE), DOTS] if high is None else [DOTS, high]
    return listed(low, *rest, brackets="{}")


def statement_in(condition: Display) -> Display:
    """The relation that holds where a displayed condition is 1."""
    match condition:
        case ("indicator", relation):
            return relation
    return rel(condition, "=", t.ONE)


def _wishes(name: str) -> list[str]:
    """Letters for a symbol of a proof, such as u2, the variable of a second substitution."""
    return [name[0], *("lhq" if name in ("i", "j") else "uvwstyz")] if name[1:].isdigit() or len(name) == 1 else [name]


def _subscripts(written: str, own: list[Display]) -> list[Display]:
    """Of a variable that a proof makes from the model's: x[1,2] is a coordinate, and b[u] at i is b at u(i)."""
    if written.isalpha():
        return [call(nodes.name(written), *own)]
    return [t.num(int(k)) for k in written.split(",")]


def _labelled(base: Display, label: str, observation: Display) -> Display:
    """A second set of values of the same variables."""
    number = label.rpartition(" ")[2]
    if number.isdigit() or label == "each":
        return node("sup", base, t.num(int(number)) if number.isdigit() else observation)
    return ("mark", base, {"new": "'", "merged": "-", "coarse": "-"}.get(label, "*"))


def with_counts(term: Term) -> Term:
    """The term, with the size of each class of untouched coordinates written as a sum of indicators."""
    match term:
        case ("members", conditions, first):
            return t.fold("sum", membership(conditions, t.ONE), t.num(first), t.add(REST, t.num(first - 1)))
    return t.rebuild(term, with_counts)
