"""Sorts a call's keyword arguments into the fields of a request."""

from collections.abc import Collection, Mapping
from typing import Any

from beliefgym.server import Json, given

PROBLEM = ("params", "discount", "horizon", "start", "start_at", "end_at", "end_on_reset", "observe_reward")
INSTANCE = ("num_envs", "autoreset", "observe", "reveal_state", "seed", "run", "experiment_seed")


def problem_request(env: str, options: Mapping[str, Any], fields: Collection[str] = ()) -> Json:
    """A request about one problem, from a route that also has these `fields`.

    Any other option is a parameter of the environment, as with `gymnasium.make`. The server
    refuses those that it does not know.
    """
    request: Json = {"env": env}
    params: Json = {}
    for name, value in given(options).items():
        if name == "max_episode_steps":  # Gymnasium's name for it
            name, value = "horizon", "none" if value == -1 else value
        (request if name in PROBLEM or name in fields else params)[name] = value
    if params:
        request["params"] = {**request.get("params", {}), **params}
    return request
