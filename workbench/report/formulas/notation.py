"""One model's notation: its own variable names, free letters for everything else, and a form for each term."""

import re
from copy import copy
from itertools import count

from workbench.algebra.quoting import membership
from workbench.kernel.lemmas.scope import REST
from workbench.report.formulas.arranging import arranged, is_matrix
from workbench.report.formulas.display import DOTS, INFINITY, call, listed, rel, word
from workbench.report.formulas.extensions import EXTENSIONS
from workbench.report.formulas.simplifying import divided_out, simplified
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

_RELATIONS = {"eq": "=", "ne": "!=", "gt": ">", "ge": ">="}
_FUNCTIONS: dict[str, Term] = {
    "gamma": ("glyph", "Gamma"), "beta": word("B"), "trace": word("tr"), "sign": word("sgn"), "atan": word("arctan"),
    "hyperu": word("U"), "zeta": ("name", "zeta"),
}  # fmt: skip


class Notation:
    """Calling it turns a term into a display term. `but` gives it the setting of one lemma."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._taken = {variable.name for variable in spec.variables}
        self._letters: dict[object, Term] = {}
        self.size, self.count = self.letter("size", "d", "N"), self.letter("count", "n", "N")
        self.density, self.rest = self.letter("density", "p", "f"), self.letter("rest", "m", "k", "q")
        self.indices = [self.letter(k, *system_of(spec).letters, "h") for k in range(2)]
        self.observation = self.letter("observation", "r", "t")
        self.observed = set(spec.laws["likelihood"].drawn if "likelihood" in spec.laws else ())
        self.block = False  # whether vectors and matrices stand for their untouched part

    def letter(self, key: object, *wishes: str) -> Term:
        """The same for the same key, and never a name of the model's."""
        if key not in self._letters:
            spare = (f"{wishes[0]}{k}" for k in count(1))
            name = next(name for names in (wishes, spare) for name in names if name not in self._taken)
            self._taken.add(name)
            self._letters[key] = ("name", name)
        return self._letters[key]

    def but(self, **changes: object) -> "Notation":
        changed = copy(self)
        vars(changed).update(changes)
        return changed

    def __call__(self, term: Term) -> Term:
        term = _counted(term)
        return arranged(self._show(term, int(t.has_index(term)), None))

    def tidy(self, term: Term) -> Term:
        return self(simplified(self.spec, term))

    def _index(self, depth: int) -> Term:
        """The letter of the outermost index, which may be free, and of each binder within it."""
        return self.indices[depth] if depth < 2 else self.letter(("index", depth), "l", "h", "q")

    def _show(self, term: Term, depth: int, tag: Term | None) -> Term:
        if term[0] in t.BINDERS:
            return self._binder(term, depth, tag)
        if term[0] in t.OVER_DATA:
            body = self._show(term[1], depth, self.observation)
            return ("big", term[0].removeprefix("data"), self.observation, t.ONE, self.count, body)
        if term[0] in ("var", "at", "matrix", "cell", "copy"):
            return self._variable(term, depth, tag)
        if term == t.INDEX:
            return self._index(max(depth - 1, 0))
        if term[0] in EXTENSIONS:
            return self._show(EXTENSIONS[term[0]](self, *term[1:]), depth, tag)
        return self._node(t.rebuild(term, lambda part: self._show(part, depth, tag)))

    def _node(self, term: Term) -> Term:
        """The form of a node whose children have theirs. One that is not known here is printed as a function."""
        op, parts = term[0], term[1:]
        leaves = {"size": self.size, "n": self.count, "pi": ("glyph", "pi"), "infinite": INFINITY}
        match term:
            case ("sym", name):
                return self.rest if name == "m" else self.letter(term, *_wishes(name))
            case ("bound", variable):
                return variable
            case ("eye",):
                return ("whole", word("Id"))
            case ("eq" | "ne" | "gt" | "ge", left, right):
                left, right = (right, left) if op in ("eq", "ne") and left[0] == "num" else (left, right)
                return ("indicator", rel(left, _RELATIONS[op], right))
            case ("if", condition, then, otherwise):
                test = condition[1] if condition[0] == "indicator" else rel(condition, "=", t.ONE)
                return ("mul", condition, then) if otherwise == t.ZERO else ("cases", then, test, otherwise)
            case ("integral" | "series", body, variable, low, high):
                low = t.neg(low) if low == INFINITY else low
                return ("big", "sum" if op == "series" else op, variable, low, high, body)
            case ("entry", vector, index):
                return ("sub", vector, index)
            case ("besseli" | "besselk", order, argument):
                return call(("sub", word(op[-1].upper()), order), argument)
            case ("multigamma", argument):
                return call(("sub", _FUNCTIONS["gamma"], self.size), argument)
            case ("loggamma", argument):
                return call("log", call(_FUNCTIONS["gamma"], argument))
        return leaves[op] if op in leaves else call(_FUNCTIONS[op], *parts) if op in _FUNCTIONS else term

    def _variable(self, term: Term, depth: int, tag: Term | None) -> Term:
        label, term = term[1:] if term[0] == "copy" else ("", term)
        base: Term = ("name", term[1])
        if not self.spec.in_order([term[1]]) and (written := re.fullmatch(r"(.+)\[([0-9,]+|[a-z])\]", term[1])):
            base, term = ("name", written[1]), (*term[:2], *_subscripts(written[2], term[2:]))
        if label:
            base = _labelled(base, label, self.observation)
        elif tag is not None and term[1] in self.observed:
            base = ("sup", base, tag)
        places = [self._show(place, depth, tag) for place in term[2:]]
        if term[0] == "at" and any(v.name == term[1] and v.shape == "matrix" for v in self.spec.variables):
            places *= 2
        places = [] if label == "merged" else places
        return self._whole(base, 2) if term[0] == "matrix" else ("sub", base, *places) if places else base

    def _whole(self, base: Term, axes: int = 1) -> Term:
        return ("whole", ("sub", base, *[self.letter("block", "I", "A")] * axes) if self.block else base)

    def _binder(self, term: Term, depth: int, tag: Term | None) -> Term:
        op, body = term[:2]
        shown = self._show(body, depth + 1, tag)
        if op in ("sum", "prod"):
            return ("big", op, self._index(depth), *(self._show(end, depth, tag) for end in term[2:]), shown)
        vector = self._vector(shown, self._index(depth))
        return vector if op == "column" else ("whole", call("diag", vector))

    def _vector(self, entry: Term, index: Term) -> Term:
        """A linear combination of coordinates is the same combination of vectors."""
        varying = [part for part in t.children(entry) if index in t.walk(part)]
        if entry[0] == "sub" and entry[2:] == (index,):
            return entry[1] if is_matrix(entry[1]) else self._whole(entry[1])
        if entry[0] == "add" and len(varying) == len(entry) - 1:
            return ("add", *(self._vector(part, index) for part in varying))
        if (entry[0] == "mul" or entry[:2] == ("big", "sum")) and len(varying) == 1 and entry[2] != index:
            return t.rebuild(entry, lambda part: self._vector(part, index) if part in varying else part)
        if entry[0] == "sub" and len(entry) == 4 and entry[2] == index:  # a column of a matrix
            return ("whole", ("sub", entry[1], self.letter("block", "I", "A"), entry[3]))
        return ("whole", word("1") if entry == t.ONE else ("sub", listed(entry, brackets="()"), index))

    def rule(self, name: str, rule: Term) -> Term:
        """One line of an update; for a matrix formula, of the whole vector."""
        whole = rule[0] == "entry"
        new = divided_out(simplified(self.spec, rule[1] if whole else rule))
        return self(rel(("name", name) if whole else self.spec[name].term, "->", new))

    def domain(self, name: str) -> Term:
        """Where a variable lies, as a statement."""
        variable = self.spec[name]
        domain, term = variable.domain, variable.term
        if domain.kind == "definite":
            return self(("phrase", ("name", name), word("positive definite")))
        if domain.values:
            where = listed(*domain.values, brackets="{}")
        elif not (domain.low or domain.high):
            where = ("glyph", "Z" if domain.discrete else "R")
        elif domain.discrete:
            short = (domain.low, domain.high or domain.total) == (t.ZERO, t.ONE)
            start = [domain.low, t.add(domain.low, t.ONE)] if domain.low and not domain.high else [domain.low]
            ends = [t.ZERO, t.ONE] if short else filter(None, [*start, DOTS, domain.high])
            where = listed(*ends, brackets="{}")
        else:
            brackets = "[("[domain.low_open or not domain.low] + "])"[domain.high_open or not domain.high]
            where = listed(domain.low or t.neg(INFINITY), domain.high or INFINITY, brackets=brackets)
        parts = [rel(term, "in", where)]
        parts += [rel(("sum", term, t.ONE, t.SIZE), "=", domain.total)] if domain.total else []
        parts += [rel(t.INDEX, ">=", t.num(variable.start))] if variable.start > 1 else []
        return listed(*map(self.tidy if domain.total is None else self, parts))


def _wishes(name: str) -> list[str]:
    """Letters for a symbol of a proof, such as u2, the variable of a second substitution."""
    return [name[0], *("lhq" if name in ("i", "j") else "uvwstyz")] if name[1:].isdigit() or len(name) == 1 else [name]


def _subscripts(written: str, own: Term) -> list[Term]:
    """Of a variable that a proof makes from the model's: x[1,2] is a coordinate, and b[u] at i is b at u(i)."""
    return [call(("name", written), *own)] if written.isalpha() else [t.num(int(k)) for k in written.split(",")]


def _labelled(base: Term, label: str, observation: Term) -> Term:
    """A second set of values of the same variables."""
    number = label.rpartition(" ")[2]
    if number.isdigit() or label == "each":
        return ("sup", base, t.num(int(number)) if number.isdigit() else observation)
    return ("mark", base, {"new": "'", "merged": "-", "coarse": "-"}.get(label, "*"))


def _counted(term: Term) -> Term:
    """The size of a class of untouched coordinates is a sum of indicators."""
    if term[0] != "members":
        return t.rebuild(term, _counted)
    return ("sum", membership(term[1], t.ONE), t.num(term[2]), t.add(REST, t.num(term[2] - 1)))
