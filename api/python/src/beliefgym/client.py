"""Everything but stepping: models, planning, experiments and runs."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from beliefgym.address import segment
from beliefgym.agent import Agent, as_agent, is_function
from beliefgym.arrays import STATE_FIRST, Array, from_arrays
from beliefgym.encoding import Json, decode, encode, given
from beliefgym.env import RemoteEnv
from beliefgym.experiment import Experiment
from beliefgym.exported import ExportedModel
from beliefgym.exported_arrays import to_arrays
from beliefgym.options import call, naming_unknown, problem_request, route_fields, schema_fields, with_horizon
from beliefgym.private import OnDemand
from beliefgym.recording import with_recordings
from beliefgym.registration import make, make_vec
from beliefgym.server import DEFAULT_PATIENCE, Server
from beliefgym.vector import RemoteVectorEnv
from beliefgym.windows import tabulate

Spec = str | Mapping[str, Any]  # a problem or an agent: its name, or an object with its options
Agents = Spec | Agent | Sequence[Spec | Agent]
File = str | bytes | os.PathLike[str] | IO[Any]  # its path, its contents, or open
Ref = str | int  # a state, an action or an observation
Step = tuple[Ref, Ref] | Mapping[str, Ref]  # an action, and the observation that followed

_KEPT_EPISODES = 100_000
_EVALUATING = ("simulate", "episodes", "width", "seed", "timeout")  # the options that are not the problem's


class Client:
    """A beliefgym server. Threads may share a client.

    Methods return the server's JSON as dictionaries. Their `options` are the fields of the route,
    those of a problem (`horizon`, `discount`, …), and the parameters of a built-in environment.

    Args:
        url: By default BELIEFGYM_URL, then http://127.0.0.1:8080, and then a server that it starts.
        token: By default BELIEFGYM_TOKEN.
        patience: The seconds to wait for a server that has answered before, as when it restarts.
    """

    def __init__(
        self, url: str | None = None, *, token: str | None = None, patience: float = DEFAULT_PATIENCE
    ) -> None:
        self._server = Server(url, token, patience)
        url = None if isinstance(self._server.address, OnDemand) else url or self.url
        self._connecting: Json = {"url": url, "token": token, "patience": patience}

    @property
    def url(self) -> str:
        return self._server.address.url

    @property
    def token(self) -> str:
        """What the web page and other clients need, or "" if there is none."""
        return self._server.address.token

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def close(self) -> None:
        self._server.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Environments

    def make(self, env: str, **options: Any) -> RemoteEnv:
        """`beliefgym.make` on this server."""
        return make(env, **self._connecting, **options)

    def make_vec(self, env: str, num_envs: int = 1, **options: Any) -> RemoteVectorEnv:
        """`beliefgym.make_vec` on this server."""
        return make_vec(env, num_envs, **self._connecting, **options)

    def envs(self) -> list[Json]:
        """The built-in and uploaded environments."""
        return list(self._server.get("/v1/envs")["envs"])

    def describe(self, env: str, **options: Any) -> Json:
        """An environment's sizes, parameters, and the names of its states, actions and observations."""
        return decode(self._about("describe-env", env, "", options))

    def export(self, env: str, format: str = "json", **options: Any) -> str:
        """An environment as the text of a model file: "json" or "pomdp"."""
        return self._about("export-env", env, "/model", {**options, "format": format}).decode()

    def _model(self, env: str, options: Json) -> ExportedModel:
        return ExportedModel(decode(self._about("export-env", env, "/model", {**options, "format": "json"})))

    def _about(self, operation: str, env: str, route: str, options: Json) -> bytes:
        def send(query: Json) -> bytes:
            return self._server.send("GET", f"/v1/envs/{segment(env)}{route}", query={**query, "env": None})

        return call(self._server, operation, env, options, send)

    def upload(
        self,
        name: str,
        source: File | Mapping[str, Any] | gymnasium.Env[Any, Any],
        *,
        seeds: Iterable[int] | None = None,
        state: Callable[[Any], Any] | None = None,
        max_states: int | None = None,
        **fields: Any,
    ) -> Json:
        """Stores a model under a name, in place of any earlier upload, and describes it.

        Args:
            source: A model file's path or contents, a JSON model as a dictionary, or a Gymnasium
                environment, which is enumerated with its wrappers and its time limit, at discount 1.
            seeds: The environment starts as one of these seeds resets it, each equally likely.
            state: A function of the unwrapped environment that returns all that affects its future.
            max_states: Replaces the limits at which enumerating gives up.
            **fields: Keys of the JSON format, such as `discount`, to set on a source that is not a file.
        """
        if isinstance(source, gymnasium.Env):
            from beliefgym.enumeration import instructions_of, model_of  # slow to import, and seldom needed

            if "description" not in fields:
                fields.setdefault("instructions", instructions_of(source))
            source = model_of(source, seeds, state, max_states, own_start=fields.get("start") is not None)
        elif given({"seeds": seeds, "state": state, "max_states": max_states}):
            raise TypeError("seeds=, state= and max_states= are only for a Gymnasium environment")
        if isinstance(source, Mapping):
            file = encode(given({**source, **fields}))
        elif isinstance(source, np.ndarray | list):
            raise TypeError("a model that is given as arrays goes to upload_arrays")
        elif not _is_file(source):
            raise TypeError(f"upload takes a file, a dictionary or one gymnasium.Env, found {source!r:.200}")
        elif fields:
            raise TypeError(
                f"a file is uploaded as it is: give {next(iter(fields))}= where you use the model"
            )
        else:
            file = _contents(source)
        return decode(self._server.send("PUT", f"/v1/envs/{segment(name)}", file))

    def upload_arrays(
        self,
        name: str,
        transitions: Array,
        rewards: Array,
        observations: Array | None = None,
        *,
        axes: str = STATE_FIRST,
        **fields: Any,
    ) -> Json:
        """Stores a model that is given as arrays, and describes it.

        Each may be dense, one of SciPy's sparse arrays, or a list of sparse matrices along its first axis.

        Args:
            transitions: `[state, action, next state]`. In an MDP, a row of zeros is an action that
                the state does not offer. One sparse matrix has a row for each pair of the two.
            rewards: `[state]`, `[state, action]`, `[state, action, next state]`, or that and `[observation]`.
                In an MDP, `-inf` marks an action that the state does not offer.
            observations: `[action, next state, observation]`, which makes it a POMDP.
            axes: "action,state,next" exchanges the first two axes of `transitions`, and of `rewards`
                if they have more than two, as pymdptoolbox does.
            **fields: Other keys of the JSON format: `discount`, `horizon`, `start`, `terminal`, …
        """
        return self.upload(name, from_arrays(transitions, rewards, observations, axes), **fields)

    def arrays(self, env: str, *, sparse: bool = False, **options: Any) -> Json:
        """A model as the arguments of `upload_arrays`: `transitions`, `rewards`, `observations`, `start`, …

        With `sparse`, the arrays of more than two axes are SciPy's `coo_array`s.
        """
        return to_arrays(self._model(env, options), sparse)

    def delete_env(self, name: str) -> None:
        """Deletes an upload. Its instances play on."""
        self._server.delete(f"/v1/envs/{segment(name)}")

    # Planning

    def solve(self, env: str, **options: Any) -> Json:
        """Bounds the optimum between `lower` and `upper`, each None if it is infinite or unknown.

        An MDP also gets `U`, `Q` and `policy`.

        With `window=K` or `nodes=K`, and perhaps `deterministic=True`, they bound the best that a policy
        with so much memory earns, and the reply's `limit` says so.
        """
        return self._plan("solve", env, options)

    def baseline(self, env: str, **options: Any) -> Json:
        """The optima that an agent is measured against, a POMDP's `memoryless`, and the `random` value."""
        return self._plan("baseline", env, options)

    def evaluate(self, env: str, policy: Any, *, window: int | None = None, **options: Any) -> Json:
        """A policy's `mean` and `ci95`, exactly where that is possible.

        The policy is an array with an action, or a row of probabilities, for each state; a dictionary
        in the JSON format, such as the `policy_file` of a solve; or a policy file's path or contents.

        It may also be an `Agent`, or what one takes, which then plays episodes. With `window`, a function
        is valued exactly: it takes a batch with so many observations in each row, the oldest first.
        """
        if window is not None:
            problem = {name: value for name, value in options.items() if name not in _EVALUATING}
            policy = tabulate(self._model(env, problem), policy, window)
        elif is_function(policy):
            return self._evaluate_agent(env, as_agent(policy), options)
        return self._plan("evaluate", env, {"policy": _policy(policy), **options})

    def explain(self, env: str, policy: Any = None, **options: Any) -> Json:
        """What a policy does, as a tree of `nodes` that is cut by `depth` and `min_prob`.

        The policy is given as to `evaluate`, but not as a function. Without one, the problem is solved.
        """
        return self._plan("explain", env, {"policy": _policy(policy), **options})

    def _evaluate_agent(self, env: str, agent: Agent, options: Json) -> Json:
        experiment = self.submit(env, agent, **{**options, "simulate": None})
        try:
            (result,) = experiment.wait()["results"]
        finally:
            experiment.delete()
        shared = {name: result[name] for name in ("env", "episodes", "seed", "baseline")}
        return {**shared, "policy_kind": "agent", **result["agents"][0]}

    def belief(self, env: str, steps: Iterable[Step] = (), **options: Any) -> Json:
        """The `beliefs` after each pair of an action and an observation, and on request their `marginals`."""
        return self._plan("belief", env, {"steps": _steps(steps), **options})

    def decide(
        self,
        env: str,
        belief: ArrayLike | None = None,
        *,
        history: Iterable[Step] | Mapping[str, Any] | None = None,
        first_observation: Ref | None = None,
        **options: Any,
    ) -> Json:
        """What each agent would do at a belief or after a history, and the value of each action.

        Args:
            history: The episode so far, as pairs of an action and an observation, or as the route's object.
            first_observation: What the reset of that episode showed.
        """
        if history is not None or first_observation is not None:
            told: Mapping[str, Any] = history if isinstance(history, Mapping) else {"steps": history}
            steps = [] if told.get("steps") is None else _steps(told["steps"])
            options["history"] = given({"first_observation": first_observation, **told, "steps": steps})
        return self._plan("decide", env, {"belief": belief, **options})

    def _plan(self, route: str, env: str, options: Json) -> Json:
        return call(self._server, route, env, options, lambda body: self._server.post(f"/v1/{route}", body))

    # Experiments

    def submit(self, envs: Spec | Sequence[Spec], agents: Agents | None = None, **options: Any) -> Experiment:
        """Queues an experiment. The options of a problem, and `sweep`, apply to each of `envs`.

        Any `Agent` plays its episodes first. The keys of an experiment file are its arguments:
        `client.submit(**yaml.safe_load(text))`.
        """
        options = given(with_horizon(options))
        fields = route_fields(self._server, "submit-experiment") if options else []
        env_fields = schema_fields(self._server, "EnvObject") if options else []
        request = {name: options.pop(name) for name in fields if name in options}
        shared = problem_request("", options, env_fields)
        request["envs"] = []
        for env in _listed(envs):
            own: Mapping[str, Any] = {"env": env} if isinstance(env, str) else env
            params = {**shared.get("params", {}), **own.get("params", {})}
            request["envs"].append(given({**shared, **own, "params": params or None}))
        if isinstance(agents, str):
            agents = agents.split(",")  # as on the command line
        request["agents"] = None if agents is None else _listed(agents)
        names = (env["env"] for env in request["envs"])
        with naming_unknown(self._server, names, options, [*env_fields, *fields]):
            request = with_recordings(self._server, request)
            return self.experiment(self._server.post("/v1/experiments", request, repeatable=False)["id"])

    def compare(self, envs: Spec | Sequence[Spec], agents: Agents | None = None, **options: Any) -> Json:
        """Submits an experiment and returns it with its `results`. Ctrl-C cancels it."""
        experiment = self.submit(envs, agents, **options)
        try:
            return experiment.wait()
        except KeyboardInterrupt:
            experiment.cancel()
            raise

    def experiment(self, id: str) -> Experiment:
        return Experiment(self._server, id)

    def experiments(self) -> list[Json]:
        """Every experiment without its results, newest first."""
        return self._pages("experiments")

    # Runs

    def runs(self) -> list[Json]:
        """A flat record for each run, with its counts and means."""
        shown = ("name", "group", "shown", "env", "kind", "created", "updated")
        return [{**{name: run[name] for name in shown}, **run["totals"]} for run in self._pages("runs")]

    def run(self, name: str, *, points: int | None = None, limit: int | None = None) -> Json:
        """A run's `baseline`, `totals`, `curve` of at most so many points, and latest `episodes`."""
        return self._server.get(f"/v1/runs/{segment(name)}", points=points, limit=limit)

    def episodes(self, run: str) -> list[Json]:
        """A flat record for each episode that the run has kept."""
        return list(self.run(run, limit=_KEPT_EPISODES)["episodes"])

    def curve(self, run: str, points: int | None = None) -> list[Json]:
        """The whole run as flat records, each with the means of a stretch of episodes."""
        return list(self.run(run, points=points, limit=0)["curve"])

    def run_report(self, run: str, format: str) -> bytes:
        """A run as a plot ("svg", "png", "pdf") or a table ("csv", "curve-csv")."""
        return self._server.send("GET", f"/v1/runs/{segment(run)}", query={"format": format})

    def tighten_run(self, name: str, timeout: float | str) -> Json:
        """Plan for so long to narrow a POMDP run's `baseline`. All its regrets follow."""
        return self._server.post(f"/v1/runs/{segment(name)}/baseline", {"timeout": timeout})

    def delete_run(self, name: str) -> None:
        self._server.delete(f"/v1/runs/{segment(name)}")

    def delete_group(self, name: str) -> None:
        """Deletes every run of a group."""
        self._server.delete(f"/v1/groups/{segment(name)}")

    def compare_runs(self, groups: str | Iterable[str], **options: Any) -> Json:
        """Cumulative regret, return and scores of groups of runs, with intervals over their seeds.

        The options are `by` ("episodes" or "steps"), `at`, `last`, `points`, `envs`, and `table=True`,
        which adds flat records for `pandas.DataFrame`.
        """
        return decode(self.compare_runs_report(groups, "json", **options))

    def compare_runs_report(self, groups: str | Iterable[str], format: str, **options: Any) -> bytes:
        """That comparison as a plot ("svg", "png", "pdf"), as text ("txt", "md") or a tidy table ("csv")."""
        request = given({"groups": [groups] if isinstance(groups, str) else list(groups), **options})
        return self._server.send("POST", "/v1/compare-runs", encode(request), {"format": format})

    def suites(self) -> dict[str, list[Json]]:
        """The problems of each suite, as options of `make` and `make_vec`."""
        return {suite["name"]: suite["problems"] for suite in self._server.get("/v1/suites")["suites"]}

    def _pages(self, things: str) -> list[Json]:
        found: list[Json] = []
        while True:
            page = self._server.get(f"/v1/{things}", offset=len(found))
            found += page[things]
            if not page[things] or len(found) >= page["total"]:
                return found


def _is_file(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike) or hasattr(value, "read")


def _contents(file: File) -> bytes:
    if not isinstance(file, str | bytes | os.PathLike):
        read: str | bytes = file.read()
        return read.encode() if isinstance(read, str) else read
    if isinstance(file, str) and ("\n" in file or file.startswith("{")):  # text, not a path
        return file.encode()
    return file if isinstance(file, bytes) else Path(file).expanduser().read_bytes()


def _policy(policy: Any) -> Any:
    """A policy file as its text, and any other policy as it is."""
    if not _is_file(policy):
        return policy
    file = _contents(policy)
    return file.decode(json.detect_encoding(file), errors="replace")


def _steps(steps: Iterable[Step]) -> list[Json]:
    return list(map(_step, steps))


def _step(step: Step) -> Json:
    if isinstance(step, Mapping):
        return dict(step)
    if isinstance(step, str) or len(step) != 2:
        raise ValueError(f"a step is a pair of an action and an observation, found {step!r}")
    return {"action": step[0], "observation": step[1]}


def _listed(specs: Any) -> list[Any]:
    return [specs] if isinstance(specs, str | Mapping) or is_function(specs) else list(specs)
