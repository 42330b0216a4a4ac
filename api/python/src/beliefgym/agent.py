"""An agent of your own, as `Client.compare` and `Client.evaluate` take it."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgym.errors import InvalidAction
from beliefgym.values import Actions

# What a function is given beside its observations, if it has a parameter of that name.
EXTRAS = ("step", "rewards", "masks", "problem")


class Agent:
    """Stands among the agents of a comparison. It acts here, on a batch of episodes that start together.

    Args:
        function: Takes the batch's observations, as `make_vec` gives them. It returns an action for
            each, or a row of probabilities. An episode that has ended stays in the batch, and its action
            is ignored. The function also gets those of these that it has a parameter for:

            - `step`: how many steps have been taken. At 0 it must forget the episodes before.
            - `rewards`: what the last step paid, or zeros.
            - `masks`: which actions are on offer.
            - `problem`: the environment and its options, which a sweep varies.

            A Stable-Baselines3 model may stand in its place.
        observe: "observation", "belief" or "state", as for `make_vec`.
        label: Its name in tables. By default that of the function or the model.
        as_indices: Gives a hosted environment plain indices as its observations and actions.
        deterministic: Whether a Stable-Baselines3 model takes its likeliest action.
    """

    def __init__(
        self,
        function: Any,
        observe: str = "observation",
        label: str | None = None,
        *,
        as_indices: bool = False,
        deterministic: bool = True,
    ) -> None:
        if not is_function(function):
            raise TypeError(f"an Agent needs a function or a model with predict(), found {function!r:.80}")
        name = getattr(function, "__name__", type(function).__name__)
        self.label = label or ("mine" if name == "<lambda>" else name)
        self.observe, self.as_indices = observe, as_indices
        self.is_model = hasattr(function, "predict")
        explores = not deterministic and hasattr(function, "exploration_rate")
        self.model_draws = self.is_model and not deterministic and not explores
        self.function = function
        self._trained_on = getattr(function, "observation_space", None) if self.is_model else None
        if self.is_model:
            self.function = _exploring(function) if explores else _predicting(function, deterministic)
        self.extras = [name for name in _parameters(self.function)[1:] if name in EXTRAS]

    def __repr__(self) -> str:
        return f"Agent({self.label!r}, observe={self.observe!r})"

    def __call__(self, observations: Any, **extras: Callable[[], Any]) -> NDArray[Any]:
        """Works out only those extras that the function takes."""
        self._check_size(observations)
        return np.asarray(self.function(observations, **{name: extras[name]() for name in self.extras}))

    def _check_size(self, observations: Any) -> None:
        """Compares sizes and not shapes, since Stable-Baselines3 reorders an image's axes."""
        shape = getattr(self._trained_on, "shape", None)
        if (
            shape is not None
            and isinstance(observations, np.ndarray)
            and observations[0].size != math.prod(shape)
        ):
            raise ValueError(
                f"{self.label} was trained on {self._trained_on}, but observe={self.observe!r} gives it the shape"
                f" {observations.shape[1:]}. Say what it was trained on, as in beliefgym.Agent(model, observe='belief')"
            )


def is_function(policy: Any) -> bool:
    """Whether it is an `Agent`, or can act for one."""
    return callable(policy) or hasattr(policy, "predict")


def as_agent(policy: Any) -> Agent:
    return policy if isinstance(policy, Agent) else Agent(policy)


def _parameters(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:  # a built-in that does not say
        return []


def _predicting(model: Any, deterministic: bool) -> Callable[..., Any]:
    """A model as a function. A recurrent one returns a state, and a maskable one takes masks."""
    state, takes_masks = None, "action_masks" in _parameters(model.predict)

    def predict(observations: Any, step: int | None, masks: NDArray[np.bool_]) -> Any:
        """There is no step when it is asked outside any episode."""
        nonlocal state
        actions, state = model.predict(
            observations,
            state=state if step else None,
            episode_start=np.full(len(masks), not step),
            deterministic=deterministic,
            **({"action_masks": masks} if takes_masks else {}),
        )
        if step is None and state is not None:
            raise TypeError("a recurrent model remembers more than a window: leave out window=")
        return actions

    return predict


def _exploring(model: Any) -> Callable[..., Any]:
    """An epsilon-greedy model's probabilities. DQN's own draw serves a whole batch, and so ties its episodes."""

    def predict(observations: Any, masks: NDArray[np.bool_]) -> Any:
        greedy, _ = model.predict(observations, deterministic=True)
        rate, count = model.exploration_rate, masks.shape[1]
        return (1 - rate) * np.eye(count)[greedy] + rate / count

    return predict


def read_choices(returned: NDArray[Any], width: int, count: int, space: Actions | None) -> NDArray[Any]:
    """What a function returned, as the index of an action for each of a batch, or as a row of probabilities."""
    if returned.dtype.kind == "f" and returned.shape in ((width, count), (width, 1, count)):
        probs = returned.reshape(width, count).astype(np.float64)
        sums = probs.sum(axis=1, keepdims=True)
        if not ((probs >= 0).all() and np.allclose(sums, 1, atol=1e-3)):
            raise InvalidAction(
                "the agent returned rows that are not probabilities: for values, return argmax(axis=1)",
                "invalid_action",
            )
        return np.asarray(probs / sums)
    if returned.shape == (width, 1):
        returned = returned[:, 0]
    if space:
        return np.asarray(space.indices(returned, (width,)))
    if returned.shape != (width,) or returned.dtype.kind not in "biuf" or (returned % 1 != 0).any():
        raise InvalidAction(
            f"the agent must return {width} indices of actions, or probabilities of the shape"
            f" {(width, count)}; found {returned.dtype} of the shape {returned.shape}",
            "invalid_action",
        )
    return returned.astype(np.int64)
