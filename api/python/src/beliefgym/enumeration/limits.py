"""Refuses a search that will not end in reasonable time, as early as that shows."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NoReturn

from beliefgym.enumeration.search import Search
from beliefgym.enumeration.simulator import Simulator
from beliefgym.enumeration.snapshots import Snapshot, slots_in
from beliefgym.errors import NotEnumerable

MAX_STATES = 1_000_000
MAX_CALLS = 10_000_000
MAX_DEPTH = 10_000
MAX_VALUES = 50_000  # of all the attributes together
# A long search may not have an attribute with many more values than are seen, as a running total has.
LONG_SEARCH, MAX_UNSEEN_VALUES = 150_000, 1_000
_LOOK_AHEAD_DEPTH = 120  # at which one path is followed ahead of the search


class Limits:
    """A `max_states` from the user replaces them all."""

    def __init__(self, search: Search, max_states: int | None, keyed: bool) -> None:
        self._search, self._max_states, self._keyed = search, max_states, keyed
        self._looked_ahead = False
        self._count_values_at = LONG_SEARCH

    def check(self) -> None:
        search, most_states = self._search, self._max_states or MAX_STATES
        states = len(search.snapshots)
        if states > most_states:
            self._refuse(f"there are over {most_states:,} states", search.parts)
        if self._max_states:
            return
        if search.calls > MAX_CALLS / 1000 and search.calls / search.expanded * states > MAX_CALLS:
            self._refuse(f"{states:,} states would take over {MAX_CALLS:,} calls of step", search.parts)
        if not self._keyed and self._has_too_many_values():
            self._refuse(f"there are {states:,} states, and more keep coming", search.parts)
        if search.horizon is None and search.depths[-1] >= _LOOK_AHEAD_DEPTH and not self._looked_ahead:
            self._looked_ahead = True
            path = search.workers.submit(_growing_path, search.snapshots[-1]).result()
            if len(path) == MAX_DEPTH:
                self._refuse(f"an episode can reach a new state in each of {MAX_DEPTH:,} steps", chain(*path))

    def _has_too_many_values(self) -> bool:
        """The values are counted by attribute only each time that the calls have doubled, as that is slow."""
        search = self._search
        if search.calls < self._count_values_at:
            return len(search.parts) > MAX_VALUES
        self._count_values_at *= 2
        most = max(Counter(map(slots_in, search.parts)).values())
        return most > MAX_UNSEEN_VALUES + len(search.observations) + search.depths[-1]

    def _refuse(self, what: str, parts: Iterable[bytes]) -> NoReturn:
        growing = self._search.workers.submit(_most_varied, set(parts)).result()
        raise NotEnumerable(
            f"{what}. The most values are taken by {growing}. Pass state=, a function of the environment that"
            " returns only what affects its future; or seeds=, for fewer starts; or add a TimeLimit. To go on"
            " regardless, pass max_states="
        )


def _growing_path(simulator: Simulator, snapshot: Snapshot) -> list[Snapshot]:
    """A path on which some attribute keeps taking new values, as a counter with no limit does."""
    path, parts, keys = [snapshot], set(snapshot), set()
    while len(path) < MAX_DEPTH:
        for key, after in simulator.expand(path[-1:]).successors:
            if not parts.issuperset(after) and key not in keys:
                break
        else:
            break
        path.append(after)
        parts.update(after)
        keys |= {key} - {None}
    return path


def _most_varied(simulator: Simulator, parts: Iterable[bytes]) -> str:
    counts = Counter(map(slots_in, parts)).most_common(3)
    return ", ".join(f"{simulator.snapshots.name(slots)} ({count:,})" for slots, count in counts if count > 1)
