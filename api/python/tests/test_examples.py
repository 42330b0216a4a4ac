"""The examples and the package, as a user runs them from outside the checkout."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path):
    def output_of(*command, **variables):
        environment = {**os.environ, **variables}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    return output_of


@pytest.mark.parametrize("env", ["frozen-lake", "cliff-walking"])
def test_q_learning_comes_near_zero_regret(run, env):
    _, first, *_, last, greedy = run(sys.executable, PACKAGE / "examples/q_learning.py", env).splitlines()
    assert float(first.split()[-1]) > 0.2
    assert float(last.split()[-1]) < 0.02
    assert float(greedy.split()[-1]) < 0.01


def test_the_curl_script(run):
    (episode,) = csv.DictReader(run("sh", PACKAGE / "examples/tiger.sh").splitlines()[-2:])
    assert (episode["length"], episode["ending"], episode["return"]) == ("12", "truncated", "21")


def test_ppo(run):
    pytest.importorskip("stable_baselines3", reason="needs the extra sb3")
    assert "regret" in run(sys.executable, PACKAGE / "examples/ppo.py", "--steps", "1")


def test_the_manual(run):
    examples = re.findall(
        r"^```python\n(.*?)^```", (PACKAGE.parents[1] / "docs/python.md").read_text(), re.M | re.S
    )
    printed = run(
        sys.executable, "-c", "\n".join(code for code in examples if "stable_baselines3" not in code)
    )
    assert "0.744190" in printed


def test_a_wheel_is_whole(run, tmp_path):
    pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", PACKAGE)
    run(*pip, "install", "--no-deps", "--target", "site", *tmp_path.glob("beliefgym-*.whl"))
    script = "import gymnasium, sys; print(gymnasium.make('beliefgym:beliefgym/tiger-v0').reset(), sys.modules['beliefgym'])"
    assert re.match(r"\(2, \{\}\) .*site.beliefgym", run(sys.executable, "-c", script, PYTHONPATH="site"))
    assert (tmp_path / "site/beliefgym/py.typed").exists()
