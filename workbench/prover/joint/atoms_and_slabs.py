"""The integral over an entry that has atoms: a share for each atom, and those of the slab between them."""

from dataclasses import replace

from workbench.algebra.like_parts import E
from workbench.kernel.normal_form import signs as s
from workbench.prover.joint.collecting_powers import collected
from workbench.prover.joint.components import by_components
from workbench.prover.joint.factoring import Factor, factors_of, product_of
from workbench.prover.joint.recognising_laws import Recognised
from workbench.prover.joint.tidy_terms import mentions, tidy
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.lemmas import has_sign
from workbench.rules.joint.shares import OWN, AtAtom, Share, Unit
from workbench.syntax import terms as t
from workbench.syntax.point_masses import off_the_atoms
from workbench.syntax.spec import Domain
from workbench.syntax.terms import Term


def law_of_unit(setting: Setting, unit: Unit, factors: list[Factor]) -> Recognised:
    """As `recognised`, for an entry that may have atoms. The name and the parameters are then those of the slab."""
    domain = unit.domain()
    if not domain.atoms:
        return by_components(setting, unit, factors)
    common, kernel = _without_constants(setting, domain, factors)
    weights = {point: tidy(t.replace(kernel, {OWN: point})) for point in domain.points}
    shares: list[Share] = [AtAtom(weight=weight, point=point) for point, weight in weights.items()]
    masses, name, parameters = list(weights.values()), "", None
    if (between := tidy(_on_the_slab(domain, kernel))) != t.ZERO:
        plain = replace(unit.variable, domain=replace(unit.variable.domain, atoms=()))
        slab = by_components(setting, replace(unit, variable=plain), factors_of(between))
        shares, masses, name, parameters = [*shares, *slab.shares], [*masses, slab.mass], slab.name, slab.parameters
    constant = t.add(*masses)
    scaled = tuple(replace(share, weight=t.mul(common, share.weight)) for share in shares)
    return Recognised(scaled, t.mul(common, constant), kernel, constant, name, parameters)


def _on_the_slab(domain: Domain, term: Term) -> Term:
    """The term as it reads almost everywhere between the atoms."""
    equations = [part for part in t.walk(term) if t.tag(part) == "eq" and OWN in t.children(part)]
    return off_the_atoms(OWN, domain, t.replace(term, dict.fromkeys(equations, t.ZERO)))


def _without_constants(setting: Setting, domain: Domain, factors: list[Factor]) -> tuple[Term, Term]:
    """What the atoms and the slab have in common, and the rest. A likelihood's squares are multiplied out for that."""
    own = [each for each in factors if each.base != E or _on_the_slab(domain, each.term) != each.term]
    form = collected(setting.spec, [factor for factor in factors if factor not in own])
    free = [factor for factor in own if not mentions(factor.term, OWN)]
    branching = [factor for factor in own if _on_the_slab(domain, factor.term) != factor.term]
    smooth = product_of(factor for factor in own if factor not in (*free, *branching))
    scale, choice = _as_one_choice(setting, domain, product_of(branching))
    return t.mul(form.constant, product_of(free), scale), tidy(t.mul(choice, smooth, form.shape, *form.others))


def _as_one_choice(setting: Setting, domain: Domain, term: Term) -> tuple[Term, Term]:
    """A term as a factor times one branch for each atom. The factor cancels the gamma functions of an urn's counts."""
    counted = t.mul(*(part for part in t.factors(term) if t.contains(part, "gamma") and t.contains(part, "sum_over")))
    scale = tidy(t.replace(counted, {OWN: domain.points[0]}))
    scale = scale if has_sign(setting, scale, s.POSITIVE) else t.ONE
    choice = tidy(t.div(_on_the_slab(domain, term), scale))
    for point in reversed(domain.points):
        choice = t.if_else(t.eq(OWN, point), tidy(t.div(t.replace(term, {OWN: point}), scale)), choice)
    return scale, choice
