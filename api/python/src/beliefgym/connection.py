"""A kept-alive HTTP connection.

An HTTP library costs more than all the rest of a step. So requests are written by hand, and
a reply whose head is, byte for byte, that of the one before is not parsed at all. `http.client`
reads every other.
"""

import io
import os
import socket
import weakref
from contextlib import suppress
from http.client import HTTPResponse
from typing import Any, cast

from beliefgym.address import Address
from beliefgym.errors import ServerError, refusal

PACKED = "application/octet-stream"
_HEAD_ROOM = 1024


class Inbox:
    """Memory that packed replies of one size are read into, each over the last."""

    def __init__(self, size: int) -> None:
        self.memory = bytearray(_HEAD_ROOM + size)
        self.body = memoryview(self.memory)[_HEAD_ROOM:]
        self.expect(b"no head is known yet")

    def expect(self, head: bytes) -> None:
        """Places the window so that a reply with this head leaves its body where `body` is."""
        self.head, self.start = head, _HEAD_ROOM - len(head)
        self.window = memoryview(self.memory)[self.start :]


class Connection:
    """Connects when it is first used, and again after any failure. It is for one thread at a time."""

    def __init__(self, address: Address, timeout: float | None = None) -> None:
        self._address, self._timeout = address, timeout
        self._socket: socket.socket | None = None
        _connections.add(self)

    def open(self) -> socket.socket:
        if self._socket is None:
            self._socket = self._address.connect(self._timeout)
        return self._socket

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None

    __del__ = close

    def begin(self, request: bytes) -> HTTPResponse:
        """Sends a request and reads the head of its reply. The caller then closes the connection."""
        sock = self.open()
        with suppress(ConnectionError):  # a server that refuses a large body replies and hangs up
            sock.sendall(request)
        return self._parse(b"")

    def fetch(self, request: bytes) -> bytes:
        """Sends a request and returns the body of its reply."""
        try:
            return self._read(self.begin(request))
        except BaseException:  # Ctrl-C too: a reply that is left unread would answer the next request
            self.close()
            raise

    def fetch_into(self, request: bytes, inbox: Inbox) -> None:
        """Sends a request and leaves its packed reply in `inbox.body`."""
        try:
            sock, window = self._socket or self.open(), inbox.window
            sock.sendall(request)
            received = sock.recv_into(window)
            if not inbox.memory.startswith(inbox.head, inbox.start, inbox.start + received):
                self._parse_into(bytes(window[:received]), inbox)
                return
            while received < len(window):
                more = sock.recv_into(window[received:])
                if not more:
                    raise ConnectionResetError("the reply broke off")
                received += more
        except ServerError:  # a refusal has been read whole
            raise
        except BaseException:
            self.close()
            raise

    def _parse_into(self, received: bytes, inbox: Inbox) -> None:
        response = self._parse(received)
        counted = response.length is not None and not response.will_close
        body = self._read(response)
        if len(body) != len(inbox.body):
            raise refusal(self._address.url, response.status, body)
        inbox.body[:] = body
        lines = ["HTTP/1.1 200 OK", *(f"{name}: {value}" for name, value in response.getheaders()), "\r\n"]
        head = "\r\n".join(lines).encode("latin-1")
        if counted and len(head) <= _HEAD_ROOM:
            inbox.expect(head)

    def _parse(self, received: bytes) -> HTTPResponse:
        stream = _Resumed(received, self.open())
        response = HTTPResponse(cast(socket.socket, stream))
        response.begin()
        if stream.ended:  # http.client would take half a head for a whole one
            raise ConnectionResetError("the reply broke off")
        if response.status >= 300:
            raise refusal(self._address.url, response.status, self._read(response))
        return response

    def _read(self, response: HTTPResponse) -> bytes:
        body = response.read()
        if response.will_close:
            self.close()
        return body


class _Resumed(io.RawIOBase):
    """A socket, as `HTTPResponse` reads one, from which some bytes have already been taken."""

    def __init__(self, received: bytes, sock: socket.socket) -> None:
        self._received, self._socket = io.BytesIO(received), sock
        self.ended = False

    def makefile(self, mode: str) -> io.BufferedIOBase:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._received.readinto(buffer) or self._socket.recv_into(buffer)
        self.ended = count == 0
        return count


_connections: "weakref.WeakSet[Connection]" = weakref.WeakSet()


def _close_inherited() -> None:
    """A forked process must not read its parent's replies."""
    for connection in _connections:
        connection.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_inherited)
