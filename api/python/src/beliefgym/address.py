"""Where a server is, and who calls it."""

import os
import ssl
from contextlib import suppress
from functools import cached_property
from http.client import HTTPConnection, HTTPSConnection
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlsplit

DEFAULT_URL = "http://127.0.0.1:8080"


class Address:
    """A server's URL and token, by default from BELIEFGYM_URL and BELIEFGYM_TOKEN."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        parts = _parse(url or os.environ.get("BELIEFGYM_URL") or DEFAULT_URL)
        authority = parts.netloc.rpartition("@")[2]
        self.prefix = quote(parts.path.rstrip("/"), safe="/%")
        self.url = f"{parts.scheme}://{authority}{self.prefix}"
        self._secure = parts.scheme == "https"
        self._host, self._port = str(parts.hostname), parts.port or (443 if self._secure else 80)

        self.given_token = token or (unquote(parts.password or "") if url else "")
        self.token = token = (self.given_token or _token_from_environment(self.url)).strip()
        if not token.isprintable():
            raise ValueError("the token holds a control character")
        self.headers = {"Host": authority.encode("idna")}
        if token:
            self.headers["Authorization"] = f"Bearer {token}".encode()

    def __reduce__(self) -> tuple[Any, ...]:
        return Address, (self.url, self.given_token)  # a token from the environment stays out of pickles

    def client(self, timeout: float) -> HTTPConnection:
        if self._secure:
            return HTTPSConnection(self._host, self._port, timeout=timeout, context=self._tls)
        return HTTPConnection(self._host, self._port, timeout=timeout)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def split_password(url: str) -> tuple[str, str]:
    """A URL without its user and password, and the password."""
    parts = _parse(url)
    if "@" not in parts.netloc:
        return url, ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), unquote(parts.password or "")


def _parse(url: str) -> SplitResult:
    """The error quotes nothing, as any part of a malformed URL may be a token. Those of `urlsplit` do."""
    url = url.strip()
    with suppress(ValueError):
        parts = urlsplit(url if "://" in url else f"http://{url}")
        has_host = parts.hostname and parts.port != 0 and not parts.netloc.endswith(":")
        if parts.scheme in ("http", "https") and has_host and not parts.query and "@" not in parts.fragment:
            return parts
    raise ValueError(
        f"a server's URL is written as {DEFAULT_URL}, with http or https and no query;"
        " a token in it must be percent-encoded"
    )


def _token_from_environment(url: str) -> str:
    """A password in BELIEFGYM_URL is for that server alone."""
    with suppress(ValueError):
        named, password = split_password(os.environ.get("BELIEFGYM_URL", ""))
        if password and Address(named, password).url == url:
            return password
    return os.environ.get(server_variable("TOKEN", url)) or os.environ.get("BELIEFGYM_TOKEN", "")


def server_variable(kind: str, url: str) -> str:
    """The variable in which child processes inherit a private server's TOKEN or FLAGS."""
    return f"BELIEFGYM_{kind}_{url.encode().hex().upper()}"


def segment(name: str) -> str:
    """A user's name for something, as one part of a path."""
    if not name:
        raise ValueError("the name is empty")
    return quote(name, safe="")
