"""Finds every outcome of a reset or a step. It changes the environment, so it runs in a worker."""

import math
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from types import GeneratorType
from typing import Any

import numpy as np

from beliefgym.describing import list_actions
from beliefgym.enumeration import wrappers
from beliefgym.enumeration.freezing import GENERATORS, Shared, Unfreezable
from beliefgym.enumeration.generator import ScriptedGenerator
from beliefgym.enumeration.masks import Mask, mask_reader
from beliefgym.enumeration.observations import hashable, packer
from beliefgym.enumeration.outcomes import OUTCOME, TERMINATED, TRUNCATED, Outcomes
from beliefgym.enumeration.outside import Outside
from beliefgym.enumeration.paths import Paths
from beliefgym.enumeration.refusals import SEEDS_REMEDY, CallFailed, failure
from beliefgym.enumeration.seeding import fixed_positions, generators_in, spaces_in
from beliefgym.enumeration.snapshots import Replace, Snapshot, Snapshots, slots_in
from beliefgym.enumeration.traps import Traps, Unscripted
from beliefgym.errors import NotEnumerable

_AUDITED_CALLS = 300  # A worker's first calls are made twice, and each is followed by all the checks.
_SPACE_GENERATORS = "(the generators of its spaces)"
_STEP_REMEDY = "Draw less in a step: one choice among the results has fewer paths than a loop of draws."

# The next key and snapshot, or an ending; what is shown; and the reward.
Result = tuple[Any, tuple[Hashable, Mask | None], float]


@dataclass
class Source:
    """What is to be enumerated."""

    env: wrappers.Env
    seeds: list[int] | None
    key: Callable[[Any], Any] | None
    counts_steps: bool = False  # whether the time limits within wrappers are part of the state


@dataclass
class Batch:
    """Rows of outcomes, whose `next` and `observation` index this batch's own lists."""

    outcomes: Outcomes
    successors: list[tuple[Hashable, Snapshot]]  # each with its key, if there is one
    shown: list[tuple[Hashable, Mask | None]]
    failures: dict[int, CallFailed]  # by row
    calls: int

    def raise_failure(self) -> None:
        """Raises the first, if there is one."""
        if self.failures:
            raise next(iter(self.failures.values()))


class Simulator:
    """An environment whose draws are scripted, and whose state is restored before each call."""

    def __init__(self, source: Source) -> None:
        env = self._env = source.env
        self._key = source.key
        self._actions = list_actions(env.action_space)
        self._pack = packer(env.observation_space)
        self._read_mask = mask_reader(env)
        layers = self._layers = self._unwrap(source)
        self._paths = Paths()
        self._generator = ScriptedGenerator(self._paths)
        self._unscripted = Unscripted(self._paths, "a random.Random or a numpy.random.RandomState")
        self._traps = Traps(self._paths, self._generator)
        self._shared = Shared()
        self._outside = Outside(env, self._shared, self._traps.stand_ins)
        for value in (self._generator, self._unscripted, self._lifted):
            self._shared.add(value)
        self._spaces, self._attributes = list(spaces_in(self._shared.objects)), vars(env.unwrapped)
        self._attributes[_SPACE_GENERATORS] = (self._generator,) * len(self._spaces)
        env.unwrapped.np_random = self._generator
        self.snapshots = Snapshots(layers, self._shared)
        self._initial = self.snapshots.take(self._stand_in_or_share)
        self._calls = 0
        self._fixed = fixed_positions(source.seeds, self._generators_after) if source.seeds else set()

    def _unwrap(self, source: Source) -> list[Any]:
        """Takes out the time limits that are the horizon, and returns the layers that have state."""
        inner = wrappers.inner_time_limits(source.env)
        outer = wrappers.time_limits(source.env)[len(inner) :]
        self._lifted = wrappers.LiftedLimit(inner.pop()) if inner and not source.counts_steps else None
        wrappers.bypass(source.env, outer)
        return wrappers.own_layers(source.env) + inner

    def _keep_space_generators(self) -> None:
        """Snapshots leave spaces out, so their generators, which a call may have seeded, go in an attribute."""
        generators = tuple([space._np_random for space in self._spaces])
        if generators != self._attributes[_SPACE_GENERATORS]:
            self._attributes[_SPACE_GENERATORS] = generators

    def _restore(self, snapshot: Snapshot) -> None:
        self.snapshots.restore(snapshot)
        for space, generator in zip(self._spaces, self._attributes[_SPACE_GENERATORS], strict=True):
            space._np_random = generator

    def _stand_in(self, value: Any) -> Any:
        """What takes the place of a generator."""
        if not isinstance(value, GENERATORS):
            raise Unfreezable(value)
        return self._generator if isinstance(value, np.random.Generator) else self._unscripted

    def _stand_in_or_share(self, value: Any) -> Any:
        """A file, a lock or a window that the environment has from the start is no part of its state."""
        if isinstance(value, (*GENERATORS, GeneratorType)):
            return self._stand_in(value)
        self._shared.add(value)
        return value

    def _generators_after(self, seed: int) -> list[np.random.Generator]:
        next(self._paths.of(partial(self._start, seed), SEEDS_REMEDY))
        self._traps.end_call()
        return generators_in(self._layers, self._shared)

    def reset(self, seeds: Sequence[int | None]) -> Batch:
        """A row for each seed."""
        return self._batch([partial(self._reset, seed) for seed in seeds], SEEDS_REMEDY)

    def expand(self, snapshots: Sequence[Snapshot]) -> Batch:
        """A row for each snapshot and action."""
        steps = [partial(self._step, snapshot, action) for snapshot in snapshots for action in self._actions]
        return self._batch(steps, _STEP_REMEDY)

    def _batch(self, calls: Sequence[Callable[[], Result]], remedy: str) -> Batch:
        successors: dict[Any, int] = {}
        shown: dict[Any, int] = {}
        outcomes, failures, before = [], {}, self._calls
        for row, call in enumerate(calls):
            try:
                results = self._distribution(call, remedy)
                if self._calls < _AUDITED_CALLS:
                    self._check_repeats(results, self._distribution(call, remedy))
            except CallFailed as error:
                failures[row] = error
                continue
            for (after, seen, reward), probability in results.items():
                if type(after) is tuple:
                    after = successors.setdefault(after, len(successors))
                outcomes.append((row, probability, after, shown.setdefault(seen, len(shown)), reward))
        self._outside.check()
        self._traps.check()
        return Batch(
            np.array(outcomes, OUTCOME), list(successors), list(shown), failures, self._calls - before
        )

    def _distribution(self, call: Callable[[], Result], remedy: str) -> dict[Result, float]:
        results: dict[Result, float] = {}
        for probability, result in self._paths.of(call, remedy):
            results[result] = results.get(result, 0.0) + probability
            self._traps.end_call()
            self._calls += 1
            if self._calls < _AUDITED_CALLS:
                self._outside.check()
        return results

    def _check_repeats(self, first: dict[Result, float], second: dict[Result, float]) -> None:
        self._traps.check()
        for (one, *_), (other, *_) in zip(first, second, strict=False):
            if one != other and type(one) is type(other) is tuple:
                raise NotEnumerable(
                    "the same call, with the same draws, led to two states:"
                    f" {self.snapshots.contrast(one[1], other[1])}. Something but its np_random decides"
                )
        if first != second:
            raise NotEnumerable(
                "the same call, with the same draws, gave two results. Something but its np_random decides"
            )

    def _start(self, seed: int | None) -> tuple[Hashable, Mask | None]:
        self._restore(self._initial)
        try:
            observation, info = self._env.reset() if seed is None else self._env.reset(seed=seed)
            if self._lifted:
                self._lifted.check_unstepped()
            shown = self._pack(observation), self._read_mask(observation, info)
        except Exception as error:
            raise failure("reset", error) from error
        self._env.unwrapped._np_random_seed = -1  # Gymnasium's mark for unknown, so that seeds share states
        self._keep_space_generators()
        return shown

    def _reset(self, seed: int | None) -> Result:
        shown = self._start(seed)
        if seed is None:
            return self._successor(), shown, 0.0
        generators = generators_in(self._layers, self._shared) if self._fixed else []
        fixed = {id(generator) for position, generator in enumerate(generators) if position in self._fixed}
        return (
            self._successor(lambda value: value if id(value) in fixed else self._stand_in(value)),
            shown,
            0.0,
        )

    def _step(self, snapshot: Snapshot, action: Any) -> Result:
        self._restore(snapshot)
        try:
            observation, reward, terminated, truncated, info = self._env.step(copy(action))
            if self._lifted:
                truncated = self._lifted.truncated(truncated)
            ending = TERMINATED if terminated else TRUNCATED if truncated else None
            shown = self._pack(observation), None if ending else self._read_mask(observation, info)
            if not math.isfinite(reward := float(reward)):
                raise ValueError(f"the reward is {reward}")
        except Exception as error:
            raise failure(f"step({action})", error) from error
        self._keep_space_generators()
        return ending or self._successor(), shown, reward

    def _successor(self, replace: Replace = None) -> tuple[Hashable, Snapshot]:
        if self._key is None:
            return None, self.snapshots.take(replace)
        key: tuple[Hashable, ...] = (hashable(self._key(self._env.unwrapped), self._shared),)
        snapshot = self.snapshots.take(replace)
        if len(self._layers) > 1:  # the user's key sees only the environment
            key += tuple(part for part in snapshot if slots_in(part)[-1][0] > 0)
        return key, snapshot
