"""The same seed and actions give what the real Gymnasium gives."""

import gymnasium
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from playing import assert_same, play, play_vector

import beliefgym

TOY_TEXT = [
    ("frozen-lake", "FrozenLake-v1", {}),
    ("frozen-lake", "FrozenLake8x8-v1", {"map_name": "8x8"}),
    (
        "frozen-lake",
        "FrozenLake-v1",
        {"desc": ["SFS", "FHF", "FFG"], "success_rate": 0.7, "reward_schedule": (5, -1, -0.1)},
    ),
    ("frozen-lake", "FrozenLake-v1", {"desc": gymnasium.make("FrozenLake-v1").unwrapped.desc.T}),
    ("cliff-walking", "CliffWalking-v1", {}),
    ("cliff-walking", "CliffWalking-v1", {"is_slippery": True, "max_episode_steps": 30}),
    ("taxi", "Taxi-v4", {}),
    ("taxi", "Taxi-v4", {"is_rainy": True}),
]


class WithoutProb(gymnasium.Wrapper):
    """Leaves out the one thing that a server does not send, and makes every reward a float."""

    def reset(self, **arguments):
        observation, info = self.env.reset(**arguments)
        del info["prob"]
        return int(observation), info

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        del info["prob"]
        return int(observation), float(reward), bool(terminated), truncated, info


@pytest.mark.parametrize("seed", [0, 2**64 - 1])
@pytest.mark.parametrize(("env", "twin", "options"), TOY_TEXT)
def test_alone(env, twin, options, seed):
    ours, theirs = beliefgym.make(env, **options), WithoutProb(gymnasium.make(twin, **options))
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_same(play(ours, 450, seed), play(theirs, 450, seed))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("env", "twin", "options"), TOY_TEXT)
def test_in_a_vector(env, twin, options, mode):
    ours = beliefgym.make_vec(env, 5, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: WithoutProb(gymnasium.make(twin, **options))] * 5, autoreset_mode=mode)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    for steps, seed in [(220, 7), (20, [3, None, 0, 2**63, None]), (20, None)]:
        assert_same(play_vector(ours, steps, seed), play_vector(theirs, steps, seed))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("env", "options"),
    [
        ("t-maze", {"length": 1}),
        ("t-maze", {"length": 1, "observe": "belief", "reveal_state": True}),
        ("tiger", {"observe": "state", "end_on_reset": True}),
        ("taxi", {"observe": "belief", "reveal_state": True}),
    ],
)
def test_a_vector_equals_its_single_environments(env, options, mode):
    ours = beliefgym.make_vec(env, 4, autoreset_mode=mode, horizon=6, **options)
    theirs = SyncVectorEnv([lambda: beliefgym.make(env, horizon=6, **options)] * 4, autoreset_mode=mode)
    assert_same(play_vector(ours, 40), play_vector(theirs, 40))


@pytest.mark.parametrize(("env", "twin", "options"), TOY_TEXT)
def test_an_uploaded_table_plays_as_its_source(lab, name, env, twin, options):
    source = gymnasium.make(twin, **options)
    lab.upload(name, source)
    assert_same(play(lab.make(name), 250), play(WithoutProb(source), 250))
    assert lab.solve(name)["lower"] == pytest.approx(lab.solve(env, **options)["lower"], abs=1e-5)
