"""The steps for conjugate clusters as a paper gives them: a named predictive law, and the textbook's update."""

from dataclasses import dataclass, replace
from functools import lru_cache

from workbench.kernel.theorems import Theorem
from workbench.prover.joint.conjugate_clusters import by_conjugacy
from workbench.report.document import Block, Formula, Inline, Paragraph, say
from workbench.report.formulas.nodes import DOTS, Display, as_term, equation, listed, name, subscript
from workbench.report.formulas.notation import Notation
from workbench.report.joint.passages import Passage
from workbench.report.joint.plate_notation import PlateNotation
from workbench.report.lessons.evidence import closed_forms
from workbench.report.lessons.setting import in_words
from workbench.report.published.law_names import NamedLaw, named_predictive
from workbench.report.results import update_blocks
from workbench.rules.joint.cluster_priors import ByConjugacy, Clusters
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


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
    return named_predictive(pair, closed_forms(pair).get("predictive"))


def for_the_pair(show: PlateNotation, law: ClusterLaw) -> Notation:
    """The letters of the pair's formulas avoid the joint model's own, and those of the step's indices."""
    others = [show.extent(plate.name) for plate in show.spec.plates] + list(show.free.values())
    return Notation(law.pair, [*(each.name for each in show.spec.variables), *(text for _, text in others)])


def updated_by(show: Notation, members: list[Inline], opening: Paragraph) -> list[Block]:
    """The `opening`, and then the new hyperparameters after the items that `members` describes."""
    observed = [name(each) for each in show.spec.laws["likelihood"].drawn]
    first, last = (listed(*(("sup", each, number) for each in observed)) for number in (t.ONE, show.count))
    words = "{} A prime marks a value after the update on the {} {}, which are written {} here:"
    lead = say(words, list(opening.parts), show.count, members, listed(first, DOTS, last))
    return [lead, *update_blocks(show.spec, show=show)]


def predictive_blocks(show: Notation, law: NamedLaw, density: Display, members: list[Inline]) -> list[Block]:
    words = "The factor {} is the predictive density of an item, given the {}. It is {}."
    return updated_by(show, members, say(words, density, members, in_words(show, law, show.spec.update or {})))


def by_constants(page: PlateNotation, left: Display, law: ClusterLaw) -> list[Block]:
    """A collapsed density, with letters for the prior's constant before and after each cluster's update."""
    clusters, passage = law.clusters, Passage(page)
    (cluster,), letter = clusters.blocks, page.letter("constant", *"CFGW")
    ratio = t.div(as_term(letter), as_term(subscript(("mark", letter, "'"), cluster)))
    bases = p.product(clusters.items, clusters.at(law.base, clusters.items))
    whole = t.mul(clusters.others.density, bases, p.product(clusters.blocks, ratio))
    blocks: list[Block] = [Formula(equation(left, passage.formula(whole))), *passage.definitions()]
    show = page.at(cluster)
    pair, own = for_the_pair(show, law), subscript(("mark", letter, "'"), show(cluster))
    blocks += [say("The constant factor of one cluster's prior is"), Formula(equation(letter, pair.tidy(law.constant)))]
    words = "{} is the same at the new hyperparameters of cluster {}, or is {} if that has no items."
    opening = say(words, own, show(cluster), letter)
    return [*blocks, *updated_by(pair, ["items of that cluster"], opening)]
