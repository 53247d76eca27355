"""Statements about joint models as plain text, in the spelling of model files. Nothing is simplified."""

from collections.abc import Iterator, Mapping

from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim, Conditional, Exchangeable, Expectation, Marginal, Seating
from workbench.syntax.joint.model import JointSpec, JointStatement, JointVariable, JointWitness
from workbench.syntax.statements import Finding, Point
from workbench.syntax.terms import Term

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_RELATIONS = {"eq": "=", "gt": ">", "ge": ">="}


class Spelling:
    """Gives each index a letter that no variable has."""

    def __init__(self, spec: JointSpec) -> None:
        self.spec, self._letters = spec, dict[Term, str]()

    def __call__(self, term: Term, least: int = _SUM) -> str:
        text, strength = self._spelled(term)
        return text if strength >= least else f"({text})"

    def plate(self, name: str) -> str:
        partition = self.spec.plate(name).partition
        return f"{partition}.blocks" if partition else name

    def _letter(self, index: Term) -> str:
        if index not in self._letters:
            plate = self.spec.plate(p.plate_of(index))
            taken = {*self._letters.values(), *(each.name for each in self.spec.variables)}
            taken |= {each.name for each in self.spec.plates}
            first = "b" if plate.partition else plate.name[0].lower()
            self._letters[index] = next(name for primes in range(99) if (name := first + "'" * primes) not in taken)
        return self._letters[index]

    def _spelled(self, term: Term) -> tuple[str, int]:
        match term:
            case ("num", numerator, denominator):
                return str(t.number(term)), _ATOM if denominator == 1 and numerator >= 0 else _PRODUCT
            case ("add", *parts):
                ordered = sorted(map(self, parts), key=lambda part: part.startswith("-"))
                return " + ".join(ordered).replace(" + -", " - "), _SUM
            case ("mul", *_) | ("pow", _, ("num", -1, 1)):
                return self._quotient(term), _PRODUCT
            case ("pow", base, t.HALF):
                return f"sqrt({self(base)})", _ATOM
            case ("pow", base, exponent):
                return f"{self(base, _ATOM)}**{self(exponent, _ATOM)}", _POWER
            case ("eq" | "gt" | "ge", left, right):
                return f"[{self(left)} {_RELATIONS[t.tag(term)]} {self(right)}]", _ATOM
            case ("if", condition, then, otherwise):
                return f"({self(then)} if {self(condition)} else {self(otherwise)})", _ATOM
            case ("index", _, _):
                return self._letter(term), _ATOM
            case ("extent", plate):
                return f"{self.plate(plate)}.size", _ATOM
            case ("block_size", block):
                return f"{self.spec.plate(self.spec.sort_of(block)).partition}.sizes[{self(block)}]", _ATOM
            case ("column", body) if (whole := p.as_item(body)) and whole.subscripts[-1:] == (t.INDEX,):
                return self._spelled(p.item(whole.name, *whole.subscripts[:-1]))
        if found := p.as_item(term):
            return found.name + f"[{', '.join(map(self, found.subscripts))}]" * bool(found.subscripts), _ATOM
        if fold := p.as_fold(term):
            limits = [f"start={self(fold.start)}"] * (fold.start != t.ONE)
            limits += [f"stop={self(fold.stop)}"] * (fold.stop != p.extent(fold.plate))
            shown = [f"{self(fold.index)}: {self(fold.body)}", *limits, *(f"but={self(each)}" for each in fold.skipped)]
            return f"{self.plate(fold.plate)}.{fold.kind.removesuffix('_over')}({', '.join(shown)})", _ATOM
        return t.tag(term) + f"({', '.join(map(self, t.children(term)))})" * bool(t.children(term)), _ATOM

    def _quotient(self, term: Term) -> str:
        sign, above, below = "", [], []
        for factor in t.factors(term):
            match factor:
                case ("num", numerator, denominator):
                    sign = "-" if (numerator < 0) != bool(sign) else ""
                    above += [str(abs(numerator))] * (abs(numerator) != 1)
                    below += [str(denominator)] * (denominator != 1)
                case ("pow", base, ("num", numerator, _) as exponent) if numerator < 0:
                    below.append(self(t.power(base, t.neg(exponent)), _POWER))
                case _:
                    above.append(self(factor, _POWER))
        divisor = f"/({'*'.join(below)})" if len(below) > 1 else "".join(f"/{each}" for each in below)
        return f"{sign}{'*'.join(above) or '1'}{divisor}"

    def point(self, point: Point) -> Mapping[str, str]:
        return {self(entry): self(value) for entry, value in point}

    def domain(self, variable: JointVariable) -> str:
        domain, entry = variable.domain, self(p.item(variable.name, *variable.indices))
        each = "".join(f", for {self(index)} in {self.plate(p.plate_of(index))}" for index in variable.indices)
        if self.spec.is_partition(variable.name):
            return f"{variable.name} is a partition of {self.plate(variable.plates[0])}"
        if variable.labels or variable.shape == "matrix":
            return f"{entry} is {f'in {self.plate(variable.labels)}' if variable.labels else 'positive definite'}{each}"
        low = f"{'(' if domain.low_open else '['}{self(domain.low)}" if domain.low else "(-oo"
        high = f"{self(domain.high)}{')' if domain.high_open else ']'}" if domain.high else "oo)"
        values = f"{{{', '.join(map(self, domain.values))}}}" if domain.values else f"{low}, {high}"
        values += "".join(f" with an atom at {self(point)}" for point in domain.points)
        what = "a vector with coordinates " * (variable.shape == "vector") + "whole, " * (domain.kind == "integer")
        return f"{entry} is {what}in {values}{each}" + (
            f", with the total {self(domain.total)}" if domain.total else ""
        )

    def claim(self, says: Claim | None) -> str:
        gone = ", ".join(getattr(says, "without", ()))
        opening = f"with {gone} integrated out, " * bool(gone)
        match says:
            case Conditional(name, indices, density, _, normalize, together):
                entries = " and ".join(self(p.item(each, *indices)) for each in (name, *together))
                relation = "a density proportional to" if normalize else "the density"
                return f"{opening}given all else, {entries} has {relation} {self(density)}"
            case Seating(name, item, block, old, new):
                joins = f"item {self(item)} of {name} joins block {self(block)} in proportion to {self(old)}"
                return f"{opening}{joins}, and starts a block in proportion to {self(new)}"
            case Marginal(_, density):
                return f"{opening}the density is {self(density)}"
            case Expectation(formula, value):
                return f"if the joint is normalized, the mean of {self(formula)} is {self(value)}"
            case Exchangeable(name):
                return f"{opening}{name} is exchangeable"
        return "every family is non-negative with mass 1, given the others"

    def witness(self, witness: JointWitness) -> Iterator[tuple[str, str]]:
        """Its parts, each with a label."""
        parts = {
            "sizes": {f"{self.plate(plate)}.size": size for plate, size in witness.sizes},
            "values": self.point(witness.point),
            "changed to": self.point(witness.other),
        }
        for label, values in parts.items():
            if values:
                yield label, ", ".join(f"{name} = {value}" for name, value in values.items())
        if witness.place:
            yield "element", ", ".join(map(str, witness.place))


def joint_statement_lines(statement: JointStatement, finding: Finding) -> Iterator[str]:
    spec, show = statement.model, Spelling(statement.model)
    yield f"claim: {show.claim(statement.says)}"
    yield f"finding: it {'fails' if isinstance(finding, JointWitness) else 'holds at every size'}"
    yield from (
        f"{label}: {text}" for label, text in (show.witness(finding) if isinstance(finding, JointWitness) else ())
    )
    yield from (f"plate: {plate.name}{', ordered' * plate.ordered}" for plate in spec.plates if not plate.partition)
    yield from (f"variable: {show.domain(variable)}" for variable in spec.variables)
    for role, law in spec.laws.items():
        yield f"family: the density {role} {'is proportional to' if law.normalize else 'is'} {show(law.density)}"
