"""Excel and ODS files."""

import datetime
import io
from typing import IO, Any

import pandas as pd
import python_calamine

from bancada_tables.columns import type_columns
from bancada_tables.layout import frame_from_rows
from bancada_tables.reading import Reading


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value)


def from_cells(rows: list[list[Any]], reading: Reading) -> pd.DataFrame:
    width = max(map(len, rows))
    texts = ([*map(_cell_text, row), *[""] * (width - len(row))] for row in rows)
    return type_columns(frame_from_rows(enumerate(texts, 1), reading), reading, usual_decimal=".")


def read_workbook(file: IO[bytes], reading: Reading) -> pd.DataFrame:
    try:
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
    except python_calamine.CalamineError as error:
        raise reading.error(
            f"is not a workbook that can be read ({error}). Save it again, with no password."
        ) from None
    names = [name for name in workbook.sheet_names if workbook.get_sheet_by_name(name).height]
    sheet = workbook.get_sheet_by_name(reading.choose(names, "sheet"))
    return from_cells(sheet.to_python(skip_empty_area=False), reading)
