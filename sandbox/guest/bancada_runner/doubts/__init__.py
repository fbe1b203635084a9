"""Facts about a run that suggest that its result is wrong, and that raise no error.

Each is a `Doubt` of kernel/guest/messages.hpp. Only a model's code is watched.
"""

import contextlib
from typing import Any

from bancada_runner.channel import Message
from bancada_runner.doubts import emptiness, joins, literals, text_numbers

_MAX_DOUBTS = 5
_namespace: dict[str, Any] = {}
_is_remote = False


def watch(code: str, namespace: dict[str, Any]) -> None:
    """Starts to watch a Python cell."""
    global _namespace
    _namespace = namespace
    emptiness.watch()
    joins.watch()
    literals.watch(code)
    text_numbers.watch()


def watch_sql(inputs: dict[str, Any] | None) -> None:
    """Before a query's result is shown. `inputs` are its variables; None if it ran in a server."""
    global _namespace, _is_remote
    _namespace, _is_remote = inputs or {}, inputs is None
    emptiness.watch()


def find(language: str, code: str, request: str) -> list[Message]:
    """Once the code has run, in any language. If it failed, they may say why."""
    found = []
    # Looking for doubts must never fail a cell that worked.
    with contextlib.suppress(Exception):
        found += [] if _is_remote else literals.doubts(language, code, request, _namespace)
    # That a column is text says why a filter on it found nothing.
    explained = {
        (each["line"], each["column"])
        for each in text_numbers.doubts
        if each["kind"] == "text_equality"
    }
    found = [each for each in found if (each["line"], each["column"]) not in explained]
    found += joins.doubts + text_numbers.doubts
    with contextlib.suppress(Exception):
        found += emptiness.doubts(code if language == "python" else "", _namespace)
    return found[:_MAX_DOUBTS]
