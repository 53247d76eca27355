"""Reports and derivations as plain text."""

from workbench.language.rendering import Renderer
from workbench.theory.derivation import Derivation
from workbench.theory.obligations import Report


def report_text(report: Report) -> str:
    width = max(len(obligation.id) for obligation in report)
    rows = [f"  {o.id:{width}}  {o.verdict}  {o.reason}".rstrip() for o in report]
    return "\n".join([f"{report.name}: {report.title}", *rows])


def derivation_text(derivation: Derivation) -> str:
    show, spec = Renderer(derivation.spec), derivation.spec
    lines = [f"{derivation.name}: {derivation.title}"]
    lines += [f"  constant of the {role}: {show(term)}" for role, term in derivation.constants.items()]
    if derivation.canonical:
        lines.append(f"  prior: {show(derivation.kernels['prior'])}")
        for name in spec.hyperparameters:
            low, high = (show(end) if end else None for end in (spec[name].domain.low, spec[name].domain.high))
            lines.append(f"  {low} < {show(spec[name].term)} < {high}")
    lines += [f"  {show(spec[name].term)} -> {show(term)}" for name, term in (spec.update or {}).items()]
    return "\n".join([*lines, *(f"  note: {note}" for note in derivation.notes)])
