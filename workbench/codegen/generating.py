"""The generator's driver: it checks a model, writes its module, audits that, and saves it."""

import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from pathlib import Path

from workbench.codegen.arrays.array_audit import array_faults
from workbench.codegen.arrays.array_module import array_source
from workbench.codegen.derive.problem import problem_of
from workbench.codegen.emit.assembly import MARK, Provenance, emitted, identity_of
from workbench.codegen.lower.array_layouts import uncoded
from workbench.codegen.samplers.eligibility import NoSampler, is_sampled
from workbench.codegen.verify.module_audit import as_audited, faults
from workbench.files import written_atomically
from workbench.language.joint.joining import joint_of
from workbench.language.loading import load
from workbench.language.models import Checkable, Model
from workbench.syntax import terms as t
from workbench.syntax.arrays import has_arrays
from workbench.syntax.counts import all_at_risk, among_those_at_risk, at_risk
from workbench.syntax.errors import ModelError
from workbench.syntax.point_masses import ignored_points
from workbench.syntax.unknown_functions import unknown_function
from workbench.theory.checking import check
from workbench.theory.derivation import Derivation, derive

_OPEN = ("bounded", "unknown")  # which of the two a search ends in can depend on the machine, and the bytes must not
_NOT_BY_NUMBER_AT_RISK = "it was not shown that censoring acts only through the number at risk in each block"
_checked = lru_cache(maxsize=1)(check)


@lru_cache(maxsize=1)
def _sampler(model: Checkable, collapse: tuple[str, ...] | None) -> str:
    from workbench.codegen.samplers.driver import sampler_source  # slow to import, and most models have no sampler

    return sampler_source(model, collapse)


def _loaded(model: Checkable | str | Path) -> Checkable:
    return load(model) if isinstance(model, str | Path) else model


def obstacle(model: Checkable | str | Path) -> str:
    """Why a model gets no module, or "" if it gets one."""
    model = _loaded(model)
    if any(map(unknown_function, model.spec.laws.values())):
        return "its density has an unknown function; put a formula in its place"
    if is_sampled(model):
        try:
            _sampler(model, None)
        except NoSampler as refusal:
            return str(refusal)
        return ""
    if not isinstance(model, Model):
        return "a bare Family has no update; make it the likelihood of a Model"
    if reason := uncoded(model.spec):
        return reason
    for role, name, _ in ignored_points(model.spec):
        if model.spec.laws[role].normalize or _checked(model)[f"{role}.normalized"].verdict != "proved":
            return f"the {role} singles out a value of {name} that has probability 0; if it is an atom, use WithAtoms"
    claim = _checked(model)["update.conjugate"]
    if claim.verdict != "proved":
        return f"update.conjugate is {claim.verdict}: {claim.reason}".rstrip(": ")
    return "" if at_risk(model.spec) is None or _only_those_at_risk_count(model) else _NOT_BY_NUMBER_AT_RISK


def _only_those_at_risk_count(model: Model) -> bool:
    """The proof of the predictive rule shows that the others count no atom. The update must use just their number."""
    spec = derive(model).spec
    uncensored = all_at_risk(spec).update or {}
    is_same = spec.update == {name: among_those_at_risk(spec, rule) for name, rule in uncensored.items()}
    is_free = not any(spec[name] == at_risk(spec) for rule in uncensored.values() for name in t.names(rule))
    return is_same and is_free and _checked(model)["update.predictive"].verdict == "proved"


def _provenance(model: Checkable) -> Provenance:
    obligations = list(_checked(model))
    claims = {str(each.id): "open" if each.verdict in _OPEN else str(each.verdict) for each in obligations}
    bases = {str(each.id): each.basis for each in obligations if each.verdict not in _OPEN}
    return Provenance(model.name, model.title, claims, bases, model.spec)


def source(model: Checkable | str | Path, collapse: Iterable[str] | None = None) -> str:
    """The text of a model's module. A model whose `update.conjugate` is not proved is refused, with the reason.

    A function that fails the audit is withheld, with a warning: it raises, and says where it went wrong.
    A joint model gets a sampler, whose steps integrate out the variables of `collapse`, or else those it chooses.
    """
    model = _loaded(model)
    if is_sampled(model):
        try:
            return _sampler(
                model, None if collapse is None else (collapse,) if isinstance(collapse, str) else (*collapse,)
            )
        except NoSampler as refusal:
            raise ModelError(f"{model.name}: no sampler is generated, since {refusal}") from None
    if collapse is not None:
        raise ModelError(f"{model.name}: only the sampler of a joint model has variables to collapse")
    if reason := obstacle(model):
        raise ModelError(f"{model.name}: no code is generated, since {reason}")
    derived = derive(model)
    assert isinstance(derived, Derivation)  # a joint model has got its sampler above
    spec, provenance = derived.spec, _provenance(model)
    if has_arrays(spec):
        text = array_source(spec, provenance)
        return array_source(spec, provenance, _announced(model, wrong)) if (wrong := array_faults(spec, text)) else text
    problem = problem_of(spec, derived.recursion)
    text = emitted(spec, problem, provenance)
    wrong = faults(as_audited(derived), text)
    return emitted(spec, problem, provenance, withheld=_announced(model, wrong)) if wrong else text


def _announced(model: Checkable, withheld: dict[str, str]) -> dict[str, str]:
    warnings.warn(f"{model.name}: withheld after a failed audit: {', '.join(sorted(withheld))}", stacklevel=3)
    return withheld


def generate(model: Checkable | str | Path, out_dir: str | Path, collapse: Iterable[str] | None = None) -> Path:
    """Write `out_dir/<name>.py`. Only a file that an earlier call wrote is replaced.

    Models that come from no file have no name, so each different one gets the next of model.py, model_2.py and so on.
    """
    model = _loaded(model)
    path = Path(out_dir) / f"{model.name}.py"
    if path.exists() and not _is_generated(path):
        raise ModelError(f"{path} exists and was not written by `workbench generate`; choose another folder")
    text = source(model, collapse)
    if "name" not in vars(model):
        identity = (
            joint_of(model).digest if is_sampled(model) else identity_of(derive(model).spec, model.spec)
        ).encode()
        path = next(p for p in _numbered(path) if not p.exists() or (_is_generated(p) and identity in p.read_bytes()))
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_atomically(path) as file:
        file.write(text.encode())
    return path


def _is_generated(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(MARK.encode())


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}_{number}") for number in count(2))
