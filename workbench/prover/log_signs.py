"""Hints for an update that adds a logarithm, as where a distribution function is raised to an unknown power."""

from workbench.rules.rare.logarithms import SignOfLog
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec


def log_hints(spec: Spec) -> tuple[SignOfLog, ...]:
    """One for each formula in the data that the likelihood raises to a power of the parameter, or takes the log of."""
    likelihood, latent = spec.laws["likelihood"], set(spec.laws["prior"].drawn)
    arguments = []
    for part in t.walk(likelihood.density):
        match part:
            case ("pow", base, exponent) if t.names(exponent) & latent:
                arguments.append(base)
            case ("log", argument):
                arguments.append(argument)
    hints = []
    for argument in dict.fromkeys(arguments):
        data = spec.in_order(t.names(argument) & set(likelihood.drawn))
        if data and not t.names(argument) & latent and t.tag(argument) not in ("var", "at"):
            hints.append(SignOfLog(argument=argument, vector=data[0] if t.has_index(argument) else ""))
    return tuple(hints)
