"""Whether some value of the parameters fits every size. Without one, the limit theorems would speak of nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.analysis.calculus import running
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.claims.updates import updated
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Refutation, Result, Rule, about
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.rules.limits.criteria import TAIL, W
from workbench.rules.limits.hypotheses import Check, at_every_size
from workbench.syntax import terms as t
from workbench.syntax.kinds import formula_of, system_of
from workbench.syntax.spec import ADD, MAX, MIN, Spec, Variable
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Witness
from workbench.syntax.terms import Term

CLAIM = "parameters.exist"


def parameters_of(spec: Spec) -> list[Variable]:
    """The variables that no law draws, and that are not the argument of a law's formula."""
    drawn = {name for law in spec.laws.values() for name in law.drawn}
    arguments = {name for law in spec.laws.values() for name in t.names(formula_of(law)[1] or t.ONE)}
    return [variable for variable in spec.variables if variable.name not in drawn | arguments]


def in_doubt(spec: Spec) -> list[Variable]:
    """The parameters whose declarations do not show at a glance that a value fits every size."""
    return [v for v in parameters_of(spec) if not (_has_room(v) and _can_be_split(spec, v))] * system_of(spec).indexed


def _has_room(variable: Variable) -> bool:
    """Whether the domain is the same at every size, and has numbers for ends or only one end."""
    domain = variable.domain
    if variable.permutation or variable.code in ("path", "blocks", "ranking", "point"):
        return True  # its index system has declared its domain
    two_ends = [end for end in (domain.low, domain.total or domain.high) if end and domain.low]
    is_plain = len(two_ends) < 2 or all(t.number(end) is not None for end in two_ends)
    return is_plain and not any(map(_changes_with_the_index, domain.terms))


def _changes_with_the_index(end: Term) -> bool:
    """Whether an end uses the size, or all the coordinates together."""
    return t.uses_size(end) or t.contains(end, "order", "sets", *t.OF_WHOLE_VECTORS)


def _can_be_split(spec: Spec, variable: Variable) -> bool:
    """Whether a block's value can be shared between two halves, again and again, whatever the other values do."""
    if not system_of(spec).merges:
        return True
    if any(t.contains(end, "at") for end in variable.domain.terms):
        return False
    if variable.shape == "scalar":
        return True
    low, high = variable.domain.low, variable.domain.high
    if variable.merge == ADD:
        return low in (None, t.ZERO) and high is None
    return variable.merge in (MAX, MIN) and not variable.domain.total


@dataclass(frozen=True, kw_only=True)
class SomeValueFits(Rule[AtAllSizes]):
    """Some value fits every size, if the parameters in doubt have room in turn, once some are given `values`.

    A value is a number or, for a vector, a formula in i. Any other domain in doubt must be free of the size and never
    empty. On partitions, a vector in doubt has `halves`: a formula in u whose merge with itself is u. Any countable
    algebra of blocks embeds in the one that such halving makes.
    """

    claims = (CLAIM,)
    allows_atoms = allows_arrays = True
    values: Mapping[str, Term]
    halves: Mapping[str, Term]

    def reads(self, spec: Spec, claim: str) -> bool:
        return True

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, doubtful = proof.spec, in_doubt(proof.spec)
        if any(t.names(value) or t.uses_size(value) for value in (*self.values.values(), *self.halves.values())):
            raise Unable("a value that fits every size is a plain formula")
        if any(t.has_index(value) for value in self.values.values()) and not spec.ordered:
            raise Unable("a value may use a position only where there are positions")
        alone = about(proof, replace(spec, laws={}, update=None))
        for variable in spec.variables:
            if variable in doubtful or variable.name in self.values:
                lemma = partial(self._fits, alone, variable)
                at_every_size(alone, "a value fits", lemma, spec.closure([variable.name]), self.values.values())
        return Result(Statement(spec, claim), EVERY_SIZE)

    def _fits(self, proof: Proof, variable: Variable, reader: Reader) -> Check:
        spec, name = proof.spec, variable.name
        earlier = [other for other in spec.closure([name]) if other != name and other not in self.values]
        view = updated(Declaring(reader, earlier), self.values, Observations(None))

        def check() -> None:
            if name in self.values and not view.in_domain(name):
                raise Unable(f"the value for {name} leaves its domain")
            if name not in self.values:
                self._require_room(view, variable)
            is_merged = system_of(spec).merges and variable.shape == "vector"
            if not _can_be_split(spec, variable) or (is_merged and name in self.values):
                self._require_halves(proof, view, variable)

        return check

    def _require_room(self, view: View, variable: Variable) -> None:
        domain, spec = variable.domain, view.scope.spec
        for end in domain.terms:
            if _changes_with_the_index(end):
                raise Unable(f"no value of {variable.name} was found that lies in its domain at every size")
        low, high = domain.low, domain.total or domain.high
        rises = low == t.at(variable.name, t.add(t.INDEX, t.MINUS_ONE))
        if rises and variable.initial and high and not t.has_index(high) and domain.high_open and not domain.discrete:
            low = variable.initial  # each coordinate is below the upper end, and so leaves room for the next
        if _has_room(variable) or low is None or high is None:
            return
        if variable.name in spec.reads(t.add(low, high)):
            raise Unable(f"the domain of {variable.name} could not be shown to stay non-empty")
        is_open = domain.low_open or domain.high_open
        for position in view.places(variable.name):
            least, most = view.number(low, position), view.number(high, position)
            (most - least).require(
                s.POSITIVE if is_open else s.NONNEGATIVE, f"the domain of {variable.name} may be empty"
            )
            if domain.discrete and not (least.is_integer or most.is_integer):
                raise Unable(f"the domain of {variable.name} may hold no whole number")

    def _require_halves(self, proof: Proof, view: View, variable: Variable) -> None:
        name, half = variable.name, self.halves.get(variable.name)
        if half is None or variable.domain.total or any(map(t.has_index, variable.domain.terms)):
            raise Unable(f"no way was found to share a value of {name} between ever smaller blocks")
        whole = view if name in self.values else Declaring(view, [name])
        for position in whole.places(name):
            value = whole.scalar(name, position)
            part = whole.apply(half, u=value)
            proof.identity(whole.apply(variable.merge, u=part, v=part), value)
            if name in self.values:  # then only this value was shown to fit
                proof.identity(part, value)
            if not whole.admits(name, position, part):
                raise Unable(f"half of a value of {name} leaves its domain")


@dataclass(frozen=True, kw_only=True)
class NoValueFits(Refutation):
    """No value of `variable` fits every size if an end of its domain runs past every number as the size grows.

    Nor does one if the values of the blocks add up, and each is above some positive number.
    """

    claims = (CLAIM,)
    allows_arrays = True
    variable: str

    def reads(self, spec: Spec, claim: str) -> bool:
        return system_of(spec).indexed and not system_of(spec).enumerated

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        spec, variable = proof.spec, proof.spec[self.variable]
        if variable not in parameters_of(spec):
            raise Unable(f"{self.variable} is no parameter")
        adds_up = system_of(spec).merges and variable.shape == "vector" and variable.merge == ADD
        least = t.number(variable.domain.low or t.ZERO) or 0
        if not (adds_up and least > 0):
            proof.size_free_lemma("an end runs away", 0, partial(self._runs_away, proof, variable))
        return Result(Statement(spec, claim), Witness("no value", 0, variable=self.variable))

    def _runs_away(self, proof: Proof, variable: Variable, reader: Reader) -> Check:
        def check() -> None:
            w = running(reader.scope, W, reader.algebra.of(TAIL), None, whole=True)
            for end, inward in ((variable.domain.low, 1), (variable.domain.high, -1)):
                if end and variable.shape == "scalar" and not t.names(end) and not t.contains(end, *t.BINDERS):
                    found = Growth(w).limit(reader.apply(t.replace(end, {t.SIZE: W}), w=w))
                    if isinstance(found, int) and found == inward:
                        return
            raise Unable(f"the domain of {variable.name} may keep some value")

        return check
