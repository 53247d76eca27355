"""Updates of a model with arrays, for all n observations at once."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.claims.masses import MassRule, with_constant
from workbench.kernel.claims.projection import projected
from workbench.kernel.claims.updates import kernel_of, observed_by
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Result, Rule, premise
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import InDomain, MatrixIdentity, Step
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.arrays.array_masses import ANY_SIZE, ONE_STEP, kept, require_fixed_supports
from workbench.rules.arrays.array_values import ArrayView, scalars
from workbench.rules.arrays.typed_words import Array
from workbench.syntax import terms as t
from workbench.syntax.spec import LINE
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Update
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate


@dataclass(frozen=True, eq=False)
class TracesCancel(Step):
    """In the log of prior times likelihoods over the updated prior, the terms that have the parameter cancel."""

    rule = "traces cancel"


def with_a_sample(reader: Reader, own: tuple[str, ...]) -> ArrayView:
    """Any values of the model's variables, and any n >= 1 observations."""
    view = ArrayView.of_any(reader, [variable.name for variable in reader.scope.spec.variables])
    view.observe(own)
    return view


def _require_same(proof: Proof, view: ArrayView, name: str, left: Value | Array, right: Value | Array) -> None:
    if isinstance(left, Value) and isinstance(right, Value):
        is_same = view.words.is_zero(left - right)
    else:
        is_same = isinstance(left, Array) and isinstance(right, Array) and left.same_as(right)
    if not is_same:
        raise Unable(f"the two values of {name} could not be shown equal")
    proof.record(MatrixIdentity(name))


@dataclass(frozen=True, kw_only=True)
class ConjugateArrays(Rule[AtAllSizes]):
    """An update is conjugate if the log of prior times n likelihoods, over the updated prior, is free of the parameter.

    Both densities must be positive on supports that are fixed, and the update must stay in its domain.
    `mass` gives the likelihood its constant, if it has none. An update that the model claims must equal this one.
    """

    claims = ("update.conjugate",)
    allows_arrays = True
    update: Update
    mass: MassRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec = proof.spec
        validate(replace(spec, update=dict(self.update)))
        require_fixed_supports(spec, [name for law in spec.laws.values() for name in law.drawn])
        likelihood = with_constant(proof, "likelihood", self.mass)
        own = observed_by(spec, self.update, spec.update or {})
        key = json.dumps([self.update, likelihood])
        proof.lemma("all observations", ANY_SIZE, partial(self._proportional, proof, own, likelihood), key)
        if spec.update is not None and dict(spec.update) != dict(self.update):
            proof.lemma("claimed update", ANY_SIZE, partial(self._is_claimed, proof, own), key)
        return Result(Statement(spec, claim, update=self.update if spec.update is None else None), EVERY_SIZE)

    def _proportional(self, proof: Proof, own: tuple[str, ...], likelihood: Term, reader: Reader) -> Callable[[], None]:
        view, prior = with_a_sample(reader, own), proof.spec.laws["prior"]
        kernel = kernel_of(prior.density, set(prior.drawn))

        def check() -> None:
            assert view.each is not None
            after = view.updated(self.update)
            self._require_domains(proof, after)
            view.log_density(prior.density)  # it is positive at any hyperparameters, and so at the new ones too
            posterior = view.log_density(kernel) + view.over_the_data(view.each.log_density(likelihood))
            _, weights = view.apart(posterior - after.log_density(kernel), prior.drawn)
            left = sum((weight * function for function, weight in weights.items()), view.algebra.zero)
            if not view.words.is_zero(left):
                raise Unable("prior times likelihood could not be shown proportional to the updated prior")
            proof.record(TracesCancel())

        return check

    def _require_domains(self, proof: Proof, after: ArrayView) -> None:
        spec = proof.spec
        for variable in (v for v in spec.variables if set(spec.closure([v.name])) & set(self.update)):
            if variable.shape == "scalar":
                is_inside = after.in_domain(variable.name)
            elif variable.domain.kind == "definite":
                is_inside = after.words.sign_of(after.arrays[variable.name]) == s.POSITIVE
            else:
                is_inside = replace(variable.domain, axes=()) == LINE
            if not is_inside:
                raise Unable(f"the new {variable.name} could not be shown to lie in its domain")
            proof.record(InDomain(variable.name))

    def _is_claimed(self, proof: Proof, own: tuple[str, ...], reader: Reader) -> Callable[[], None]:
        spec, view = proof.spec, with_a_sample(reader, own)

        def check() -> None:
            for name in spec.in_order([*self.update, *(spec.update or {})]):
                unchanged = spec[name].term
                rules = [update.get(name, unchanged) for update in (self.update, spec.update or {})]
                if t.tag(rules[1]) == "inverse":  # what it inverts need not be plainly definite
                    rules = [t.inverse(rules[0]), t.argument(rules[1])]
                _require_same(proof, view, name, *(view.new_value(name, rule) for rule in rules))

        return check


@dataclass(frozen=True, kw_only=True)
class ArrayUpdateCommutes(Rule[AtAllSizes]):
    """The square (6.3) commutes if the kept block of each new hyperparameter is the update of the kept blocks.

    The update is the one that the rule `conjugate` proves; without that rule, it is the one that the model claims.
    """

    claims = ("update.projective",)
    allows_arrays = True
    conjugate: ConjugateArrays | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, update = proof.spec, self.conjugate.update if self.conjugate else proof.spec.update
        if update is None or not isinstance(self.conjugate, ConjugateArrays | None):
            raise Unable("no update was shown to be conjugate")
        if self.conjugate:
            premise(self.conjugate, proof, "update.conjugate")
        proof.lemma("update commutes", ONE_STEP, partial(_commutes, proof, update))
        return Result(Statement(spec, claim, update=update if spec.update is None else None), EVERY_SIZE)


def _commutes(proof: Proof, update: Update, reader: Reader) -> Callable[[], None]:
    own = observed_by(proof.spec, update, proof.spec.update or {})
    fine = with_a_sample(reader, own)
    coarse = ArrayView(projected(fine.parent, "delete"), fine.words)
    coarse.observe(own, fine.each.parent if fine.each else None)

    def check() -> None:
        for name in scalars(proof.spec, [variable.name for variable in proof.spec.variables]):
            if not coarse.parent.in_domain(name):
                raise Unable(f"the projection takes {name} out of its domain")
        for name, rule in update.items():
            first = fine.new_value(name, rule)
            first = kept(fine, coarse, first) if isinstance(first, Array) else first
            _require_same(proof, fine, name, first, coarse.new_value(name, rule))

    return check
