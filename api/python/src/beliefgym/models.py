"""Writes arrays and Gymnasium's tables in the server's JSON format for models."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from beliefgym.server import Json

_ALTERING = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper, gymnasium.RewardWrapper)


def from_arrays(transitions: ArrayLike, rewards: ArrayLike, observations: ArrayLike | None) -> Json:
    """Only the outcomes that can happen are written."""
    chances, pay = _finite("transitions", transitions), _finite("rewards", rewards)
    if chances.ndim != 3 or chances.shape[0] != chances.shape[2]:
        raise ValueError(f"transitions must have the shape (states, actions, states), found {chances.shape}")
    states, actions, _ = chances.shape
    model: Json = {"states": states, "actions": actions}
    fullest: tuple[int, ...] = chances.shape
    if observations is not None:
        seen = model["observe"] = _finite("observations", observations)
        if seen.ndim != 3 or seen.shape[:2] != (actions, states):
            raise ValueError(
                f"observations must have the shape (actions, states, observations), here ({actions}, {states}, …);"
                f" found {seen.shape}"
            )
        model["observations"] = seen.shape[2]
        fullest += seen.shape[2:]
    if pay.shape != fullest[: pay.ndim]:
        shapes = " or ".join(str(fullest[:axes]) for axes in range(1, len(fullest) + 1))
        raise ValueError(f"rewards must have the shape {shapes}, found {pay.shape}")
    if pay.ndim < 3:
        return {**model, "rewards": pay, "transitions": [[_row(row) for row in rows] for rows in chances]}

    table: list[list[list[Any]]] = [[[] for _ in range(actions)] for _ in range(states)]
    possible = chances.nonzero()
    for state, action, after, chance, reward in zip(
        *(x.tolist() for x in (*possible, chances[possible], pay[possible])), strict=True
    ):
        outcome: Any = (chance, after, reward)
        if pay.ndim == 4:
            outcome = {"prob": chance, "next": after, "observe": _readings(seen[action, after], reward)}
        table[state][action].append(outcome)
    return {**model, "transitions": table}


def _row(chances: NDArray[np.float64]) -> ArrayLike | list[tuple[float, int]]:
    """The shorter form of a distribution over next states: all of it, or its possible outcomes."""
    (possible,) = chances.nonzero()
    if 2 * len(possible) > len(chances):
        return chances
    return list(zip(chances[possible].tolist(), possible.tolist(), strict=True))


def _readings(chances: NDArray[np.float64], rewards: list[float]) -> list[Json]:
    return [
        {"observation": seen, "prob": chances[seen], "reward": rewards[seen]} for seen in chances.nonzero()[0]
    ]


def _finite(name: str, values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values, np.float64)
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(f"{name} must be finite, but holds {array[place]} at {place}")
    return array


def from_gymnasium(env: gymnasium.Env[Any, Any]) -> Json:
    """Keeps the order of outcomes, so that a seed gives the same episode as in `env`."""
    core: Any = env.unwrapped
    if not hasattr(core, "P"):
        raise TypeError(f"{core} has no table P of (probability, next state, reward, terminated)")
    if getattr(core, "fickle_passenger", False):
        raise ValueError("the table P leaves out Taxi's fickle passenger, so its optimum would be wrong")
    states, actions = _size(core.observation_space), _size(core.action_space)
    model: Json = {
        "states": states,
        "actions": actions,
        "discount": 1,
        "horizon": _time_limit(env),
        "start": getattr(core, "initial_state_distrib", getattr(core, "isd", None)),
        "transitions": [
            [_outcomes(core.P[state], action) for action in range(actions)] for state in range(states)
        ],
    }
    if callable(getattr(core, "action_mask", None)):
        model["advice"] = [np.flatnonzero(core.action_mask(state)) for state in range(states)]
    return model


def _size(space: gymnasium.Space[Any]) -> int:
    if not isinstance(space, gymnasium.spaces.Discrete) or space.start != 0:
        raise TypeError(f"states and actions must be Discrete and start at 0, found {space}")
    return int(space.n)


def _outcomes(by_action: Any, action: int) -> list[tuple[float, int, float, bool]]:
    listed = by_action.get(action, ()) if isinstance(by_action, Mapping) else by_action[action]
    return [(float(chance), int(after), float(reward), bool(ends)) for chance, after, reward, ends in listed]


def _time_limit(env: gymnasium.Env[Any, Any]) -> int | None:
    limits = []
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, _ALTERING):
            raise ValueError(
                f"the table P knows nothing of {type(env).__name__}: upload the environment without it"
            )
        if isinstance(env, gymnasium.wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=None)
