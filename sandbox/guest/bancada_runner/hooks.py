"""Adapts libraries to the notebook when a cell imports them, and not before."""

import importlib.abc
import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType

_adapters: dict[str, Callable[[ModuleType], None]] = {}


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _adapters[self.name](module)


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in _adapters else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def after_import(name: str, adapt: Callable[[ModuleType], None]) -> None:
    if not _adapters:
        sys.meta_path.insert(0, _Finder())
    _adapters[name] = adapt
