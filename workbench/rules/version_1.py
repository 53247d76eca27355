"""Certificates of format version 1, which held the prover's choices as one dictionary.

This only says which rule they stand for. It is not trusted: that rule is then checked like any other.
"""

from collections.abc import Callable, Mapping
from typing import Any

from workbench.kernel.claims import law_witnesses, masses, update_witnesses, updates
from workbench.kernel.inference import NORMALIZED, AnyRule, role_of
from workbench.rules.limits import (
    charges,
    commuting,
    continuity,
    criteria,
    masking,
    members,
    merges,
    sequences,
    sufficiency,
)
from workbench.rules.limits import projected_posteriors as posteriors
from workbench.rules.rare import changes_of_variables, hulls, instances, radial, tails
from workbench.rules.systems import (
    grams,
    index_by_index,
    intensities,
    laplace,
    listings,
    pairs,
    rankings,
    seating,
    splits,
    thinning,
    wider,
)
from workbench.rules.systems.jumps import has_form
from workbench.rules.systems.levels import is_enumerated
from workbench.syntax import terms as t
from workbench.syntax.extensions import uses
from workbench.syntax.kinds import has_densities, system_of
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.statements import Component, Diagram, Map, Pullback, Space, UpToSize
from workbench.syntax.terms import Term

Method = Mapping[str, Any]
_OF_THE_LIMIT = ("diagram", "projectors", "statistic", "posterior", "censored", "pullback")


def rule_of(spec: Spec, claim: str, method: Method) -> AnyRule:
    """The rule that version 1 chose by the model and by the keys of the method."""
    role, is_witness = role_of(claim), "kind" in method
    if claim == "projectors.compose" and spec.listing:
        return listings.ProjectorsClash() if is_witness else listings.ListedProjectorsCompose()
    if not has_densities(spec) and role in ("family", "prior", "update"):
        return _without_a_density(spec, claim, method)
    by_levels = method.get("kind") == "odds" if role in _OF_THE_LIMIT else method.keys() & {"kind", "up_to", "levels"}
    if by_levels and is_enumerated(spec):
        return _index_by_index(claim, method)
    if uses(spec, "gram") and is_witness:
        conjugate = rule_of(spec, "update.conjugate", method["conjugate"]) if "conjugate" in method else None
        inside = _plain(spec, claim, _without(method, "conjugate"))
        return grams.EntryByEntry(size=method["size"], inside=inside, conjugate=conjugate)
    if spec.system == "Graphs" and role in _OF_THE_LIMIT:
        return pairs.PairsAsCoordinates(inside=_plain(spec, claim, method))
    if claim.endswith(".beta_splits"):
        return splits.BetaSplits(weights=method["weights"])
    return _for_every_size(spec, claim, method)


def _for_every_size(spec: Spec, claim: str, method: Method) -> AnyRule:
    role = role_of(claim)

    def widened(kind: Callable[..., AnyRule], model: wider.Wider, own: Method = method, **more: object) -> AnyRule:
        inside = _plain(model.spec, model.claim(claim), _rewritten(own, model.term))
        constant = own.get("constant") if claim in NORMALIZED else None
        return kind(inside=inside, constant=constant, update=own.get("update") if spec.update is None else None, **more)

    if claim == "update.any_covariance":
        return grams.AnyMatrix(inside=_plain(spec, "update.conjugate", method))
    if uses(spec, "gram"):
        return widened(grams.AnyMatrix, grams.with_any_matrices(spec, role))
    if uses(spec, "inversions", "cycles") and wider.parts(spec, role, "inversions", "cycles"):
        return widened(rankings.InTheOtherCode, rankings.recoded(spec, role))
    if spec.system == "Graphs":
        vertices, of_pairs = pairs.in_two_stages(spec, role)
        if of_pairs is None and vertices is not None:
            return widened(pairs.VerticesAlone, vertices, method["vertices"])
        first = vertices and _plain(vertices.spec, vertices.claim(claim), method["vertices"])
        return widened(pairs.PairByPair, of_pairs or pairs.of_pairs(spec, role), vertices=first)
    if spec.system == "SetPartitions" and role == "update":
        law, mass = spec.laws["likelihood"], method.get("mass")
        density = t.div(law.density, mass["constant"]) if mass else law.density
        model = seating.by_counts(spec, density)
        return widened(seating.NumberOfBlocks, model, _without(method, "mass"), mass=mass and seating.Seating(**mass))
    if spec.system == "SetPartitions":
        is_of_blocks = seating.draws_blocks(spec, role)
        return (
            seating.Seating(**method)
            if is_of_blocks
            else widened(seating.AnyNumberOfItems, seating.by_items(spec, role))
        )
    if spec.listing:
        return widened(listings.SameAtEveryIndex, listings.prior_alone(spec))
    rule = _plain(spec, claim, method)
    if spec.system == "Trees" and role in spec.laws and not spec.laws[role].normalize and splits.is_one_step(rule):
        return splits.FreeOfAncestors(inside=rule)
    return rule


def _without(method: Method, *keys: str) -> Method:
    return {key: item for key, item in method.items() if key not in keys}


def _only(method: Method, *keys: str) -> dict[str, Any]:
    return {key: method[key] for key in keys if key in method}


def _sizes(method: Method) -> dict[str, Any]:
    return {"sizes": UpToSize(method["up_to"])} if "up_to" in method else {}


def _rewritten(method: Method, term: Callable[[Term], Term]) -> Method:
    """Version 1 kept constants and updates in the given model's terms, and all else in the wider model's."""
    changed = {key: _rewritten(method[key], term) for key in ("mass", "prior", "conjugate") if key in method}
    if "constant" in method:
        changed["constant"] = term(method["constant"])  # type: ignore[assignment]
    if "update" in method:
        changed["update"] = {name: term(rule) for name, rule in method["update"].items()}
    return {**method, **changed}


def _plain(spec: Spec, claim: str, method: Method) -> AnyRule:
    """For densities on plain coordinates."""
    if role_of(claim) in _OF_THE_LIMIT:
        return _of_the_limit(spec, claim, method)
    if "kind" in method:
        return _witness(spec, method)
    if claim in NORMALIZED:
        return _mass(spec, method)
    if claim == "update.conjugate":
        return _conjugate(spec, method)
    if claim == "update.projective":
        own = _only(method, "update", "up_to")
        conjugate = _conjugate(spec, {**method["conjugate"], **own}) if spec.update is None else None
        return updates.UpdateCommutes(update=method["update"], conjugate=conjugate, **_sizes(method))
    return _projective(spec, method)


def _projective(spec: Spec, method: Method) -> AnyRule:
    return masses.Projective(
        **_its_mass(spec, method), **_only(method, "constant", "factor", "order"), **_sizes(method)
    )


def _its_mass(spec: Spec, method: Method) -> dict[str, Any]:
    return {"mass": _mass(spec, method["mass"])} if "mass" in method else {}


def _mass(spec: Spec, method: Method) -> masses.MassRule:
    own = _only(method, "constant")
    match method.get("by"):
        case "hull":
            choices = _only(method, "order", "statistics", "path", "centre", "weight", "excess")
            return hulls.InsideTheHull(likelihood=_mass(spec, method["likelihood"]), **choices, **own)
        case _ if "up_to" in method or not system_of(spec).indexed:
            return masses.WholeMass(**_only(method, "order"), **_sizes(method), **own)
        case "product":
            return masses.Product(**_only(method, "outside", "each", "order"), **own)
        case "reference":
            variables = tuple(Variable(**{**v, "domain": Domain(**v["domain"])}) for v in method["variables"])
            choices = _only(method, "reference", "arguments", "bound")
            return instances.Instance(variables=variables, mass=_mass(spec, method["proof"]), **choices, **own)
        case "one sum":
            return radial.OneSum(**_only(method, "each", "summand", "profile", "power"), **own)
        case "transform" if "form" in method:
            choices = _only(method, "form", "matrix", "centre")
            return changes_of_variables.Whitened(mass=_mass(spec, method["proof"]), **choices, **own)
        case "transform":
            return changes_of_variables.Reversed(mass=_mass(spec, method["proof"]), **own)
        case "counting":
            return masses.FiniteSupport(**_only(method, "corner"), **own)
    return masses.Induction(step=method["by"], **_only(method, "order", "factor", "changes"), **own)


def _conjugate(spec: Spec, method: Method) -> updates.Conjugate:
    bound = _only(method, "up_to")
    premises: dict[str, Any] = {
        key: _mass(spec, {**method[key], **bound}) for key in ("mass", "prior") if key in method
    }
    hints = [hulls.Jensen(**advice) for advice in method.get("jensen", ())]
    squares = [updates.Respelled(formula=formula) for formula in method.get("squares", ())]
    return updates.Conjugate(update=method["update"], hints=(*hints, *squares), **premises, **_sizes(method))


def _witness(spec: Spec, method: Method) -> Any:
    kinds: dict[str, tuple[Callable[..., AnyRule], str]] = {
        "negative": (law_witnesses.NegativeDensity, "order"),
        "mass": (law_witnesses.WrongMass, "order"),
        "mass ratio": (law_witnesses.MassChanges, "order"),
        "marginal": (law_witnesses.WrongMarginal, "order"),
        "ratio": (update_witnesses.WrongRatio, "observations repeat"),
        "domain": (update_witnesses.LeavesDomain, "observations repeat variable"),
        "no support": (update_witnesses.NoSupport, "observations"),
        "no update": (update_witnesses.SeparatingSum, "observations weights power"),
        "no member": (tails.NoMember, "observations paths"),
        "square": (update_witnesses.OrderMatters, "observations variable place"),
    }
    kind, keys = kinds[method["kind"]]
    premise = {"conjugate": _conjugate(spec, method["conjugate"])} if "conjugate" in method else {}
    return kind(**_only(method, "size", "point", *keys.split()), **premise)


def _of_the_limit(spec: Spec, claim: str, method: Method) -> AnyRule:
    is_witness, place = "kind" in method, _only(method, "size", "point", "steps")
    match claim:
        case "diagram.commutes":
            spaces = {name: Space(**space) for name, space in method["spaces"].items()}
            diagram = Diagram(spaces, tuple(Map(**arrow) for arrow in method["maps"]))
            if is_witness:
                return commuting.PathsDiffer(diagram=diagram, **place, **_only(method, "pair", "variable"))
            return commuting.PathsAgree(diagram=diagram)
        case "projectors.compose" if is_witness:
            lacks = merges.PROPERTIES[method["pair"]]
            return merges.MergeDependsOnOrder(point=method["point"], variable=method["variable"], lacks=lacks)
        case "projectors.compose":
            return merges.MergesInAnyOrder()
        case "posterior.commutes" if is_witness:
            return posteriors.DifferentOdds(**place, **_its_mass(spec, method))
        case "posterior.commutes" if method["by"] == "independence":
            return posteriors.IndependentStep(**_its_mass(spec, method))
        case "posterior.commutes":
            kind = posteriors.SameHyperparameters if method["by"] == "update" else posteriors.SameLaw
            return kind(prior=_projective(spec, method["prior"]), conjugate=_conjugate(spec, method["conjugate"]))
        case "censored.conjugate":
            return masking.LeavesTheFamily(test=_witness(spec, method), **_its_mass(spec, method))
        case "censored.projective":
            return masking.UnseenIsDeleted(mask=method["mask"], conjugate=_conjugate(spec, method["conjugate"]))
        case "pullback.criterion":
            return _criterion(method)
    statistic = tuple(Component(**component) for component in method["statistic"])
    if claim == "statistic.sufficient":
        return sufficiency.Factorisation(statistic=statistic)
    if is_witness:
        return sufficiency.StatisticForgets(statistic=statistic, **place, **_only(method, "component", "entry"))
    if "inverses" in method:
        return sufficiency.StatisticInverts(statistic=statistic, inverses=method["inverses"])
    return sufficiency.StatisticMerges(statistic=statistic, merges=method["merges"])


def _criterion(method: Method) -> AnyRule:
    own: dict[str, Any] = {"pullback": Pullback(**_only(method, "space", "of", "values", "ends", "closed"))}
    own |= _only(method, "point")
    if method.get("kind") == "improper":
        return criteria.Improper(size=max(1, method["size"]), **own)
    form: Any
    if "gaussian" in method:
        form = members.Gaussian(**method["gaussian"])
    elif "dirichlet" in method:
        form = members.Dirichlet(scale=method["dirichlet"])
    else:
        form = members.Independent(factors=method["factors"])
    is_witness = "kind" in method
    if method["space"] == "continuous":
        kind = continuity.JumpsInMeanSquare if is_witness else continuity.HolderContinuous
        return kind(form=form, **_only(method, "time", "step"), **own)
    if method["space"] == "countably additive":
        return (charges.BaseLosesMass if is_witness else charges.BaseKeepsItsMass)(
            form=form, cuts=method["cuts"], **own
        )
    test = sequences.SeriesTest(form=form, begin=method.get("from", 0), compare=method.get("compare"))
    return (sequences.SeriesDiverges if is_witness else sequences.SeriesConverge)(
        test=test, **_only(method, "series"), **own
    )


def _index_by_index(claim: str, method: Method) -> AnyRule:
    one_index = Spec("None", (), {})
    conjugate = tuple(_conjugate(one_index, own) for own in method.get("levels", ()))
    if "kind" not in method:
        return index_by_index.IndexByIndex(last=method.get("up_to"), conjugate=conjugate)
    if claim == "update.conjugate":
        inside = _witness(one_index, {**method["witness"], "kind": method["kind"]})
        return index_by_index.NotConjugateAtIndex(size=method["size"], inside=inside)
    own = {"point": method["values"], **_only(method, "size", "coarse", "at")}
    if method["kind"] == "square":
        return index_by_index.SquareAtIndex(conjugate=conjugate, **own)
    kinds: dict[str, Callable[..., AnyRule]] = {
        "negative": index_by_index.NegativeAtIndex,
        "mass": index_by_index.MassAtIndex,
        "marginal": index_by_index.MarginalAtIndex,
        "odds": index_by_index.OddsAtIndex,
    }
    return kinds[method["kind"]](**own)


def _without_a_density(spec: Spec, claim: str, method: Method) -> AnyRule:
    role, kind = role_of(claim), method.get("kind")
    if role == "update" and kind is None:
        return thinning.Thinning(update=method["update"], summed=bool(method.get("summed")))
    if role == "update" and "point" in method:
        return thinning.OneAtom(inside=_witness(spec, method))
    if role == "update":
        return thinning.WrongThinning(point=method["values"], **_only(method, "size", "observations"))
    is_levy = has_form(spec, role, "levy")
    if kind is not None:
        own = intensities.WITNESSES if is_levy else laplace.WITNESSES
        return {rule.kind: rule for rule in own}[kind](size=method["size"], point=method["values"])
    if claim not in NORMALIZED:
        return intensities.IntensitiesAdd() if is_levy else laplace.TransformsAgree()
    if is_levy:
        return intensities.SmallJumpsAddUp()
    inner, outer = (tuple(laplace.Subordinator(**layer) for layer in method[key]) for key in ("inner", "outer"))
    return laplace.Subordination(inner=inner, outer=outer)
