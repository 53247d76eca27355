"""The paper's diagrams, each with the obligation that decides it."""

from workbench.syntax.kinds import system_of
from workbench.theory.diagrams import Diagram
from workbench.theory.drawings import Drawing
from workbench.theory.obligations import Report


def _square(name: str, claim: str, corners: str, labels: str) -> Diagram:
    """The corners row by row; the labels of the top, the left, the right and the bottom."""
    (a, b, c, d), (top, left, right, bottom) = corners.split(" | "), labels.split(" | ")
    return Diagram.drawn(name, claim, (a, top, b), (a, left, c), (b, right, d), (c, bottom, d))


def squares(report: Report) -> list[Drawing]:
    """Those that the model has, and then its own."""
    spec = report.spec
    law = "family" if "family" in spec.laws else "likelihood"
    triangle = [("X_K", "f_KJ", "X_J"), ("X_J", "f_JI", "X_I"), ("X_K", "f_KI", "X_I")]
    found = [
        Diagram.drawn("(2.1)", "projectors.compose", *triangle),
        _square("(4.2)", f"{law}.projective", "T_J | M(X_J) | T_I | M(X_I)", "P_J | g_JI | f_JI | P_I"),
        _square("(4.2)", "prior.projective", "Y_J | M(T_J) | Y_I | M(T_I)", "P_J | h_JI | g_JI | P_I"),
        _square("(A.2)", "statistic.projective", "X_J | U_J | X_I | U_I", "S_J | f_JI | g_JI | S_I"),
        _square(
            "(6.3)", "update.projective", "X_J^n x Y_J | Y_J | X_I^n x Y_I | Y_I", "T_J | f_JI x h_JI | h_JI | T_I"
        ),
        _square(
            "(4.3)",
            "posterior.commutes",
            "P_J[Theta_J] | P_J[Theta_J given X_J] | P_I[Theta_I] | P_I[Theta_I given X_I]",
            "x_J | g_JI | g_JI | f_JI x_J",
        ),
    ]
    if any(spec[name].domain.one_hot for name in spec.laws[law].drawn) and not spec.ordered:
        found.append(_square("(7.5)", "limit.statistic", "V | M(V) | X_I | U_I", "S | f_I | g_I | S_I"))
    if any(variable.permutation for variable in spec.variables):
        corners = "S_{n+1} | K_{n+1} | S_n | K_n"
        found.append(_square("(7.8)", "projectors.compose", corners, "psi_{n+1} | f_{n+1,n} | pr | psi_n"))
    claims = {obligation.id for obligation in report}
    found = found if system_of(spec).indexed else []  # with one index, every square is a single arrow
    return [diagram for diagram in (*found, *report.diagrams) if diagram.claim in claims]
