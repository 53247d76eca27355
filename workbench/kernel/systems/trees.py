"""When a law on the splits of a tree is a Dirichlet process."""

from collections.abc import Callable

from workbench.kernel import signs as s
from workbench.kernel.errors import Unable
from workbench.kernel.laws import LawProof, Method
from workbench.kernel.proof import Proof
from workbench.kernel.views import Reader
from workbench.language import terms as t
from workbench.language.spec import Domain, Spec
from workbench.language.terms import Term

CITED = (
    "The cells of a tree have Dirichlet masses exactly when its splits are independent beta variables, and each "
    "node's two weights add up to the weight of the branch that leads to it (Ferguson, 1974)"
)
_SHARE = Domain("real", t.ZERO, t.ONE, True, True)
_BETA = t.formula("x**(a - 1)*(1 - x)**(b - 1)/beta(a, b)")


def split_of(spec: Spec, role: str) -> Term | None:
    """The share that each node gives to its left child, if the law draws just that."""
    split, *others = map(spec.__getitem__, spec.laws[role].drawn)
    fits = spec.system == "Trees" and (split.shape, split.domain, split.start) == ("vector", _SHARE, 1)
    return split.term if fits and not others else None


def beta_splits(proof: Proof, role: str, method: Method) -> None:
    """The splits are independent beta variables with the method's `weights`, so the cited condition is on those."""
    law, split = LawProof(proof, role, {}), split_of(proof.spec, role)
    if split is None or not law.exact or set(method) != {"weights"}:
        raise Unable("the law is no normalized density of one share for each node")
    left, right = weights = [law.of_parameters(weight, first=1) for weight in method["weights"]]
    if any(t.SIZE in t.walk(weight) for weight in weights):
        raise Unable("a weight depends on the size")
    betas = ("prod", t.replace(_BETA, {t.sym("x"): split, t.sym("a"): left, t.sym("b"): right}), t.ONE, t.SIZE)

    def setup(reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)

        def check() -> None:
            for weight in (view.number(term, node) for node in view.places(split[1]) for term in weights):
                weight.require(s.POSITIVE, "a weight is not positive")
            proof.identity(view.number(law.density), view.number(betas))

        return check

    law.proposed += weights
    law.lemma("independent beta splits", setup, weights)
    proof.record("cite", text=CITED)
