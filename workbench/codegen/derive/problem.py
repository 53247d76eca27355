"""A completed model, with what every stage of the generator asks about it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.log_expansion import log_of, pieces
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.sympy_bridge import multiplied_out
from workbench.algebra.tail_functions import with_tails
from workbench.algebra.term_parts import MATRICES, mentions, substitute
from workbench.codegen.derive.completed_squares import completed
from workbench.codegen.derive.proved_identities import Identities, in_the_language
from workbench.codegen.derive.raw_moments import in_raw_moments
from workbench.codegen.derive.row_sums import Separator, outside_sums, with_known_inside
from workbench.syntax import terms as t
from workbench.syntax.counts import all_at_risk
from workbench.syntax.kinds import has_densities, of_one_atom
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import EYE, ONE, SIZE, ZERO, Term


class Problem:
    """The result of the first stage: a model's update as tidy `rules`, and what may be asked about its densities.

    `varying` are the known variables that may differ by observation. The rules are proved to allow for that.
    An update that is a `recursion` has no rules.
    """

    def __init__(self, spec: Spec, may_vary: bool = True, recursion: Recursion | None = None) -> None:
        self.recursion = recursion
        spec = _with_parameters_in_sight(spec)
        self.spec, self.signs = spec, Signs(spec)
        self.observed, self.latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
        rules = {name: tidy(rule) for name, rule in (spec.update or {}).items()}
        self.rules = {name: rules[name] for name in spec.in_order(rules) if rules[name] != spec[name].term}
        self.varying: tuple[str, ...] = ()
        if may_vary:
            self._let_known_vary()
        self.identities = Identities(spec, self.varying)
        self.separate = Separator(self.signs, self.observed + self.varying, spec.hyperparameters + self.latent)

    def _let_known_vary(self) -> None:
        """Known variables may vary if the kernel proves that the update is then that of one row after another."""
        spec = self.spec
        in_matrices = [t.names(part) for term in spec.terms() for part in t.walk(term) if t.tag(part) in MATRICES]
        shared = spec.closure({*self.latent, *spec.parameters("prior")}.union(*in_matrices))
        wanted = [name for name in spec.known if name not in shared and spec[name].shape != "matrix"]
        for group in [wanted, *([name] for name in wanted if len(wanted) > 1)]:
            moved = {name: with_known_inside(rule, group) for name, rule in self.rules.items()}
            for rules in (self.rules, moved):
                common = spec.closure(frozenset(spec.known).difference(group).union(*map(outside_sums, rules.values())))
                if group and set(group).isdisjoint(common) and Identities(spec, group).is_repeated(rules, self.rules):
                    self.rules, self.varying = rules, tuple(group)
                    return

    def agrees(self, name: str, rule: Term) -> bool:
        """Whether the kernel proves that a rewritten rule is still the update of this hyperparameter."""
        first, second = self.rules[name], rule
        if t.has_index(rule) and self.spec[name].shape != "vector":
            return False
        if t.contains(t.add(first, second), "matrix", *MATRICES):
            raw = (in_raw_moments(in_the_language(each), self.separate.varies) for each in (first, second))
            return self.identities.same_update(name, *raw)
        if self.identities.same_update(name, first, second):
            return True
        with suppress(Unsupported):
            separated = self.separate(first), self.separate(second)
            return separated != (first, second) and self.identities.same_update(name, *separated)
        return False

    def is_zero(self, term: Term) -> bool:
        """Whether multiplying out shows it, or the kernel does, once the sums over the observations are apart."""
        if t.contains(term, "matrix", *MATRICES):  # the kernel would search for long
            return tidy(term) == ZERO
        with suppress(Unsupported):
            term = self.separate(tidy(term))
            return multiplied_out(term, self.signs) == ZERO or self.identities.is_zero(term)
        return False

    @cached_property
    def _logs(self) -> dict[str, Term]:
        logs = {role: log_of(with_tails(law.density, self.signs), self.signs) for role, law in self.spec.laws.items()}
        for role, law in self.spec.laws.items():
            for name in law.drawn:
                logs[role] = completed(logs[role], self.spec[name], self.signs)
        return logs

    def log_density(self, role: str) -> Term:
        """The log of a law's formula, which lacks the constant if the law has `normalize`."""
        return self._logs[role]

    def using(self, role: str, name: str) -> Term:
        """The part of a log density that depends on a variable."""
        return tidy(t.add(*(piece for piece in pieces(self._logs[role]) if mentions(piece, [name]))))

    def may_reach_an_end(self, name: str) -> bool:
        """Whether the update can take a hyperparameter nearer to an end of its domain than a float can hold."""
        domain = self.spec[name].domain
        ends = [end for end in (domain.low, domain.high) if end]
        if name not in self.rules or not ends or domain.kind != "real" or domain.total:
            return False
        parts = t.walk(self.rules[name])
        may_underflow = any(t.tag(part) == "exp" or t.number(t.base_and_exponent(part)[1]) is None for part in parts)
        return ends != [ZERO] or may_underflow

    def is_mixing_weight(self, name: str) -> bool:
        """Whether a learnt hyperparameter is a probability in which the prior is linear, so that 0 and 1 are valid."""
        domain, law = self.spec[name].domain, self.spec.laws["prior"]

        def is_linear(term: Term) -> bool:
            using = [part for part in t.children(term) if mentions(part, [name])]
            match term:
                case ("if", condition, _, _) if condition in using:
                    return False
            is_plain = t.tag(term) in ("add", "if", "prod") or (t.tag(term) == "mul" and len(using) == 1)
            return not using or (is_plain and all(map(is_linear, using)))

        return name in self.rules and (domain.low, domain.high) == (ZERO, ONE) and is_linear(tidy(law.density))

    def without_scales(self, term: Term, location: str) -> Term:
        """A term with the latent variables other than the location set to 1."""
        ones = {name: EYE if self.spec[name].shape == "matrix" else ONE for name in self.latent if name != location}
        return tidy(substitute(tidy(term), ones))


def problem_of(spec: Spec, recursion: Recursion | None = None) -> Problem:
    """For a prior with a Levy density, it is that of one atom's jump."""
    if recursion:
        return Problem(spec, may_vary=False, recursion=recursion)
    return Problem(spec) if has_densities(spec) else Problem(of_one_atom(all_at_risk(spec)), may_vary=False)


def _with_parameters_in_sight(spec: Spec) -> Spec:
    """A vector that starts from a variable starts from 0 instead, and formulas add that variable where they read it."""
    moved = {v.name: v for v in spec.variables if v.initial and t.names(v.initial)}

    def spelled(term: Term) -> Term:
        match term:
            case ("at", name, index) if name in moved and spec.reads(term) != t.names(term):
                return t.add(term, t.mul(t.eq(index, t.num(moved[name].start - 1)), moved[name].initial or ZERO))
        return t.rebuild(term, spelled)

    def declared(variable: Variable) -> Variable:
        low, high = (spelled(end) if end else None for end in (variable.domain.low, variable.domain.high))
        domain = replace(variable.domain, low=low, high=high)
        return replace(variable, domain=domain, initial=ZERO if variable.name in moved else variable.initial)

    laws = {role: replace(law, density=spelled(law.density)) for role, law in spec.laws.items()}
    update = {name: spelled(rule) for name, rule in (spec.update or {}).items()}
    return replace(spec, variables=tuple(map(declared, spec.variables)), laws=laws, update=update) if moved else spec


def inside(variable: Variable) -> Term:
    """A simple value in a variable's domain."""
    domain = variable.domain
    if variable.shape == "matrix":
        return EYE
    if domain.total:
        return t.mul(domain.total, ("eq", t.INDEX, ONE)) if domain.discrete else t.div(domain.total, SIZE)
    earlier = t.fold("sum", variable.term, ONE, t.sub(t.INDEX, ONE))
    if not domain.discrete and domain.low == ZERO and domain.high and variable.name in t.names(domain.high):
        length = tidy(t.add(domain.high, earlier))
        if t.number(length):  # the pieces of a stick
            return t.div(length, t.add(SIZE, ONE))
    if domain.low and domain.high:
        return domain.low if domain.discrete else t.div(t.add(domain.low, domain.high), t.num(2))
    return t.add(domain.low, ONE) if domain.low else t.sub(domain.high, ONE) if domain.high else ZERO
