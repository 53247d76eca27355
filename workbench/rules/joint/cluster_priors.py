"""Clusters whose parameters have an ordinary conjugate prior, whatever their shape.

The update is proved for the pair of one prior and one observation. A cluster's posterior is then the prior at that
update, with each sum over the observations taken over the cluster's items.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.kernel.claims.updates import UpdateProof, observed_by, the_update
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, about, premise
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.kernel.lemmas.views import Reader
from workbench.rules.joint.moving_domains import Fixed
from workbench.rules.joint.ordinary import Lifted, ordinary_model, with_places
from workbench.rules.joint.proving import JointRule
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim, Conditional, Marginal, Seating
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Update
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


class Clusters:
    """The variables `names`, on one plate or on none, and the one family of observations that uses them."""

    def __init__(self, joint: JointSpec, names: tuple[str, ...]) -> None:
        self.joint, self.names = joint, joint.in_order(names)
        own = {role: law for role, law in joint.laws.items() if not set(law.drawn).isdisjoint(names)}
        users = [role for role in joint.laws if role not in own and not set(joint.parameters(role)).isdisjoint(names)]
        if len(users) != 1 or {name for law in own.values() for name in law.drawn} != set(names):
            raise Unable("these variables are not the parameters of one family")
        if any(not joint.needs(each.name).isdisjoint(names) for each in joint.variables):
            raise Unable("a domain uses the parameters of the clusters")
        priors, likelihood = [Lifted(joint, law) for law in own.values()], Lifted(joint, joint.laws[users[0]])
        self.roles, self.items, self.blocks = (*own, *users), likelihood.indices, priors[0].indices
        self.pair = ordinary_model(joint, {"prior": priors, "likelihood": [likelihood]})
        (self.label, *others) = {likelihood.places[name] for name in names if name in likelihood.places}
        self.places = {**likelihood.places, **{name: place for each in priors for name, place in each.places.items()}}
        shared = [place for each in priors for name, place in each.places.items() if name not in names]
        given = [place for name, place in likelihood.places.items() if name not in names]
        is_simple = not others and not any(shared) and all(place in ((), self.items) for place in given)
        if (
            not is_simple
            or len(self.items) > 1
            or len(self.blocks) > 1
            or any(each.indices != self.blocks for each in priors)
        ):
            raise Unable("the clusters do not share one prior, or an item reads several of them")
        if any(joint.reads(each) & {*likelihood.law.drawn, *names} or self.items == () for each in self.label):
            raise Unable("an item's cluster is not given before the item")

    @cached_property
    def others(self) -> JointSpec:
        """The joint without the clusters and their observations."""
        laws = {role: law for role, law in self.joint.laws.items() if role not in self.roles}
        variables = tuple(each for each in self.joint.variables if each.name not in self.names)
        return replace(self.joint, variables=variables, laws=laws, observed=(), claims={})

    def at(self, term: Term, item: tuple[Term, ...] = (), values: Update | None = None) -> Term:
        """A term of the pair, for one item."""
        places = {
            name: item if place == self.items and name not in self.names else place
            for name, place in self.places.items()
        }
        return with_places(term, places, values)

    def after(
        self,
        term: Term,
        update: Update,
        block: tuple[Term, ...] | None,
        but: Term | None = None,
        plus: Term | None = None,
    ) -> Term:
        """A term of the prior, updated on the items of a block, `but` one or `plus` one. None is an empty block."""
        (own,), taken = self.items, [each for each in (*(block or ()), but, plus) if each]
        index = p.fresh(p.plate_of(own), *taken, *self.label)
        is_member = (
            p.same((p.at(each, own, index) for each in self.label), block or ()) if block is not None else t.ZERO
        )

        def summed(body: Term) -> Term:
            members = (
                []
                if block is None
                else [p.total(index, t.mul(is_member, self.at(body, (index,))), *([but] if but else []))]
            )
            parts = [*members, *([self.at(body, (plus,))] if plus else [])]
            return parts[0] if len(parts) == 1 else t.node("add", *parts)

        def written(part: Term) -> Term:
            match part:
                case ("datasum", body):
                    return summed(body)
                case ("n",):
                    return summed(t.ONE)
                case ("datamax" | "datamin", _):
                    raise Unable("the update takes an extreme of the observations")
                case ("var" | "matrix" | "at", name, *_) if self.places[name]:
                    raise Unable(f"the update uses {name} outside a sum over the observations")
                case ("var" | "matrix" | "at", *_):
                    return self.at(part)
            return t.rebuild(part, written)

        prior = with_places(term, self.places)
        if block is None and plus is None:
            return prior
        posterior = with_places(term, self.places, {name: written(rule) for name, rule in update.items()})
        partitions = (p.item(plate.partition, own) for plate in self.joint.plates if plate.partition)
        is_block = any(self.label == (each,) for each in partitions)  # which is never empty
        return posterior if plus or is_block else t.if_else(t.gt(summed(t.ONE), t.ZERO), posterior, prior)


@dataclass(frozen=True, kw_only=True)
class ByConjugacy(JointRule[AtAllSizes]):
    """What follows from a conjugate pair, whose prior is proper by `proper` and whose update is shown by `conjugate`.

    Prior times likelihood is the updated prior times the predictive density: `base`, times `constant` at the
    hyperparameters, over `constant` at their update. The claim's formulas must be those that `formula_for` gives.
    The rule `inside` shows what the rest of the joint contributes to a label's or a seat's weights.
    """

    kinds = (Conditional, Seating, Marginal)
    names: tuple[str, ...]
    proper: AnyRule
    conjugate: AnyRule
    base: Term
    constant: Term = t.ONE
    inside: JointRule[AtAllSizes] | None = None

    def find(self, proof: Proof, model: Fixed) -> AtAllSizes:
        clusters = Clusters(model.given, self.names)
        if any(model.inside(name) != t.ONE for name in model.given.drawn):
            raise Unable("a domain uses a drawn variable")
        model.density(exact=isinstance(self.says, Marginal))
        proof.record(Reduced("Each cluster is an ordinary model, with its items as the observations."))
        pair = about(proof, clusters.pair)
        if premise(self.proper, pair, "prior.normalized").constant is not None:
            raise Unable("the prior's mass is not 1")
        update = the_update(pair, self.conjugate)
        if any(
            clusters.places[name] and name not in (*self.names, *observed_by(pair.spec, update))
            for name in clusters.places
        ):
            raise Unable("the update does not let a known variable change from item to item")
        self._require_predictive(pair, update)
        if self.inside is not None:
            premise(self.inside, about(proof, clusters.others), "derived.weights")
        if self.says != self.formula_for(clusters, update):
            raise Unable("the claim is not spelled as the rule for conjugate clusters spells it")
        return EVERY_SIZE

    def _require_predictive(self, pair: Proof, update: Update) -> None:
        spec: Spec = pair.spec
        prior, likelihood = (spec.laws[role].density for role in ("prior", "likelihood"))
        for term in (self.base, self.constant):
            check_term(spec, term)
        if t.names(self.base) & set(self.names) or not t.names(self.constant) <= set(spec.parameters("prior")):
            raise Unable("the predictive density uses the parameter")

        def setup(reader: Reader) -> Callable[[], None]:
            before, after = UpdateProof(pair, update).one_observation(reader)

            def check() -> None:
                left = before.number(t.mul(prior, likelihood, t.power(self.constant, t.MINUS_ONE)))
                pair.identity(left, before.number(self.base) * after.number(t.div(prior, self.constant)))

            return check

        for layout in covering(
            spec,
            (*(each.name for each in spec.variables), *self.names),
            extra=[*update.values(), self.base, self.constant],
        ):
            pair.lemma("predictive density", layout, setup)

    def formula_for(self, clusters: Clusters, update: Update) -> Claim:
        """The claim, with the formulas that this rule shows."""
        says, own = self.says, self.inside.says if self.inside else None
        if isinstance(says, Marginal) and set(says.without) == set(self.names) and not clusters.items:
            return replace(says, density=p.numbered(t.mul(clusters.others.density, self._of_one(clusters))))
        if t.names(self.base) & set(update):
            raise Unable("the base of the predictive density changes with the update")

        def predictive(item: Term, block: tuple[Term, ...] | None) -> Term:
            before, after = (clusters.after(self.constant, update, block, item, plus) for plus in (None, item))
            return t.mul(clusters.at(self.base, (item,)), t.div(before, after))

        match says, own:
            case Marginal(without), None if set(without) == set(self.names):
                each = t.div(
                    clusters.after(self.constant, update, None), clusters.after(self.constant, update, clusters.blocks)
                )
                bases = p.product(clusters.items, clusters.at(self.base, clusters.items))
                return replace(
                    says, density=p.numbered(t.mul(clusters.others.density, bases, p.product(clusters.blocks, each)))
                )
            case Conditional(name, indices, _, (), False, together), None if {name, *together} == set(self.names):
                posterior = clusters.after(clusters.pair.laws["prior"].density, update, indices)
                return replace(says, density=p.numbered(posterior, indices))
            case Conditional(name, (item,), _, without, True, ()), Conditional() if self._is_label(
                clusters, own, without
            ):
                density = t.mul(own.density, predictive(item, (p.item(name, item),)))
                return replace(own, density=p.numbered(density, [item]), without=without, normalize=True)
            case Seating(_, item, block, _, _, without), Seating() if self._is_label(clusters, own, without):
                old, new = t.mul(own.old, predictive(item, (block,))), t.mul(own.new, predictive(item, None))
                return replace(
                    own, old=p.numbered(old, (item, block)), new=p.numbered(new, (item, block)), without=without
                )
        raise Unable("the rule for conjugate clusters does not speak of this claim")

    def _of_one(self, clusters: Clusters) -> Term:
        if self.constant != t.ONE:
            raise Unable("for one observation, the base is the whole predictive density")
        return clusters.at(self.base)

    def _is_label(self, clusters: Clusters, own: Conditional | Seating, without: tuple[str, ...]) -> bool:
        """Whether the claim is about the items' labels, and integrates out nothing else that the clusters use."""
        is_label = clusters.label == (p.item(own.variable, *clusters.items),) and not getattr(own, "together", ())
        is_apart = not set(own.without) & set(clusters.places)
        return is_label and is_apart and set(without) == {*own.without, *self.names}
