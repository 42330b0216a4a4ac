"""Turns the server's indices into a hosted environment's observations, and its actions into indices."""

import base64
import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from beliefgym.encoding import Json
from beliefgym.errors import InvalidAction

Indices = NDArray[np.integer[Any]]


class Values:
    """The spaces and observations of one model, which all its environments share."""

    def __init__(self, described: Json) -> None:
        self._described = described
        self.observations = _table(described["observation_space"])
        actions = described["action_space"]
        are_indices = actions["type"] == "discrete" and not any(actions.get("start", ()))
        self.actions = None if are_indices else Actions(actions)

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        """New objects each time, since a space has a generator, and wrappers change it."""
        return _space(self._described["observation_space"]), _space(self._described["action_space"])


_fetched: "weakref.WeakValueDictionary[str, Values]" = weakref.WeakValueDictionary()


def shared_values(spaces_hash: str, fetch: Callable[[], Json]) -> Values:
    values = _fetched.get(spaces_hash)
    if values is None:
        values = _fetched[spaces_hash] = Values(fetch())
    return values


class Actions:
    """A `MultiDiscrete`, or a `Discrete` that does not start at 0."""

    def __init__(self, described: Json) -> None:
        self._space, self._shape = _space(described), _shape(described)
        self._sizes = tuple(described["n"])
        self._start = np.array(described.get("start", 0))

    def indices(self, actions: Any, batch: tuple[int, ...] = ()) -> Any:
        try:
            given = np.asarray(actions)
            if given.shape == batch + self._shape and (given.dtype.kind in "biu" or (given % 1 == 0).all()):
                offsets = given.reshape(*batch, -1).astype(np.int64) - self._start
                return np.ravel_multi_index(tuple(offsets.T), self._sizes)
        except (ValueError, TypeError):
            pass
        wanted = f"{batch[0]} actions" if batch else "an action"
        raise InvalidAction(f"expected {wanted} of {self._space}, found {actions!r}", "invalid_action")


class _Arrays:
    def __init__(self, described: Json) -> None:
        self._values = _unpack(described, "values").reshape(-1, *_shape(described))
        self._indices = np.array(described.get("indices", range(len(self._values))), np.intp)
        self._is_number = described["type"] == "discrete"

    def one(self, observation: int) -> Any:
        index = self._indices[observation]
        return self._values.item(index) if self._is_number else self._values[index, ...].copy()

    def batch(self, observations: Indices) -> Any:
        return self._values.take(self._indices.take(observations), axis=0)


class _Texts:
    def __init__(self, described: Json) -> None:
        texts = np.array(described["texts"], object)
        self._texts = texts[described["indices"]] if "indices" in described else texts
        self._is_constant = len(texts) == 1

    def one(self, observation: int) -> Any:
        return self._texts[observation]

    def batch(self, observations: Indices) -> Any:
        if self._is_constant:
            return (self._texts[0],) * len(observations)
        return tuple(self._texts.take(observations).tolist())


class _Parts:
    def __init__(self, described: Json) -> None:
        self._parts = [_table(part) for part in described.get("spaces", ())]
        self._keys = described.get("keys", ()) if described["type"] == "dict" else None

    def one(self, observation: int) -> Any:
        return self._join([part.one(observation) for part in self._parts])

    def batch(self, observations: Indices) -> Any:
        return self._join([part.batch(observations) for part in self._parts])

    def _join(self, parts: list[Any]) -> Any:
        return tuple(parts) if self._keys is None else dict(zip(self._keys, parts, strict=True))


def _table(described: Json) -> _Arrays | _Texts | _Parts:
    """Looks up `one` observation, or a `batch` as Gymnasium's vectors join it. No result shares memory."""
    if described["type"] in ("dict", "tuple"):
        return _Parts(described)
    return _Texts(described) if described["type"] == "text" else _Arrays(described)


def _space(described: Json) -> Space[Any]:
    kind, shape, dtype = described["type"], _shape(described), described.get("dtype", "")
    if kind in ("dict", "tuple"):
        parts = [_space(part) for part in described.get("spaces", ())]
        if kind == "tuple":
            return spaces.Tuple(parts)
        return spaces.Dict(list(zip(described.get("keys", ()), parts, strict=True)))
    if kind == "text":
        least, charset = described.get("min_length", 0), described.get("charset", "")
        return spaces.Text(described.get("max_length", 0), min_length=least, charset=charset)
    if kind == "box":
        low, high = (np.resize(_unpack(described, bound), shape) for bound in ("low", "high"))
        return spaces.Box(low, high, shape, dtype)
    if kind == "multi_binary":
        return spaces.MultiBinary(described["n"][0] if "n" in described else shape)
    sizes, start = described["n"], described.get("start", [0] * math.prod(shape))
    if kind == "multi_discrete":
        return spaces.MultiDiscrete(np.reshape(sizes, shape), dtype, start=np.reshape(start, shape))
    own_type: Json = {} if dtype == "int64" else {"dtype": dtype}  # Gymnasium 1.1 has no other
    return spaces.Discrete(sizes[0], start=start[0], **own_type)


def _shape(described: Json) -> tuple[int, ...]:
    return tuple(described.get("shape", ()))


def _unpack(described: Json, key: str) -> NDArray[Any]:
    dtype = np.dtype(described["dtype"])
    return np.frombuffer(base64.b64decode(described[key]), dtype.newbyteorder("<")).astype(dtype)
