"""What a model is told of a table, and the preview of one that a cell wrote."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from bancada_tables.preview import table_of
from bancada_tables.reading import Reading
from bancada_tables.sources import read_source

_MAX_COLUMNS = 300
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


def _describe_file(path: Path) -> dict[str, Any]:
    sampled = path.stat().st_size > _WHOLE_FILE_BYTES
    reading = Reading(path, nrows=_FIRST_ROWS if sampled else None)
    frame = read_source(reading)
    if path.suffix.lower() == ".txt" and frame.shape[1] < 2:
        return {}  # prose, whose first line is no column name
    sampled = sampled and len(frame) == _FIRST_ROWS
    preview = table_of(frame, max_rows=10)
    if sampled:
        preview = table_of(frame.head(10)) | {"footer": "the first 10 rows"}
    kind = f"table of {'over ' * sampled}{len(frame)} rows"
    if len(reading.sheets) > 1:
        sheets = json.dumps(reading.sheets[:10], ensure_ascii=False)
        kind += f" (the first of {sheets}; pick with sheet_name=)"
    return {"kind": kind, "preview": preview, **describe_columns(frame, count_missing=not sampled)}


def describe_file(path: str) -> dict[str, Any]:
    """An empty summary for a file that cannot be read: `read_table` says why when code tries."""
    try:
        return _describe_file(Path(path))
    except Exception:
        return {}
