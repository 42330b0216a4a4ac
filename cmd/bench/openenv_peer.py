"""Serves Gymnasium's FrozenLake with OpenEnv's own server, and prints its URL."""

import socket
from typing import Any

import gymnasium
import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Move(Action):
    action: int


class Cell(Observation):
    observation: int


class Lake(Environment):
    def __init__(self) -> None:
        super().__init__()
        self._lake = gymnasium.make("FrozenLake-v1")

    def reset(self, seed: int | None = None, **_: Any) -> Cell:
        return Cell(observation=self._lake.reset(seed=seed)[0])

    def step(self, action: Move, **_: Any) -> Cell:
        cell, reward, terminated, truncated, _info = self._lake.step(action.action)
        return Cell(observation=cell, reward=reward, done=terminated or truncated)

    @property
    def state(self) -> State:
        return State()


server = uvicorn.Server(uvicorn.Config(create_fastapi_app(Lake, Move, Cell), log_level="critical"))
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
server.run([listener])
