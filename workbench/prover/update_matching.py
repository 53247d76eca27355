"""Deriving the update: match the log posterior's coefficients with the log prior's, one unknown at a time."""

from collections.abc import Iterator

from workbench.algebra.factorising import log_linear
from workbench.algebra.product_forms import as_written
from workbench.algebra.quoting import quote, quote_combination
from workbench.kernel.claims.updates import kernel_of, new_value, observed_by
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.views import Rule, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import Combination, Word, added, mask_of, scaled
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm, solve_for
from workbench.prover.mixtures import mixture_update
from workbench.prover.spikes import spike_update
from workbench.prover.support_updates import support_rules, without_indicators
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, Spec
from workbench.syntax.terms import Term


class Matching:
    """`solved` maps an unknown's term (a scalar, a matrix, or one coordinate) to a term in the others and the data."""

    def __init__(self, spec: Spec, likelihood: Term) -> None:
        self.spec, self.latent = spec, set(spec.laws["prior"].drawn)
        reader = scratch(spec)
        self.scope, self.algebra = reader.scope, reader.algebra
        self.old = loosely(Declaring(reader, [variable.name for variable in spec.variables], self.latent))
        self.each = Declaring(self.old, observed_by(spec), tag="each", level=OBSERVATION)
        self.new = loosely(Declaring(self.old, spec.hyperparameters, tag="new"))
        self.prior = kernel_of(without_indicators(spec.laws["prior"].density), self.latent)
        self.data = Features(self.scope, self.latent)
        spelled = log_linear(spec, likelihood, self.latent, set(spec.laws["likelihood"].drawn))
        self.data.add(logarithm(self.each.number(kernel_of(spelled, spec.carriers(self.latent)))))
        self.solved: dict[Term, Term] = {}
        self.seeing = _Unknowns(self.old, {}, sample=Observations(self.each))

    def current(self) -> View:
        def rule(name: str) -> Rule:
            def value(position: Value | None) -> object:
                variable = self.spec[name]
                key = variable.term if position is None else t.at(name, quote(position))
                if key in self.solved:
                    new = new_value(self.seeing, self.solved[key], position)
                    is_positive = variable.domain == HALF_LINE  # as the kernel will check
                    return new.knowing(s.POSITIVE) if is_positive and isinstance(new, Value) else new
                return self.new.array(key) if variable.shape == "matrix" else self.new.scalar(name, position)

            return value

        self.seeing.forget()
        self.seeing.unknowns = View(self.old, {name: rule(name) for name in self.spec.hyperparameters})
        return self.seeing.unknowns

    def equations(self) -> Features:
        view = self.current()
        found = Features(self.scope, self.latent).add(logarithm(self.old.number(self.prior)))
        found.add(logarithm(view.number(self.prior)), -1).add_over_data(self.data)
        for name in self.spec.hyperparameters:
            variable = self.spec[name]
            if variable.domain.total and variable.term in self.solved:
                total = view.number(("sum", variable.term, t.ONE, t.SIZE))
                found.numbers[name] = total - view.number(variable.domain.total)
        return found

    def unknowns(self, mask: int) -> list[Atom]:
        """The new hyperparameters that something is a function of."""
        inside = [atom for atom in self.algebra.atoms.of(self.algebra.atoms.uses(mask)) if self.new.declared(atom)]
        return [atom for atom in inside if self._occurs(atom, mask)]

    def _occurs(self, unknown: Atom, mask: int) -> bool:
        atoms = self.algebra.atoms.of(mask)
        return unknown in atoms or any(atom.op != "variable" and atom.uses & unknown.bit for atom in atoms)

    def solutions(self) -> Iterator[tuple[int, Term, Term]]:
        """Each way to solve one equation for one unknown, with the number of unknowns that the equation has."""
        equations = self.equations()
        for combination in equations.words.values():
            if combination and self.scope.words.is_diagonal(combination):
                equations.numbers[len(equations.numbers)] = self.scope.words.entry(combination)
            elif not any(self.unknowns(letter.mask) for word in combination for letter in word):
                equations.numbers.update(enumerate(combination.values(), len(equations.numbers)))
            else:
                yield from self._solve_words(combination)
        for equation in equations.numbers.values():
            unknowns = self.unknowns(equation.mask)
            for unknown in sorted(unknowns, key=lambda atom: -atom.level):
                root = solve_for(equation, unknown)
                if root is not None and not self.algebra.atoms.level(root.mask) & ~unknown.level:
                    yield len(unknowns), unknown.args[2], quote(root)

    def _unknown_last(self, word: Word, coefficient: Value) -> Combination:
        """With a diagonal matrix that was merged into an unknown vector taken out again."""
        unknowns = self.unknowns(word[-1].mask) if word and word[-1].kind == "column" else []
        if len(unknowns) != 1 or word[-1].content == unknowns[0].ratio:
            return {word: coefficient}
        words, unknown = self.scope.words, unknowns[0].ratio
        ((column,),) = words.column(self.algebra.of(unknown))
        weights = words.diag(self.algebra.of(word[-1].content / unknown))
        return {(*word[:-1], *diagonal, column): coefficient * c for diagonal, c in weights.items()}

    def _solve_words(self, equation: Combination) -> Iterator[tuple[int, Term, Term]]:
        count = len(self.unknowns(mask_of(equation)))
        equation = added(*(self._unknown_last(word, c) for word, c in equation.items()))
        holding = {word: c for word, c in equation.items() if any(self.unknowns(letter.mask) for letter in word)}
        if all(word[-1].kind == "column" and not self.unknowns(mask_of({word[:-1]: c})) for word, c in holding.items()):
            first = next(iter(holding))[-1:] if holding else ()  # of several unknown vectors, the others can wait
            holding = {word: c for word, c in holding.items() if word[-1:] == first}
        known = scaled(added(equation, scaled(holding, -self.algebra.one)), -self.algebra.one)
        last = {word[-1] for word in holding}
        if len(last) != 1 or any(self.unknowns(letter.mask) for word in holding for letter in word[:-1]):
            return
        (letter,), before = last, {word[:-1]: c for word, c in holding.items()}
        unknown, *others = self.unknowns(letter.mask)
        if others or not known:
            return
        if list(before) == [()]:
            value = quote_combination(self.algebra, scaled(known, 1 / before[()]))
        else:
            value = t.mul(
                ("inverse", quote_combination(self.algebra, scaled(before, _sign(before)))),
                quote_combination(self.algebra, scaled(known, _sign(before))),
            )
        if letter.kind == "column" and letter.content == unknown.ratio:
            yield count, unknown.args[2], ("entry", value, t.INDEX)
        elif letter.kind in ("matrix", "inverse"):
            yield count, unknown.args[2], ("inverse", value) if letter.kind == "inverse" else value

    def solve(self) -> dict[str, Term]:
        while chosen := self._next_solutions():
            for _, unknown, value in chosen:
                if unknown in self.solved:
                    raise Unable("the equations for the update could not be solved")
                self.solved[unknown] = value
        rules = {name: self._rule(name) for name in self.spec.hyperparameters}
        return {name: rule for name, rule in rules.items() if rule != self.spec[name].term}

    def _next_solutions(self) -> list[tuple[int, Term, Term]]:
        """The simplest solution or, if each equation has an unknown of its own, all of them at once."""
        offered = list(self.solutions())
        if offered and len({unknown for count, unknown, _ in offered if count == 1}) == len(offered):
            return offered
        best = min(offered, key=lambda solution: solution[0], default=None) or self._spare()
        return [best] if best else []

    def _spare(self) -> tuple[int, Term, Term] | None:
        """Where no equation can be solved, a matrix may be one unknown too many: it keeps its value."""
        terms = [self.spec[name].term for name in self.spec.hyperparameters]
        return next(((0, term, term) for term in terms if t.tag(term) == "matrix" and term not in self.solved), None)

    def _final(self, key: Term) -> Term:
        """An unknown that no equation fixes keeps its old value."""
        if key not in self.solved:
            return key
        term = self.solved[key]
        is_whole = t.tag(key) == "matrix" or (t.tag(term) == "entry" and t.children(term)[1] == t.INDEX)
        if not is_whole and t.contains(term, "copy"):  # with the other unknowns put in, it may be simpler
            self.current()
            subscripts = [self.scope.reader.number(index, *self.old.generic[:1]) for index in t.children(key)]
            term = quote(self.seeing.number(term, *subscripts))
        unknowns = (part for part in t.walk(term) if t.tag(part) == "copy")
        return t.replace(term, {part: self._final(t.children(part)[0]) for part in unknowns})

    def _rule(self, name: str) -> Term:
        variable = self.spec[name]
        rule = self._final(variable.term)
        head = range(variable.start, self.scope.layout.head + 1) if variable.shape == "vector" else range(0)
        for k in reversed(head):
            own = self._final(("at", name, t.num(k)))
            if not self._serves(rule, own, k, ("at", name, t.num(k)) in self.solved):
                by_index = {t.at(v, t.num(j)): t.at(v, t.add(t.INDEX, t.num(j - k))) for v, j in _numbered(own)}
                rule = t.if_else(t.gt(t.INDEX, t.num(k)), rule, t.replace(own, by_index))
        return as_written(self.spec, as_model_term(rule, self.scope.layout))

    def _serves(self, rule: Term, own: Term, k: int, constrained: bool) -> bool:
        """Whether the rule for the generic coordinate does for coordinate k as well."""
        there = t.at_index(rule, t.num(k))
        if any(position < self.spec[name].start for name, position in _numbered(there)):
            return False
        try:
            return not (self.seeing.number(there) - self.seeing.number(own)) or not constrained
        except Unable:
            return False


class _Unknowns(View):
    """Reads solutions: a new hyperparameter in one stands for its own solution, if it has one yet."""

    unknowns: View

    def _evaluate(self, term: Term, index: Value | None) -> Value | Matrix:
        match term:
            case ("copy", _, variable):
                return self.unknowns(variable, index)
            case ("sym", _):
                return self.scope.bound[term]
        return super()._evaluate(term, index)

    def taking(self, source: View, names: object, sample: Observations | None = None) -> View:
        view = super().taking(source, names, sample)  # type: ignore[arg-type]
        seeing = _Unknowns(view, {}, sample=sample)
        seeing.unknowns = self.unknowns
        return seeing


def _numbered(term: Term) -> Iterator[tuple[str, int]]:
    """The coordinates that a term names by a number."""
    for part in t.walk(term):
        match part:
            case ("at", name, ("num", position, _)):
                yield name, position


def _sign(combination: Combination) -> Value:
    first = next(iter(combination.values()))
    return first.algebra.of(-1 if first.sign == s.NEGATIVE else 1)


def derive_update(spec: Spec, likelihood: Term) -> dict[str, Term]:
    """`likelihood` is the density with its constant."""

    def matched(model: Spec) -> dict[str, Term]:
        return Matching(model, without_indicators(likelihood)).solve()

    found = spike_update(spec, likelihood, matched) or mixture_update(spec, matched) or matched(spec)
    return found | support_rules(spec)
