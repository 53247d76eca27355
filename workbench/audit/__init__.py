"""The second checker: a statement, written out at small sizes and tested in exact and ball arithmetic.

It shares no algebra with the kernel. It proves nothing, and may abstain; docs/second-checker.md says what it tests.
"""

from workbench.audit.opinions import Objection, Opinion
from workbench.audit.rechecking import recheck

__all__ = ["Objection", "Opinion", "recheck"]
