"""State that no attribute shows, because it is kept in C. It is reached through methods."""

import abc
import contextlib
import random
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

# `settings` carries these, and their setters do not all take what their getters give.
_CARRIED_ELSEWHERE = {*sys.stdlib_module_names, "matplotlib", "numpy", "pandas"}


def setters_of(owner: object) -> list[str]:
    if type(owner) is random.Random:
        return ["setstate"]
    return ["register"] if issubclass(type(owner), abc.ABCMeta) else []


def _getter(owner: Any, setter: str) -> Callable[[], Any]:
    rest = setter.removeprefix("set")
    return getattr(owner, "get" + rest, None) or getattr(owner, rest.removeprefix("_"))


def may_be_a_setter(module: ModuleType, name: str) -> bool:
    package = module.__name__.partition(".")[0]
    return bool(re.match("set.", name)) and package not in _CARRIED_ELSEWHERE


def has_a_getter(module: ModuleType, setter: str) -> bool:
    """Whether it is one of a pair such as `seterr` and `geterr`, or `set_size` and `size`."""
    with contextlib.suppress(Exception):
        read(module, setter)
        return True
    return False


def read(owner: Any, setter: str) -> Any:
    if setter != "register":
        return _getter(owner, setter)()
    registered = (reference() for reference in vars(abc)["_get_dump"](owner)[0])
    return tuple(each for each in registered if each and each.__module__ == "__main__")


def write(owner: Any, setter: str, value: Any) -> None:
    try:
        if setter == "register":
            for subclass in value:
                abc.ABCMeta.register(owner, subclass)
        elif type(value) is dict:
            getattr(owner, setter)(**value)
        else:
            getattr(owner, setter)(value)
    except Exception:
        # A getter may give its default in a form that the setter refuses. Nothing is lost then.
        if read(owner, setter) != value:
            raise
