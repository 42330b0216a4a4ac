"""Plays an `Agent` on an experiment's episodes, and packs what it did for the server to replay."""

import base64
import copy
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgym.agent import Agent, as_agent, is_function, read_choices
from beliefgym.encoding import Json
from beliefgym.instance import Instance
from beliefgym.reply import Flags
from beliefgym.server import Server

_WIDEST_BATCH = 10_000
_BELIEF_BYTES = 32 << 20  # of one batch
_REQUEST_BYTES = 16 << 20  # of all the recordings, which base64 keeps within a server's usual --max-body

_OUTCOME = np.dtype([("return", "<f8"), ("discounted", "<f8"), ("steps", "<i4"), ("terminated", "?")])


def with_recordings(server: Server, request: Json) -> Json:
    """An experiment's request, with what its own agents did in their place. It is checked before they play."""
    listed = [as_agent(agent) if is_function(agent) else agent for agent in request["agents"] or ()]
    agents = [agent for agent in listed if isinstance(agent, Agent)]
    if not agents:
        return request
    if "width" in request:
        raise TypeError(
            "an Agent plays before the experiment could choose its size: give episodes=, not width="
        )
    specs = [{"name": f"run:{a.label}", "label": a.label} if isinstance(a, Agent) else a for a in listed]
    request = {**request, "agents": specs}
    cases = server.post("/v1/experiments/cases", request)["cases"]
    episodes = len(agents) * sum(case["episodes"] for case in cases)
    action_bytes = _REQUEST_BYTES // episodes - _OUTCOME.itemsize
    if action_bytes < 4:
        raise ValueError(
            f"your agents would play {episodes} episodes in all, and an experiment takes"
            f" {_REQUEST_BYTES // (_OUTCOME.itemsize + 4)}: ask for fewer, or split it"
        )
    distinct = {str(case): case for case in cases}  # a sweep of other agents' options repeats a problem
    recordings = {}
    for agent in agents:
        played = {key: _record(server, agent, case, action_bytes) for key, case in distinct.items()}
        recordings[agent.label] = [played[str(case)] for case in cases]
    return {**request, "recordings": recordings}


def _record(server: Server, agent: Agent, case: Json, action_bytes: int) -> Json:
    episodes = case["episodes"]
    width = min(episodes, _WIDEST_BATCH)
    if agent.observe == "belief":
        width = max(min(width, _BELIEF_BYTES // (8 * case["states"])), 1)
    request = {
        "num_envs": width,
        "autoreset": "wait",
        "observe": agent.observe,
        "experiment_seed": case["seed"],
    }
    with closing(Instance(server, agent.as_indices, {**case["problem"], **request})) as instance:
        player = _Player(instance, agent, case, action_bytes)
        rounds = [player.play(min(width, episodes - done)) for done in range(0, episodes, width)]
    outcomes, actions = (base64.b64encode(b"".join(parts)).decode() for parts in zip(*rounds, strict=True))
    return {"saw": _saw(agent), "outcomes": outcomes, "kept_steps": player.kept_steps, "actions": actions}


def _saw(agent: Agent) -> str:
    if agent.observe == "state":
        return "state"
    blind = agent.observe in ("observation", "belief") and "rewards" not in agent.extras
    return "observations" if blind else "rewards"


class _Player:
    def __init__(self, instance: Instance, agent: Agent, case: Json, action_bytes: int) -> None:
        self._instance, self._agent, self._problem = instance, agent, copy.deepcopy(case["problem"])
        self._random = np.random.default_rng(case["seed"])
        self._action_type = np.dtype("u1" if instance.view["actions"] <= 256 else "<u4")
        self.kept_steps = min(action_bytes // self._action_type.itemsize, instance.view["max_steps"])

    def play(self, episodes: int) -> tuple[bytes, bytes]:
        """Plays the next episodes in the first slots, and returns their outcomes and their actions."""
        instance, columns = self._instance, self._instance.reply.columns
        running = np.arange(instance.reply.width) < episodes
        instance.reset(mask=None if running.all() else running)
        outcomes, kept = np.zeros(instance.reply.width, _OUTCOME), []
        step, weight = 0, 1.0
        while running.any():
            actions = self._act(step, running)
            instance.step_packed(actions.clip(-1, 2**31 - 1).astype("<i4").tobytes())
            if step < self.kept_steps:
                kept.append(actions.astype(self._action_type))
            outcomes["return"] += columns["reward"]
            outcomes["discounted"] += weight * columns["reward"]
            outcomes["steps"] += running
            running &= ~instance.reply.ended()
            step, weight = step + 1, weight * instance.view["discount"]
        outcomes["terminated"] = columns["terminated"]
        taken = np.arange(len(kept)) < outcomes["steps"][:, None]
        return outcomes[:episodes].tobytes(), np.stack(kept, axis=1)[taken].tobytes()

    def _act(self, step: int, running: Flags) -> NDArray[Any]:
        instance = self._instance
        returned = self._agent(
            instance.reply.observations(),
            step=lambda: step,
            rewards=instance.reply.columns["reward"].copy,
            masks=instance.reply.action_masks,
            problem=lambda: self._problem,
        )
        if returned.shape[:1] == running.shape:  # the answer for an episode that has ended may be anything
            returned = returned[np.where(running, np.arange(len(running)), running.argmax())]
        choices = read_choices(returned, instance.reply.width, instance.view["actions"], instance.actions)
        if choices.ndim == 1:
            return choices
        sums = choices.cumsum(axis=1)
        return np.asarray((sums <= self._random.random((len(sums), 1)) * sums[:, -1:]).sum(axis=1))
