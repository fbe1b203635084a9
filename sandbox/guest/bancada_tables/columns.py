"""Gives each column of text its type. A column that could be misread stays text, with a note."""

import re
from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from bancada_tables.dates import Dates, looks_like_date
from bancada_tables.numbers import Numbers, looks_like_number
from bancada_tables.reading import Reading

# Missing only among numbers or dates: in a column of countries, NA is Namibia.
GAPS = ["na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?"]
PROBE = 30
_DATE_NAME = r"(?i:(\b|_)(date|day|dt|data|dia|datum|fecha)(\b|_))|[a-z]Date\b"
_DATES_AS_NUMBERS = [
    ((25569, 62000), "Excel's day numbers", "unit='D', origin='1899-12-30'"),  # 1970 to 2069
    ((19000101, 20991231), "dates with no separator", "format='%Y%m%d'"),
]


def kind_of(text: str) -> str | None:
    if len(text) > 50:
        return None
    return "date" if looks_like_date(text) else "number" if looks_like_number(text) else None


def _agreed[T](choices: Iterable[set[T]], neutral: T) -> T | None:
    """What the columns that can be read only one way have in common."""
    certain = {choice for each in choices if len(each) == 1 for choice in each} - {neutral}
    return certain.pop() if len(certain) == 1 else None


class _Column:
    def __init__(self, name: str, text: pd.Series, stored: Collection[str]) -> None:
        self.name = name
        self.text = text.mask(text == "")
        self.positions, distinct = pd.factorize(self.text)
        self.distinct = pd.Series(distinct, dtype="str")
        self.values = self.distinct[~self.distinct.str.lower().isin(GAPS)]
        self.has_gap_words = len(self.values) < len(distinct)
        kinds = [kind_of(value) for value in self.values.head(PROBE)]
        is_numeric = kinds.count("number") * 2 > len(kinds)
        self.numbers = Numbers(self.values, stored) if is_numeric else None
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

    def _two_way(self, numbers: Numbers) -> str:
        return str(self.values[numbers.bare.str.contains("[.,]")].iloc[0])

    def own_up_to_decimal_point(self, reading: Reading) -> None:
        if self.numbers and len(self.numbers.marks) == 2:
            reading.doubts.append(
                f'In column "{self.name}", {self._two_way(self.numbers)} is text that can be read '
                "two ways. The point was taken as the decimal mark; decimal=',' changes that"
            )

    def _as_numbers(
        self, numbers: Numbers, reading: Reading, decimal: str | None
    ) -> pd.Series | None:
        if not numbers.marks:
            self._misfit(reading, numbers.fitting, "number")
            return None
        mark = next(iter(numbers.marks)) if len(numbers.marks) == 1 else decimal
        if mark is None:
            self._doubt(
                reading,
                f"{self._two_way(numbers)} can be read two ways. "
                "Pass decimal=',' or decimal='.' to read_table",
            )
            return None
        if mark == ",":
            reading.decided("decimal commas")
        for unit in numbers.units:
            reading.decided(f'"{self.name}" is in {unit}')
        converted = numbers.convert(mark)
        if converted is not None and re.search(_DATE_NAME, self.name):
            self._point_out_dates(converted, reading)
        return converted

    def _point_out_dates(self, numbers: pd.Series, reading: Reading) -> None:
        for (least, most), kind, arguments in _DATES_AS_NUMBERS:
            if numbers.between(least, most).all():
                reading.doubts.append(
                    f'Column "{self.name}" may hold {kind}; '
                    f"pd.to_datetime(column, {arguments}) makes them dates"
                )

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


def type_columns(
    frame: pd.DataFrame,
    reading: Reading,
    usual_decimal: str | None,
    stored: Mapping[str, Collection[str]] | None = None,
) -> pd.DataFrame:
    """`usual_decimal` is the mark to assume where no value in the file settles it.

    `stored` is for a file that mixes types: by column, the values that are numbers there, not text.
    """
    chosen = (
        reading.dtype if isinstance(reading.dtype, dict) else dict.fromkeys(frame, reading.dtype)
    )
    as_text = {name for name, dtype in chosen.items() if dtype in (str, "str", "string", object)}
    columns = {
        name: _Column(name, frame[name], (stored or {}).get(name, ()))
        for name in frame
        if name not in as_text
    }
    marks = (column.numbers.marks for column in columns.values() if column.numbers)
    decimal = reading.decimal or _agreed(marks, "")
    if not decimal and stored:
        for column in columns.values():
            column.own_up_to_decimal_point(reading)
    decimal = decimal or usual_decimal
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
