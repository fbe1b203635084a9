"""The numbers in values that are text, such as "31.5 m (est.)" or "1:02.5"."""

import math
import re
from datetime import date, timedelta
from typing import Any, NamedTuple

from bancada_tables.numbers import UNIT, value_of
from bancada_tables.reading import listed

_DIGITS = r"(?:\d+(?:[.,]\d+|[ \u00a0\u202f'’]\d{3}(?!\d))*|(?<!\w)\.\d+)(?:[eE][+-]?\d+)?"
# A short form counts only in an amount of money, since "5m" is a length.
_SCALE = r"(?i:\s?(?:thousand|million|billion|bn|trillion)|(?(currency)(?:k|m[mn]?|b|tn?)|(?!)))"
_QUANTITY = re.compile(
    rf"(?P<minus>(?<![\w.])[-−]|^\((?=[^()]*\)$))?(?:(?P<currency>{UNIT})\s?)?(?:"
    r"(?P<clock>\d+(?::\d\d){1,2}(?:\.\d+)?)(?:\s?(?P<half>(?i:[ap]))\.?(?i:m)\b)?"
    r"|(?P<feet>\d)\s?(?:['’′]|ft\b)\s?(?P<inches>\d\d?(?:\.\d+)?)(?!\d)"
    rf"|(?P<digits>{_DIGITS})(?:(?P<scale>{_SCALE})\b)?"
    r"(?:st\b|nd\b|rd\b|th\b|\s?(?P<unit>[^\W\d_]+|[%€£$½¼¾]))?)"
)
_SCALES = {
    name: 1000.0**power
    for power, names in enumerate(
        ("thousand k", "million m mm mn", "billion bn b", "trillion tn t"), 1
    )
    for name in names.split()
}
_STARTS_WITH_NUMBER = re.compile(r"[^\w]{0,2}\d")
_HOUR = 3600


class _Quantity(NamedTuple):
    number: float
    unit: str


def starts_with_number(text: str) -> bool:
    return bool(_STARTS_WITH_NUMBER.match(text))


def holds_numbers(texts: list[str]) -> bool:
    return sum(map(starts_with_number, texts)) * 2 > len(texts)


def _seconds(clock: str, half_of_day: str | None) -> float:
    parts = clock.split(":")
    if half_of_day and len(parts) == 2:
        parts.append("0")
    seconds = sum(float(part) * 60.0**power for power, part in enumerate(reversed(parts)))
    if half_of_day:
        return seconds % (12 * _HOUR) + 12 * _HOUR * (half_of_day.lower() == "p")
    return seconds


def _size_of(found: re.Match[str], mark: str) -> _Quantity:
    if found["clock"]:
        return _Quantity(_seconds(found["clock"], found["half"]), "seconds")
    if found["feet"]:
        return _Quantity(int(found["feet"]) * 12 + float(found["inches"]), "inches")
    number = value_of(found["digits"], mark)
    scale = _SCALES.get((found["scale"] or "").strip().lower(), 1)
    return _Quantity(number * scale, " ".join(filter(None, found.group("currency", "unit"))))


def _quantities_in(texts: list[str], mark: str | None) -> dict[str, _Quantity]:
    matches = {text: found for text in texts if (found := _QUANTITY.search(text))}
    if mark is None:
        digits = [each["digits"] for each in matches.values() if each["digits"]]
        mark = min(".,", key=lambda mark: sum(math.isnan(value_of(each, mark)) for each in digits))
    quantities = {}
    for text, found in matches.items():
        number, unit = _size_of(found, mark)
        if not math.isnan(number):
            quantities[text] = _Quantity(-number if found["minus"] else number, unit)
    return quantities


class Remarks:
    """How values were read. Each kind of remark is made once, however many values come."""

    def __init__(self) -> None:
        self._examples: dict[str, float] = {}
        self._by_unit: dict[str, str] = {}
        self._without_number: list[str] = []
        self._made: set[str] = set()

    def note(self, text: str, quantity: _Quantity | None) -> None:
        if quantity is None:
            self._without_number.append(text)
        elif not self._examples and text != f"{quantity.number:.15g}":
            self._examples[text] = quantity.number
        if quantity and quantity.unit:
            self._by_unit.setdefault(quantity.unit.removesuffix("s"), text)

    def new(self) -> str:
        remarks = {
            f'"{text}" is read as {number:.15g}': "" for text, number in self._examples.items()
        }
        if len(self._by_unit) > 1:
            remarks["the units differ and are not converted: "] = listed(self._by_unit.values())
        if self._without_number:
            remarks["values with no clear number are left missing: "] = listed(
                self._without_number[:6]
            )
        new = [start + rest for start, rest in remarks.items() if start not in self._made]
        self._made.update(remarks)
        return "; ".join(new)


def numbers_of(values: list[Any], mark: str | None, remarks: Remarks) -> dict[Any, float]:
    """For each of these distinct values, of which none is missing."""
    texts = [value for value in values if isinstance(value, str)]
    if any(isinstance(value, date | timedelta) for value in values):
        raise TypeError("These are dates or durations, which can be compared as they are.")
    quantities = _quantities_in(texts, mark)
    for text in texts:
        remarks.note(text, quantities.get(text))
    return {
        value: quantities.get(value, (math.nan,))[0] if isinstance(value, str) else float(value)
        for value in values
    }
