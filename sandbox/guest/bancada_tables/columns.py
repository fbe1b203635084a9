"""Gives each column of text its type. A column that could be misread stays text, with a note."""

import re
from collections.abc import Iterable

import pandas as pd

from bancada_tables.dates import Dates, looks_like_date
from bancada_tables.numbers import Numbers, looks_like_number
from bancada_tables.reading import Reading

# Missing only among numbers or dates: in a column of countries, NA is Namibia.
_GAPS = ["na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?"]
_PROBE = 30
_SERIAL_DAYS = (25569, 62000)  # 1970 to 2069


def kind_of(text: str) -> str | None:
    if len(text) > 50:
        return None
    return "date" if looks_like_date(text) else "number" if looks_like_number(text) else None


def _agreed[T](choices: Iterable[set[T]], neutral: T) -> T | None:
    """What the columns that can be read only one way have in common."""
    certain = {choice for each in choices if len(each) == 1 for choice in each} - {neutral}
    return certain.pop() if len(certain) == 1 else None


class _Column:
    def __init__(self, name: str, text: pd.Series) -> None:
        self.name = name
        self.text = text.mask(text == "")
        self.positions, distinct = pd.factorize(self.text)
        self.distinct = pd.Series(distinct, dtype="str")
        self.values = self.distinct[~self.distinct.str.lower().isin(_GAPS)]
        self.has_gap_words = len(self.values) < len(distinct)
        kinds = [kind_of(value) for value in self.values.head(_PROBE)]
        self.numbers = Numbers(self.values) if kinds.count("number") * 2 > len(kinds) else None
        self.dates = Dates(self.values) if kinds.count("date") * 2 > len(kinds) else None

    def typed(self, reading: Reading, decimal: str | None, dayfirst: bool | None) -> pd.Series:
        converted = None
        if self.numbers and not self.numbers.is_code:
            converted = self._as_numbers(self.numbers, reading, decimal)
        elif self.dates:
            converted = self._as_dates(self.dates, reading, dayfirst)
        elif len(self.values) and self.values.str.lower().isin(["true", "false"]).all():
            converted = (self.values.str.lower() == "true").astype("boolean")
        if converted is None:
            return self.text
        if self.has_gap_words:
            reading.decided("marks such as NA among numbers or dates are missing values")
        by_position = converted.reindex(self.distinct.index).array
        result = pd.Series(by_position.take(self.positions, allow_fill=True), self.text.index)
        nullable = result.dtype in ("Int64", "boolean")
        return (
            result.astype(result.dtype.numpy_dtype) if nullable and not result.hasnans else result
        )

    def _doubt(self, reading: Reading, reason: str) -> None:
        reading.doubts.append(f'Column "{self.name}" was left as text: {reason}')

    def _misfit(self, reading: Reading, fitting: pd.Series, kind: str) -> None:
        misfits = self.values[~fitting]
        if len(misfits):
            index, value = self.text.index, misfits.iloc[0][:40]
            place = f"{index.name} {index[(self.positions == misfits.index[0]).argmax()]}"
            self._doubt(reading, f"{value!r} on {place} is not a {kind} like the rest")
        else:
            self._doubt(reading, f"its values are not all {kind}s written the same way")

    def _as_numbers(
        self, numbers: Numbers, reading: Reading, decimal: str | None
    ) -> pd.Series | None:
        if not numbers.marks:
            self._misfit(reading, numbers.fitting, "number")
            return None
        mark = next(iter(numbers.marks)) if len(numbers.marks) == 1 else decimal
        if mark is None:
            example = self.values[self.values.str.contains("[.,]")].iloc[0]
            self._doubt(
                reading,
                f"{example} can be read two ways. Pass decimal=',' or decimal='.' to read_table",
            )
            return None
        if mark == ",":
            reading.decided("decimal commas")
        for unit in numbers.units:
            reading.decided(f'"{self.name}" is in {unit}')
        converted = numbers.convert(mark)
        named_date = re.search(r"(?i)(\b|_)(date|data|datum|fecha)(\b|_)", self.name)
        if named_date and converted is not None and converted.between(*_SERIAL_DAYS).all():
            reading.doubts.append(
                f'Column "{self.name}" may hold Excel\'s day numbers; '
                "pd.to_datetime(column, unit='D', origin='1899-12-30') makes them dates"
            )
        return converted

    def _as_dates(self, found: Dates, reading: Reading, dayfirst: bool | None) -> pd.Series | None:
        order = next(iter(found.orders)) if len(found.orders) == 1 else dayfirst
        if len(found.orders) == 2 and order is None:
            example = self.values[found.year_last].iloc[0]
            self._doubt(
                reading,
                f"{example} can be read two ways. Pass dayfirst=True or False to read_table",
            )
            return None
        converted = found.convert(order) if found.orders else None
        if converted is None:
            self._misfit(reading, found.fitting, "date")
        elif order is not None:
            reading.decided("day-first dates" if order else "month-first dates")
        return converted


def type_columns(frame: pd.DataFrame, reading: Reading, usual_decimal: str | None) -> pd.DataFrame:
    """`usual_decimal` is the mark to assume where no value in the file settles it."""
    chosen = (
        reading.dtype if isinstance(reading.dtype, dict) else dict.fromkeys(frame, reading.dtype)
    )
    as_text = {name for name, dtype in chosen.items() if dtype in (str, "str", "string", object)}
    columns = {name: _Column(name, frame[name]) for name in frame if name not in as_text}
    marks = (column.numbers.marks for column in columns.values() if column.numbers)
    decimal = reading.decimal or _agreed(marks, "") or usual_decimal
    dayfirst = reading.dayfirst
    if dayfirst is None:
        dayfirst = _agreed(
            (column.dates.orders for column in columns.values() if column.dates), None
        )
    typed = {
        name: columns[name].typed(reading, decimal, dayfirst)
        if name in columns
        else text.mask(text == "")
        for name, text in frame.items()
    }
    return pd.DataFrame(typed, index=frame.index).reset_index(drop=True)


def type_text_fields(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """For JSON and SQLite, which keep dates and often prices as text. Bare digits there are ids."""

    def hides_a_type(column: pd.Series) -> bool:
        kinds = {kind_of(value.strip()) for value in column.dropna().head(_PROBE)}
        return "date" in kinds or ("number" in kinds and column.str.contains("[.,]").any())

    texts = {n: c.str.strip() for n, c in frame.items() if c.dtype == "str" and hides_a_type(c)}
    numbered = pd.DataFrame(texts, frame.index).set_axis(
        pd.RangeIndex(1, len(frame) + 1, name="record")
    )
    for name, column in type_columns(numbered, reading, usual_decimal=".").items():
        if column.dtype != "str":
            frame[name] = column
    return frame
