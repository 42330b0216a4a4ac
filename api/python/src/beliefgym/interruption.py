"""The episodes that a crash of the server has cut off."""

import warnings

import numpy as np

from beliefgym.encoding import Json
from beliefgym.reply import Columns, Flags

_FINAL_COLUMNS = {
    "observation": "final_obs",
    "action_mask": "final_action_mask",
    "state": "final_state",
    "belief": "final_belief",
}


class Interruption:
    """Puts what the lost episodes last showed into the replies of the instance that replaces theirs.

    That instance truncates them on its first step, but has never seen them.
    """

    def __init__(self, columns: Columns, under_way: Flags) -> None:
        self._last = {name: columns[name].copy() for name in _FINAL_COLUMNS if name in columns}
        self._under_way = under_way
        self._lost = np.ones_like(under_way)  # the environments that have begun no episode since

    def after_reset(self, columns: Columns, mask: Flags) -> None:
        self._under_way, self._lost = self._under_way & ~mask, self._lost & ~mask
        self._show_last(columns)

    def after_step(self, columns: Columns) -> Flags | None:
        """Returns the environments whose episodes the step has truncated, if there are any."""
        self._lost = interrupted = self._under_way
        self._under_way = np.zeros_like(interrupted)
        if "final_obs" in columns:
            for name, last in self._last.items():
                columns[_FINAL_COLUMNS[name]][interrupted] = last[interrupted]
            self._lost = self._under_way
        self._show_last(columns)
        return interrupted.copy() if interrupted.any() else None

    def _show_last(self, columns: Columns) -> None:
        for name, last in self._last.items():
            columns[name][self._lost] = last[self._lost]


_first_replacements: dict[str, str] = {}  # by the server's URL, since its latest crash


def warn_of_crash(url: str, lost: Json, new: Json) -> None:
    """Warns once of a crash, however many environments it took. Ids are in the order of time."""
    messages = []
    if lost["id"] >= _first_replacements.get(url, ""):
        _first_replacements[url] = new["id"]
        messages.append(
            f"the server at {url} lost its environments in a crash, so they are made again with fresh"
            ' random streams: the episodes under way end as truncated, with info["interrupted"]'
        )
    if "run" in lost and "run" not in new:
        messages.append(f"the run {lost['run']!r} has been deleted, so the environment goes on unrecorded")
    if messages:
        warnings.warn("; ".join(messages), RuntimeWarning, stacklevel=1)
