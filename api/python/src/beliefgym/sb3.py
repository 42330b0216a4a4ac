"""Stable-Baselines3's kind of vector. It needs the extra `sb3`."""

from collections.abc import Callable, Iterable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

from beliefgym import specs
from beliefgym.encoding import Json
from beliefgym.remote import Remote, refuse_options

Indices = int | Iterable[int] | None


def make_vec_env(env: str, n_envs: int = 1, **options: Any) -> VecEnv:
    """A `RemoteVecEnv` whose episodes appear in the training log. The options are those of `beliefgym.make`."""
    return VecMonitor(RemoteVecEnv(env, n_envs, **options))


class RemoteVecEnv(Remote, VecEnv):  # type: ignore[misc, unused-ignore]
    """A `VecEnv` that returns what a `DummyVecEnv` of single environments would, in one request a step."""

    def __init__(self, env: str, num_envs: int = 1, **options: Any) -> None:
        if "autoreset" in options or "autoreset_mode" in options:
            raise TypeError("a VecEnv takes no autoreset: it always resets in the step that ends an episode")
        self._create(env, {**options, "autoreset": "same_step"}, num_envs)
        self.spec = specs.describe(env, options)  # of each single environment
        self._actions: Any = None
        super().__init__(num_envs, *self._instance.reply.spaces())

    def reset(self) -> Any:
        for options in self._options:
            refuse_options(options)
        self._instance.reset(self._seeds if any(seed is not None for seed in self._seeds) else None)
        self._reset_seeds()
        self.reset_infos = [self._instance.reply.info(index) for index in range(self.num_envs)]
        return self._instance.reply.observations()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], list[Json]]:
        instance = self._instance
        instance.step_batch(self._actions)
        reply, columns = instance.reply, instance.reply.columns
        ended = reply.ended()
        timed_out = (ended & ~columns["terminated"]).tolist()
        infos: list[Json] = [{"TimeLimit.truncated": flag} for flag in timed_out]
        if reply.info_names:
            for index, info in enumerate(infos):
                info.update(reply.info(index, "final_" if ended[index] else ""))
        if reply.graded:
            for index, info in enumerate(infos):
                info.update(reply.grade(index))
        for index in ended.nonzero()[0].tolist():
            infos[index]["terminal_observation"] = reply.observation(index, "final_obs")
            self.reset_infos[index] = reply.info(index)
            if instance.interrupted is not None and instance.interrupted[index]:
                infos[index]["interrupted"] = True
        return reply.observations(), columns["reward"].astype(np.float32), ended, infos

    def close(self) -> None:
        self._instance.close()

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are on offer now, with a row for each environment."""
        return self._instance.reply.action_masks()

    def render(self, mode: str | None = None) -> Any:
        """The environments as text, one below the other."""
        return "\n".join(self.env_method("render"))

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """The environments have no attributes of their own: all share this object's."""
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r} on a server: give it as an option on creation")

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any) -> list[Any]:
        """Calls `action_masks`, `belief` or `render` of each environment."""
        methods: dict[str, Callable[..., Any]] = {
            "action_masks": self.action_masks().__getitem__,
            "belief": self._instance.belief,
            "render": self._instance.render,
        }
        if method_name not in methods:
            raise AttributeError(f"an environment has no method {method_name!r}, only {', '.join(methods)}")
        return [methods[method_name](index, *args, **kwargs) for index in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Indices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
