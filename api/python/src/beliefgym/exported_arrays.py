"""Turns a model into the arrays that `Client.upload_arrays` takes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgym.encoding import Json, given
from beliefgym.exported import OUTCOME, ExportedModel, Reading

_LARGEST_DENSE = 1 << 27  # numbers, which take 1 GiB
_BLANK = [Reading(0, 1.0)]  # what is shown in an MDP, where nothing can be, and after the end

# An event is a place on these axes, with P(next | state, action), P(observation | all three), and the reward.
_AXES = ["state", "action", "next", "observation"]
_EVENT = np.dtype({"names": [*_AXES, "prob", "likelihood", "reward"], "formats": ["i8"] * 4 + ["f8"] * 3})
_READING = np.dtype([("sensor", "i8"), ("observation", "i8"), ("prob", "f8"), ("reward", "f8")])

Records = NDArray[np.void]
Indices = NDArray[np.intp]


def to_arrays(model: ExportedModel, sparse: bool) -> Json:
    """Arrays hold no endings, and no observation that depends on the state before. Added states do."""
    labels = list(model.states.names or map(str, range(model.states.count)))
    events = _merged(_events(model, labels))
    if not model.is_mdp:
        events = _with_copies(events, labels)
    states, actions, observations = len(labels), model.actions.count, model.observations.count
    sizes = dict(zip(_AXES, (states, actions, states, observations), strict=True))

    def array(axes: list[str], field: str, events: Records = events) -> Any:
        entries = events[_groups(events, axes)[0]]
        places, shape = tuple(entries[axis] for axis in axes), tuple(sizes[axis] for axis in axes)
        return _array(entries[field], places, shape, sparse and len(axes) > 2)

    arrays = {
        "transitions": array(_AXES[:3], "prob"),
        "rewards": array(_reward_axes(events), "reward"),
        "start": np.bincount(list(model.start), list(model.start.values()), states),
        "states": labels if model.states.names and len(set(labels)) == states else None,
        "actions": model.actions.names,
        **{key: model.document.get(key) for key in ("discount", "horizon", "longest_horizon")},
    }
    if not model.is_mdp:
        blanks = _unreached(events, actions, states)
        arrays["observations"] = array(_AXES[1:], "likelihood", np.concatenate([events, blanks]))
    if model.first_readings:
        firsts = _readings([model.first_readings.get(state, _BLANK) for state in range(states)])
        places = firsts["sensor"], firsts["observation"]
        arrays["first_observation"] = _array(firsts["prob"], places, (states, observations), sparse=False)
    return given(arrays)


def _events(model: ExportedModel, labels: list[str]) -> Records:
    """An outcome that terminates leads to an absorbing state, which is added to the labels if need be."""
    readings = _readings([*model.sensors, _BLANK])
    outcomes, end = model.outcomes.copy(), len(labels)
    sensor_pays = np.isin(outcomes["sensor"], readings["sensor"][readings["reward"] != 0])
    active = (outcomes["next"] != outcomes["state"]) | (outcomes["reward"] != 0) | sensor_pays
    ending = outcomes["terminated"] & np.isin(outcomes["next"], outcomes["state"][active])
    if ending.any():
        labels.append("(end)")
        outcomes["next"][ending] = end
        stays = [(end, action, 1, end, 0, True, len(model.sensors)) for action in range(model.actions.count)]
        outcomes = np.concatenate([outcomes, np.array(stays, OUTCOME)])

    _, groups = _groups(outcomes, _AXES[:3])
    totals = np.bincount(groups, outcomes["prob"])[groups]
    by_outcome, by_reading = _join(outcomes["sensor"], readings["sensor"])
    outcomes, readings = outcomes[by_outcome], readings[by_reading]
    events = np.empty(len(outcomes), _EVENT)
    events[_AXES[:3]] = outcomes[_AXES[:3]]
    events["observation"] = np.where(outcomes["next"] == end, 0, readings["observation"])
    events["prob"] = totals[by_outcome]
    events["likelihood"] = outcomes["prob"] / events["prob"] * readings["prob"]
    events["reward"] = outcomes["reward"] + readings["reward"]
    return events


def _merged(events: Records) -> Records:
    """Sorts them by their places. Those that differ only in their rewards get the mean."""
    firsts, groups = _groups(events, _AXES)
    merged = events[firsts]
    merged["likelihood"] = np.bincount(groups, events["likelihood"])
    deviations = events["reward"] - merged["reward"][groups]  # so that equal rewards stay exact
    merged["reward"] += np.bincount(groups, events["likelihood"] * deviations) / merged["likelihood"]
    return merged


def _with_copies(events: Records, labels: list[str]) -> Records:
    """Gives a state a copy for each further sensor with which one action reaches it, and labels those."""
    firsts, groups = _groups(events, _AXES[:3])
    sensors = np.split(np.column_stack([events["observation"], events["likelihood"].round(14)]), firsts[1:])
    known: dict[tuple[int, int], dict[bytes, int]] = defaultdict(dict)  # by action and next state
    versions = [[state] for state in range(len(labels))]  # each state, and then its copies
    originals, reached = list(range(len(labels))), []
    for (action, state), sensor in zip(events[firsts][["action", "next"]].tolist(), sensors, strict=True):
        nth = known[action, state].setdefault(sensor.tobytes(), len(known[action, state]))
        if nth == len(versions[state]):
            versions[state].append(len(labels))
            originals.append(state)
            labels.append(f"{labels[state]} (copy {nth})")
        reached.append(versions[state][nth])
    states, copied = _join(np.array(originals), events["state"])
    events = events[copied]
    events["state"], events["next"] = states, np.array(reached)[groups[copied]]
    return events


def _unreached(events: Records, actions: int, states: int) -> Records:
    """A blank observation for each action and each state to which it never leads."""
    unreached = np.ones((actions, states), np.bool_)
    unreached[events["action"], events["next"]] = False
    blanks = np.zeros(unreached.sum(), _EVENT)
    (blanks["action"], blanks["next"]), blanks["likelihood"] = unreached.nonzero(), 1
    return blanks


def _reward_axes(events: Records) -> list[str]:
    """The fewest that hold the rewards."""
    for axes in (_AXES[:2], _AXES[:3]):
        firsts, groups = _groups(events, axes)
        if np.allclose(events["reward"], events["reward"][firsts][groups], rtol=1e-14, atol=0):
            return axes
    return _AXES


def _readings(sensors: Sequence[list[Reading]]) -> Records:
    return np.array(
        [(index, *reading) for index, sensor in enumerate(sensors) for reading in sensor], _READING
    )


def _groups(records: Records, axes: list[str]) -> tuple[Indices, Indices]:
    """Groups records by their place on some axes. Returns the first of each group, and the group of each."""
    columns = [records[axis] for axis in axes]
    places = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
    return np.unique(places, return_index=True, return_inverse=True)[1:]


def _join(left: NDArray[Any], right: NDArray[Any]) -> tuple[Indices, Indices]:
    """All the pairs of positions at which two arrays are equal. The right one is sorted."""
    ends = np.searchsorted(right, left, "right")
    counts = ends - np.searchsorted(right, left, "left")
    lefts = np.repeat(np.arange(len(left)), counts)
    return lefts, np.arange(len(lefts)) + (ends - counts.cumsum())[lefts]


def _array(values: NDArray[Any], places: tuple[Indices, ...], shape: tuple[int, ...], sparse: bool) -> Any:
    if sparse:
        from scipy.sparse import coo_array  # which only this needs

        return coo_array((values.copy(), places), shape)
    if math.prod(shape) > _LARGEST_DENSE:
        raise ValueError(f"a dense array of the shape {shape} would take more than 1 GiB: give sparse=True")
    array = np.zeros(shape)
    np.add.at(array, places, values)
    return array
