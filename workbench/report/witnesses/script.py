"""A witness as a Python script. It recomputes both sides from the model's formulas, with mpmath and no kernel."""

import re
from collections.abc import Callable, Iterable

from workbench.kernel.goals import Theorem
from workbench.kernel.statistics import observed
from workbench.kernel.systems.rules import is_enumerated
from workbench.language import terms as t
from workbench.language.spec import LEFT, RIGHT, Variable
from workbench.language.terms import Term
from workbench.report.formulas.simplifying import simplified
from workbench.report.witnesses.enumerated import enumerated_lines
from workbench.report.witnesses.integration import Integration
from workbench.report.witnesses.point import Entries, matrix_rows
from workbench.report.witnesses.python import Python, Unwritable, code
from workbench.report.witnesses.reading import Witness, witness_of

CUTOFFS = (10, 100, 1000)
_IMPORT = "from mpmath import mp\n"


def script(theorem: Theorem | None) -> str | None:
    """Running it sets `left` and `right`, and prints them. None for a witness, step or term that has no script."""
    witness, lines = witness_of(theorem), None
    try:
        if witness and witness.how in ("delete", "merge") and (write := _writer(witness)):
            write(writer := _Script(witness))
            lines = [*writer.python.helpers.values(), *writer.lines]
        elif theorem and "values" in theorem.method and is_enumerated(theorem.spec):
            lines = enumerated_lines(theorem)
    except Unwritable:
        return None
    return lines and re.sub(r"\n+def ", "\n\ndef ", "\n".join([_IMPORT, *lines]))  # type: ignore[return-value]


def _writer(witness: Witness) -> Callable[["_Script"], None] | None:
    if witness.theorem.claim == "statistic.projective":
        return _Script._statistic
    known = witness.role in (*witness.spec.laws, "update", "posterior")
    return getattr(_Script, "_" + witness.kind.replace(" ", "_"), None) if known else None


class _Script:
    def __init__(self, witness: Witness) -> None:
        self.witness, self.spec, self.size, self.method = witness, witness.spec, witness.size, witness.method
        self.python = python = Python(witness.spec)
        self.names, self.d, self.own = python.names, python.size, python.own
        self.law = witness.spec.laws.get(witness.role) or witness.spec.laws["prior"]
        digits = max(len(side.decimal or "") for side in witness.sides) + 5
        self.lines = [f"mp.dps = {digits}"] if digits > 18 else []
        self.lines.append(f"{self.d} = {self.size}")
        unused = self.law.drawn if witness.kind in ("square", "domain") else ()
        given = {name: entries for name, entries in witness.values[""].items() if name not in unused}
        self._assign(given, [v.name for v in self.spec.variables if v.start >= max(self.size, 2)])
        self.integration = Integration(python, self.lines, witness.last.rule == "infinite")

    def _literal(self, name: str, entries: Entries) -> str:
        variable = self.spec[name]
        if variable.shape == "scalar":
            return _number(entries[()])
        if variable.shape == "matrix":
            rows = (f"[{', '.join(map(self.python, row))}]" for row in matrix_rows(entries))
            return f"mp.matrix([{', '.join(rows)}])" if entries else f"mp.eye({self.d})"
        own = [f"{k}: {self.python(variable.initial)}" for k in self._before(variable) if variable.initial]
        own += [f"{position[0]}: {_number(value)}" for position, value in entries.items() if position]
        if None not in entries:
            return f"{{{', '.join(own)}}}"
        shared = f"dict.fromkeys(range({variable.start}, {self.d} + 1), {_number(entries[None])})"
        return f"{shared} | {{{', '.join(own)}}}" if own else shared

    def _before(self, variable: Variable) -> range:
        """The positions before the first to which a formula may look back."""
        places = [part[2] for term in self.spec.terms() for part in t.walk(term) if part[:2] == ("at", variable.name)]
        return range(min(0, 1 + min((found[1] for found in map(t.offset, places) if found), default=0)), variable.start)

    def _assign(self, values: dict[str, Entries], also: Iterable[str] = ()) -> None:
        """The variables in `also` are set up empty, to be integrated over or to have no coordinate."""
        for name in self.spec.in_order([*values, *also]):
            if name in values or self.spec[name].shape != "scalar":
                self.lines.append(f"{self.names[name]} = {self._literal(name, values.get(name, {}))}")

    def _arguments(self, role: str) -> list[str]:
        return [*self.spec.laws[role].drawn, *self.spec.parameters(role)]

    def _define(self, role: str) -> None:
        law, name = self.spec.laws[role], self.own("density" if role == "family" else role)
        tests = [test for drawn in law.drawn if (test := self.python.inside(self.spec[drawn]))]
        guard = f"    if not ({' and '.join(tests)}):\n        return 0\n" if tests else ""
        arguments = ", ".join([*(self.names[each] for each in self._arguments(role)), self.d])
        self.lines.append(f"def {name}({arguments}):\n{guard}    return {self.python(law.density)}\n")

    def _call(self, role: str, changed: dict[str, str] | None = None, coarser: bool = False) -> str:
        arguments = [(changed or {}).get(name, self.names[name]) for name in self._arguments(role)]
        size = f"{self.d} - 1" if coarser else self.d
        return f"{self.own('density' if role == 'family' else role)}({', '.join([*arguments, size])})"

    def _print(self, left: str, right: str) -> None:
        self.lines += [f"left = {left}", f"right = {right}"]
        self.lines += [
            f"print({side.label + ':'!r}, {name})"
            for side, name in zip(self.witness.sides, ("left", "right"), strict=True)
        ]

    def _grow(self, integral: str, right: str) -> None:
        self.lines.append(f"for {self.own('cutoff')} in {CUTOFFS}:\n    left = {integral}")
        self.lines += [
            f"    print('up to the cutoff', {self.own('cutoff')}, 'the integral is', left)\n",
            f"right = {right}",
        ]

    def _projected(self, name: str, source: str | None = None) -> str:
        """A vector keeps its last coordinate, which is not read at the coarser size."""
        variable, source = self.spec[name], source or self.names[name]
        if variable.shape == "matrix":
            return f"{source}[:{self.size - 1}, :{self.size - 1}]"
        if variable.shape == "scalar" or self.witness.how == "delete":
            return source
        blocks = {LEFT: code(f"{source}[{self.size - 1}]"), RIGHT: code(f"{source}[{self.size}]")}
        return f"{source} | {{{self.size - 1}: {self.python(t.replace(variable.merge, blocks))}}}"

    def _negative(self) -> None:
        self._define(self.witness.role)
        self._print(self._call(self.witness.role), "0")

    def _mass(self) -> None:
        self._assign({}, self.law.drawn)
        self._define(self.witness.role)
        mass = self.integration.mass(self._call(self.witness.role), self.spec.in_order(self.law.drawn), self.size)
        (self._grow if self.integration.truncated else self._print)(mass, str(int(self.witness.exact)))

    def _fibre(self, integrand: str, how: str) -> tuple[dict[str, str], str]:
        """The integral at the coarser point that the drawn variables hold, and the names under which it is kept."""
        drawn = self.spec.in_order(self.law.drawn)
        kept = {name: self.own(f"coarse_{name}") for name in drawn if self.spec[name].shape != "scalar"}
        for name, coarse in kept.items():
            fine, square = self.names[name], self.spec[name].shape == "matrix"
            self.lines.append(f"{coarse} = {fine}.copy()" + f"\n{fine}.rows = {fine}.cols = {self.d}" * square)
        merged = {name: f"{coarse}[{self.size - 1}]" for name, coarse in kept.items() if how == "merge"}
        return kept, self.integration.marginal(integrand, drawn, self.size, merged)

    def _marginal_and_density(self, how: str) -> tuple[str, str]:
        role = self.witness.role
        kept, marginal = self._fibre(self._call(role), how)
        parameters = {name: self._projected(name) for name in self.spec.parameters(role) if how == self.witness.how}
        return marginal, self._call(role, parameters | kept, coarser=True)

    def _marginal(self) -> None:
        self._define(self.witness.role)
        marginal, density = self._marginal_and_density(self.witness.how)
        if self.witness.exact or self.integration.truncated:
            return (self._grow if self.integration.truncated else self._print)(marginal, density)
        first, second = self.own("first"), self.own("second")
        self.lines.append(f"{first} = {marginal}, {density}")
        self._assign(self.witness.values.get("other", {}))
        self.lines.append(f"{second} = {', '.join(self._marginal_and_density(self.witness.how))}")
        if self.witness.by_ratios:
            return self._print(f"{first}[0] / {first}[1]", f"{second}[0] / {second}[1]")
        return self._print(f"{first}[0] * {second}[1]", f"{second}[0] * {first}[1]")

    def _mass_ratio(self) -> None:
        """The ratio is the same at every coarser point, so any will do."""
        self._assign({}, self.law.drawn)
        for variable in map(self.spec.__getitem__, self.spec.in_order(self.law.drawn)):
            loop = f"for {self.python.index} in range({variable.start}, {self.d}):\n    " * (variable.shape == "vector")
            self.lines.append(f"{loop}{self.python(variable.term)} = mp.mpf({self.python(_interior(variable))})\n")
        self._define(self.witness.role)
        self._print(" / ".join(self._marginal_and_density("delete")), "1")

    def _observe(self) -> None:
        drawn, count = self.spec.laws["likelihood"].drawn, self.method["observations"]
        sets = [self.witness.values.get(f"observation {k + 1}", {}) for k in range(count)]
        rows = [", ".join(self._literal(name, values.get(name, {})) for name in drawn) for values in sets]
        self.lines.append(f"{self.python.data} = [{', '.join(f'({row})' if drawn[1:] else row for row in rows)}]")

    def _define_update(self, name: str, rule: Term) -> list[str]:
        """Defines new_<name>, and returns the variables that it takes before the data and the size."""
        python, variable = self.python, self.spec[name]
        taken = list(self.spec.in_order(t.names(rule) - set(self.spec.laws["likelihood"].drawn)))
        value = python(simplified(self.spec, rule) if self.spec.update is None else rule)
        if variable.shape == "vector":
            value = (
                f"{{{python.index}: {value} for {python.index} in {python.positions(t.num(variable.start), t.SIZE)}}}"
            )
        arguments = ", ".join([*(self.names[each] for each in taken), python.data, self.d])
        self.lines.append(f"def {self.own(f'new_{name}')}({arguments}):\n    return {value}\n")
        return taken

    def _updated(self) -> dict[str, str]:
        """The name of each hyperparameter's claimed new value."""
        for name, rule in (self.spec.update or {}).items():
            arguments = [*(self.names[each] for each in self._define_update(name, rule)), self.python.data, self.d]
            self.lines.append(f"{self.own(f'updated_{name}')} = {self.own(f'new_{name}')}({', '.join(arguments)})")
        return {name: self.own(f"updated_{name}") for name in self.spec.update or {}}

    def _domain(self) -> None:
        self._observe()
        updated, name = self._updated(), self.method["variable"]
        self.lines.append(f"{', '.join(self.names[each] for each in updated)} = {', '.join(updated.values())}")
        self.lines += [f"left, right = {self.python.inside(self.spec[name])}, True"]
        self.lines += [f"print({f'updated {name}:'!r}, {self.names[name]})", "print('in its domain:', left)"]

    def _define_posterior(self) -> None:
        """Prior times likelihoods, at the values that the variables have when it is called."""
        self._observe()
        self._define("prior")
        self._define("likelihood")
        law, likelihood = self.spec.laws["likelihood"], self._call("likelihood")
        if law.normalize:
            self._assign({}, law.drawn)
            likelihood += " / " + self.integration.mass(likelihood, self.spec.in_order(law.drawn), self.size)
        observed = ", ".join(self.names[name] for name in law.drawn)
        product = f"mp.fprod({likelihood} for {observed} in {self.python.data})"
        self.lines.append(
            f"def {self.own('posterior')}():\n    return {self._call('prior')} and {self._call('prior')} * {product}\n"
        )

    def _at(self, tag: str, name: str, prior: str) -> str:
        """Names the posterior and a prior at one value of the parameter."""
        values = self.witness.values.get(tag, {})
        self._assign({each: entries for each, entries in values.items() if each in self.law.drawn and tag})
        self.lines.append(f"{self.own(name)} = {self.own('posterior')}(), {prior}")
        return self.own(name)

    def _ratio(self) -> None:
        self._define_posterior()
        prior = self._call("prior", self._updated())
        first, second = self._at("", "first", prior), self._at("other", "second", prior)
        self._print(*(f"{second}[{k}] / " * self.witness.by_ratios + f"{first}[{k}]" for k in (0, 1)))

    def _no_support(self) -> None:
        self._define_posterior()
        point = self._at("other", "point", self._call("prior"))
        self._print(f"{point}[0]", f"{point}[1]")

    def _no_update(self) -> None:
        self._define_posterior()
        weights, power = self.method["weights"], self.method["power"]
        points = [self._at(f"value {k + 1}", f"point_{k + 1}", self._call("prior")) for k in range(len(weights))]

        def measure(value: Term) -> Term:
            return ("log", value) if power == t.ZERO else t.power(value, power)

        sums = [[t.mul(w, measure(code(f"{p}[{k}]"))) for w, p in zip(weights, points, strict=True)] for k in (0, 1)]
        self._print(*(self.python(t.add(*parts)) for parts in sums))

    def _square(self) -> None:
        name, place, data = self.method["variable"], self.method["place"], self.python.data
        update = self.spec.update if self.spec.update is not None else self.method["conjugate"]["update"]
        self._observe()
        taken, function = self._define_update(name, update[name]), self.own(f"new_{name}")
        drawn, new = self.spec.laws["likelihood"].drawn, self.own(f"updated_{name}")
        observed = ", ".join(self.names[each] for each in drawn)
        rows = ", ".join(map(self._projected, drawn))
        coarse = [*map(self._projected, taken), f"[{f'({rows})' if drawn[1:] else rows} for {observed} in {data}]"]
        self.lines.append(f"{new} = {function}({', '.join([*(self.names[each] for each in taken), data, self.d])})")
        entry = {"scalar": "", "vector": f"[{place[0]}]", "matrix": f"[{place[0] - 1}, {place[-1] - 1}]"}
        where = entry[self.spec[name].shape]
        self._print(f"({self._projected(name, new)}){where}", f"{function}({', '.join(coarse)}, {self.d} - 1){where}")

    def _posteriors(self) -> None:
        """Prior times likelihood takes the place of the prior, and is compared at two coarse values."""
        self._define("prior")
        self._define("likelihood")
        likelihood, names = self.spec.laws["likelihood"], self.spec.in_order(self.law.drawn)
        constant = self.method["mass"]["constant"] if likelihood.normalize else t.ONE
        variables = [self.names[variable.name] for variable in self.spec.variables]
        product = (
            f"{self._call('prior')} * {self._call('likelihood')}"
            + f" / ({self.python(constant)})" * likelihood.normalize
        )
        joint = self.own("joint")
        self.lines.append(
            f"def {joint}({', '.join([*variables, self.d])}):\n    return {self._call('prior')} and {product}\n"
        )
        for number in (1, 2):
            self._assign(self.witness.values.get(f"value {number}", {}))
            kept, marginal = self._fibre(f"{joint}({', '.join([*variables, self.d])})", self.witness.how)
            coarse = [
                kept.get(v.name, self.names[v.name] if v.name in names else self._projected(v.name))
                for v in self.spec.variables
            ]
            self.lines.append(f"{self.own(f'point_{number}')} = {marginal}, {joint}({', '.join(coarse)}, {self.d} - 1)")
        first, second = self.own("point_1"), self.own("point_2")
        if self.witness.by_ratios:
            self._print(f"{first}[0] / {second}[0]", f"{first}[1] / {second}[1]")
        else:
            self._print(f"{first}[0] * {second}[1]", f"{first}[1] * {second}[0]")

    def _statistic(self) -> None:
        """Two observations with one statistic, each projected."""
        components, python = observed(self.spec, self.method["statistic"]), self.python
        names = self.spec.in_order(set().union(*(t.names(component["value"]) for component in components)))
        loops = {
            k: f" for {python.index} in {python.positions(t.num(k), t.SIZE)}" for c in components if (k := c["start"])
        }
        rows = [f"[{python(component['value'])}{loops.get(component['start'], '')}]" for component in components]
        statistic, fine = self.own("statistic"), ", ".join([*(self.names[name] for name in names), self.d])
        self.lines.append(f"def {statistic}({fine}):\n    return [{', '.join(rows)}]\n")
        coarse = f"{statistic}({', '.join(map(self._projected, names))}, {self.d} - 1)"
        for tag, name in (("", "first"), ("other", "second")):
            self._assign(self.witness.values[tag] if tag else {})
            self.lines.append(f"print('the statistic of the {name} observation:', {statistic}({fine}))")
            self.lines.append(f"{self.own(name)} = {coarse}")
        self._print(
            *(f"{self.own(name)}[{self.method['component']}][{self.method['entry']}]" for name in ("first", "second"))
        )


def _number(value: Term) -> str:
    return f"mp.mpf({value[1]})" + f"/{value[2]}" * (value[2] != 1)


def _interior(variable: Variable) -> Term:
    """A value in the domain."""
    domain = variable.domain
    if domain.discrete:
        return next(filter(None, (*domain.values, domain.low, domain.high, t.ZERO)))
    if domain.low and domain.high:
        return t.div(t.add(domain.low, domain.high), t.num(2))
    return t.add(domain.low, t.ONE) if domain.low else t.add(domain.high or t.num(2), t.MINUS_ONE)
