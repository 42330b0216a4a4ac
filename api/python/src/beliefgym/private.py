"""Servers that this process starts. Each has a free port and a token, and ends with its owner."""

import hashlib
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from typing import Any

from beliefgym.address import DEFAULT_URL, Address, server_variable
from beliefgym.command import find_command
from beliefgym.connection import FAILURES, fetch_once
from beliefgym.errors import ServerUnreachable

_ANSWER_SECONDS = 10


class PrivateServer:
    """The process of `beliefgym serve --owner`, which watches the owner itself and so outlasts no SIGKILL."""

    def __init__(self, *flags: str) -> None:
        """The flags include `--owner` and `--share`."""
        command = [find_command(), "serve", "--listen=127.0.0.1:0", "--log-level=error"]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            # In a session of its own, or without a console on Windows, it is out of Ctrl-C's reach.
            self._process = subprocess.Popen(
                [*command, *flags],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=self._log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as failure:
            self._log.close()
            raise ServerUnreachable(f"the server did not start: {failure}") from None
        assert self._process.stdout
        with self._process.stdout as output:
            line = output.readline().decode()
        is_ours = line.startswith("Listening")  # otherwise it names a server that another worker has started
        if not is_ours:
            self._process.wait()
        if "http://" not in line:
            raise ServerUnreachable(f"the server did not start: {self._take_log().strip()}")
        self.address = Address(line.split()[-1])
        os.environ[server_variable("TOKEN", self.address.url)] = self.address.given_token
        # A worker may be the first to find that the server was killed, and then needs its flags.
        os.environ.setdefault(server_variable("FLAGS", self.address.url), json.dumps(flags))
        if is_ours:
            _latest[self.address.url] = self
        self._starter = os.getpid()
        # At exit the latest finalizer runs first, so this follows the closing of the environments.
        self._leaving = weakref.finalize(PrivateServer, self._leave)

    def stop(self) -> None:
        """Returns once the server has stored everything and ended."""
        if os.getpid() == self._starter and self._leaving.detach():
            self._store_runs()  # Windows ends a process without warning it
            self._process.terminate()
            self._process.wait()
            for kind in ("TOKEN", "FLAGS"):
                os.environ.pop(server_variable(kind, self.address.url), None)
            sys.stderr.write(self._take_log())

    def _leave(self) -> None:
        """The server runs on for other exit handlers and workers, but the next script must find its runs."""
        if os.getpid() == self._starter:
            self._store_runs()
            sys.stderr.write(self._take_log())
        self._process.returncode = 0  # or Python warns that it is still running

    def _store_runs(self) -> None:
        with suppress(*FAILURES):
            fetch_once(self.address, "GET", "/v1/runs?limit=1", _ANSWER_SECONDS)  # any read stores them

    def _take_log(self) -> str:
        with self._log:
            self._log.seek(0)
            return self._log.read().decode(errors="replace")


_latest: dict[str, PrivateServer] = {}  # by URL


def restart_if_killed(url: str) -> bool:
    """Starts a private server again, with its address and token, unless it was stopped in good order."""
    if flags := os.environ.get(server_variable("FLAGS", url)):
        with _starting, suppress(ServerUnreachable):
            PrivateServer(*json.loads(flags), "--restart")
            return True
    return False


def stop(url: str) -> None:
    """Stops a server that this process has started."""
    _latest[url].stop()


class OnDemand(Address):
    """The address of a server that was started for want of one. A pickle does not hold on to it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return find_server, (None, None)


_on_demand: OnDemand | None = None
_starting = threading.Lock()


def find_server(url: str | None, token: str | None) -> Address:
    """The server that is named, or the one at the default address, or else one that it starts."""
    global _on_demand
    if url or os.environ.get("BELIEFGYM_URL"):
        return Address(url, token)
    # A process and its workers have one key, and the first of them to need a server starts it for all.
    family = hashlib.sha256(multiprocessing.current_process().authkey).hexdigest()[:16].upper()
    owner_variable = f"BELIEFGYM_OWNER_{family}"
    if owner_variable not in os.environ and _answers(default := Address(DEFAULT_URL, token)):
        return default
    with _starting:
        if not (_on_demand and _answers(_on_demand)):
            parent = multiprocessing.parent_process()
            owner = os.environ.get(owner_variable) or str(parent.pid if parent else os.getpid())
            address = PrivateServer(f"--owner={owner}", f"--share={family}-{owner}").address
            _on_demand = OnDemand(address.url, address.given_token)
            os.environ[owner_variable] = owner
        return _on_demand


def _answers(address: Address) -> bool:
    """Many other programs listen on the default port, and some have a /healthz."""
    with suppress(*FAILURES, ValueError, TypeError):
        return "needs_token" in json.loads(fetch_once(address, "GET", "/healthz", _ANSWER_SECONDS))
    return False


def _unlock_in_child() -> None:
    global _starting
    _starting = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_in_child)
