"""Tables of outcomes, in which the row of a state and an action is state * actions + action."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

OUTCOME = np.dtype([("row", "i8"), ("prob", "f8"), ("next", "i4"), ("observation", "i4"), ("reward", "f8")])
Outcomes = NDArray[np.void]  # sorted by row
TERMINATED, TRUNCATED = -1, -2  # as `next`; an outcome that is both counts as terminated


@dataclass
class Tables:
    """A POMDP. A row with no outcomes is an action that is not offered."""

    states: int
    actions: int
    start: Outcomes
    outcomes: Outcomes
    observations: list[Hashable]  # packed
    horizon: int | None
    longest_horizon: int | None = None  # past which the tables would be wrong

    @cached_property
    def row_starts(self) -> NDArray[np.intp]:
        return np.searchsorted(self.outcomes["row"], np.arange(self.states * self.actions + 1))

    def of_state(self, state: int) -> Outcomes:
        return self.outcomes[
            self.row_starts[state * self.actions] : self.row_starts[(state + 1) * self.actions]
        ]

    def row(self, state: int, action: int) -> Outcomes:
        row = state * self.actions + action
        return self.outcomes[self.row_starts[row] : self.row_starts[row + 1]]


def renumbered(outcomes: Outcomes, states: ArrayLike, observations: ArrayLike | None = None) -> Outcomes:
    """A copy with new numbers for the next states, and perhaps for the observations. Endings stay."""
    outcomes = outcomes.copy()
    outcomes["next"] = with_endings(states)[outcomes["next"]]
    if observations is not None:
        outcomes["observation"] = np.asarray(observations, np.int32)[outcomes["observation"]]
    return outcomes


def with_endings(states: ArrayLike) -> NDArray[np.int32]:
    """Numbers for the states, such that an ending, as a negative index, gives itself."""
    return np.concatenate([states, [TRUNCATED, TERMINATED]]).astype(np.int32)


def events(outcomes: Outcomes, actions: int) -> dict[Any, float]:
    """From one state's outcomes, the probability of each (action, next, observation, reward)."""
    return totals(((row % actions, *event), prob) for row, prob, *event in outcomes.tolist())


def totals(weights: Iterable[tuple[Any, float]]) -> dict[Any, float]:
    summed: dict[Any, float] = {}
    for event, weight in weights:
        summed[event] = summed.get(event, 0.0) + weight
    return summed


def difference(first: Mapping[Any, float], second: Mapping[Any, float]) -> Any:
    """An event whose probabilities differ by more than rounding, or None."""
    for event in (*first, *second):
        if not math.isclose(first.get(event, 0), second.get(event, 0), rel_tol=1e-10, abs_tol=1e-15):
            return event
    return None
