"""The steps for conjugate clusters as a paper gives them: a named predictive law, and the textbook's update."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

from workbench.kernel.theorems import Theorem
from workbench.prover.joint.conjugate_clusters import by_conjugacy
from workbench.prover.search import Prover
from workbench.report.document import Block, Fold, Formula, Inline, Paragraph, say, series
from workbench.report.formulas.nodes import DOTS, Display, as_term, call, equation, listed, name, rel, subscript
from workbench.report.formulas.notation import Notation
from workbench.report.joint.passages import Passage, names
from workbench.report.joint.plate_notation import PlateNotation
from workbench.report.joint.sampler_steps import conditional, seat_weights, step_blocks
from workbench.report.lessons.evidence import closed_forms
from workbench.report.lessons.setting import in_words
from workbench.report.published.law_names import NamedLaw, named_predictive
from workbench.report.results import update_blocks
from workbench.rules.joint.cluster_priors import ByConjugacy, Clusters
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim, Conditional, Seating
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import EntryStep, Step


@dataclass(frozen=True)
class ClusterLaw:
    """What a theorem says by way of a conjugate pair. A step's weights are those of `labels`, times a predictive."""

    clusters: Clusters
    pair: Spec  # of one cluster's prior and one item, with the proved update
    labels: Claim | None  # the conditional of a label or a seat, without the clusters
    base: Term  # the likelihood's factor that is free of the cluster's parameters
    constant: Term  # and the prior's

    @property
    def predictive(self) -> NamedLaw | None:
        """Its name, if the kernel shows it."""
        return _predictive(self.pair)


def cluster_law(theorem: Theorem | None) -> ClusterLaw | None:
    """None unless it was proved through a conjugate pair, in which all items share the known variables."""
    rule, spec = (theorem.rule, theorem.spec) if theorem else (None, None)
    if not isinstance(rule, ByConjugacy) or not isinstance(spec, JointSpec):
        return None
    clusters = Clusters(spec, rule.names)
    if any(clusters.places[each] for each in clusters.pair.known):
        return None
    pair = replace(clusters.pair, update=dict(by_conjugacy(clusters, rule.says)[1]))
    return ClusterLaw(clusters, pair, rule.inside.says if rule.inside else None, rule.base, rule.constant)


@lru_cache(maxsize=16)
def _predictive(pair: Spec) -> NamedLaw | None:
    """Unless the likelihood has mass 1, the weights are not the named density, but only in proportion to it."""
    if Prover(pair).prove("likelihood.normalized") is None:
        return None
    return named_predictive(pair, closed_forms(pair).get("predictive"))


def published_step(notation: PlateNotation, step: Step, law: ClusterLaw) -> tuple[list[Block], list[Block]]:
    """The result in the form that papers give, if it has one, and its derivation."""
    result, derivation = step_blocks(notation, step)
    if isinstance(step, EntryStep) and law.labels is None:
        return _conjugate(notation, step, law), derivation
    if not (predictive := law.predictive):
        return result, derivation
    written_out = Fold(say("The weights written out"), result, algebra=True)
    ratio = say(
        "The predictive density is the ratio of a cluster's integral with the item to that without it. The prior is "
        "conjugate, so each integral is the prior's normalizing constant at updated hyperparameters, up to a factor "
        "from the data alone."
    )
    return _by_predictives(notation, step, law, predictive), [written_out, *derivation, ratio]


def _conjugate(notation: PlateNotation, step: EntryStep, law: ClusterLaw) -> list[Block]:
    passage = Passage(notation, *step.indices)
    entries = series([passage.show.entry(each, step.indices) for each in (step.variable, *step.together)])
    each: list[Inline] = [",", *passage.for_each()] if step.indices else []
    members: list[Inline] = ["items of cluster ", passage.show(step.indices[0])] if step.indices else ["items"]
    words = "Given the rest{}, the law of {} is the prior with new hyperparameters, or the old if there are no items."
    return _updated_by(_for_the_pair(passage.show, law), members, say(words, each, entries))


def _by_predictives(notation: PlateNotation, step: Step, law: ClusterLaw, predictive: NamedLaw) -> list[Block]:
    """Each weight as that of the labels alone, times the item's predictive density in that cluster."""
    labels, letter = law.labels, notation.letter("predictive", *"qgfh")
    indices = (labels.item, labels.block) if isinstance(labels, Seating) else cast("Conditional", labels).indices
    passage = Passage(notation, *indices, apart=indices[0] if isinstance(labels, Seating) else None)
    show, item = passage.show, indices[0]
    value = [show.entry(each, (item,)) for each in law.pair.laws["likelihood"].drawn]
    cluster = show(indices[1] if isinstance(labels, Seating) else p.item(step.variable, item))
    old, new = (subscript(letter, each) for each in (cluster, t.ZERO))
    if isinstance(labels, Seating):
        joins, opens = (t.mul(own, as_term(call(q, *value))) for own, q in ((labels.old, old), (labels.new, new)))
        blocks = seat_weights(passage, joins, opens)
        empty = say("In {}, and so for a new block, the hyperparameters are the prior's own.", new)
    else:
        weight = t.mul(cast("Conditional", labels).density, as_term(call(old, *value)))
        blocks = [say("For each {}, the label has the probabilities", show.ranging(item))]
        blocks += [Formula(rel(conditional(show, (step.variable,), indices), "prop", show(weight)))]
        blocks += passage.definitions()
        empty = say("In a cluster with no other item, the hyperparameters are the prior's own.")
    members: list[Inline] = [f"other items of {'block' if isinstance(labels, Seating) else 'cluster'} ", cluster]
    meaning = _predictive_blocks(_for_the_pair(show, law), predictive, old, members)
    return [say("Integrate {} out.", names(step.without)), *blocks, *meaning, empty]


def _for_the_pair(show: PlateNotation, law: ClusterLaw) -> Notation:
    """The letters of the pair's formulas avoid the joint model's own, and those of the step's indices."""
    others = [show.extent(plate.name) for plate in show.spec.plates] + list(show.free.values())
    return Notation(law.pair, [*(each.name for each in show.spec.variables), *(text for _, text in others)])


def _updated_by(show: Notation, members: list[Inline], opening: Paragraph) -> list[Block]:
    """The `opening`, and then the new hyperparameters after the items that `members` describes."""
    observed = [name(each) for each in show.spec.laws["likelihood"].drawn]
    first, last = (listed(*(("sup", each, number) for each in observed)) for number in (t.ONE, show.count))
    words = "{} A prime marks a value after the update on the {} {}, which are written {} here:"
    lead = say(words, list(opening.parts), show.count, members, listed(first, DOTS, last))
    return [lead, *update_blocks(show.spec, show=show)]


def _predictive_blocks(show: Notation, law: NamedLaw, density: Display, members: list[Inline]) -> list[Block]:
    words = "The factor {} is the predictive density of an item, given the {}. It is {}."
    return _updated_by(show, members, say(words, density, members, in_words(show, law, show.spec.update or {})))


def by_constants(page: PlateNotation, left: Display, law: ClusterLaw) -> list[Block]:
    """A collapsed density, with letters for the prior's constant before and after each cluster's update."""
    clusters, passage = law.clusters, Passage(page)
    (cluster,), letter = clusters.blocks, page.letter("constant", *"CFGW")
    ratio = t.div(as_term(letter), as_term(subscript(("mark", letter, "'"), cluster)))
    bases = p.product(clusters.items, clusters.at(law.base, clusters.items))
    whole = t.mul(clusters.others.density, bases, p.product(clusters.blocks, ratio))
    blocks: list[Block] = [Formula(equation(left, passage.formula(whole))), *passage.definitions()]
    show = page.at(cluster)
    pair, own = _for_the_pair(show, law), subscript(("mark", letter, "'"), show(cluster))
    blocks += [say("The constant factor of one cluster's prior is"), Formula(equation(letter, pair.tidy(law.constant)))]
    words = "{} is the same at the new hyperparameters of cluster {}, or is {} if that has no items."
    opening = say(words, own, show(cluster), letter)
    return [*blocks, *_updated_by(pair, ["items of that cluster"], opening)]
