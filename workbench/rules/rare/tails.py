"""That no update exists, where the prior's hyperparameters do not separate from the parameter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.analysis.bounding_moves import JUMPS
from workbench.kernel.analysis.calculus import running
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.claims.update_witnesses import AgainstEveryUpdate, Posterior
from workbench.kernel.claims.witnesses import density
from workbench.kernel.failures import Unable
from workbench.kernel.inference import about
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Witness
from workbench.syntax.terms import Term

FAR, LEAST_FAR = t.sym("w"), 100  # the variable along a path, and where it starts


@dataclass(frozen=True, kw_only=True)
class NoMember(AgainstEveryUpdate):
    """No update exists if, whatever the new hyperparameters, posterior over prior is not a positive constant.

    They are left free, and split into cases. In each case the quotient tends to 0 or to infinity along one of the
    `paths`, or differs between two. A path gives each coordinate of the parameter by i, the new hyperparameters and
    perhaps FAR.
    """

    kind = "no member"
    paths: tuple[Mapping[str, Term], ...]

    def witness(self) -> Witness:
        return replace(super().witness(), paths=self.paths)

    def check(self, posterior: Posterior, reader: Reader) -> None:
        spec, scope = posterior.spec, reader.scope
        ends = [end for variable in spec.variables for end in variable.domain.terms]
        if spec.laws["likelihood"].normalize or any(_continuous(spec, end) != end for end in ends):
            raise Unable("a constant or a support may jump along a path")
        if scope.groups or any(spec[name].shape == "matrix" or spec[name].domain.discrete for name in posterior.latent):
            raise Unable("a path runs through real coordinates")
        posterior.possible(reader)
        laws = {role: replace(law, density=_continuous(spec, law.density)) for role, law in spec.laws.items()}
        proof = about(posterior.proof, replace(spec, laws=laws))
        each_case = partial(self._each_case, Posterior(proof, posterior.witness))
        proof.lemma("no member", scope.layout, each_case, point=scope.point)

    def _each_case(self, posterior: Posterior, reader: Reader) -> Callable[[], None]:
        view, sample = posterior.sample(reader)
        algebra, new = view.algebra, posterior.any_prior(view)

        def quotient(path: Mapping[str, Term], w: Value) -> Value:
            def coordinate(name: str, place: Value | None) -> Value:
                return new.apply(t.at_index(path[name], t.num(int(place.constant) if place else 1)), w=w)

            rules = {name: partial(coordinate, name) for name in posterior.latent}
            above, below = posterior.at(View(view, rules), sample), density(View(new, rules), "prior")
            for value in (above, below):
                value.require(s.POSITIVE, "a density vanishes along a path")
            return above / below

        def check() -> None:
            w, levels = running(view.scope, FAR, algebra.of(LEAST_FAR), None), []
            for value in (quotient(path, w) for path in self.paths):
                if value.uses & w.mask:  # 1/w is not integrable, nor is anything between two multiples of it
                    if any(Growth(w).integrable(side / w) for side in (value, 1 / value)):
                        return
                    continue
                levels.append(algebra.log(value))
                if not (levels[-1] - levels[0]).decide(s.NULL):
                    return
            raise Unable("posterior over prior may be constant")

        return check


def _continuous(spec: Spec, term: Term) -> Term:
    """The same function, written so that it has a value only where it is continuous in the parameter."""

    def moves(*parts: Term) -> bool:
        return any(spec.reads(part) & set(spec.laws["prior"].drawn) for part in parts)

    match term:
        case ("rf" | "ff" | "binomial", _, count) if moves(count):
            raise Unable("a density may jump along a path")
        case (operator, *_) if operator in (*JUMPS, "ge", "sign", "if") and moves(*t.children(term)):
            raise Unable("a density may jump along a path")
        case ("pow", base, exponent) if moves(exponent):
            return ("exp", t.mul(_continuous(spec, exponent), ("log", _continuous(spec, base))))
    return t.rebuild(term, partial(_continuous, spec))
