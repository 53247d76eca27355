"""The driver for samplers: it checks a joint model, plans its sweep, and writes its module."""

from workbench.codegen.samplers.code.vocabulary import Vocabulary
from workbench.codegen.samplers.eligibility import is_partition_law
from workbench.codegen.samplers.formulas.like_terms import NoSampler
from workbench.codegen.samplers.planning import Planner
from workbench.codegen.samplers.sampler_module import module_text
from workbench.codegen.samplers.steps.mixture_parts import normalized
from workbench.language.joint.joining import joint_of
from workbench.language.models import Checkable
from workbench.prover.search import SECONDS
from workbench.syntax.joint.model import NORMALIZED, JointSpec, JointWitness
from workbench.theory.checking import check
from workbench.theory.joint.deriving import Deriving, deriving


def sampler_source(model: Checkable, collapse: tuple[str, ...] | None) -> str:
    """The text of the sampler. Raises `NoSampler` with the cause if no correct one can be written."""
    spec = joint_of(model)
    _require_supported(spec)
    words, work = Vocabulary(spec), deriving(spec, SECONDS)
    claims = {NORMALIZED: _normalized(work)}
    if is_partition_law(model):
        claims |= {str(each.id): "proved" for each in check(model) if each.verdict == "proved"}
    planner = Planner(words, work)
    for name in (name for name in collapse or () if name not in spec.latent):
        raise NoSampler(f"{name!r} cannot be integrated out: the latent variables are {list(spec.latent)}")
    sweep = planner.chosen() if collapse is None else planner.named(spec.in_order(collapse))
    return module_text(words, work, sweep, model.name, model.title, claims)


def _normalized(work: Deriving) -> str:
    theorem = normalized(work)
    if theorem is None or not isinstance(theorem.finding, JointWitness):
        return "proved" if theorem else "open"
    if theorem.finding.kind == "negative":
        raise NoSampler(f"the family of {theorem.finding.variable} is negative somewhere")
    return "refuted"


def _require_supported(spec: JointSpec) -> None:
    if not spec.latent:
        raise NoSampler("every drawn variable is observed, so there is nothing to sample")
    for variable in spec.variables:
        plates = (*variable.plates, variable.labels) if not spec.is_partition(variable.name) else variable.plates
        for place, plate in enumerate(plates):
            partition = spec.plate(plate).partition if plate else ""
            if partition in spec.latent and (place or variable.labels or variable.name not in spec.latent):
                raise NoSampler(
                    f"the blocks of the latent partition {partition} may carry only latent numbers, with the block "
                    f"as their first subscript and no other, which {variable.name} is not"
                )
