import io
import tempfile
from fractions import Fraction

import gymnasium
import numpy as np
import pandas as pd
import pytest
from playing import CORRIDOR, LEFT, RIGHT, play_episode

import beliefgym

TIGER_VALUE = 19.37137  # the infinite-horizon optimum at discount 0.95
TIGER = {
    "transitions": np.stack([np.eye(2), np.full((2, 2), 0.5), np.full((2, 2), 0.5)], axis=1),
    "rewards": np.array([[-1, -100, 10], [-1, 10, -100]]),
    "observations": np.array([[[0.85, 0.15], [0.15, 0.85]], np.full((2, 2), 0.5), np.full((2, 2), 0.5)]),
}


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_arrays_solve_as_numpy_solves_them(lab, name, axes):
    random = np.random.default_rng(axes)
    transitions = random.dirichlet(np.ones(5), (5, 3))
    rewards = random.normal(size=(5, 3, 5)[:axes])
    lab.upload_arrays(name, transitions, rewards, discount=0.9)
    values, expected = (
        np.zeros(5),
        (transitions * rewards.reshape(rewards.shape + (1,) * (3 - axes))).sum(axis=2),
    )
    for _ in range(300):
        q = expected + 0.9 * transitions @ values
        values = q.max(axis=1)
    assert np.array(lab.solve(name)["Q"]) == pytest.approx(q, abs=1e-5)
    assert lab.evaluate(name, q.argmax(axis=1))["mean"] == pytest.approx(values.mean(), abs=1e-5)


def test_a_pomdp_from_arrays(lab, name):
    single = {key: array.astype(np.float32) for key, array in TIGER.items()}
    described = lab.upload_arrays(name, **single, discount=0.95, actions=["listen", "left", "right"])
    assert (described["kind"], described["action_names"][0]) == ("pomdp", "listen")
    assert lab.solve(name, precision=1e-4)["lower"] == pytest.approx(TIGER_VALUE, abs=1e-3)


def test_a_table_may_have_numpy_keys(lab):
    table = {np.int64(state): np.int64(1) for state in range(16)}
    assert lab.evaluate("frozen-lake", {"states": table}) == lab.evaluate("frozen-lake", [1] * 16)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_may_be_open_and_marked(lab, name, encoding):
    assert lab.upload(name, io.BytesIO(lab.export("tiger").encode(encoding)))["states"] == 2
    listening = io.BytesIO('{"observations": {"*": "listen"}}'.encode(encoding))
    assert lab.evaluate(name, listening)["mean"] == pytest.approx(-20)


def test_agents_may_be_written_as_on_the_command_line(lab):
    (result,) = lab.compare("tiger", "belief,mls", episodes=5)["results"]
    assert [agent["agent"] for agent in result["agents"]] == ["belief", "mls"]


def test_a_row_of_zeros_is_not_offered(lab, name):
    lab.upload_arrays(name, [[[0, 1], [0, 0]], [[1, 0], [0, 1]]], [1, 2], start=[1, 0], horizon=3, discount=1)
    assert lab.make(name).reset()[1]["action_mask"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"transitions": TIGER["transitions"].transpose(1, 0, 2)},
            r"\(states, actions, states\), found \(3, 2, 2\)",
        ),
        ({"observations": TIGER["observations"].transpose(1, 0, 2)}, r"here \(3, 2, …\)"),
        ({"rewards": TIGER["rewards"].T}, r"\(2, 3\) or .* found \(3, 2\)"),
        ({"rewards": [0, np.nan]}, r"nan at \(1,\)"),
        ({"transitions": TIGER["transitions"] * 0.9}, "sum to 0.9"),
    ],
)
def test_wrong_arrays(lab, change, words):
    with pytest.raises(ValueError, match=words):
        lab.upload_arrays("wrong", **{**TIGER, **change})


def test_deciding_after_a_history(lab):
    heard = [("listen", "hear-left")] * 2
    sure = 0.85**2 / (0.85**2 + 0.15**2)
    expected = lab.decide("tiger", [sure, 1 - sure], steps=2, horizon=3)
    route = {"steps": [{"action": action, "observation": seen} for action, seen in heard]}
    for history in (heard, iter(heard), np.zeros((2, 2), int), route, route["steps"]):
        decided = lab.decide("tiger", history=history, horizon=3)
        assert decided["remaining"] == 1
        assert decided["value"] == pytest.approx(10 * sure - 100 * (1 - sure))
        assert [agent["action"] for agent in decided["agents"]] == [a["action"] for a in expected["agents"]]
    assert lab.decide("tiger", history=[], horizon=3)["remaining"] == 3
    with pytest.raises(ValueError, match="not both"):
        lab.decide("tiger", [0.5, 0.5], history=heard)


def test_a_history_may_begin_with_what_reset_showed(lab):
    problem = {"start_at": [0, 2], "horizon": 1, **CORRIDOR}
    assert [lab.decide("frozen-lake", first_observation=seen, **problem)["value"] for seen in (0, 2)] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    "call",
    [
        beliefgym.make,
        beliefgym.make_vec,
        lambda env, **options: gymnasium.make(beliefgym.register(env), **options),
        *("describe", "export", "solve", "baseline", "belief", "decide", "submit"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*Overriding")
def test_an_unknown_option_is_called_one(lab, name, call):
    call = getattr(lab, call) if isinstance(call, str) else call
    lab.upload(name, lab.export("tiger"))
    for env in ("tiger", name):
        with pytest.raises(
            beliefgym.InvalidRequest, match=r'no option "horizn" .did you mean "horizon"'
        ) as raised:
            call(env, horizn=5)
        assert ("accuracy" in str(raised.value)) == (env == "tiger")
    with pytest.raises(ValueError, match=r'no option "acuracy" .did you mean "accuracy"'):
        call("tiger", acuracy=0.9)
    with pytest.raises(ValueError, match='no parameter "horizon"'):
        call("tiger", params={"horizon": 5})
    with pytest.raises(ValueError, match='parameter "accuracy"'):
        call("tiger", accuracy="high")


def test_files(lab, name, tmp_path):
    path = tmp_path / "tiger é.pomdp"
    path.write_text(lab.export("tiger", "pomdp", accuracy=1, discount=0.5), encoding="utf-8-sig")
    assert lab.upload(name, str(path))["discount"] == 0.5
    assert lab.belief(name, [("listen", 1)])["beliefs"] == [[0, 1]]
    cued = lab.belief("t-maze", [("east", "corridor")], first_observation="cue-south", marginals=True)
    assert cued["marginals"][0]["goal"] == {"north": 0, "south": 1}
    lab.delete_env(name)
    with pytest.raises(beliefgym.NotFound):
        lab.describe(name)
    with pytest.raises(beliefgym.InvalidRequest, match="line 2") as raised:
        lab.upload(name, b"states: 2\ndiscount: high\n")
    assert raised.value.line == 2


def test_a_problem_in_a_query(lab):
    described = lab.describe("frozen-lake", desc=["SFG"], horizon="none", start=np.array([0, 1, 0]))
    assert (described["horizon"], described["start"]) == (None, [0, 1, 0])
    assert lab.describe("tiger", end_on_reset=True)["terminates"]


def test_evaluating_policies(lab, tmp_path):
    uniform = lab.evaluate("frozen-lake", np.full((16, 4), 0.25))
    assert (uniform["method"], uniform["mean"]) == ("exact", pytest.approx(0.0139398, abs=1e-7))
    path = tmp_path / "listen.json"
    path.write_text('{"observations": {"*": "listen"}}', encoding="utf-8-sig")
    assert lab.evaluate("tiger", path)["mean"] == pytest.approx(-20)


def test_compare(lab):
    result = lab.compare(
        "look-before-you-leap", ["belief", "mls"], episodes=200, sweep={"price": np.array([0, 1])}
    )
    table = pd.DataFrame(beliefgym.agent_records(result)).set_index(["price", "agent"])
    assert table["regret_upper"][0, "belief"] == pytest.approx(0, abs=1e-4)
    assert table["mean"][0, "belief"] - table["mean"][1, "belief"] == pytest.approx(1, abs=1e-4)
    assert table["regret_lower"][0, "mls"] > 40

    experiment = lab.experiment(result["id"])
    assert "mls" in experiment.report("md").decode()
    assert experiment.report("png", plot="regret").startswith(b"\x89PNG")
    assert len(pd.read_csv(io.BytesIO(experiment.episodes_csv()))) == 2 * 2 * 200
    value = lab.evaluate("look-before-you-leap", experiment.policy(0))["mean"]
    assert value == pytest.approx(table["mean"][0, "belief"], abs=1e-3)


def test_follow_cancel_and_delete(lab):
    experiment = lab.submit(
        "tiger", {"name": "pomcp", "simulations": 1000}, episodes=100_000, horizon=50, name="long"
    )
    assert (lab.experiments()[0]["id"], experiment.get()["name"]) == (experiment.id, "long")
    for event in experiment.follow():
        if event["status"] in ("queued", "running"):
            experiment.cancel()
    assert event["status"] == "cancelled"
    with pytest.raises(beliefgym.ExperimentFailed, match="cancelled"):
        experiment.wait()
    experiment.delete()
    with pytest.raises(beliefgym.NotFound):
        experiment.wait()


def test_deleting_ends_the_following(lab):
    experiment = lab.submit("tiger", "pomcp", episodes=100_000, horizon=50)
    events = experiment.follow()
    next(events)
    experiment.delete()
    with pytest.raises(beliefgym.NotFound):
        list(events)


def test_following_outlasts_a_dropped_stream(proxy):
    experiment = beliefgym.Client(proxy.url).submit("four-state", "belief", episodes=10)
    proxy.faults = ["lose-reply", "cut-body", "bad-gateway"]
    assert experiment.wait()["status"] == "done"


def test_an_experiment_is_checked_before_it_is_queued(lab):
    with pytest.raises(ValueError, match="qmdp"):
        lab.submit("tiger", ["qmpd"])


def test_runs_are_records_for_pandas(lab):
    name = "läuft: 100% #1?"
    with lab.make("frozen-lake", run=name, horizon=4, **CORRIDOR) as env:
        play_episode(env, lambda *_: RIGHT)
        play_episode(env, lambda *_: LEFT)
        env.reset(), env.step(RIGHT)
    episodes = pd.DataFrame(lab.episodes(name))
    assert episodes[["ending", "length", "return", "regret"]].values.tolist() == [
        ["terminated", 3, 1, 0],
        ["truncated", 4, 0, 1],
        ["abandoned", 1, 0, 0],
    ]
    assert pd.DataFrame(lab.curve(name))["steps"].tolist() == [3, 7, 8]
    assert pd.DataFrame(lab.runs()).set_index("name")["episodes"][name] == 3
    assert pd.read_csv(io.BytesIO(lab.run_report(name, "csv")))["length"].tolist() == [3, 4, 1]
    lab.delete_run(name)
    with pytest.raises(beliefgym.NotFound):
        lab.run(name)


def test_a_runs_baseline_is_tightened(lab, name):
    lab.make("tiger", horizon=2, discount=1, run=name).close()
    assert lab.tighten_run(name, "1s")["baseline"]["optimal"]["upper"] == pytest.approx(-2)


def test_an_outside_agent_joins_a_comparison(lab, name):
    policy = lab.solve("frozen-lake", horizon="none", discount=0.9)["policy"]
    with lab.make("frozen-lake", horizon="none", discount=0.9, run=name, experiment_seed=5) as env:
        for _ in range(20):
            play_episode(env, lambda state, _: policy[state])
    result = lab.compare("frozen-lake", ["belief", f"run:{name}"], horizon="none", discount=0.9, seed=5)
    assert result["results"][0]["episodes"] == 20
    assert result["results"][0]["pairs"][0]["plain_difference"] == pytest.approx(0, abs=1e-12)


def test_limited_memory(lab):
    listening, optimum = -2.8525, 2.3098
    window = lab.solve("tiger", horizon=3, window=2, include_policy=True)
    assert window["limit"] == {"window": 2}
    assert lab.evaluate("tiger", window["policy_file"], horizon=3)["mean"] == pytest.approx(optimum)
    one_node = lab.solve("tiger", horizon=3, nodes=1, deterministic=True, accuracy=0.8)
    assert one_node["upper"] == pytest.approx(listening)
    assert lab.baseline("tiger", horizon=3)["memoryless"]["lower"] == pytest.approx(listening)


def test_explain_shows_a_solved_or_a_given_policy(lab):
    assert lab.explain("tiger")["course"]["runs"][0]["actions"] == ["listen", "listen", "open-right"]
    tree = lab.explain("tiger", np.array([0, 0, 0]), accuracy=0.7, depth=2)
    assert tree["nodes"][1]["belief"]["state"]["tiger-left"] == pytest.approx(0.7)


def test_trajectories_give_the_figures_about_the_goal(lab):
    experiment = lab.submit("frozen-lake", "belief", episodes=51, goal_reward=1)
    (record,) = beliefgym.agent_records(experiment.wait())
    episodes = pd.read_csv(io.BytesIO(experiment.trajectories_csv())).groupby("episode")
    steps = episodes.size().where(episodes.reward.sum() == 1, np.inf)
    assert record["goal_reached"] == pytest.approx((steps < np.inf).mean())
    assert record["goal_median_steps"] == steps.median()


@pytest.mark.parametrize(
    "options",
    [{"start_at": range(2)}, {"start_at": {0, 1}}, {"start": pd.Series([Fraction(1, 2)] * 2 + [0] * 14)}],
)
def test_a_query_takes_the_values_that_a_body_does(lab, options):
    assert lab.arrays("frozen-lake", **options)["start"][:3].tolist() == [0.5, 0.5, 0]
    assert lab.belief("frozen-lake", **options)["start"][:3] == [0.5, 0.5, 0]


def test_a_temporary_file_is_an_open_file(lab, name):
    with tempfile.NamedTemporaryFile("w+") as file:
        file.write(lab.export("tiger"))
        file.seek(0)
        assert lab.upload(name, file)["states"] == 2
