"""Writes the module of a model with arrays: its formulas, and public functions that pass these to the support."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from workbench.algebra.differentiation import Unsupported
from workbench.codegen.arrays.array_formulas import ArrayFormulas
from workbench.codegen.arrays.array_lowering import SIZE_KEY, Lowering, Sums
from workbench.codegen.emit.assembly import FORMAT, MARK, Provenance, identity_of, literal, template
from workbench.codegen.emit.copied_support import support_for
from workbench.codegen.emit.door import DOOR
from workbench.codegen.emit.module_header import framed
from workbench.codegen.lower.identifiers import Names
from workbench.kernel.failures import Unable
from workbench.syntax import terms as t
from workbench.syntax.arrays import axes_of_variable, dimensions
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import LINE, Spec
from workbench.syntax.terms import Term

_OPTIONS = ("weights", "size", "rng", "n", "log", "blocks")
_KEYWORDS = {"weights": "Array = None", "rng": "np.random.Generator | int | None = None", "n": "int = 1"}
_NO_OBJECTS = "scipy.stats has no object for the joint law of a matrix's entries"
_DRAWING = {"prior": ("sample_prior", "sample_posterior"), "likelihood": ("sample_likelihood",)}


@dataclass(frozen=True)
class _Field:
    """Of the statistic."""

    name: str
    default: str = ""


def array_source(spec: Spec, provenance: Provenance, withheld: Mapping[str, str] | None = None) -> str:
    """The text of the module. The functions in `withheld` raise, each with its reason."""
    try:
        if withheld and "update" in withheld:
            raise Unsupported(withheld["update"])
        return _Writer(spec, provenance, {**(withheld or {}), "distributions": _NO_OBJECTS}).source()
    except (Unsupported, Unable) as error:
        raise ModelError(f"{provenance.name}: its update cannot be turned into code: {error}") from None


class _Writer:
    def __init__(self, spec: Spec, provenance: Provenance, missing: dict[str, str]) -> None:
        self.spec, self.provenance, self.missing = spec, provenance, missing
        self.of, self.names = ArrayFormulas(spec), Names(variable.name for variable in spec.variables)
        self.sums = Sums(self.of.observed + self.of.varying)
        self.formulas: dict[str, str] = {}  # the source of each, by name
        self.drawn: dict[str, list[tuple[str, str]]] = {}  # for each law, its variables with their kinds of law
        groups = {"observed": self.of.observed, "latent": self.of.latent}
        groups |= {"hyperparameter": self.of.hyperparameters, "known": self.of.known}
        roles = {name: role for role, names in groups.items() for name in names}
        self.roles = {name: roles[name] for name in (*self.of.observed, *spec.in_order(roles))}

    def source(self) -> str:
        code, provenance = self._functions(), self.provenance
        support, used = support_for(code)
        groups = [
            ("Hyperparameters", "The index of a prior or posterior.", self.of.hyperparameters),
            ("Parameters", "One entry for each variable that the prior draws.", self.spec.in_order(self.of.latent)),
            ("Known", "The likelihood's variables that the prior does not draw.", self.of.known),
        ]
        title = provenance.title or provenance.name
        return template().render(
            mark=MARK,
            header=framed(self.spec, self._arguments_in_words(), title, provenance.claims, provenance.bases),
            digest=self.spec.digest,
            model=literal(self._description()),
            tuples=[(group, doc, [(name, "Array") for name in self._spelled(names)]) for group, doc, names in groups],
            fields=[_Field(key.lstrip("#")) for key in self.sums.found],
            code=code,
            support=support,
            used=used | {"Statistic"},
            missing=self.missing,
            aliases={alias: name for name, alias in self.names.aliases.items() if alias != name and alias in used},
        )

    def _spelled(self, variables: Iterable[str]) -> list[str]:
        return [self.names[name] for name in variables]

    def _functions(self) -> str:
        spec, of, is_indexed = self.spec, self.of, system_of(self.spec).indexed
        self._write_formulas()
        ends = {self.names[name]: self._limits(name) for name in self.roles if spec[name].shape == "scalar"}
        given = spec.in_order(of.hyperparameters + of.known)
        used = {role: set(spec.parameters(role) + of.latent) - set(dimensions(spec)) for role in spec.laws}
        sums = {
            key: ([(self.names[name], flip) for name, flip in factors], is_apart)
            for key, (factors, is_apart) in self.sums.found.items()
        }
        return template("array_functions").render(
            o={word: self.names.own(word) for word in (*_OPTIONS, "x", "draws", "level", "index", "statistic")},
            g=self.names.aliases,
            usable=_KEYWORDS | ({"size": "int | None = None"} if is_indexed else {}),
            observed=self._spelled(of.observed),
            latent=self._spelled(of.latent),
            hyperparameters=self._spelled(of.hyperparameters),
            varying=self._spelled(of.varying),
            given=self._spelled(given),
            common=self._spelled(name for name in given if name not in of.varying),
            used={role: self._spelled(spec.in_order(names)) for role, names in used.items()},
            projector=is_indexed and ("_Truncation" if spec.ordered else "_Selection"),
            quoted=lambda names: json.dumps(names, ensure_ascii=False),
            door=DOOR,
            sums=sums,
            ends=ends,
            drawn=self.drawn,
            formulas=self.formulas.values(),
            missing=self.missing,
        )

    def _formula(self, name: str, doc: str, results: Sequence[Term]) -> str:
        self.formulas[name] = Lowering(self.spec, self.names, self.sums).function(name, doc, results)
        return name

    def _write_formulas(self) -> None:
        of, bayes = self.of, tuple(self.spec.laws)
        for variable in (v for v in self.spec.variables if v.shape == "vector" and not v.domain.axes):
            if variable.domain != LINE:
                raise Unsupported(f"beside a real matrix or a Dimension, the vector {variable.name} must be Real")
        self._formula("_new_hyperparameters", "From the exact sums.", of.new_hyperparameters)
        evidence = ("log_evidence", "log_evidence_from")
        self._try(evidence, bayes, lambda: self._formula("_log_evidence", "From the exact sums.", [of.log_evidence()]))
        self._try(["log_predictive"], bayes, lambda: self._for_each_row("predictive", of.log_predictive()))
        self._try(["mean", "variance", "quantile"], ["prior"], of.require_summaries)
        for role in self.spec.laws:
            self._write_formulas_of(role)

    def _write_formulas_of(self, role: str) -> None:
        def laws() -> None:
            found = self.of.laws(role)
            for law in found:
                self._formula(f"_law_of_{self.names[law.variable]}", f"Its {law.kind} law.", law.parameters)
            self.drawn[role] = [(self.names[law.variable], law.kind) for law in found]

        summaries = ("mean", "variance", "quantile") * (role == "prior")
        self._try([f"log_{role}"], [], lambda: self._for_each_row(role, self.of.log_density(role)))
        self._try([*_DRAWING[role], "sample_predictive", *summaries], [role], laws)

    def _for_each_row(self, what: str, formula: Term) -> None:
        self._formula(f"_log_{what}", "For each row.", [formula])

    def _try(self, functions: Sequence[str], proper: Sequence[str], write: Callable[[], object]) -> None:
        """Write what some functions need, or say why they are missing. The laws in `proper` must have mass 1."""
        try:
            for role in (role for role in proper if self.provenance.claims.get(f"{role}.normalized") == "refuted"):
                raise Unsupported(f"{role}.normalized is refuted")
            write()
        except (Unsupported, Unable) as error:
            self.missing |= {name: str(error) for name in functions if name not in self.missing}

    def _limits(self, name: str) -> dict[str, str]:
        """The code for each demand of a scalar's domain."""
        domain = self.spec[name].domain
        if domain.atoms or domain.values:
            raise Unsupported(f"beside a real matrix or a Dimension, {name} must range over an interval")
        sides = {"above" if domain.low_open else "at_least": domain.low}
        sides |= {"below" if domain.high_open else "at_most": domain.high}

        def code(side: str, end: Term) -> str:
            if t.number(end) is not None:
                return str(t.number(end))
            return f"value({self._formula(f'_{self.names[name]}_is_{side}', 'An end of its domain.', [end])})"

        return {side: code(side, end) for side, end in sides.items() if end} | {"whole": str(domain.discrete)}

    def _axes(self, name: str) -> list[str]:
        variable = self.spec[name]
        axes = axes_of_variable(variable)[: ("scalar", "vector", "matrix").index(variable.shape)]
        return [SIZE_KEY if axis == t.SIZE else self.names[t.name_of(axis)] for axis in axes]

    def _description(self) -> dict[str, object]:
        """What the runtime and the support read."""
        variables = {}
        for name, role in self.roles.items():
            entry = {"role": role, "shape": self.spec[name].shape, "start": 1, "axes": self._axes(name)}
            entry |= {"definite": True} if self.spec[name].domain.kind == "definite" else {}
            entry |= {"coding": "values"} if role == "observed" else {}
            variables[self.names[name]] = entry | ({"varies": name in self.of.varying} if role == "known" else {})
        return {
            "format": FORMAT,
            "name": self.provenance.name,
            "identity": identity_of(self.spec, self.provenance.stated),
            "system": self.spec.system,
            "options": {option: self.names.own(option) for option in _OPTIONS},
            "variables": variables,
            "structure": {"kind": "joint"},
            "claims": self.provenance.claims,
            "unavailable": self.missing,
        }

    def _arguments_in_words(self) -> Iterator[str]:
        for name, role in self.roles.items():
            shape = ", ".join(["n"] * (role == "observed") + self._axes(name)).replace("#", "")
            kind = "positive definite, " * (self.spec[name].domain.kind == "definite")
            varies = ", and may differ by observation" * (name in self.of.varying)
            yield f"{self.names[name]}: {role}{varies}; {kind}{f'shape ({shape})' if shape else 'scalar'}"
        yield f"{self.names.own('weights')}: how often each row was seen"
