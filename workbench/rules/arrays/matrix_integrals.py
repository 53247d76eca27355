"""The normal and Wishart integrals over a whole matrix. Each also gives the matrix's conditional law."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.steps import Step
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.elementary import pi
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import Combination, Letter, Word, added, flipped, transposed
from workbench.rules.arrays.array_values import ArrayView
from workbench.rules.arrays.typed_words import Array, turns
from workbench.syntax.spec import LINE

Tensor = dict[tuple[Word, Word], Value]  # a sum of Kronecker products


@dataclass(frozen=True, eq=False)
class Conditional(Step):
    """The law of `variable` given those that are integrated later, and the density that is `left` for those."""

    variable: str
    left: Value


@dataclass(frozen=True, eq=False)
class NormalMatrix(Conditional):
    """For definite P and Q, exp(-tr((X - M)' P (X - M) Q)/2) has the mass (2 pi)^(rc/2) det(P)^(-c/2) det(Q)^(-r/2).

    X has r rows and c columns. The precision of its entries is the Kronecker product of P and Q.
    """

    rule = "matrix normal"
    mean: Array
    row_precision: Array
    column_precision: Array


@dataclass(frozen=True, eq=False)
class WishartMatrix(Conditional):
    """For definite G and h > (k - 1)/2, det(S)^(h - (k + 1)/2) exp(-tr(G S)) has the mass multigamma(h) det(G)^(-h).

    S has k rows. If it is `inverse`, its inverse has that law, and the Jacobian is det(S)^(-k - 1).
    """

    rule = "wishart"
    inverse: bool
    half: Value  # h, which is half the degrees of freedom
    rate: Array  # G


def integrated(view: ArrayView, density: Value, order: Sequence[str]) -> tuple[list[Conditional], Value]:
    """Integrate a positive density over these vectors and matrices in turn (Tonelli): their laws, and what is left."""
    density.require(s.POSITIVE, "the density is not positive")
    laws: list[Conditional] = []
    for name in order:
        domain = view.spec[name].domain
        if domain.kind != "definite" and replace(domain, axes=()) != LINE:
            raise Unable(f"beside a real matrix or a Dimension, {name} is integrated only if it is Real")
        step = wishart_in if domain.kind == "definite" else normal_in
        laws.append(step(view, view.algebra.log(density), name))
        density = laws[-1].left
    return laws, density


def _places(view: ArrayView, word: Word, letter: Letter) -> list[int]:
    """Where a word has a letter that depends on this variable."""
    return [k for k, each in enumerate(word) if view.algebra.atoms.uses(each.mask) & letter.mask]


def normal_in(view: ArrayView, log_density: Value, name: str) -> NormalMatrix:
    """Read the log density as tr(X'H) - tr(X'PXQ)/2 and a rest, and complete the square."""
    words, algebra, letter = view.words, view.algebra, view.letter(name)
    (rows, columns), (rest, weights) = words.sides[letter], view.apart(log_density, [name])
    linear: Combination = {}
    quadratic: Tensor = {}
    for function, weight in weights.items():
        word = words.traced_word(function) or ()
        turn = next((turn for turn in turns(word) if turn[0] is letter.transposed), ())
        match _places(view, turn, letter):
            case [0]:
                linear = added(linear, {turn[1:]: weight})
            case [0, k] if turn[k] is letter:
                for pair in ((turn[1:k], turn[k + 1 :]), (transposed(turn[1:k]), transposed(turn[k + 1 :]))):
                    quadratic[pair] = quadratic.get(pair, algebra.zero) - weight
            case _:
                raise Unable(f"the density could not be read as a normal one in {name}")
    P, Q = _kronecker_factors(view, {pair: weight for pair, weight in quadratic.items() if weight}, letter, name)
    H = Array(linear, rows, columns)
    mean = words.product(words.inverted(P), H, words.inverted(Q))
    peak = algebra.exp(rest + words.trace_of(words.product(H.T, mean)) / 2)
    volume = (2 * pi(algebra)) ** (rows.length * columns.length / 2)
    volume *= words.determinant_of(P) ** (-columns.length / 2) * words.determinant_of(Q) ** (-rows.length / 2)
    return NormalMatrix(name, peak * volume, mean, P, Q)


def kronecker(left: Array, right: Array) -> Tensor:
    return {(u, v): a * b for u, a in left.parts.items() for v, b in right.parts.items()}


def same_tensors(first: Tensor, second: Tensor) -> bool:
    return first.keys() == second.keys() and all(equal(first[pair], second[pair]) for pair in first)


def _kronecker_factors(view: ArrayView, tensor: Tensor, letter: Letter, name: str) -> tuple[Array, Array]:
    """Two positive definite matrices of which it is the Kronecker product."""
    rows, columns = view.words.sides[letter]
    for (first, second), pivot in tensor.items():
        if pivot.sign == s.POSITIVE:
            P = Array({u: weight for (u, v), weight in tensor.items() if v == second}, rows, rows)
            Q = Array({v: weight / pivot for (u, v), weight in tensor.items() if u == first}, columns, columns)
            if not same_tensors(kronecker(P, Q), tensor):
                raise Unable(f"the precision of {name} is not one matrix for its rows times one for its columns")
            if view.words.sign_of(P) == view.words.sign_of(Q) == s.POSITIVE:
                return replace(P, sign=s.POSITIVE), replace(Q, sign=s.POSITIVE)
    raise Unable(f"the quadratic form in {name} could not be shown to be positive definite")


@dataclass(frozen=True)
class WishartKernel:
    """A log density as `rest` + `power` log det(S) - tr(`direct` S) - tr(`inverse` S^-1), with symmetric matrices."""

    rest: Value
    power: Value
    direct: Array
    inverse: Array


def wishart_kernel(view: ArrayView, log_density: Value, name: str) -> WishartKernel:
    words, letter = view.words, view.letter(name)
    (side, _), (rest, weights) = words.sides[letter], view.apart(log_density, [name])
    power = weights.pop(view.algebra.log(words.determinant_of(words.of_letter(letter))).flat, view.algebra.zero)
    rates: list[Combination] = [{}, {}]
    for function, weight in weights.items():
        word = words.traced_word(function) or ()
        turn = next((turn for turn in turns(word) if _places(view, turn, letter) == [0]), None)
        if turn is None or letter not in (turn[0], words.inverted_letter(turn[0])):
            raise Unable(f"the density could not be read as a Wishart or an inverse Wishart one in {name}")
        part, is_inverse = {turn[1:]: -weight / 2}, turn[0] is not letter
        rates[is_inverse] = added(rates[is_inverse], part, flipped(part))
    return WishartKernel(rest, power, Array(rates[0], side, side), Array(rates[1], side, side))


def wishart_in(view: ArrayView, log_density: Value, name: str) -> WishartMatrix:
    kernel = wishart_kernel(view, log_density, name)
    is_inverse, side = bool(kernel.inverse.parts), kernel.direct.rows
    rate = kernel.inverse if is_inverse else kernel.direct
    if (is_inverse and kernel.direct.parts) or view.words.sign_of(rate) != s.POSITIVE:
        raise Unable(
            f"the exponent could not be read as minus the trace of {name}, or its inverse, times a definite matrix"
        )
    half = (kernel.power + (side.length + 1) / 2) * (-1 if is_inverse else 1)
    mass = view.multigamma(half, side) * view.words.determinant_of(rate) ** -half
    return WishartMatrix(name, view.algebra.exp(kernel.rest) * mass, is_inverse, half, replace(rate, sign=s.POSITIVE))
