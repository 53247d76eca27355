"""Families, models and samples."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sympy import Basic, Eq, MatrixExpr, Symbol, sympify

from workbench.display import Displayed
from workbench.language.symbols import Array, Coordinate, Declared, MatrixOver, OnPlates, Over, declared_with
from workbench.language.translation import Translator
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Law, Spec, Variable
from workbench.syntax.terms import INDEX, SAMPLE_SIZE, Term, entry, has_index, tag
from workbench.syntax.validation import validate


class Sample:
    """The observations in a claimed update."""

    size = Declared("n", SAMPLE_SIZE, integer=True, positive=True)

    def sum(self, body: Any) -> Any:
        body = sympify(body, strict=True)
        if isinstance(body, MatrixExpr):
            return MatrixOver(Symbol("datasum"), body, *body.shape)
        return Over(Symbol("datasum"), body)

    def max(self, body: Any) -> Over:
        return Over(Symbol("datamax"), _scalar_formula(body, "the argument of data.max"))

    def min(self, body: Any) -> Over:
        return Over(Symbol("datamin"), _scalar_formula(body, "the argument of data.min"))


class Checkable(Displayed):
    """What a model file defines. `load` fills in the name, the title and the statements beside `model`."""

    spec: Spec
    name = "model"
    title = ""
    refutes: tuple[str, ...] = ()
    pullback: Any = None
    diagrams: Any = ()
    claims: Mapping[str, Any] | None = None
    used: set[Declared]

    @property
    def is_joint(self) -> bool:
        return self.spec.is_joint


class Family(Checkable):
    """The law of `drawn`, a variable or a tuple of them, at every index. Every other variable is a parameter.

    `given` lists the equations that an unknown function in the density is assumed to satisfy.
    """

    def __init__(
        self,
        drawn: Any,
        density: Any,
        normalize: bool = False,
        claims: Mapping[str, Any] | None = None,
        given: Iterable[Any] = (),
    ) -> None:
        translate = Translator()
        symbols = [declaration(item) for item in (drawn if isinstance(drawn, tuple | list) else [drawn])]
        self.density = _scalar_formula(density, "a density")
        equations = tuple(_equation(each, translate) for each in ([given] if isinstance(given, Basic) else given))
        self.law = Law(tuple(symbol.name for symbol in symbols), translate(self.density), bool(normalize), equations)
        self.used = translate.used | set(symbols)
        plates = [symbol.owner for symbol in declared_with(self.used) if isinstance(symbol.owner, OnPlates)]
        self.spec = plates[0].spec_of(self) if plates else assemble(self.used, {"family": self.law})
        self.claims = claims


class Model(Checkable):
    """A likelihood with a prior and an update; each of the two is derived if it is left out.

    With no prior, `known` names the parameters that the derived prior should not draw.
    """

    def __init__(
        self,
        likelihood: Family,
        prior: Family | None = None,
        update: Mapping[Any, Any] | None = None,
        known: Iterable[Any] = (),
        claims: Mapping[str, Any] | None = None,
    ) -> None:
        families = {"likelihood": likelihood} | ({} if prior is None else {"prior": prior})
        for role, family in families.items():
            if not isinstance(family, Family):
                raise ModelError(f"the {role} must be a Family")
            if family.is_joint:
                raise ModelError(f"the {role} uses a plate: join such families with Joint(...)")
        if update is not None and prior is None:
            raise ModelError("an update needs a prior, whose hyperparameters it changes")
        self.likelihood, self.prior, self.update = likelihood, prior, update
        translate = Translator()
        rules = None if update is None else dict(read_rule(key, value, translate) for key, value in update.items())
        if rules is not None and len(rules) < len(update or ()):
            raise ModelError("the update gives one hyperparameter twice")
        self.claims = claims
        self.used = translate.used.union(*(family.used for family in families.values()))
        fixed = tuple(declaration(item).name for item in known)
        self.spec = assemble(self.used, {role: family.law for role, family in families.items()}, rules, fixed)


def _equation(equation: Any, translate: Translator) -> tuple[Term, Term]:
    """Its two sides, with first the one that is a value of a function."""
    if not isinstance(equation, Eq):
        raise ModelError(f"`given` lists equations, such as Eq(V(1, 1), 1), and {equation!r} is none")
    left, right = map(translate, equation.args)
    return (left, right) if tag(left) == "apply" else (right, left)


def _scalar_formula(formula: Any, what: str) -> Any:
    if isinstance(formula, MatrixExpr):
        raise ModelError(f"{what} is a number, not a vector or matrix; use x[i] or dot(u, v)")
    if isinstance(formula, str) or callable(formula) and not isinstance(formula, Symbol):
        raise ModelError(f"{what} is a SymPy expression, not a {type(formula).__name__}")
    return sympify(formula, strict=True)


def declaration(item: Any) -> Declared:
    """The symbol of a scalar, a vector or a matrix that the user declared."""
    symbol = item.args[0] if isinstance(item, Array) else getattr(item, "symbol", item)
    if not (isinstance(symbol, Declared) and isinstance(symbol.meaning, Variable)):
        raise ModelError(f"{item} is not a variable made by scalar(...), D.vector(...) or D.matrix(...)")
    return symbol


def read_rule(key: Any, value: Any, translate: Translator) -> tuple[str, Term]:
    """One line of an update. A vector's rule is stored as its new coordinate i."""
    coordinate = isinstance(key, Coordinate) and translate(key.args[1]) == INDEX
    symbol = declaration(key.args[0] if coordinate else key)
    is_vector = isinstance(symbol.meaning, Variable) and has_index(symbol.meaning.term)
    translate.used.add(symbol)
    term = translate(value)
    if getattr(value, "shape", None) != getattr(key, "shape", None) or (coordinate and not is_vector):
        raise ModelError(f"the update of {symbol.name} has the wrong shape")
    if has_index(term) and not coordinate:
        raise ModelError(f"the update of {symbol.name} uses i outside D.sum and D.prod")
    if is_vector and not coordinate:
        term = entry(term)
    return symbol.name, term


def assemble(used: set[Declared], laws: dict[str, Law], *rest: Any) -> Spec:
    """The validated model that has these laws and declarations. `rest` are the further fields of a `Spec`."""
    found = declared_with(used)
    systems = {symbol.owner for symbol in found if symbol.owner and getattr(symbol.owner, "is_indexed", True)}
    if len(systems) > 1:
        raise ModelError("a model uses two index systems; make D once, and use a Dimension for a second size")
    variables = tuple(symbol.meaning for symbol in found if isinstance(symbol.meaning, Variable))
    system = systems.pop() if systems else None
    name, listing = (system.name, system.listing) if system else ("None", None)
    spec = replace(Spec(name, variables, laws, *rest), listing=listing)
    validate(spec)
    return spec
