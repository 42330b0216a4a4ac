"""NumPy's generator, with every draw a branch of known probability."""

import math
from collections.abc import Callable, Iterable
from itertools import count, islice
from statistics import NormalDist
from typing import Any, NoReturn

import numpy as np

from beliefgym.enumeration.continuous import Continuous, Variable
from beliefgym.enumeration.outcomes import totals
from beliefgym.enumeration.paths import MAX_PATHS, NEGLIGIBLE, Paths
from beliefgym.enumeration.refusals import SEEDS_REMEDY, current_line

_VALIDATOR = np.random.default_rng(0)  # raises what NumPy raises for bad arguments


class ScriptedGenerator(np.random.Generator):
    def __init__(self, paths: Paths) -> None:
        super().__init__(np.random.PCG64(0))
        self._paths = paths

    def random(self, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
        return self._continuous(float, 0, 1, size, 1.0, 0.0) if out is None else self._refuse("random(out=…)")

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return self._continuous(float, 0, 1, size, np.subtract(high, low, dtype=float), low)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return self._continuous(NormalDist().cdf, -math.inf, math.inf, size, scale, loc)

    def standard_normal(self, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
        return self.normal(size=size) if out is None else self._refuse("standard_normal(out=…)")

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return self._continuous(lambda x: -math.expm1(-x), 0, math.inf, size, scale, 0)

    def _continuous(
        self, cdf: Callable[[float], float], low: float, high: float, size: Any, scales: Any, shifts: Any
    ) -> Any:
        in_array = not _is_single(size, scales, shifts)

        def draw(scale: Any, shift: Any) -> Any:
            variable = Variable(self._paths, cdf, low, high, current_line())
            return Continuous(variable, float(scale), float(shift), in_array) if scale else float(shift)

        return _each(draw, size, object, scales, shifts)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
    ) -> Any:
        def draw(least: int, end: int) -> Any:
            values = range(int(least), int(end) + endpoint)
            drawn = self._weighted("integers", (least, end, None, dtype, endpoint), ((v, 1) for v in values))
            return drawn if dtype is int else np.dtype(dtype).type(drawn)

        return _each(draw, size, dtype, *((0, low) if high is None else (low, high)))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return _each(lambda n, p: self._weighted("binomial", (n, p), _binomial(int(n), p)), size, int, n, p)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        return _each(lambda mean: self._weighted("poisson", (mean,), _poisson(mean)), size, int, lam)

    def geometric(self, p: Any, size: Any = None) -> Any:
        return _each(lambda p: self._weighted("geometric", (p,), _geometric(float(p))), size, int, p)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        if np.ndim(n) or np.ndim(pvals) != 1:
            self._refuse("multinomial with several rows")
        _VALIDATOR.multinomial(n, pvals)
        counts = np.zeros((*_shape(size), len(pvals)), int)
        for row in counts.reshape(-1, len(pvals)):
            rest = 1.0
            for i, p in enumerate(map(float, pvals[:-1])):
                row[i] = self.binomial(n - row.sum(), 1 if rest - p < 1e-15 else p / rest)
                rest -= p
            row[-1] = n - row.sum()
        return counts

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        if not (shuffle or replace):
            self._refuse("choice(shuffle=False)")
        given = np.asarray(a)
        items = given if given.ndim else np.arange(a)
        chosen: list[int] = []

        def options() -> list[tuple[int, float]]:
            _VALIDATOR.choice(a, size, replace, p, axis)
            weights = [1.0] * items.shape[axis] if p is None else [float(weight) for weight in p]
            left = set(range(len(weights))).difference(() if replace else chosen)
            return _merged(np.moveaxis(items, axis, 0), ((i, weights[i]) for i in sorted(left)))

        if size is None:
            index = self._paths.pick(options)
            return items.take(index, axis) if given.ndim else index
        for _ in range(math.prod(_shape(size))):
            chosen.append(self._paths.pick(options))
        return items.take(np.array(chosen, int).reshape(size), axis)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        items = np.arange(x) if np.ndim(x) == 0 else np.asarray(x)
        return items.take(self._order(np.moveaxis(items, axis, 0)), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
            return
        for position, item in enumerate([x[i] for i in self._order(x)]):
            x[position] = item

    def _order(self, items: Any) -> list[int]:
        left, order = list(range(len(items))), []
        while left:
            order.append(self._paths.pick(lambda: _merged(items, ((i, 1.0) for i in left))))
            left.remove(order[-1])
        return order

    def spawn(self, n_children: int) -> Any:
        return [self] * n_children

    def _weighted(self, method: str, arguments: tuple[Any, ...], weights: Iterable[tuple[int, float]]) -> int:
        def options() -> list[tuple[int, float]]:
            getattr(_VALIDATOR, method)(*arguments)
            listed = list(islice(weights, MAX_PATHS + 1))
            if len(listed) > MAX_PATHS:
                self._paths.refuse(f"{method} has over {MAX_PATHS:,} values", SEEDS_REMEDY)
            return _normalised(listed)

        return self._paths.pick(options)

    def _refuse(self, what: str) -> NoReturn:
        self._paths.refuse(f"the generator's {what} is used", f"That cannot be enumerated. {SEEDS_REMEDY}")

    def __reduce__(self) -> NoReturn:
        self._refuse("copy")


def _unscripted(name: str) -> property:
    return property(lambda generator: generator._refuse(name))


for _name in dir(np.random.Generator):
    if not _name.startswith("_") and _name not in vars(ScriptedGenerator):
        setattr(ScriptedGenerator, _name, _unscripted(_name))


def _shape(size: Any) -> tuple[int, ...]:
    return () if size is None else tuple(np.atleast_1d(size).tolist())


def _is_single(size: Any, *parameters: Any) -> bool:
    return size is None and all(isinstance(value, int | float) or np.ndim(value) == 0 for value in parameters)


def _each(draw: Callable[..., Any], size: Any, dtype: Any, *parameters: Any) -> Any:
    """Broadcasts a draw's parameters as NumPy does."""
    if _is_single(size, *parameters):
        return draw(*parameters)
    shape = np.broadcast_shapes(*map(np.shape, parameters)) if size is None else _shape(size)
    drawn = np.empty(shape, dtype)
    for index in np.ndindex(shape):
        drawn[index] = draw(*(np.broadcast_to(value, shape)[index] for value in parameters))
    return drawn


def _merged(items: Any, weights: Iterable[tuple[int, float]]) -> list[tuple[int, float]]:
    """Lets the first of equal items stand for them all. Their weights must be equal too, for later draws."""
    values = items.tolist() if isinstance(items, np.ndarray) else items
    firsts: dict[Any, int] = {}

    def first_like(index: int, weight: float) -> int:
        value = values[index]
        is_plain = isinstance(value, int | float | str)
        return firsts.setdefault((type(value), value, weight), index) if is_plain else index

    return _normalised(list(totals((first_like(index, weight), weight) for index, weight in weights).items()))


def _normalised(weights: list[tuple[int, float]]) -> list[tuple[int, float]]:
    total = math.fsum(weight for _, weight in weights)
    return [(value, weight / total) for value, weight in weights if weight]


def _binomial(n: int, p: float) -> Iterable[tuple[int, float]]:
    if p in (0, 1):
        yield n * int(p), 1
        return
    for k in range(n + 1):
        yield k, math.exp(math.log(math.comb(n, k)) + k * math.log(p) + (n - k) * math.log1p(-p))


def _poisson(mean: float) -> Iterable[tuple[int, float]]:
    for k in count():
        mass = math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) if mean else float(k == 0)
        if k > mean and mass < NEGLIGIBLE:
            return
        yield k, mass


def _geometric(p: float) -> Iterable[tuple[int, float]]:
    for k in count(1):
        if (mass := p * (1 - p) ** (k - 1)) < NEGLIGIBLE:
            return
        yield k, mass
