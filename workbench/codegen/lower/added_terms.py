"""How each of the terms that further systems add to the language is computed."""

from collections.abc import Callable

from workbench.codegen.lower.array_layouts import coding_of
from workbench.codegen.lower.code_graph import Expr, call, quoted, text
from workbench.codegen.lower.identifiers import Names
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, RIGHT, Spec
from workbench.syntax.terms import SIZE, Term


def lowered_extension(term: Term, lower: Callable[[Term], Expr], spec: Spec, names: Names) -> Expr | None:
    """The code of such a term, or None for an ordinary one."""
    match term:
        case ("order",):
            return call("_order", lower(SIZE))
        case ("end", side, _):
            return call("_pair_ends", lower(SIZE), text(side))
        case ("gram", body, nugget, site):
            sites = {LEFT: t.sym("row site"), RIGHT: t.sym("column site")}
            function = lower(t.node("kernel", t.replace(body, sites), *sites.values()))
            return call("_gram", function, lower(nugget), lower(site))
        case ("inversions" | "cycles" as counted, code):  # a ranking has as many as its inverse, the permutation
            routine, name = "_inversion_code" if counted == "inversions" else "_opens_cycle", t.name_of(code)
            rows = coding_of(spec[name]).write(lower(code))
            return call("_sum", call("_float", call(routine, quoted(names[name]), rows, text(0))))
    return None
