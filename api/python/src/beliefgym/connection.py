"""A kept-alive connection of `http.client`."""

import math
import os
import socket
import weakref
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse

from beliefgym.address import Address
from beliefgym.errors import ServerError, refusal

FAILURES = (OSError, HTTPException, ServerError)  # what a request can end in
_CONNECT_SECONDS = 10


class Connection:
    """Connects when it is first used, and again after any failure. It is for one thread at a time."""

    def __init__(self, address: Address, timeout: float | None = None) -> None:
        self._address, self._timeout = address, timeout
        self._client: HTTPConnection
        self._socket: socket.socket | None = None
        _connections.add(self)

    def open(self) -> socket.socket:
        if self._socket is None:
            self._client = self._address.client(min(self._timeout or math.inf, _CONNECT_SECONDS))
            self._client.connect()
            self._socket = self._client.sock
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            self._set_timeout(self._socket)
        return self._socket

    def _set_timeout(self, sock: socket.socket) -> None:
        sock.settimeout(self._timeout)

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None

    __del__ = close

    def begin(self, method: str, path: str, body: bytes = b"") -> HTTPResponse:
        """Sends a request and reads the head of its reply. The caller then closes both."""
        self.open()
        headers = self._address.headers
        if method == "POST":
            headers = {**headers, "Content-Type": b"application/json"}
        with suppress(ConnectionError):  # a server that refuses a large body replies and hangs up
            self._client.request(method, self._address.prefix + path, body, headers)
        return self._accept(self._client.getresponse())

    def fetch(self, method: str, path: str, body: bytes = b"") -> bytes:
        """Sends a request and returns the body of its reply."""
        try:
            return self._read(self.begin(method, path, body))
        except BaseException:  # Ctrl-C too: a reply that is left unread would answer the next request
            self.close()
            raise

    def _accept(self, response: HTTPResponse) -> HTTPResponse:
        if response.status >= 300:
            raise refusal(self._address.url, response.status, self._read(response))
        return response

    def _read(self, response: HTTPResponse) -> bytes:
        ends_with_connection = response.length is None and not response.chunked
        with response:
            body = response.read()
        if ends_with_connection and not body:  # http.client takes half a head for a whole one
            raise ConnectionResetError(f"a reply with the status {response.status} broke off")
        if response.will_close:
            self.close()
        return body

    def _leave_to_parent(self) -> None:
        """A reply that is being read keeps a closed socket open, so its descriptor is pointed elsewhere."""
        if self._socket is not None and self._socket.fileno() >= 0:
            with open(os.devnull) as nothing:
                os.dup2(nothing.fileno(), self._socket.fileno(), inheritable=False)
        self.close()


def fetch_once(address: Address, method: str, path: str, timeout: float) -> bytes:
    """One attempt at a request, on a connection of its own."""
    with closing(Connection(address, timeout)) as connection:
        return connection.fetch(method, path)


_connections: "weakref.WeakSet[Connection]" = weakref.WeakSet()


def _close_inherited() -> None:
    """A forked process must not read its parent's replies."""
    for connection in _connections:
        connection._leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_inherited)
