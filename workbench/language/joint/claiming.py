"""The five claims, as users write them."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from workbench.language.joint.assembling import joint_spec
from workbench.language.joint.plates import Partition, Table
from workbench.language.models import declaration
from workbench.language.symbols import Declared, OnPlates, declared_with
from workbench.language.systems import required_arguments
from workbench.language.translation import Translator
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import claims as data
from workbench.syntax.joint.model import JointVariable
from workbench.syntax.joint.well_formed import check_claim_formulas
from workbench.syntax.terms import Term


class _Translator(Translator):
    """A claim may also use the digamma function and its relatives, which are the means of logarithms."""

    assumes_domains = False  # a claim about one variable is not read within the domains of the others

    def _term(self, e: sp.Basic) -> Term:
        if e is sp.EulerGamma:
            return t.neg(("digamma", t.ONE))
        if isinstance(e, sp.harmonic) and e.args[1:] in ((), (1,)):
            return t.sub(("digamma", self._term(e.args[0] + 1)), ("digamma", t.ONE))
        if isinstance(e, sp.polygamma) and e.args[0].is_Integer and e.args[0] >= 0:
            order, argument = e.args
            if order == 0:
                return ("digamma", self._term(argument))
            return self._term((-1) ** (order + 1) * sp.factorial(order) * sp.zeta(order + 1, argument))
        return super()._term(e)


class Claimed:
    """A claim as plain data, and the declarations that it uses."""

    claim: data.Claim

    def __init__(self) -> None:
        self._translate = _Translator()

    @property
    def used(self) -> set[Declared]:
        return self._translate.used

    def __repr__(self) -> str:
        return f"<{type(self).__name__} claim>"

    def _names(self, variables: Any) -> tuple[str, ...]:
        listed = variables if isinstance(variables, list | tuple | set) else [variables]
        symbols = sorted(map(declaration, listed), key=lambda symbol: symbol.serial)
        self.used.update(symbols)
        return tuple(symbol.name for symbol in symbols)

    def _formula(self, formula: Any, *indices: Declared) -> Term:
        """A formula, or a function of these indices."""
        is_function = callable(formula) and not isinstance(formula, sp.Basic)
        if (required_arguments(formula) > len(indices) if is_function else bool(indices)) or isinstance(formula, str):
            wanted = f"a function of an index of {' and of '.join(index.owner.name for index in indices)}"
            raise ModelError(f"{type(self).__name__} takes {wanted if indices else 'a formula'} here")
        self.used.update(indices)
        return self._translate(formula(*indices) if is_function else formula)

    def _state(self, claim: data.Claim) -> None:
        """Check the claim now, so that an error names its own line."""
        self.claim = claim
        if any(isinstance(symbol.owner, OnPlates) for symbol in declared_with(self.used)):
            spec = joint_spec([], self.used, claims={"": claim})
            check_claim_formulas(spec, spec.claims[""], f"this {type(self).__name__}")


class Conditional(Claimed):
    """`density(*indices)` is the density of `variable[indices]`, given every other drawn entry.

    The variables of `without` are integrated out first. With `normalize`, it may lack a factor free of that entry.
    """

    def __init__(self, variable: Any, density: Any, without: Any = (), normalize: bool = False) -> None:
        super().__init__()
        symbol = declaration(variable)
        count = len(symbol.meaning.unit_indices) if isinstance(symbol.meaning, JointVariable) else 0
        indices = [plate.index() for plate in variable.plates[:count]] if isinstance(variable, Table) else []
        (name,), formula = self._names(variable), self._formula(density, *indices)
        terms = tuple(map(self._translate, indices))
        self._state(data.Conditional(name, terms, formula, self._names(without), bool(normalize)))


class Seating(Claimed):
    """Item r joins block b with a chance proportional to `old(r, b)`, and starts one in proportion to `new(r)`."""

    def __init__(self, partition: Partition, old: Callable, new: Callable, without: Any = ()) -> None:
        super().__init__()
        if not isinstance(partition, Partition):
            raise ModelError("Seating is for a partition, made by N.partition(...)")
        item, block = partition.plates[0].index(), partition.blocks.index()
        (name,), weights = self._names(partition), (self._formula(old, item, block), self._formula(new, item))
        self._state(data.Seating(name, self._translate(item), self._translate(block), *weights, self._names(without)))


class Marginal(Claimed):
    """Integrating these variables out of the joint density leaves exactly `density`."""

    def __init__(self, variables: Any, density: Any) -> None:
        super().__init__()
        self._state(data.Marginal(self._names(variables), self._formula(density)))


class Expectation(Claimed):
    """The mean of `formula` under the joint law is `value`, a formula in the known variables and the sizes."""

    def __init__(self, formula: Any, value: Any) -> None:
        super().__init__()
        self._state(data.Expectation(self._formula(formula), self._formula(value)))


class Exchangeable(Claimed):
    """Permuting the entries of `variable` leaves the density unchanged, once those of `without` are integrated out."""

    def __init__(self, variable: Any, without: Any = ()) -> None:
        super().__init__()
        (name,) = self._names(variable)
        self._state(data.Exchangeable(name, self._names(without)))
