"""Calls to one server, repeated when the connection drops."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

from beliefgym.connection import FAILURES, Connection
from beliefgym.encoding import Json, decode, encode, given, with_query
from beliefgym.errors import ServerError, ServerUnreachable, refusal
from beliefgym.private import find_server, restart_if_killed

DEFAULT_PATIENCE = 30.0
_FIRST_ATTEMPTS = 4  # a server that has never answered is probably not there, so these are quick
_LONGEST_WAIT = 86_400  # a socket takes no infinite time-out


class Server:
    """One server. Threads may share it."""

    def __init__(self, url: str | None, token: str | None, patience: float) -> None:
        self.address = find_server(url, token)
        self.patience = patience
        self.reply_timeout = min(max(patience, 1), _LONGEST_WAIT)
        self.has_answered = False
        self._idle: list[Connection] = []

    def __getstate__(self) -> Json:
        return {**vars(self), "_idle": []}

    def close(self) -> None:
        self._idle.clear()

    def get(self, path: str, **query: Any) -> Json:
        return decode(self.send("GET", path, query=query))

    def post(self, path: str, fields: Mapping[str, Any], *, repeatable: bool = True) -> Json:
        return decode(self.send("POST", path, encode(given(fields)), repeatable=repeatable))

    def delete(self, path: str) -> None:
        self.send("DELETE", path, repeatable=False)  # a second would find nothing

    def send(
        self, method: str, path: str, body: bytes = b"", query: Json | None = None, *, repeatable: bool = True
    ) -> bytes:
        """Returns the body of the reply. A request that is not `repeatable` is sent at most once."""
        path, retries = with_query(path, query or {}), None
        while True:
            # An idle connection may have been dropped, which only sending would show.
            connection, sent = self._take() if repeatable else Connection(self.address), False
            try:
                connection.open()
                sent = True
                reply = connection.fetch(method, path, body)
            except FAILURES as failure:
                retries = retries or Retries(self)
                retries.wait_or_raise(failure, repeatable or not sent)
            else:
                self.has_answered = True
                if repeatable:
                    self._idle.append(connection)
                return reply

    def events(self, path: str) -> Iterator[tuple[str, Json]]:
        """Yields server-sent events by name, and reconnects for as long as the caller reads on."""
        retries = None
        while True:
            try:
                with closing(Connection(self.address)) as connection, connection.begin("GET", path) as lines:
                    name = ""
                    for line in lines:
                        field, _, value = line.partition(b":")
                        if field == b"event":
                            name = value.strip().decode()
                        elif field == b"data" and line.endswith(b"\n"):
                            if name == "failure":
                                raise refusal(self.address.url, decode(value)["status"], value)
                            self.has_answered, retries = True, None
                            yield name, decode(value)
                raise ConnectionResetError("the stream of events ended")
            except FAILURES as failure:
                retries = retries or Retries(self)
                retries.wait_or_raise(failure)

    def _take(self) -> Connection:
        try:
            return self._idle.pop()
        except IndexError:
            return Connection(self.address)


class Retries:
    """The failed attempts at one request."""

    def __init__(self, server: Server, transient: tuple[str, ...] = ()) -> None:
        """Starts at the first failure, however long the request had been under way.

        A refusal whose code is among `transient` is waited out too.
        """
        self._server, self._transient = server, transient
        self._may_restart = True
        self._deadline = time.monotonic() + server.patience
        self._attempts, self._pause = 0, 0.0

    def wait_or_raise(self, failure: Exception, repeatable: bool = True) -> None:
        """Waits until the next attempt, or raises if there is to be none."""
        server, url = self._server, self._server.address.url
        if isinstance(failure, ServerError):
            may_pass = failure.code in self._transient and time.monotonic() < self._deadline
            if not (may_pass or _is_transient(failure)):
                raise failure from None
        if isinstance(failure, ConnectionRefusedError) and self._may_restart:
            self._may_restart = restart_if_killed(url)
        if not repeatable:
            raise ServerUnreachable(
                f"{url} did not reply ({failure}): the request may have arrived"
            ) from failure
        self._attempts += 1
        if not server.has_answered and (
            self._attempts == _FIRST_ATTEMPTS or isinstance(failure, TimeoutError)
        ):
            raise ServerUnreachable(
                f"no beliefgym server answers at {url} ({failure}). Start one with `beliefgym serve`,"
                " or name another with url= or BELIEFGYM_URL"
            ) from None
        if server.has_answered and self._attempts > 1 and time.monotonic() >= self._deadline:
            raise ServerUnreachable(
                f"the server at {url} has not answered for {server.patience:g} s ({failure})."
                " Start it again with `beliefgym serve`, or wait longer with patience="
            ) from None
        time.sleep(self._pause)
        self._pause = min(2 * self._pause + 0.01, 0.5)


def _is_transient(error: ServerError) -> bool:
    """Whether the server is stopping, or a proxy in front of it finds it gone."""
    return error.code == "cancelled" or (not error.code and error.status in (502, 503, 504))
