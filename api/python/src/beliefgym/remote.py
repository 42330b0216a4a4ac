"""What a single environment, a vector and a VecEnv have in common."""

import copy
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

from beliefgym.instance import Instance
from beliefgym.options import INSTANCE, problem_request
from beliefgym.server import DEFAULT_PATIENCE, Json, Server

_Self = TypeVar("_Self", bound="Remote")


class Remote:
    """Something that is played on an instance of a server."""

    RENDERING: ClassVar[Json] = {"render_modes": ["ansi"], "render_fps": 4}

    def _create(
        self,
        env: str,
        *,
        url: str | None = None,
        token: str | None = None,
        patience: float = DEFAULT_PATIENCE,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise ValueError(f'the only render_mode is "ansi", found {render_mode!r}')
        self.render_mode = render_mode
        self._instance = Instance(Server(url, token, patience), problem_request(env, options, INSTANCE))

    @property
    def instance(self) -> Mapping[str, Any]:
        """What the server said of the instance on creating it: `id`, `kind`, `discount`, `horizon`, …"""
        return self._instance.view

    def baseline(self, timeout: float | str | None = None) -> Json:
        """The optima that an agent is measured against, and the value of acting at random."""
        return self._instance.baseline(timeout)

    def clone(self: _Self, seed: int | None = None) -> _Self:
        """An independent copy in mid-episode, which joins no run.

        Without a seed it replays the original, unless the state is hidden: then it draws a new
        state from the belief.
        """
        return copy.deepcopy(self, {id(self._instance): self._instance.clone(seed)})


def refuse_options(options: Mapping[str, Any] | None, known: str = "") -> None:
    """An option that was dropped in silence would look as if it had worked."""
    if unknown := [name for name in options or () if name != known]:
        raise ValueError(f"reset has no option {unknown[0]!r}")
