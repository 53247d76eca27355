"""The parameters at which a marginal is in its family again: for induction on the mass, and for diagnosis."""

from collections.abc import Iterator
from fractions import Fraction

from workbench.kernel.errors import Impossible, Unable
from workbench.kernel.projection import SCHUR, Fibre, projected, tail_of
from workbench.kernel.proof import Proof
from workbench.kernel.quoting import quote
from workbench.kernel.views import Declaring, View
from workbench.language import terms as t
from workbench.language.spec import Spec
from workbench.language.terms import Term
from workbench.prover.advisor import Search
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm, solve_for


def induced_changes(spec: Spec, role: str, how: str) -> dict[str, Term]:
    """New values for the scalars, and for the merged coordinate, read off the marginal's coefficients."""
    law, reader = spec.laws[role], scratch(spec, tail_of(how))
    parameters, algebra = spec.closure(spec.parameters(role)), reader.algebra
    fine = loosely(Declaring(reader, parameters))
    plain = projected(fine, how)
    new = loosely(Declaring(plain, parameters, tag="new"))
    solved: dict[str, object] = {}

    def rule(name: str) -> object:
        def value(position: object) -> object:
            touched = position is None or (how == "merge" and position.key == plain.size.key)  # type: ignore[attr-defined]
            return solved.get(name) or new.scalar(name, position) if touched else plain.scalar(name, position)  # type: ignore[arg-type]

        return value

    unknown = View(plain, {name: rule(name) for name in parameters if spec[name].shape != "matrix"})  # type: ignore[misc]
    coarse = loosely(Declaring(plain, law.drawn, law.drawn))
    marginal = logarithm(Fibre(Proof(spec, Search()), role, fine, coarse, ()).marginal(law.density, how))
    while True:
        unknown.forget()
        density = logarithm(unknown.taking(coarse, law.drawn).number(law.density))
        options = []
        for equation in Features(reader.scope, set(law.drawn)).add(marginal).add(density, -1).numbers.values():
            atoms = [atom for atom in algebra.atoms.of(equation.uses) if new.declared(atom) and atom.name not in solved]
            roots = [(len(atoms), atom.name, solve_for(equation, atom)) for atom in atoms]
            options += [found for found in roots if found[2] is not None and not algebra.atoms.level(found[2].mask)]
        if not options or min(option[0] for option in options) > 1:
            break
        _, name, solved[name] = min(options, key=lambda option: option[0])
    usual = {name: plain.scalar(name, None if spec[name].shape == "scalar" else plain.size) for name in solved}
    return {
        name: as_model_term(quote(value), reader.scope.layout) for name, value in solved.items() if value - usual[name]
    }  # type: ignore[operator, arg-type]


def changes(spec: Spec, role: str, how: str) -> Iterator[dict[str, Term]]:
    """Candidates: what the coefficients say; then a Schur complement; then a small shift of one scalar."""
    try:
        found = induced_changes(spec, role, how)
        yield from [found] if found else []
    except (Unable, Impossible):
        pass
    parameters = [spec[name] for name in spec.parameters(role)]
    matrices = {variable.name: SCHUR for variable in parameters if variable.shape == "matrix"}
    shifts = [
        {variable.name: t.add(variable.term, t.num(shift))}
        for shift in map(Fraction, ("1", "-1", "1/2", "-1/2", "2"))
        for variable in parameters
        if variable.shape == "scalar"
    ]
    yield from [matrices] if matrices else []
    yield from shifts
    yield from (matrices | shift for shift in shifts if matrices)
