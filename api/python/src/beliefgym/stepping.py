"""The HTTP of reset and step.

An HTTP library costs more than all the rest of a step. So these two requests are written by hand,
and a reply whose head is, byte for byte, that of the one before is not parsed at all. `http.client`
reads every other.
"""

import io
import math
import socket
import ssl
import struct
import sys
from http.client import HTTPResponse
from typing import Any, cast

from beliefgym.address import Address
from beliefgym.connection import Connection
from beliefgym.errors import ServerError, refusal

_PACKED_TYPE = b"application/octet-stream"
_HEAD_ROOM = 1024

Route = tuple[str, str]  # the end of the path, and the header that asks for a packed reply
ROUTES = RESET, JSON_STEP, PACKED_STEP = ("reset", "Accept"), ("step", "Accept"), ("step", "Content-Type")


def request_template(address: Address, instance_path: str, route: Route) -> bytes:
    """A request with blanks for the sequence number, the body's length and the body."""
    call, packed_header = route
    path, headers = f"{instance_path}/{call}", {**address.headers, packed_header: _PACKED_TYPE}
    lines = b"".join(b"%b: %b\r\n" % (name.encode(), value) for name, value in headers.items())
    target, lines = (text.replace(b"%", b"%%") for text in ((address.prefix + path).encode(), lines))
    return b"POST " + target + b"?seq=%d HTTP/1.1\r\n" + lines + b"Content-Length: %d\r\n\r\n%b"


class StepConnection(Connection):
    """Reads packed replies of one size into `reply`, each over the last."""

    def __init__(self, address: Address, timeout: float, size: int) -> None:
        super().__init__(address, timeout)
        self._memory = bytearray(_HEAD_ROOM + size)
        self.reply = memoryview(self._memory)[_HEAD_ROOM:]
        self._before = memoryview(bytearray(size))
        self._expect(b"no head is known yet")

    def _expect(self, head: bytes) -> None:
        """Places the window so that a reply with this head leaves its body where `reply` is."""
        self._head, self._start = head, _HEAD_ROOM - len(head)
        self._window = memoryview(self._memory)[self._start :]

    def _set_timeout(self, sock: socket.socket) -> None:
        """Leaves it to the kernel where it can: Python polls before each call, which is a tenth of a step."""
        if self._timeout is None or sys.platform != "linux" or isinstance(sock, ssl.SSLSocket):
            super()._set_timeout(sock)
            return
        sock.settimeout(None)
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            sock.setsockopt(socket.SOL_SOCKET, option, struct.pack("qq", math.ceil(self._timeout), 0))

    def exchange(self, request: bytes) -> None:
        """Sends a request and leaves its answer in `reply`. A failure leaves the answer before."""
        kept = False
        try:
            sock, window = self._socket or self.open(), self._window
            sock.sendall(request)
            self._before[:] = self.reply  # while the server works
            kept = True
            received = sock.recv_into(window)
            if not self._memory.startswith(self._head, self._start, self._start + received):
                self._parse(_Resumed(bytes(window[:received]), sock))
                return
            while received < len(window):
                more = sock.recv_into(window[received:])
                if not more:
                    raise ConnectionResetError("the reply broke off")
                received += more
        except BaseException as failure:
            if kept:
                self.reply[:] = self._before
            if not isinstance(failure, ServerError):  # a refusal has been read whole
                self.close()
            raise

    def _parse(self, stream: "_Resumed") -> None:
        response = HTTPResponse(cast(socket.socket, stream))
        response.begin()
        counted = response.length is not None and not response.will_close
        body = self._read(self._accept(response))
        if len(body) != len(self.reply):
            raise refusal(self._address.url, response.status, body)
        self.reply[:] = body
        lines = ["HTTP/1.1 200 OK", *(f"{name}: {value}" for name, value in response.getheaders()), "\r\n"]
        head = "\r\n".join(lines).encode("latin-1")
        if counted and len(head) <= _HEAD_ROOM:
            self._expect(head)


class _Resumed(io.RawIOBase):
    """A socket, as `HTTPResponse` reads one, from which some bytes have already been taken."""

    def __init__(self, received: bytes, sock: socket.socket) -> None:
        self._received, self._socket = io.BytesIO(received), sock

    def makefile(self, mode: str) -> io.BufferedIOBase:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._received.readinto(buffer) or self._socket.recv_into(buffer)
