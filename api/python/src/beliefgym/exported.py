"""Reads the JSON that a server exports of a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgym.encoding import Json

OUTCOME = np.dtype(
    {
        "names": ["state", "action", "prob", "next", "reward", "terminated", "sensor"],
        "formats": ["i8", "i8", "f8", "i8", "f8", "?", "i8"],
    }
)


class Reading(NamedTuple):
    """One of the observations that a sensor may give, with what it adds to the reward."""

    observation: int
    prob: float
    reward: float = 0.0


class Members:
    """The states, the actions or the observations."""

    def __init__(self, written: int | list[str]) -> None:
        self.names = None if isinstance(written, int) else written
        self.count = written if isinstance(written, int) else len(written)
        self._indices = {name: index for index, name in enumerate(self.names or ())}

    def index(self, member: int | str) -> int:
        return self._indices[member] if self.names and isinstance(member, str) else int(member)

    def table(self, written: Any) -> dict[int, Any]:
        if isinstance(written, list):
            return dict(enumerate(written))
        return {self.index(member): item for member, item in written.items()}

    def distribution(self, written: Any) -> dict[int, float]:
        return self.table(written) if isinstance(written, dict) else {self.index(written): 1.0}


class ExportedModel:
    """A model by index. Its `outcomes` are sorted by state and action, and pay any terminal utility."""

    def __init__(self, document: Json) -> None:
        self.document = document
        self.states, self.actions = Members(document["states"]), Members(document["actions"])
        self.observations = Members(document.get("observations", 0))
        self.is_mdp = not self.observations.count
        self.start = self.states.distribution(document["start"])
        self.sensors = [self._readings(sensor) for sensor in document.get("sensors", ())]
        firsts = self._by_state("first_observation")
        self.first_readings = {state: self._readings(sensor) for state, sensor in firsts.items()}

        moves, stays = (np.fromiter(listed, OUTCOME) for listed in (self._moves(), self._terminal_stays()))
        utilities = np.zeros(self.states.count)
        utilities[stays["state"]] = stays["reward"]
        moves["reward"] += document.get("discount", 1) * utilities[moves["next"]]
        outcomes = np.concatenate([moves[moves["prob"] > 0], stays])
        rows = outcomes["state"] * self.actions.count + outcomes["action"]
        self.outcomes = outcomes[np.argsort(rows, kind="stable")]
        self._row_sizes = np.bincount(rows, minlength=self.states.count * self.actions.count)
        self._row_starts = [0, *self._row_sizes.cumsum().tolist()]

    def row(self, state: int, action: int) -> NDArray[np.void]:
        """The outcomes of an action in a state."""
        row = state * self.actions.count + action
        return self.outcomes[self._row_starts[row] : self._row_starts[row + 1]]

    def action_masks(self) -> NDArray[np.bool_]:
        """For each state of an MDP, the actions that it advises, or else those that it offers."""
        masks = self._row_sizes.reshape(self.states.count, self.actions.count) > 0
        for state, advised in self._by_state("advice").items():
            masks[state] = False
            masks[state, list(map(self.actions.index, advised))] = True
        return masks

    def _by_state(self, key: str) -> dict[int, Any]:
        return self.states.table(self.document.get(key, {}))

    def _readings(self, written: Any) -> list[Reading]:
        if isinstance(written, list):
            return [
                Reading(self.observations.index(r["observation"]), r["prob"], r["reward"]) for r in written
            ]
        return [Reading(*reading) for reading in self.observations.distribution(written).items()]

    def _moves(self) -> Iterator[tuple[Any, ...]]:
        """A large model lists the fields of an outcome, and a small one names them. An MDP has no sensor."""
        no_sensor = [0] if self.is_mdp else []
        for state, row in self._by_state("transitions").items():
            for action, outcomes in self.actions.table(row).items():
                for outcome in outcomes:
                    if isinstance(outcome, list):
                        yield state, action, *outcome, *no_sensor
                    else:
                        move = outcome["prob"], self.states.index(outcome["next"]), outcome["reward"]
                        yield state, action, *move, outcome.get("terminated", False), outcome.get("sensor", 0)

    def _terminal_stays(self) -> Iterator[tuple[Any, ...]]:
        """Any action in a terminal state pays its utility, and ends the episode."""
        for state, terminal in self._by_state("terminal").items():
            utility, sensor = (terminal, 0) if self.is_mdp else (terminal["utility"], terminal["sensor"])
            for action in range(self.actions.count):
                yield state, action, 1.0, state, utility, True, sensor
