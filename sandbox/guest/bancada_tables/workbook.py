"""Excel and ODS files."""

import datetime
import io
import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from typing import IO, Any

import pandas as pd
import python_calamine

from bancada_tables.layout import find_layout
from bancada_tables.reading import Reading, Row


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value)


def stored_numbers(cells: Iterable[object]) -> Collection[str]:
    """The text of those with a fraction."""
    return {
        str(cell) for cell in cells if isinstance(cell, float) and math.isfinite(cell) and cell % 1
    }


def from_cells(rows: list[list[Any]], reading: Reading) -> pd.DataFrame:
    width = max(map(len, rows))

    def texts() -> Iterator[Row]:
        return enumerate(([*map(cell_text, row), *[""] * (width - len(row))] for row in rows), 1)

    layout = find_layout(texts(), reading)
    stored = [stored_numbers(column) for column in itertools.zip_longest(*rows)]
    return layout.table(layout.collect(texts(), reading), reading, ".", stored)


def read_web_page(html: str, reading: Reading) -> pd.DataFrame:
    """Many systems export an HTML table, and name it .xls."""
    import lxml.html

    tables = [
        [
            [
                text
                for cell in row.xpath("td|th")
                for text in [cell.text_content(), *[""] * (_span(cell.get("colspan", "")) - 1)]
            ]
            for row in table.iter("tr")
        ]
        for table in lxml.html.fromstring(
            html.encode(), parser=lxml.html.HTMLParser(encoding="utf-8")
        ).xpath("//table[not(.//table)][.//tr]")
    ]
    names = [f"table {number}" for number in range(1, len(tables) + 1)]
    return from_cells(tables[names.index(reading.choose(names, "table"))], reading)


def _span(text: str) -> int:
    return min(int(text), 1000) if text.isdecimal() else 1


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
