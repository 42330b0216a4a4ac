"""Turns objects into nested tuples that are equal if the objects are, and back.

A pickle would not do. Its bytes depend on the order of sets and on which strings are one object,
it parts an array from its views, and a class's own `__getstate__` may leave state out.
"""

import io
import pickle
import random
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MemberDescriptorType, MethodType
from typing import Any

import numpy as np

from beliefgym.enumeration.continuous import Continuous
from beliefgym.errors import NotEnumerable

Frozen = Any  # an atom, or a tuple that begins with the name of its kind
ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # a class written in Python has only the first flag


class Shared:
    """The objects that snapshots refer to rather than hold. Each process has the same list."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.indices: dict[int, int] = {}
        self.owners: dict[CodeType, FunctionType] = {}  # for each piece of code, a function with its globals

    def add(self, value: object) -> None:
        if self.indices.setdefault(id(value), len(self.objects)) == len(self.objects):
            self.objects.append(value)


class Unfreezable(Exception):
    """Holds an object whose state cannot be read."""


class Freezer:
    """Freezes values that may share objects, and lists the mutable objects in `seen`.

    Args:
        replace: Says what stands for a random generator, or for an object whose state cannot be read.
    """

    def __init__(self, shared: Shared, replace: Callable[[Any], Any] | None = None) -> None:
        self._shared, self._replace = shared, replace
        self.seen: dict[int, tuple[int, Any]] = {}  # by id, each object's number and itself
        self.buffers: dict[int, int] = {}  # by the id of the array that owns it, how many arrays use it
        self._viewed: set[int] = set()

    def freeze_all(self, values: Iterable[Any]) -> Frozen:
        listed = tuple(values)
        frozen = self.freeze(listed)
        if viewed := {owner for owner, users in self.buffers.items() if users > 1}:
            self.seen, self._viewed = {}, viewed
            return self.freeze(listed)
        return frozen

    def freeze(self, value: Any) -> Frozen:
        kind = type(value)
        if kind in ATOMS:
            return value
        if kind is tuple:
            return ("tuple", *map(self.freeze, value))
        if isinstance(value, np.number | np.bool_ | np.str_):
            return ("scalar", value.dtype.char, value.item())
        if (index := self._shared.indices.get(id(value))) is not None:
            return ("shared", index)
        if id(value) in self.seen:
            return ("seen", self.seen[id(value)][0])
        if kind is frozenset:
            return ("frozenset", *map(self.freeze, sorted(value, key=repr)))
        if isinstance(value, tuple) and hasattr(kind, "_make"):
            return ("namedtuple", self.freeze(kind), *map(self.freeze, value))
        if kind in (MethodType, BuiltinMethodType) and isinstance(value.__self__, GENERATORS):
            return ("attribute", self.freeze(value.__self__), value.__name__)  # of the generator's stand-in
        if kind is MethodType:
            return ("method", self.freeze(value.__func__), self.freeze(value.__self__))
        if kind is Continuous:
            value.refuse()
        if self._replace and isinstance(value, GENERATORS) and (other := self._replace(value)) is not value:
            return self.freeze(other)
        try:
            return self._freeze_object(value)
        except (TypeError, AttributeError, pickle.PicklingError):
            if self._replace is None:
                raise Unfreezable(value) from None
            self.seen.pop(id(value), None)
            return self.freeze(self._replace(value))

    def _freeze_object(self, value: Any) -> Frozen:
        kind: Any = type(value)
        freeze = self.freeze
        nested = kind is FunctionType and value.__code__ in self._shared.owners
        if not nested and isinstance(value, type | FunctionType | Enum | np.dtype | np.ufunc | range | slice):
            return ("pickle", pickle.dumps(value))
        self.seen[id(value)] = (len(self.seen), value)
        if kind is list:
            return ("list", *map(freeze, value))
        if kind is dict:
            return ("dict", *self._pairs(value.items()))
        if kind is set:
            return ("set", *map(freeze, sorted(value, key=repr)))
        if isinstance(value, np.ndarray | np.void) and (frozen := self._freeze_array(value)):
            return frozen
        if kind is CellType:
            return ("cell", freeze(value.cell_contents))
        if nested:
            parts = (value.__code__, value.__closure__, value.__defaults__, value.__kwdefaults__)
            return ("function", *map(freeze, parts))
        if _is_pandas(kind):
            return ("pandas", _pickle_by_value(value))
        if (slots := slots_of(kind)) is not None:
            filled = [(name, getattr(value, name)) for name in slots if hasattr(value, name)]
            return ("object", freeze(kind), *self._pairs([*getattr(value, "__dict__", {}).items(), *filled]))
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):  # the name of a built-in
            del self.seen[id(value)]
            return ("pickle", pickle.dumps(value))
        make, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        return ("reduced", *map(freeze, (make, arguments, state, tuple(items or ()), tuple(pairs or ()))))

    def _pairs(self, pairs: Iterable[tuple[Any, Any]]) -> list[Frozen]:
        return [(self.freeze(key), self.freeze(item)) for key, item in pairs]

    def _freeze_array(self, value: Any) -> Frozen:
        """Keeps together an array, its views and its records. Gives None for one that must be pickled."""
        owner = value
        while isinstance(owner.base, np.ndarray | np.void):
            owner = owner.base
        self.buffers[id(owner)] = self.buffers.get(id(owner), 0) + 1
        is_viewed = id(owner) in self._viewed or id(owner) in self._shared.indices
        array = np.asarray(value) if type(value) is np.void else value
        if is_viewed and not (is_numeric_array(array) and is_numeric_array(owner)):
            raise NotEnumerable(
                f"the environment keeps a view of an array ({type(value).__name__} of {value.dtype}), which a"
                " snapshot cannot hold. Keep an index into the array instead"
            )
        if not is_numeric_array(array) or (array is not value and not is_viewed):
            return None
        dtype = array.dtype.str if array.dtype.names is None else self.freeze(array.dtype)
        if not is_viewed:
            return ("array", dtype, array.shape, array.tobytes(), None)
        if owner is value:
            return ("array", dtype, array.shape, array.ravel("K").tobytes(), array.strides)
        kind, offset = "view" if array is value else "record", array.ctypes.data - owner.ctypes.data
        return (kind, dtype, array.shape, self.freeze(owner), offset, array.strides)


class Thawer:
    """Undoes a Freezer, and lists the mutable objects in `made`."""

    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self.made: list[Any] = []

    def thaw(self, frozen: Frozen) -> Any:
        if type(frozen) is not tuple:
            return frozen
        thaw = self.thaw
        match frozen:
            case ("tuple", *items):
                return tuple(map(thaw, items))
            case ("scalar", dtype, item):
                return np.dtype(dtype).type(item)
            case ("shared", index):
                return self._shared.objects[index]
            case ("seen", number):
                return self.made[number]
            case ("frozenset", *items):
                return frozenset(map(thaw, items))
            case ("namedtuple", kind, *items):
                return thaw(kind)._make(map(thaw, items))
            case ("method", function, owner):
                return MethodType(thaw(function), thaw(owner))
            case ("attribute", owner, name):
                return getattr(thaw(owner), name)
            case ("pickle", data):
                return pickle.loads(data)
        return self._thaw_object(frozen)

    def _thaw_object(self, frozen: Frozen) -> Any:
        """Numbers an object before its contents, which may refer to it."""
        thaw, made, number = self.thaw, self.made, len(self.made)
        made.append(None)
        value: Any
        match frozen:
            case ("list", *items):
                value = made[number] = []
                value.extend(map(thaw, items))
            case ("dict", *pairs):
                value = made[number] = {}
                value.update((thaw(key), thaw(item)) for key, item in pairs)
            case ("set", *items):
                made[number] = set(map(thaw, items))
            case ("array", dtype, shape, data, strides):
                made[number] = np.ndarray(shape, thaw(dtype), data, 0, strides).copy("K")
            case ("view", dtype, shape, owner, offset, strides):
                made[number] = np.ndarray(shape, thaw(dtype), thaw(owner).ravel("K"), offset, strides)
            case ("record", dtype, _, owner, offset, _):
                made[number] = np.ndarray((), thaw(dtype), thaw(owner).ravel("K"), offset)[()]
            case ("cell", contents):
                value = made[number] = CellType()
                value.cell_contents = thaw(contents)
            case ("function", code, closure, defaults, keywords):
                namespace = self._shared.owners[code := thaw(code)].__globals__
                value = made[number] = FunctionType(code, namespace, closure=thaw(closure))
                value.__defaults__, value.__kwdefaults__ = thaw(defaults), thaw(keywords)
            case ("object", kind, *pairs):
                value = made[number] = object.__new__(thaw(kind))
                for name, item in pairs:
                    object.__setattr__(value, name, thaw(item))
            case ("pandas", data):
                made[number] = pickle.loads(data)
            case ("reduced", make, arguments, state, items, pairs):
                value = made[number] = thaw(make)(*thaw(arguments))
                _fill(value, thaw(state), thaw(items), thaw(pairs))
        return made[number]


def _fill(value: Any, state: Any, items: Iterable[Any], pairs: Iterable[tuple[Any, Any]]) -> None:
    """The rest of `__reduce__`'s protocol."""
    if state is not None and hasattr(value, "__setstate__"):
        value.__setstate__(state)
    elif state is not None:
        vars(value).update(state)
    for item in items:
        value.append(item)
    for key, item in pairs:
        value[key] = item


@cache
def _is_pandas(kind: type) -> bool:
    """Its attributes hold compiled caches, which merely reading it fills, and which its pickles leave out."""
    return any(base.__module__.partition(".")[0] == "pandas" for base in kind.__mro__)


def _pickle_by_value(value: Any) -> bytes:
    pickler = pickle.Pickler(file := io.BytesIO())
    pickler.fast = True  # keeps no memo, so that equal strings give equal bytes
    pickler.dump(value)
    return file.getvalue()


def is_numeric_array(value: Any) -> bool:
    return type(value) is np.ndarray and not value.dtype.hasobject


@cache
def slots_of(kind: type) -> tuple[str, ...] | None:
    """The slots of a class that is written wholly in Python. Any other class gives None."""
    bases = kind.__mro__[:-1]
    if _is_pandas(kind) or any(
        base.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE for base in bases
    ):
        return None
    if any(type(vars(base).get("__new__")) is BuiltinMethodType for base in bases):
        return None
    return tuple(
        name for base in bases for name, field in vars(base).items() if type(field) is MemberDescriptorType
    )
