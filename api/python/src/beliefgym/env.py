"""One environment."""

import struct
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from beliefgym.encoding import Json
from beliefgym.remote import Remote, refuse_options

_pack_action = struct.Struct("<i").pack


class RemoteEnv(Remote, gymnasium.Env[Any, Any]):
    """A `gymnasium.Env` that lives on a server. `beliefgym.make` describes its options."""

    metadata = Remote.RENDERING

    def __init__(self, env: str, **options: Any) -> None:
        self._create(env, options)
        self.observation_space, self.action_space = self._instance.reply.spaces()

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Any, Json]:
        if options:
            refuse_options(options)
        self._instance.reset(seed)
        if seed is not None:
            super().reset(seed=int(seed))  # the server draws, but wrappers use np_random
        return self._instance.reply.observation(0), self._instance.reply.info(0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Json]:
        """Takes an action, given by its name or as a member of the action space."""
        instance = self._instance
        if instance.actions:
            action = instance.actions.indices(action)
        try:
            packed = _pack_action(action)
        except (struct.error, TypeError):
            instance.step_json(action)
        else:
            instance.step_packed(packed)
        reply, columns = instance.reply, instance.reply.columns
        info = reply.info(0) if reply.info_names else {}
        if reply.graded:
            info.update(reply.grade(0))
        if instance.interrupted is not None:
            info["interrupted"] = True
        terminated, truncated = columns["terminated"].item(), columns["truncated"].item()
        return reply.observation(0), columns["reward"].item(), terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are on offer now, as MaskablePPO asks for them."""
        mask: NDArray[np.bool_] = self._instance.reply.action_masks()[0]
        return mask

    def belief(self) -> NDArray[np.float64]:
        """The probability of each state, given the episode's actions and observations."""
        return self._instance.belief(0)

    def render(self) -> Any:
        """The state as text, or the belief if the state is hidden."""
        return self._instance.render(0)

    def close(self) -> None:
        self._instance.close()
