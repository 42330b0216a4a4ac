import numpy as np
import pytest
from playing import CORRIDOR, RIGHT, Child, assert_same

import beliefgym

sb3 = pytest.importorskip("stable_baselines3", reason="needs the extra sb3")
remote = pytest.importorskip("beliefgym.sb3")


@pytest.mark.parametrize(
    ("env", "options"),
    [("frozen-lake", {}), ("taxi", {"reveal_state": True}), ("t-maze", {"length": 1, "observe": "belief"})],
)
def test_it_equals_a_dummy_vec_env(env, options):
    def play(envs):
        envs.seed(3)
        calls = [envs.reset()]
        for actions in np.random.default_rng(0).integers(4, size=(40, 3)):
            calls += [
                envs.step(actions),
                list(envs.reset_infos),
                envs.env_method("action_masks", indices=[2, 0]),
            ]
        return [*calls, envs.reset()]

    dummy = sb3.common.vec_env.DummyVecEnv([lambda: beliefgym.make(env, horizon=5, **options)] * 3)
    assert_same(play(remote.RemoteVecEnv(env, 3, horizon=5, **options)), play(dummy))


def test_its_spec_has_the_limit_and_no_secret(start_server):
    url = start_server("--token", "sesame").url
    envs = remote.make_vec_env("frozen-lake", 2, url=url, token="sesame", run="kept", max_episode_steps=7)
    spec = envs.get_attr("spec")[0]
    assert (spec.max_episode_steps, spec.kwargs) == (7, {"env": "frozen-lake", "url": url, "horizon": 7})
    assert spec.make().reset(seed=0)[0] == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_copy_is_a_clone():
    envs = remote.make_vec_env("frozen-lake", 2, **CORRIDOR)
    envs.reset()

    def step():
        return envs.step(np.array([RIGHT, RIGHT]))[0].tolist()

    child = Child(lambda: [step(), step(), envs.close()])
    assert step() == [1, 1]
    assert child.result() == [[1, 1], [2, 2], None]
    assert step() == [2, 2]


def test_its_checker_passes():
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(
        beliefgym.make("tiger", observe="belief")
    )


def test_ppo_logs_its_episodes():
    model = sb3.PPO(
        "MlpPolicy", remote.make_vec_env("tiger", 4, horizon=5, observe="belief"), n_steps=16, seed=0
    )
    assert [episode["l"] for episode in model.learn(64).ep_info_buffer] == [5] * 12


def test_maskable_ppo_takes_only_what_is_offered():
    contrib = pytest.importorskip("sb3_contrib")
    model = contrib.MaskablePPO("MlpPolicy", remote.make_vec_env("four-state", 4), n_steps=16, seed=0)
    assert model.learn(128).num_timesteps == 128  # any other action would have been refused


def test_a_model_is_an_agent(lab):
    model = sb3.PPO("MlpPolicy", remote.make_vec_env("frozen-lake"), seed=0)
    exact = lab.evaluate("frozen-lake", model, window=1)["mean"]
    assert exact == lab.evaluate("frozen-lake", model.predict(np.arange(16), deterministic=True)[0])["mean"]
    lower, upper = lab.evaluate("frozen-lake", model, episodes=200)["ci95"]
    assert lower <= exact <= upper


def test_a_model_that_was_trained_on_beliefs_must_say_so(lab):
    model = sb3.PPO("MlpPolicy", remote.make_vec_env("tiger", observe="belief"), seed=0)
    with pytest.raises(ValueError, match="observe='belief'"):
        lab.compare("tiger", [model], horizon=2, episodes=2)  # two observations have the shape of one belief
    assert lab.evaluate("tiger", beliefgym.Agent(model, "belief"), horizon=2, episodes=2)["episodes"] == 2
