"""Sorts a call's keyword arguments into a request's fields and the environment's parameters.

The server's OpenAPI document says which names are fields. It is fetched once for each server, and
only when a call turns out to need it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from typing import Any, TypeVar

from beliefgym.address import segment
from beliefgym.encoding import Json, given
from beliefgym.errors import InvalidRequest, ServerError
from beliefgym.server import Server

_Reply = TypeVar("_Reply")

_documents: dict[str, Json] = {}  # by the server's URL


def call(
    server: Server,
    operation: str,
    env: str,
    options: Mapping[str, Any],
    send: Callable[[Json], _Reply],
    client_options: Collection[str] = (),
) -> _Reply:
    """Sends a request about one problem to the route that has this `operation` id.

    Until the document is at hand, every keyword is tried as a field, which is right unless one is a
    parameter. A refusal changes nothing on the server, so the request can then be sorted and sent again.
    """
    options = given(with_horizon(options))
    if server.address.url not in _documents:
        try:
            return send({"env": env, **options})
        except InvalidRequest:
            if {*options} <= {*route_fields(server, operation)}:
                raise
    fields = route_fields(server, operation)
    with naming_unknown(server, [env], options, [*fields, *client_options]):
        return send(problem_request(env, options, fields))


def route_fields(server: Server, operation: str) -> list[str]:
    """The names that a route takes in its body or its query, apart from `env`."""
    routes = (route for methods in _document(server)["paths"].values() for route in methods.values())
    route = next(route for route in routes if route["operationId"] == operation)
    if body := route.get("requestBody"):
        return schema_fields(server, body["content"]["application/json"]["schema"]["$ref"].split("/")[-1])
    return [parameter["name"] for parameter in route["parameters"] if parameter["in"] == "query"]


def schema_fields(server: Server, schema: str) -> list[str]:
    """The fields of one of the document's schemas, apart from `env`."""
    return [
        name for name in _document(server)["components"]["schemas"][schema]["properties"] if name != "env"
    ]


def _document(server: Server) -> Json:
    if server.address.url not in _documents:
        _documents[server.address.url] = server.get("/openapi.json")
    return _documents[server.address.url]


def problem_request(env: str, options: Mapping[str, Any], fields: Collection[str]) -> Json:
    """Any option but these `fields` is a parameter of the environment, as with `gymnasium.make`."""
    request: Json = {"env": env}
    params: Json = {}
    for name, value in options.items():
        (request if name in fields else params)[name] = value
    if params:
        request["params"] = {**request.get("params", {}), **params}
    return request


def with_horizon(options: Mapping[str, Any]) -> Json:
    """Renames `max_episode_steps`, which is Gymnasium's name for the horizon."""
    renamed = dict(options)
    limit = renamed.pop("max_episode_steps", None)
    if limit is None:
        return renamed
    horizon, asked = "none" if limit == -1 else limit, options.get("horizon")
    if asked not in (None, horizon):
        raise ValueError(
            f"the time limit is the horizon, but max_episode_steps is {limit} and horizon is {asked!r}:"
            " give max_episode_steps alone"
        )
    return {**renamed, "horizon": horizon}


@contextmanager
def naming_unknown(
    server: Server, envs: Iterable[str], options: Iterable[str], known: list[str]
) -> Iterator[None]:
    """Corrects the server, to which a misspelt option looks like a parameter of the environment."""
    try:
        yield
    except InvalidRequest as refusal:
        loose = [name for name in options if name not in known]
        with suppress(ServerError):  # if the server cannot describe one, its refusal stands
            for env in envs if loose else ():
                params = [param["name"] for param in server.get(f"/v1/envs/{segment(env)}").get("params", ())]
                if unknown := [name for name in loose if name not in params]:
                    refusal.args = (_unknown_option(unknown[0], known, env, params),)
                    break
        raise


def _unknown_option(name: str, options: list[str], env: str, params: list[str]) -> str:
    close = get_close_matches(name, options + params, 1)
    hint = f' (did you mean "{close[0]}"?)' if close else ""
    more = f"; {env} also takes {', '.join(params)}" if params else ""
    return f'there is no option "{name}"{hint}: the options are {", ".join(options)}{more}'
