"""Finds an environment's generators, and tells those that a reset's seed decides from those with a fixed seed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from beliefgym.enumeration.freezing import Freezer, Shared


def spaces_in(values: Iterable[Any]) -> Iterator[Space[Any]]:
    """The spaces among some values, and their parts. Each has a generator of its own."""
    for value in values:
        if isinstance(value, Space):
            yield value
        if isinstance(value, spaces.Dict | spaces.Tuple):
            yield from spaces_in(value.values() if isinstance(value, spaces.Dict) else value)


def generators_in(layers: Iterable[Any], shared: Shared) -> list[np.random.Generator]:
    found: list[np.random.Generator] = []

    def collect(value: Any) -> None:
        if isinstance(value, np.random.Generator) and value not in found:
            found.append(value)

    Freezer(shared, collect).freeze_all(map(vars, layers))
    return found


def fixed_positions(
    seeds: Sequence[int], after_reset: Callable[[int], list[np.random.Generator]]
) -> set[int]:
    """The places, in the list that a reset leaves, of the generators that any seed starts alike."""

    def origins(seed: int) -> list[str]:
        return [repr(generator.bit_generator.seed_seq) for generator in after_reset(seed)]

    other = next((seed for seed in seeds if seed != seeds[0]), seeds[0] + 1)
    pairs = zip(origins(seeds[0]), origins(other), strict=False)
    return {position for position, (first, second) in enumerate(pairs) if first == second}
