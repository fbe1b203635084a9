"""cloudpickle, changed so that what it restores behaves as if the kernel had never stopped."""

import datetime
import enum
import functools
import importlib
import io
import linecache
import pickle
import re
import sys
from collections import Counter
from collections.abc import Callable
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

type Namespace = dict[str, Any]

# Smaller buffers stay in the pickle: a file of their own would cost more than a copy.
_LARGE_BUFFER = 256 << 10
_FUNCTION_FIELDS = (
    "__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__",
    "__annotations__",
)  # fmt: skip
# Objects whose identity nobody relies on, so sharing one does not tie two variables together.
_IMMUTABLE = (
    str, bytes, int, float, complex, tuple, frozenset, range, slice, CodeType, ModuleType,
    BuiltinFunctionType, np.dtype, np.generic, np.ufunc, pd.Index, pd.api.extensions.ExtensionDtype,
    re.Pattern, datetime.date, datetime.timedelta, datetime.tzinfo, enum.Enum,
)  # fmt: skip

# Told the names that a restored function uses.
on_function_restored: list[Callable[[set[str]], None]] = []


def names_in(code: CodeType) -> set[str]:
    nested = (names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    return set(code.co_names).union(*nested)


def remember_source(filename: str, source: str) -> None:
    linecache.cache.setdefault(filename, (len(source), None, source.splitlines(True), filename))


def _make_function(
    code: CodeType, closure: tuple[CellType, ...] | None, source: str
) -> FunctionType:
    """Its globals are the notebook's as they are now, not a copy from when it was saved."""
    if source:
        remember_source(code.co_filename, source)
    for listener in on_function_restored:
        listener(names_in(code))
    return FunctionType(code, vars(sys.modules["__main__"]), closure=closure)


def _set_attributes(target: object, attributes: Namespace) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def _make_cell() -> CellType:
    return CellType()


def _import_package(name: str, submodules: list[str]) -> ModuleType:
    for submodule in submodules:
        importlib.import_module(submodule)
    return importlib.import_module(name)


def _make_cached(function: Any, options: Namespace) -> Any:
    return functools.lru_cache(**options)(function)


def _make_view(root: Any, offset: int, shape: Any, strides: Any, dtype: Any) -> Any:
    return np.ndarray(shape, dtype, root.reshape(-1, order="A"), offset, strides)


def _root(array: Any) -> Any:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def shared_arrays(values: Namespace) -> dict[int, Any]:
    """For each array variable that shares memory with another one, the array that owns it."""
    arrays = {
        id(value): _root(value)
        for value in values.values()
        if type(value) is np.ndarray and value.flags.writeable and not value.dtype.hasobject
    }
    users = Counter(map(id, arrays.values()))
    return {
        key: root
        for key, root in arrays.items()
        if users[id(root)] > 1 and key != id(root) and root.flags.forc
    }


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    views: dict[int, Any]

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is FunctionType and value.__globals__ is vars(sys.modules["__main__"]):
            return self._reduce_function(value)
        if kind is CellType:
            return self._reduce_cell(value)
        if kind is ModuleType and id(sys.modules.get(value.__name__)) == id(value):
            return self._reduce_module(value)
        if kind is functools._lru_cache_wrapper and value.__module__ == "__main__":
            return _make_cached, (value.__wrapped__, value.cache_parameters())
        if id(value) in self.views:
            root = self.views[id(value)]
            offset = value.ctypes.data - root.ctypes.data
            return _make_view, (root, offset, value.shape, value.strides, value.dtype)
        if isinstance(value, pd.arrays.ArrowExtensionArray):
            # pandas would copy the column first, which is worth it only for a small slice.
            if 2 * value._pa_array.nbytes >= value._pa_array.get_total_buffer_size():
                return object.__new__, (kind,), dict(vars(value)), None, None, _set_attributes
        elif isinstance(value, io.IOBase) and kind not in (io.StringIO, io.BytesIO):
            if not value.closed:
                value.flush()  # the sandbox is killed, so nothing else would write its buffer out
            raise pickle.PicklingError("it holds a file")
        return super().reducer_override(value)

    @staticmethod
    def _reduce_function(function: FunctionType) -> Any:
        code = function.__code__
        fields = {name: getattr(function, name) for name in _FUNCTION_FIELDS} | vars(function)
        source = sys.intern("".join(linecache.getlines(code.co_filename)))
        return (
            _make_function,
            (code, function.__closure__, source),
            fields,
            None,
            None,
            _set_attributes,
        )

    @staticmethod
    def _reduce_cell(cell: CellType) -> Any:
        try:
            contents = {"cell_contents": cell.cell_contents}
        except ValueError:
            contents = {}
        return _make_cell, (), contents, None, None, _set_attributes

    @staticmethod
    def _reduce_module(module: ModuleType) -> Any:
        # After `import scipy.stats`, the variable is `scipy`.
        prefix = module.__name__ + "."
        late = [name for name in sys.modules if name.startswith(prefix) and "._" not in name]
        return _import_package, (module.__name__, [name for name in late if name not in preloaded])


preloaded: set[str] = set()


def _with_identity(objects: list[Any]) -> set[int]:
    # Decided by type, because there may be millions of objects.
    kinds = set(map(type, objects))
    definitions = {kind for kind in kinds if issubclass(kind, type | FunctionType)}
    mutable = {kind for kind in kinds if not issubclass(kind, _IMMUTABLE)}
    return {
        id(value)
        for value in objects
        if type(value) in mutable and (type(value) not in definitions or _is_own(value))
    }


def _is_own(definition: Any) -> bool:
    """Whether a class or function is pickled whole, not by its name in a library."""
    return definition.__module__ == "__main__" or "<" in definition.__qualname__


class Pickled:
    """Some variables as one pickle, with its large buffers beside it."""

    def __init__(self, values: Namespace, views: dict[int, Any]) -> None:
        self.names = list(values)
        self._values = list(values.values())
        self.buffers: list[pickle.PickleBuffer] = []
        stream = io.BytesIO()
        self._pickler = _Pickler(stream, protocol=5, buffer_callback=self._stays_inside)
        self._pickler.views = views
        self._pickler.dump(values)
        self.stream = stream.getvalue()

    def _stays_inside(self, buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _LARGE_BUFFER:
            return True
        self.buffers.append(buffer)
        return False

    def objects(self) -> set[int]:
        """The ids of what it holds, valid for as long as this object lives."""
        memo = self._pickler.memo.copy()
        held = _with_identity([value for _, value in memo.values()])
        # Two names for one tuple or string stay one object too.
        return held | {id(value) for value in self._values if id(value) in memo}
