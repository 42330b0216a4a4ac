"""A batch of environments that takes one request a step."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from beliefgym.encoding import Json
from beliefgym.remote import Remote, refuse_options
from beliefgym.reply import INFO_COLUMNS, LOSS_COLUMNS, TOTAL_COLUMNS, Flags


class RemoteVectorEnv(Remote, VectorEnv[Any, Any, Any]):
    """A `VectorEnv` that returns what a `SyncVectorEnv` of single environments would.

    `beliefgym.make_vec` describes its options.
    """

    def __init__(
        self, env: str, num_envs: int = 1, autoreset_mode: AutoresetMode | str | None = None, **options: Any
    ) -> None:
        if autoreset_mode is not None:
            options["autoreset"] = getattr(autoreset_mode, "value", autoreset_mode)
        self._create(env, options, num_envs)
        self.spec = self.spec and replace(self.spec, kwargs={**self.spec.kwargs, "num_envs": int(num_envs)})
        mode = AutoresetMode[self.instance["autoreset"].replace("wait", "disabled").upper()]
        self.metadata = {**self.RENDERING, "autoreset_mode": mode}
        self.autoreset_mode, self.num_envs = mode, int(num_envs)
        self.single_observation_space, self.single_action_space = self._instance.reply.spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Json | None = None
    ) -> tuple[Any, Json]:
        """Resets all environments, or those of `options["reset_mask"]`. Environment i gets `seed + i`."""
        refuse_options(options, "reset_mask")
        mask = (options or {}).get("reset_mask")
        self._instance.reset(seed, mask)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        return self._instance.reply.observations(), self._infos(None if mask is None else np.asarray(mask))

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Flags, Flags, Json]:
        """Takes one action in each environment, given by names or as a member of the action space."""
        instance = self._instance
        instance.step_batch(actions)
        reply, columns = instance.reply, instance.reply.columns
        terminated, truncated = columns["terminated"].copy(), columns["truncated"].copy()
        infos = self._infos() if reply.info_names else {}
        if "final_obs" in columns:
            self._add_endings(infos, reply.ended())
        if reply.graded:
            infos.update(self._grades(np.ones(self.num_envs, np.bool_)))
            if "final_info" in infos:
                infos["final_info"].update(self._grades(infos["_final_info"]))
        if instance.interrupted is not None:
            for info in (infos, infos.get("final_info", {})):
                info.update(interrupted=instance.interrupted.copy(), _interrupted=instance.interrupted.copy())
        return reply.observations(), columns["reward"].copy(), terminated, truncated, infos

    def _infos(self, present: Flags | None = None, prefix: str = "") -> Json:
        """Gymnasium's layout: beside each array, a mask of the environments that have an entry in it."""
        infos: Json = {}
        for name in self._instance.reply.info_names:
            infos[name] = self._instance.reply.columns[prefix + name].astype(INFO_COLUMNS[name])
            if present is None:
                infos["_" + name] = np.ones(self.num_envs, np.bool_)
            else:
                infos[name][~present] = 0
                infos["_" + name] = present.copy()
        return infos

    def _grades(self, present: Flags) -> Json:
        """Like the rewards, these belong to the step that was taken, even where it has also reset."""
        columns, infos = self._instance.reply.columns, {}
        for names, mask in ((LOSS_COLUMNS, present), (TOTAL_COLUMNS, ~np.isnan(columns["episode_regret"]))):
            for name in names if mask.any() else ():
                infos[name], infos["_" + name] = np.where(mask, columns[name], 0.0), mask.copy()
        return infos

    def _add_endings(self, infos: Json, ended: Flags) -> None:
        (indices,) = ended.nonzero()
        if not len(indices):
            return
        observations = np.empty(self.num_envs, object)
        observations[indices] = self._instance.reply.final_observations(indices)
        infos.update(final_obs=observations, _final_obs=ended)
        infos.update(final_info=self._infos(ended, "final_"), _final_info=ended.copy())

    def action_masks(self) -> Flags:
        """Which actions are on offer now, with a row for each environment."""
        return self._instance.reply.action_masks()

    def belief(self, index: int) -> NDArray[np.float64]:
        """One environment's probability for each state. For all at each step, use `observe="belief"`."""
        return self._instance.belief(index)

    def render(self) -> tuple[Any, ...]:
        """Each environment as text. It takes a request for each."""
        return tuple(self._instance.render(index) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_instance"):  # Gymnasium 1.1 also closes a vector whose constructor failed
            self._instance.close()

    def __enter__(self) -> "RemoteVectorEnv":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
