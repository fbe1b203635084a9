"""Dates as people write them."""

import re

import pandas as pd

from bancada_tables.date_words import plainly

_ZONE = r" ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)"
_TIME = rf"(?:(?:T|,? +)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?(?:{_ZONE})?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_YEAR_FIRST = rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}"
_NAMED = rf"(?:\d\d?[ -]{_MONTH},?[ -]{_YEAR}|{_MONTH} \d\d?,? \d{{4}}){_TIME}"
# With dots and a short year it takes two digits in each part, or 1.2.10 would be a date.
_YEAR_LAST = rf"(?:\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.\d\d){_TIME}"
_ANY = f"(?:{_YEAR_FIRST}|{_NAMED}|{_YEAR_LAST})"
_PARTS = r"^(\d\d?)[-/.](\d\d?)[-/.](\d+)"


def looks_like_date(text: str) -> bool:
    return bool(re.fullmatch(_ANY, plainly(text)))


def to_datetime(values: pd.Series) -> pd.Series:
    """Year-first or named-month text; NaT where it is no date. Times with a zone become UTC."""
    zoned = bool(values.str.contains(rf":\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?{_ZONE}$").any())
    parsed = pd.to_datetime(values, format="ISO8601", errors="coerce", utc=zoned)
    if parsed.count() < values.count():
        parsed = pd.to_datetime(values, format="mixed", errors="coerce", utc=zoned)
    return parsed


class Dates:
    """A column's distinct values, and the values of `dayfirst` under which they are all dates."""

    def __init__(self, values: pd.Series) -> None:
        worded = ~values.str.fullmatch(f"(?:{_YEAR_FIRST}|{_YEAR_LAST})")
        values = values.mask(worded, values[worded].map(plainly).astype("str"))
        self.values = values
        self.fitting = values.str.fullmatch(_ANY)
        self.orders: set[bool | None] = set()
        if not self.fitting.all():
            return
        self.year_last = values.str.fullmatch(f"(?:{_YEAR_LAST})")
        parts = values[self.year_last].str.extract(_PARTS).astype(int)
        if (parts[0] == parts[1]).all():
            self.orders = {None}  # no order is needed
            return
        self.orders = {dayfirst for dayfirst in (True, False) if (parts[int(dayfirst)] <= 12).all()}
        if True in self.orders and values[self.year_last].str.match(r"\d+\.").all():
            self.orders = {True}  # where dates have dots, the day comes first

    def convert(self, dayfirst: bool | None) -> pd.Series | None:
        def year_first(found: re.Match[str]) -> str:
            day, month = found.group(1, 2) if dayfirst else found.group(2, 1)
            year = int(found[3])
            if len(found[3]) == 2:
                year += 2000 if year < 69 else 1900  # as strptime does
            return f"{year:04}-{int(month):02}-{int(day):02}"

        rewritten = self.values[self.year_last].str.replace(_PARTS, year_first, regex=True)
        parsed = to_datetime(self.values.mask(self.year_last, rewritten))
        return parsed if parsed.notna().all() else None
