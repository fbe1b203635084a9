"""Sees the calls that a cell makes to pandas."""

import contextlib
import functools
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

_PASSED_OVER = ("pandas.", "bancada_runner.doubts.", "bancada_runner.rich.")


def line_in_cell() -> int:
    """The line of the cell that called pandas or displayed a value; 0 if a library did."""
    frame: FrameType | None = sys._getframe(1)
    while frame and f"{frame.f_globals.get('__name__')}.".startswith(_PASSED_OVER):
        frame = frame.f_back
    return frame.f_lineno if frame and frame.f_code.co_filename.startswith("<cell") else 0


def after_call(
    owner: type, name: str, note: Callable[[Any, Any, dict[str, Any], Any], None]
) -> None:
    """`note` gets the object, the first argument, the keyword arguments and the result."""
    method = getattr(owner, name)

    @functools.wraps(method)
    def watched(self: Any, *arguments: Any, **options: Any) -> Any:
        result = method(self, *arguments, **options)
        with contextlib.suppress(Exception):
            note(self, (*arguments, *options.values(), None)[0], options, result)
        return result

    setattr(owner, name, watched)
