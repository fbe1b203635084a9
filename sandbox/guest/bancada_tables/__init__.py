"""Reads table files as people really save them."""

import math
import os
from collections.abc import Callable, Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from bancada_tables.families import advice_on_totals, files_of, read_together
from bancada_tables.quantities import Remarks, numbers_of
from bancada_tables.reading import Reading, TableError
from bancada_tables.sources import read_source

__all__ = ["TableError", "read_table", "report_with", "to_number"]

_MAX_REMARKS = 5
_report: Callable[[str], None] = print
_on_single_values = Remarks()  # `apply` calls `to_number` for each row


def report_with(report: Callable[[str], None]) -> None:
    """Chooses where the line that says how a file was read goes."""
    global _report, _on_single_values
    _report, _on_single_values = report, Remarks()


def _row_numbers(option: str, given: Any) -> int | list[int]:
    is_one = not isinstance(given, Iterable)
    rows = [given] if is_one else list(given)
    if not all(isinstance(row, Integral) and int(row) >= 0 for row in rows):
        raise TableError(
            f"{option}={given!r} is not a row's number or a list of them. "
            f"Count from 0, as in {option}=2 or {option}=[0, 1]."
        )
    return int(given) if is_one else sorted(set(map(int, rows)))


def read_table(
    path: str | os.PathLike[str],
    *,
    sep: str | None = None,
    encoding: str | None = None,
    header: int | Iterable[int] | str | None = "auto",
    decimal: str | None = None,
    dayfirst: bool | None = None,
    sheet_name: str | int | None = None,
    nrows: int | None = None,
    dtype: Any = None,
    skipfooter: int | None = None,
    skiprows: int | Iterable[int] | None = None,
    table: int | str | None = "auto",
) -> pd.DataFrame:
    """A frame from CSV, Excel, JSON, XML, Parquet, PDF, Word, HTML, Stata and more, packed or not.

    Whatever is not given is worked out from the file, and anything unusual is reported in one line.
    `skiprows` is how many rows to leave out at the top, or a list of rows from 0; empty rows count.
    `header` counts the non-empty rows after that from 0. A list joins several rows into the names,
    and None is for a file without a header.
    `sheet_name` picks a sheet, a file in a zip, or a table in SQLite or a document. `table` picks,
    from 0, one of several tables on a sheet or in a text file; None reads them as one.
    `dtype` is a type, or a dict of them by column.
    `skipfooter` is how many non-empty rows to leave out at the end of a text file or a sheet.
    A glob, or a folder of Parquet files, gives the rows of all its files, with `source_file` added.
    """
    is_unsaid = isinstance(header, str) and header in ("auto", "infer")  # the second is pandas'
    headers = "auto" if is_unsaid else None if header is None else _row_numbers("header", header)
    skipped = None if skiprows is None else _row_numbers("skiprows", skiprows)
    if table not in (None, "auto"):
        if not isinstance(table, Integral):
            raise TableError(f"table={table!r} is not a number, such as table=1 for the second.")
        table = int(table)
    lines: dict[str, list[str]] = {}  # by what they say, so that files that are alike share one
    totals: list[tuple[int, list[int]]] = []
    files = files_of(os.fspath(path))

    def read(file: Path) -> pd.DataFrame:
        reading = Reading(
            file, sep, encoding, headers, decimal, dayfirst, sheet_name, nrows, dtype, skipfooter
        )
        reading.skiprows, reading.table = skipped, table
        reading.is_one_of_many = files is not None
        frame = read_source(reading)
        if not reading.sketch and (skipped or table not in (None, "auto", 0)):
            raise reading.error(
                "has named fields, so skiprows= and table= do not apply. "
                "Use .iloc to leave out rows, and sheet_name= to pick a table."
            )
        totals.append((len(frame), reading.totals))
        if line := reading.summary():
            lines.setdefault(line.removeprefix(reading.path.name), []).append(reading.path.name)
        return frame

    frame = read(Path(path)) if files is None else read_together(files, read)
    remarks = [
        first + f" and {len(others)} more" * bool(others) + said
        for said, (first, *others) in lines.items()
    ]
    if left_out := sum(map(len, list(lines.values())[_MAX_REMARKS:])):
        remarks[_MAX_REMARKS:] = [
            f"{left_out} more files have remarks. Read one alone to see its own."
        ]
    if files and (advice := advice_on_totals(frame, files, totals)):
        remarks.insert(0, f"{os.fspath(path)}: {advice}")
    if remarks:
        _report("\n".join(remarks))
    return frame


def to_number(values: Any, *, decimal: str | None = None) -> Any:
    """The first number in each value of a column, or in one value: "1,250 m (est.)" gives 1250.

    A time such as "1:02.5" gives seconds, and a height such as 5'8" inches. Other units are not
    converted. A value with no number becomes NaN. One line of output says how they were read.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal={decimal!r} is not a decimal mark. Pass '.' or ','.")
    if isinstance(values, pd.DataFrame):
        return values.apply(to_number, decimal=decimal)
    if not pd.api.types.is_list_like(values):
        remarks, name = _on_single_values, None
        result: Any = (
            math.nan if pd.isna(values) else numbers_of([values], decimal, remarks)[values]
        )
    elif (column := pd.Series(values)).dtype.kind in "iufb":
        return column
    else:
        remarks, name = Remarks(), column.name
        numbers = numbers_of(list(column.dropna().unique()), decimal, remarks)
        result = column.astype(object).map(numbers).astype(float)
    if remark := remarks.new():
        _report(f"to_number: {remark}." if name is None else f'"{name}": {remark}.')
    return result
