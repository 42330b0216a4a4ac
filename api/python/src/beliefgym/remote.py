"""What a single environment, a vector and a VecEnv have in common."""

import copy
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar, TypeVar

import numpy as np
from gymnasium.envs.registration import EnvSpec

from beliefgym import specs
from beliefgym.encoding import Json
from beliefgym.instance import Instance
from beliefgym.options import call
from beliefgym.server import DEFAULT_PATIENCE, Server

_CLIENT_OPTIONS = ("url", "token", "patience", "render_mode", "as_indices")

_Self = TypeVar("_Self", bound="Remote")


class Remote:
    """Something that is played on an instance of a server."""

    RENDERING: ClassVar[Json] = {"render_modes": ["ansi"], "render_fps": 4}
    _spec: EnvSpec | None = None

    def _create(self, env: str, options: Json, num_envs: int | None = None) -> None:
        """Creates a single environment, or a batch of so many."""
        options, vector_spec = specs.settle_call(self, options)
        if num_envs is None and not {"num_envs", "autoreset", "autoreset_mode"}.isdisjoint(options):
            raise TypeError("num_envs and autoreset are options of make_vec")
        if num_envs is not None and num_envs < 1:
            raise ValueError(f"num_envs must be at least 1, found {num_envs}")
        self.render_mode = options.get("render_mode")
        if self.render_mode not in (None, "ansi"):
            raise ValueError(f'the only render_mode is "ansi", found {self.render_mode!r}')
        server = Server(options.get("url"), options.get("token"), options.get("patience", DEFAULT_PATIENCE))
        sent = {name: value for name, value in options.items() if name not in _CLIENT_OPTIONS}
        sent["num_envs"] = num_envs
        create = partial(Instance, server, bool(options.get("as_indices")))
        self._instance = call(server, "create-instance", env, sent, create, _CLIENT_OPTIONS)
        specs.remember_token(server.address)
        self._horizon: int | None = self.instance["horizon"]
        self.spec = specs.describe(env, options)
        if vector_spec:
            vector_spec.max_episode_steps = self._horizon

    @property
    def spec(self) -> EnvSpec | None:
        """What Gymnasium needs to make the environment again, without its token and its run."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and specs.published(spec, self._horizon)

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers. The episodes are drawn on the server."""
        return super().np_random  # type: ignore[misc, no-any-return]

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        raise AttributeError(
            "np_random cannot be set, as the server draws the episodes: seed the reset, or use clone(seed)"
        )

    @property
    def instance(self) -> Mapping[str, Any]:
        """What the server said of the instance on creating it: `id`, `kind`, `discount`, `horizon`, …"""
        return self._instance.view

    def baseline(self, timeout: float | str | None = None) -> Json:
        """The optima that an agent is measured against, and the value of acting at random."""
        return self._instance.baseline(timeout)

    def clone(self: _Self, seed: int | None = None) -> _Self:
        """An independent copy in mid-episode, which joins no run.

        Without a seed it replays the original, unless the state is hidden: then it draws a new
        state from the belief.
        """
        return copy.deepcopy(self, {id(self._instance): self._instance.clone(seed)})


def refuse_options(options: Mapping[str, Any] | None, known: str = "") -> None:
    """An option that was dropped in silence would look as if it had worked."""
    if unknown := [name for name in options or () if name != known]:
        raise ValueError(f"reset has no option {unknown[0]!r}")
