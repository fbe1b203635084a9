"""What is said of a table's columns. `examples`, `range` and `values` hold data; the rest none."""

import collections
import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pandas as pd

from bancada_tables.kinds import kind_of
from bancada_tables.quantities import holds_numbers
from bancada_tables.text import without_accents
from bancada_tables.totals import TOTAL

_MAX_COLUMNS, _MAX_VALUES = 300, 4000
_FEW_VALUES, _EXAMPLE_LENGTH, _SHAPE_LENGTH = 6, 40, 20


def _quoted(text: str, length: int) -> str:
    return json.dumps(text[:length] + "…" * (len(text) > length), ensure_ascii=False)


def _texts_of(values: Iterable[Any]) -> list[str]:
    texts = (
        _quoted(value, _EXAMPLE_LENGTH)
        if isinstance(value, str)
        else f"{value:.6g}"
        if isinstance(value, float)
        else str(value).removesuffix(" 00:00:00")[:_EXAMPLE_LENGTH]
        for value in values
        if value is not None and value is not pd.NA and value == value
    )
    return list(dict.fromkeys(texts))


def _column(name: object, values: pd.Series, count_missing: bool) -> dict[str, Any]:
    column = {"name": str(name), "type": str(values.dtype), "examples": ""}
    if values.dtype != object:  # whose comparisons and text could be anything
        column["examples"] = ", ".join(_texts_of(values.array[:20])[:3])
    return column | ({"missing": int(values.isna().sum())} if count_missing else {})


def describe_columns(frame: pd.DataFrame, count_missing: bool) -> dict[str, Any]:
    """From the first rows alone, so that it costs nothing on a large frame."""
    items = zip(range(_MAX_COLUMNS), frame.items(), strict=False)
    columns = [_column(name, values, count_missing) for _, (name, values) in items]
    return {"columns": columns, "column_count": frame.shape[1]}


def _shape(text: str) -> str:
    """ "Ana Lee, 12" is "Aa Aa, 9". Nothing is left of a letter or a digit but its kind."""
    kinds = (
        "9"
        if c.isnumeric()
        else "A"
        if c.isupper()
        else "a"
        if c.isalpha() or not c.isascii() and unicodedata.category(c)[0] not in "PZ"
        else c
        for c in text[:60]
    )
    return re.sub(r"([9Aa])\1+", r"\1", "".join(kinds))


def usual_shape(values: pd.Series) -> str:
    """That of most of its first texts; empty if it has none."""
    texts = [value for value in values.dropna().array[:200] if isinstance(value, str)]
    return collections.Counter(map(_shape, texts)).most_common(1)[0][0] if texts else ""


def _spellings(value: str) -> list[str]:
    return [value] if value.isascii() else [value, value.lower(), without_accents(value)]


def _may_be_sought(value: str) -> bool:
    """A request that says "total" asks for a sum, not for the row with that label."""
    return len(value) < 80 and not TOTAL.fullmatch(value)


def _is_a_word(name: str) -> bool:
    """Not a number, a date, or what stands for a gap among them."""
    gap = r"column_\d+|\W*|n/?a|nan|null|none|unknown"
    return not kind_of(name) and not re.fullmatch(gap, name, re.IGNORECASE)


def _telling_examples(texts: list[str], shapes: list[str]) -> list[str]:
    """All of a few values. Of many, the first of up to three shapes, and the last."""
    if len(texts) <= _FEW_VALUES:
        return texts
    by_digits: dict[str, str] = {}
    for text, shape in zip(texts, shapes, strict=False):
        by_digits.setdefault(re.sub("[Aa ]+", "a", shape), text)
    return [*(list(by_digits.values())[:3] if len(by_digits) > 1 else texts[:2]), texts[-1]]


def _describe_text(values: pd.Series, room: int, whole: bool) -> dict[str, Any]:
    distinct = list(values.dropna().unique())
    shapes = [_shape(text) for text in distinct[:200]]
    usual = [shape for shape, _ in collections.Counter(shapes).most_common(3)]
    described: dict[str, Any] = {
        "examples": ", ".join(_texts_of(_telling_examples(distinct, shapes))),
        "values": [_spellings(text) for text in distinct[: room // 2] if _may_be_sought(text)],
        "holds_numbers": holds_numbers(distinct[:200]),
    }
    # Plain words have no shape worth telling, and small models search for it as if it were a value.
    if any(shape.strip("Aa ") for shape in usual):
        described["shapes"] = ", ".join(_quoted(shape, _SHAPE_LENGTH) for shape in usual)
    if whole and len(distinct) < values.count():
        described["distinct"] = len(distinct)
    return described


def add_details(summary: dict[str, Any], frame: pd.DataFrame, whole: bool) -> None:
    """Adds what takes a look at every row. `values` are those that a request is searched for."""
    room = _MAX_VALUES
    for column, (_, values) in zip(summary["columns"], frame.items(), strict=False):
        if pd.api.types.is_string_dtype(values):
            column |= _describe_text(values, room, whole)
            room -= len(column["values"])
        elif whole and values.dtype.kind in "iufM" and values.nunique() > 3:
            column |= {
                "range": " to ".join(_texts_of([values.min(), values.max()])),
                "examples": "",
            }


def has_sure_header(frame: pd.DataFrame) -> bool:
    """Whether some name is unlike the values under it, and so is surely a name."""

    def is_unlike(name: str, values: pd.Series) -> bool:
        if not pd.api.types.is_string_dtype(values):
            return values.dtype != object and len(values) > 0
        # Times, scores and measures, such as 3:41 or 97.9 MHz.
        if len(values) >= 5 and not re.search(r"\d", name) and values.str.match(r"\W?\d").all():
            return True
        # Codes and identifiers, which keep to one letter case.
        return len(values) >= 20 and (
            (values.str.islower().all() and not name.islower())
            or (values.str.isupper().all() and not name.isupper())
        )

    return any(
        _is_a_word(str(name)) and is_unlike(str(name), values.dropna())
        for name, values in frame.items()
    )
