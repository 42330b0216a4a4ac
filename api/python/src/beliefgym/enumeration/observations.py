"""Observations and users' keys as hashable values."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from beliefgym.describing import is_text
from beliefgym.enumeration.freezing import ATOMS, Freezer, Shared


def packer(space: Space[Any]) -> Callable[[Any], Hashable]:
    """A function that copies an observation, in the types of its space, into a value that `unpack` reads."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space)
        packers = [(key, packer(part)) for key, part in parts]
        return lambda value: tuple([pack(value[key]) for key, pack in packers])
    if is_text(space):
        return str
    dtype, size = np.dtype(space.dtype), int(np.prod(space.shape or ()))

    def pack(value: Any) -> bytes:
        given = np.asarray(value)
        array = given.astype(dtype, copy=False)
        if array.size != size or (array is not given and dtype.kind != "f" and (array != given).any()):
            raise ValueError(f"the observation {value!r} does not fit its space {space}")
        return (array + 0 if dtype.kind == "f" else array).tobytes()  # -0.0 is 0.0

    if isinstance(space, spaces.Discrete):
        return lambda value: value if type(value) is int else int(np.frombuffer(pack(value), dtype)[0])
    return pack


def unpack(space: Space[Any], packed: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: unpack(part, item) for (key, part), item in zip(space.items(), packed, strict=True)}
    if isinstance(space, spaces.Tuple):
        return tuple(unpack(part, item) for part, item in zip(space, packed, strict=True))
    return (
        np.frombuffer(packed, space.dtype).reshape(space.shape or ()) if isinstance(packed, bytes) else packed
    )


def hashable(key: Any, shared: Shared) -> Hashable:
    """Copies a user's key, which may hold arrays, lists and other objects."""
    if type(key) in ATOMS:
        return key  # type: ignore[no-any-return]
    if isinstance(key, np.ndarray | np.generic):
        return hashable(key.tolist(), shared)
    if isinstance(key, tuple | list):
        return tuple([hashable(item, shared) for item in key])
    if isinstance(key, set | frozenset | Mapping):
        return frozenset(
            hashable(item, shared) for item in (key.items() if isinstance(key, Mapping) else key)
        )
    return Freezer(shared).freeze_all([key])  # type: ignore[no-any-return]
