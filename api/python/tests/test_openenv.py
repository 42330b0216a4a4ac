"""OpenEnv's own client and validator, against our server."""

import json
import urllib.request

import gymnasium
import jsonschema
import pytest
from openenv.cli._validation import validate_running_environment
from openenv.core import GenericEnvClient


def connect(url, env):
    return GenericEnvClient(f"{url}/openenv/{env}").sync()


def test_whole_episodes_equal_gymnasiums(server):
    theirs = gymnasium.make("FrozenLake-v1", max_episode_steps=8)
    theirs.action_space.seed(0)
    endings = set()
    with connect(server.url, "frozen-lake") as ours:
        for seed in (0, None, None, 2**63 + 1, None, None, None, None):
            result = ours.reset(seed=seed, horizon=8)
            assert result.observation["observation"] == theirs.reset(seed=seed)[0]
            while not result.done:
                action = int(theirs.action_space.sample())
                result = ours.step({"action": action})
                seen = result.observation
                flags = seen["terminated"], seen["truncated"]
                assert (seen["observation"], result.reward, *flags) == theirs.step(action)[:4]
            endings.add(flags)
    assert endings >= {(True, False), (False, True)}


def test_a_recorded_episode_by_names(server, lab, name):
    with connect(server.url, "tiger") as env:
        env.reset(episode_id="first", run=name, end_on_reset=True, params={"accuracy": 1})
        heard = env.step({"action": "listen"}).observation["name"]
        with pytest.raises(RuntimeError, match=r"open-left.*VALIDATION_ERROR"):
            env.step({"action": "open-lef"})
        assert env.step({"action": "open-right" if heard == "hear-left" else "open-left"}).done
        assert env.state() == {"episode_id": "first", "step_count": 2}
    assert lab.episodes(name)[0]["regret"] == pytest.approx(0, abs=1e-5)


def test_a_token_as_the_password(start_server):
    url = start_server("--token", "secret").url
    with pytest.raises(ConnectionError, match="401"), connect(url, "tiger"):
        pass
    with connect(url.replace("://", "://me:secret@"), "tiger") as env:
        assert env.reset().observation["name"] == "start"


def test_the_validator_passes(server):
    report = validate_running_environment(f"{server.url}/openenv/tiger", timeout_s=60)
    assert report["passed"], report


@pytest.mark.parametrize("observe", ["observation", "belief", "state"])
def test_messages_match_the_schemas(server, observe):
    with urllib.request.urlopen(f"{server.url}/openenv/t-maze/schema") as reply:
        schemas = json.load(reply)
    with connect(server.url, "t-maze") as env:
        env.reset(observe=observe, start_at=["r1c0-goal-south"])
        jsonschema.validate(action := {"action": "east"}, schemas["action"])
        jsonschema.validate(env.step(action).observation, schemas["observation"])
        jsonschema.validate(env.state(), schemas["state"])
