"""Makes the search's tables smaller, without changing anything that an agent can see."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgym.enumeration.outcomes import (
    TERMINATED,
    TRUNCATED,
    Tables,
    difference,
    events,
    renumbered,
    with_endings,
)


def with_horizon(tables: Tables, depths: NDArray[Any]) -> Tables:
    """Leaves truncations only at the horizon, which the environment's own step counter may give.

    A model has no other kind, so the rest become terminations. `depths` covers unexpanded states too.
    """
    outcomes, horizon = tables.outcomes.copy(), tables.horizon
    after, steps = outcomes["next"], depths[outcomes["row"] // tables.actions] + 1
    going_on, last = after >= 0, int(steps.max(initial=0))
    on_time = steps == horizon
    if (depths[after[going_on]] == steps[going_on]).all() and (after[steps == last] == TRUNCATED).any():
        horizon = min(last, horizon or last)  # each state has one time, and none comes later
        on_time |= steps == last
    after[(after == TRUNCATED) & ~on_time] = TERMINATED
    after[after >= tables.states] = TRUNCATED
    longest_horizon = horizon if tables.states < len(depths) else None
    return replace(tables, outcomes=outcomes, horizon=horizon, longest_horizon=longest_horizon)


def merge_equal_states(tables: Tables, depths: NDArray[Any]) -> Tables:
    """Merges states that have the same outcomes, such as those that differ in the last action taken.

    It goes from the deepest states to the start, so that one merge leads to the next.
    """
    firsts = with_endings(np.arange(tables.states))  # the first state that has the same outcomes
    bounds = tables.row_starts[:: tables.actions]
    layers = np.searchsorted(depths[: tables.states], np.arange(depths[tables.states - 1] + 2))
    by_outcomes: dict[bytes, int] = {}
    for begin, end in reversed(list(pairwise(layers.tolist()))):
        layer = tables.outcomes[bounds[begin] : bounds[end]].copy()
        layer["row"] %= tables.actions
        layer["next"] = firsts[layer["next"]]
        data, offsets = layer.tobytes(), ((bounds[begin : end + 1] - bounds[begin]) * layer.itemsize).tolist()
        firsts[begin:end] = [
            by_outcomes.setdefault(data[a:b], state) for state, (a, b) in enumerate(pairwise(offsets), begin)
        ]
    kept, numbers = np.unique(firsts[:-2], return_inverse=True)
    state, action = np.divmod(tables.outcomes["row"], tables.actions)
    start, outcomes = renumbered(tables.start, numbers), renumbered(tables.outcomes, numbers)
    outcomes["row"] = numbers[state] * tables.actions + action
    return replace(tables, states=len(kept), start=start, outcomes=outcomes[firsts[state] == state])


def as_mdp(tables: Tables) -> Tables | None:
    """The same problem with each observation as a state, if the observation says all that matters.

    An observation that only ends episodes has no outcomes. Truncations are left to the horizon, so if
    there are any, it cannot be lengthened.
    """
    arrivals = np.concatenate([tables.start, tables.outcomes])
    arrivals = arrivals[arrivals["next"] >= 0]
    pairs = np.unique(arrivals["observation"].astype(np.int64) * tables.states + arrivals["next"])
    start, outcomes = tables.start.copy(), tables.outcomes.copy()
    start["next"] = start["observation"]
    outcomes["next"] = np.where(outcomes["next"] == TERMINATED, TERMINATED, outcomes["observation"])
    observed = replace(tables, outcomes=outcomes)
    rows: dict[int, dict[Any, float]] = {}
    for pair in pairs.tolist():
        observation, state = divmod(pair, tables.states)
        own = events(observed.of_state(state), tables.actions)
        if difference(rows.setdefault(observation, own), own):
            return None
    listed = [
        (state * tables.actions + action, prob, *rest)
        for state, row in rows.items()
        for (action, *rest), prob in row.items()
    ]
    return replace(
        tables,
        states=len(tables.observations),
        start=start,
        outcomes=np.array(listed, outcomes.dtype),
        longest_horizon=tables.horizon if (tables.outcomes["next"] == TRUNCATED).any() else None,
    )
