"""Numbers in a text column that pandas took as text, so that "9 kg" beat "31 kg"."""

import functools
import operator
import re
from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.api.types import is_bool, is_number, is_string_dtype
from pandas.api.typing import SeriesGroupBy

from bancada_runner.channel import Message
from bancada_runner.doubts.caller import after_call, line_in_cell
from bancada_tables.quantities import holds_numbers, starts_with_number

# Given a column's distinct texts and the call's first argument: would numbers have done otherwise?
type Test = Callable[[list[str], Any], bool]

_MAX_ROWS = 5000
_NUMBER = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|(?:^-)?\d+(?:\.\d+)?")

doubts: list[Message] = []


def _numbers_in(text: str) -> list[float]:
    return [float(each.replace(",", "")) for each in _NUMBER.findall(text)]


def _is_picked_wrongly(pick: Callable[..., Any], texts: list[str], _: object) -> bool:
    """`pick` is `max`, `min` or `sorted`."""
    numbers = list(filter(starts_with_number, texts))
    return bool(pick(numbers if pick is sorted else texts) != pick(numbers, key=_numbers_in))


def _is_compared_wrongly(compare: Callable[..., bool], texts: list[str], bound: str) -> bool:
    return starts_with_number(bound) and any(
        compare(text, bound) != compare((_numbers_in(text), text), (_numbers_in(bound), bound))
        for text in filter(starts_with_number, texts)
    )


def _misses_one_of(texts: list[str], numbers: set[Any]) -> bool:
    return any(_numbers_in(text)[0] in numbers for text in filter(starts_with_number, texts))


def _check(kind: str, test: Test, column: pd.Series, argument: object) -> None:
    if not is_string_dtype(column.dtype) or not (line := line_in_cell()):
        return
    if any(doubt["line"] == line for doubt in doubts):
        return
    texts = sorted(column.iloc[:_MAX_ROWS].dropna().unique())
    if holds_numbers(texts) and test(texts, argument):
        name = "" if column.name is None else str(column.name)
        doubts.append({"kind": kind, "column": name, "line": line})


def _check_equality(column: pd.Series, sought: Any, *_: object) -> None:
    """Most filters seek a text, and those must not pay for a scan of the column."""
    listed = sought if isinstance(sought, list | tuple | set | range) else [sought]
    if any(isinstance(each, str) for each in listed):  # the code allows for both
        return
    if numbers := {each for each in listed if is_number(each) and not is_bool(each)}:
        _check("text_equality", _misses_one_of, column, numbers)


def _column_of(owner: Any, argument: Any) -> Any:
    if isinstance(owner, pd.DataFrame):
        return owner[argument[0] if isinstance(argument, list) else argument]
    return owner.obj if isinstance(owner, SeriesGroupBy) else owner


def _watch(owner: type, names: str, kind: str, test: Test) -> None:
    def check(self: Any, argument: object, options: dict[str, Any], _: object) -> None:
        argument = options.get("by", argument)
        if options.get("key") is None:
            _check(kind, test, _column_of(self, argument), argument)

    for name in names.split():
        after_call(owner, name, check)


def watch() -> None:
    for pick, names in ((max, "max idxmax argmax"), (min, "min idxmin argmin")):
        _watch(pd.Series, names, "text_order", functools.partial(_is_picked_wrongly, pick))
    is_sorted_wrongly = functools.partial(_is_picked_wrongly, sorted)
    _watch(pd.Series, "sort_values rank", "text_order", is_sorted_wrongly)
    _watch(pd.DataFrame, "sort_values", "text_order", is_sorted_wrongly)
    _watch(SeriesGroupBy, "max min idxmax idxmin", "text_order", is_sorted_wrongly)
    for name in ("lt", "le", "gt", "ge"):
        test = functools.partial(_is_compared_wrongly, getattr(operator, name))
        _watch(pd.Series, f"{name} __{name}__", "text_order", test)
    for name in ("eq", "ne", "__eq__", "__ne__", "isin"):
        after_call(pd.Series, name, _check_equality)
    for owner in (pd.Series, SeriesGroupBy):
        _watch(owner, "sum cumsum", "text_sum", lambda *_: True)
