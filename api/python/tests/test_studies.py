"""Many seeds of a learner, and their comparison."""

import re
import subprocess
import sys

import pytest
from test_crash import UP, crash, lost
from test_examples import DOCS, blocks_in

import beliefgym


def test_the_runs_of_a_batch_go_on_through_crashes(start_server):
    own = start_server()
    lab = beliefgym.Client(own.url)
    envs = lab.make_vec(
        "cliff-walking", 3, horizon=2, group="g", run_per_env=True, autoreset_mode="same_step"
    )
    envs.reset()
    lab.delete_run(envs.instance["run"] + "-0")
    for _ in range(2):
        for _ in range(3):
            envs.step([UP, UP, 1])
        crash(own)
        with lost():
            envs.step([UP] * 3)
    for _ in range(3):
        envs.step([UP, UP, 1])
    envs.close()
    assert [(run["group"], run["shown"]) for run in lab.runs()] == [("g", ["observation"])] * 2
    compared = lab.compare_runs("g", table=True)
    assert [row["cumulative_regret"] for row in compared["table"]] == [0, 0, 0, 198, 396, 594]
    assert (compared["groups"][0]["runs"], compared["groups"][0]["cumulative_regret"]) == (2, 297)
    lab.delete_group("g")
    assert lab.runs() == []


def test_the_manuals_scorecard(lab, tmp_path):
    code = "\n".join(blocks_in("python", "studies.md"))
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    scores = dict(line.split()[:2] for line in printed.splitlines()[-3:])
    assert [float(scores[name]) for name in ("memory", "exploration", "information")] == pytest.approx(
        [0, 0, 0], abs=0.15
    )
    for suite in scores:
        compared = lab.compare_runs(f"dice on {suite}")
        assert "notes" not in compared
        assert [problem["baseline"]["optimal"]["converged"] for problem in compared["problems"]] == [True] * 3


def test_the_exploration_example(tmp_path):
    command = [sys.executable, DOCS / "examples/exploration.py", "400"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    scores = dict(re.findall(r"^(\S.*?) +30 +(\S+)", printed, re.M))
    assert float(scores["optimism"]) > float(scores["epsilon-greedy"]) > -0.1
    assert "interquartile mean" in (tmp_path / "exploration.svg").read_text(encoding="utf-8")
