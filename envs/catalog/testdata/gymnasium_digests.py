"""Prints gymnasium.json: digests of Gymnasium's toy-text tables and seeded episodes."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium
import numpy as np

SEEDS = (0, 1, 2**64 - 1)
STEPS = 5000
CASES: list[tuple[str, str, dict[str, Any]]] = [
    ("frozen-lake", "FrozenLake-v1", {}),
    ("frozen-lake", "FrozenLake8x8-v1", {"map_name": "8x8"}),
    ("frozen-lake", "FrozenLake-v1", {"is_slippery": False}),
    ("frozen-lake", "FrozenLake-v1", {"success_rate": 0.7, "reward_schedule": [10, -5, -0.25]}),
    ("frozen-lake", "FrozenLake-v1", {"success_rate": 1.0}),
    ("frozen-lake", "FrozenLake-v1", {"success_rate": 0.0}),
    ("frozen-lake", "FrozenLake-v1", {"desc": ["SFFHS", "FGFFF", "SFHFG"]}),
    ("cliff-walking", "CliffWalking-v1", {}),
    ("cliff-walking", "CliffWalking-v1", {"is_slippery": True}),
    ("taxi", "Taxi-v4", {}),
    ("taxi", "Taxi-v4", {"is_rainy": True}),
    ("taxi", "Taxi-v4", {"is_rainy": True, "rainy_probability": 0.55}),
]


def digest(numbers: Iterable[float]) -> str:
    return hashlib.sha256(np.fromiter(numbers, "<f8").tobytes()).hexdigest()[:16]


def table(env: Any) -> Iterator[float]:
    yield from env.initial_state_distrib
    for state, actions in env.P.items():
        for action, outcomes in actions.items():
            yield env.action_mask(state)[action] if hasattr(env, "action_mask") else 1
            for outcome in outcomes:
                if outcome[0] > 0:
                    yield from outcome


def replay(env: Any) -> Iterator[float]:
    agent = np.random.default_rng(99)
    for seed in SEEDS:
        yield env.reset(seed=seed)[0]
        for _ in range(STEPS):
            step = env.step(int(agent.random() * env.action_space.n))[:4]
            yield from step
            if step[2] or step[3]:
                yield env.reset()[0]


def main() -> None:
    cases = []
    for name, gymnasium_id, params in CASES:
        env = gymnasium.make(gymnasium_id, **params)
        digests = {"table": digest(table(env.unwrapped)), "replay": digest(replay(env))}
        cases.append(json.dumps({"env": name, "params": params, **digests}))
    origin = f"Gymnasium {gymnasium.__version__}, by gymnasium_digests.py"
    print(f'{{"origin": "{origin}", "cases": [\n' + ",\n".join(cases) + "\n]}")


if __name__ == "__main__":
    main()
