"""The parameters at which a marginal is in its family again: for induction on the mass, and for diagnosis."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from workbench.algebra.quoting import quote
from workbench.kernel.claims.projection import Fibre, Projection, projected, tail_of
from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.values import Value
from workbench.prover.advisor import Search
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm, solve_for
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def induced_changes(spec: Spec, role: str, how: Projection) -> dict[str, Term]:
    """New values for the scalars, and for the merged coordinate, read off the marginal's coefficients."""
    law, reader = spec.laws[role], scratch(spec, tail_of(how))
    parameters, algebra = spec.closure(spec.parameters(role)), reader.algebra
    fine = loosely(Declaring(reader, parameters))
    plain = projected(fine, how)
    new = loosely(Declaring(plain, parameters, tag="new"))
    solved: dict[str, Value] = {}

    def rule(name: str, position: Value | None) -> Value:
        if position is not None and (how != "merge" or position.key != plain.size.key):
            return plain.scalar(name, position)
        return solved[name] if name in solved else new.scalar(name, position)

    unknown = View(plain, {name: partial(rule, name) for name in parameters if spec[name].shape != "matrix"})
    coarse = loosely(Declaring(plain, law.drawn, law.drawn))
    marginal = logarithm(Fibre(Proof(spec, Search()), role, fine, coarse, ()).marginal(law.density, how))

    def roots() -> Iterator[tuple[str, Value]]:
        density = logarithm(unknown.taking(coarse, law.drawn).number(law.density))
        for equation in Features(reader.scope, set(law.drawn)).add(marginal).add(density, -1).numbers.values():
            atoms = [atom for atom in algebra.atoms.of(equation.uses) if new.declared(atom) and atom.name not in solved]
            root = solve_for(equation, atoms[0]) if len(atoms) == 1 else None
            if root is not None and not algebra.atoms.level(root.mask):
                yield atoms[0].name, root

    while found := next(roots(), None):
        solved[found[0]] = found[1]
    usual = {name: plain.scalar(name, None if spec[name].shape == "scalar" else plain.size) for name in solved}
    return {name: as_model_term(quote(new), reader.scope.layout) for name, new in solved.items() if new - usual[name]}


def changes(spec: Spec, role: str, how: Projection) -> Iterator[dict[str, Term]]:
    """Candidates: what the coefficients say; then a Schur complement; then a small shift of one scalar."""
    try:
        found = induced_changes(spec, role, how)
        yield from [found] if found else []
    except (Unable, Impossible):
        pass
    parameters = [spec[name] for name in spec.parameters(role)]
    matrices = {variable.name: t.ONE for variable in parameters if variable.shape == "matrix"}
    shifts = [
        {variable.name: t.add(variable.term, t.num(shift))}
        for shift in map(Fraction, ("1", "-1", "1/2", "-1/2", "2"))
        for variable in parameters
        if variable.shape == "scalar"
    ]
    yield from [matrices] if matrices else []
    yield from shifts
    yield from (matrices | shift for shift in shifts if matrices)
