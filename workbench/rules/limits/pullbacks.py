"""The criteria under which a projective limit lives on a subspace. Each is necessary too, where a witness is taken.

The method is the statement (see `Member`), with its `space` and the `ends` of its interval, and the form of the law:
`gaussian`, `dirichlet` or the `factors` of a product. The rules assume that the laws are normalized and projective.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement, pairwise

from workbench.kernel.analysis.calculus import (
    At,
    branch,
    converges,
    derivative,
    limit,
    require_holder,
    running,
    tends_to,
)
from workbench.kernel.claims.laws import Method
from workbench.kernel.claims.projection import Fibre
from workbench.kernel.claims.witnesses import at_witness
from workbench.kernel.errors import Divergent, Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.covariances import Covariances, S, T, increasing_times
from workbench.rules.limits.hypotheses import unbounded
from workbench.rules.limits.marginals import Member, local
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD
from workbench.syntax.terms import Term

TAIL = 3  # where the tests of a series begin, at the earliest
W = t.sym("w")  # tends to infinity
Series = Callable[[View, Value], Value]  # the term at a position


class Criterion:
    """A proof holds at every value of the free scalars; a witness gives them values."""

    def __init__(self, proof: Proof, method: Method) -> None:
        self.proof, self.spec, self.method = proof, proof.spec, unbounded(method)
        self.member, self.refuting = Member(proof.spec, method), "kind" in method

    def run(self, name: str, check: Callable[[View], None], size: int = 0) -> None:
        def checked(free: View) -> None:
            if not all(map(free.in_domain, self.member.free)):
                raise Unable("a parameter lies outside its domain")
            view = self.member.view(free)
            if not size:
                self.member.require_domain(view)
            check(view)

        def statement(reader: Reader) -> Callable[[], None]:
            free = Declaring(reader, self.member.free)
            return lambda: checked(free)

        if self.refuting:
            at_witness(self.proof, {**self.method, "size": size or 1}, lambda reader: statement(reader)())
        else:
            self.proof.lemma(name, Layout(0), statement)

    def require_system(self, *systems: str) -> None:
        if self.spec.system not in systems:
            raise Unable(f"this subspace is for {' or '.join(systems)}")

    def ends(self, view: View) -> tuple[Value | None, Value | None]:
        low, high = (None if end is None else view.number(local(end)) for end in self.method["ends"])
        if low is not None and high is not None:
            (high - low).require(s.POSITIVE, "the interval is empty")
        return low, high

    def require_covariance(self, view: View, covariance: Term, times: list[Value]) -> None:
        Covariances(view, times).require(covariance)
        self.proof.record("covariance", value=view.apply(covariance, s=times[0], t=times[1]))

    def improper(self) -> None:
        """At these values there is no limit, since a marginal has infinite mass."""

        def check(view: View) -> None:
            role = self.member.roles[0]
            try:
                Fibre(self.proof, role, view, None, ()).mass(self.spec.laws[role].density)
            except Divergent as divergence:
                self.proof.record("infinite", integrand=divergence.left)
            else:
                raise Unable("the mass is finite")

        self.run("improper", check, max(1, self.method["size"]))


class Sequences(Criterion):
    """Subspaces that a series decides."""

    def decide(self, series: list[Series], also: Callable[[View, Value], None] = lambda view, j: None) -> None:
        """Each series converges, or the one numbered `series` diverges. Other values, `compare`, may bound them."""
        self.require_system("Subsets", "Prefixes", "Permutations")
        first = max(self.spec[name].start for name in (*self.member.drawn, *self.member.values))
        begin = max(first, TAIL, self.method.get("from", 0))

        def check(view: View) -> None:
            j = running(self.proof, view.scope, t.INDEX, view.algebra.of(begin), None, whole=True)
            for position in (*map(view.algebra.of, range(1, begin)), j):
                self.member.require_domain(view, position)
            also(view, j)
            for term in [series[self.method["series"]]] if self.refuting else series:
                if converges(self.proof, self._compared(view, term, j), j) == self.refuting:
                    raise Unable(f"the series {'converges' if self.refuting else 'diverges'}", term(view, j))

        self.run("series", check)

    def _compared(self, view: View, term: Series, j: Value) -> Value:
        value = term(view, j)
        if "compare" not in self.method:
            return value
        bound = term(self.member.view(view.parent, {k: local(v) for k, v in self.method["compare"].items()}), j)
        bound.require(s.NONNEGATIVE, "a bound is negative")
        (bound - value).require(s.NONPOSITIVE if self.refuting else s.NONNEGATIVE, "the comparison fails")
        self.proof.record("comparison", term=value, bound=bound)
        return bound

    def moment(self, term: Term) -> Series:
        return lambda view, j: self.member.expectation(self.proof, view, self.method["factors"], term, j)

    def finitely_many(self) -> None:
        """Both Borel-Cantelli lemmas: for independent events, just if their probabilities are summable."""
        self.member.independent(self.proof, self.method["factors"])
        self.decide([self.moment(t.sub(t.ONE, ("eq", self.member.of, t.ZERO)))])

    def square_summable(self) -> None:
        """If the second moments are summable. Conversely for a Gaussian law, or under bounded kurtosis."""
        if "gaussian" in self.method:
            return self._gaussian()
        self.member.independent(self.proof, self.method["factors"])
        second, fourth = (self.moment(t.power(self.member.of, t.num(k))) for k in (2, 4))

        def paley_zygmund(view: View, j: Value) -> None:
            if self.refuting and isinstance(tends_to(fourth(view, j) / second(view, j) ** 2, j), int):
                raise Unable("the kurtosis is not bounded")

        return self.decide([second], paley_zygmund)

    def _gaussian(self) -> None:
        _, covariance = self.member.gaussian(self.proof, form := self.method["gaussian"])

        def variance(view: View, j: Value) -> Value:
            shape = view.apply(self.member.values[form["matrix"]], s=j, t=j) if "matrix" in form else 1
            return view.number(form["variance"], j) * shape

        def definite(view: View, j: Value) -> None:
            if "matrix" in form:
                times = increasing_times(self.proof, view, view.algebra.one, None, whole=True)
                self.require_covariance(view, covariance, times)

        self.decide([variance, lambda view, j: view.number(form["mean"], j) ** 2], definite)


class Paths(Criterion):
    def continuous_paths(self) -> None:
        """Kolmogorov's criterion for a Gaussian law: the mean and the covariance are locally Hölder."""
        self.require_system("Subsets")
        mean, covariance = self.member.gaussian(self.proof, self.method["gaussian"])
        check = self._jumps if self.refuting else self._holder
        self.run("Hölder continuity", lambda view: check(view, mean, covariance))

    def _holder(self, view: View, mean: Term, covariance: Term) -> None:
        low, high = self.ends(view)
        times, closed = increasing_times(self.proof, view, low, high), self.method["closed"]
        self.require_covariance(view, covariance, times)
        points = [p for p in (low if closed[0] else None, *times[:2], high if closed[1] else None) if p is not None]
        for point in points:
            self.member.require_domain(view, point)

        def at(first: Value, second: Value) -> At:
            return lambda term: view.apply(term, s=first, t=second)

        pairs, smooth = list(combinations_with_replacement(points, 2)), branch(covariance, at(*times[:2]))
        for first, second in pairs:
            for ordered in (at(first, second), at(second, first)):
                self.proof.identity(ordered(covariance), at(first, second)(smooth))
        require_holder(smooth, [at(*pair) for pair in pairs])
        require_holder(mean, [at(point, point) for point in points])
        self.proof.record("holder", value=at(*times[:2])(smooth))

    def _jumps(self, view: View, mean: Term, covariance: Term) -> None:
        """Along time + step/w the process does not converge in mean square, as a continuous Gaussian one would."""
        (low, high), closed = self.ends(view), self.method["closed"]
        time, step = (view.number(t.num(t.number(self.method[key]))) for key in ("time", "step"))  # type: ignore[arg-type]
        w = running(self.proof, view.scope, W, view.algebra.of(TAIL), None, whole=True)
        for point in (time, time + step / w):
            for end, side, included in ((low, 1, closed[0]), (high, -1, closed[1])):
                if end is not None:
                    ((point - end) * side).require(s.NONNEGATIVE if included else s.POSITIVE, "outside the interval")
        shift = t.sub(mean, t.replace(mean, {S: T}))
        spread = t.add(t.replace(covariance, {T: S}), t.replace(covariance, {S: T}), t.mul(t.num(-2), covariance))
        gap = limit(t.add(spread, t.mul(shift, shift)), lambda term: view.apply(term, s=time, t=time + step / w), w)
        view.algebra.of(gap).require(s.POSITIVE, "the process is continuous in mean square here")
        self.proof.record("discontinuous", time=time, value=None if isinstance(gap, int) else gap)


class Charges(Criterion):
    def countably_additive(self) -> None:
        """Lemma 5. If the mean of a random charge is a multiple of the base, it loses mass just where the base does."""
        self.require_system("Partitions")
        bases = [name for name in self.member.values if self.spec[name].shape != "scalar"]
        masses = [self.spec[name] for name in (self.member.of[1], *bases)]
        if len(bases) != 1 or any(v.merge != ADD or v.domain.low != t.ZERO or v.domain.high for v in masses):
            raise Unable("the blocks need masses that add up, and one base measure")
        self._mean_is_proportional(bases[0])
        self.run("distribution function", lambda view: self._conserves(view, bases[0]))

    def _mean_is_proportional(self, base: str) -> None:
        member, mass = self.member, self.spec[base].term
        if "dirichlet" in self.method:
            scale, domain = local(self.method["dirichlet"]), self.spec[member.of[1]].domain
            if t.has_index(scale) or member.drawn != (member.of[1],) or domain.total != t.ONE or domain.discrete:
                raise Unable("the law is not Dirichlet")
            reference = ("prod", t.power(member.of, t.sub(t.mul(scale, mass), t.ONE)), t.ONE, t.SIZE)
            return member.recognise(self.proof, member.roles[0], reference)
        member.independent(self.proof, self.method["factors"])

        def statement(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, (*member.free, *member.values))
            view.keeps_totals = False

            def check() -> None:
                block = running(self.proof, view.scope, t.INDEX, view.algebra.one, None, whole=True)
                mean = member.expectation(self.proof, view, self.method["factors"], member.of, block)
                scale = mean / view.number(mass, block)
                if scale.uses & block.mask or scale.sign != s.POSITIVE:
                    raise Unable("the mean is no multiple of the base measure", mean)

            return check

        return self.proof.lemma("mean measure", Layout(0), statement)

    def _piece(self, view: View, function: Term, low: Value | None, high: Value | None) -> tuple[Value, Value]:
        """The function does not decrease between two cuts. Its limits at them."""
        time = running(self.proof, view.scope, T, low, high)
        smooth = branch(function, lambda term: view.apply(term, t=time))
        view.apply(smooth, t=time)
        slope = view.apply(derivative(smooth, T), t=time)
        slope.require(s.NONNEGATIVE, "the distribution function decreases")
        self.proof.record("sign", value=slope)
        w, limits = running(self.proof, view.scope, W, view.algebra.of(TAIL), None), []
        for end, other, inward in ((low, high, 1), (high, low, -1)):
            if end is None:
                near = -inward * w + (0 if other is None else other)
            else:
                near = end + (inward if other is None else other - end) / w
            limits.append(limit(smooth, lambda term, near=near: view.apply(term, t=near), w))  # type: ignore[misc]
        if isinstance(limits[0], int) or isinstance(limits[1], int):
            raise Unable("the base measure is infinite")
        return limits[0], limits[1]

    def _conserves(self, view: View, base: str) -> None:
        """Mass is lost where the function jumps just after a point, and at an open end that it does not reach."""
        function, total = t.at_index(self.member.values[base], T), self.spec[base].domain.total
        (low, high), closed = self.ends(view), self.method["closed"]
        cuts = [low, *(view.number(t.num(t.number(cut))) for cut in self.method["cuts"]), high]  # type: ignore[arg-type]
        before = view.algebra.zero
        lost: list[Value] = []
        for number, (left, right) in enumerate(pairwise(cuts)):
            if left is not None and right is not None:
                (right - left).require(s.POSITIVE, "the cuts are not in order")
            start, end = self._piece(view, function, left, right)
            there = view.apply(function, t=left) if left is not None and (number or closed[0]) else before
            (there - before).require(s.NONNEGATIVE, "the distribution function decreases")
            lost, before = [*lost, start - there], end
        whole = view.apply(function, t=high) if high is not None and closed[1] else before
        (whole - before).require(s.NONNEGATIVE, "the distribution function decreases")
        if total and high is not None and closed[1]:
            self.proof.identity(whole, view.number(total))
        lost.append(view.number(total) - whole if total else view.algebra.zero)
        (whole + lost[-1]).require(s.POSITIVE, "the base measure is 0")
        for amount in lost:
            amount.require(s.NONNEGATIVE, "the distribution function decreases, or exceeds the total mass")
        escaping = sum(lost, view.algebra.zero)
        escaping.require(s.POSITIVE if self.refuting else s.NULL, "mass escapes" if escaping else "no mass escapes")
        self.proof.record("escaping mass", value=escaping)


def criterion(proof: Proof, method: Method) -> None:
    if method.get("kind") == "improper":
        return Criterion(proof, method).improper()
    if method["space"] != "finitely many" and method["of"][0] != "at":
        raise Unable("this subspace is one of a vector")
    rules = {
        "finitely many": lambda: Sequences(proof, method).finitely_many(),
        "square-summable": lambda: Sequences(proof, method).square_summable(),
        "continuous": lambda: Paths(proof, method).continuous_paths(),
        "countably additive": lambda: Charges(proof, method).countably_additive(),
    }
    return rules[method["space"]]()
