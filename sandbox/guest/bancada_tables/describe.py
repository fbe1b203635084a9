"""What a model is told of a table, and the preview of one that a cell wrote."""

import contextlib
import json
from pathlib import Path
from typing import Any

from bancada_tables.archives import PACKED_SUFFIXES
from bancada_tables.preview import table_of
from bancada_tables.profile import add_details, describe_columns, has_sure_header
from bancada_tables.reading import Reading, TableError
from bancada_tables.sources import read_source

# A larger file is described from its first rows.
_WHOLE_FILE_BYTES, _FIRST_ROWS = 5_000_000, 2000


def _other_sheets(path: Path, sheets: list[str]) -> dict[str, list[str]]:
    """Their columns, where the first row is surely a header."""
    found = {}
    for sheet in sheets[1:10]:
        with contextlib.suppress(Exception):
            frame = read_source(reading := Reading(path, sheet_name=sheet, nrows=50, sampling=True))
            if reading.names_are_fields is not False and has_sure_header(frame):
                found[sheet] = list(map(str, frame.columns[:30]))
    return found


def _totals(rows: list[int], count: int) -> str:
    if rows[-1] == count - 1:
        more = f" and {len(rows) - 1} more are labelled as subtotals" * (len(rows) > 1)
        # A small model needs a call to copy. If an example had it, any table could lose a row.
        return f", of which the last is a total{more}; load it with read_table(...).iloc[:-1]"
    if len(rows) == 1:
        return f", of which the row at index {rows[0]} is a total"
    return f", of which {len(rows)} are labelled as subtotals"


def _describe_file(path: Path) -> dict[str, Any]:
    # A small archive may hold a huge table.
    sampled = path.stat().st_size > _WHOLE_FILE_BYTES or path.suffix.lower() in PACKED_SUFFIXES
    reading = Reading(path, nrows=_FIRST_ROWS if sampled else None, sampling=True)
    try:
        frame = read_source(reading)
    except TableError:
        if not reading.sketch or path.suffix.lower() == ".txt":
            raise
        return {"kind": f"table that cannot be read as it is; {reading.sketch()}"}
    if path.suffix.lower() == ".txt" and frame.shape[1] < 2:
        return {}  # prose, whose first line is no column name
    sampled = sampled and len(frame) == _FIRST_ROWS
    preview = table_of(frame, max_rows=10, numbered=False)
    if sampled:
        preview = table_of(frame.head(10), numbered=False) | {"footer": "the first 10 rows"}
    kind = f"table of {'over ' * sampled}{len(frame)} rows"
    if reading.totals and not sampled:
        kind += _totals(reading.totals, len(frame))
    summary = {"preview": preview, **describe_columns(frame, count_missing=not sampled)}
    add_details(summary, frame, whole=not sampled)
    summary["header_is_sure"] = (
        has_sure_header(frame) if reading.names_are_fields is None else reading.names_are_fields
    )
    if len(reading.sheets) > 1:
        preview["footer"] += f" in {reading.sheets[0]}; also {', '.join(reading.sheets[1:10])}"
        sheets = json.dumps(reading.sheets[:10], ensure_ascii=False)
        others = {} if sampled else _other_sheets(path, reading.sheets)
        kind += f" (the first of {sheets}; pick with sheet_name=)"
        kind += "".join(f"; {sheet} has {', '.join(names)}" for sheet, names in others.items())
        if not reading.sheets_may_be_data:
            summary["other_names"] = sheets + json.dumps(others, ensure_ascii=False)
    if caveats := "".join(f"; {caveat}" for caveat in reading.caveats):
        summary["other_names"] = summary.get("other_names", "") + caveats
        kind += caveats
    if reading.is_unsure and reading.sketch:
        summary["layout"] = reading.sketch()
    return summary | {"kind": kind}


def describe_file(path: str) -> dict[str, Any]:
    """An empty summary for a file that cannot be read: `read_table` says why when code tries."""
    try:
        return _describe_file(Path(path))
    except Exception:
        return {}
