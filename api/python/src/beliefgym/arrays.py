"""Writes arrays, dense or sparse, in the server's JSON format for models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beliefgym.encoding import Json

STATE_FIRST, ACTION_FIRST = "state,action,next", "action,state,next"

Indices = NDArray[np.int64]
Numbers = NDArray[np.float64]


class Sparse(Protocol):
    """A matrix or an array of `scipy.sparse`, which this package never imports."""

    def tocoo(self) -> Any: ...


Array = ArrayLike | Sparse | Sequence[Sparse]


@dataclass(frozen=True)
class _Entries:
    """The entries of an array that are not zero, by their rising flat index."""

    shape: tuple[int, ...]
    index: Indices
    values: Numbers

    @staticmethod
    def of(array: Any) -> "_Entries":
        if hasattr(array, "tocoo"):
            listed = array.tocoo()
            places = listed.coords if hasattr(listed, "coords") else (listed.row, listed.col)
            index, repeats = np.unique(np.ravel_multi_index(places, listed.shape), return_inverse=True)
            summed = np.bincount(repeats, listed.data).astype(np.float64)
            return _Entries(listed.shape, index, summed).where(summed != 0)
        if _is_list_of_matrices(array):
            parts = [_Entries.of(matrix) for matrix in array]
            if len(shapes := {part.shape for part in parts}) > 1:
                raise ValueError(f"the matrices of a list must have one shape, found {sorted(shapes)}")
            size = math.prod(parts[0].shape)
            index = np.concatenate([part.index + i * size for i, part in enumerate(parts)])
            return _Entries((len(parts), *parts[0].shape), index, np.concatenate([p.values for p in parts]))
        dense = np.asarray(array, np.float64)
        index = np.flatnonzero(dense)
        return _Entries(dense.shape, index, dense.ravel()[index])

    def where(self, kept: NDArray[np.bool_]) -> "_Entries":
        return _Entries(self.shape, self.index[kept], self.values[kept])

    def reshaped(self, *shape: int) -> "_Entries":
        return _Entries(shape, self.index, self.values)

    def swapped(self) -> "_Entries":
        """With its first two axes exchanged."""
        first, second, *rest = np.unravel_index(self.index, self.shape)
        shape = (self.shape[1], self.shape[0], *self.shape[2:])
        index = np.ravel_multi_index((second, first, *rest), shape)
        order = np.argsort(index)
        return _Entries(shape, index[order], self.values[order])

    def at(self, index: Indices) -> Numbers:
        found = np.searchsorted(self.index, index)
        return np.where(np.append(self.index, -1)[found] == index, np.append(self.values, 0.0)[found], 0.0)

    def rows(self) -> Iterator[tuple[Indices, Numbers]]:
        """The places and values along the last axis, for each place on the others."""
        width = self.shape[-1]
        bounds = np.searchsorted(self.index, width * np.arange(math.prod(self.shape[:-1]) + 1))
        places = self.index % width
        for begin, end in pairwise(bounds.tolist()):
            yield places[begin:end], self.values[begin:end]

    def refuse(self, wrong: NDArray[np.bool_], rule: str) -> None:
        if wrong.any():
            first = wrong.argmax()
            place = tuple(map(int, np.unravel_index(self.index[first], self.shape)))
            raise ValueError(f"{rule}, but holds {self.values[first]} at {place}")


def _is_list_of_matrices(array: Any) -> bool:
    """Whether NumPy cannot read it: it has sparse matrices, or is pymdptoolbox's array of objects."""
    if isinstance(array, np.ndarray):
        return array.dtype == object and array.ndim == 1 and len(array) > 0
    return isinstance(array, list | tuple) and any(hasattr(item, "tocoo") for item in array)


def from_arrays(transitions: Array, reward_array: Array, observations: Array | None, axes: str) -> Json:
    """Only the outcomes that can happen are written."""
    if axes.replace(" ", "") not in (STATE_FIRST, ACTION_FIRST):
        raise ValueError(f'axes must be "{STATE_FIRST}" or "{ACTION_FIRST}", found {axes!r}')
    action_first = axes.replace(" ", "") == ACTION_FIRST
    probs, rewards = _Entries.of(transitions), _Entries.of(reward_array)
    if hasattr(transitions, "tocoo") and len(probs.shape) == 2:
        probs, rewards = _unstack(probs, rewards, action_first)
    states, actions = _sizes(probs.shape, action_first)
    model: Json = {"states": states, "actions": actions}
    shapes = [(states,), (states, actions), probs.shape]
    sensor = None
    if observations is not None:
        sensor = _sensor(observations, states, actions)
        model["observations"] = sensor.shape[2]
        model["observe"] = _table([_readings(*row, sensor.shape[2]) for row in sensor.rows()], states)
        shapes.append(probs.shape + sensor.shape[2:])
    _check_rewards(rewards, shapes)
    if action_first:
        probs, rewards = probs.swapped(), rewards.swapped() if len(rewards.shape) > 2 else rewards
    probs = _offered(probs, rewards)
    probs.refuse(~np.isfinite(probs.values), "transitions by state, action and next state must be finite")

    if len(rewards.shape) < 3:
        paid = rewards.where(np.isfinite(rewards.values)).at(np.arange(math.prod(rewards.shape)))
        model["rewards"] = paid.reshape(rewards.shape)
        rows = [_next_states(*row, states) for row in probs.rows()]
    else:
        rows = _outcomes(probs, rewards, sensor)
    return {**model, "transitions": _table(rows, actions)}


def _unstack(probs: _Entries, rewards: _Entries, action_first: bool) -> tuple[_Entries, _Entries]:
    """Reads one matrix that has a row for each pair of a state and an action. So may the rewards."""
    pairs, states = probs.shape
    if not states or pairs % states:
        raise ValueError(
            "one sparse matrix of transitions must have the shape (states * actions, states),"
            f" found {probs.shape}"
        )
    leading = (pairs // states, states) if action_first else (states, pairs // states)
    if rewards.shape == probs.shape:
        rewards = rewards.reshaped(*leading, states)
    elif rewards.shape == (pairs,):
        rewards = rewards.reshaped(*leading).swapped() if action_first else rewards.reshaped(*leading)
    return probs.reshaped(*leading, states), rewards


def _sizes(shape: tuple[int, ...], action_first: bool) -> tuple[int, int]:
    """The numbers of states and of actions."""
    state, action = (1, 0) if action_first else (0, 1)
    if len(shape) == 3 and shape[state] == shape[2] and all(shape):
        return shape[state], shape[action]
    wanted, other = ("actions, states", STATE_FIRST) if action_first else ("states, actions", ACTION_FIRST)
    hint = f': give axes="{other}"' if len(shape) == 3 and shape[action] == shape[2] else ""
    raise ValueError(f"transitions must have the shape ({wanted}, states), found {shape}{hint}")


def _sensor(observations: Array, states: int, actions: int) -> _Entries:
    sensor = _Entries.of(observations)
    if len(sensor.shape) != 3 or sensor.shape[:2] != (actions, states) or not sensor.shape[2]:
        raise ValueError(
            f"observations must have the shape (actions, states, observations), here ({actions}, {states}, …);"
            f" found {sensor.shape}"
        )
    sensor.refuse(~np.isfinite(sensor.values), "observations must be finite")
    return sensor


def _check_rewards(rewards: _Entries, shapes: list[tuple[int, ...]]) -> None:
    if rewards.shape not in shapes:
        raise ValueError(
            f"rewards must have the shape {' or '.join(map(str, shapes))}, found {rewards.shape}"
        )
    rewards.refuse(
        ~(rewards.values < math.inf), "rewards must be finite, or -inf for an action that is not offered"
    )
    if len(shapes) == 4:
        rewards.refuse(
            np.isinf(rewards.values), "a POMDP always offers every action, so rewards must be finite"
        )
    if len(rewards.shape) < 2:
        rewards.refuse(np.isinf(rewards.values), "rewards by state alone must be finite")


def _offered(probs: _Entries, rewards: _Entries) -> _Entries:
    """Leaves out the actions whose reward is -inf."""
    if np.isfinite(rewards.values).all():
        return probs
    _, actions, states = probs.shape
    pairs = probs.index // states
    barred = np.isinf(rewards.at(pairs if len(rewards.shape) == 2 else probs.index))
    if len(mixed := np.intersect1d(pairs[barred], pairs[~barred])):
        state, action = divmod(int(mixed[0]), actions)
        raise ValueError(
            f"action {action} of state {state} pays -inf for only some of its outcomes:"
            " -inf marks an action that is not offered"
        )
    return probs.where(~barred)


def _next_states(places: Indices, probs: Numbers, states: int) -> Any:
    """The shorter form of a distribution over next states: all of it, or its possible outcomes."""
    if 2 * len(places) > states:
        return np.bincount(places, probs, states)
    return list(zip(probs.tolist(), places.tolist(), strict=True))


def _readings(places: Indices, probs: Numbers, observations: int) -> Any:
    """The shorter form of a distribution over observations."""
    if 2 * len(places) > observations:
        return np.bincount(places, probs, observations)
    return dict(zip(places.tolist(), probs.tolist(), strict=True))


def _outcomes(probs: _Entries, rewards: _Entries, sensor: _Entries | None) -> list[Any]:
    """The rows of a model whose rewards depend on the next state, and perhaps on the observation."""
    states, actions, _ = probs.shape
    outcomes = zip(probs.index.tolist(), probs.values.tolist(), strict=True)
    rows: list[list[Any]] = [[] for _ in range(states * actions)]
    if sensor is None or len(rewards.shape) == 3:
        for (index, chance), reward in zip(outcomes, rewards.at(probs.index).tolist(), strict=True):
            rows[index // states].append((chance, index % states, reward))
        return rows
    readings = list(sensor.rows())
    paid = rewards.at(np.add.outer(probs.index * rewards.shape[3], np.arange(rewards.shape[3])))
    for (index, chance), by_observation in zip(outcomes, paid, strict=True):
        observe = [
            {"observation": seen, "prob": prob, "reward": by_observation[seen]}
            for seen, prob in zip(*readings[index % (actions * states)], strict=True)
        ]
        rows[index // states].append({"prob": chance, "next": index % states, "observe": observe})
    return rows


def _table(rows: list[Any], width: int) -> list[list[Any]]:
    return [rows[begin : begin + width] for begin in range(0, len(rows), width)]
