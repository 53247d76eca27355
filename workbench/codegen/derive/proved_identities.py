"""Identities that the generator relies on, proved by the kernel for every size and every number of observations."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from workbench.algebra.collecting import tidy
from workbench.algebra.term_parts import MATRICES, kind, mentions
from workbench.kernel.claims.updates import agree, updated
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.atoms import OBSERVATION
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES
from workbench.syntax import terms as t
from workbench.syntax.operators import of_kind
from workbench.syntax.spec import LINE, Domain, Spec, Variable
from workbench.syntax.terms import ZERO, Term

Rules = Mapping[str, Term]
Check = Callable[[Proof, View, View], None]  # is given the model's variables, and the generic observation


class Identities:
    """The known variables in `varying` differ by observation. False means only that no proof was found."""

    def __init__(self, spec: Spec, varying: Iterable[str] = ()) -> None:
        self.spec = spec
        self._stand_ins: dict[Term, Term] = {}
        self._matrices: dict[Term, Term] = {}
        self.by_row = spec.in_order([*spec.laws["likelihood"].drawn, *varying])

    def same_update(self, name: str, first: Term, second: Term) -> bool:
        """Whether two rules give a hyperparameter the same new value."""
        rules = [self._readable(self._with_plain_matrices(rule)) for rule in (first, second)]

        def check(proof: Proof, view: View, generic: View) -> None:
            agree(proof, [name], *(updated(view, {name: rule}, Observations(generic)) for rule in rules))

        return first == second or self._proved(check, rules)

    def is_zero(self, term: Term) -> bool:
        term = self._readable(term)

        def check(proof: Proof, view: View, generic: View) -> None:
            seeing = View(view, {}, sample=Observations(generic))
            proof.identity(seeing.number(term), seeing.number(ZERO))

        return term == ZERO or self._proved(check, [term])

    def is_repeated(self, batch: Rules, single: Rules) -> bool:
        """Whether the update `batch` is the update `single`, made for one observation after another. By induction."""
        batch, single = ({name: self._readable(rule) for name, rule in rules.items()} for rules in (batch, single))

        def check(proof: Proof, view: View, generic: View) -> None:
            last = view.taking(view, self.by_row)
            alone = Observations(None, (last,))
            agree(proof, list(single), updated(view, batch, alone), updated(view, single, alone))
            in_turn = updated(updated(view, batch, Observations(generic)), single, alone)
            agree(proof, list(single), updated(view, batch, Observations(generic, (last,))), in_turn)

        return self._proved(check, [*batch.values(), *single.values()])

    def _with_plain_matrices(self, term: Term) -> Term:
        """Of a further system's matrix that all observations share, it is assumed only that it is positive definite."""
        for part in t.walk(term):
            if t.tag(part) in MATRICES and not mentions(part, self.by_row) and part not in self._matrices:
                variable = Variable(f"matrix {len(self._matrices)}", "matrix", Domain("definite"))
                self.spec = replace(self.spec, variables=(*self.spec.variables, variable))
                self._matrices[part] = variable.term
        return t.replace(term, self._matrices)

    def _readable(self, term: Term) -> Term:
        """The term in the kernel's own language.

        Of a further system's formula in one observation, nothing is assumed: a new real variable stands for it.
        """
        term = in_the_language(term)
        changing = self.spec.hyperparameters + self.spec.laws["prior"].drawn
        for part in t.walk(term):
            match part:
                case ("datasum", body) if t.contains(body, *of_kind("extension")) and body not in self._stand_ins:
                    if kind(body) == "scalar" and not (mentions(body, changing) or t.contains(body, "n", *t.OVER_DATA)):
                        shape = "vector" if t.has_index(body) else "scalar"
                        variable = Variable(f"summand {len(self._stand_ins)}", shape, LINE)
                        self.spec = replace(self.spec, variables=(*self.spec.variables, variable))
                        self.by_row, self._stand_ins[body] = (*self.by_row, variable.name), variable.term
        return t.replace(term, {t.datasum(body): t.datasum(own) for body, own in self._stand_ins.items()})

    def _proved(self, check: Check, terms: list[Term]) -> bool:
        proof, names = Proof(self.spec, Search()), [variable.name for variable in self.spec.variables]

        def setup(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, names)
            generic = Declaring(view, self.by_row, tag="each", level=OBSERVATION)
            reader.sample = Observations(generic)
            return lambda: check(proof, view, generic)

        try:
            for layout in covering(self.spec, names, extra=terms):
                proof.lemma("identity of the generator", layout, setup)
        except (*FAILURES, AttributeError):  # the kernel has no method for a node that is not of the language
            return False
        return True


@cache
def in_the_language(term: Term) -> Term:
    """A term with the generator's own nodes spelled out."""
    parts = [in_the_language(child) for child in t.children(term)]
    match t.tag(term), parts:
        case "hold", [inner]:
            return inner
        case "mean", [weight, feature]:
            return t.div(t.datasum(t.mul(weight, feature)), t.datasum(weight))
        case "scatter", [weight, left, right]:
            row = tidy(t.transpose(right))
            means = t.div(t.mul(t.datasum(t.mul(weight, left)), t.datasum(t.mul(weight, row))), t.datasum(weight))
            return t.sub(t.datasum(t.mul(weight, left, row)), means)
        case "shrunk", [covariance, precision]:
            return t.inverse(t.add(t.inverse(covariance), precision))
        case "gain", [covariance, precision]:
            return t.det(t.add(t.EYE, t.mul(covariance, precision)))
        case "at", [position, vector]:
            return t.entry(vector, position)
    return t.rebuild(term, in_the_language)
