"""What a model is told of a table, and the preview of one that a cell wrote."""

import collections
import contextlib
import json
import re
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from bancada_tables.columns import kind_of
from bancada_tables.preview import table_of
from bancada_tables.reading import Reading
from bancada_tables.sources import read_source
from bancada_tables.text import without_accents

_MAX_COLUMNS, _MAX_VALUES = 300, 4000
# A larger file is described from its first rows.
_WHOLE_FILE_BYTES, _FIRST_ROWS = 5_000_000, 2000


def _examples(values: list[Any]) -> str:
    texts = (
        json.dumps(value[:30], ensure_ascii=False)
        if isinstance(value, str)
        else f"{value:.6g}"
        if isinstance(value, float)
        else str(value).removesuffix(" 00:00:00")[:30]
        for value in values
        if value is not None and value is not pd.NA and value == value
    )
    return ", ".join(list(dict.fromkeys(texts))[:3])


def _column(name: object, values: pd.Series, count_missing: bool) -> dict[str, Any]:
    column = {"name": str(name), "type": str(values.dtype), "examples": ""}
    if values.dtype != object:  # whose comparisons and text could be anything
        column["examples"] = _examples(list(values.array[:20]))
    return column | ({"missing": int(values.isna().sum())} if count_missing else {})


def describe_columns(frame: pd.DataFrame, count_missing: bool) -> dict[str, Any]:
    items = zip(range(_MAX_COLUMNS), frame.items(), strict=False)
    columns = [_column(name, values, count_missing) for _, (name, values) in items]
    return {"columns": columns, "column_count": frame.shape[1]}


def _shape(text: str) -> str:
    """ "Ana Lee, 12" is "Aa Aa, 9". Nothing is left of a letter or a digit but its kind."""
    kinds = (
        "9"
        if c.isnumeric()
        else "A"
        if c.isupper()
        else "a"
        if c.isalpha() or not c.isascii() and unicodedata.category(c)[0] not in "PZ"
        else c
        for c in text[:60]
    )
    return re.sub(r"([9Aa])\1+", r"\1", "".join(kinds))[:16]


def _spellings(value: str) -> list[str]:
    return [value] if value.isascii() else [value, value.lower(), without_accents(value)]


def _is_a_word(name: str) -> bool:
    """Not a number, a date, or what stands for a gap among them."""
    gap = r"column_\d+|\W*|n/?a|nan|null|none|unknown"
    return not kind_of(name) and not re.fullmatch(gap, name, re.IGNORECASE)


def _add_texts(summary: dict[str, Any], frame: pd.DataFrame) -> bool:
    """Adds each text column's shapes, and the values that the kernel looks for in a request.

    Returns whether some name is unlike the values under it, and so is surely a name.
    """
    sure, room = False, _MAX_VALUES
    for column, (name, values) in zip(summary["columns"], frame.items(), strict=False):
        if not pd.api.types.is_string_dtype(values):
            sure |= values.dtype != object and values.notna().any() and _is_a_word(str(name))
            continue
        texts = [text for text in values.dropna().unique()[: room // 2] if len(text) < 80]
        room -= len(texts)
        shapes = collections.Counter(map(_shape, texts[:200]))
        column["shapes"] = ", ".join(f'"{shape}"' for shape, _ in shapes.most_common(3))
        column["values"] = list(map(_spellings, texts))
    return bool(sure)


def _other_sheets(path: Path, sheets: list[str]) -> dict[str, list[str]]:
    """Their columns, where the first row is surely a header."""
    found = {}
    for sheet in sheets[1:10]:
        with contextlib.suppress(Exception):
            frame = read_source(Reading(path, sheet_name=sheet, nrows=50))
            if _add_texts(describe_columns(frame, count_missing=False), frame):
                found[sheet] = list(map(str, frame.columns[:30]))
    return found


def _describe_file(path: Path) -> dict[str, Any]:
    # A small archive may hold a huge table.
    sampled = path.stat().st_size > _WHOLE_FILE_BYTES or path.suffix.lower() in (".gz", ".zip")
    reading = Reading(path, nrows=_FIRST_ROWS if sampled else None, sampling=True)
    frame = read_source(reading)
    if path.suffix.lower() == ".txt" and frame.shape[1] < 2:
        return {}  # prose, whose first line is no column name
    sampled = sampled and len(frame) == _FIRST_ROWS
    preview = table_of(frame, max_rows=10, numbered=False)
    if sampled:
        preview = table_of(frame.head(10), numbered=False) | {"footer": "the first 10 rows"}
    kind = f"table of {'over ' * sampled}{len(frame)} rows"
    summary = {"preview": preview, **describe_columns(frame, count_missing=not sampled)}
    looks_sure = _add_texts(summary, frame)
    summary["header_is_sure"] = (
        looks_sure if reading.names_are_fields is None else reading.names_are_fields
    )
    if len(reading.sheets) > 1:
        preview["footer"] += f" in {reading.sheets[0]}; also {', '.join(reading.sheets[1:10])}"
        sheets = json.dumps(reading.sheets[:10], ensure_ascii=False)
        others = {} if sampled else _other_sheets(path, reading.sheets)
        kind += f" (the first of {sheets}; pick with sheet_name=)"
        kind += "".join(f"; {sheet} has {', '.join(names)}" for sheet, names in others.items())
        summary["other_names"] = sheets + json.dumps(others, ensure_ascii=False)
    return summary | {"kind": kind}


def describe_file(path: str) -> dict[str, Any]:
    """An empty summary for a file that cannot be read: `read_table` says why when code tries."""
    try:
        return _describe_file(Path(path))
    except Exception:
        return {}
