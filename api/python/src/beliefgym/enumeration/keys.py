"""Tests a user's key: the snapshots that it takes for one state must have the same outcomes."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Hashable
from concurrent.futures import Future
from itertools import count
from typing import Any, NoReturn

from tqdm import tqdm

from beliefgym.enumeration.outcomes import TERMINATED, TRUNCATED, Tables, difference, events, renumbered
from beliefgym.enumeration.search import Search
from beliefgym.enumeration.simulator import Batch, Simulator
from beliefgym.enumeration.snapshots import Snapshot
from beliefgym.errors import NotEnumerable

_LEAST_CALLS = 50_000
# The work of each walk, as calls. Long walks are tried until they have done that of one between them.
_SHORT_WALK, _SHORT_WALKS, _LONG_WALK, _LONG_WALKS = 500, 40, 25_000, 20
_BYTES_A_CALL = 1_000  # of a snapshot, which take about as long to save
_UNKNOWN = -3  # a key or an observation that the search never met

Node = tuple[Hashable, int, Snapshot]  # a key, a depth, and a snapshot that has them
Visit = tuple[Node, Batch]


class KeyTest:
    """Expands the snapshots that the key merged, and their successors, for as many calls as the search took.

    Every state gets an equal share of them. If none is left by then, the key is proved right. If some are,
    they are many, as with a log, and none is deep. So long walks follow, to where a counter reaches its limit.
    """

    def __init__(self, search: Search, tables: Tables) -> None:
        self._search, self._tables = search, tables
        self._keys: list[Any] = list(search.numbers)
        self._seen = set(search.snapshots)
        self._queued: Counter[int] = Counter()  # by state
        self._order = count()
        self._queue: list[tuple[int, int, int, int, Snapshot]] = []
        for snapshot, (state, depth) in search.merged.items():
            self._enqueue(snapshot, state, depth)

    def run(self, progress: "tqdm[Any]") -> None:
        search = self._search
        progress.reset(left := max(search.calls, _LEAST_CALLS))
        while self._queue and left > 0:
            size = min(search.batch_limit(), math.ceil(len(self._queue) / search.workers.count))
            chunks = [self._dequeue(size) for _ in range(search.workers.count)]
            futures = [
                search.workers.submit(Simulator.expand, [item[2] for item in chunk]) for chunk in chunks
            ]
            for chunk, future in zip(chunks, futures, strict=True):
                self._compare(chunk, batch := future.result())
                left -= batch.calls
                progress.update(batch.calls)
        if self._queue:
            self._walk_deep()

    def _walk_deep(self) -> None:
        for future in [self._start_walk(number, _SHORT_WALK) for number in range(_SHORT_WALKS)]:
            self._compare_walk(future.result())
        left = _LONG_WALK
        for number in range(_SHORT_WALKS, _SHORT_WALKS + _LONG_WALKS):
            if left > 0:
                left -= self._compare_walk(self._start_walk(number, _LONG_WALK).result())

    def _start_walk(self, number: int, work: int) -> Future[list[Visit]]:
        """Every other walk prefers one action."""
        search, state = self._search, random.Random(number).randrange(self._tables.states)
        first = (self._keys[state], search.depths[state], search.snapshots[state])
        preferred = number // 2 % search.actions if number % 2 else None
        return search.workers.submit(_walk, first, search.horizon, work, preferred, number)

    def _compare_walk(self, visits: list[Visit]) -> int:
        for (key, depth, snapshot), batch in visits:
            self._compare([(self._search.numbers[key], depth, snapshot)], batch)
        return sum(map(_work, visits))

    def _enqueue(self, snapshot: Snapshot, state: int, depth: int) -> None:
        if snapshot not in self._seen and depth < (self._search.horizon or math.inf):
            self._seen.add(snapshot)
            self._queued[state] += 1
            heapq.heappush(self._queue, (self._queued[state], next(self._order), state, depth, snapshot))

    def _dequeue(self, size: int) -> list[tuple[int, int, Snapshot]]:
        return [heapq.heappop(self._queue)[2:] for _ in range(min(size, len(self._queue)))]

    def _compare(self, chunk: list[tuple[int, int, Snapshot]], batch: Batch) -> None:
        search, actions = self._search, self._search.actions
        depths = search.successor_depths(batch, [depth for _, depth, _ in chunk])
        states = [search.numbers.get(key, _UNKNOWN) for key, _ in batch.successors]
        observations = [search.observations.get(packed, _UNKNOWN) for packed, _ in batch.shown]
        outcomes = renumbered(batch.outcomes, states, observations)
        own = Tables(len(chunk), actions, outcomes[:0], outcomes, [], None)
        for index, (state, _, snapshot) in enumerate(chunk):
            first, second = (
                events(self._tables.of_state(state), actions),
                events(own.of_state(index), actions),
            )
            if event := difference(first, second):
                self._refuse(state, snapshot, event, (first.get(event, 0), second.get(event, 0)))
        for (_, snapshot), state, depth in zip(batch.successors, states, depths, strict=True):
            self._enqueue(snapshot, state, depth)

    def _refuse(self, state: int, other: Snapshot, event: Any, chances: tuple[float, float]) -> NoReturn:
        search, keys = self._search, self._keys
        action, after, _, reward = event
        ending = {TERMINATED: "terminate", TRUNCATED: "truncate", _UNKNOWN: "lead to a new key"}.get(after)
        raise NotEnumerable(
            f"state= gives the key {keys[state][0]!r} to two states that behave differently:"
            f" {search.workers.submit(_contrast, search.snapshots[state], other).result()}. The chance that action"
            f" {action} will pay {reward:g} and {ending or f'lead to the key {keys[after][0]!r}'}, with one and"
            f" the same observation, is {chances[0]:.6g} in the first and {chances[1]:.6g} in the second"
        )


def _walk(
    simulator: Simulator, node: Node, horizon: int | None, work: int, preferred: int | None, seed: int
) -> list[Visit]:
    """Avoids endings, and leaves each key by the same outcome each time, so that it goes round a cycle."""
    choice = random.Random(seed).choice
    taken: dict[Hashable, tuple[int, Hashable]] = {}
    visits: list[Visit] = []
    while work > 0 and node[1] != horizon:
        key, depth, snapshot = node
        visits.append((node, batch := simulator.expand([snapshot])))
        work -= _work(visits[-1])
        pairs = batch.outcomes[["row", "next"]].tolist()
        edges = {(row, batch.successors[to][0]): batch.successors[to][1] for row, to in pairs if to >= 0}
        if not edges:
            break
        if taken.get(key) not in edges:
            taken[key] = choice([edge for edge in edges if edge[0] == preferred] or list(edges))
        node = (taken[key][1], depth + 1, edges[taken[key]])
    return visits


def _work(visit: Visit) -> int:
    (_, _, snapshot), batch = visit
    return max(batch.calls, 1) * (1 + sum(map(len, snapshot)) // _BYTES_A_CALL)


def _contrast(simulator: Simulator, first: Snapshot, second: Snapshot) -> str:
    return simulator.snapshots.contrast(first, second)
