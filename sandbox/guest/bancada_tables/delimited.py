"""CSV and its relatives."""

import contextlib
import csv
import io
import itertools
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from bancada_tables.columns import type_columns
from bancada_tables.layout import SAMPLE_ROWS, Layout, Row, find_layout
from bancada_tables.numbers import looks_like_number
from bancada_tables.reading import Reading
from bancada_tables.text import Text

# On a tie the earlier wins: commas also turn up inside names and numbers.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 1 << 18
# Below this many megabytes, importing DuckDB costs more than it saves.
_LARGE = 4

csv.field_size_limit(1 << 26)


def read(text: Text, reading: Reading) -> pd.DataFrame:
    start, separator = text.start(), reading.sep
    if fenced := re.fullmatch(r"\s*```\w*(\r?\n.*\n)```\s*", start, re.DOTALL):
        start = fenced[1]  # pasted from a chat
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', start, re.IGNORECASE):
        separator, start = separator or declared[1], start[declared.end() :]
    separator = separator or _find_separator(start[:_SAMPLE_CHARACTERS])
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
        not reading.nrows
        and separator != "\0"
        and any(itertools.islice(text.needed_blocks(), _LARGE, None))
    )
    frame = _read_regular(text, separator, quoted, layout) if in_bulk else None
    if frame is None:
        frame = layout.collect(rows(), reading)
    # Whoever separates fields with commas writes decimal points.
    usual_decimal = "." if separator in ",\0" else None
    return type_columns(layout.named(frame, reading), reading, usual_decimal)


def _find_separator(sample: str) -> str:
    """The one that gives the most rows the same width; NUL for a file of one column.

    DuckDB's sniffer takes a file with one broken row for a single column, and says nothing.
    """
    lines = [line.strip() for line in sample.splitlines()[:SAMPLE_ROWS] if line.strip()]
    if not lines or not set(lines[0]) & set(_SEPARATORS) and all(map(looks_like_number, lines[1:])):
        return "\0"

    def fit(separator: str) -> tuple[int, int]:
        reader = csv.reader(
            io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True
        )
        widths: list[int] = []
        with contextlib.suppress(csv.Error):
            widths += (len(row) for row in itertools.islice(filter(any, reader), SAMPLE_ROWS))
        width, count = (Counter(w for w in widths if w > 1).most_common(1) or [(0, 0)])[0]
        # Single fields may stand above a table, as its title, but few stand inside one.
        inside = list(itertools.dropwhile(lambda each: each == 1, widths))
        if inside.count(1) > len(inside) / 2 or (len(inside) == 1 < len(widths)):
            return 0, 0
        return count, width > 2

    best = max(_SEPARATORS, key=fit)
    return best if fit(best)[0] else "\0"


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
