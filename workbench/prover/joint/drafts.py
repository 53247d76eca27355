"""Certificates whose identities are checked once only, in the replay that makes the theorem.

An identity of a joint model adds no steps to a proof, so a search learns nothing from it but whether it holds.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from inspect import unwrap
from typing import Any

from workbench.kernel.inference import AnyRule
from workbench.kernel.theorems import Theorem, recheck
from workbench.prover.advisor import Search
from workbench.prover.attempts import Outcome, attempt
from workbench.rules.joint.lemmas import require_equal
from workbench.syntax.joint.model import JointSpec


class _Hopeful(dict[Hashable, Any]):
    """A record of lemmas in which every identity counts as shown."""

    def __contains__(self, key: object) -> bool:
        return (isinstance(key, tuple) and key[0] is unwrap(require_equal)) or super().__contains__(key)


@dataclass(frozen=True)
class _Replayed(Outcome):
    replayed: Theorem | None = None

    @property
    def theorem(self) -> Theorem | None:  # type: ignore[override]
        return self.replayed


def drafted_and_replayed(spec: JointSpec, claim: str, rule: AnyRule, proved: dict[Hashable, Any]) -> Outcome:
    """Raises `Unable` if the rule does not show the claim."""
    certificate = attempt(spec, claim, rule, Search(), _Hopeful(proved))
    return _Replayed(certificate, replayed=recheck(certificate))
