"""A stand-in for a continuous draw, which is decided only as far as comparisons ask."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from beliefgym.enumeration.paths import Paths
from beliefgym.enumeration.refusals import SEEDS_REMEDY, Line

_ROUNDING = 1e-13  # A gap this small, as between a cumulative sum and 1, is no outcome.
_NUMBER = (int, float, np.integer, np.floating, np.bool_)
_UFUNCS = {
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.true_divide: operator.truediv,
    np.absolute: abs,
    np.floor: lambda x: np.float64(math.floor(x)),
    np.ceil: lambda x: np.float64(math.ceil(x)),
    np.rint: lambda x: x.rint(),
}


@dataclass
class Variable:
    """A draw that is known to lie between `low` and `high`."""

    paths: Paths
    cdf: Callable[[float], float]
    low: float
    high: float
    origin: Line

    def split(self, cuts: Callable[[], list[float]]) -> None:
        """Decides between which two of the sorted cuts it lies."""

        def intervals() -> list[tuple[tuple[float, float], float]]:
            ends = [(end, self.cdf(end)) for end in (self.low, *cuts(), self.high)]
            masses = [((a, b), q - p) for (a, p), (b, q) in pairwise(ends) if q - p > _ROUNDING * q]
            total = sum(mass for _, mass in masses)
            return [(interval, mass / total) for interval, mass in masses]

        self.low, self.high = self.paths.pick(intervals)

    def is_below(self, cut: Any) -> Any:
        if isinstance(cut, np.ndarray):
            self.split(lambda: np.unique(cut[(self.low < cut) & (cut < self.high)]).tolist())
        elif self.low < cut < self.high:
            self.split(lambda: [cut])
        return self.high <= cut


class Continuous:
    """`scale` times a variable, plus `shift`. It equals no given number, so `<=` is `<`.

    If it stands for one of NumPy's numbers, it compares to NumPy's truth values, for which `~` and `+` are logical.
    """

    def __init__(self, variable: Variable, scale: float, shift: float, is_numpy: bool) -> None:
        self._variable, self._scale, self._shift, self._is_numpy = variable, scale, shift, is_numpy

    def _with(self, scale: float, shift: float, operand: Any = None) -> "Continuous":
        return Continuous(self._variable, scale, shift, self._is_numpy or isinstance(operand, np.generic))

    def __lt__(self, other: Any) -> Any:
        return other is not self and self._compare(other, self._scale > 0)

    def __gt__(self, other: Any) -> Any:
        return other is not self and self._compare(other, self._scale < 0)

    def __le__(self, other: Any) -> Any:
        return other is self or self < other

    def __ge__(self, other: Any) -> Any:
        return other is self or self > other

    def _compare(self, other: Any, if_below: bool) -> Any:
        cut = other.astype(float) if isinstance(other, np.ndarray) else self._number(other)
        truth = self._variable.is_below((cut - self._shift) / self._scale) == if_below
        return np.bool_(truth) if self._is_numpy or isinstance(other, np.generic) else truth

    def __add__(self, other: Any) -> "Continuous":
        return self._with(self._scale, self._shift + self._number(other), other)

    def __mul__(self, other: Any) -> "Continuous | float":
        factor = self._number(other)
        return self._with(self._scale * factor, self._shift * factor, other) if factor else 0.0 * other

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Continuous":
        return self._with(-self._scale, -self._shift)

    def __sub__(self, other: Any) -> "Continuous":
        return self._with(self._scale, self._shift - self._number(other), other)

    def __rsub__(self, other: Any) -> "Continuous":
        return (-self).__add__(other)

    def __truediv__(self, other: Any) -> "Continuous":
        divisor = self._number(other)
        return self._with(self._scale / divisor, self._shift / divisor, other)

    def __floordiv__(self, other: Any) -> "float | np.float64":
        quotient = self / other
        return (np.float64 if quotient._is_numpy else float)(math.floor(quotient))

    def __abs__(self) -> "Continuous":
        return -self if self < 0 else self

    def __floor__(self) -> int:
        variable, cut = self._variable, 1.0
        while math.isinf(variable.high - variable.low):  # each tail ends where its chance is negligible
            variable.is_below(-cut)
            variable.is_below(cut)
            cut += 1
        ends = sorted(end * self._scale + self._shift for end in (variable.low, variable.high))
        least, most = math.floor(ends[0]), math.floor(ends[1])
        while least < most:
            middle = (least + most + 1) // 2
            least, most = (least, middle - 1) if self < middle else (middle, most)
        return least

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __int__(self) -> int:
        floor = math.floor(self)
        return floor + (floor < 0)

    __trunc__ = __int__

    def rint(self) -> np.float64:
        """NumPy calls this to round an array of objects."""
        return np.float64(round(self))

    def __round__(self, digits: int | None = None) -> int:
        return math.floor(self + 0.5) if digits is None else self.refuse()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        operation: Any = _UFUNCS.get(ufunc)
        if operation is None or method != "__call__" or options:
            self.refuse()
        if inputs[0] is self:
            return operation(*inputs)
        reflected = {"lt": "gt", "le": "gt", "gt": "lt", "ge": "lt"}.get(
            name := operation.__name__, f"r{name}"
        )
        return getattr(self, f"__{reflected}__")(inputs[0])

    def _number(self, other: Any) -> float:
        return float(other) if isinstance(other, _NUMBER) else self.refuse()

    def refuse(self, *_: object) -> NoReturn:
        self._variable.paths.refuse(
            "a continuous number is drawn",
            "It has infinitely many values, so it may only be compared with numbers, as in random() < p, and not"
            f" be kept, observed, paid or passed to float(). {SEEDS_REMEDY}",
            [self._variable.origin],
        )

    __float__ = __index__ = __bool__ = __eq__ = __hash__ = __format__ = refuse
    __pow__ = __rpow__ = __mod__ = __rmod__ = __rfloordiv__ = __rtruediv__ = refuse
