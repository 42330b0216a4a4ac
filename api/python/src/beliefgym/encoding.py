"""Python's and NumPy's values as the JSON and the queries of requests."""

import json
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from typing import Any
from urllib.parse import urlencode

import numpy as np

from beliefgym.errors import ServerError

Json = dict[str, Any]


def given(fields: Mapping[str, Any]) -> Json:
    """Leaves out those that are None."""
    return {name: value for name, value in fields.items() if value is not None}


def encode(value: Any) -> bytes:
    encoder = json.JSONEncoder(default=_plain, allow_nan=False, separators=(",", ":"))
    try:
        return encoder.encode(value).encode()
    except TypeError:  # the encoder hands values to `default`, but never keys
        return encoder.encode(_with_plain_keys(value)).encode()


def _with_plain_keys(value: Any) -> Any:
    """A table that an agent has filled is keyed by NumPy's integers."""
    if isinstance(value, Mapping):
        return {k.item() if isinstance(k, np.generic) else k: _with_plain_keys(v) for k, v in value.items()}
    return [_with_plain_keys(item) for item in value] if isinstance(value, list | tuple) else value


def decode(body: bytes) -> Json:
    try:
        reply: Json = json.loads(body)
    except ValueError:
        raise ServerError(f"the reply is not from a beliefgym server: {body[:200]!r}") from None
    return reply


def _plain(value: Any) -> Any:
    """What JSON lacks, as something that it has."""
    if isinstance(value, np.ndarray) and value.dtype == "S1":  # a map, as FrozenLake keeps it
        return [row.tobytes().decode() for row in value]
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, Fraction):
        return float(value)
    if isinstance(value, np.generic) or hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"cannot send a {type(value).__name__} to the server")


def with_query(path: str, query: Mapping[str, Any]) -> str:
    fields = {name: _query_text(value) for name, value in given(query).items()}
    return f"{path}?{urlencode(fields)}" if fields else path


def _query_text(value: Any) -> str:
    plain = json.loads(text := encode(value))
    if isinstance(plain, list):
        return ",".join(map(_query_text, plain))
    return plain if isinstance(plain, str) else text.decode()
