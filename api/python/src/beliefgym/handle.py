"""The ownership of an instance on a server."""

import os
import weakref
from contextlib import suppress

from beliefgym.address import Address
from beliefgym.connection import FAILURES, fetch_once
from beliefgym.encoding import Json
from beliefgym.stepping import ROUTES, request_template

_DELETE_SECONDS = 2


class Handle:
    """An instance's description and requests. It deletes the instance when it is collected, or at exit."""

    def __init__(self, address: Address, view: Json) -> None:
        self.view, self.path = view, path_of(view)
        self.delete = weakref.finalize(self, _delete_if_owner, address, self.path, os.getpid())
        self.templates = {route: request_template(address, self.path, route) for route in ROUTES}


def path_of(view: Json) -> str:
    return f"/v1/instances/{view['id']}"


def delete(address: Address, path: str) -> None:
    """Tries once: what it misses expires."""
    with suppress(*FAILURES):
        fetch_once(address, "DELETE", path, _DELETE_SECONDS)


def _delete_if_owner(address: Address, path: str, owner: int) -> None:
    if os.getpid() == owner:
        delete(address, path)
