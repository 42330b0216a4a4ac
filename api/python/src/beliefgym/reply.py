"""Reads the packed reply of a reset or a step as the values that Gymnasium expects."""

import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from beliefgym.encoding import Json
from beliefgym.values import Values

INFO_COLUMNS = {"action_mask": np.int8, "state": np.int64, "belief": np.float64}
LOSS_COLUMNS = ("regret", "regret_error")
TOTAL_COLUMNS = ("episode_regret", "episode_regret_error")  # NaN where no episode has a total

Flags = NDArray[np.bool_]  # one for each environment
Columns = dict[str, NDArray[Any]]


class Reply:
    """An instance's latest reply. The next overwrites its `columns`, but nothing that a method returns.

    Args:
        view: The server's description of the instance.
        values: The observations and actions of a hosted environment, unless it is played by index.
    """

    def __init__(self, view: Json, body: memoryview, values: Values | None) -> None:
        self._view, self.body, self._values = view, body, values
        self._in_words = "text" in view
        self._table = values.observations if values and view["observe"] == "observation" else None
        self.columns: Columns = {
            column["name"]: np.ndarray(column["shape"], column["dtype"], body, column["offset"])
            for column in view["packed"]
        }
        self.info_names = [name for name in INFO_COLUMNS if name in self.columns]
        self.graded = "regret" in self.columns
        self.width = len(self.columns["reward"])

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        """The observation space and the action space of one environment."""
        size = self._view["observation_space"]
        plain: Space[Any] = spaces.Discrete(size)
        if self._view["observe"] == "belief":
            plain = spaces.Box(0.0, 1.0, (size,), np.float64)
        if self._in_words:
            plain = spaces.Text(size, charset=self._view["text"]["charset"])
        if not self._values:
            return plain, spaces.Discrete(self._view["actions"])
        observations, actions = self._values.spaces()
        return observations if self._table else plain, actions

    def observation(self, index: int, column: str = "observation") -> Any:
        """One environment's observation, or its `final_obs`."""
        if self._in_words:
            return _text(self.columns[column][index])
        shown = self._entry(column, index)
        return self._table.one(shown) if self._table else shown

    def observations(self) -> Any:
        shown = self.columns["observation"]
        if self._in_words:
            return tuple(map(_text, shown))
        shown = shown.astype(np.int64 if shown.ndim == 1 else np.float64)
        return self._table.batch(shown) if self._table else shown

    def final_observations(self, indices: NDArray[np.intp]) -> NDArray[Any]:
        """Some environments' `final_obs`, with one item for each."""
        last = self.columns["final_obs"][indices]
        if self._in_words:
            return np.fromiter(map(_text, last), object, len(last))
        if self._table:
            return np.fromiter(map(self._table.one, last.tolist()), object, len(last))
        return last if last.ndim == 1 else np.fromiter(last, object, len(last))

    def ended(self) -> Flags:
        ended: Flags = self.columns["terminated"] | self.columns["truncated"]
        return ended

    def action_masks(self) -> Flags:
        if "action_mask" in self.columns:
            return self.columns["action_mask"].astype(np.bool_)
        return np.ones((self.width, self._view["actions"]), np.bool_)

    def info(self, index: int, prefix: str = "") -> Json:
        return {name: self._entry(prefix + name, index) for name in self.info_names}

    def grade(self, index: int) -> Json:
        """One environment's loss in the last step, and its episode's total if that has ended."""
        has_total = not math.isnan(self.columns["episode_regret"].item(index))
        names = LOSS_COLUMNS + TOTAL_COLUMNS if has_total else LOSS_COLUMNS
        return {name: self.columns[name].item(index) for name in names}

    def _entry(self, column: str, index: int) -> Any:
        values = self.columns[column]
        return values.item(index) if values.ndim == 1 else values[index].copy()


def _text(row: NDArray[np.uint8]) -> str:
    return row.tobytes().partition(b"\0")[0].decode()
