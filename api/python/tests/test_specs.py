"""What Gymnasium's specs show and hide. `make test` also runs these on the oldest Gymnasium."""

import copy
import pickle
import traceback
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from playing import CORRIDOR, LEFT, RIGHT, play_episode
from servers import Server

import beliefgym

pytestmark = pytest.mark.filterwarnings("ignore:.*fork", "ignore:.*Overriding")

TOKEN = "sesame/1"
LAKE = "beliefgym/frozen-lake-v0"


def registered(**options):
    beliefgym.register("frozen-lake", **options)
    assert "sesame" not in repr(gymnasium.spec(LAKE))
    return gymnasium.make(LAKE)


def from_client(url=None, token=None, **options):
    return beliefgym.Client(url, token=token).make("frozen-lake", **options)


MAKERS = {
    "make": lambda **options: beliefgym.make("frozen-lake", **options),
    "make_vec": lambda **options: beliefgym.make_vec("frozen-lake", 2, **options),
    "client": from_client,
    "registered": registered,
    "gymnasium.make": lambda **options: gymnasium.make(LAKE, **options),
    "gymnasium.make_vec": lambda **options: gymnasium.make_vec(LAKE, 2, **options),
    "sync": lambda **options: gymnasium.make_vec(LAKE, 2, "sync", **options),
    "async": lambda **options: gymnasium.make_vec(LAKE, 2, "async", **options),
}


@pytest.fixture(params=MAKERS)
def make(request):
    yield MAKERS[request.param]
    beliefgym.register("frozen-lake")


@pytest.fixture(scope="module")
def guarded(binary, tmp_path_factory):
    own = Server(binary, tmp_path_factory.mktemp("server"), "--token", TOKEN)
    yield own.url
    own.kill()


def with_password(url):
    return url.replace("//", "//me:sesame%2F1@")


def is_vector(env):
    return isinstance(env, gymnasium.vector.VectorEnv)


def remake(env, spec=None, **options):
    return (gymnasium.make_vec if is_vector(env) else gymnasium.make)(spec or env.spec, **options)


def length(env, action=LEFT):
    """The steps of one episode in each environment, which is then closed."""
    env.reset(seed=0)
    for steps in range(1, 1000):
        _, _, terminated, truncated, _ = env.step([action] * env.num_envs if is_vector(env) else action)
        if np.all(terminated | truncated):
            env.close()
            return steps
    env.close()
    return None


@pytest.mark.parametrize("place", ["argument", "url", "BELIEFGYM_TOKEN", "BELIEFGYM_URL"])
def test_a_spec_holds_no_token_and_no_run(guarded, make, place, name, monkeypatch):
    options = {
        "argument": {"url": guarded, "token": TOKEN},
        "url": {"url": with_password(guarded)},
        "BELIEFGYM_TOKEN": {"url": guarded},
        "BELIEFGYM_URL": {},
    }[place]
    if place.startswith("BELIEFGYM"):
        monkeypatch.setenv(place, TOKEN if place == "BELIEFGYM_TOKEN" else with_password(guarded))
    env = make(run=name, **options, **CORRIDOR)
    for spec in (env.spec, env.unwrapped.spec, *(each.spec for each in getattr(env, "envs", ()))):
        assert "sesame" not in f"{env} {env!r} {spec} {spec.to_json()} {pickle.dumps(spec)}"
        assert "run" not in spec.kwargs

    assert length(remake(env, EnvSpec.from_json(env.spec.to_json())), RIGHT) == 3
    assert length(env, RIGHT) == 3
    assert len(beliefgym.Client(guarded, token=TOKEN).episodes(name)) == getattr(env, "num_envs", 1)


def test_spawned_workers_get_the_token_the_run_and_the_limit(guarded, name):
    options = {"url": with_password(guarded), "run": name, "max_episode_steps": 105, **CORRIDOR}
    envs = gymnasium.make_vec(f"beliefgym:{LAKE}", 1, "async", {"context": "spawn"}, **options)
    assert length(envs) == 105
    assert [episode["length"] for episode in beliefgym.Client(guarded, token=TOKEN).episodes(name)] == [105]


def test_copies_play_on_and_show_no_token(guarded):
    env = gymnasium.make(LAKE, url=guarded, token=TOKEN, **CORRIDOR)
    env.reset()
    for copied in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env.unwrapped.clone()):
        assert "sesame" not in f"{copied.spec} {vars(copied.unwrapped)}"
        assert copied.step(RIGHT)[0] == 1
    check_env(beliefgym.make("tiger", guarded, token=TOKEN, render_mode="ansi"))  # it remakes from the spec


def test_a_password_from_the_environment_stays_out_of_pickles(guarded, monkeypatch):
    monkeypatch.setenv("BELIEFGYM_URL", with_password(guarded))
    lab = beliefgym.Client()
    saved = pickle.dumps((lab, lab.make("tiger"), beliefgym.make("tiger")))
    assert b"sesame" not in saved
    assert pickle.loads(saved)[2].reset() == (2, {})


def test_a_token_goes_only_where_it_was_meant_to(guarded, start_server, monkeypatch):
    other = start_server("--token", TOKEN).url
    spec = gymnasium.make(LAKE, url=guarded, token=TOKEN).spec
    for call in (lambda: gymnasium.make(spec, url=other), lambda: gymnasium.make(LAKE, url=guarded)):
        with pytest.raises(beliefgym.ServerError, match="BELIEFGYM_TOKEN"):
            call()
    monkeypatch.setenv("BELIEFGYM_URL", with_password(guarded))
    with pytest.raises(beliefgym.ServerError, match="BELIEFGYM_TOKEN"):
        beliefgym.make("tiger", other)


@pytest.mark.parametrize("mistake", [{"start": object()}, {"horizn": 1}, {"render_mode": "human"}])
@pytest.mark.filterwarnings("ignore:.*render")
def test_an_error_shows_no_token(guarded, make, mistake):
    for options in ({"url": guarded, "token": TOKEN}, {"url": with_password(guarded)}):
        with pytest.raises((TypeError, ValueError)) as raised:
            make(**options, **mistake)
        assert "sesame" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    "url",
    [
        *(f"http://me:{password}@127.0.0.1:1" for password in ("sesame/1", "/sesame", "1#sesame", "sesame?")),
        "http://me:[sesame]@127.0.0.1:[1",
        "ftp://me:sesame@127.0.0.1:1",
        "http://127.0.0.1:1?token=sesame",
    ],
)
def test_a_malformed_url_is_not_quoted(url):
    with pytest.raises(ValueError, match="URL") as raised:
        beliefgym.Client(url)
    assert "sesame" not in "".join(traceback.format_exception(raised.value))


def test_minari_stores_no_token(guarded, name, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari", reason="needs minari[create,hdf5]")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gymnasium.make(LAKE, 7, url=guarded, token=TOKEN, run=name, **CORRIDOR))
    play_episode(env, lambda *_: RIGHT)
    with pytest.warns(UserWarning):  # of the missing author and the like
        env.create_dataset("lake-v0")
    assert not any(b"sesame" in file.read_bytes() for file in tmp_path.rglob("*.*"))
    assert length(minari.load_dataset("lake-v0").recover_environment()) == 7
    assert len(beliefgym.Client(guarded, token=TOKEN).episodes(name)) == 1


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({}, 100),
        ({"max_episode_steps": 130}, 130),
        ({"max_episode_steps": 2}, 2),
        ({"horizon": 4}, 4),
        ({"horizon": 4, "max_episode_steps": 4}, 4),
        ({"max_episode_steps": -1}, None),
        ({"horizon": "none"}, None),
    ],
)
def test_the_time_limit_is_the_horizon(lab, name, make, options, limit):
    env = make(run=name, **options, **CORRIDOR)
    assert env.spec.max_episode_steps == env.unwrapped.spec.max_episode_steps == limit
    assert length(remake(env)) == length(env) == limit
    assert lab.run(name)["baseline"]["optimal"]["upper"] == pytest.approx(0 if limit == 2 else 1)
    assert lab.episodes(name)[0]["ending"] == ("truncated" if limit else "abandoned")


@pytest.mark.parametrize("options", [{}, {"horizon": 4}, {"horizon": "none"}, {"max_episode_steps": -1}])
def test_a_specs_limit_can_be_replaced(make, options):
    env = make(**options, **CORRIDOR)
    remade = remake(env, max_episode_steps=110)
    assert length(remake(remade)) == length(remade) == 110
    env.close()


def test_two_limits_are_refused(make):
    with pytest.raises(ValueError, match="max_episode_steps is 9 and horizon is 5"):
        make(horizon=5, max_episode_steps=9)
    env = make()
    with pytest.raises(ValueError, match="give max_episode_steps alone"):
        remake(env, horizon=500)
    env.close()


class Corridor(beliefgym.RemoteEnv):
    def __init__(self):
        super().__init__("frozen-lake", **CORRIDOR)


@pytest.mark.parametrize("entry_point", [Corridor, partial(beliefgym.make, "frozen-lake", **CORRIDOR)])
def test_a_limit_in_a_users_own_registration(monkeypatch, entry_point):
    spec = EnvSpec("Corridor-v0", entry_point, max_episode_steps=120)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    env = gymnasium.make("Corridor-v0")
    assert env.unwrapped.instance["horizon"] == length(remake(env)) == 120
    assert length(gymnasium.make_vec("Corridor-v0", 2)) == 120
    assert length(gymnasium.make("Corridor-v0", 130)) == 130


def test_an_infinite_horizon_problem_has_no_limit_in_its_spec():
    spec = gymnasium.make("beliefgym/tiger-v0").spec
    assert (spec.max_episode_steps, spec.make().unwrapped.instance["horizon"]) == (None, None)
