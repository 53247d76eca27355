"""Sums over the observations, rewritten so that one pass over the data gives them.

A summand may use what is not known during that pass: hyperparameters, n, or other sums. If it is a quadratic Q in
features u of the observation, then sum w Q(u) = (sum w) Q(mean u) + Q's quadratic part at the centred scatter of u.
"""

from collections.abc import Iterable

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported, jacobian
from workbench.algebra.like_parts import coefficient
from workbench.algebra.log_expansion import expand_logs
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.term_parts import OVER_ROWS, kind, mentions, scalar_part, summands
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, SAMPLE_SIZE, ZERO, Term, has_index

_LINEAR = ("hold", "sum", "column", "diag", "transpose", "trace", "entry")


class Separator:
    """`by_row` are the variables that differ between observations, `late` those that the pass should not need."""

    def __init__(self, signs: Signs, by_row: Iterable[str], late: Iterable[str]) -> None:
        self.signs, self.by_row, self.late = signs, frozenset(by_row), frozenset(late)

    def __call__(self, term: Term) -> Term:
        if not t.contains(term, *t.OVER_DATA):
            return term
        term = t.rebuild(term, self)
        match term:
            case ("datasum", body):
                return tidy(self._sum(tidy(body)))
            case ("datamax" | "datamin" as extreme, body):
                return tidy(self._extreme(extreme, tidy(body)))
        return tidy(term)

    def varies(self, term: Term) -> bool:
        if t.tag(term) in OVER_ROWS or not mentions(term, self.by_row):
            return False
        return t.tag(term) in ("var", "at", "matrix") or any(map(self.varies, t.children(term)))

    def _is_late(self, term: Term) -> bool:
        return mentions(term, self.late) or t.contains(term, *OVER_ROWS, "n")

    def _is_feature(self, term: Term) -> bool:
        whole = kind(term) == "scalar" or t.tag(term) in ("matrix", "inverse")
        return whole and self.varies(term) and not self._is_late(term)

    def _sum(self, body: Term) -> Term:
        if not self.varies(body):
            return t.mul(SAMPLE_SIZE, body)
        before, inside, after = self._split(body)
        if before or after:
            return t.mul(*before, self._sum(t.mul(*inside)), *after)
        binders = [factor for factor in inside if t.tag(factor) in ("sum", "column", "diag")]
        others = t.mul(*(factor for factor in inside if factor not in binders))
        if len(binders) == 1 and kind(others) == "scalar" and not has_index(others) and not self._is_late(others):
            inner, *limits = t.children(binders[0])
            return t.node(t.tag(binders[0]), self._sum(tidy(t.mul(others, inner))), *limits)
        if t.tag(body) == "add" and (self._is_late(body) or self.signs.whole(body) or kind(body) != "scalar"):
            return t.add(*map(self._sum, t.summands(body)))
        outer = [kind(part) for part in scalar_part(body)[1]] == ["column", "row"]  # its mean would swamp its spread
        return self._mixed(body) if outer or self._is_late(body) else ("datasum", body)

    def _split(self, body: Term) -> tuple[list[Term], list[Term], list[Term]]:
        """The factors that can stand before the sum, those that must stay, and those that can stand after it."""
        factor, word = scalar_part(body)
        moving = [k for k, part in enumerate(word) if self.varies(part)]
        first, last = (moving[0], moving[-1] + 1) if moving else (len(word), len(word))
        scalars = [part for part in t.factors(factor) if part != ONE]
        before = [part for part in scalars if not self.varies(part)]
        return [*before, *word[:first]], [*filter(self.varies, scalars), *word[first:last]], list(word[last:])

    def _mixed(self, body: Term) -> Term:
        nested = any(t.tag(part) in t.BINDERS and self.varies(part) for part in t.walk(body))
        weights = [f for f in t.factors(body) if self._is_feature(f) and self.signs.nonnegative(f)]
        weight = t.mul(*(f for f in weights if not (nested and has_index(f))))
        rest = tidy(t.div(body, weight))
        try:
            spread = self._spread(rest, weight) if self._degree(rest) == 2 else ZERO
            return t.add(t.mul(self._sum(weight), self._at_mean(rest, weight)), spread)
        except Unsupported:
            expanded = tidy(self._expanded(expand_logs(body, self.signs)))
            return self._sum(expanded) if expanded != body else self._as_it_is("datasum", body)

    def _expanded(self, term: Term) -> Term:
        """One more product multiplied out."""
        factors = t.factors(term)
        for k, factor in enumerate(factors):
            if not (self.varies(factor) and self._is_late(factor)):
                continue
            head, tail = factors[:k], factors[k + 1 :]
            match factor:
                case ("pow", base, ("num", power, 1)) if power > 1:
                    lower = t.power(base, t.num(power - 1))
                    parts = summands(t.argument(base) if t.tag(base) == "hold" else base)
                    return t.add(*(t.mul(*head, part, lower, *tail) for part in parts))
                case ("add" | "hold", *_):
                    return t.add(*(t.mul(*head, part, *tail) for part in t.children(factor)))
                case ("cos" | "sin" | "exp" as function, angle) if t.tag(angle) == "add":
                    early = t.add(*(part for part in t.summands(angle) if not self._is_late(part)))
                    late = tidy(t.sub(angle, early))
                    if early != ZERO and not self.varies(late):
                        apart = t.replace(_ADDITION[function], {t.sym("a"): early, t.sym("b"): late})
                        return t.mul(*head, apart, *tail)
        return term

    def _as_it_is(self, op: str, body: Term) -> Term:
        """The pass over the data then takes the hyperparameters that the summand uses."""
        if t.contains(body, *OVER_ROWS, "n"):
            raise Unsupported("a sum over the observations depends on another in a way that needs two passes")
        return t.node(op, body)

    def _degree(self, term: Term) -> int:
        op = t.tag(term)
        if not self.varies(term) or self._is_feature(term):
            return int(self.varies(term))
        degrees = [self._degree(child) for child in t.children(term)]
        if t.base_and_exponent(term)[1] == t.num(2):
            degrees *= 2
        elif op not in ("add", "mul", "dot", *_LINEAR):
            raise Unsupported(f"{op} is not polynomial")
        degree = sum(degrees) if op in ("mul", "dot", "pow") else max(degrees)
        if degree > 2:
            raise Unsupported("the degree is above 2")
        return degree

    def _at_mean(self, term: Term, weight: Term) -> Term:
        if self._is_feature(term):
            return ("mean", weight, term)
        return t.rebuild(term, lambda child: self._at_mean(child, weight)) if self.varies(term) else term

    def _spread(self, term: Term, weight: Term) -> Term:
        """The weighted sum of a quadratic's part of degree 2, at the centred features."""
        if self._degree(term) < 2:
            return ZERO
        match term:
            case ("add", *summed):
                return t.add(*(self._spread(part, weight) for part in summed))
            case ("pow", base, _):
                return self._covariance(base, base, weight)
        parts = t.children(term)
        moving = [k for k, part in enumerate(parts) if self.varies(part)]
        if len(moving) == 1:
            return t.rebuild(term, lambda part: self._spread(part, weight) if self.varies(part) else part)
        (j, left), (k, right) = ((position, parts[position]) for position in moving)
        if t.tag(term) == "dot":
            return ("trace", self._covariance(left, right, weight))
        if kind(left) == "scalar" and kind(right) in ("scalar", "column"):
            joined = self._covariance(right, left, weight)
        elif (kind(left), kind(right), k - j) == ("column", "row", 1):
            joined = self._covariance(left, tidy(("transpose", right)), weight)
        else:
            raise Unsupported("a product of matrices that vary")
        return t.mul(*parts[:j], *parts[j + 1 : k], joined, *parts[k + 1 :])

    def slopes(self, term: Term) -> dict[Term, Term]:
        """The coefficient of each feature in a term that is linear in them."""
        return jacobian(term, self.varies, self._is_feature)

    def is_residual(self, term: Term) -> bool:
        """Whether a term is a scalar that combines several features, each a scalar or a column."""
        if kind(term) != "scalar" or has_index(term) or self._is_feature(term):
            return False
        features = self.slopes(term)
        return len(features) > 1 and all(kind(u) in ("scalar", "column") and not has_index(u) for u in features)

    def _covariance(self, left: Term, right: Term, weight: Term) -> Term:
        first, second = self.slopes(left), self.slopes(right)
        if self.is_residual(right) and not has_index(weight):  # it stays whole: multiplied out, it would cancel
            if left == right:
                return ("scatter", weight, right, right)
            if all(kind(u) == "column" and u in second for u in first):
                return tidy(t.add(*(("mul", a, ("scatter", weight, u, right)) for u, a in first.items())))
        pairs = [(a, _scatter(weight, u, v), t.transpose(b)) for u, a in first.items() for v, b in second.items()]
        return tidy(t.add(*(t.node("mul", a, middle, b) for a, middle, b in pairs)))

    def _extreme(self, op: str, body: Term) -> Term:
        if not self.varies(body):
            return body
        if not self._is_late(body):
            return t.node(op, body)
        operation = t.tag(body)
        if operation == op.removeprefix("data"):
            return t.rebuild(body, lambda part: self._extreme(op, part))
        if operation in ("add", "mul"):
            join = t.add if operation == "add" else t.mul
            fixed, rest = (join(*(p for p in t.children(body) if self.varies(p) == flag)) for flag in (False, True))
            flipped = operation == "mul" and not self.signs.nonnegative(fixed)
            if rest != body and (not flipped or self.signs.nonnegative(t.neg(fixed))):
                other = {"datamax": "datamin", "datamin": "datamax"}[op] if flipped else op
                return join(fixed, self._extreme(other, rest))
        return self._as_it_is(op, body)


_ADDITION = {
    "cos": t.formula("cos(a)*cos(b) - sin(a)*sin(b)"),
    "sin": t.formula("sin(a)*cos(b) + cos(a)*sin(b)"),
    "exp": t.formula("exp(a)*exp(b)"),
}


def _scatter(weight: Term, u: Term, v: Term) -> Term:
    kinds = {kind(u), kind(v)}
    if "matrix" in kinds or ("column" in kinds and (has_index(u) or has_index(v))):
        raise Unsupported("no scatter of these features")
    if len(kinds) == 2:
        return ("scatter", weight, u, v) if kind(u) == "column" else ("transpose", ("scatter", weight, v, u))
    return t.node("scatter", weight, *((u, v) if "column" in kinds else sorted((u, v), key=repr)))


def for_one_observation(term: Term) -> Term:
    """A formula in sums over the observations, for a sample of one."""
    if term == SAMPLE_SIZE:
        return ONE
    if t.tag(term) == "scatter":
        return ZERO
    return (
        for_one_observation(t.children(term)[-1]) if t.tag(term) in OVER_ROWS else t.rebuild(term, for_one_observation)
    )


def with_known_inside(term: Term, known: Iterable[str]) -> Term:
    """Move factors of known variables into the sum beside them, so that they could differ by observation."""
    known = frozenset(known)
    term = tidy(t.rebuild(term, lambda child: with_known_inside(child, known)))
    scale, rest = coefficient(term)
    factors = t.factors(rest)
    sums = [f for f in factors if f == SAMPLE_SIZE or t.tag(f) == "datasum"]
    moved = [f for f in factors if t.names(f) and t.names(f) <= known and kind(f) == "scalar" and f not in sums]
    if len(sums) != 1 or not moved or any(t.contains(f, *OVER_ROWS) for f in moved):
        return term
    inside = t.datasum(t.mul(*moved, ONE if sums[0] == SAMPLE_SIZE else t.argument(sums[0])))
    return tidy(t.mul(t.num(scale), *(inside if f == sums[0] else f for f in factors if f not in moved)))


def outside_sums(term: Term) -> frozenset[str]:
    """The variables that a term uses outside its sums over the observations."""
    if t.tag(term) in OVER_ROWS:
        return frozenset()
    own = [t.name_of(term)] if t.tag(term) in ("var", "at", "matrix") else []
    return frozenset(own).union(*map(outside_sums, t.children(term)))
