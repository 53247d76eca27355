"""The likelihood of a prior with a Levy density: the law of the count that one observation gives to an atom.

The count is a scalar, or a vector with a product as its density. Then z[i] is the count of an atom in block i, and
the likelihood has one further vector, which is 1 in the blocks where the observation is at risk and else 0.
"""

from dataclasses import replace

from workbench.syntax import terms as t
from workbench.syntax.spec import Law, Spec, Variable
from workbench.syntax.terms import Term

SEEN = t.sym("k")  # the number of observations that have counted an atom


def count_of(spec: Spec) -> Variable:
    return spec[spec.laws["likelihood"].drawn[0]]


def law_of_count(spec: Spec) -> Term:
    """The density of the count of an atom in block i."""
    match spec.laws["likelihood"].density:
        case ("prod", body, t.ONE, t.SIZE) if count_of(spec).shape == "vector":
            return body
        case density:
            return density


def chance(spec: Spec, count: int) -> Term:
    """That an observation gives this count to an atom in block i."""
    return t.replace(law_of_count(spec), {count_of(spec).term: t.num(count)})


def at_risk(spec: Spec) -> Variable | None:
    """The vector that says where an observation is at risk, if the model has one."""
    if "prior" not in spec.laws or t.tag(spec.laws["prior"].density) != "levy":
        return None
    return next((spec[name] for name in spec.known if spec[name].shape == "vector"), None)


def all_at_risk(spec: Spec) -> Spec:
    """The model without censoring. In its update, the number of observations stands for the number at risk."""
    risk, count = at_risk(spec), count_of(spec)
    if risk is None:
        return spec
    scalar = replace(count, shape="scalar")
    likelihood = Law((count.name,), t.replace(law_of_count(spec), {count.term: scalar.term, risk.term: t.ONE}))
    variables = tuple(scalar if variable == count else variable for variable in spec.variables if variable != risk)
    counted = {t.datasum(risk.term): t.SAMPLE_SIZE}
    update = spec.update and {name: t.replace(rule, counted) for name, rule in spec.update.items()}
    return replace(spec, variables=variables, laws={**spec.laws, "likelihood": likelihood}, update=update)


def among_those_at_risk(spec: Spec, formula: Term) -> Term:
    """A formula of the model without censoring, with the number at risk in block i for the number of observations."""
    risk = at_risk(spec)
    return formula if risk is None else t.replace(formula, {t.SAMPLE_SIZE: t.datasum(risk.term)})
