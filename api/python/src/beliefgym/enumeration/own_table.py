"""The table `P` that toy-text environments have. Its order is kept, so a seed gives the original's episode."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from beliefgym.encoding import Json
from beliefgym.enumeration import wrappers
from beliefgym.enumeration.episodes import Step
from beliefgym.enumeration.outcomes import OUTCOME, TERMINATED, Tables, difference, events, renumbered

_MOST_ROWS_TO_ENUMERATE = 5_000  # Each call of step is followed by a look at the whole table.


def read(env: wrappers.Env) -> Json | None:
    """The JSON model, unless there is no such table, or it is plain that the table leaves something out."""
    core, *altering = wrappers.own_layers(env)
    if altering or getattr(core, "fickle_passenger", False):
        return None
    if not all(
        isinstance(s, spaces.Discrete) and s.start == 0 for s in (core.observation_space, core.action_space)
    ):
        return None
    states, actions = int(core.observation_space.n), int(core.action_space.n)
    try:
        transitions = [
            [_outcomes(core.P[state], action) for action in range(actions)] for state in range(states)
        ]
    except (AttributeError, LookupError, TypeError, ValueError):  # P is absent, or is something else
        return None
    model: Json = {
        "states": states,
        "actions": actions,
        "discount": 1,
        "horizon": wrappers.horizon(wrappers.time_limits(env)),
        "start": getattr(core, "initial_state_distrib", getattr(core, "isd", None)),
        "transitions": transitions,
    }
    if callable(getattr(core, "action_mask", None)):
        model["advice"] = [np.flatnonzero(core.action_mask(state)) for state in range(states)]
    return model


def _outcomes(by_action: Any, action: int) -> list[tuple[float, int, float, bool]]:
    listed = by_action.get(action, ()) if isinstance(by_action, Mapping) else by_action[action]
    return [(float(prob), int(after), float(reward), bool(ends)) for prob, after, reward, ends in listed]


def needs_enumerating(model: Json, env: wrappers.Env) -> bool:
    """Whether `step` may depart from the table where random episodes seldom go."""
    core = env.unwrapped
    toy_text = all(
        method.__module__.startswith("gymnasium.envs.toy_text.") for method in (core.step, core.reset)
    )
    return model["start"] is None or not (
        toy_text or model["states"] * model["actions"] > _MOST_ROWS_TO_ENUMERATE
    )


def as_tables(model: Json, steps: Sequence[Step]) -> Tables:
    """With no start of its own, it takes that of the steps."""
    starts = Counter(step.observation for step in steps if step.action is None)
    weights = starts if model["start"] is None else dict(enumerate(model["start"]))
    total = sum(weights.values())
    start = [(0, weight / total, state, state, 0) for state, weight in weights.items() if weight]
    outcomes = [
        (state * model["actions"] + action, prob, TERMINATED if ends else after, after, reward)
        for state, rows in enumerate(model["transitions"])
        for action, row in enumerate(rows)
        for prob, after, reward, ends in row
        if prob
    ]
    arrays = np.array(start, OUTCOME), np.array(outcomes, OUTCOME)
    return Tables(model["states"], model["actions"], *arrays, list(range(model["states"])), model["horizon"])


def equals(model: Json, mdp: Tables) -> bool:
    """Whether it has the start, the horizon and every row of an MDP that was enumerated."""
    if model["start"] is None or model["horizon"] != mdp.horizon:
        return False
    own, shown = as_tables(model, []), np.array(mdp.observations)
    played = [state for state in range(mdp.states) if len(mdp.of_state(state))]
    pairs = [(own.start, mdp.start), *((own.of_state(shown[state]), mdp.of_state(state)) for state in played)]
    return not any(
        difference(events(listed, own.actions), events(renumbered(found, shown, shown), own.actions))
        for listed, found in pairs
    )
