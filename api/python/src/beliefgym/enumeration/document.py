"""Writes tables as a JSON model."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from beliefgym.describing import describe_spaces
from beliefgym.encoding import Json
from beliefgym.enumeration.observations import unpack
from beliefgym.enumeration.outcomes import TERMINATED, Tables, totals
from beliefgym.enumeration.wrappers import Env


def pomdp_document(tables: Tables, env: Env) -> Json:
    """Every ending leads to one added state. Its own steps terminate, in case the horizon is lengthened."""
    outcomes, ended = tables.outcomes, tables.states
    after = np.where(outcomes["next"] < 0, ended, outcomes["next"])
    transitions = _transitions(tables, after, outcomes["observation"].tolist())
    first: dict[int, dict[int, float]] = {}
    for _, prob, state, observation, _ in tables.start.tolist():
        shown = first.setdefault(state, {})
        shown[observation] = shown.get(observation, 0) + prob
    start = {state: sum(shown.values()) for state, shown in first.items()}
    return {
        **_common(tables, env, tables.observations),
        "states": ended + 1,
        "observations": len(tables.observations),
        "sensors": list(range(len(tables.observations))),
        "start": start,
        "first_observation": {
            "*": 0,
            **{state: {o: p / start[state] for o, p in shown.items()} for state, shown in first.items()},
        },
        "transitions": [*transitions, [[(1, 0, 0, True, 0)]] * tables.actions],
    }


def mdp_document(tables: Tables, env: Env, masks: Mapping[int, tuple[int, ...]]) -> Json:
    """A `Discrete` observation is its state's index too, unless most of its values never occur."""
    values: list[Any] = tables.observations
    space = env.observation_space
    if (
        isinstance(space, spaces.Discrete)
        and space.n <= 1000 + 10 * len(values)
        and all(map(space.contains, values))
    ):
        numbers = np.array(values) - space.start
        values = list(range(int(space.start), int(space.start + space.n)))
    else:
        numbers = np.arange(len(values))
    start = totals(zip(numbers[tables.start["next"]].tolist(), tables.start["prob"].tolist(), strict=True))
    # Not a loop, which would make the state absorbing, and so turn a truncation into a termination.
    unplayed = [[(1, next(iter(start)), 0, True)]] * tables.actions
    transitions: list[Any] = [unplayed] * len(values)
    advice: list[Any] = [range(tables.actions)] * len(values)
    for state, rows in enumerate(_transitions(tables, numbers[tables.outcomes["observation"]])):
        if any(rows):
            transitions[numbers[state]] = rows
            advice[numbers[state]] = masks.get(state, range(tables.actions))
    return {
        **_common(tables, env, values),
        "states": len(values),
        "start": start,
        "transitions": transitions,
        "advice": list(map(list, advice)) if masks else None,
    }


def _common(tables: Tables, env: Env, observations: list[Any]) -> Json:
    values = [unpack(env.observation_space, packed) for packed in observations]
    return {
        "discount": 1,
        "horizon": tables.horizon,
        "longest_horizon": tables.longest_horizon,
        "actions": tables.actions,
        "gymnasium": describe_spaces(env.observation_space, env.action_space, values),
    }


def _transitions(tables: Tables, after: NDArray[Any], *sensors: list[int]) -> list[list[list[Any]]]:
    outcomes = tables.outcomes
    columns = (outcomes["prob"], after, outcomes["reward"], outcomes["next"] == TERMINATED)
    listed = list(zip(*(column.tolist() for column in columns), *sensors, strict=True))
    rows = [listed[begin:end] for begin, end in pairwise(tables.row_starts.tolist())]
    return [rows[first : first + tables.actions] for first in range(0, len(rows), tables.actions)]
