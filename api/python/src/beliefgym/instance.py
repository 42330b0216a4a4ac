"""One instance on a server: an environment, or a batch of them."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from beliefgym import forking
from beliefgym.connection import FAILURES
from beliefgym.encoding import Json, encode
from beliefgym.errors import BeliefGymError, NotFound, ServerError
from beliefgym.handle import Handle
from beliefgym.interruption import Interruption, warn_of_crash
from beliefgym.reply import Flags, Reply
from beliefgym.server import Retries, Server
from beliefgym.stepping import JSON_STEP, PACKED_STEP, RESET, Route, StepConnection
from beliefgym.values import shared_values

_TRANSIENT = ("storage_unavailable", "at_capacity")  # restoring needs the database, and memory

_Result = TypeVar("_Result")


class Instance:
    """Plays in the packed format. Each call has a sequence number, so a retry never steps twice.

    If a crash of the server loses the instance, another takes its place, and `interrupted` marks the
    episodes that a step ends for that.
    """

    def __init__(self, server: Server, as_indices: bool, request: Json, view: Json | None = None) -> None:
        self.server, self._as_indices, self.request = server, as_indices, request
        self._seq, self._closed = 0, False
        self.interrupted: Flags | None = None
        self._interruption: Interruption | None = None
        # The episodes that have ended, though the last reply does not say so. None until there is a reply.
        self._ended_before: Flags | bool | None = None
        self._missing_clone = ""  # in a forked process, why there is none
        self._own_handle: Handle | None = None  # a forked process may have none yet
        self._open(view)
        forking.track(self)

    def _open(self, view: Json | None = None) -> Handle:
        """Takes over the instance that `view` describes, or else creates one."""
        server, values = self.server, None
        if view is None:
            forking.delete_abandoned_clones()
            view = server.post("/v1/instances", self.request)
        handle = Handle(server.address, view)
        if "spaces_hash" in view and "text" not in view and not self._as_indices:
            values = shared_values(view["spaces_hash"], lambda: server.get(f"{handle.path}/spaces"))
        server.close()  # so that hundreds of environments need only one socket each
        size = sum(column["bytes"] for column in view["packed"])
        self._connection = StepConnection(server.address, server.reply_timeout, size)
        self.reply = Reply(view, self._connection.reply, values)
        self.actions = values.actions if values else None
        self._own_handle = handle
        return handle

    @property
    def _handle(self) -> Handle:
        if self._own_handle:
            return self._own_handle
        self._check_open()
        if self._seq:
            raise BeliefGymError(
                f"the environment was not copied to this forked process: {self._missing_clone}"
            )
        return self._open()

    @property
    def view(self) -> Json:
        return self._handle.view

    @property
    def path(self) -> str:
        return self._handle.path

    def reset(self, seed: Any = None, mask: Any = None) -> None:
        plain = seed is None and mask is None
        ended = None if mask is None else self._ended()
        self._call(RESET, b"" if plain else encode({"seed": seed, "reset_mask": mask}))
        if ended is None:
            self._interruption = None
            return
        mask = np.asarray(mask, np.bool_).reshape(self.reply.width)
        self._ended_before = ended & ~mask
        if self._interruption:
            self._interruption.after_reset(self.reply.columns, mask)

    def step_packed(self, actions: bytes, route: Route = PACKED_STEP) -> None:
        self._call(route, actions)
        if self._interruption:
            self.interrupted = self._interruption.after_step(self.reply.columns)
            if self.interrupted is None:
                self._interruption = None

    def step_json(self, actions: Any) -> None:
        """Steps with names, or with anything else that is not indices: the server says what is wrong."""
        self.step_packed(encode({"action": actions}), JSON_STEP)

    def step_batch(self, actions: Any) -> None:
        shape = (self.reply.width,)
        actions = self.actions.indices(actions, shape) if self.actions else np.asarray(actions)
        if actions.dtype.kind in "iu" and actions.shape == shape:
            packed = actions.astype("<i4")
            if packed.astype(actions.dtype).tobytes() == actions.tobytes():  # none has wrapped around
                self.step_packed(packed.tobytes())
                return
        self.step_json(actions)

    def _call(self, route: Route, body: bytes) -> None:
        """Sends one of the handle's requests."""
        handle, retries = self._handle, None
        self._seq += 1
        while True:
            try:
                self._connection.exchange(handle.templates[route] % (self._seq, len(body), body))
            except FAILURES as failure:
                retries = self._recover(failure, retries)
                handle = self._handle
            else:
                self._ended_before, self.interrupted = False, None
                return

    def _ask(self, request: Callable[[], _Result]) -> _Result:
        """Makes any other request about the instance."""
        retries = None
        while True:
            try:
                return request()
            except NotFound as refusal:
                retries = self._recover(refusal, retries)

    def _recover(self, failure: Exception, retries: Retries | None) -> Retries:
        """Makes it worth repeating a request, or raises."""
        self._check_open()
        retries = retries or Retries(self.server, _TRANSIENT)
        if isinstance(failure, NotFound) and "origin" in self.view:
            try:
                self._replace()
            except ServerError as refusal:
                retries.wait_or_raise(refusal)
        else:
            retries.wait_or_raise(failure)
        return retries

    def _ended(self) -> Flags:
        """The environments that are between two episodes."""
        if "final_obs" in self.reply.columns:
            return np.zeros(self.reply.width, np.bool_)
        ended = self.reply.ended()
        return ended if self._ended_before is None else ended | self._ended_before

    def _replace(self) -> None:
        """The server refuses unless the instance was lost in a crash."""
        lost, under_way = self._handle, None if self._ended_before is None else ~self._ended()
        request = {**self.request, "origin": self.view["origin"], "under_way": under_way}
        self._own_handle = Handle(self.server.address, self.server.post(f"{lost.path}/replace", request))
        self.server.close()
        lost.delete.detach()
        self._interruption = None if under_way is None else Interruption(self.reply.columns, under_way)
        warn_of_crash(self.server.address.url, lost.view, self.view)

    def _check_open(self) -> None:
        if self._closed:
            raise BeliefGymError("the environment is closed") from None

    def close(self) -> None:
        self._closed = True
        self._connection.close()
        self.server.close()
        if self._own_handle:
            self._own_handle.delete()
        forking.delete_abandoned_clones()

    def render(self, index: int) -> str:
        picture = self._ask(lambda: self.server.send("GET", f"{self.path}/render", query={"index": index}))
        return picture.decode()

    def belief(self, index: int) -> NDArray[np.float64]:
        reply = self._ask(lambda: self.server.get(f"{self.path}/belief", index=index))
        return np.array(reply["belief"], np.float64)

    def baseline(self, timeout: float | str | None) -> Json:
        return self._ask(lambda: self.server.get(f"{self.path}/baseline", timeout=timeout))

    def clone(self, seed: int | None = None) -> "Instance":
        return self._ask(lambda: self._original().clone(seed))

    def _original(self) -> "_Original":
        progress = bytes(self.reply.body), self._ended_before, self._interruption
        return _Original(self.server, self._as_indices, self.request, self.path, *progress)

    # A copy of an instance that was never reset is a new one, so that the copies that a vector
    # is made of get streams of their own, and record in the same run.

    def __deepcopy__(self, memo: dict[int, Any]) -> "Instance":
        return self.clone() if self._seq else Instance(self.server, self._as_indices, self.request)

    def __reduce__(self) -> tuple[Callable[..., "Instance"], tuple[Any, ...]]:
        if not self._seq:
            return Instance, (self.server, self._as_indices, self.request)
        snapshot = self.clone()
        snapshot._handle.delete.detach()  # it stays for whoever loads the pickle, until it expires
        return snapshot._original().clone, ()

    def path_to_clone(self) -> str | None:
        return self.path if self._seq and not self._closed and self._own_handle else None

    def leave_parent(self, clone: Json | str) -> None:
        if isinstance(clone, str):
            self._own_handle, self._missing_clone = None, clone
        else:
            self._own_handle = Handle(self.server.address, clone)


class _Original(NamedTuple):
    """All that a clone needs of an instance. A pickle holds this."""

    server: Server
    as_indices: bool
    request: Json
    path: str
    reply: bytes
    ended_before: Flags | bool | None
    interruption: Interruption | None

    def clone(self, seed: int | None = None) -> Instance:
        view = self.server.post(f"{self.path}/clone", {"seed": seed})
        clone = Instance(self.server, self.as_indices, self.request, view)
        clone.reply.body[:] = self.reply
        clone._seq, clone._ended_before = 1, self.ended_before
        clone._interruption = copy.deepcopy(self.interruption)
        return clone
