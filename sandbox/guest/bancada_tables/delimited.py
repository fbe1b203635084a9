"""CSV and its relatives."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from bancada_tables.columns import type_columns
from bancada_tables.layout import SAMPLE_ROWS, Row, frame_from_rows
from bancada_tables.numbers import looks_like_number
from bancada_tables.reading import Reading

# On a tie the earlier wins: commas also turn up inside names and numbers.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 1 << 18

csv.field_size_limit(1 << 30)


def read(text: str, reading: Reading) -> pd.DataFrame:
    separator = reading.sep
    if fenced := re.fullmatch(r"\s*```\w*(\r?\n.*\n)```\s*", text, re.DOTALL):
        text = fenced[1]  # pasted from a chat
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', text, re.IGNORECASE):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = separator or _find_separator(text[:_SAMPLE_CHARACTERS])
    if len(separator) != 1:
        raise reading.error(f"cannot be split at {separator!r}. Give sep one character.")
    if separator not in (",", "\0", reading.sep):
        reading.decided(f"separator {separator!r}")
    frame = frame_from_rows(_rows(text, separator, reading), reading)
    # Whoever separates fields with commas writes decimal points.
    return type_columns(frame, reading, usual_decimal="." if separator in ",\0" else None)


def _find_separator(sample: str) -> str:
    """The one that gives the most rows the same width; NUL for a file of one column."""
    lines = [line.strip() for line in sample.splitlines()[:SAMPLE_ROWS] if line.strip()]
    if not set(lines[0]) & set(_SEPARATORS) and all(map(looks_like_number, lines[1:])):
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


def _rows(text: str, separator: str, reading: Reading) -> Iterator[Row]:
    # Tab-separated files are often written with no quoting at all, so a quote may be just a quote.
    literal = separator in "\t\0" and not re.search(
        rf'(?m)(^|{separator})"(?:[^"]|"")*+"({separator}|\r?$)', text
    )
    dialect: dict[str, Any] = {
        "delimiter": separator,
        "skipinitialspace": True,
        "quoting": csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    }
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, **dialect)
    start = 0
    for fields in reader:
        # A quote left open swallows the rows after it, so a row of several lines must be exact.
        if reader.line_num > start + 1:
            try:
                next(csv.reader(lines[start : reader.line_num], strict=True, **dialect))
            except csv.Error:
                raise reading.error(
                    f"has a quote on line {start + 1} that is not closed. Close or remove it."
                ) from None
        yield start + 1, fields
        start = reader.line_num
