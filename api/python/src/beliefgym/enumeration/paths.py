"""Makes a call once for each path through its random draws."""

import math
import random
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, NoReturn, TypeVar

from beliefgym.enumeration.refusals import Line, Stop, place
from beliefgym.errors import NotEnumerable

MAX_PATHS = 200_000  # of one call
MAX_DRAWS = 1_000  # of one path
NEGLIGIBLE = 1e-18  # Less likely paths are dropped, which ends a loop that draws until it succeeds.
MAX_DROPPED = 1e-12  # their total, which rounding alone could approach
_ESTIMATE_AFTER, _PROBES = 1_000, 100

T = TypeVar("T")
Options = Callable[[], Sequence[tuple[T, float]]]  # values with their probabilities


class Paths:
    """Each call replays a known prefix of draws, and queues the alternatives to its further ones."""

    def __init__(self) -> None:
        self._pending: deque[tuple[tuple[Any, ...], float]] = deque()
        self._script: tuple[Any, ...] = ()
        self._position = 0
        self._probability = 1.0
        self._dropped = 0.0
        self._refusal: str | None = None
        self._probe: dict[str, float] | None = None  # on a random path, the log of the branching by place
        self._random = random.Random(0)

    def of(self, call: Callable[[], T], remedy: str) -> Iterator[tuple[float, T]]:
        """Each path's probability and result. `remedy` is the advice if there are too many."""
        pending = self._pending = deque([((), 1.0)])
        self._dropped, count = 0.0, 0
        while pending:
            self._script, self._probability = pending.popleft()
            result = self._run(call)
            if result is not None:
                yield self._probability, result
            count += 1
            too_many = count + len(pending) > MAX_PATHS or self._dropped > MAX_DROPPED
            if too_many or count == _ESTIMATE_AFTER:
                estimate, widest = self._estimate(call)
                if too_many or estimate > 1000 * MAX_PATHS:
                    raise NotEnumerable(
                        f"there are over {MAX_PATHS:,} paths through the random draws of one call, most of"
                        f" all through the draw at {widest}. {remedy}"
                    )

    def pick(self, options: Options[T]) -> T:
        """The value that a draw has on the current path."""
        if self._position == len(self._script):
            self._script += (self._branch(options()),)
        self._position += 1
        value: T = self._script[self._position - 1]
        return value

    def refuse(self, what: str, why: str, lines: Sequence[Line] | None = None) -> NoReturn:
        self._refusal = f"{what} at {place(lines)}. {why}"
        raise Stop

    def _run(self, call: Callable[[], T]) -> T | None:
        self._position, self._refusal = 0, None
        try:
            return call()
        except Stop:
            return None
        finally:  # even if the environment caught the Stop
            if self._refusal:
                raise NotEnumerable(self._refusal) from None

    def _branch(self, options: Sequence[tuple[T, float]]) -> T:
        """Takes the first value and queues the others. A probe takes a random one, and queues none."""
        if self._position == MAX_DRAWS:
            self.refuse(f"one call makes over {MAX_DRAWS:,} draws", "Their paths are too many.")
        kept = []
        for value, share in options:
            if (probability := self._probability * share) >= NEGLIGIBLE:
                kept.append((value, probability))
            elif self._probe is None:
                self._dropped += probability
        if not kept:
            raise Stop
        if self._probe is None:
            self._pending.extend(((*self._script, value), probability) for value, probability in kept[1:])
        else:
            self._probe[place()] += math.log(len(kept))
            kept = [self._random.choice(kept)]
        value, self._probability = kept[0]
        return value

    def _estimate(self, call: Callable[[], object]) -> tuple[float, str]:
        """The number of paths by Knuth's (1975) unbiased estimate, and the draw that adds most to it."""
        probes: list[dict[str, float]] = []
        self._random.seed(0)
        try:
            for _ in range(_PROBES):
                self._script, self._probability, self._probe = (), 1.0, defaultdict(float)
                probes.append(self._probe)
                self._run(call)
        finally:
            self._probe = None
        widest = max(probes, key=lambda probe: sum(probe.values()))
        return fmean(math.exp(sum(probe.values())) for probe in probes), max(widest, key=widest.__getitem__)
