"""Under a prior with a Levy density, the posterior law of the weight of an atom that has been seen."""

from dataclasses import dataclass, replace

from workbench.algebra.simplifying import simplified
from workbench.kernel.claims.updates import kernel_of
from workbench.report.published.law_names import NamedLaw, is_proportional, named_kernel
from workbench.rules.systems.thinning import chance
from workbench.syntax import terms as t
from workbench.syntax.kinds import formula_of
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.terms import Term

_TOTAL, _SAMPLE = t.var("total count"), t.var("sample size")  # no variable of a model has a space in its name


@dataclass(frozen=True)
class SeenAtom:
    """The density of its weight is proportional to `kernel`, in which the symbol k is the sum of its counts."""

    kernel: Term
    law: NamedLaw | None


def seen_atom(spec: Spec) -> SeenAtom | None:
    """The intensity times the counts' likelihood. None unless the kernel shows that only their sum matters."""
    intensity, jump = formula_of(spec.laws["prior"])
    if jump is None:
        return None
    weight, likelihood = t.name_of(jump), spec.laws["likelihood"]
    missed, odds = chance(spec, 0), t.div(chance(spec, 1), chance(spec, 0))
    one = t.mul(missed, t.power(odds, spec[likelihood.drawn[0]].term))
    counts = (Variable(t.name_of(each), "scalar", Domain("integer", t.ONE)) for each in (_TOTAL, _SAMPLE))
    wider = replace(spec, variables=(*spec.variables, *counts), laws={"likelihood": likelihood}, update=None)
    if not is_proportional(wider, weight, lambda view: view.number(likelihood.density), one):
        return None
    whole = t.mul(intensity, t.power(missed, _SAMPLE), t.power(simplified(spec, odds), _TOTAL))
    kernel = kernel_of(simplified(wider, whole), {weight})
    letters = {_TOTAL: t.sym("k"), _SAMPLE: t.SAMPLE_SIZE}
    law = named_kernel(wider, weight, kernel)
    law = law and replace(law, parameters=tuple(t.replace(each, letters) for each in law.parameters))
    return SeenAtom(t.replace(kernel, letters), law)
