"""Points `IPython.display` at this notebook, without importing IPython until a cell does."""

import importlib.abc
import importlib.machinery
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from bancada_runner import rich
from bancada_runner.channel import Message


def _publish_display_data(data: Message, metadata: Message | None = None, **_: Any) -> None:
    rich.publish(data, metadata)


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module).update(
            display=rich.display,
            clear_output=rich.clear_output,
            publish_display_data=_publish_display_data,
        )


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != "IPython.core.display_functions":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def redirect_display() -> None:
    sys.meta_path.insert(0, _Finder())
