"""Catches the sources of chance that an environment does not own. It patches modules, so only workers use it."""

import datetime
import os
import pickle
import random
import secrets
import sys
import time
import uuid
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

import numpy as np
from gymnasium.utils import seeding

from beliefgym.enumeration.paths import Paths
from beliefgym.enumeration.refusals import is_users
from beliefgym.errors import NotEnumerable

_OWN_GENERATOR = (
    "Only a numpy.random.Generator that the environment holds can be enumerated: use self.np_random."
)
_CLOCKS = [
    name + unit for name in ("time", "monotonic", "perf_counter", "process_time") for unit in ("", "_ns")
]
_UNREPEATABLE = {
    time: [*_CLOCKS, "localtime", "gmtime"],
    os: ["urandom"],
    uuid: ["uuid1", "uuid4"],
    secrets: ["choice", "randbelow", "randbits"],
}


class Traps:
    """Makes the clock and the global generators refuse calls from the environment's code.

    `stand_ins` has what replaces each function, by id, for the names that were imported earlier.
    """

    def __init__(self, paths: Paths, generator: np.random.Generator) -> None:
        self._paths = paths
        self._seeded: set[Any] = set()  # the modules whose draws the current call has made repeatable
        self._originals: list[Any] = []  # which keeps their ids taken
        self.stand_ins: dict[int, Any] = {}
        self._states = _global_states()
        for module, names in _UNREPEATABLE.items():
            for name in names:
                self._forbid(module, name, "An exact model cannot depend on it.")
        self._forbid_dates()
        self._forbid_unseeded()
        for module, names in ((random, random.__all__), (np.random, np.random.mtrand.__all__)):
            for name in names:
                if name.islower() and name != "seed" and "state" not in name:
                    self._forbid(module, name, _OWN_GENERATOR)
            self._follow_seeding(module)
        self._script_unseeded(np.random, "default_rng", generator)
        self._script_unseeded(seeding, "np_random", (generator, -1))

    def end_call(self) -> None:
        if self._seeded:
            self._seeded.clear()
            self._states = _global_states()

    def check(self) -> None:
        """Libraries reach the global generators without the functions that are patched here."""
        if _global_states() != self._states:
            raise NotEnumerable(
                f"the environment draws from the global generator of np.random or random through a library, as"
                f" SciPy's rvs does without random_state. {_OWN_GENERATOR}"
            )

    def _patch(self, module: Any, name: str, stand_in: Any) -> None:
        self._originals.append(getattr(module, name))
        self.stand_ins[id(self._originals[-1])] = stand_in
        setattr(module, name, stand_in)

    def _forbid(self, module: Any, name: str, why: str) -> None:
        original = getattr(module, name)

        def trap(*arguments: Any, **options: Any) -> Any:
            if module not in self._seeded and is_users(sys._getframe(1).f_code.co_filename):
                self._paths.refuse(f"{module.__name__}.{name} is called", why)
            return original(*arguments, **options)

        self._patch(module, name, trap)

    def _forbid_dates(self) -> None:
        def now(*_: object, **__: object) -> NoReturn:
            self._paths.refuse("the clock is read", "An exact model cannot depend on it.")

        methods = dict.fromkeys(("now", "utcnow", "today"), now)
        self._patch(datetime, "datetime", type("datetime", (datetime.datetime,), methods))

    def _forbid_unseeded(self) -> None:
        """Other generators that seed themselves from the operating system."""

        def check(caller: FrameType) -> None:
            if is_users(caller.f_code.co_filename):
                self._paths.refuse("a generator is made with no seed", _OWN_GENERATOR)

        def initialise(generator: random.Random, x: Any = None) -> None:
            if x is None:
                check(sys._getframe(1))
            generator.seed(x)

        def entropy(bits: int) -> int:
            check(sys._getframe(1))
            return int.from_bytes(os.urandom(bits // 8), "little")

        self._patch(random.Random, "__init__", initialise)
        self._patch(np.random.bit_generator, "randbits", entropy)

    def _follow_seeding(self, module: Any) -> None:
        original: Callable[[Any], None] = module.seed

        def seed(seed: Any = None) -> None:
            if seed is not None:
                original(seed)
                self._seeded.add(module)

        self._patch(module, "seed", seed)

    def _script_unseeded(self, module: Any, name: str, scripted: Any) -> None:
        original = getattr(module, name)
        self._patch(module, name, lambda seed=None: scripted if seed is None else original(seed))


class Unscripted:
    """Stands for a generator that cannot be enumerated, and refuses any use."""

    def __init__(self, paths: Paths, what: str) -> None:
        self._paths, self._what = paths, what

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *_, **__: self._paths.refuse(f"{self._what} is used", _OWN_GENERATOR)


def _global_states() -> tuple[Any, bytes]:
    return random.getstate(), pickle.dumps(np.random.get_state())
