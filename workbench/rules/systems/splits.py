"""Trees: the step of a law on paths, and when a law on the splits is a Dirichlet process."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import Induction, Projective
from workbench.kernel.failures import Unable
from workbench.kernel.inference import (
    NORMALIZED,
    PROJECTIVE,
    AnyRule,
    Result,
    Rule,
    role_of,
)
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Cited
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.rules.systems.wider import Widened, Wider, added
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.statements import (
    EVERY_SIZE,
    AtAllSizes,
    Statement,
)
from workbench.syntax.terms import Term

CITED = (
    "The cells of a tree have Dirichlet masses exactly when its splits are independent beta variables, and each "
    "node's two weights add up to the weight of the branch that leads to it (Ferguson, 1974)"
)
_SHARE = Domain("real", t.ZERO, t.ONE, True, True)
_BETA = t.formula("x**(a - 1)*(1 - x)**(b - 1)/beta(a, b)")


def free_of_ancestors(spec: Spec, role: str) -> Wider:
    """The wider model, in which whether a path reaches node i is any bit."""
    new = []
    for path in (variable for variable in spec.variables if variable.code == "path"):
        bit = added(spec, f"{path.name} reaches", "vector", Domain("integer", t.ZERO, t.ONE))
        new += [bit, Variable(path.name, "vector", Domain("integer", bit.term, t.mul(t.num(2), bit.term)))]
    return Wider(spec, role, "Trees", "Whether a node is reached is left free.", new=new)


def split_of(spec: Spec, role: str) -> Term | None:
    """The share that each node gives to its left child, if the law draws just that."""
    split, *others = map(spec.__getitem__, spec.laws[role].drawn)
    fits = (split.shape, split.domain, split.start) == ("vector", _SHARE, 1)
    return split.term if fits and not others else None


def is_one_step(rule: AnyRule) -> bool:
    """Whether a rule uses nothing of a law but its first node, and the step that deletes its last."""
    plain = (Induction(step="delete"), Projective())
    return isinstance(rule, Induction | Projective) and replace(rule, order=()) in plain


@dataclass(frozen=True, kw_only=True)
class FreeOfAncestors(Widened):
    """The identity of one step holds on a tree if it does whether or not a path reaches each node.

    In truth that depends on earlier nodes only, which a step holds fixed. The density must have its own constant.
    """

    claims = (*NORMALIZED, *PROJECTIVE)

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.system == "Trees" and not spec.laws[role_of(claim)].normalize

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        if not is_one_step(self.inside):
            raise Unable("only the identity of one step carries over")
        return self.in_wider(proof, claim, free_of_ancestors(proof.spec, role_of(claim)))


@dataclass(frozen=True, kw_only=True)
class BetaSplits(Rule[AtAllSizes]):
    """The splits are independent beta variables if the density is their product, at positive `weights`.

    Ferguson's condition for a Dirichlet process, which is cited, is then one on those weights.
    """

    claims = ("family.beta_splits", "prior.beta_splits")
    weights: tuple[Term, Term]

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.system == "Trees"

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        role = role_of(claim)
        law, split = LawProof(proof, role, proposed=self.weights), split_of(proof.spec, role)
        if split is None:
            raise Unable("the law is not of one share for each node")
        left, right = weights = [law.of_parameters(weight, first=1) for weight in self.weights]
        if any(map(t.uses_size, weights)):
            raise Unable("a weight depends on the size")
        betas = t.fold("prod", t.replace(_BETA, {t.sym("x"): split, t.sym("a"): left, t.sym("b"): right}))

        def setup(reader: Reader) -> Callable[[], None]:
            view = law.everything(reader)
            other = Declaring(view, law.drawn, law.drawn, tag="other")

            def check() -> None:
                for weight in (view.number(term, node) for node in view.places(t.name_of(split)) for term in weights):
                    weight.require(s.POSITIVE, "a weight is not positive")
                scale = t.ONE if law.exact else t.div(law.density, betas)
                other.number(scale).require(s.POSITIVE, "the density is not positive")
                proof.identity(view.number(law.density), view.number(betas) * other.number(scale))

            return check

        law.lemma("independent beta splits", setup, weights)
        proof.record(Cited(CITED))
        return Result(Statement(proof.spec, claim, weights=self.weights), EVERY_SIZE)
