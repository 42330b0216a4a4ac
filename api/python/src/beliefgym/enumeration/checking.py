"""Checks tables against real episodes, by following each episode with the model's belief."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Any

from beliefgym.enumeration.episodes import Step
from beliefgym.enumeration.outcomes import TERMINATED, Tables
from beliefgym.errors import NotEnumerable

_FALSE_ALARM = 5e-10  # of each of the two checks
_MAX_TERMS = 2_000_000  # of all the beliefs' updates, which bounds the time
_CAUSES = (
    "Something that was not enumerated affects it: an attribute that state= leaves out or that reset does not"
    " restore, or a library that keeps state or draws by itself"
)

Event = tuple[int, float, bool]  # an observation, a reward, and whether the episode ends


def check(
    tables: Tables,
    steps: Iterable[Step],
    unpack: Callable[[Hashable], Any],
    on_belief: Callable[[dict[int, float]], None] = lambda belief: None,
) -> None:
    """Refuses an outcome that the tables rule out, or that is too rare or too frequent.

    `on_belief` gets the belief before the next step is asked for.
    """
    numbers = {packed: number for number, packed in enumerate(tables.observations)}
    start = tables.start.tolist()
    row = cache(lambda state, action: tables.row(state, action).tolist())
    frequencies = _Frequencies()
    belief: dict[int, float] = {}
    terms = episode = time = 0
    last: Hashable = None
    for step in steps:
        if step.action is None:
            episode, time, context = episode + 1, 0, None
            weighted = [(1.0, start)]
        else:
            time, context = time + 1, (last, step.action)
            weighted = [(weight, row(state, step.action)) for state, weight in belief.items()]
        event = (numbers.get(step.observation, -1), step.reward, step.terminated or step.truncated)
        forecast, belief = _update(weighted, event, time == tables.horizon)
        if event not in forecast:
            raise NotEnumerable(
                f"in real episode {episode}, {_describe(context, unpack)} gave {_outcome(step.observation, event, unpack)}"
                f" at step {time}, which the enumerated model rules out. {_CAUSES}"
            )
        frequencies.add(context, forecast, event)
        on_belief(belief)
        last = step.observation
        if (terms := terms + sum(len(outcomes) for _, outcomes in weighted)) > _MAX_TERMS:
            break
    if outlier := frequencies.outlier():
        context, event, count, expected = outlier
        raise NotEnumerable(
            f"in real episodes, {_describe(context, unpack)} gave {_outcome(tables.observations[event[0]], event, unpack)}"
            f" {count} times, but the enumerated model expects {expected:.1f}. {_CAUSES}"
        )


def _update(
    weighted: Iterable[tuple[float, list[Any]]], event: Event, at_horizon: bool
) -> tuple[dict[Event, float], dict[int, float]]:
    """The probability of each event, and the belief after the one that happened."""
    forecast: dict[Event, float] = defaultdict(float)
    belief: dict[int, float] = defaultdict(float)
    for weight, outcomes in weighted:
        for _, prob, after, observation, reward in outcomes:
            possible = (observation, reward, at_horizon or after == TERMINATED)
            forecast[possible] += weight * prob
            if possible == event:
                belief[after] += weight * prob
    return forecast, {state: weight / forecast[event] for state, weight in belief.items() if weight}


class _Frequencies:
    """Compares counts with the sums of their forecasts, for each context and over all of them."""

    def __init__(self) -> None:
        self._sums: dict[tuple[Any, Event], list[float]] = defaultdict(lambda: [0, 0.0, 0.0])

    def add(self, context: Any, forecast: dict[Event, float], event: Event) -> None:
        if len(forecast) == 1:
            return
        for key in (context, (None, context[1])) if context else (None,):
            self._sums[key, event][0] += 1
            for possible, prob in forecast.items():
                sums = self._sums[key, possible]
                sums[1] += prob
                sums[2] += prob * (1 - prob)

    def outlier(self) -> tuple[Any, Event, float, float] | None:
        """By Freedman's (1975) inequality, which allows for forecasts that depend on the past."""
        level = math.log(2 * (len(self._sums) + 1) / _FALSE_ALARM)
        for (context, event), (count, expected, variance) in self._sums.items():
            if abs(count - expected) > level / 3 + math.sqrt(level**2 / 9 + 2 * level * max(variance, 0)):
                return context, event, count, expected
        return None


def _describe(context: Any, unpack: Callable[[Hashable], Any]) -> str:
    if context is None:
        return "reset"
    observation, action = context
    return f"action {action}" + (
        "" if observation is None else f" after the observation {unpack(observation)!r:.200}"
    )


def _outcome(observation: Hashable, event: Event, unpack: Callable[[Hashable], Any]) -> str:
    ending = "an end" if event[2] else "no end"
    return f"the observation {unpack(observation)!r:.200}, the reward {event[1]:g} and {ending}"
