"""CSV and its relatives."""

import csv
import io
import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from bancada_tables.footer import may_be_note
from bancada_tables.layout import Layout, find_layout
from bancada_tables.reading import Reading, Row
from bancada_tables.separator import find_separator
from bancada_tables.text import Text, unfenced

_SAMPLE_CHARACTERS = 1 << 18
# Below this many megabytes, importing DuckDB costs more than it saves.
_LARGE = 4

csv.field_size_limit(1 << 26)


def read(text: Text, reading: Reading) -> pd.DataFrame:
    start, separator = text.start(), reading.sep
    if fenced := unfenced(start):
        start = fenced
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', start, re.IGNORECASE):
        separator, start = separator or declared[1], start[declared.end() :]
    separator = separator or find_separator(start[:_SAMPLE_CHARACTERS], reading)
    if len(separator) != 1:
        raise reading.error(f"cannot be split at {separator!r}. Give sep one character.")
    if separator not in (",", "\0", reading.sep):
        reading.decided(f"separator {separator!r}")
    quoted = _uses_quotes(text, separator)

    def rows() -> Iterator[Row]:
        lines = io.StringIO(start, newline="") if fenced else text.lines()
        every = _rows(lines, separator, quoted, reading)
        return itertools.islice(every, bool(declared and not fenced), None)

    layout = find_layout(rows(), reading)
    in_bulk = (
        not (reading.nrows or reading.skipfooter)
        and separator not in "\0 "
        and any(itertools.islice(text.needed_blocks(), _LARGE, None))
    )
    frame = _read_regular(text, separator, quoted, layout) if in_bulk else None
    if frame is None:
        frame = layout.collect(rows(), reading)
    # Whoever separates fields with commas writes decimal points.
    usual_decimal = "." if separator in ",\0" else None
    return layout.table(frame, reading, usual_decimal)


def _uses_quotes(text: Text, separator: str) -> bool:
    """Tab-separated files are often written with no quoting, so a quote may be just a quote."""
    field = re.compile(
        rf'(?m)(^|{re.escape(separator)})"(?:[^"]|"")*+"({re.escape(separator)}|\r?$)'
    )
    return separator not in "\t\0" or any(
        '"' in block and field.search(block) for block in text.needed_blocks()
    )


def _read_regular(text: Text, separator: str, quoted: bool, layout: Layout) -> pd.DataFrame | None:
    """The body in one quick pass, if every row has the same fields. `_rows` explains the rest."""
    import duckdb

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", newline="", suffix=".csv") as body:
        above = layout.first_line - 1
        for block in text.blocks():
            if separator + ' "' in block or '  "' in block:
                return None  # whether that quote opens a field is for `_rows` to say
            lines = io.StringIO(block, newline="")
            above -= sum(1 for _ in itertools.islice(lines, above))
            body.write(lines.read())
        body.flush()
        quote = '"' if quoted else ""
        try:
            with duckdb.connect(config={"temp_directory": ""}) as database:
                database.execute("SET enable_progress_bar = false")
                table = database.read_csv(
                    body.name,
                    auto_detect=False,
                    header=False,
                    columns={str(number): "VARCHAR" for number in range(layout.width)},
                    sep=separator,
                    quotechar=quote,
                    escapechar=quote,
                    strict_mode=True,
                ).to_arrow_table()
        except duckdb.InvalidInputException:
            return None
    frame = pd.DataFrame(
        {n: pd.Series(column, dtype="str").fillna("").str.strip() for n, column in enumerate(table)}
    )
    frame = frame[(frame != "").any(axis="columns")]
    if len(frame) and may_be_note(list(frame.iloc[-1])):
        return None
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _rows(lines: Iterable[str], separator: str, quoted: bool, reading: Reading) -> Iterator[Row]:
    dialect: dict[str, Any] = {
        "delimiter": separator,
        "skipinitialspace": True,
        "quoting": csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    }
    lines, again = itertools.tee(lines)
    reader = csv.reader(lines, **dialect)
    done = 0
    try:
        for fields in reader:
            own = list(itertools.islice(again, reader.line_num - done))
            # A quote left open swallows the rows after it, so a row of several lines must be exact.
            if len(own) > 1:
                next(csv.reader(own, strict=True, **dialect))
            yield done + 1, fields
            done = reader.line_num
    except csv.Error:
        raise reading.error(
            f"has a quote on line {done + 1} that is not closed. Close or remove it."
        ) from None
