"""Numbers as people write them."""

import re
from collections.abc import Collection

import pandas as pd

_SPACE = " \u00a0\u202f"
_UNIT = r"[A-Z]{0,2}\$|[€£¥₹%]|\b(?:USD|EUR|BRL|GBP|CHF)\b"
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_GROUPED = rf"[1-9]\d{{0,2}}(?:[{_SPACE}'’]\d{{3}})+"
_WITH_COMMAS = r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+"  # also as in India: 12,34,567
_PATTERNS = {
    ".": rf"[+-]?(?:(?:\d+|{_WITH_COMMAS}|{_GROUPED})(?:\.\d+)?|\.\d+){_EXPONENT}|[+-]?[iI]nf",
    ",": rf"[+-]?(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+|{_GROUPED})(?:,\d+)?{_EXPONENT}",
}
# Postcodes, phone numbers and ids too long for an integer.
_CODE = r"0\d.*|\+\d{10,}|-?\d{20,}"
# "2013-" is a period that has not ended, and "(2013)" a remark: neither is a loss.
_MARKED_YEAR = r"\(?(?:1[89]|20)\d\d[-−)]?"
_CLEANING = [
    ("[−－]", "-"),
    *zip("０１２３４５６７８９．，", "0123456789.,", strict=True),
    (rf"[{_SPACE}]*(?:{_UNIT})[{_SPACE}]*", ""),
    (r"^\((\d[^()]*)\)$", r"-\1"),  # accountants' negatives
    (r"^(\d[\d.,]*)-$", r"-\1"),
    (r"^(-?\d+)\.$", r"\1"),  # from Fortran, or a rank: no sign of the decimal mark
]


def looks_like_number(text: str) -> bool:
    for pattern, replacement in _CLEANING:
        text = re.sub(pattern, replacement, text)
    return any(re.fullmatch(pattern, text) for pattern in _PATTERNS.values())


def _without_mark(number: str) -> str:
    """1.25 is 125e-2."""
    mantissa, _, exponent = number.partition("e")
    whole, _, fraction = mantissa.partition(".")
    return f"{int(whole + fraction)}e{int(exponent or 0) - len(fraction)}"


class Numbers:
    """A column's distinct values, and the decimal marks under which they are all numbers.

    Those in `stored` are numbers in the file, not text, and so say nothing of the mark.
    """

    def __init__(self, values: pd.Series, stored: Collection[str]) -> None:
        is_stored = values.isin(stored)
        values = values.mask(is_stored, values[is_stored].map(_without_mark).astype("str"))
        self.bare = values
        self.units: set[str] = set()
        if not values.str.fullmatch(r"-?[\d.,]*\d").all():
            self.units = set(
                values[values.str.contains(_UNIT)].str.replace(
                    rf"[\d.,()+−'’{_SPACE}-]", "", regex=True
                )
            )
            for pattern, replacement in _CLEANING:
                self.bare = self.bare.str.replace(pattern, replacement, regex=True)
        fits = {
            mark: self.bare.str.fullmatch(f"(?:{pattern})") for mark, pattern in _PATTERNS.items()
        }
        self.fitting = max(fits.values(), key=lambda fit: fit.sum())
        self.is_code = bool(
            self.bare.str.fullmatch(f"(?:{_CODE})").any()
            or (self.bare.str.startswith("-").any() and values.str.fullmatch(_MARKED_YEAR).all())
        )
        usable = not self.is_code and len(self.units) <= 1
        self.marks = {mark for mark, fit in fits.items() if usable and fit.all()}
        if len(self.marks) == 2 and not self.bare.str.contains("[.,]").any():
            self.marks = {""}  # whole numbers, which say nothing of the mark

    def convert(self, mark: str) -> pd.Series | None:
        grouping = "." if mark == "," else ","
        plain = self.bare.str.replace(f"[{grouping}{_SPACE}'’+]", "", regex=True).str.replace(
            ",", "."
        )
        if not plain.str.fullmatch(r"-?\d+").all():
            return plain.astype("float64[pyarrow]").astype("float64")
        try:
            return plain.astype("int64[pyarrow]").astype("Int64")
        except ValueError:
            return None  # too long to hold exactly
