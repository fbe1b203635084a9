"""A frame as rows of text, from which the kernel draws a table."""

from typing import Any

import numpy as np
import pandas as pd

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 1000, 200, 300
_GAP = "…"


def _ends(count: int, limit: int) -> tuple[list[int], int | None]:
    """The positions to show, and where the gap between head and tail goes."""
    if count <= limit:
        return list(range(count)), None
    head = (limit + 1) // 2
    return [*range(head), *range(count - (limit - head), count)], head


def _float_texts(column: pd.Series) -> list[str]:
    """The same number of decimals all the way down, so that they line up."""
    values = column.to_numpy(dtype="float64", na_value=np.nan)
    if custom := pd.get_option("display.float_format"):
        return [custom(value) for value in values]
    precision = pd.get_option("display.precision")
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if sizes.size and (sizes.max() >= 1e15 or sizes.min() < 10.0**-precision):
        return [f"{value:.{precision}g}" for value in values]
    decimals = max(
        (len(f"{size:.{precision}f}".rstrip("0").partition(".")[2]) for size in sizes), default=0
    )
    return [f"{value:.{max(decimals, min(precision, 1))}f}" for value in values]


def _texts(column: pd.Series) -> list[str]:
    if pd.api.types.is_float_dtype(column):
        texts = _float_texts(column)
    elif pd.api.types.is_datetime64_any_dtype(column):
        texts = list(column.astype(str))
    else:
        texts = [str(value) for value in column]
    return [
        "" if missing else text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + _GAP
        for text, missing in zip(texts, column.isna(), strict=True)
    ]


def _label(name: object) -> str:
    if isinstance(name, tuple):
        return " / ".join(str(part) for part in name if part != "")
    return "" if name is None else str(name)


def table_of(
    value: pd.DataFrame | pd.Series, max_rows: int | None = None, numbered: bool = True
) -> dict[str, Any]:
    """Honours pandas' display options, up to a bound."""
    frame = (
        value.to_frame("" if value.name is None else value.name)
        if isinstance(value, pd.Series)
        else value
    )
    height, width = frame.shape
    if max_rows is None:
        max_rows = min(pd.get_option("display.max_rows") or _MAX_ROWS, _MAX_ROWS)
        if height > max_rows and pd.get_option("display.max_rows"):
            max_rows = min(max_rows, pd.get_option("display.min_rows") or max_rows)
    rows, row_gap = _ends(height, max_rows)
    wide = pd.get_option("display.max_columns")
    places, column_gap = _ends(
        width, min(_MAX_COLUMNS if wide is None else wide or 40, _MAX_COLUMNS)
    )
    shown = frame if row_gap is None and column_gap is None else frame.iloc[rows, places]

    columns: list[dict[str, Any]] = []
    cells: list[list[str]] = []
    for level, name in enumerate(
        shown.index.names if numbered or frame.index.names != [None] else ()
    ):
        columns.append({"name": _label(name), "index": True})
        cells.append(_texts(pd.Series(shown.index.get_level_values(level))))
    for position, (name, column) in enumerate(shown.items()):
        if position == column_gap:
            columns.append({"name": _GAP})
            cells.append([_GAP] * len(rows))
        numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
        columns.append({"name": _label(name), "type": str(column.dtype), "numeric": numeric})
        cells.append(_texts(column))
    body = [list(row) for row in zip(*cells, strict=True)]
    if row_gap is not None:
        body.insert(row_gap, [_GAP] * len(columns))

    footer = (
        f"{len(rows):,} of {height:,} rows"
        if row_gap is not None
        else f"{height:,} row{'s' * (height != 1)}"
    )
    if column_gap is not None:
        footer += f", {len(places):,} of {width:,} columns"
    return {
        "columns": columns,
        "rows": body,
        "footer": footer,
        "text": _as_text(columns, body, footer),
    }


def _as_text(columns: list[dict[str, Any]], body: list[list[str]], footer: str) -> str:
    lines = [[column["name"] for column in columns], *body]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = [str.rjust if column.get("numeric") else str.ljust for column in columns]
    text = "\n".join(
        "  ".join(
            align(cell, width) for align, cell, width in zip(aligns, line, widths, strict=True)
        ).rstrip()
        for line in lines
    )
    return f"{text}\n[{footer}]" if " of " in footer or not body else text
