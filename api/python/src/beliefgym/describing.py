"""Writes Gymnasium's spaces, and the values of observations, as a JSON model's key "gymnasium"."""

import base64
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import ArrayLike, NDArray

from beliefgym.encoding import Json


def describe_spaces(
    observation_space: Space[Any], action_space: Space[Any], observations: Sequence[Any]
) -> Json:
    """The value of a JSON model's key "gymnasium".

    Args:
        observations: The value of each of the model's observations, by index; in an MDP, of each state.
            The model's actions must be numbered as in `list_actions`.
    """
    return {
        "observation_space": _with_values(observation_space, observations, "the observation"),
        "action_space": _describe_actions(action_space),
    }


def list_actions(space: Space[Any]) -> list[Any]:
    """The actions of a space, in the order of a model's indices: the last element changes fastest."""
    described = _describe_actions(space)
    if isinstance(space, spaces.Discrete):
        return list(range(int(space.start), int(space.start) + int(space.n)))
    offsets = np.indices(described["n"]).reshape(len(described["n"]), -1).T
    return list((offsets + described["start"]).astype(space.dtype).reshape(-1, *described["shape"]))


def is_text(space: Space[Any]) -> bool:
    return isinstance(space, spaces.Text) or np.dtype(space.dtype).kind == "U"


def _describe_actions(space: Space[Any]) -> Json:
    if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        raise TypeError(f"actions must be Discrete or MultiDiscrete, found {space}")
    return _describe_array(space, "the action")


def _with_values(space: Space[Any], values: Sequence[Any], place: str) -> Json:
    if isinstance(space, spaces.Dict):
        if not all(isinstance(key, str) for key in space):
            raise TypeError(f"the keys of {place} must be text, found {list(space)}")
        return {"type": "dict", "keys": list(space), "spaces": _parts(space.spaces.items(), values, place)}
    if isinstance(space, spaces.Tuple):
        return {"type": "tuple", "spaces": _parts(enumerate(space), values, place)}
    if is_text(space):
        return _describe_text(space, values, place)
    described = _describe_array(space, place)
    rows, indices = _distinct(_pack(_as_member(space, value, place)) for value in values)
    if len(rows) < len(values):
        described["indices"] = indices
    return {**described, "values": _base64(b"".join(rows))}


def _parts(parts: Iterable[tuple[Any, Space[Any]]], values: Sequence[Any], place: str) -> list[Json]:
    described = []
    for key, space in parts:
        try:
            own = [value[key] for value in values]
        except (LookupError, TypeError):
            raise ValueError(f"{place} lacks the part {key!r} of its space") from None
        described.append(_with_values(space, own, f"{place}[{key!r}]"))
    return described


def _describe_text(space: Space[Any], values: Sequence[Any], place: str) -> Json:
    """A space of another class becomes the smallest `Text` that holds the values."""
    if odd := [value for value in values if not isinstance(value, str)]:
        raise ValueError(f"{place} is {odd[0]!r}, but its space holds text")
    texts, indices = _distinct(values)
    if isinstance(space, spaces.Text):
        least, most, charset = space.min_length, space.max_length, list(space.character_list)
    else:
        least, most = min(map(len, texts), default=0), max(map(len, texts), default=0)
        charset = sorted(set("".join(texts)))
    sizes = {"min_length": least, "max_length": most, "charset": "".join(charset)}
    return {"type": "text", **sizes, "texts": texts, "indices": indices}


def _describe_array(space: Space[Any], place: str) -> Json:
    own: Json
    if isinstance(space, spaces.Box):
        own = {"type": "box", "low": _bound(space.low), "high": _bound(space.high)}
    elif isinstance(space, spaces.Discrete):
        own = {"type": "discrete", "n": [int(space.n)], "start": [int(space.start)]}
    elif isinstance(space, spaces.MultiDiscrete):
        own = {
            "type": "multi_discrete",
            "n": space.nvec.ravel().tolist(),
            "start": space.start.ravel().tolist(),
        }
    elif isinstance(space, spaces.MultiBinary):
        own = {"type": "multi_binary", **({"n": [space.n]} if isinstance(space.n, int) else {})}
    else:
        raise TypeError(
            f"the space of {place} is {space}, but only Box, Discrete, MultiDiscrete, MultiBinary, Text,"
            " Dict and Tuple can be hosted"
        )
    return {**own, "dtype": np.dtype(space.dtype).name, "shape": list(space.shape or ())}


def _as_member(space: Space[Any], value: ArrayLike, place: str) -> NDArray[Any]:
    """Casts as Gymnasium's vectors do. It may round a float, but changes no whole number."""
    try:
        given = np.asarray(value).reshape(space.shape or ())
        member = given.astype(space.dtype)
        if given.dtype.kind in "biuf" and (member.dtype.kind == "f" or (member == given).all()):
            return member
    except (ValueError, TypeError):
        pass
    raise ValueError(f"{place} is {value!r}, which does not fit its space {space}")


def _distinct(values: Iterable[Hashable]) -> tuple[list[Any], list[int]]:
    """The values without repeats, and where each one went."""
    places: dict[Hashable, int] = {}
    indices = [places.setdefault(value, len(places)) for value in values]
    return list(places), indices


def _bound(bound: NDArray[Any]) -> str:
    flat = bound.ravel()
    return _base64(_pack(flat[:1] if (flat == flat[:1]).all() else flat))


def _pack(array: NDArray[Any]) -> bytes:
    return array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
