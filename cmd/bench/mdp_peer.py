"""Finds MDPSolver's fastest setting for one model.

Usage: mdp_peer.py MODEL VALUES. MODEL is the packed file that mdp.go writes. Prints
the best setting and its solve time as JSON, and writes its values to VALUES.
"""

import json
import multiprocessing
import sys
import time
from multiprocessing.connection import Connection
from typing import Any

import mdpsolver
import numpy as np

TOLERANCE = 1e-6
RUNS_OF_THE_BEST = 3
# The likely winners come first, since a run is stopped once it cannot win.
SETTINGS: list[dict[str, Any]] = [
    *({"algorithm": "mpi", "update": update, "parIterLim": limit} for limit in (10, 100) for update in ("standard", "gs")),
    *({"algorithm": algorithm, "update": update} for algorithm in ("vi", "pi") for update in ("standard", "gs")),
    *({"algorithm": algorithm, "update": "sor", "SORrelaxation": 1.05} for algorithm in ("mpi", "vi")),
]


def load(path: str) -> Any:
    with open(path, "rb") as file:
        states, actions, entries = np.fromfile(file, "<i8", 3)
        (discount,) = np.fromfile(file, "<f8", 1)
        rewards = np.fromfile(file, "<f8", states * actions)
        ends = np.fromfile(file, "<i4", states * actions).tolist()
        columns = np.fromfile(file, "<i4", entries).tolist()
        probs = np.fromfile(file, "<f8", entries).tolist()

    def nested(flat: list[Any]) -> list[list[list[Any]]]:
        rows = [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return [rows[i : i + actions] for i in range(0, len(rows), actions)]

    model = mdpsolver.model()
    model.mdp(
        discount=discount,
        rewards=rewards.reshape(states, actions).tolist(),
        tranMatProbs=nested(probs),
        tranMatColumns=nested(columns),
    )
    return model


def solve(model: Any, setting: dict[str, Any], pipe: Connection) -> None:
    model.solve(tolerance=TOLERANCE, makeFinalCheck=False, parallel=True, **setting)
    pipe.send(model.getRuntime() / 1000)
    pipe.send(np.array(model.getValueVector()))


def attempt(model: Any, setting: dict[str, Any], patience: float | None) -> tuple[float, float, Any] | None:
    """Solves in a fresh process; gives its solve time, wall time and values."""
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=solve, args=(model, setting, theirs))
    began = time.perf_counter()
    child.start()
    theirs.close()
    try:
        if not ours.poll(patience):
            return None
        return ours.recv(), time.perf_counter() - began, ours.recv()
    finally:
        child.kill()
        child.join()


def main(model_path: str, values_path: str) -> None:
    model = load(model_path)
    best, seconds, patience = SETTINGS[0], float("inf"), None
    for setting in SETTINGS:
        if (result := attempt(model, setting, patience)) and result[0] < seconds:
            best, seconds, patience = setting, result[0], 1.2 * result[1]
            result[2].astype("<f8").tofile(values_path)
    for _ in range(RUNS_OF_THE_BEST - 1):
        if result := attempt(model, best, patience):
            seconds = min(seconds, result[0])
    json.dump({"setting": " ".join(map(str, best.values())), "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
