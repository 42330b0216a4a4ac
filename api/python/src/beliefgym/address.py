"""Where a server is, and how a request to it is written."""

import math
import os
import socket
import ssl
import struct
import sys
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote, urlsplit

DEFAULT_URL = "http://127.0.0.1:8080"
_CONNECT_SECONDS = 10


class Address:
    """A server's URL and token, by default from BELIEFGYM_URL and BELIEFGYM_TOKEN."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        url = (url or os.environ.get("BELIEFGYM_URL") or DEFAULT_URL).strip()
        parts = urlsplit(url if "://" in url else f"http://{url}")
        authority = parts.netloc.rpartition("@")[2]
        self._prefix = quote(parts.path.rstrip("/"), safe="/%")
        self.url = f"{parts.scheme}://{authority}{self._prefix}"
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query:
            raise ValueError(f"a server's URL is written as {DEFAULT_URL}, with no query; found {self.url!r}")
        self._secure = parts.scheme == "https"
        self._host, self._port = parts.hostname, parts.port or (443 if self._secure else 80)

        self._given_token = token or unquote(parts.password or "")
        token = (self._given_token or os.environ.get("BELIEFGYM_TOKEN", "")).strip()
        if not token.isprintable():
            raise ValueError("the token holds a control character")
        self._headers = f"Host: {authority.encode('idna').decode()}\r\n"
        if token:
            self._headers += f"Authorization: Bearer {token}\r\n"

    def __reduce__(self) -> tuple[Any, ...]:
        return Address, (self.url, self._given_token)  # a token from the environment stays out of pickles

    def head(self, method: str, path: str, headers: str = "") -> bytes:
        """A request up to the value of its Content-Length, which `with_body` completes."""
        return f"{method} {self._prefix}{path} HTTP/1.1\r\n{self._headers}{headers}Content-Length: ".encode()

    def connect(self, timeout: float | None) -> socket.socket:
        """Returns a socket on which each read and write has this time-out."""
        sock = socket.create_connection((self._host, self._port), min(timeout or math.inf, _CONNECT_SECONDS))
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if self._secure:
            sock = self._tls.wrap_socket(sock, server_hostname=self._host)
        _set_timeout(sock, timeout)
        return sock

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def _set_timeout(sock: socket.socket, seconds: float | None) -> None:
    """Leaves it to the kernel where it can: Python polls before each call, which is a tenth of a step."""
    if seconds is None or sys.platform != "linux" or isinstance(sock, ssl.SSLSocket):
        sock.settimeout(seconds)
        return
    sock.settimeout(None)
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        sock.setsockopt(socket.SOL_SOCKET, option, struct.pack("qq", math.ceil(seconds), 0))


def with_body(head: bytes, body: bytes) -> bytes:
    return b"%b%d\r\n\r\n%b" % (head, len(body), body)


def segment(name: str) -> str:
    """A user's name for something, as one part of a path."""
    if not name:
        raise ValueError("the name is empty")
    return quote(name, safe="")
