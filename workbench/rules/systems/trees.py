"""Trees: the step of a law on paths, and when a law on the splits is a Dirichlet process."""

from collections.abc import Callable

from workbench.kernel.claims.laws import LawProof, Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.rules.systems import standard
from workbench.rules.systems.wider import Wider, fresh
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.terms import Term

CITED = (
    "The cells of a tree have Dirichlet masses exactly when its splits are independent beta variables, and each "
    "node's two weights add up to the weight of the branch that leads to it (Ferguson, 1974)"
)
_SHARE = Domain("real", t.ZERO, t.ONE, True, True)
_BETA = t.formula("x**(a - 1)*(1 - x)**(b - 1)/beta(a, b)")


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, (role, _, property_) = proof.spec, claim.partition(".")
    exact = role in spec.laws and not spec.laws[role].normalize
    if property_ == "beta_splits":
        _beta_splits(proof, role, method)
    elif exact and set(method) <= {"by", "order"} and method.get("by", "delete") == "delete":
        _free_of_ancestors(spec, role).prove(proof, claim, method)
    else:
        standard.run(proof, claim, method)


def _free_of_ancestors(spec: Spec, role: str) -> Wider:
    """Whether a path reaches node i is any bit. In truth it depends on earlier nodes only, which a step holds fixed.

    So the identity of one step carries over, if the density has its own constant.
    """
    new = []
    for path in (variable for variable in spec.variables if variable.code == "path"):
        bit = fresh(spec, f"{path.name} reaches", "vector", Domain("integer", t.ZERO, t.ONE))
        new += [bit, Variable(path.name, "vector", Domain("integer", bit.term, t.mul(t.num(2), bit.term)))]
    return Wider(spec, role, "Trees", "Whether a node is reached is left free.", new=new)


def split_of(spec: Spec, role: str) -> Term | None:
    """The share that each node gives to its left child, if the law draws just that."""
    split, *others = map(spec.__getitem__, spec.laws[role].drawn)
    fits = (split.shape, split.domain, split.start) == ("vector", _SHARE, 1)
    return split.term if fits and not others else None


def _beta_splits(proof: Proof, role: str, method: Method) -> None:
    """The splits are independent beta variables with the method's `weights`, so the cited condition is on those."""
    standard.only(method, "weights")
    law, split = LawProof(proof, role, {}), split_of(proof.spec, role)
    if split is None:
        raise Unable("the law is not of one share for each node")
    left, right = weights = [law.of_parameters(weight, first=1) for weight in method["weights"]]
    if any(map(t.uses_size, weights)):
        raise Unable("a weight depends on the size")
    betas = ("prod", t.replace(_BETA, {t.sym("x"): split, t.sym("a"): left, t.sym("b"): right}), t.ONE, t.SIZE)

    def setup(reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)
        other = Declaring(view, law.drawn, law.drawn, tag="other")

        def check() -> None:
            for weight in (view.number(term, node) for node in view.places(split[1]) for term in weights):
                weight.require(s.POSITIVE, "a weight is not positive")
            scale = t.ONE if law.exact else t.div(law.density, betas)
            other.number(scale).require(s.POSITIVE, "the density is not positive")
            proof.identity(view.number(law.density), view.number(betas) * other.number(scale))

        return check

    law.proposed += weights
    law.lemma("independent beta splits", setup, weights)
    proof.record("cite", text=CITED)
