"""Plays the original, with its real generators and no snapshots. It runs in a worker."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from beliefgym.describing import list_actions
from beliefgym.enumeration import wrappers
from beliefgym.enumeration.freezing import Shared
from beliefgym.enumeration.masks import mask_reader
from beliefgym.enumeration.observations import packer
from beliefgym.enumeration.outside import Outside
from beliefgym.enumeration.refusals import failure
from beliefgym.enumeration.seeding import fixed_positions, generators_in, spaces_in
from beliefgym.enumeration.simulator import Source

_STEPS, _SECONDS = 10_000, 5  # whichever comes first
_LONGEST_EPISODE = 2_000
_AUDITED_STEPS = 100


class Step(NamedTuple):
    action: int | None  # None for a reset
    observation: Hashable  # packed
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False


Choose = Callable[[Sequence[int]], int]  # one of the valid actions


def play(source: Source, audited: bool) -> list[Step]:
    """Plays at random. If `audited`, it also refuses changes to globals, class attributes and closures."""
    random = np.random.default_rng(2)
    return list(steps_of(source, lambda valid: valid[int(random.random() * len(valid))], audited))


def steps_of(source: Source, choose: Choose, audited: bool, share: float = 1) -> Iterator[Step]:
    """`share` is the part of the usual steps and time that it takes."""
    env = source.env
    wrappers.bypass(env)
    shared = Shared()
    outside = Outside(env, shared)
    reset = env.reset if source.seeds is None else _Levels(env, source.seeds, shared).reset
    actions, pack, read_mask = list_actions(env.action_space), packer(env.observation_space), mask_reader(env)
    env.unwrapped.np_random = np.random.default_rng(1)
    deadline, length = time.monotonic() + share * _SECONDS, _LONGEST_EPISODE
    for count in range(int(share * _STEPS)):
        try:
            if length == _LONGEST_EPISODE:
                observation, info = reset()
                length = 0
                yield Step(None, pack(observation))
            index = choose(read_mask(observation, info) or range(len(actions)))
            observation, reward, terminated, truncated, info = env.step(copy(actions[index]))
            length = _LONGEST_EPISODE if terminated or truncated else length + 1
            yield Step(index, pack(observation), float(reward), bool(terminated), bool(truncated))
        except Exception as error:
            raise failure("a real episode", error) from error
        if audited and count < _AUDITED_STEPS:
            outside.check()
        if time.monotonic() > deadline:
            break
    if audited:
        outside.check()


class _Levels:
    """A seed chooses only the start, so the generators that it seeds are seeded anew after the reset."""

    def __init__(self, env: wrappers.Env, seeds: list[int], shared: Shared) -> None:
        self._env, self._seeds, self._shared = env, seeds, shared
        self._random = np.random.default_rng(0)
        self._fixed = fixed_positions(seeds, self._generators_after)

    def reset(self) -> Any:
        result = self._env.reset(seed=self._seeds[self._random.integers(len(self._seeds))])
        for position, generator in enumerate(self._generators()):
            if position not in self._fixed:
                bits = generator.bit_generator
                bits.state = type(bits)(self._random.integers(2**63)).state
        return result

    def _generators_after(self, seed: int) -> list[np.random.Generator]:
        self._env.reset(seed=seed)
        return self._generators()

    def _generators(self) -> list[np.random.Generator]:
        of_spaces = [space.np_random for space in spaces_in(self._shared.objects)]
        return generators_in(wrappers.own_layers(self._env), self._shared) + of_spaces
