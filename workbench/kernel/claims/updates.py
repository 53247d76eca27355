"""The claims about an update: that it is conjugate for every n, and that the square (6.3) commutes."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from workbench.kernel.claims.convexity import jensen
from workbench.kernel.claims.laws import LawProof, Method, normalized
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof, Setup
from workbench.kernel.lemmas.views import Reader, Rule, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.matrices import Matrix
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

Update = Mapping[str, Term]


def updated(view: View, update: Update, sample: Observations) -> View:
    """The view with each hyperparameter at its new value."""
    seeing = View(view, {}, sample=sample)

    def rule(name: str) -> Rule:
        if update[name][0] == "inverse":  # inverted only if need be: a prior often inverts it again
            return lambda _: Matrix.inverse_of(seeing.array(update[name][1]))
        return lambda position: seeing(update[name], position)

    return View(view, {name: rule(name) for name in update})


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
    if density[0] == "mul":
        return t.mul(*(kernel_of(factor, names) for factor in density[1:]))
    return (density[0], kernel_of(density[1], names), *density[2:]) if density[0] == "prod" else density


def observed_by(spec: Spec, *updates: Update) -> tuple[str, ...]:
    """What each observation has of its own: its values, and the known variables that occur only in data sums."""

    def outside(term: Term) -> set[str]:
        own = {term[1]} if term[0] in ("var", "at", "matrix") else set()
        return set() if term[0] in t.OVER_DATA else own.union(*map(outside, t.children(term)))

    shared = set(spec.parameters("prior")).union(*(outside(term) for update in updates for term in update.values()))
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
            proof.record("matrix identity", variable=name)
            continue
        for position in left.places(name):
            proof.identity(left.scalar(name, position), right.scalar(name, position), variable=name, position=position)


def uses_matrices(spec: Spec) -> bool:
    return any(variable.shape == "matrix" for variable in spec.variables)


class UpdateProof:
    """Lemmas about the update that the method proposes. A claimed update must be shown equal to it."""

    def __init__(self, proof: Proof, method: Method) -> None:
        self.proof, self.spec, self.method = proof, proof.spec, method
        self.update: Update = method["update"]
        validate(replace(self.spec, update=dict(self.update)))
        self.data, self.latent = self.spec.laws["likelihood"].drawn, self.spec.laws["prior"].drawn
        self.names = tuple(variable.name for variable in self.spec.variables)
        self.given = tuple(name for name in self.names if name not in self.data + self.latent)
        self.changed = list(self.spec.in_order([*self.update, *(self.spec.update or ())]))

    def lemma(self, name: str, setup: Setup, tail: int = 0, least: int = 1) -> None:
        extra = [*self.update.values(), self.method.get("mass", {}).get("constant", t.ONE)]
        key = json.dumps([self.update, extra, self.method.get("jensen"), self.method.get("squares")])
        # The parameter is named twice, since a lemma may compare two values of it.
        for layout in covering(self.spec, self.names + self.latent, tail, least, self.method.get("up_to"), extra):
            self.proof.lemma(name, layout, setup, key)

    def one_observation(self, reader: Reader) -> tuple[View, View]:
        """A parameter and one observation that it allows; and the same at the updated hyperparameters."""
        view = Declaring(reader, self.names, self.data + self.latent)
        return view, updated(view, self.update, Observations(None, (view.taking(view, self.data),)))

    def many_observations(self, view: View) -> Declaring:
        own = observed_by(self.spec, self.update, self.spec.update or {})
        generic = Declaring(view, own, tag="each", level=OBSERVATION)
        view.scope.reader.sample = Observations(generic)
        return generic

    def require_domain(self, view: View, names: list[str], problem: str) -> None:
        for name in names:
            if not view.in_domain(name):
                raise Unable(problem.format(name))
            self.proof.record("domain", variable=name)

    def depending(self, names: tuple[str, ...], sources: Any) -> list[str]:
        return [name for name in names if set(self.spec.closure([name])) & set(sources)]

    def stays_in_domain(self, reader: Reader) -> Callable[[], None]:
        before, after = self.one_observation(reader)
        moved = self.depending(self.given + self.latent, self.update)

        def check() -> None:
            for advice in self.method.get("jensen", ()):
                jensen(self.proof, before, advice)
            for value in map(before.number, self.method.get("squares", ())):
                scalars = [after.scalar(name, None) for name in self.update if self.spec[name].shape == "scalar"]
                for same in (value, *(new for new in scalars if equal(new, value))):
                    same.knowing(value.sign)  # its spelling may show a sign that the normal form hides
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
                product, claimed = before.number(posterior), after.number(prior)
                left, right = product * other_after.number(prior), other_before.number(posterior) * claimed
                self.proof.identity(left, right, product=product, updated=claimed)

            return check

        return setup

    def composes(self, reader: Reader) -> Callable[[], None]:
        """Updating on n + 1 observations is updating on n, and then on one."""
        view = Declaring(reader, self.names)
        generic = self.many_observations(view)
        last = view.taking(view, generic.rules)
        at_once = updated(view, self.update, Observations(generic, (last,)))
        in_turn = updated(updated(view, self.update, Observations(generic)), self.update, Observations(None, (last,)))
        return lambda: agree(self.proof, list(self.update), at_once, in_turn)

    def is_claimed(self, reader: Reader) -> Callable[[], None]:
        view = Declaring(reader, self.names)
        sample = Observations(self.many_observations(view))
        claimed, proposed = (updated(view, update, sample) for update in (self.spec.update or {}, self.update))
        return lambda: agree(self.proof, self.changed, claimed, proposed)

    def check_claimed(self) -> None:
        if self.spec.update is not None and dict(self.spec.update) != dict(self.update):
            self.lemma("claimed update", self.is_claimed)

    def commutes(self, reader: Reader) -> Callable[[], None]:
        view = Declaring(reader, self.names)
        first, second = both_ways(view, self.update, Observations(self.many_observations(view)))
        moved = [name for name in self.spec.hyperparameters if t.names(self.spec[name].merge) & set(self.update)]
        return lambda: agree(self.proof, [*self.update, *moved], first, second)


def conjugate(proof: Proof, method: Method) -> None:
    """By induction on n. `mass` finds the likelihood's constant; `prior` shows a prior with zeros to be proper."""
    update, likelihood = UpdateProof(proof, method), proof.spec.laws["likelihood"]
    density, sizes = likelihood.density, {key: method[key] for key in ("up_to",) if key in method}
    if likelihood.normalize:
        normalized(proof, "likelihood", {**method["mass"], **sizes})
        density = t.div(density, method["mass"]["constant"])
    else:  # the factors that are free of the parameter are dropped below, and must have a value all the same
        LawProof(proof, "likelihood", sizes).has_sign("defined", s.ANY)
    if "prior" in method:
        normalized(proof, "prior", {**method["prior"], **sizes})
    else:
        LawProof(proof, "prior", sizes).has_sign("positive", s.POSITIVE)
    if "up_to" not in method and any("up_to" in method.get(part, ()) for part in ("mass", "prior")):
        raise Unable("the mass was shown at some sizes only")
    update.lemma("update stays in its domain", update.stays_in_domain)
    update.lemma("one observation", update.proportional(density))
    update.lemma("one more observation", update.composes)
    update.check_claimed()


def update_projective(proof: Proof, method: Method) -> None:
    """An update that the model does not claim is first shown conjugate, by the method `conjugate`."""
    update = UpdateProof(proof, method)
    if proof.spec.update is None:
        sizes = {key: method[key] for key in ("up_to",) if key in method}
        if "up_to" in method["conjugate"] and not sizes:
            raise Unable("conjugacy was shown at some sizes only")
        conjugate(proof, {**method["conjugate"], **sizes, "update": update.update})
    update.check_claimed()
    update.lemma("update commutes", update.commutes, tail=tail_of(step_of(proof.spec)), least=2)
