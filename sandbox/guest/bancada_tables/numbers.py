"""Numbers as people write them."""

import re
from collections.abc import Collection

import numpy as np

_SPACE = " \u00a0\u202f"
UNIT = r"[A-Z]{0,2}\$|[€£¥₹%]|\b(?:USD|EUR|BRL|GBP|CHF)\b"
_UNITS = re.compile(rf"[{_SPACE}]*({UNIT})[{_SPACE}]*")
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_GROUPED = rf"[1-9]\d{{0,2}}(?:[{_SPACE}'’]\d{{3}})+"
_WITH_COMMAS = r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+"  # also as in India: 12,34,567
_PATTERNS = {
    ".": rf"[+-]?(?:(?:\d+|{_WITH_COMMAS}|{_GROUPED})(?:\.\d+)?|\.\d+){_EXPONENT}|[+-]?[iI]nf",
    ",": rf"[+-]?(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+|{_GROUPED})(?:,\d+)?{_EXPONENT}",
}
_ANY = re.compile("|".join(_PATTERNS.values()), re.ASCII)
# These are matched against all of a column's values at once, one on each line.
_FITTING = {mark: re.compile(rf"(?:(?:{each})\n)*+", re.ASCII) for mark, each in _PATTERNS.items()}
_PLAIN = re.compile(r"(?:-?[\d.,]++(?<=\d)\n)*+", re.ASCII)
# Postcodes, phone numbers and ids too long for an integer.
_CODE = re.compile(r"\n(?:0\d.*|\+\d{10,}|-?\d{20,})\n")
# "2013-" is a period that has not ended, and "(2013)" a remark: neither is a loss.
_MARKED_YEARS = re.compile(r"(?:\(?(?:1[89]|20)\d\d[-−)]?\n)*+")
_TO_ASCII = str.maketrans("０１２３４５６７８９．，−－", "0123456789.,--")
_SIGNS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^\((\d[^()\n]*)\)$", r"-\1"),  # accountants' negatives
        (r"^(\d[\d.,]*)-$", r"-\1"),
        (r"^(-?\d+)\.$", r"\1"),  # from Fortran, or a rank: no sign of the decimal mark
    )
]


def _cleaned(text: str) -> tuple[str, set[str]]:
    """With no units and with plain signs, and the units that it had."""
    parts = _UNITS.split(text.translate(_TO_ASCII))
    text = "".join(parts[::2])
    for pattern, replacement in _SIGNS:
        text = pattern.sub(replacement, text)
    return text, set(parts[1::2])


def looks_like_number(text: str) -> bool:
    return bool(_ANY.fullmatch(text) or _ANY.fullmatch(_cleaned(text)[0]))


def _as_in_python(text: str, mark: str) -> str:
    for ignored in ("." if mark == "," else ",") + _SPACE + "'’+":
        text = text.replace(ignored, "")
    return text.replace(",", ".")


def value_of(text: str, mark: str) -> float:
    """NaN if it is no number under that decimal mark."""
    return float(_as_in_python(text, mark) if re.fullmatch(_PATTERNS[mark], text) else "nan")


def _without_mark(number: str) -> str:
    """1.25 is 125e-2."""
    mantissa, _, exponent = number.partition("e")
    whole, _, fraction = mantissa.partition(".")
    return f"{int(whole + fraction)}e{int(exponent or 0) - len(fraction)}"


class Numbers:
    """A column's distinct values, and the decimal marks under which they are all numbers.

    Those in `stored` are numbers in the file, not text, and so say nothing of the mark.
    """

    def __init__(self, values: list[str], stored: Collection[str]) -> None:
        self._values = values
        if stored:
            values = [_without_mark(value) if value in stored else value for value in values]
        text = "\n".join(values) + "\n"
        if text.count("\n") > len(values):
            text = "".join(value.replace("\n", "\r") + "\n" for value in values)
        self._bare, self.units = (text, set()) if _PLAIN.fullmatch(text) else _cleaned(text)
        self.is_code = bool(
            _CODE.search("\n" + self._bare) or ("-" in self._bare and _MARKED_YEARS.fullmatch(text))
        )
        ends = {mark: self._end_of(fitting) for mark, fitting in _FITTING.items()}
        self._fitting_end = max(ends.values())
        usable = not self.is_code and len(self.units) <= 1
        self.marks = {mark for mark, end in ends.items() if usable and end == len(self._bare)}
        if len(self.marks) == 2 and "." not in self._bare and "," not in self._bare:
            self.marks = {""}  # whole numbers, which say nothing of the mark

    def _end_of(self, pattern: re.Pattern[str]) -> int:
        found = pattern.match(self._bare)
        return found.end() if found else 0

    def misfit(self) -> int | None:
        """The position of the first value that is no number like those before it."""
        position = self._bare.count("\n", 0, self._fitting_end)
        return position if position < len(self._values) else None

    def with_a_mark(self) -> str:
        return self._values[self._bare.count("\n", 0, self._end_of(re.compile("[^.,]*")))]

    def convert(self, mark: str) -> np.ndarray | None:
        plain = _as_in_python(self._bare[:-1], mark)
        if any(sign in plain for sign in ".eEn"):
            return np.fromiter(map(float, plain.split("\n")), np.float64)
        try:
            return np.fromiter(map(int, plain.split("\n")), np.int64)
        except (OverflowError, ValueError):
            return None  # too long to hold exactly
