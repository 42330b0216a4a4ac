"""Environments as people write them, hosted and solved. Each value is worked out by hand or is published."""

import copy
import multiprocessing
import pickle
import threading
from collections import defaultdict, deque
from dataclasses import dataclass
from enum import Enum

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from handwritten import Corridor, Sketch, Tiger
from popgym.envs.repeat_first import RepeatFirstEasy

from beliefgym.enumeration import episodes, hosting, model_of


@pytest.fixture(autouse=True)
def few_real_episodes(monkeypatch):
    monkeypatch.setattr(episodes, "_STEPS", 500)


@pytest.fixture
def hosted(lab, name):
    """The kind, the horizon and the optimum."""

    def upload_and_solve(env, **options):
        described, solution = lab.upload(name, env, **options), lab.solve(name)
        assert solution["converged"]
        return described["kind"], described.get("horizon"), pytest.approx(solution["lower"], abs=2e-6)

    return upload_and_solve


REACHES_THE_END = 1 - 0.2**4 - 4 * 0.8 * 0.2**3  # two successes in four tries


def test_a_time_limit_is_the_horizon_and_the_users_env_is_untouched(hosted):
    env = wrappers.RecordEpisodeStatistics(wrappers.TimeLimit(Corridor(), 4))
    env.reset(seed=3)
    env.step(1)
    before = pickle.dumps(env)
    assert hosted(env) == ("mdp", 4, REACHES_THE_END)
    assert pickle.dumps(env) == before


def test_a_step_counter_gives_the_horizon_too(hosted, lab, name):
    assert hosted(Corridor(limit=4)) == ("mdp", 4, REACHES_THE_END)
    env = lab.make(name)
    env.reset()
    assert [env.step(0)[2:4] for _ in range(4)] == [(False, False)] * 3 + [(False, True)]
    with pytest.raises(ValueError, match="only the first 4 steps"):
        lab.solve(name, horizon=5)


def test_a_longer_horizon_is_solved_past_the_time_limit(hosted, lab, name):
    assert hosted(wrappers.TimeLimit(Corridor(length=9), 2)) == ("mdp", 2, 0)
    assert lab.solve(name, horizon=8)["lower"] == pytest.approx(0.8**8)


def test_a_hidden_state_makes_a_pomdp(hosted, lab, name):
    # Listen twice, open if both agree, and otherwise listen again.
    assert hosted(Tiger(limit=3)) == ("pomdp", 3, -2 + 10 * 0.85**2 - 100 * 0.15**2 - 2 * 0.85 * 0.15)
    env = lab.make(name)
    assert env.observation_space == Tiger().observation_space
    assert env.reset()[0].tolist() == [0, 0]
    assert [env.step(0)[2:4] for _ in range(3)] == [(False, False)] * 2 + [(False, True)]


def test_a_longer_horizon_is_refused_where_the_states_grow_with_time(hosted, lab, name):
    env = wrappers.TimeLimit(Corridor(length=9, limit=10**6), 3)
    assert hosted(env)[1] == 3
    assert lab.solve(name, horizon=2)["upper"] < 1e-6
    for horizon in (4, "none"):
        with pytest.raises(ValueError, match="only the first 3 steps"):
            lab.solve(name, horizon=horizon)
    with pytest.raises(ValueError, match="only the first 3 steps"):
        lab.upload(name, env, horizon=4)


def test_a_truncation_before_the_horizon_ends_the_episode(hosted):
    def step(env, action):
        env.n += 1
        return 0, 1, False, env.n == 3 or env.np_random.random() < 0.5

    assert hosted(Sketch(step, n=0))[1:] == (3, 1.75)


class Doubled(gymnasium.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, 2 * reward, *rest


class FinedForTime(gymnasium.Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, -1 if truncated and not terminated else reward, terminated, truncated, info


class Repeated(gymnasium.Wrapper):
    def step(self, action):
        first = self.env.step(action)
        return first if first[2] else self.env.step(action)


class Started(gymnasium.Wrapper):
    def reset(self, **options):
        self.env.reset(**options)
        return self.env.step(0)[0], {}


@pytest.mark.parametrize(
    ("wrap", "expected"),
    [
        (Doubled, ("mdp", 4, 2 * REACHES_THE_END)),
        (FinedForTime, ("pomdp", 4, 2 * REACHES_THE_END - 1)),
        (Repeated, ("mdp", 2, REACHES_THE_END)),
        (Started, ("mdp", 3, 0.8**3 + 3 * 0.8**2 * 0.2)),
        (wrappers.FlattenObservation, ("mdp", 4, REACHES_THE_END)),
        (wrappers.TimeAwareObservation, ("mdp", 4, REACHES_THE_END)),
        (lambda env: wrappers.FrameStackObservation(env, 2), ("mdp", 4, REACHES_THE_END)),
        (lambda env: wrappers.TransformReward(env, lambda r: 3 * r), ("mdp", 4, 3 * REACHES_THE_END)),
    ],
)
def test_wrappers_are_part_of_the_environment(hosted, wrap, expected):
    assert hosted(wrap(wrappers.TimeLimit(Corridor(), 4))) == expected


class Colour(Enum):
    RED = 1
    BLUE = 2


@dataclass(slots=True)
class Counter:
    n: int = 0


class Die:
    def __init__(self, rng):
        self.rng = rng


def aliased(env):
    env.items = [Counter(), Counter()]
    env.held = env.items[1]


def viewed(env):
    env.grid = np.zeros((2, 2))
    env.row = env.grid[1]


def closed_over(env):
    items = env.items = []
    env.add = lambda: items.append(1)


@pytest.mark.parametrize(
    ("reset", "add", "count"),
    [
        (aliased, lambda e: setattr(e.held, "n", e.held.n + 1), lambda e: e.items[1].n),
        (viewed, lambda e: e.row.__iadd__(1), lambda e: e.grid[1, 0]),
        (closed_over, lambda e: e.add(), lambda e: len(e.items)),
        (lambda e: setattr(e, "s", set()), lambda e: e.s.add((len(e.s), Colour.RED)), lambda e: len(e.s)),
        (
            lambda e: setattr(e, "d", {"": 0}),
            lambda e: e.d.update({e.d.popitem()[0] + "a": 0}),
            lambda e: len(*e.d),
        ),
        (lambda e: setattr(e, "d", defaultdict(lambda: 0)), lambda e: e.d[len(e.d)], lambda e: len(e.d)),
        (lambda e: setattr(e, "q", deque(maxlen=3)), lambda e: e.q.append(np.int8(1)), lambda e: len(e.q)),
        (lambda e: setattr(e, "b", bytearray()), lambda e: e.b.append(1), lambda e: len(e.b)),
        (
            lambda e: setattr(e, "i", iter([1, 2, 3])),
            lambda e: next(e.i),
            lambda e: 3 - e.i.__length_hint__(),
        ),
    ],
)
def test_snapshots_hold_every_kind_of_state(hosted, reset, add, count):
    def step(env, action):
        if action and env.np_random.random() < 0.5:
            add(env)
        return 0, count(env), False, False

    env = Sketch(step, reset)
    env.lock = threading.Lock()
    assert hosted(wrappers.TimeLimit(env, 3))[2] == 0.5 + 1 + 1.5


@pytest.mark.parametrize("seeds", [None, [1, 2]])
@pytest.mark.parametrize(
    ("reset", "draw"),
    [
        (lambda env: setattr(env, "die", Die(env.np_random)), lambda env: env.die.rng.integers(2)),
        (lambda env: setattr(env, "roll", env.np_random.integers), lambda env: env.roll(2)),
        (lambda env: setattr(env, "rng", np.random.default_rng(env.given)), lambda env: env.rng.integers(2)),
        (None, lambda env: env.own.integers(2)),
        (None, lambda env: env.action_space.sample()),
        (lambda env: env.action_space.seed(env.given), lambda env: env.action_space.sample()),
    ],
)
def test_a_generator_is_scripted_wherever_it_is_kept(hosted, reset, draw, seeds):
    env = Sketch(lambda env, action: (0, draw(env), True, False), reset)
    env.own = np.random.default_rng(7)
    assert hosted(env, seeds=seeds, horizon=1)[2] == 0.5


@pytest.mark.parametrize("seeds", [None, [4, 5]])
@pytest.mark.parametrize(
    ("reset", "draw"),
    [
        (lambda env: setattr(env, "rng", np.random.default_rng(5)), lambda env: env.rng.integers(100)),
        (lambda env: env.die.seed(5), lambda env: env.die.sample()),
    ],
)
def test_a_generator_that_each_reset_seeds_alike_is_not_random(hosted, reset, draw, seeds):
    env = Sketch(lambda env, action: (0, draw(env), True, False), reset, die=spaces.Discrete(100))
    assert hosted(env, seeds=seeds)[2] == np.random.default_rng(5).integers(100)


@pytest.mark.parametrize("draw", [lambda env: env.np_random.random(), lambda env: np.random.rand()])
def test_seeds_choose_the_levels(hosted, draw):
    def reset(env):
        np.random.seed(env.given)
        env.prize = draw(env)

    env, prizes = Sketch(lambda env, action: (0, env.prize, True, False), reset), []
    for seed in (3, 4, 4):
        env.reset(seed=seed)
        prizes.append(env.prize)
    assert hosted(env, seeds=np.array([3, 4, 4]), horizon=1)[2] == np.mean(prizes)


def test_a_key_leaves_out_what_does_not_matter(hosted):
    class Logged(Corridor):
        def reset(self, **options):
            self.log = []
            return super().reset(**options)

        def step(self, action):
            self.log.append(action)
            return super().step(action)

    env = wrappers.TimeLimit(Logged(), 4)
    assert hosted(env, state=lambda env: np.array([env.position])) == ("mdp", 4, REACHES_THE_END)


def test_several_actions_at_once(hosted, lab, name):
    env = Sketch(lambda env, action: (0, action @ [1, -10], True, False))
    env.action_space = spaces.MultiDiscrete([3, 2], start=[1, 1])
    assert hosted(env)[2] == -7
    remote = lab.make(name)
    remote.reset()
    assert remote.step(np.array([2, 2]))[1] == -18


class Masked(Corridor):
    strict = False

    def action_masks(self):
        return [self.position > 0, True]

    def step(self, action):
        assert self.action_masks()[action] or not self.strict
        return super().step(action)


@pytest.mark.parametrize("strict", [False, True])
def test_a_mask_is_advice_unless_the_action_raises(hosted, lab, name, strict):
    env = Masked(limit=4)
    env.strict = strict
    assert hosted(env) == ("mdp", 4, REACHES_THE_END)
    remote = lab.make(name)
    assert remote.reset()[1]["action_mask"].tolist() == [0, 1]
    if strict:
        with pytest.raises(gymnasium.error.InvalidAction):
            remote.step(0)
    else:
        assert remote.step(0)[0] == 0


def test_only_a_masked_action_of_an_mdp_may_raise():
    env = Masked(length=4, limit=4)
    env.strict = True
    with pytest.raises(ValueError, match="no action can be withheld"):
        model_of(wrappers.TransformObservation(env, lambda position: min(position, 1), None))
    wrapped = Doubled(env)
    wrapped.action_masks = lambda: [True, True]
    with pytest.raises(ValueError, match=r"step\(0\) raised AssertionError"):
        model_of(wrapped)


def test_the_model_does_not_depend_on_the_workers(monkeypatch):
    class Local(Tiger):
        pass

    env, key = Local(limit=6), lambda env: (env.side, env.steps)
    model = model_of(env, state=key)
    monkeypatch.setattr(hosting, "cores", lambda: 1)
    assert model_of(env, state=key) == model
    monkeypatch.setattr(hosting, "cores", lambda: 2)
    monkeypatch.setattr(multiprocessing, "get_all_start_methods", lambda: ["spawn"])  # as on Windows
    assert model_of(copy.deepcopy(env), state=key) == model


class Lake(FrozenLakeEnv):
    prize = 1

    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, self.prize * reward, *rest


def test_a_table_is_used_only_where_it_is_the_environment(hosted):
    env = wrappers.TimeLimit(Lake(), 100)
    assert model_of(env)["transitions"][14][2] == env.unwrapped.P[14][2]
    env.unwrapped.prize = 3
    assert hosted(env) == ("mdp", 100, 3 * 0.7441902878)
    assert hosted(Doubled(gymnasium.make("FrozenLake-v1"))) == ("mdp", 100, 2 * 0.7441902878)


def test_a_table_needs_no_step(hosted):
    class Table(gymnasium.Env):
        observation_space = action_space = spaces.Discrete(1)
        P = ({0: [(1, 0, 5, True)]},)

    assert hosted(Table(), start=0) == ("mdp", None, 5)
    with pytest.raises(ValueError, match="give start="):
        hosted(Table())


def test_repeat_first(hosted):
    assert hosted(RepeatFirstEasy(), seeds=range(5)) == ("pomdp", None, 1)


def test_pandas_tables_may_be_read_and_changed(hosted):
    def trade(env, action):
        env.day += 1
        env.held["shares"] += int(action)
        rise = env.prices.loc[env.prices.index[env.day], "price"] - env.prices.price.iloc[env.day - 1]
        return 0, env.held["shares"] * rise, env.day == 3, False

    prices = pd.DataFrame({"price": [4, 1, 2, 5]}, pd.date_range("2020-01-01", periods=4))
    env = Sketch(trade, lambda env: vars(env).update(held=pd.Series({"shares": 0})), day=0, prices=prices)
    assert hosted(env)[2] == -3 + 2 * 1 + 3 * 3  # it buys on every day
