"""Numbers for the corners of a diagram: the witness's, or a small example's. They prove nothing."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from workbench.kernel.claims.masses import Projective
from workbench.kernel.claims.projection import Fibre, projected, step_of, tail_of
from workbench.kernel.claims.updates import both_ways, updated
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.balls import Balls
from workbench.kernel.normal_form.values import Value
from workbench.kernel.theorems import Argument
from workbench.prover.advisor import Search
from workbench.prover.points import Point
from workbench.report.formulas.typesetting import GREEK, letters
from workbench.report.witnesses.two_sides import as_checked, witness_of
from workbench.rules.limits.commuting import Routes
from workbench.rules.limits.hypotheses import coarser
from workbench.rules.limits.sufficiency import entries, observed
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Witness
from workbench.theory.drawings import Drawing
from workbench.theory.obligations import Report

Numbers = dict[str, list[str]]
TRIAL = 3  # of the prover's points: small numbers, not all the same


class Example:
    """A point of a model: the refuting one, if the theorem has it."""

    def __init__(self, spec: Spec, theorem: Argument | None, tail: int | None = None) -> None:
        self.spec, self.how = spec, step_of(spec)
        self.found = theorem.finding if theorem and isinstance(theorem.finding, Witness) else None
        size = 2 if any(variable.shape == "matrix" for variable in spec.variables) else 3
        self.steps = self.found.steps if self.found else 1
        tail = tail_of(self.how) + self.steps - 1 if tail is None else tail
        self.point = Point(spec, self.found.size if self.found else size, TRIAL, tail)
        self.point.values.update(
            {term: t.number(value) or Fraction(0) for term, value in self.found.point} if self.found else {}
        )

    def view(self, names: Iterable[str], parent: View | None = None, tag: str = "") -> Declaring:
        parent, names = parent or self.point.reader, list(names)
        return Declaring(parent, names, tag=tag) if self.found else self.point.draw(parent, names, tag, names)


def numbers(report: Report, diagram: Drawing) -> Numbers:
    spec, theorem, claim = report.spec, report[diagram.claim].theorem, diagram.claim
    if theorem and theorem.statement.diagram:
        return _stated(theorem, theorem.statement.diagram)
    if theorem and isinstance(theorem.finding, Witness) and not (0 < theorem.finding.size <= 5 and witness_of(theorem)):
        return {}
    carry = {"(6.3)": _update, "(4.3)": _posterior, "(A.2)": _statistic, "(4.2)": _marginal}
    if diagram.name not in carry or any(v.code for v in spec.variables):
        return {}
    if theorem and as_checked(theorem) is not theorem:  # its point lies in another model
        return {}
    corners = carry[diagram.name](report, claim)
    return {name: lines for name, lines in zip(diagram.spaces, corners, strict=False) if lines}


def _number(value: Value) -> str:
    exact = value.constant
    if exact is not None and len(str(exact)) < 7:
        return str(exact)
    ball = Balls(value.algebra.atoms).value(value)
    if not ball.is_finite():
        raise Unable("a number has no value")
    return f"{float(ball):.4g}"


def _row(values: Iterable[Value]) -> str:
    return f"({', '.join(map(_number, values))})"


def _values(view: View, names: Iterable[str]) -> str:
    lines = []
    for name in names:
        shape, (stem, digits) = view.scope.spec[name].shape, letters(name)
        if shape == "matrix":
            whole, span = view.array(t.matrix(name)), range(len(view.explicit))
            value = f"[{'; '.join(' '.join(_number(whole.number(j, k)) for k in span) for j in span)}]"
        else:
            value = _row(view.scalar(name, place) for place in view.places(name))
        lines.append(f"{GREEK.get(stem, stem)}{digits} = {value[1:-1] if shape == 'scalar' else value}")
    return "\n".join(lines)


def _update(report: Report, claim: str) -> list[list[str]]:
    spec, conjugate = report.spec, report["update.conjugate"].theorem
    update = spec.update or (conjugate.statement.update if conjugate else None)
    if not update:
        return []
    example, data = Example(spec, report[claim].theorem), spec.laws["likelihood"].drawn
    view = example.view(v.name for v in spec.variables if v.name not in data)
    count, names = example.found.observations if example.found else 1, spec.in_order(update)
    sample = [example.view(data, view, f"observation {k + 1}") for k in range(count)]
    coarse, after = projected(view, example.how), updated(view, update, Observations(None, tuple(sample)))
    seen = [coarse.taking(projected(observation, example.how), data) for observation in sample]
    before = [
        "\n".join([*(_values(observation, data) for observation in views), _values(given, names)])
        for given, views in ((view, sample), (coarse, seen))
    ]
    ends = both_ways(view, update, Observations(None, tuple(sample)))
    return [before[:1], [_values(after, names)], before[1:], [_values(end, names) for end in ends]]


def _posterior(report: Report, claim: str) -> list[list[str]]:
    """Where it follows from (6.3), the posteriors are given by their hyperparameters."""
    witness = witness_of(report[claim].theorem)
    if witness and witness.kind == "posteriors":
        example = Example(report.spec, witness.theorem)
        view, data = example.view(v.name for v in report.spec.variables), report.spec.laws["likelihood"].drawn
        seen = [[_values(each, data)] for each in (view, coarser(view, example.steps))]
        pairs = witness.ratios
        return [seen[0], [], seen[1], [f"odds {_number(a / b) if b else 'infinite'}" for a, b in pairs]]
    follows = report["update.projective"].verdict == report[claim].verdict == "proved"
    return _update(report, "update.projective") if follows else []


def _statistic(report: Report, claim: str) -> list[list[str]]:
    theorem, data = report[claim].theorem, report.spec.laws["likelihood"].drawn
    if theorem is None:
        return []
    example, components = Example(report.spec, theorem), observed(report.spec, theorem.statement.statistic or ())
    view = example.view(variable.name for variable in report.spec.variables)
    views = [view, example.view(data, view, "other")] if example.found else [view]
    coarse = [coarser(each, example.steps) for each in views]

    def statistic(each: View) -> str:
        return "\n".join(_row(entries(each, component)) for component in components)

    first, third = ("\nor ".join(_values(each, data) for each in level) for level in (views, coarse))
    return [[first], [statistic(view)], [third], [statistic(each) for each in coarse]]


def _marginal(report: Report, claim: str) -> list[list[str]]:
    spec, role, theorem = report.spec, claim.partition(".")[0], report[claim].theorem
    law, example, witness = spec.laws[role], Example(spec, theorem), witness_of(theorem)
    fine = example.view(spec.closure(spec.parameters(role)))
    coarse = example.view(law.drawn, projected(fine, example.how))
    given = [_values(view, spec.parameters(role)) for view in (fine, coarse)]
    what = "density at " + _values(coarse, law.drawn).replace("\n", ", ")
    if witness is None:
        orders = (rule.order for rule in theorem.rule.parts(Projective)) if theorem else iter(())
        sides = _both_densities(spec, role, fine, coarse, next(orders, ()))
    elif witness.last.rule == "infinite":
        sides = ["infinite"]
    else:
        sides = [side.decimal or "an integral" for side in witness.sides]
        what = what if witness.exact else "marginal / density at two points" if witness.by_ratios else "cross products"
    return [given[:1], [], given[1:], [f"{what}:\n{sides[0]}", *sides[1:]]]


def _both_densities(spec: Spec, role: str, fine: View, coarse: Declaring, order: Sequence[str]) -> list[str]:
    """The marginal, and the density one step coarser."""
    law, how, proof = spec.laws[role], step_of(spec), Proof(spec, Search())
    sides = [Fibre(proof, role, fine, coarse, order).marginal(law.density, how), coarse.number(law.density)]
    for k, view in enumerate((fine, projected(fine, how)) if law.normalize else ()):
        sides[k] /= Fibre(proof, role, view, None, ()).mass(law.density)
    return list(map(_number, sides))


def _stated(theorem: Argument, diagram: statements.Diagram) -> Numbers:
    paths = Routes(theorem.spec, diagram)
    pair = theorem.finding.routes if isinstance(theorem.finding, Witness) else paths.parallel()[0]
    example, source = Example(theorem.spec, theorem, paths.tail(pair)), paths.ends(pair[0])[0]
    fine = start = example.view(paths.names)
    if paths.spaces[source].coarse:
        start = example.view(paths.spaces[source].variables, projected(fine, example.how), "coarse")
    found: Numbers = {source: [_values(start, paths.spaces[source].variables)]}
    for path in [whole[:end] for whole in pair for end in range(1, len(whole) + 1)]:
        space = paths.ends(path)[1]
        found.setdefault(space, []).append(_values(paths.follow(fine, start, path), paths.spaces[space].variables))
    return found
