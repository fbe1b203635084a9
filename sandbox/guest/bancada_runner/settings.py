"""Library settings and seeded random streams, which carry over like variables."""

import contextlib
import copy
import functools
import importlib
import os
import random
import sys
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import pandas as pd

from bancada_runner.packages import is_layer

type Values = dict[str, Any]


class Area(NamedTuple):
    read: Callable[[], Values]
    write: Callable[[str, Any], object]


def _matplotlib_options() -> Values:
    options: dict[Any, Any] = dict(dict.items(matplotlib.rcParams))  # raw: its own lookups are slow
    del options["backend"]
    return options


def _set_matplotlib_option(name: str, value: Any) -> None:
    if name == "image.cmap" and isinstance(value, str) and value not in matplotlib.colormaps:
        importlib.import_module("seaborn")  # its themes name colour maps that it registers
    matplotlib.rcParams[name] = value  # type: ignore[index]


def _flatten(tree: Values, prefix: str = "") -> Values:
    flat = {}
    for name, value in tree.items():
        flat.update(
            _flatten(value, f"{prefix}{name}.") if type(value) is dict else {prefix + name: value}
        )
    return flat


def _warning_filters() -> Values:
    # A library's own filters come back when it is imported; keeping them would import it.
    own = [rule for rule in warnings.filters if rule[2].__module__ in ("builtins", "pandas.errors")]
    return {"filters": own}


def _set_warning_filters(_: str, rules: list[Any]) -> None:
    for action, message, category, module, line in reversed(rules):
        message, module = (getattr(part, "pattern", part) or "" for part in (message, module))
        warnings.filterwarnings(action, message, category, module, line)


_seeded: set[str] = set()
_STREAMS: dict[str, tuple[ModuleType, str, str]] = {
    "random": (random, "getstate", "setstate"),
    "numpy.random": (np.random, "get_state", "set_state"),
}


def _watch_seeding(stream: str, module: ModuleType, name: str) -> None:
    original = getattr(module, name)

    @functools.wraps(original)
    def watched(*args: Any, **kwargs: Any) -> Any:
        fixed = any(value is not None for value in (*args, *kwargs.values()))
        (_seeded.add if fixed else _seeded.discard)(stream)
        return original(*args, **kwargs)

    watched.__module__, watched.__qualname__ = stream, name  # so that it pickles by name
    setattr(module, name, watched)


_for_this_cell: set[str] = set()


def add_to_environment(variables: dict[str, str]) -> None:
    """These are never saved for a later cell, nor replaced by what an earlier one saved."""
    os.environ.update(variables)
    _for_this_cell.update(variables)


_AREAS = {
    "matplotlib": Area(_matplotlib_options, _set_matplotlib_option),
    "pandas": Area(lambda: _flatten(pd._config.config._global_config), pd.set_option),
    "numpy": Area(
        lambda: {"print": np.get_printoptions()},
        lambda _, options: np.set_printoptions(**options),
    ),
    "environment": Area(
        lambda: {name: value for name, value in os.environ.items() if name not in _for_this_cell},
        lambda name, value: name in _for_this_cell or os.environ.update({name: value}),
    ),
    "path": Area(
        lambda: {
            "path": [
                folder for folder in sys.path if folder != "/workspace" and not is_layer(folder)
            ]
        },
        lambda _, path: setattr(sys, "path", [*filter(is_layer, sys.path), *path]),
    ),
    "warnings": Area(_warning_filters, _set_warning_filters),
    "random": Area(
        lambda: {name: getattr(_STREAMS[name][0], _STREAMS[name][1])() for name in _seeded},
        lambda name, state: getattr(_STREAMS[name][0], _STREAMS[name][2])(state),
    ),
}
_defaults: dict[str, Values] = {}


def record_defaults() -> None:
    for stream, (module, _, setter) in _STREAMS.items():
        _watch_seeding(stream, module, "seed")
        _watch_seeding(stream, module, setter)
    for title, area in _AREAS.items():
        _defaults[title] = {name: copy.copy(value) for name, value in area.read().items()}


def _differs(value: Any, default: Any) -> bool:
    try:
        return value is not default and bool(value != default)
    except ValueError:  # an array
        return True


def changed() -> dict[str, Values]:
    changes = {}
    for title, area in _AREAS.items():
        defaults = _defaults.get(title, {})
        if differing := {
            name: value
            for name, value in area.read().items()
            if name not in defaults or _differs(value, defaults[name])
        }:
            changes[title] = differing
    return changes


def apply(changes: dict[str, Values]) -> None:
    for title, values in changes.items():
        for name, value in values.items():
            # One setting that no longer applies must not fail every later cell.
            with contextlib.suppress(Exception):
                _AREAS[title].write(name, value)
