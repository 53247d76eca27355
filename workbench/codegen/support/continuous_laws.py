"""Laws of one coordinate, with array parameters. `sample` takes the whole shape of its result."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array, _float
from workbench.codegen.support.outputs import _integers

_TINY = float(np.finfo(float).tiny)
_VAST = 1e9  # of a Poisson mean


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
        standard = getattr(getattr(scipy.stats, name), method)(*arguments, *shapes)  # SciPy takes no scale of 0
        scale = 1 if scale is None else scale
        return scale**2 * standard if method == "var" else loc + scale * standard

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

    def mean(self) -> Array:
        return np.where(self.parameters[2] > 0.5, self.parameters[0], np.nan)


class _LogNormal(_Law):
    """Parameters: mean and variance of the log."""

    def scipy(self) -> Any:
        return "lognorm", (np.sqrt(self.parameters[1]),), 0.0, np.exp(self.parameters[0])

    def mean(self) -> Array:
        return np.exp(self.parameters[0] + self.parameters[1] / 2)

    def variance(self) -> Array:
        return np.exp(2 * self.parameters[0] + self.parameters[1]) * np.expm1(self.parameters[1])

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self.parameters[0] + np.sqrt(self.parameters[1]) * rng.standard_normal(shape)


class _Gamma(_Law):
    """y**power is Gamma(a, rate). Parameters: a, rate, power."""

    def scipy(self) -> Any:
        a, rate, power = self.parameters
        if np.all(power == 1) or np.all(power == -1):
            return ("gamma", (a,), 0.0, 1 / rate) if np.all(power == 1) else ("invgamma", (a,), 0.0, rate)
        return "gengamma", (a, power), 0.0, rate ** (-1 / power)

    def mean(self) -> Array:
        """SciPy's gengamma gives a finite number where a moment diverges."""
        a, rate, power = self.parameters
        return np.where(a + 1 / power > 0, scipy.special.poch(a, 1 / power) / rate ** (1 / power), np.inf)

    def variance(self) -> Array:
        a, step = self.parameters[0], 1 / self.parameters[2]
        series = step**2 * scipy.special.zeta(2, a + step) + step**4 / 2 * scipy.special.zeta(4, a + step)
        ratio = scipy.special.poch(a + step, step) / scipy.special.poch(a, step)
        excess = np.where(a > 1e3 * abs(step), np.expm1(series), ratio - 1)
        return np.where(a + 2 * step > 0, self.mean() * excess * self.mean(), np.inf)

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        a, rate, power = self.parameters
        return (_log_gamma_draws(rng, a, shape) - np.log(rate)) / power

    def log_moments(self) -> tuple[Array, Array]:
        a, rate, power = self.parameters
        return (scipy.special.digamma(a) - np.log(rate)) / power, scipy.special.polygamma(1, a) / power**2

    def log_quantile(self, level: float) -> Array:
        a, rate, power = self.parameters
        plain = np.log(np.where(power > 0, scipy.special.gammaincinv(a, level), scipy.special.gammainccinv(a, level)))
        tiny = (np.where(power > 0, np.log(level), np.log1p(-level)) + scipy.special.gammaln(a + 1)) / a
        return (np.where(plain > -600, plain, tiny) - np.log(rate)) / power

    def quantile(self, level: float) -> Array:
        return np.exp(self.log_quantile(level))


class _Odds(_Law):
    """factor * y**power is the odds p/(1 - p) of a Beta(a, b) variable. Parameters: a, b, factor, power > 0."""

    def scipy(self) -> Any:
        a, b, factor, _ = self.parameters
        return "betaprime", (a, b), 0.0, 1 / factor

    def variance(self) -> Array:
        a, b, factor, _ = self.parameters
        return np.where(b > 2, a * (a + b - 1) / (b - 2) / ((b - 1) * factor) ** 2, np.inf)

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


def _poisson_draws(rng: Any, mean: Array, shape: tuple[int, ...]) -> Array:
    """NumPy's draws spread too widely for vast means, and then are refused. There the law is normal."""
    mean = np.broadcast_to(mean, shape)
    vast = ~(mean < _VAST)
    draws = _float(rng.poisson(np.where(vast, 0, mean)))
    draws[vast] = np.rint(mean[vast] + np.sqrt(mean[vast]) * rng.standard_normal(np.count_nonzero(vast)))
    return draws


class _Poisson(_Law):
    """Parameter: the mean."""

    def scipy(self) -> Any:
        return "poisson", self.parameters, 0.0, None

    def quantile(self, level: float) -> Array:
        """Where SciPy's is NaN, the Cornish-Fisher expansion."""
        mean, z = self.parameters[0], scipy.special.ndtri(level)
        expansion = np.ceil(mean + np.sqrt(mean) * z + (z**2 - 4) / 6)
        return np.where(mean < _VAST, scipy.stats.poisson.ppf(level, np.minimum(mean, _VAST)), expansion)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return _poisson_draws(rng, self.parameters[0], shape)


class _NegativeBinomial(_Law):
    """Terms in the ratio q (y + r)/(y + 1). Parameters: r, q."""

    def scipy(self) -> Any:
        return "nbinom", (self.parameters[0], 1 - self.parameters[1]), 0.0, None

    def mean(self) -> Array:
        """SciPy takes 1 - q, in which a small q is lost."""
        r, q = self.parameters
        return r * q / (1 - q)

    def variance(self) -> Array:
        return self.mean() / (1 - self.parameters[1])

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        r, q = self.parameters
        return _poisson_draws(rng, rng.gamma(r, q / (1 - q), shape), shape)


class _Binomial(_Law):
    """Parameters: trials, probability."""

    def scipy(self) -> Any:
        return "binom", self.parameters, 0.0, None

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return _float(rng.binomial(_integers("the number of trials", self.parameters[0]), self.parameters[1], shape))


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


class _Joined(_Law):
    """Laws of the first coordinates, one each, and last the law of all the others. First parameter: the length."""

    def _join(self, ask: Callable, rows: tuple[int, ...]) -> Array:
        length, laws = int(self.parameters[0]), self.parameters[1:]
        widths = [1] * min(len(laws) - 1, length) + [length - len(laws) + 1] * (length >= len(laws))
        parts = [np.broadcast_to(ask(law, (*rows, k)), (*rows, k)) for law, k in zip(laws, widths, strict=False)]
        return np.concatenate([np.empty((*rows, 0)), *parts], -1)

    def _ask(self, method: str, *arguments: Any) -> Array:
        question = {"mean": "mean", "var": "variance", "ppf": "quantile"}[method]
        return self._join(lambda law, _: getattr(law, question)(*arguments), ())

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self._join(lambda law, part: law.sample(rng, part), shape[:-1])


def _level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return float(level)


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
