"""Set partitions at symbolic size. The next item joins one of the blocks or opens another, so projectivity is

    p(m) = sum over j of p(m with m[j] + 1)  +  p(m, 1).

The method gives `join`, the ratio of the j-th of those terms to p(m), as a formula in i.
"""

from collections.abc import Callable
from functools import partial

from workbench.kernel import signs as s
from workbench.kernel.errors import Unable
from workbench.kernel.laws import LawProof, Method
from workbench.kernel.proof import Proof
from workbench.kernel.scope import Layout
from workbench.kernel.values import Value
from workbench.kernel.views import Declaring, Reader, View
from workbench.language import terms as t
from workbench.language.terms import Term
from workbench.language.validation import check_term


def items(name: str) -> Term:
    return ("sum", ("at", name, t.INDEX), t.ONE, t.SIZE)


def with_last(view: View, name: str, size: Callable[[], Value], tail: int | None = None) -> View:
    """The last block at another size. Blocks have no order, so it stands for any."""
    changed: View = View(view, {name: lambda p: size() if p.key == changed.size.key else view.scalar(name, p)}, tail)
    return changed


def _step(law: LawProof, method: Method) -> None:
    """Without its constant, the density grows by a `factor` that depends on the blocks through their total only."""
    (name,), join, factor = law.drawn, method["join"], t.ONE if law.exact else method["factor"]
    check_term(law.spec, join, first=1)
    bare = law.of_parameters(t.replace(factor, {items(name): t.ONE}))
    if any(part[0] in ("size", "multigamma", "eye", *t.BINDERS) for part in t.walk(bare)):
        raise Unable("the factor depends on the number of blocks")

    def joins(reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)
        joined = with_last(view, name, lambda: view.scalar(name, view.size) + 1)
        return lambda: law.proof.identity(joined.number(law.density), view.number(t.mul(law.density, join), view.size))

    def adds_up(reader: Reader) -> Callable[[], None]:
        view = Declaring(reader, law.parameters + law.drawn, tail=0)
        opened = with_last(view, name, lambda: view.algebra.one, tail=1)

        def check() -> None:
            view.number(factor).require(s.POSITIVE, "the factor is not positive")
            marginal = view.number(t.mul(law.density, ("sum", join, t.ONE, t.SIZE))) + opened.number(law.density)
            law.proof.identity(marginal, view.number(t.mul(law.density, factor)))

        return check

    law.lemma("an item joins a block", joins, join, tail=1)
    law.lemma("the ways to add an item", adds_up, join, factor, tail=1, least=2)


def _has_sign(law: LawProof, name: str, sign: int) -> None:
    def check(view: View) -> None:
        view.number(law.density).require(sign, f"the density is not {name}")
        law.proof.record("sign", value=view.number(law.density))

    law.lemma(name, lambda reader: partial(check, law.everything(reader)))


def prove(proof: Proof, claim: str, method: Method) -> None:
    """A positive density has a constant, as there are finitely many partitions. Mass 1 follows by induction."""
    role, _, property_ = claim.partition(".")
    law = LawProof(proof, role, {})
    law.proposed.append(("at", law.drawn[0], t.ONE))  # so that layouts show one block, and with it that n >= 1

    def one_item(reader: Reader) -> Callable[[], None]:
        view = with_last(Declaring(reader, law.parameters), law.drawn[0], lambda: reader.algebra.one)
        return lambda: law.is_mass(view.number(law.density))

    if not law.exact:
        _has_sign(law, "positive", s.POSITIVE)
    elif property_ == "normalized":
        _has_sign(law, "non-negative", s.NONNEGATIVE)
        proof.lemma("mass", Layout(1), one_item)
    if law.exact or property_ == "projective":
        _step(law, method)
