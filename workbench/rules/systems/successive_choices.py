"""Rankings that are drawn from the top, each place by one choice among the items that are left (Luce, 1959)."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.projection import projected
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, Result, Rule, about, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.syntax import terms as t
from workbench.syntax.extensions import in_one_coordinate, uses
from workbench.syntax.operators import of_kind
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

_OF_OTHER_ITEMS = ("i", "size", "at", "multigamma", *of_kind("fold", "matrix", "extension"), "matrix")
_NO_CHOICES = "the density is no product of one choice for each place, among the items from that place on"


def _choice(density: Term) -> Term:
    """The factor of one place, as the chance that item i is chosen when the coordinates are the items that are left."""
    match density:
        case ("mul", *factors):
            return t.mul(*map(_choice, factors))
        case ("pow", base, ("num", _, 1) as whole):
            return ("pow", _choice(base), whole)
        case ("prod", ("if", ("ge", stop, t.INDEX), body, t.ONE), t.ONE, t.SIZE) if stop == t.sub(t.SIZE, t.ONE):
            return t.if_else(t.gt(t.SIZE, t.ONE), _among_those_left(body), t.ONE)  # the last place has no factor
        case ("prod", body, t.ONE, t.SIZE):
            is_symmetric = in_one_coordinate(body) and not (t.uses_positions(body) or t.uses_size(body))
            return body if is_symmetric else _among_those_left(body)  # a product over the items is one over the places
    raise Unable(_NO_CHOICES)


def _among_those_left(term: Term) -> Term:
    match term:
        case ("at", name, ("ranked", _, t.INDEX)):
            return t.at(name)
        case ("sum" | "prod" as fold, body, t.INDEX, t.SIZE) if not t.contains(body, "sum", "prod"):
            return t.fold(fold, _among_those_left(body))
    if t.tag(term) in _OF_OTHER_ITEMS:
        raise Unable(_NO_CHOICES)
    return t.rebuild(term, _among_those_left)


def _on_subsets(spec: Spec, role: str, chance: Term) -> Spec:
    """The parameters alone, for any set of items. It is valid only if nothing in it depends on their order."""
    (ranking,) = spec.laws[role].drawn
    variables = tuple(map(spec.__getitem__, spec.closure(spec.parameters(role))))
    ends = [end for variable in variables for end in variable.domain.terms]
    if any(v.domain.total or v.shape == "matrix" for v in variables) or any(map(t.uses_size, ends)):
        raise Unable("the parameters of some of the items may not lie in the domains")
    if ranking in t.names(chance) or any(variable.code for variable in variables):  # such as a second ranking
        raise Unable(_NO_CHOICES)
    unused = Variable(ranking, "scalar", Domain("integer", t.ZERO, t.ZERO))
    subsets = Spec("Subsets", (*variables, unused), {"family": Law((ranking,), t.fold("sum", chance))})
    validate(subsets)
    return subsets


@dataclass(frozen=True, kw_only=True)
class SuccessiveChoices(Rule[AtAllSizes]):
    """A ranking that is drawn place by place has mass 1 if, among any items, the chances of being chosen add up to 1.

    It is projective if, besides, a further item changes no other's chance of being chosen first among the old items:
    either that one is chosen at once, or the further item is and then that one. By induction on the number of items,
    the sum over the further item's places is then the density without it.
    """

    claims = (*NORMALIZED, *PROJECTIVE)

    def reads(self, spec: Spec, claim: str) -> bool:
        law = spec.laws[role_of(claim)]
        return uses(spec, "ranked") and not law.normalize and [spec[name].code for name in law.drawn] == ["ranking"]

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        role = role_of(claim)
        chance = _choice(proof.spec.laws[role].density)
        proof.record(Reduced("Each place is filled by one choice among the items that are left."))
        law = LawProof(about(proof, _on_subsets(proof.spec, role, chance)), "family")

        def is_a_choice(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, law.parameters)

            def check() -> None:
                view.number(chance, view.size).require(s.NONNEGATIVE, "a chance may be negative")
                law.is_mass(view.number(law.density))

            return check

        def ignores_a_further_item(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, law.parameters)
            fewer = projected(view, "delete")

            def check() -> None:
                further, own = view.number(chance, view.size), view.number(chance, fewer.size)
                without = fewer.number(chance, fewer.size)
                law.proof.identity(own + further * without, without)

            return check

        law.lemma("the chances of one choice", is_a_choice, tail=1)
        if claim in PROJECTIVE:
            law.lemma("a further item", ignores_a_further_item, tail=2, least=2)
        return Result(Statement(proof.spec, claim), EVERY_SIZE)
