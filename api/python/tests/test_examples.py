"""The examples, as a user runs them from outside the checkout."""

import csv
import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]
DOCS = PACKAGE.parents[1] / "docs"


def blocks_in(language, page):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)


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
    examples = blocks_in("python", "python.md")
    printed = run(
        sys.executable, "-c", "\n".join(code for code in examples if "stable_baselines3" not in code)
    )
    assert "0.744190" in printed


def test_the_readmes_python_prints_what_it_says(run):
    (code,) = blocks_in("python", "../README.md")
    printed = run(sys.executable, "-c", code, PYGAME_HIDE_SUPPORT_PROMPT="1").split()
    said = re.findall(r"# (?:about )?([\d.]+)$", code, re.M)
    assert list(map(float, printed)) == pytest.approx(list(map(float, said)), abs=0.01)


SESSIONS = blocks_in("console", "../README.md") + blocks_in("console", "tutorial.md")


@pytest.mark.parametrize("session", SESSIONS, ids=lambda text: text.split("\n")[0])
def test_the_first_commands_print_what_is_shown(run, binary, tmp_path, session):
    (tmp_path / "beliefgym").symlink_to(Path(binary).resolve())
    command, shown = session.removeprefix("$ ").split("\n", 1)
    printed = run("sh", "-c", command, PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert doctest.OutputChecker().check_output(shown.replace("…", "..."), printed, doctest.ELLIPSIS), printed


def test_the_tutorials_python_prints_what_it_shows(run):
    printed = run(sys.executable, "-c", "\n".join(blocks_in("python", "tutorial.md")))
    assert printed == "".join(blocks_in("text", "tutorial.md"))
    assert "regret  0.00" in printed


def test_the_guide_to_hosting_prints_what_it_shows(run, tmp_path):
    page = "bring-your-own-environment.md"
    printed = run(sys.executable, "-c", "\n".join(blocks_in("python", page)), PYGAME_HIDE_SUPPORT_PROMPT="1")
    assert printed == "".join(blocks_in("text", page))
    assert "memoryless" in (tmp_path / "memory.svg").read_text(encoding="utf-8")


def test_the_guide_to_your_own_agent_prints_what_it_shows(run):
    printed = run(sys.executable, "-c", "\n".join(blocks_in("python", "your-agent.md")))
    assert printed == "".join(blocks_in("text", "your-agent.md"))


def test_the_tutorials_arithmetic_gives_the_figures_that_it_shows():
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    sums = re.findall(r"^    \w.*: .* = (.*) = (\S+)$", page, re.M)
    printed = "".join(blocks_in("console", "tutorial.md"))
    assert len(sums) == 10
    for formula, figure in sums:
        value = eval(re.sub(r"√(\d+)", r"\1 ** 0.5", formula.replace("\N{MULTIPLICATION SIGN}", "*")))
        assert round(value, len(figure.partition(".")[2])) == float(figure)
        assert figure in printed
