"""What would make a refuted claim true. Each candidate is a changed model, and is reported only once it is proved."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import inf

from workbench.kernel.errors import OutOfTime, time_limit
from workbench.language.rendering import Renderer
from workbench.prover.attempts import FAILURES
from workbench.prover.changes import induced_changes
from workbench.prover.search import Prover
from workbench.prover.systems.search import prover_for
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import ADD, HALF_LINE, LEFT, MAX, MIN, RIGHT, Domain, Spec, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate
from workbench.theory.obligations import Remedy

SECONDS = 1.5  # for all the candidates of one claim
Candidates = Iterator[tuple[str, Spec]]


def remedies(prover: Prover, claim: str) -> tuple[Remedy, ...]:
    """The first candidate that is proved, the mildest first."""
    try:
        with time_limit(SECONDS):
            for text, spec in _candidates(prover, claim):
                theorem = _valid(spec) and prover_for(spec, SECONDS / 2).prove(claim, attempts=2)
                if theorem:
                    return (Remedy(text, theorem),)
    except (OutOfTime, *FAILURES):
        pass
    return ()


def _valid(spec: Spec) -> bool:
    try:
        validate(spec)
    except (ModelError, KeyError):
        return False
    return True


def _candidates(prover: Prover, claim: str) -> Candidates:
    spec, (role, _, kind) = prover.spec, claim.partition(".")
    if claim == "update.conjugate":
        if spec.update is not None and prover.derived_update is not None:
            show = Renderer(spec)
            rules = "; ".join(
                f"{show(spec[name].term)} -> {show(rule)}" for name, rule in prover.derived_update.items()
            )
            yield f"the update is {rules}", replace(spec, update=prover.derived_update)
        yield from _wider_domains(spec)
        return
    parameters = [spec[name] for name in (spec.hyperparameters if role == "update" else spec.parameters(role))]
    parameters = [v for v in parameters if all(v.name not in law.drawn for law in spec.laws.values())]
    if kind == "normalized" and not spec.laws[role].normalize:
        free = replace(spec, laws={**spec.laws, role: replace(spec.laws[role], normalize=True)})
        yield from _narrower_domains(spec, parameters)
        if (density := prover_for(free, SECONDS / 3).density(role)) is not None:
            text = f"the density is divided by {Renderer(spec)(t.factors(density)[-1][1])}"
            yield text, replace(spec, laws={**spec.laws, role: replace(spec.laws[role], density=density)})
        return
    if system_of(spec).merges and role != "update" and kind == "projective":
        yield from _other_merges(spec, role, parameters)
    yield from _simpler_shapes(spec, parameters)
    yield from _fixed_values(spec, parameters)
    yield from _narrower_domains(spec, parameters)


def _changed(spec: Spec, old: Variable, new: Variable | None, rewrite: dict[Term, Term] | None = None) -> Spec:
    """With one variable replaced or removed, and its occurrences rewritten; a claimed update of it is derived anew."""

    def term(part: Term) -> Term:
        key = (*part[:2], t.INDEX) if part[0] == "at" else part
        return rewrite[key] if rewrite and key in rewrite else t.rebuild(part, term)

    def variable(v: Variable) -> Variable:
        ends = {side: term(end) for side in ("low", "high", "total") if (end := getattr(v.domain, side))}
        return replace(v, domain=replace(v.domain, **ends))  # type: ignore[arg-type]

    variables = tuple(variable(v) for v in (new if v is old else v for v in spec.variables) if v)
    laws = {role: replace(law, density=term(law.density)) for role, law in spec.laws.items()}
    update = spec.update and {name: term(rule) for name, rule in spec.update.items()}
    return replace(
        spec, variables=variables, laws=laws, update=None if rewrite and old.name in (update or ()) else update
    )


def _other_merges(spec: Spec, role: str, parameters: list[Variable]) -> Candidates:
    """Sec. 4.2: a projective family induces the projector on its parameter."""
    try:
        induced = induced_changes(spec, role, "merge")
    except FAILURES:
        induced = {}
    changed, texts = spec, []
    for name, term in induced.items():
        merge = t.replace(term, {("at", name, t.add(t.SIZE, t.MINUS_ONE)): LEFT, ("at", name, t.SIZE): RIGHT})
        changed = _changed(changed, changed[name], replace(changed[name], merge=merge))
        texts.append(f"{name} merges as (u, v) -> {Renderer(replace(spec, variables=()))(merge)}")
    if induced and all(spec[name].shape == "vector" for name in induced):
        yield " and ".join(texts), changed
    for variable in parameters:
        for title, merge in (("Add", ADD), ("Max", MAX), ("Min", MIN)):
            if variable.shape == "vector" and variable.merge not in (ADD, merge):
                yield f"{variable.name} merges by {title}", _changed(spec, variable, replace(variable, merge=merge))


def _simpler_shapes(spec: Spec, parameters: list[Variable]) -> Candidates:
    for variable in parameters:
        if variable.shape == "matrix":
            diagonal = Variable(variable.name, "vector", HALF_LINE)
            text = f"{variable.name} is diagonal: no entry joins a kept coordinate to a deleted one"
            yield text, _changed(spec, variable, diagonal, {variable.term: ("diag", diagonal.term)})
        elif variable.shape == "vector" and not variable.domain.total:
            common = Variable(variable.name, "scalar", variable.domain)
            text = f"all {variable.name}[i] are equal" + ", on merged blocks too" * system_of(spec).merges
            yield text, _changed(spec, variable, common, {variable.term: common.term})


def _with_domain(spec: Spec, variable: Variable, domain: Domain) -> tuple[str, Spec]:
    show = Renderer(spec)
    low, high = (str(show(end)) if end else infinite for end, infinite in ((domain.low, "-oo"), (domain.high, "oo")))
    interval = f"{'(' if domain.low_open else '['}{low}, {high}{')' if domain.high_open else ']'}"
    return f"{variable.name} ranges over {interval}", _changed(spec, variable, replace(variable, domain=domain))


def _narrower_domains(spec: Spec, parameters: list[Variable]) -> Candidates:
    for variable in parameters:
        domain = variable.domain
        if domain.kind != "real" or domain.total:
            continue
        low, high = (t.number(end) if end else default for end, default in ((domain.low, -inf), (domain.high, inf)))
        if (domain.low and not domain.low_open) or (domain.high and not domain.high_open):
            yield _with_domain(spec, variable, replace(domain, low_open=True, high_open=True))
        for cut in (0, 1) if low is not None and high is not None else ():
            if low < cut < high:  # type: ignore[operator]
                yield _with_domain(spec, variable, replace(domain, low=t.num(cut), low_open=True))
                yield _with_domain(spec, variable, replace(domain, high=t.num(cut), high_open=True))


def _wider_domains(spec: Spec) -> Candidates:
    for variable in map(spec.__getitem__, spec.hyperparameters):
        if variable.domain.high and variable.domain.low:
            yield _with_domain(spec, variable, replace(variable.domain, high=None, high_open=True))


def _fixed_values(spec: Spec, parameters: list[Variable]) -> Candidates:
    """Only values inside the domain: at its ends a model tends to be trivial."""
    for value in (Fraction(0), Fraction(1), Fraction(1, 2)):
        for variable in parameters:
            low, high = (t.number(end) if end else None for end in (variable.domain.low, variable.domain.high))
            if variable.shape == "scalar" and (low is None or low < value) and (high is None or value < high):
                yield f"{variable.name} = {value}", _changed(spec, variable, None, {variable.term: t.num(value)})
