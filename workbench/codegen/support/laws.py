"""Laws of one coordinate, with array parameters. `sample` takes the whole shape of its result."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.quadrature import _chart, _lattice, _log_integral, _log_sum, _nodes

_TINY = float(np.finfo(float).tiny)


class _Law:
    """A law whose summaries are those of its scipy.stats object."""

    def __init__(self, *parameters: Any) -> None:
        self.parameters = parameters

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """The scipy.stats object of loc + scale * y, with parameters of the given shape; None if none fits."""
        found = self.scipy()
        if found is None or np.any(scale < 0):
            return None
        name, shapes, own_loc, own_scale = found
        values = [*shapes, loc + scale * own_loc] + ([] if own_scale is None else [scale * own_scale])
        return getattr(scipy.stats, name)(*[np.broadcast_to(value, shape or 1).reshape(shape)[()] for value in values])

    def scipy(self) -> Any:
        """The family's name in scipy.stats, its shape parameters, location and scale."""

    def _ask(self, method: str, *arguments: Any) -> Array:
        name, shapes, loc, scale = self.scipy()
        options = {"loc": loc} | ({} if scale is None else {"scale": scale})
        return getattr(getattr(scipy.stats, name), method)(*arguments, *shapes, **options)

    def mean(self) -> Array:
        return self._ask("mean")

    def variance(self) -> Array:
        return self._ask("var")

    def quantile(self, level: float) -> Array:
        return self._ask("ppf", level)

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return np.log(self.sample(rng, shape))

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return np.clip(np.exp(self.log_sample(rng, shape)), _TINY, 1 / _TINY)


def _log_gamma_draws(rng: Any, a: Array, shape: tuple[int, ...]) -> Array:
    """Logs of gamma draws, which stay exact where the draws themselves underflow."""
    return np.log(rng.standard_gamma(a + 1, shape)) - rng.standard_exponential(shape) / a


def _log_gamma_quantile(a: Array, level: Array) -> Array:
    plain = np.log(scipy.special.gammaincinv(a, level))
    return np.where(plain > -600, plain, (np.log(level) + scipy.special.gammaln(a + 1)) / a)


class _Normal(_Law):
    """Parameters: mean, variance."""

    def scipy(self) -> Any:
        return "norm", (), self.parameters[0], np.sqrt(self.parameters[1])

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self.parameters[0] + np.sqrt(self.parameters[1]) * rng.standard_normal(shape)


class _Student(_Law):
    """A normal law with variance factor * y, where 1/y is Gamma(a, rate). Parameters: mean, factor, a, rate."""

    def scipy(self) -> Any:
        mean, factor, a, rate = self.parameters
        return "t", (2 * a,), mean, np.sqrt(factor * rate / a)


class _LogNormal(_Law):
    """Parameters: mean and variance of the log."""

    def scipy(self) -> Any:
        return "lognorm", (np.sqrt(self.parameters[1]),), 0.0, np.exp(self.parameters[0])

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self.parameters[0] + np.sqrt(self.parameters[1]) * rng.standard_normal(shape)


class _Gamma(_Law):
    """y**power is Gamma(a, rate). Parameters: a, rate, power."""

    def scipy(self) -> Any:
        a, rate, power = self.parameters
        if np.all(power == 1) or np.all(power == -1):
            return ("gamma", (a,), 0.0, 1 / rate) if np.all(power == 1) else ("invgamma", (a,), 0.0, rate)
        return "gengamma", (a, power), 0.0, rate ** (-1 / power)

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        a, rate, power = self.parameters
        return (_log_gamma_draws(rng, a, shape) - np.log(rate)) / power

    def log_moments(self) -> tuple[Array, Array]:
        a, rate, power = self.parameters
        return (scipy.special.digamma(a) - np.log(rate)) / power, scipy.special.polygamma(1, a) / power**2

    def log_quantile(self, level: float) -> Array:
        a, rate, power = self.parameters
        return (_log_gamma_quantile(a, np.where(power > 0, level, 1 - level)) - np.log(rate)) / power


class _Odds(_Law):
    """factor * y**power is the odds p/(1 - p) of a Beta(a, b) variable. Parameters: a, b, factor, power > 0."""

    def scipy(self) -> Any:
        a, b, factor, _ = self.parameters
        return "betaprime", (a, b), 0.0, 1 / factor

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        a, b, factor, power = self.parameters
        return (_log_gamma_draws(rng, a, shape) - _log_gamma_draws(rng, b, shape) - np.log(factor)) / power

    def log_moments(self) -> tuple[Array, Array]:
        a, b, factor, power = self.parameters
        mean = scipy.special.digamma(a) - scipy.special.digamma(b) - np.log(factor)
        return mean / power, (scipy.special.polygamma(1, a) + scipy.special.polygamma(1, b)) / power**2

    def log_quantile(self, level: float) -> Array:
        a, b, factor, power = self.parameters

        def log_share(a: Array, b: Array, level: float) -> Array:
            plain = np.log(scipy.special.betaincinv(a, b, level))
            return np.where(plain > -600, plain, (np.log(level * a) + scipy.special.betaln(a, b)) / a)

        return (log_share(a, b, level) - log_share(b, a, 1 - level) - np.log(factor)) / power


class _Beta(_Law):
    """Parameters: a, b."""

    def scipy(self) -> Any:
        return "beta", self.parameters, 0.0, 1.0

    def mean(self) -> Array:
        return self.parameters[0] / sum(self.parameters)

    def variance(self) -> Array:
        a, b = self.parameters
        return a / (a + b) * (b / (a + b)) / (a + b + 1)

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        a, b = self.parameters
        return -np.logaddexp(0, _log_gamma_draws(rng, b, shape) - _log_gamma_draws(rng, a, shape))

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return np.minimum(super().sample(rng, shape), np.nextafter(1, 0))


class _VonMises(_Law):
    """exp(c cos y + s sin y) on a circle that is cut at `low`. Parameters: c, s, low. Summaries are on that cut."""

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        c, s, low = self.parameters
        return low + (rng.vonmises(np.arctan2(s, c), np.hypot(c, s), shape) - low) % (2 * np.pi)

    def _ask(self, method: str, *arguments: Any) -> Array:
        c, s, low = self.parameters
        return _Numeric(lambda y, *_: c * np.cos(y) + s * np.sin(y), low, low + 2 * np.pi)._ask(method, *arguments)


class _Poisson(_Law):
    """Parameter: the mean."""

    def scipy(self) -> Any:
        return "poisson", self.parameters, 0.0, None

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return _float(rng.poisson(self.parameters[0], shape))


class _NegativeBinomial(_Law):
    """Terms in the ratio q (y + r)/(y + 1). Parameters: r, q."""

    def scipy(self) -> Any:
        return "nbinom", (self.parameters[0], 1 - self.parameters[1]), 0.0, None

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        r, q = self.parameters
        return _float(rng.poisson(rng.gamma(r, q / (1 - q), shape)))


class _Binomial(_Law):
    """Parameters: trials, probability."""

    def scipy(self) -> Any:
        return "binom", self.parameters, 0.0, None

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return _float(rng.binomial(np.asarray(self.parameters[0], np.int64), self.parameters[1], shape))


class _Affine(_Law):
    """shift + scale * y. Parameters: the law of y, shift, scale."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return self.parameters[0].frozen(shape, *self.parameters[1:])

    def _ask(self, method: str, *arguments: Any) -> Array:
        law, shift, scale = self.parameters
        if method == "ppf":
            return shift + scale * law.quantile(arguments[0] if np.all(scale > 0) else 1 - arguments[0])
        return shift + scale * law.mean() if method == "mean" else scale**2 * law.variance()

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        law, shift, scale = self.parameters
        return shift + scale * law.sample(rng, shape)


class _Log(_Law):
    """log y. Parameter: the law of y."""

    def _ask(self, method: str, *arguments: Any) -> Array:
        law = self.parameters[0]
        return law.log_quantile(*arguments) if method == "ppf" else law.log_moments()[method == "var"]

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self.parameters[0].log_sample(rng, shape)


def _search(cumulative: Array, levels: Array) -> tuple[Array, Callable]:
    """For each level, the first node at which `cumulative` reaches it; and a function that reads nodes there."""
    cells = np.arange(cumulative[0].size).reshape(cumulative.shape[1:])

    def read(array: Array, index: Array) -> Array:
        return array.reshape(len(array), -1)[index, cells]

    shape = np.broadcast_shapes(np.shape(levels), cells.shape)
    low, high = np.zeros(shape, np.intp), np.full(shape, len(cumulative) - 1)
    for _ in range(len(cumulative).bit_length()):
        middle = (low + high) // 2
        reached = read(cumulative, middle) >= levels
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high, read


class _Enumerated(_Law):
    """A discrete law, value by value. Parameters: log kernel, least and greatest value, and perhaps all values."""

    def _weighted(self) -> tuple[Array, Array]:
        points, logs = _lattice(*self.parameters)
        return points, np.exp(logs - _log_sum(logs))

    def _inverse(self, levels: Array) -> Array:
        points, weights = self._weighted()
        cumulative = weights.cumsum(0)
        index, read = _search(cumulative / cumulative[-1], levels)
        return read(points, index)

    def _ask(self, method: str, *arguments: Any) -> Array:
        if method == "ppf":
            return self._inverse(*arguments)
        points, weights = self._weighted()
        mean = np.where(weights > 0, weights * points, 0).sum(0)
        return mean if method == "mean" else np.where(weights > 0, weights * (points - mean) ** 2, 0).sum(0)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        kernel, low, high, *among = self.parameters
        count = 0 if among or low is None or high is None else int(np.max(high - low, initial=0)) + 1
        if count == 0 or count * np.size(kernel(low + np.zeros(1))) < 1 << 22:
            return self._inverse(1 - rng.random(shape))
        draws, best = np.zeros(shape), np.full(shape, -np.inf)
        for step in range(count):  # a table would be too large: keep the value that wins a race of exponentials
            score = kernel(low + np.full(1, step)) - np.log(rng.standard_exponential(shape))
            wins = (score > best) & (low + step <= high)
            draws, best = np.where(wins, low + step, draws), np.where(wins, score, best)
        return draws


class _Spiked(_Enumerated):
    """A law on a range whose values are equally likely, but for the one that is given first."""

    def __init__(self, spike: Array, *parameters: Any) -> None:
        self.spike, self.parameters = spike, parameters

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        kernel, low, high = self.parameters
        among = (low <= self.spike) & (self.spike <= high) & (np.floor(self.spike) == self.spike)
        others = high - low + 1 - among
        odds = kernel(self.spike + np.zeros(1)) - kernel(self.spike + np.ones(1)) - np.log(others)
        other = low + np.floor(rng.random(shape) * others)
        chosen = among & ((others == 0) | (rng.logistic(size=shape) < odds))
        return np.where(chosen, self.spike, other + (among & (other >= self.spike)))


class _Numeric(_Enumerated):
    """A continuous law, by quadrature. Parameters: log kernel, the ends of its support."""

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self._inverse(rng.random(shape))

    def _weighted(self) -> tuple[Array, Array]:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 1025)
        return _chart(t, low, high)[0], np.exp(logs - _log_sum(logs))

    def _ask(self, method: str, *arguments: Any) -> Array:
        kernel, low, high = self.parameters
        if method != "ppf":  # raises if the moment is infinite
            _log_integral(
                lambda y, *gaps: kernel(y, *gaps) + (1 + (method == "var")) * np.log(np.hypot(1, y)), low, high
            )
        return super()._ask(method, *arguments)

    def _inverse(self, levels: Array) -> Array:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 4097 if np.size(kernel(*np.zeros((3, 1)))) < 256 else 257)
        weights = np.exp(logs - _log_sum(logs))
        cumulative = weights.cumsum(0) - weights / 2
        index, read = _search(cumulative, levels)
        after = np.maximum(index, 1)
        below, above = read(cumulative, after - 1), read(cumulative, after)
        share = np.clip((levels - below) / np.maximum(above - below, _TINY), 0, 1)
        return _chart(read(t, after - 1) * (1 - share) + read(t, after) * share, low, high)[0]


class _Joined(_Law):
    """Laws of the first coordinates, one each, and last the law of all the others. First parameter: the length."""

    def _join(self, ask: Callable, rows: tuple[int, ...]) -> Array:
        length, laws = int(self.parameters[0]), self.parameters[1:]
        widths = [1] * min(len(laws) - 1, length) + [length - len(laws) + 1] * (length >= len(laws))
        parts = [np.broadcast_to(ask(law, (*rows, k)), (*rows, k)) for law, k in zip(laws, widths, strict=False)]
        return np.concatenate([np.empty((*rows, 0)), *parts], -1)

    def _ask(self, method: str, *arguments: Any) -> Array:
        return self._join(lambda law, _: law._ask(method, *arguments), ())

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self._join(lambda law, part: law.sample(rng, part), shape[:-1])


def _chain(law: Callable, rng: Any, shape: tuple[int, ...], inside: Array, by_level: bool = False) -> Array:
    """Draws whose coordinate j follows law(draws), which looks at earlier coordinates or, `by_level`, at its parent."""
    draws, start = np.array(np.broadcast_to(inside, shape), float), 0
    while start < shape[-1]:
        stop = 2 * start + 1 if by_level else start + 1
        draws[..., start:stop] = law(draws).sample(rng, shape)[..., start:stop]
        draws[..., stop:], start = draws[..., :stop][..., -1:], stop
    return draws


def _level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return float(level)


def _length(length: int) -> int:
    return max(length, 0)


@np.errstate(all="ignore")
def _draw(law: Any, rng: Any, shape: tuple[int, ...], name: str, log: bool = False) -> Array:
    draws = law.log_sample(rng, shape) if log else law.sample(rng, shape)
    if not (draws < np.inf).all():
        raise ValueError(f"{name} cannot be drawn at these parameter values")
    return draws


@np.errstate(all="ignore")
def _summaries(laws: list[tuple[Any, tuple[int, ...]]], question: str, *arguments: Any) -> list[Any]:
    """Ask each (law, shape) for its mean, variance, quantile or scipy.stats object."""
    if question == "frozen":
        return [law.frozen(shape) for law, shape in laws]
    answers = [(getattr(law, question)(*arguments), np.maximum(shape, 0).astype(int)) for law, shape in laws]
    return [np.array(np.broadcast_to(a, shape)) if len(shape) else float(np.asarray(a).item()) for a, shape in answers]
