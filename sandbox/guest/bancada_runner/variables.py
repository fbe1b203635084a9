"""The notebook's variables: loaded on first use, and saved only if they were used."""

import dis
import gc
import io
import pickle
import sys
import threading
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from bancada_runner import blobs, channel, pickling
from bancada_runner.channel import Message
from bancada_runner.pickling import Namespace, Pickled
from bancada_runner.summary import summarise

_SETTINGS = "(settings)"
# Up to this size, a pickle is made again, to tell a variable that was read from one that changed.
_SMALL_PICKLE = 200_000
# These hand out the whole namespace, where a variable that is not loaded would show as a blank.
_SEE_EVERYTHING = {"globals", "locals", "vars", "dir", "__dict__", "f_globals"}
_OVERWRITE = {
    dis.opmap[f"{verb}_{where}"] for verb in ("STORE", "DELETE") for where in ("NAME", "GLOBAL")
}
_PYTHON_OWN = {"__builtins__", "__annotations__", "__warningregistry__", "__doc__"}


@dataclass
class _Group:
    """Variables that share objects, and so are stored in one pickle."""

    blobs: list[str]
    keys: list["_Key"] = field(default_factory=list)
    stream: bytes | None = None
    as_loaded: dict[str, bytes | None] = field(default_factory=dict)
    loading: bool = False


class NotLoadedYet:
    """Stands in for a variable's value until its name is looked up."""


class _Key(str):
    """A variable's name, as a key of the namespace."""

    group: _Group
    owner: "Variables"

    def settle(self) -> None:
        """From now on it compares as a plain string."""
        self.__class__ = _Key


class _PendingKey(_Key):
    """The key of a variable that is not loaded yet.

    A dict compares keys whose hashes match, so every way of looking the name up (a function's
    globals, a class body, `eval`, `df.query`) calls `__eq__` first, and then finds the value. The
    namespace stays a plain dict, which Python needs for its fast paths.
    """

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        if str.__eq__(self, other) is not True:
            return False
        caller = sys._getframe(1)
        opcode = caller.f_code.co_code[caller.f_lasti]
        if opcode in _OVERWRITE and caller.f_globals is self.owner.namespace:
            self.settle()
        else:
            self.owner.load(self.group)
        return True


class Variables:
    def __init__(self, namespace: Namespace, groups: list[Message]) -> None:
        self.namespace = namespace
        self._ignored = set(namespace) | _PYTHON_OWN
        self._lock = threading.RLock()
        self._groups = [_Group(group["blobs"]) for group in groups]
        self._keys: dict[str, _Key] = {}
        self._used: list[str] = []
        self._load_everything = False
        self._depth = 0
        for group, stored in zip(self._groups, groups, strict=True):
            for name in stored["names"]:
                key = self._keys[name] = _PendingKey(name)
                key.group, key.owner = group, self
                group.keys.append(key)
                namespace[key] = NotLoadedYet()
        pickling.on_function_restored.append(self.prepare_for)

    def prepare_for(self, names: set[str]) -> None:
        """Loads what code that uses these names could reach without looking it up."""
        self._load_everything |= bool(names & _SEE_EVERYTHING)
        if self._load_everything and self._depth == 0:
            self._load_everything = False
            for group in self._groups:
                self.load(group)

    def load(self, group: _Group) -> None:
        with self._lock:
            pending = [key for key in group.keys if type(key) is _PendingKey]
            if not pending:
                return
            values = self._unpickle(group, pending)
            for key in pending:
                key.settle()
                self._fill(key, values[key])
            self._used += map(str, pending)
            self.prepare_for(set())

    def _fill(self, key: _Key, value: object) -> None:
        stand_in, self.namespace[key] = self.namespace.get(key), value
        # Libraries copy the namespace, as `df.query` does, and then look names up in the copy.
        if type(stand_in) is NotLoadedYet and sys.getrefcount(stand_in) > 2:
            for holder in gc.get_referrers(stand_in):
                if isinstance(holder, dict) and holder.get(key) is stand_in:
                    holder[key] = value

    def _unpickle(self, group: _Group, keys: list[_PendingKey]) -> Namespace:
        if group.loading:
            raise NameError(f"{keys[0]} is needed to restore itself")
        group.loading = True
        self._depth += 1
        try:
            stream = blobs.read(group.blobs[0])
            values: Namespace = pickle.loads(stream, buffers=map(blobs.map_buffer, group.blobs[1:]))
        except Exception as error:
            raise NameError(
                f"{', '.join(keys)} could not be restored from an earlier cell "
                f"({type(error).__name__}: {error}). Assign it again, or drop it with %reset."
            ) from None
        finally:
            group.loading = False
            self._depth -= 1
        group.stream = stream
        if len(stream) < _SMALL_PICKLE:
            group.as_loaded = {name: _pickled_alone(name, value) for name, value in values.items()}
        return values

    def assign(self, name: str, value: object) -> None:
        """Sets a variable without loading what it held."""
        if key := self._keys.get(name):
            key.settle()
        self.namespace[name] = value

    def take_settings(self) -> Any:
        try:
            settings = self.namespace.pop(_SETTINGS, {})
        except NameError as error:
            channel.notice(f"Library settings were reset: {error}")
            self.assign(_SETTINGS, None)
            del self.namespace[_SETTINGS]
            return {}
        self._used.clear()
        return settings

    def save(self, settings: object) -> Message:
        """Writes what was used or assigned, and says what changed."""
        used = [name for name in self._used if name != "_"]
        problems: dict[str, str] = {}
        saved, kept = [], set()
        for pickled in _pickle_in_groups(self._touched(settings), problems):
            try:
                names = self._store(pickled)
            except OSError as error:
                problems |= dict.fromkeys(pickled.names, f"{error.strerror}; free some memory")
                continue
            kept.update(pickled.names)
            if names:
                summaries = {
                    name: summarise(self.namespace.get(name)) | {"same": self._is_same(name, names)}
                    for name in pickled.names
                }
                saved.append({"blobs": names, "variables": summaries})
        if problems:
            channel.unsaved_notice(problems)
        forgotten = [
            name for name, key in self._keys.items() if type(key) is _Key and name not in kept
        ]
        return {"saved": saved, "forgotten": forgotten, "used": used}

    def _is_same(self, name: str, blobs_now: list[str]) -> bool:
        """It is stored anew when it comes to share objects with another, as with `_`."""
        key = self._keys.get(name)
        if not key or not (before := key.group.as_loaded.get(name)):
            return False
        same_buffers = set(key.group.blobs[1:]) == set(blobs_now[1:])
        return same_buffers and before == _pickled_alone(name, self.namespace.get(name))

    def _touched(self, settings: object) -> Namespace:
        values = {
            str(name): value
            for name, value in list(self.namespace.items())
            if isinstance(name, str)
            and type(name) is not _PendingKey
            and name not in self._ignored
            and not _is_leftover(value)
        }
        return values | ({_SETTINGS: settings} if settings else {})

    def _store(self, pickled: Pickled) -> list[str]:
        """The new group's blobs; none if the stored group is just the same."""
        buffers = [blobs.keep_buffer(buffer) for buffer in pickled.buffers]
        key = self._keys.get(pickled.names[0])
        if (
            key
            and key.group.blobs[1:] == buffers
            and len(key.group.keys) == len(pickled.names)
            and key.group.stream == pickled.stream
        ):
            return []
        return [blobs.write(pickled.stream), *buffers]


def _pickled_alone(name: str, value: object) -> bytes | None:
    try:
        return Pickled({str(name): value}, {}).stream
    except Exception:
        return None


def _is_leftover(value: object) -> bool:
    """What a `with` block leaves behind, which is not worth a notice."""
    file = value._handles.handle if isinstance(value, pd.ExcelWriter) else value
    try:
        return isinstance(file, io.IOBase) and file.closed
    except ValueError:  # detached
        return True


def _pickle_in_groups(values: Namespace, problems: dict[str, str]) -> list[Pickled]:
    views = pickling.shared_arrays(values)

    def attempt(names: list[str]) -> Pickled | None:
        try:
            return Pickled({name: values[name] for name in names}, views)
        except Exception as error:
            problems.update(dict.fromkeys(names, str(error)[:100] or type(error).__name__))
            return None

    singles = [pickled for name in sorted(values) if (pickled := attempt([name]))]
    if len(singles) < 2:
        return singles
    leader = list(range(len(singles)))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    first_holder: dict[int, int] = {}
    for index, pickled in enumerate(singles):
        held = pickled.objects()
        for other in {first_holder.setdefault(identity, index) for identity in held}:
            leader[find(other)] = find(index)

    groups: dict[int, list[Pickled]] = {}
    for index, pickled in enumerate(singles):
        groups.setdefault(find(index), []).append(pickled)
    joined = (
        group[0] if len(group) == 1 else attempt([member.names[0] for member in group])
        for group in groups.values()
    )
    return [pickled for pickled in joined if pickled]
