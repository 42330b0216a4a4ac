"""Saves and restores the attributes of an environment and its wrappers.

A snapshot is made of parts. A part holds one attribute, or several that share a mutable object.
A step changes few of them, and only those are frozen after it and thawed before the next.
"""

import marshal
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from beliefgym.enumeration.freezing import ATOMS, Freezer, Shared, Thawer, Unfreezable
from beliefgym.enumeration.watch import Watch
from beliefgym.errors import NotEnumerable

Slot = tuple[int, str]  # a layer's index, from the environment outwards, and an attribute's name
Snapshot = tuple[bytes, ...]  # its parts, sorted
Replace = Callable[[Any], Any] | None  # as a Freezer takes it

_CANONICAL = 2  # the last version of marshal that writes equal values as equal bytes
_CACHED_PARTS = 10_000
_ABSENT = object()


@dataclass(eq=False)
class _Group:
    """A part that has just been frozen."""

    data: bytes
    slots: list[Slot]
    ids: set[int]  # of its mutable objects


@dataclass(eq=False)
class _Part:
    """A part that has been thawed."""

    data: bytes
    values: dict[Slot, Any]
    ids: set[int]  # of its mutable objects
    watch: Watch | None


class Snapshots:
    def __init__(self, layers: Sequence[Any], shared: Shared) -> None:
        self._layers, self._shared = layers, shared
        self._cache: dict[bytes, _Part] = {}
        self._restored: Snapshot = ()
        self._parts: dict[bytes, _Part] = {}  # the restored ones
        self._part_of: dict[Slot, _Part] = {}
        self._watched: dict[_Part, Watch] = {}
        self._saved: list[dict[str, Any]] = [{} for _ in layers]
        self._namespaces = [(vars(layer), saved) for layer, saved in zip(layers, self._saved, strict=True)]
        self._mutated: list[_Part] | None = []  # None until it is asked for

    def restore(self, snapshot: Snapshot) -> None:
        mutated = self._find_mutated()
        for part in mutated:
            self._unload(part)
            self._cache.pop(part.data, None)
        if snapshot is self._restored:
            for part in mutated:
                self._load(part.data)
        else:
            for data in self._parts.keys() - snapshot:
                self._unload(self._parts[data])
            for data in set(snapshot).difference(self._parts):
                self._load(data)
        for namespace, saved in self._namespaces:
            namespace.clear()
            namespace.update(saved)
        self._restored, self._mutated = snapshot, None

    def take(self, replace: Replace = None) -> Snapshot:
        """The present state: the restored snapshot, with the parts that have changed since frozen anew."""
        dirty = set(self._find_mutated())
        slots: set[Slot] = set()
        for layer, (namespace, saved) in enumerate(self._namespaces):
            for name, value in namespace.items():
                if value is not saved.get(name, _ABSENT):
                    slots.add((layer, name))
            if not saved.keys() <= namespace.keys():
                slots.update((layer, name) for name in saved.keys() - namespace.keys())
        dirty.update(self._part_of[slot] for slot in slots if slot in self._part_of)
        parts = list(self._restored)
        for part in dirty:
            slots.update(part.values)
        parts += self._freeze(slots, dirty, replace)
        for part in dirty:
            parts.remove(part.data)
        parts.sort()
        return tuple(parts)

    def _freeze(self, slots: set[Slot], dirty: set[_Part], replace: Replace) -> list[bytes]:
        """Adds to `dirty` the parts that have come to share an object with the slots."""
        atoms: list[bytes] = []
        groups: list[_Group] = []
        for slot in slots:
            value = self._namespaces[slot[0]][0].get(slot[1], _ABSENT)
            if type(value) in ATOMS:
                atoms.append(marshal.dumps(((slot,), ("tuple", value)), _CANONICAL))
            elif value is not _ABSENT:
                group = self._group([slot], replace)
                parts = [p for p in self._watched if p not in dirty and not group.ids.isdisjoint(p.ids)]
                others = [other for other in groups if not group.ids.isdisjoint(other.ids)]
                if parts or others:
                    dirty.update(parts)
                    groups = [other for other in groups if other not in others]
                    joined = chain([slot], *(part.values for part in parts), *(g.slots for g in others))
                    group = self._group(sorted(joined), replace)
                groups.append(group)
        return atoms + [group.data for group in groups]

    def _group(self, slots: list[Slot], replace: Replace) -> _Group:
        freezer = Freezer(self._shared, replace)
        try:
            values = freezer.freeze_all(self._namespaces[layer][0][name] for layer, name in slots)
        except Unfreezable as error:
            raise NotEnumerable(
                f"{self.name(slots)} holds a {type(error.args[0]).__name__}, whose state cannot be saved"
            ) from None
        data = marshal.dumps((tuple(slots), values), _CANONICAL)
        return _Group(data, slots, {*freezer.seen, *freezer.buffers})

    def _find_mutated(self) -> list[_Part]:
        if self._mutated is None:
            self._mutated = [part for part, watch in self._watched.items() if watch.changed()]
        return self._mutated

    def _load(self, data: bytes) -> None:
        if (part := self._cache.get(data)) is None:
            if len(self._cache) == _CACHED_PARTS:
                self._cache.clear()
            part = self._cache[data] = self._thaw(data)
        self._parts[data] = part
        if part.watch:
            self._watched[part] = part.watch
        for slot, value in part.values.items():
            self._part_of[slot], self._saved[slot[0]][slot[1]] = part, value

    def _unload(self, part: _Part) -> None:
        del self._parts[part.data]
        self._watched.pop(part, None)
        for slot in part.values:
            del self._part_of[slot], self._saved[slot[0]][slot[1]]

    def _thaw(self, data: bytes) -> _Part:
        slots, frozen = marshal.loads(data)
        thawer = Thawer(self._shared)
        values = dict(zip(slots, thawer.thaw(frozen), strict=True))
        watch = Watch(thawer.made, self._shared) if thawer.made else None
        return _Part(data, values, set(map(id, thawer.made)), watch)

    def name(self, slots: Iterable[Slot]) -> str:
        return " and ".join(f"{type(self._layers[layer]).__name__}.{name}" for layer, name in slots)

    def contrast(self, first: Snapshot, second: Snapshot) -> str:
        """Two snapshots, by the attributes in which they differ."""
        sides = (set(first) - set(second), set(second) - set(first))
        return " and ".join("{" + self._show(sorted(parts)) + "}" for parts in sides)

    def _show(self, parts: Iterable[bytes]) -> str:
        values = (pair for data in parts for pair in self._thaw(data).values.items())
        return ", ".join(f"{name}={value!r:.200}" for (_, name), value in values)


def slots_in(part: bytes) -> tuple[Slot, ...]:
    slots: tuple[Slot, ...] = marshal.loads(part)[0]
    return slots
