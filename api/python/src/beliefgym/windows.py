"""Tabulates a function of the last few observations, as a policy that a server values exactly."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgym.agent import as_agent, read_choices
from beliefgym.encoding import Json
from beliefgym.errors import InvalidAction
from beliefgym.exported import ExportedModel, Reading
from beliefgym.values import Values

_MOST_WINDOWS = 200_000
_WIDEST_BATCH = 10_000
_REPEATS, _REPEATED_WIDTH = 200, 100

Window = tuple[int, ...]
States = frozenset[int]


def tabulate(model: ExportedModel, function: Any, length: int) -> Json:
    """A policy with an entry for each window that the function can meet, however long an episode lasts."""
    agent = _WindowAgent(model, function, length)

    @cache
    def successors(states: States, action: int) -> dict[int, States]:
        """Where the episode may go on, by what it shows there."""
        outcomes = (outcome for state in states for outcome in model.row(state, action).tolist())
        arrivals = {(after, sensor) for *_, after, _, terminated, sensor in outcomes if not terminated}
        return _by_observation(model, [(s, () if model.is_mdp else model.sensors[i]) for s, i in arrivals])

    start = [Reading(agent.padding, 1.0)]
    firsts = [(state, model.first_readings.get(state, start)) for state in model.start]
    padded = (agent.padding,) * (length - 1)
    states_at = {(*padded, shown): states for shown, states in _by_observation(model, firsts).items()}
    probs: dict[Window, list[float]] = {}
    grown = set(states_at)
    while grown:
        if len(states_at) > _MOST_WINDOWS:
            raise ValueError(
                f"the policy meets more than {_MOST_WINDOWS} windows: without window=, it is simulated"
            )
        new = sorted(window for window in grown if window not in probs)
        for begin in range(0, len(new), _WIDEST_BATCH):
            batch = new[begin : begin + _WIDEST_BATCH]
            probs.update(zip(batch, agent.probabilities(batch), strict=True))
        expanding, grown = grown, set()
        for window in expanding:
            for action in compress(range(model.actions.count), probs[window]):
                for shown, states in successors(states_at[window], action).items():
                    following = (*window[1:], shown)
                    if not states <= (known := states_at.get(following, frozenset())):
                        states_at[following] = known | states
                        grown.add(following)
    agent.check_for_draws(list(probs))
    return {"windows": [{"observations": window, "action": row} for window, row in probs.items()]}


def _by_observation(
    model: ExportedModel, arrivals: Sequence[tuple[int, Sequence[Reading]]]
) -> dict[int, States]:
    """Sorts states by what they may show. An MDP's show themselves."""
    showing = defaultdict(set)
    for state, readings in arrivals:
        for shown in [state] if model.is_mdp else [reading.observation for reading in readings]:
            showing[shown].add(state)
    return {shown: frozenset(states) for shown, states in showing.items()}


class _WindowAgent:
    """Asks an agent about windows, in the terms in which it would play."""

    def __init__(self, model: ExportedModel, function: Any, length: int) -> None:
        self._model, self._agent = model, (agent := as_agent(function))
        self._takes_windows = function is not agent and not agent.is_model
        if length < 1:
            raise ValueError(f"the window must be at least 1, found {length}")
        if length > 1 and not self._takes_windows:
            raise TypeError(
                "an Agent or a model is given one observation: give window=1, or a function of windows"
            )
        if agent.observe != "observation" or ({*agent.extras} - {"masks"} and not agent.is_model):
            raise TypeError("with window=, an agent is given its observations and its masks alone")
        if agent.model_draws:
            raise TypeError("a model that draws its actions has no exact value here: leave out window=")
        self.padding = model.observations.count or model.states.count
        spaces = None if agent.as_indices else model.document.get("gymnasium")
        self._values = Values(spaces) if spaces else None
        any_action = np.ones((self.padding + 1, model.actions.count), np.bool_)
        self._masks = model.action_masks() if model.is_mdp else any_action  # by observation

    def probabilities(self, windows: list[Window]) -> list[list[float]]:
        count, choices = self._model.actions.count, self._ask(windows)
        self._ask_again(windows, choices)
        if choices.ndim == 1 and not (choices.min() >= 0 and choices.max() < count):
            raise InvalidAction(
                f"the agent returned an action that is not from 0 to {count - 1}", "invalid_action"
            )
        rows: list[list[float]] = (choices if choices.ndim == 2 else np.eye(count)[choices]).tolist()
        return rows

    def check_for_draws(self, windows: list[Window]) -> None:
        """Asks about some windows many times, since an agent that seldom explores will answer twice alike."""
        sample = [windows[i * len(windows) // _REPEATED_WIDTH] for i in range(_REPEATED_WIDTH)]
        choices = self._ask(sample)
        for _ in range(_REPEATS):
            self._ask_again(sample, choices)

    def _ask_again(self, windows: list[Window], choices: NDArray[Any]) -> None:
        if not np.allclose(choices, self._ask(windows), rtol=0, atol=1e-6):
            raise ValueError(
                "the function answered the same windows in two ways, so it has no exact value:"
                " return the probabilities in place of a draw, or leave out window="
            )

    def _ask(self, windows: list[Window]) -> NDArray[Any]:
        indices = shown = np.array(
            windows if self._takes_windows else [last for (last,) in windows], np.int64
        )
        if self._values:
            shown = self._values.observations.batch(indices.ravel() % self.padding)
            if self._takes_windows:
                shown = _stacked(shown, indices == self.padding)
        returned = self._agent(
            shown, step=lambda: None, masks=lambda: self._masks[[window[-1] for window in windows]]
        )
        space = self._values.actions if self._values else None
        return read_choices(returned, len(windows), self._model.actions.count, space)


def _stacked(batch: Any, padding: NDArray[np.bool_]) -> Any:
    """Gives a hosted environment's observations an axis for the window, with zeros or "" before the reset."""
    if isinstance(batch, dict):
        return {key: _stacked(part, padding) for key, part in batch.items()}
    if isinstance(batch, tuple) and not all(isinstance(part, str) for part in batch):
        return tuple(_stacked(part, padding) for part in batch)
    stacked = np.array(batch).reshape(*padding.shape, *np.shape(batch)[1:])
    stacked[padding] = stacked.dtype.type()
    return stacked
