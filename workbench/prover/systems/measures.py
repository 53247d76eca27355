"""The prover for laws without a density, and the update of a Levy density."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from workbench.kernel.claims.projection import step_of, tail_of
from workbench.kernel.claims.updates import updated
from workbench.kernel.errors import Unable
from workbench.kernel.goals import Theorem
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.scope import REST
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.quoting import quote
from workbench.language.rendering import Renderer
from workbench.prover import refuting
from workbench.prover.attempts import FAILURES, Method, safely
from workbench.prover.exploring import scratch
from workbench.prover.points import Point
from workbench.prover.search import Prover
from workbench.prover.systems.transforms import levy_forms
from workbench.prover.systems.wording import failure_at
from workbench.prover.updates import derive_update
from workbench.rules.systems.features import chance, one_atom
from workbench.rules.systems.measures import Levy
from workbench.rules.systems.transforms import Laplace
from workbench.syntax import terms as t
from workbench.syntax.kinds import form_of
from workbench.syntax.spec import Law, Spec, Variable
from workbench.syntax.terms import Term

_PREDICTIONS = {
    "new": "the number of new atoms in block i is Poisson with mean {}",
    "old": "an atom seen k times is seen again with probability {}",
}


def predictive_rule(theorem: Theorem) -> dict[str, Term]:
    """From a proof of `update.predictive` that needed no cases: "new", and for binary counts "old"."""
    found = [step.shown for step in theorem.steps if step.rule == "predictive"]
    last = {t.add(REST, t.ONE): t.INDEX}
    return {key: t.replace(quote(value), last) for key, value in found[0].items()} if len(found) == 1 else {}


class MeasureProver(Prover):
    def finding(self, theorem: Theorem) -> str:
        if "values" in theorem.method:
            return failure_at(theorem, "sum of the small jumps")
        show = Renderer(self.spec)
        rules = "; ".join(_PREDICTIONS[key].format(show(term)) for key, term in predictive_rule(theorem).items())
        return rules and f"after n observations, {rules}"

    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        role = claim.partition(".")[0]
        if role == "likelihood":
            yield from super()._proofs(claim, sizes)
        elif role == "update":
            update = self.derived_update if self.spec.update is None else self.spec.update
            if update is None:
                raise Unable("no update was found that keeps the unseen atoms in the prior's family")
            yield from ({"update": update, "summed": summed} for summed in (True, False))
        else:
            transform = form_of(self.spec.laws[role]).transform and claim.endswith("normalized")
            yield from levy_forms(self.spec) if transform else [{}]

    @cached_property
    def derived_update(self) -> dict[str, Term] | None:
        try:
            return _thinning_update(self.spec)
        except FAILURES:
            return None

    def _bounded(self, claim: str) -> Theorem | None:
        return None

    def _large_witnesses(self, claim: str) -> Iterator[Method]:
        return iter(())

    def _witnesses(self, claim: str) -> Iterator[Method]:
        if claim.startswith("likelihood"):
            yield from super()._witnesses(claim)
        elif claim == "update.conjugate" and self.spec.update is None:
            for trial in range(8):
                yield from safely(refuting.no_update_witnesses(one_atom(self.spec), 1, trial), [])
        elif claim == "update.conjugate" or not claim.startswith("update"):
            for trial in range(30):
                for size in (2, 3) if claim.endswith("projective") else (1, 2):
                    yield from safely(self._at_a_point(claim, size, trial), [])

    def _at_a_point(self, claim: str, size: int, trial: int) -> Iterator[Method]:
        spec, projective = self.spec, claim.endswith("projective")
        law = spec.laws.get("family") or spec.laws["prior"]
        point = Point(spec, size, trial, tail_of(step_of(spec)) if projective else 0)
        point.draw(point.reader, [v.name for v in spec.variables if v.name not in law.drawn], drawn=[law.density[2][1]])
        method = {"size": size, "values": point.pairs()}
        faults = (Laplace if form_of(law).transform else Levy).faults
        if claim == "update.conjugate":
            yield {"kind": "ratio", "update": spec.update, "observations": 1 + trial % 2, **method}
        else:
            yield from ({"kind": kind, **method} for kind in (["marginal"] if projective else faults))


def _same_each_time(term: Term) -> Term:
    return t.mul(t.SAMPLE_SIZE, term[1]) if term[0] == "datasum" else t.rebuild(term, _same_each_time)


def _thinning_update(spec: Spec) -> dict[str, Term]:
    """The update of one atom that is never counted, as a plain model; then one hyperparameter absorbs the constant."""
    _, intensity, jump = spec.laws["prior"].density
    scalars = {v.term: ("var", v.name) for v in spec.variables}
    back, density = {new: old for old, new in scalars.items()}, t.replace(intensity, scalars)
    variables = [v for v in spec.variables if v.name not in spec.laws["prior"].drawn]
    laws = {"likelihood": replace(spec.laws["likelihood"], density=chance(spec, 0)), "prior": Law(jump[1:], density)}
    atom = Spec("None", tuple(Variable(v.name, "scalar", replace(v.domain, total=None)) for v in variables), laws)
    update = {name: _same_each_time(rule) for name, rule in derive_update(atom, chance(spec, 0)).items()}
    view = Declaring(scratch(atom), [v.name for v in variables])
    thinned = View(view, {}, sample=Observations(view)).number(t.mul(density, ("pow", chance(spec, 0), t.SAMPLE_SIZE)))
    gap = quote(thinned / updated(view, update, Observations(view)).number(density))
    scales = [name for name in atom.hyperparameters if name not in update and ("var", name) in t.factors(density)]
    if gap != t.ONE and scales:
        scale = max(scales, key=lambda name: spec[name].shape == "vector" and not spec[name].domain.total)
        update[scale] = t.mul(("var", scale), gap)
    return {name: t.replace(rule, back) for name, rule in update.items()}
