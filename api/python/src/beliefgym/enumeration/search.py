"""A breadth-first search that numbers states and observations as they appear, whatever the number of workers."""

import math
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np
from tqdm import tqdm

from beliefgym.enumeration.masks import Mask
from beliefgym.enumeration.outcomes import Outcomes, Tables, renumbered
from beliefgym.enumeration.refusals import CallFailed
from beliefgym.enumeration.simulator import Batch, Simulator
from beliefgym.enumeration.snapshots import Snapshot
from beliefgym.enumeration.workers import Workers
from beliefgym.errors import NotEnumerable

_CALLS_A_BATCH = 2_000
_SEEDS_A_BATCH = 20  # few enough for a worker to make the first ones twice


class Search:
    """States that take `horizon` steps to reach are numbered last, and are not expanded."""

    def __init__(self, workers: Workers, actions: int, horizon: int | None) -> None:
        self.workers, self.actions, self.horizon = workers, actions, horizon
        self.numbers: dict[Hashable, int] = {}  # by the user's key, or else by the snapshot
        self.snapshots: list[Snapshot] = []
        self.depths: list[int] = []
        self.parts: dict[bytes, bytes] = {}  # one copy of each
        self.merged: dict[Snapshot, tuple[int, int]] = {}  # by the key, each with its state and its depth
        self.observations: dict[Hashable, int] = {}
        self.masks: dict[int, Mask] = {}  # by observation, the actions that were ever valid with it
        self.failures: dict[int, CallFailed] = {}  # by row
        self.outcomes: list[Outcomes] = []
        self.expanded = self.calls = 0

    def start(self, seeds: Sequence[int | None]) -> Outcomes:
        chunks = [seeds[first : first + _SEEDS_A_BATCH] for first in range(0, len(seeds), _SEEDS_A_BATCH)]
        starts = []
        for future in [self.workers.submit(Simulator.reset, chunk) for chunk in chunks]:
            batch = future.result()
            batch.raise_failure()
            starts.append(self._number(batch, [0] * len(batch.successors)))
        start = np.concatenate(starts)
        start["row"], start["prob"] = 0, start["prob"] / len(seeds)
        return start

    def tables(self, start: Outcomes, horizon: int | None) -> Tables:
        outcomes = np.concatenate(self.outcomes)
        return Tables(self.expanded, self.actions, start, outcomes, list(self.observations), horizon)

    def expand_past_horizon(self, progress: "tqdm[Any]") -> bool:
        """Whether a little more work finds all the states, so that the model holds for any horizon."""
        if self.expanded == len(self.snapshots):
            return False
        horizon, failures = self.horizon, dict(self.failures)
        most_calls, most_depth = self.calls * 5 // 4 + 2 * _CALLS_A_BATCH, 2 * self.depths[-1] + 20

        def check_size() -> None:
            if self.calls > most_calls or self.depths[-1] > most_depth:
                raise NotEnumerable

        self.horizon = None
        try:
            self.expand_all(progress, check_size)
        except NotEnumerable:
            self.horizon, self.failures = horizon, failures
        return self.horizon is None

    def expand_all(self, progress: "tqdm[Any]", check_size: Callable[[], None]) -> None:
        under_way: deque[tuple[int, Future[Batch]]] = deque()
        sent = self.expanded
        while True:
            while len(under_way) < 2 * self.workers.count and (count := self._batch_size(sent)):
                under_way.append(
                    (count, self.workers.submit(Simulator.expand, self.snapshots[sent : sent + count]))
                )
                sent += count
            if not under_way:
                return
            count, future = under_way.popleft()
            self._add(future.result(), count)
            check_size()
            progress.total = len(self.snapshots)
            progress.update(count)

    def batch_limit(self) -> int:
        """The most states in a batch. The first batches are small, until the calls of a state are known."""
        return max(1, min(self.expanded, _CALLS_A_BATCH * self.expanded // max(self.calls, 1)))

    def _batch_size(self, sent: int) -> int:
        """Shares out what is waiting, so that a narrow search keeps every worker busy too."""
        share = math.ceil((len(self.snapshots) - self.expanded) / (2 * self.workers.count))
        depths = self.depths[sent : sent + min(share, self.batch_limit())]
        return sum(depth != self.horizon for depth in depths)

    def _add(self, batch: Batch, count: int) -> None:
        if not self.masks:  # only a masked action may fail
            batch.raise_failure()
        first_row = self.expanded * self.actions
        self.failures.update((first_row + row, error) for row, error in batch.failures.items())
        outcomes = self._number(
            batch, self.successor_depths(batch, self.depths[self.expanded : self.expanded + count])
        )
        outcomes["row"] += first_row
        self.outcomes.append(outcomes)
        self.expanded += count
        self.calls += batch.calls

    def successor_depths(self, batch: Batch, depths: Sequence[int]) -> list[int]:
        """From the depths of the states that a batch has expanded."""
        going_on = batch.outcomes[batch.outcomes["next"] >= 0]
        _, firsts = np.unique(going_on["next"], return_index=True)
        return list((np.array(depths)[going_on["row"][firsts] // self.actions] + 1).tolist())

    def _number(self, batch: Batch, depths: Sequence[int]) -> Outcomes:
        """Numbers a batch's new states and observations, and returns its outcomes under those numbers."""
        numbers = []
        for (key, snapshot), depth in zip(batch.successors, depths, strict=True):
            number = self.numbers.get(snapshot if key is None else key)
            if number is None:
                snapshot = tuple(map(self.parts.setdefault, snapshot, snapshot))
                number = self.numbers[snapshot if key is None else key] = len(self.snapshots)
                self.snapshots.append(snapshot)
                self.depths.append(depth)
            elif key is not None and snapshot != self.snapshots[number]:
                self.merged.setdefault(snapshot, (number, depth))
            numbers.append(number)
        observations = [
            self.observations.setdefault(packed, len(self.observations)) for packed, _ in batch.shown
        ]
        for observation, (_, mask) in zip(observations, batch.shown, strict=True):
            if mask is not None:
                self.masks[observation] = tuple(sorted({*mask, *self.masks.get(observation, ())}))
        return renumbered(batch.outcomes, numbers, observations)
