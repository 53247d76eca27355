"""What each index system and each form of a law declares about itself. General code consults this, and names none."""

from dataclasses import dataclass, replace
from itertools import chain

from workbench.syntax.spec import Law, Spec, Variable
from workbench.syntax.terms import Term, children, fold, name_of, tag


@dataclass(frozen=True)
class Claim:
    """A claim that the kernel decides from the densities. In a declaration, `{role}` is the family or the prior."""

    id: str
    statement: str = ""  # in words, for the claims that only some models have
    needs: str = ""  # where that claim is refuted, this one is inapplicable
    remark: bool = False  # nothing requires it, so it is reported only where it is proved
    of_the_laws: bool = True  # else no change to a law can mend it


@dataclass(frozen=True)
class SystemKind:
    limit: str = ""  # where a limit is known to live, if that is more than one would think
    index: str = "size {}"  # an index in words, from its name
    coordinates: str = "coordinates"  # what i runs over; "" if there is no i
    step: str = "delete one coordinate"  # each projection is a chain of steps that do this
    letters: str = "ijl"  # for i, in order of preference
    example: int = 8  # an index that is small enough to draw
    least: int = 1  # the smallest index
    sizes: tuple[int, ...] = ()  # two numbers of coordinates that occur, if not every number does
    indexed: bool = True
    merges: bool = False  # whether a projection merges coordinates; else it deletes some
    enumerated: bool = False  # whether witnesses and bounded proofs come from `rules/systems/levels.py`
    claims: tuple[Claim, ...] = ()
    is_tree: bool = False  # whether the coordinates are the nodes of a binary tree, level by level
    groups_items: bool = False  # whether a point is a partition of some items
    lists_places: bool = False  # whether a point gives each item its place, and not each place its item
    counts: str = ""  # what an index is the number of, if not of coordinates
    subject: str = ""  # the heading for its models on a site
    given_on: str = "every size"  # what a model is given on
    projecting: str = ""  # what it is to project, if `step` does not say it well
    last_step: str = "the last coordinate deleted"  # one projection, as in "the model with ..."
    last_coordinate_step: str = ""  # the same, where a proof deletes less than a whole projection does


@dataclass(frozen=True)
class LawForm:
    title: str = "density"
    has_density: bool = True
    transform: bool = False  # whether the formula is the expectation of exp(-dot(argument, drawn))
    claims: tuple[Claim, ...] = ()  # of a model that has such a prior


_COMPOSE = Claim("projectors.compose", "The projectors compose", of_the_laws=False)
_BETA_SPLITS = Claim("{role}.beta_splits", "The splits are independent beta variables", remark=True)
_PREDICTIVE = Claim("update.predictive", "The next observation follows a predictive rule", needs="update.conjugate")
_FIXED_JUMPS = Claim("update.fixed_jumps", "Each atom that was seen has a jump of a known law", remark=True)
_ANY_COVARIANCE = Claim("update.any_covariance", "With any covariance matrix, the prior is conjugate", remark=True)
_BY_OPERATOR = {"gram": (_ANY_COVARIANCE,)}  # the claims of a model with a prior, if a formula has the operator

SYSTEMS = {
    "None": SystemKind(indexed=False, subject="Fixed numbers of parameters"),
    "Partitions": SystemKind(
        "the finitely additive set functions; it is not shown to live on the measures",
        coordinates="blocks",
        step="merge two blocks",
        merges=True,
        subject="Random measures",
        given_on="every partition of a space into finitely many blocks",
        projecting="merge blocks, whose values then add up",
    ),
    "Trees": SystemKind(
        coordinates="nodes",
        step="undo one split",
        example=7,
        claims=(_BETA_SPLITS,),
        is_tree=True,
        subject="Random measures",
        given_on="a binary tree whose nodes are split one after another, level by level",
        projecting="undo the last splits",
        last_step="the last split undone",
    ),
    "Subsets": SystemKind(
        "the full product space; it is not shown to live on continuous or summable paths",
        subject="Random vectors, functions and matrices",
        given_on="every finite set of coordinates",
        projecting="delete some of them",
    ),
    "Prefixes": SystemKind(
        "the full space of sequences; it is not shown to live on bounded or summable ones",
        subject="Sequences",
        given_on="the first coordinates of a sequence, however many",
        projecting="delete the last ones",
    ),
    "SetPartitions": SystemKind(
        coordinates="blocks",
        step="delete one item",
        enumerated=True,
        groups_items=True,
        counts="items",
        subject="Clusterings",
        given_on="the partitions of any number of items into blocks",
        projecting="delete the last items",
        last_step="the last item deleted",
    ),
    "Permutations": SystemKind(
        "the virtual permutations; it is not shown to live on the permutations that move finitely many items",
        coordinates="items",
        step="delete an item from its cycle",
        letters="jil",
        example=5,
        subject="Permutations and rankings",
        given_on="the permutations of any number of items",
        projecting="delete the last items from their cycles",
        last_step="the last item deleted from its cycle",
    ),
    "Rankings": SystemKind(
        coordinates="items",
        step="delete an item from the ranking",
        example=5,
        lists_places=True,
        subject="Permutations and rankings",
        given_on="the rankings of any number of items",
        projecting="delete the last items from the ranking",
        last_step="the last item deleted from the ranking",
    ),
    "Graphs": SystemKind(
        index="{} vertices",
        coordinates="pairs of vertices",
        step="delete one pair",
        example=6,
        least=2,
        sizes=(3, 6),
        enumerated=True,
        counts="vertices",
        subject="Graphs",
        given_on="the graphs on any number of vertices",
        projecting="delete the last vertices",
        last_step="the last vertex deleted",
        last_coordinate_step="the last pair of vertices deleted",
    ),
    "System": SystemKind(
        index="index {}",
        coordinates="",
        enumerated=True,
        claims=(_COMPOSE,),
        given_on="the indices that its file lists, each with its own points",
        projecting="map the points to a coarser index",
        last_step="its points mapped to a coarser index",
    ),
}
FORMS = {
    "levy": LawForm("Lévy density", has_density=False, claims=(_PREDICTIVE, _FIXED_JUMPS)),
    "laplace": LawForm("Laplace transform", has_density=False, transform=True),
}
CODES = {  # what a coded variable stands for
    "path": "a path from the root: 1 where it turns left, 2 where it turns right, 0 elsewhere",
    "pairs": "one for each pair of vertices",
    "vertices": "one for each vertex",
    "blocks": "the sizes of the blocks of a partition",
    "ranking": "a ranking, coded by how many of the earlier items each item is ranked above",
    "point": "the number of a point of the index",
}


def system_of(spec: Spec) -> SystemKind:
    return SYSTEMS[spec.system]


def form_of(law: Law) -> LawForm:
    return FORMS.get(tag(law.density), LawForm())


def formula_of(law: Law) -> tuple[Term, Term | None]:
    """The formula that gives a law, and the variable that is its own argument, if it has one."""
    match law.density:
        case ("levy" | "laplace", formula, argument):
            return formula, argument
    return law.density, None


def has_densities(spec: Spec) -> bool:
    return all(form_of(law).has_density for law in spec.laws.values())


def of_one_atom(spec: Spec) -> Spec:
    """A model with a Levy prior, as that of one atom's jump in each block, with the intensities as its kernel."""
    intensity, jump = children(spec.laws["prior"].density)
    prior = Law((name_of(jump),), fold("prod", intensity), normalize=True)
    return replace(spec, laws={**spec.laws, "prior": prior})


def index_name(spec: Spec, number: int) -> str:
    """An index in words. The indices of a listing are numbered from 1."""
    return system_of(spec).index.format(spec.listing.indices[number - 1] if spec.listing else number)


def meaning_of(variable: Variable) -> str:
    """What the values stand for; "" where they stand for themselves."""
    return (
        "a permutation, coded by its cycles: entry j is the item that j follows among the first j, or j if it is alone"
        if variable.permutation
        else CODES.get(variable.code, "")
    )


def permutes(variable: Variable) -> bool:
    """Whether it is some code of a permutation."""
    return variable.permutation or variable.code == "ranking"


def claims_of(spec: Spec) -> list[Claim]:
    """A model's claims, in the order of a report. Those of the prior are there even if it is still to be derived."""
    roles = ["family"] if "family" in spec.laws else ["likelihood", "prior"]
    found = [Claim(f"{role}.{property_}") for role in roles for property_ in ("normalized", "projective")]
    if "likelihood" in roles:
        found += [Claim("update.conjugate"), Claim("update.projective", needs="update.conjugate")]
        found += form_of(spec.laws["prior"]).claims if "prior" in spec.laws else ()
        found += [claim for operator in _BY_OPERATOR if operator in spec.operators for claim in _BY_OPERATOR[operator]]
    own = [replace(claim, id=claim.id.format(role=roles[-1])) for claim in system_of(spec).claims]
    return [claim for claim in own if not claim.remark] + found + [claim for claim in own if claim.remark]


def statement_of(claim: str) -> str:
    """The words that a system or a form declares for a claim; "" for a claim that every model has."""
    kinds: list[SystemKind | LawForm] = [*SYSTEMS.values(), *FORMS.values()]
    declared = chain(*(kind.claims for kind in kinds), *_BY_OPERATOR.values())
    return next((each.statement for each in declared if each.id.format(role=claim.partition(".")[0]) == claim), "")
