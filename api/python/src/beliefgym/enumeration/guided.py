"""Checks tables where their own best play goes, which random play may never reach. It runs in a worker."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgym.enumeration.checking import check
from beliefgym.enumeration.episodes import steps_of
from beliefgym.enumeration.observations import unpack
from beliefgym.enumeration.outcomes import Tables
from beliefgym.enumeration.simulator import Source

_SHARE = 0.25  # of the length of random play
_DISCOUNT, _MOST_SWEEPS, _MOST_TERMS = 0.99, 1_000, 50_000_000


def check_best_play(subject: tuple[Source, Tables]) -> None:
    """Plays the original by QMDP."""
    source, tables = subject
    values, random = _action_values(tables), np.random.default_rng(3)
    expected = np.zeros(tables.actions)

    def on_belief(belief: dict[int, float]) -> None:
        expected[:] = sum(weight * values[state] for state, weight in belief.items() if state >= 0)

    def choose(valid: Sequence[int]) -> int:
        return max(valid, key=lambda action: (expected[action], random.random()))

    check(
        tables,
        steps_of(source, choose, False, _SHARE),
        partial(unpack, source.env.observation_space),
        on_belief,
    )


def _action_values(tables: Tables) -> NDArray[Any]:
    """By state and action, from as much value iteration as is quick."""
    rows, prob, after, reward = (tables.outcomes[name].copy() for name in ("row", "prob", "next", "reward"))
    missing = np.where(np.diff(tables.row_starts) == 0, -np.inf, 0)
    values = np.zeros(tables.states + 2)  # the last two are those of the endings
    for _ in range(min(_MOST_SWEEPS, 1 + _MOST_TERMS // len(rows))):
        totals = np.bincount(rows, prob * (reward + _DISCOUNT * values[after]), len(missing)) + missing
        by_action = totals.reshape(tables.states, tables.actions)
        best = np.nan_to_num(by_action.max(axis=1), neginf=0)
        if np.array_equal(best, values[:-2]):
            break
        values[:-2] = best
    return by_action
