"""A literal that the code compares with a column, and that the column does not hold."""

import ast
import contextlib
import difflib
import functools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.core.strings.accessor import StringMethods

from bancada_runner.channel import Message
from bancada_runner.doubts.caller import after_call, line_in_cell
from bancada_syntax import comparisons
from bancada_tables.kinds import GAPS
from bancada_tables.reading import Reading
from bancada_tables.sources import TABLE_SUFFIXES, read_source

_MAX_FILE_BYTES, _MAX_LISTED, _MAX_SPELLINGS = 20_000_000, 50, 2000
_MAX_ROWS, _MAX_VALUES, _MAX_VALUE_LENGTH = 5000, 12, 60
_constants: list[Any] = []  # of the cell's code
_matched: set[Any] = set()
_missed: dict[Any, tuple[str, int]] = {}  # the column and the line, by literal
_rows_searched: dict[Any, int] = {}
_values_instead: dict[Any, list[str]] = {}


def _is_precaution(literal: object) -> bool:
    """Careful code leaves out totals, gaps and zeros whether or not there are any."""
    if isinstance(literal, str):
        return literal.strip().lower() in ("", *GAPS) or "total" in literal.lower()
    return not isinstance(literal, int) or isinstance(literal, bool) or literal <= 1


def _is_in_code(literal: object) -> bool:
    """Also inside a string, as in `query`. Any other value came from the data."""
    return literal in _constants or any(
        isinstance(text, str) and re.search(rf"[=\[,(]\s*['\"]?{re.escape(str(literal))}\b", text)
        for text in _constants
    )


def _values_like(literal: object, column: pd.Series) -> list[str]:
    """Those that are spelled most like it, and then the most common."""
    common = map(str, column.iloc[:_MAX_ROWS].value_counts().index[:_MAX_SPELLINGS])
    # A value is never cut, since the kernel could not find a part of a secret.
    texts = {text.casefold(): text for text in common if len(text) <= _MAX_VALUE_LENGTH}
    wanted = str(literal).casefold()
    alike = [text for text in texts if wanted in text] or difflib.get_close_matches(wanted, texts)
    return [texts[text] for text in dict.fromkeys([*alike, *texts])][:_MAX_VALUES]


def _note(column: pd.Series, literal: Any, is_found: Callable[[], object]) -> None:
    if type(literal) not in (str, int) or literal in _matched or _is_precaution(literal):
        return
    if column.empty or not (line := line_in_cell()) or not _is_in_code(literal):
        return
    if is_found():
        _matched.add(literal)
    else:
        _rows_searched[literal] = max(len(column), _rows_searched.get(literal, 0))
        if literal not in _missed:
            _missed[literal] = "" if column.name is None else str(column.name), line
            _values_instead[literal] = _values_like(literal, column)


def _note_list(column: pd.Series, literals: Any, _: object, result: pd.Series) -> None:
    """A list may hold spare spellings, so one counts only if all miss, or if it is a near miss."""
    if not isinstance(literals, list | tuple | set) or len(literals) > _MAX_LISTED:
        return
    if not line_in_cell() or not any(_is_in_code(each) for each in literals):
        return
    others = column[~result].dropna().drop_duplicates().head(_MAX_SPELLINGS)
    spellings = [str(each).casefold() for each in others] if result.any() else []
    present = set(column[result].drop_duplicates())
    for literal in literals:
        is_near = (
            literal not in present
            and isinstance(literal, str)
            and bool(difflib.get_close_matches(literal.casefold(), spellings, 1, 0.8))
        )
        _note(column, literal, functools.partial(bool, present and not is_near))


def watch(code: str) -> None:
    nodes = ast.walk(ast.parse(code))
    _constants.extend(node.value for node in nodes if isinstance(node, ast.Constant))
    for name in ("__eq__", "eq"):
        after_call(pd.Series, name, lambda column, value, _, same: _note(column, value, same.any))
    for name in ("__ne__", "ne"):
        after_call(
            pd.Series,
            name,
            lambda column, value, _, other: _note(column, value, lambda: not other.all()),
        )
    after_call(pd.Series, "isin", _note_list)
    for name in ("contains", "startswith", "endswith", "match", "fullmatch"):
        after_call(
            StringMethods, name, lambda text, value, _, found: _note(text._orig, value, found.any)
        )


def _tables_named_in(strings: list[str], columns: set[str]) -> Iterator[pd.DataFrame]:
    """Those that have one of the columns. "" stands for any."""
    for path in dict.fromkeys(strings):
        is_table = os.path.splitext(path.lower())[1] in TABLE_SUFFIXES and os.path.isfile(path)
        if not is_table or os.path.getsize(path) > _MAX_FILE_BYTES:
            continue
        with contextlib.suppress(Exception):
            if not columns.isdisjoint(["", *read_source(Reading(Path(path), nrows=1)).columns]):
                yield read_source(Reading(Path(path), dtype=str, table=None))


def _is_asked_for(literal: str, request: str) -> bool:
    """Code compares strings for many reasons. One that the request names is meant as a filter."""
    return literal.isalpha() and len(literal) >= 4 and literal.casefold()[:5] in request.casefold()


def _occurs_anywhere(tables: list[pd.DataFrame], literal: str) -> bool:
    def parts(table: pd.DataFrame) -> Iterator[pd.Series | pd.Index]:
        yield from (table.columns.to_flat_index(), table.index.to_flat_index())
        yield from (values for _, values in table.items())

    texts = (part for table in tables for part in parts(table) if part.dtype.kind == "O")
    wanted = literal.casefold()
    return any(wanted in str(value).casefold() for part in texts for value in part.unique())


def _holds(tables: list[pd.DataFrame], column: str, literal: object) -> bool | None:
    """None if no table has such a column."""
    found = [table[[column]].isin([literal]).any(axis=None) for table in tables if column in table]
    return any(found) if found else None


def doubts(language: str, code: str, request: str, variables: dict[str, Any]) -> list[Message]:
    frames = [value for value in variables.values() if isinstance(value, pd.DataFrame)]

    def is_in_a_larger_table(literal: object, column: str) -> bool | None:
        """A part of a table may well lack a value that the whole has."""
        return _holds(
            [each for each in frames if len(each) > _rows_searched[literal]], column, literal
        )

    missed = {
        literal: place
        for literal, place in _missed.items()
        if literal not in _matched and not is_in_a_larger_table(literal, place[0])
    }
    # Loops, SQL and JavaScript compare without pandas, so a parser finds those.
    compared, strings = comparisons.find(language, code)
    unseen = [
        each
        for each in compared
        if not any(
            text in _matched or text in _missed or _is_precaution(text) for text in each.literals
        )
        and (each.column or any(_is_asked_for(text, request) for text in each.literals))
    ]
    tables = (
        [*frames, *_tables_named_in(strings, {each.column for each in unseen})] if unseen else []
    )
    for column, texts, line in unseen if tables else ():
        if column:
            is_absent = all(_holds(tables, column, text) is False for text in texts)
        else:
            is_absent = not any(_occurs_anywhere(tables, text) for text in texts)
        if is_absent:
            missed.setdefault(texts[0], (column, line))
    return [
        {"kind": "literal", "literal": str(literal), "column": column, "line": line}
        | {"values": _values_instead.get(literal, [])}
        for literal, (column, line) in missed.items()
    ]
