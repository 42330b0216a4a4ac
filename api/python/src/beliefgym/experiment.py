"""An experiment that a server has queued."""

from collections.abc import Iterator, Mapping
from typing import Any

from beliefgym.address import segment
from beliefgym.encoding import Json
from beliefgym.errors import ExperimentFailed
from beliefgym.server import Server


class Experiment:
    """A handle on an experiment, which goes on whether or not anyone holds one."""

    def __init__(self, server: Server, id: str) -> None:
        self.id = id
        self._server, self._path = server, f"/v1/experiments/{segment(id)}"

    def __repr__(self) -> str:
        return f"Experiment({self.id!r})"

    def get(self) -> Json:
        """Its `status` and `progress` now, and its `results` once it is done."""
        return self._server.get(self._path)

    def follow(self) -> Iterator[Json]:
        """Yields the experiment at each change, across restarts of the server. The last one is final."""
        for event, experiment in self._server.events(f"{self._path}/events"):
            yield experiment
            if event == "end":
                return

    def wait(self) -> Json:
        """Returns the experiment with its `results`, or raises `ExperimentFailed`."""
        for experiment in self.follow():
            if experiment["status"] == "failed":
                raise ExperimentFailed(f"experiment {self.id} failed: {experiment['error']['message']}")
            if experiment["status"] == "cancelled":
                raise ExperimentFailed(f"experiment {self.id} was cancelled")
        return experiment

    def cancel(self) -> Json:
        return self._server.post(f"{self._path}/cancel", {})

    def delete(self) -> None:
        self._server.delete(self._path)

    def report(self, format: str, plot: str | None = None) -> bytes:
        """A table ("md", "tex", "csv") or a plot ("svg", "png", "pdf"; of "means", "regret" or "time")."""
        return self._server.send("GET", f"{self._path}/report", query={"format": format, "plot": plot})

    def episodes_csv(self) -> bytes:
        """Every episode of every agent, which the server plays again."""
        return self._server.send("GET", f"{self._path}/episodes")

    def trajectories_csv(self) -> bytes:
        """Every step of those episodes, but none of an outside agent."""
        return self._server.send("GET", f"{self._path}/trajectories")

    def policy(self, index: int = 0) -> Json:
        """The policy that `belief` played in one of the `results`, as `Client.evaluate` takes it."""
        return self._server.get(f"{self._path}/policies/{index:d}")


def agent_records(experiment: Mapping[str, Any]) -> list[Json]:
    """A finished experiment as flat records for `pandas.DataFrame`, one for each problem and agent.

    An end of an interval is None if it is infinite or unknown.
    """
    return [
        {
            "env": result["env"],
            **result["case"].get("swept", {}),
            "agent": agent["agent"],
            **{
                name: agent[name]
                for name in ("mean", "method", "plain_mean", "terminated", "cut_off", "mean_steps")
            },
            "ci95_lower": agent["ci95"][0],
            "ci95_upper": agent["ci95"][1],
            **{f"optimal_{end}": result["baseline"][end] for end in ("lower", "upper")},
            **{f"regret_{end}": agent.get("regret", {}).get(end) for end in ("lower", "upper")},
            "episodes": result["episodes"],
            "decision_seconds": agent.get("decision_seconds"),
            **{f"goal_{name}": figure for name, figure in agent.get("goal", {}).items()},
            "title": result.get("title", result["env"]),
        }
        for result in experiment["results"]
        for agent in result["agents"]
    ]
