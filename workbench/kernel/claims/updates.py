"""The claims about an update: that it is conjugate for every n, and that the square (6.3) commutes."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule, with_constant
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Choice, Result, Rule, premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof, Setup
from workbench.kernel.lemmas.steps import InDomain, MatrixIdentity
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.arrays import dimensions
from workbench.syntax.operators import VARIABLES
from workbench.syntax.spec import HALF_LINE, Spec
from workbench.syntax.statements import EVERY_SIZE, Sizes, Statement, Update
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate


def updated(view: View, update: Update, sample: Observations) -> View:
    """The view with each hyperparameter at its new value."""
    seeing = View(view, {}, sample=sample)
    return View(view, {name: partial(new_value, seeing, rule) for name, rule in update.items()})


def new_value(view: View, rule: Term, position: Value | None) -> Value | Matrix:
    """The value of an update's rule. A matrix is inverted only if need be, since a prior often inverts it again."""
    match rule:
        case ("inverse", precision):
            return Matrix.inverse_of(view.array(precision))
    return view(rule, position)


def both_ways(view: View, update: Update, sample: Observations) -> tuple[View, View]:
    """Round the square (6.3): update and then project; project, the observations too, and then update."""
    how = step_of(view.scope.spec)
    coarse = projected(view, how)

    def seen(observation: Any) -> View:
        return coarse.taking(projected(observation, how), observation.rules)

    coarser = Observations(sample.generic and seen(sample.generic), tuple(map(seen, sample.explicit)))
    return projected(updated(view, update, sample), how), updated(coarse, update, coarser)


def kernel_of(density: Term, names: set[str]) -> Term:
    """The factors of a density that use one of the names."""
    if not t.names(density) & names:
        return t.ONE
    match density:
        case ("mul", *factors):
            return t.mul(*(kernel_of(factor, names) for factor in factors))
        case ("prod", body, start, stop):
            return t.fold("prod", kernel_of(body, names), start, stop)
    return density


def observed_by(spec: Spec, *updates: Update) -> tuple[str, ...]:
    """What each observation has of its own: its values, and the known variables that occur only in data sums."""

    def outside(term: Term) -> set[str]:
        own = {t.name_of(term)} if t.tag(term) in VARIABLES else set()
        return set() if t.tag(term) in t.OVER_DATA else own.union(*map(outside, t.children(term)))

    shared = set(spec.parameters("prior")).union(*(outside(term) for update in updates for term in update.values()))
    shared.update(dimensions(spec))
    varying = [name for name in spec.known if name not in spec.closure(shared) and spec[name].shape != "matrix"]
    return spec.in_order([*spec.laws["likelihood"].drawn, *varying])


def agree(proof: Proof, names: list[str], left: View, right: View) -> None:
    """Two views give these variables the same values."""
    for name in names:
        variable = proof.spec[name]
        if variable.shape == "matrix" or (variable.shape == "vector" and uses_matrices(proof.spec)):
            whole = variable.term if variable.shape == "matrix" else ("column", variable.term)
            if variable.start > 1 or not left.array(whole).same_as(right.array(whole)):
                raise Unable(f"the two values of {name} could not be shown equal")
            proof.record(MatrixIdentity(name))
            continue
        for position in left.places(name):
            proof.identity(left.scalar(name, position), right.scalar(name, position), variable=name, position=position)


def uses_matrices(spec: Spec) -> bool:
    return any(variable.shape == "matrix" for variable in spec.variables)


@dataclass(frozen=True, kw_only=True)
class Hint(Choice):
    """Something true that the kernel would not think of, and that helps to keep an update in its domain."""

    def teach(self, proof: Proof, before: View, new_scalars: Callable[[], list[Value]]) -> None:
        """Check it, and record the signs that follow from it."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Respelled(Hint):
    """A new hyperparameter that equals `formula` has its sign, which a sum of squares may make plain."""

    formula: Term

    def teach(self, proof: Proof, before: View, new_scalars: Callable[[], list[Value]]) -> None:
        value = before.number(self.formula)
        for same in (value, *(new for new in new_scalars() if equal(new, value))):
            same.knowing(value.sign)


class UpdateProof:
    """Lemmas about a proposed update, at each of the `sizes`. `constant` is the likelihood's, if it was given none."""

    def __init__(self, proof: Proof, update: Update, sizes: Sizes = EVERY_SIZE, constant: Term | None = None) -> None:
        self.proof, self.spec, self.update, self.sizes, self.constant = proof, proof.spec, update, sizes, constant
        validate(replace(self.spec, update=dict(self.update)))
        self.data, self.latent = self.spec.laws["likelihood"].drawn, self.spec.laws["prior"].drawn
        self.names = tuple(variable.name for variable in self.spec.variables)
        self.given = tuple(name for name in self.names if name not in self.data + self.latent)
        self.changed = list(self.spec.in_order([*self.update, *(self.spec.update or ())]))

    def statement(self, claim: str) -> Statement:
        """It names the update, unless the model does."""
        return Statement(self.spec, claim, update=self.update if self.spec.update is None else None)

    def lemma(self, name: str, setup: Setup, tail: int = 0, least: int = 1, hints: Sequence[object] = ()) -> None:
        extra = [*self.update.values(), self.constant or t.ONE]
        key = json.dumps([self.update, extra, repr(hints)])
        # The parameter is named twice, since a lemma may compare two values of it.
        for layout in covering(self.spec, self.names + self.latent, tail, least, self.sizes, extra):
            self.proof.lemma(name, layout, setup, key)

    def one_observation(self, reader: Reader) -> tuple[View, View]:
        """A parameter and one observation that it allows; and the same at the updated hyperparameters."""
        view = Declaring(reader, self.names, self.data + self.latent)
        return view, updated(view, self.update, Observations(None, (view.taking(view, self.data),)))

    def many_observations(self, reader: Reader, view: View) -> Declaring:
        own = observed_by(self.spec, self.update, self.spec.update or {})
        generic = Declaring(view, own, tag="each", level=OBSERVATION)
        reader.sample = Observations(generic)
        return generic

    def require_domain(self, view: View, names: list[str], problem: str) -> None:
        for name in names:
            if not view.in_domain(name):
                raise Unable(problem.format(name))
            self.proof.record(InDomain(name))

    def depending(self, names: tuple[str, ...], sources: Iterable[str]) -> list[str]:
        """Those of the variables that are among the sources, or whose domains use one."""
        return [name for name in names if set(self.spec.closure([name])) & set(sources)]

    def stays_in_domain(self, hints: Sequence[Hint], reader: Reader) -> Callable[[], None]:
        before, after = self.one_observation(reader)
        moved = self.depending(self.given + self.latent, self.update)

        def new_scalars() -> list[Value]:
            return [after.scalar(name, None) for name in self.update if self.spec[name].shape == "scalar"]

        def check() -> None:
            for hint in hints:
                hint.teach(self.proof, before, new_scalars)
            self.require_domain(after, moved, "the update takes {} out of its domain")

        return check

    def proportional(self, likelihood: Term) -> Setup:
        """Prior times likelihood has the same ratio as the updated prior between any two values of the parameter."""
        prior = kernel_of(self.spec.laws["prior"].density, set(self.latent))
        posterior = t.mul(prior, kernel_of(likelihood, self.spec.carriers(self.latent)))

        def setup(reader: Reader) -> Callable[[], None]:
            before, after = self.one_observation(reader)
            other_after = Declaring(after, self.latent, self.latent, tag="other")
            other_before = before.taking(other_after, self.latent)

            def check() -> None:
                narrowed = self.depending(self.latent, self.update) + self.depending(self.data, self.latent)
                self.require_domain(other_before, narrowed, "the updated prior has more support than the posterior")
                joint, claimed = before.number(posterior), after.number(prior)
                left, right = joint * other_after.number(prior), other_before.number(posterior) * claimed
                self.proof.identity(left, right, product=joint, updated=claimed)

            return check

        return setup

    def recall_signs(self, positive: Sequence[str], *views: View) -> None:
        """Record that some scalars are positive, in views whose hyperparameters are known to be in their domains."""
        for name in positive:
            is_a_bound = set(self.depending(self.names, self.update)) - set(self.update)
            if (self.spec[name].shape, self.spec[name].domain) != ("scalar", HALF_LINE) or is_a_bound:
                raise Unable(f"{name} is not known to stay positive")
        for view, name in product(views, positive):
            view.scalar(name, None).knowing(s.POSITIVE)

    def composes(self, reader: Reader, positive: Sequence[str] = ()) -> Callable[[], None]:
        """Updating on n + 1 observations is updating on n, and then on one. By induction, both keep the domains."""
        view = Declaring(reader, self.names)
        generic = self.many_observations(reader, view)
        last = view.taking(view, generic.rules)
        at_once = updated(view, self.update, Observations(generic, (last,)))
        first = updated(view, self.update, Observations(generic))
        in_turn = updated(first, self.update, Observations(None, (last,)))

        def check() -> None:
            self.recall_signs(positive, first, in_turn)
            agree(self.proof, list(self.update), at_once, in_turn)

        return check

    def is_claimed(self, reader: Reader) -> Callable[[], None]:
        view = Declaring(reader, self.names)
        sample = Observations(self.many_observations(reader, view))
        claimed, proposed = (updated(view, update, sample) for update in (self.spec.update or {}, self.update))
        return lambda: agree(self.proof, self.changed, claimed, proposed)

    def check_claimed(self) -> None:
        """If the model claims an update, it equals the proposed one."""
        if self.spec.update is not None and dict(self.spec.update) != dict(self.update):
            self.lemma("claimed update", self.is_claimed)

    def commutes(self, reader: Reader, positive: Sequence[str] = ()) -> Callable[[], None]:
        view = Declaring(reader, self.names)
        first, second = both_ways(view, self.update, Observations(self.many_observations(reader, view)))
        moved = [name for name in self.spec.hyperparameters if t.names(self.spec[name].merge) & set(self.update)]

        def check() -> None:
            self.recall_signs(positive, first)
            agree(self.proof, [*self.update, *moved], first, second)

        return check


@dataclass(frozen=True, kw_only=True)
class Conjugate(Rule[Sizes]):
    """An update is conjugate for every n if it is for one observation, and n + 1 observations are n and then one.

    For one observation, the update stays in its domain, and prior times likelihood is proportional to the updated
    prior. `mass` gives the likelihood its constant, if it has none. The prior is positive, or `prior` shows it proper.
    """

    claims = ("update.conjugate",)
    allows_atoms = True
    update: Update
    mass: MassRule | None = None
    prior: AnyRule | None = None
    hints: tuple[Hint, ...] = ()
    positive: tuple[str, ...] = ()  # scalars whose sign after n observations the induction uses
    sizes: Sizes = EVERY_SIZE

    def lemmas(self, proof: Proof) -> UpdateProof:
        return UpdateProof(proof, self.update, self.sizes, self.mass.constant if self.mass else None)

    def likelihood(self, proof: Proof) -> Term:
        """The likelihood with its constant, as the lemma on one observation reads it."""
        return with_constant(proof, "likelihood", self.mass, self.sizes)

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        update = self.lemmas(proof)
        likelihood = self.likelihood(proof)
        if not proof.spec.laws["likelihood"].normalize:  # its factors that are dropped below must have a value too
            LawProof(proof, "likelihood", sizes=self.sizes).has_sign("defined", s.ANY)
        if self.prior is None:
            LawProof(proof, "prior", sizes=self.sizes).has_sign("positive", s.POSITIVE)
        else:
            premise(self.prior, proof, "prior.normalized", self.sizes)
        update.lemma("update stays in its domain", partial(update.stays_in_domain, self.hints), hints=self.hints)
        update.lemma("one observation", update.proportional(likelihood))
        update.lemma("one more observation", partial(update.composes, positive=self.positive), hints=self.positive)
        update.check_claimed()
        return Result(update.statement(claim), self.sizes)


@dataclass(frozen=True, kw_only=True)
class UpdateCommutes(Rule[Sizes]):
    """The square (6.3) commutes for every projection if it does for one step.

    An update that the model does not claim is first shown conjugate, by the rule `conjugate`.
    """

    claims = ("update.projective",)
    allows_atoms = True
    update: Update
    conjugate: AnyRule | None = None
    positive: tuple[str, ...] = ()  # scalars that stay positive, since the update is conjugate
    sizes: Sizes = EVERY_SIZE

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        update = UpdateProof(proof, self.update, self.sizes)
        if proof.spec.update is None and the_update(proof, self.conjugate, self.sizes) != self.update:
            raise Unable("another update was shown conjugate")
        if self.positive and proof.spec.update is not None:
            if self.conjugate is None:
                raise Unable("the update was not shown to stay in its domain")
            premise(self.conjugate, proof, "update.conjugate", self.sizes)
        update.check_claimed()
        commutes = partial(update.commutes, positive=self.positive)
        update.lemma("update commutes", commutes, tail_of(step_of(proof.spec)), least=2, hints=self.positive)
        return Result(update.statement(claim), self.sizes)


def the_update(proof: Proof, conjugate: AnyRule | None, sizes: Sizes = EVERY_SIZE) -> Update:
    """The update that the model claims; if it claims none, the one that a rule shows to be conjugate."""
    if proof.spec.update is not None:
        return proof.spec.update
    update = premise(conjugate, proof, "update.conjugate", sizes).update if conjugate else None
    if update is None:
        raise Unable("no update was shown to be conjugate")
    return update
