"""What the criteria for a pullback share, and the witness that a stated member has no limit at all.

The rules take it that the laws are normalized and projective, and a report lists that as a hypothesis. Each criterion
is necessary too, wherever it has a witness.
"""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.kernel.claims.projection import Fibre
from workbench.kernel.claims.witnesses import AtAPoint, at_witness
from workbench.kernel.failures import Divergent, Unable
from workbench.kernel.inference import Result
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Infinite
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.criterion_steps import Covariance
from workbench.rules.limits.definiteness import Covariances
from workbench.rules.limits.hypotheses import Check, is_local, local
from workbench.rules.limits.members import Member
from workbench.syntax import terms as t
from workbench.syntax.statements import Pullback, Statement, Subspace, Witness
from workbench.syntax.terms import Term

CLAIMS = ("pullback.criterion",)
TAIL = 3  # where a variable that tends to infinity begins, at the earliest
W = t.sym("w")  # tends to infinity
_SEQUENCES = ("Subsets", "Prefixes", "Permutations")
_SYSTEMS: dict[Subspace, tuple[str, ...]] = {
    "square-summable": _SEQUENCES,
    "finitely many": _SEQUENCES,
    "continuous": ("Subsets",),
    "countably additive": ("Partitions",),
}


class Criterion:
    """The lemmas about a pullback onto one of these `spaces`, for every value of its free scalars or at a witness's."""

    def __init__(self, proof: Proof, pullback: Pullback, *spaces: Subspace) -> None:
        self.proof, self.spec, self.pullback = proof, proof.spec, pullback
        self.member = Member(proof.spec, pullback)
        self.statement = Statement(proof.spec, CLAIMS[0], pullback=pullback)
        if pullback.space not in spaces:
            raise Unable("this criterion is for another subspace")
        if self.spec.system not in _SYSTEMS[pullback.space]:
            raise Unable(f"this subspace is for {' or '.join(_SYSTEMS[pullback.space])}")
        for name in self.member.free:
            if not all(map(is_local, self.spec[name].domain.terms)):
                raise Unable(f"the domain of {name} changes with the size; give {name} a value")

    def given(self, reader: Reader) -> Callable[[], View]:
        """Declares the free scalars, and returns a function that gives the member at their values."""
        free = Declaring(reader, self.member.free)

        def member() -> View:
            if not all(map(free.in_domain, self.member.free)):
                raise Unable("a parameter lies outside its domain")
            return self.member.view(free)

        return member

    def _setup(self, check: Callable[[View], None], reader: Reader) -> Check:
        member = self.given(reader)

        def checked() -> None:
            view = member()
            self.member.require_domain(view)
            check(view)

        return checked

    def always(self, name: str, check: Callable[[View], None]) -> None:
        self.proof.size_free_lemma(name, 0, lambda reader: self._setup(check, reader))

    def at(self, witness: Witness, check: Callable[[View], None]) -> Result[Witness]:
        """The witness is about the limit, and has no size."""
        at_witness(self.proof, Witness(witness.kind, 1, witness.point), lambda reader: self._setup(check, reader)())
        return Result(self.statement, witness)

    def ends(self, view: View) -> tuple[Value | None, Value | None]:
        """Of the interval of times or points."""
        low, high = (None if end is None else view.number(local(end)) for end in self.pullback.ends)
        if low is not None and high is not None:
            (high - low).require(s.POSITIVE, "the interval is empty")
        return low, high

    def require_covariance(self, view: View, covariance: Term, times: list[Value]) -> None:
        Covariances(view, times).require(covariance)
        self.proof.record(Covariance(view.apply(covariance, s=times[0], t=times[1])))


@dataclass(frozen=True, kw_only=True)
class Improper(AtAPoint):
    """At the stated values there is no limit, if the law at some size has infinite mass.

    On a sequence, a vector's formula gives its coordinates. Elsewhere it gives a function of time or a distribution
    function, so the mass must be infinite whatever the vectors and matrices are.
    """

    claims = CLAIMS
    pullback: Pullback

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        criterion, spec = Criterion(proof, self.pullback, *_SYSTEMS), proof.spec
        role, witness = criterion.member.roles[0], Witness("improper", self.size, self.point)
        arrays = [name for name in self.pullback.values if spec[name].shape != "scalar"]
        left_free = [] if _SYSTEMS[self.pullback.space] == _SEQUENCES else arrays

        def check(reader: Reader) -> None:
            view = Declaring(criterion.given(reader)(), left_free, free=True)
            try:
                Fibre(proof, role, view, None, ()).mass(spec.laws[role].density)
            except Divergent as divergence:
                proof.record(Infinite(divergence.left))
            else:
                raise Unable("the mass is finite")

        at_witness(proof, witness, check)
        return Result(criterion.statement, witness)
