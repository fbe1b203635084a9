"""Numbers in a text column that pandas ordered letter by letter, so that "9 kg" beat "31 kg"."""

import contextlib
import functools
import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from bancada_runner.channel import Message
from bancada_runner.doubts.caller import line_in_cell
from bancada_tables.quantities import holds_numbers, starts_with_number

_MAX_ROWS = 5000
_NUMBER = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|(?:^-)?\d+(?:\.\d+)?")

doubts: list[Message] = []


def _numbers_in(text: str) -> list[float]:
    return [float(each.replace(",", "")) for each in _NUMBER.findall(text)]


def _check(column: Any, pick: Callable[..., Any]) -> None:
    """`pick` is `max`, `min` or `sorted`."""
    if not pd.api.types.is_string_dtype(column.dtype) or not (line := line_in_cell()):
        return
    texts = sorted(column.iloc[:_MAX_ROWS].dropna().unique())
    if not holds_numbers(texts) or any(doubt["line"] == line for doubt in doubts):
        return
    numbers = list(filter(starts_with_number, texts))
    by_letter, by_value = pick(numbers if pick is sorted else texts), pick(numbers, key=_numbers_in)
    if by_letter != by_value:
        name = "" if column.name is None else str(column.name)
        doubts.append({"kind": "text_order", "column": name, "line": line})


def _before(owner: type, name: str, check: Callable[..., None]) -> None:
    method = getattr(owner, name)

    @functools.wraps(method)
    def watched(self: Any, *arguments: Any, **options: Any) -> Any:
        if options.get("key") is None:
            with contextlib.suppress(Exception):
                check(self, *arguments, **options)
        return method(self, *arguments, **options)

    setattr(owner, name, watched)


def watch() -> None:
    for pick in (max, min):
        for prefix in ("", "idx", "arg"):
            check = functools.partial(lambda pick, column, *_, **__: _check(column, pick), pick)
            _before(pd.Series, prefix + pick.__name__, check)
    _before(pd.Series, "sort_values", lambda column, **_: _check(column, sorted))
    _before(
        pd.DataFrame,
        "sort_values",
        lambda frame, by, **_: _check(frame[by[0] if isinstance(by, list) else by], sorted),
    )
