"""Gives a forked process clones of its parent's instances.

The parent makes them just before the fork, as it may step again before the child first does. A
child often ends without deleting them, so it holds a pipe open, and the parent deletes them once
that has closed.
"""

import atexit
import os
import threading
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakValueDictionary

from beliefgym.address import Address
from beliefgym.connection import FAILURES, fetch_once
from beliefgym.encoding import Json, decode
from beliefgym.errors import ServerError
from beliefgym.handle import delete, path_of
from beliefgym.server import Server


class Forkable(Protocol):
    server: Server

    def path_to_clone(self) -> str | None:
        """Its path on the server, unless a copy needs nothing from there."""

    def leave_parent(self, clone: Json | str) -> None:
        """Gives the child the description of its clone, or the reason why it has none."""


@dataclass
class _Fork:
    """A fork that is under way."""

    clones: dict[Forkable, Json | str] = field(default_factory=dict)
    paths: list[tuple[Address, str]] = field(default_factory=list)
    pipe: tuple[int, int] | None = None


_instances: "WeakValueDictionary[int, Forkable]" = WeakValueDictionary()
_children: dict[int, list[tuple[Address, str]]] = {}  # each child's clones, by the reading end of its pipe
_under_way = threading.local()


def track(instance: Forkable) -> None:
    _instances[id(instance)] = instance


def _tracked() -> list[Forkable]:
    # Iterating would fail if another thread added one meanwhile.
    return [instance for reference in _instances.valuerefs() if (instance := reference())]


def delete_abandoned_clones() -> None:
    """Deletes the clones of the children that have ended."""
    for pipe in list(_children):
        if paths := _children.pop(pipe, None):  # so that no other thread reads this pipe
            try:
                os.read(pipe, 1)
            except BlockingIOError:
                _children[pipe] = paths
                continue
            os.close(pipe)
            for address, path in paths:
                delete(address, path)


def _before() -> None:
    fork = _under_way.fork = _Fork()
    delete_abandoned_clones()
    unreachable: dict[str, str] = {}
    for instance in _tracked():
        if not (path := instance.path_to_clone()):
            continue
        address = instance.server.address
        if address.url in unreachable:
            fork.clones[instance] = unreachable[address.url]
            continue
        try:  # once, as most forks never use an environment, and should not wait for its server
            view = decode(fetch_once(address, "POST", f"{path}/clone", instance.server.reply_timeout))
        except ServerError as refusal:
            fork.clones[instance] = str(refusal)
        except FAILURES as failure:
            fork.clones[instance] = unreachable[address.url] = f"{address.url} did not answer ({failure})"
        else:
            fork.clones[instance] = view
            fork.paths.append((address, path_of(view)))
    if fork.paths:
        fork.pipe = os.pipe()


def _after_in_parent() -> None:
    fork = vars(_under_way).pop("fork")
    if fork.pipe:
        reading, writing = fork.pipe
        os.close(writing)
        os.set_blocking(reading, False)
        _children[reading] = fork.paths


def _after_in_child() -> None:
    fork = vars(_under_way).pop("fork", _Fork())  # a program in C may run this hook alone
    for instance in _tracked():
        instance.leave_parent(fork.clones.get(instance, "the parent made no clone"))
    while _children:
        os.close(_children.popitem()[0])
    if fork.pipe:
        os.close(fork.pipe[0])


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_after_in_parent, after_in_child=_after_in_child)
    atexit.register(delete_abandoned_clones)
