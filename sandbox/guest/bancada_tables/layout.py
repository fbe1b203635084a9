"""Finds the table in rows of text: its header, and the rows and columns that are only padding."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from bancada_tables.columns import kind_of
from bancada_tables.reading import Reading

type Row = tuple[int, list[str]]  # its line in the file, and its fields

SAMPLE_ROWS = 100
_BATCH_ROWS = 20_000
_TOTAL = re.compile(r"(grand |sub)?totals?( geral)?:?|sum(me)?|soma", re.IGNORECASE)


@dataclass
class Layout:
    names: list[str] | None  # None where there is no header
    first_line: int  # where the rows of data may start
    width: int

    def collect(self, rows: Iterable[Row], reading: Reading) -> pd.DataFrame:
        """The body as stripped text, indexed by line."""
        filled = (row for row in rows if row[0] >= self.first_line and "".join(row[1]).strip())
        body = itertools.islice(filled, reading.nrows)
        frame = _assemble(body if self.names is None else _fitting(body, self.names, reading))
        return frame.rename_axis("line")

    def named(self, body: pd.DataFrame, reading: Reading) -> pd.DataFrame:
        frame = _name_columns(body, self.names or [])
        if len(frame) > 1 and _is_total(frame):
            reading.ends_with_total = True
            reading.doubts.append(
                "The last row looks like a total; drop it with .iloc[:-1] before adding up"
            )
        return frame


def _is_total(frame: pd.DataFrame) -> bool:
    """Whether the last row is labelled so. The label may stand after a rank or an empty cell."""
    labels = frame.iloc[:, :3]
    return any(
        _TOTAL.fullmatch(column.iloc[-1]) and (place == 0 or (column == column.iloc[-1]).sum() == 1)
        for place, (_, column) in enumerate(labels.items())
    )


def find_layout(rows: Iterable[Row], reading: Reading) -> Layout:
    filled = (row for row in rows if "".join(row[1]).strip())
    wanted = reading.header if isinstance(reading.header, int) else 0
    sample = [
        (line, [field.strip() for field in fields])
        for line, fields in itertools.islice(filled, SAMPLE_ROWS + wanted)
    ]
    if len(sample) <= wanted:
        raise reading.error("is empty." if not sample else f"has no row {wanted} to be the header.")
    names: list[str] | None = None
    start = 0
    if isinstance(reading.header, int):
        names, start = sample[wanted][1], wanted + 1
    elif reading.header is not None:
        start = _title_rows(sample)
        if start:
            reading.decided(f"the table starts on line {sample[start][0]}")
        if _is_data(sample[start][1], sample[start + 1 :]):
            reading.names_are_fields = True  # made up here
            reading.decided("no header row (header=0 makes the first row one)")
        else:
            names, start = sample[start][1], start + 1
    first_line = sample[start][0] if start < len(sample) else sample[-1][0] + 1
    return Layout(names, first_line, len(names or sample[start][1]))


def _title_rows(sample: list[Row]) -> int:
    counts = [sum(map(bool, fields)) for _, fields in sample]
    widest = max(counts)
    first_full = counts.index(widest)
    full_is_text = not any(map(kind_of, sample[first_full][1]))
    data_has_values = any(kind_of(f) for _, fields in sample[first_full + 1 :] for f in fields)
    for index, (line, fields) in enumerate(sample[:first_full]):
        # A header may leave its first cell empty, above row labels.
        if counts[index] == widest - 1 and not fields[0] and sample[first_full][1][0]:
            return index
        sparse = counts[index] == 1 or counts[index] < widest / 2
        set_apart = sample[first_full][0] - line > first_full - index  # by an empty line
        if not (sparse or (full_is_text and (data_has_values or set_apart))):
            return index
    return first_full


def _is_data(first: list[str], below: list[Row]) -> bool:
    """Whether the first row has a number or a date wherever the rows below it do."""
    matched = []
    for column, field in enumerate(first):
        kinds = {
            kind_of(fields[column]) for _, fields in below if fields[column:] and fields[column]
        }
        if len(kinds) == 1 and None not in kinds and field:
            if kind_of(field) not in kinds:
                return False
            matched.append(field)
    # Years and counters are common column names.
    years = all(re.fullmatch(r"(19|20)\d\d", field) for field in matched)
    counters = (
        len(matched) > 2
        and all(field.isdecimal() for field in matched)
        and all(int(b) == int(a) + 1 for a, b in itertools.pairwise(matched))
    )
    return not years and not counters


def _fitting(rows: Iterable[Row], names: list[str], reading: Reading) -> Iterator[Row]:
    width, short = len(names), []
    named = max(number for number, name in enumerate(names, 1) if name)
    for line, fields in rows:
        if len(fields) < named:
            short.append(line)
        elif len(fields) > width and "".join(fields[width:]).strip():
            raise reading.error(
                f"has {len(fields)} fields on line {line}, but {width} in its header. Put quotes "
                "around a value that holds the separator, or pass sep= or header=None."
            )
        yield line, fields
    if short:
        reading.doubts.append(
            f"{len(short)} row(s) have fewer fields than the header, first on line {short[0]}; "
            "their last columns were left empty"
        )


def _assemble(rows: Iterable[Row]) -> pd.DataFrame:
    batches = []
    for batch in itertools.batched(rows, _BATCH_ROWS, strict=False):
        lines, fields = zip(*batch, strict=True)
        columns = enumerate(itertools.zip_longest(*fields, fillvalue=""))
        texts = {number: pd.Series(column, dtype="str").str.strip() for number, column in columns}
        batches.append(pd.DataFrame(texts).set_axis(list(lines)))
    return pd.concat(batches).fillna("") if batches else pd.DataFrame()


def _name_columns(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    for number in range(max(len(names), frame.shape[1])):
        name = names[number] if number < len(names) else ""
        values = frame[number] if number in frame else pd.Series("", frame.index, "str")
        if not name and (values == "").all():
            continue
        name = name or f"column_{number + 1}"
        spellings = itertools.chain([name], (f"{name}.{copy}" for copy in itertools.count(1)))
        columns[next(each for each in spellings if each not in columns)] = values
    return pd.DataFrame(columns, index=frame.index)
