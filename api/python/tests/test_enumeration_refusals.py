"""What cannot be hosted exactly is refused, with the place or the states that show it."""

import datetime
import functools
import itertools
import random
import time
from random import choice
from time import perf_counter

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from handwritten import Corridor, Sketch, Tiger
from scipy import stats

from beliefgym import NotEnumerable
from beliefgym.enumeration import limits, model_of

CALLS = 0
VISITS = {}
GENERATOR = np.random.default_rng(0)


def paying(reward, reset=None, **attributes):
    return Sketch(lambda env, action: (0, reward(env), True, False), reset, **attributes)


@pytest.mark.parametrize(
    ("reward", "words"),
    [
        (lambda env: np.random.randint(2), "numpy.random.randint is called"),
        (lambda env: random.random() < 1e-9, "random.random is called"),
        (lambda env: choice([0, 1]), "random.choice is called"),
        (lambda env: time.time() < 0, "time.time is called"),
        (lambda env: perf_counter() < 0, "time.perf_counter is called"),
        (lambda env: datetime.datetime.now().year, "the clock is read"),
        (lambda env: env.own.randrange(2), "random.Random or .* is used"),
        (lambda env: env.legacy.rand() < 0.5, "RandomState is used"),
        (lambda env: random.Random().random() < 1e-9, "made with no seed"),
        (lambda env: np.random.RandomState().rand() < 1e-9, "made with no seed"),
        (lambda env: env.np_random.normal(), "continuous number is drawn"),
        (lambda env: spaces.Box(0, 1).sample()[0], "continuous number is drawn"),
        (lambda env: GENERATOR.integers(2), r"the global GENERATOR \(used"),
        (lambda env: VISITS.setdefault(0, 0), r"the global VISITS \(used"),
        (lambda env: 1 / 0, r"step\(0\) raised ZeroDivisionError"),
    ],
)
def test_the_line_is_named(reward, words):
    env = paying(reward)
    env.own, env.legacy = random.Random(0), np.random.RandomState(0)
    with pytest.raises(NotEnumerable, match=f"{words} at {__file__}:{reward.__code__.co_firstlineno}"):
        model_of(env)


def count_globally(env):
    global CALLS
    CALLS += 1
    return CALLS > 10**9


def count_in_class(env):
    type(env).calls = getattr(env, "calls", 0) + 1
    return 0


def count_in_default(env, calls=[]):  # noqa: B006
    calls.append(1)
    return 0


def counter():
    flag = False

    def toggle(env):
        nonlocal flag
        flag = not flag
        return 0

    return toggle


def set_up(**makers):
    return lambda env: vars(env).update((name, make(env)) for name, make in makers.items())


@pytest.mark.parametrize(
    ("env", "words"),
    [
        (paying(count_globally), "the global CALLS"),
        (paying(count_in_class), "the attributes of the class Sketch"),
        (paying(count_in_default), "a default argument of count_in_default"),
        (paying(counter()), "flag in the closure of counter"),
        (paying(lambda env: stats.bernoulli.rvs(1e-9)), "through a library"),
        (
            paying(lambda env: 0, set_up(times=lambda env: time.thread_time_ns())),
            "led to two states: {times=",
        ),
        (paying(lambda env: 0, set_up(later=lambda env: env.np_random.random())), "continuous number"),
        (
            paying(lambda env: 0, set_up(tape=lambda env: (i for i in range(3)))),
            "Sketch.tape holds a generator",
        ),
        (paying(lambda env: np.nan), "the reward is nan"),
        (Sketch(lambda env, action: (0.5, 0, True, False)), "0.5 does not fit its space"),
        (gymnasium.make("CartPole-v1"), "continuous number is drawn at .*cartpole.py.*seeds="),
    ],
)
def test_what_a_snapshot_misses(env, words):
    with pytest.raises(NotEnumerable, match=words):
        model_of(env)
    assert CALLS == 0


def test_a_cache_is_no_state():
    prize = functools.cache(lambda: 3)
    assert model_of(paying(lambda env: prize()))["transitions"][0][0] == [(1, 0, 3, True)]


class Curriculum(Corridor):
    """It changes after some episodes, which no single reset shows."""

    episodes = 0

    def __init__(self, later):
        super().__init__(limit=5)
        self.later = later

    def reset(self, **options):
        self.episodes += 1
        return super().reset(**options)

    def step(self, action):
        return super().step(self.later(self, action) if self.episodes > 20 else action)


@pytest.mark.parametrize(
    ("later", "words"),
    [
        (
            lambda env, action: 1 - action,
            r"in real episode 2\d, action \d after the observation \d gave .* rules out",
        ),
        (
            lambda env, a: a if env.np_random.random() < 0.8 else 0.5,
            r"\d+ times, but the enumerated model expects",
        ),
    ],
)
def test_real_episodes_must_agree(later, words):
    with pytest.raises(NotEnumerable, match=words):
        model_of(Curriculum(later))


def test_a_key_that_merges_different_states():
    with pytest.raises(NotEnumerable, match=r"key 0 to two .*{side=\S*0\)?} and {side=\S*1\)?}"):
        model_of(Tiger(), state=lambda env: env.steps)


def test_a_key_that_fails_where_random_episodes_never_go():
    def step(env, action):
        env.streak += 1
        return 0, env.streak == 60, not action or env.streak == 60, False

    with pytest.raises(NotEnumerable, match=r"{streak=0} and {streak=59}"):
        model_of(Sketch(step, streak=0), state=lambda env: None)


def log(env, action):
    env.history += (action,)
    return 0, 0, False, False


def tick(env, action):
    env.clock += 1
    return 0, 0, False, False


def test_too_many_states(monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 1000)
    monkeypatch.setattr(limits, "MAX_DEPTH", 300)
    with pytest.raises(NotEnumerable, match=r"more keep coming.*Sketch.history.*state="):
        model_of(Sketch(log, history=()))
    with pytest.raises(NotEnumerable, match=r"each of 300 steps.*Sketch.clock.*TimeLimit"):
        model_of(Sketch(tick, clock=0))
    with pytest.raises(NotEnumerable, match=r"over 50 states.*Sketch.clock"):
        model_of(Sketch(tick, clock=0), max_states=50)
    assert model_of(wrappers.TimeLimit(Sketch(tick, clock=0), 400))["horizon"] == 400


def test_wrong_arguments(lab):
    box = Corridor()
    box.action_space = spaces.Box(0, 1)
    with pytest.raises(NotEnumerable, match="Discrete or MultiDiscrete"):
        lab.upload("wrong", box)
    for source, options, words in [
        (Corridor, {}, "one gymnasium.Env, found <class"),
        (Corridor(), {"seeds": 5}, r"range\(100\)"),
        (Corridor(), {"seeds": itertools.chain()}, "empty"),
        (Corridor(), {"start": 1}, "seeds="),
        (lab.export("tiger"), {"seeds": [0]}, "only for a Gymnasium environment"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            lab.upload("wrong", source, **options)
