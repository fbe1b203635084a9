"""Runs inside a sandbox, on the image's own libraries."""

import math

import pandas as pd
import pytest

from bancada_tables import to_number


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("436 m", 436),
        ("1,250 m (4,101 ft)", 1250),
        ("60,351 (69.1%)", 60351),
        ("1 250 km", 1250),
        ("1.234,5 kg", 1234.5),
        ("2,5 km", 2.5),
        ("about 12.5%", 12.5),
        ("−3 °C", -3),
        ("-$1,200", -1200),
        ("$-1,200", -1200),
        ("(1,200)", -1200),
        ("U-21", 21),
        ("1990–95", 1990),
        ("3-1", 3),
        ("007", 7),
        (".312", 0.312),
        ("No.5", 5),
        ("22nd", 22),
        ("1.5e3 Hz", 1500),
        ("$2.5 million", 2_500_000),
        ("£16.5M", 16_500_000),
        ("$950k", 950_000),
        ("USD 3B", 3_000_000_000),
        ("800m", 800),
        ("$20 T-shirt", 20),
        ("$5kg", 5),
        ("1:02.5", 62.5),
        ("1:57:43.5", 7063.5),
        ("12:30 am", 1800),
        ("1:05 P.M.", 47100),
        ("5'8\"", 68),
        ("6 ft 10 in (2.08 m)", 82),
        ("1'250 CHF", 1250),
    ],
)
def test_a_value_gives_its_first_number(text, number, notes):
    assert to_number(text) == number
    assert notes == [f'to_number: "{text}" is read as {number}.']


def test_a_column_keeps_its_rows_and_names_what_has_no_number(notes):
    column = pd.Series(["9 kg", None, "31 kg", "DNF", "9 kg"], [5, 4, 3, 2, 1], name="Weight")
    expected = pd.Series([9, math.nan, 31, math.nan, 9], column.index, name="Weight")
    pd.testing.assert_series_equal(to_number(column), expected)
    assert notes == [
        '"Weight": "9 kg" is read as 9; values with no clear number are left missing: "DNF".'
    ]


@pytest.mark.parametrize("texts", [["900 m", "2 km"], ["$5", "€5"], ["1:30:00", "+10.9 laps"]])
def test_units_that_differ_are_named(texts, notes):
    to_number(texts)
    assert f'the units differ and are not converted: "{texts[0]}", "{texts[1]}"' in notes[0]


def test_row_by_row_each_remark_is_made_once(notes):
    column = pd.Series(["900 m", "800 m", "2 km", "3 km", "DNF", "DNS", None])
    pd.testing.assert_series_equal(
        column.apply(to_number), pd.Series([900, 800, 2, 3] + [None] * 3)
    )
    assert notes == [
        'to_number: "900 m" is read as 900.',
        'to_number: the units differ and are not converted: "900 m", "2 km".',
        'to_number: values with no clear number are left missing: "DNF".',
    ]


def test_a_plural_or_an_ordinal_is_no_other_unit(notes):
    assert list(to_number(["1 lap", "2 laps", "3rd"])) == [1, 2, 3]
    assert "differ" not in notes[0]


def test_the_whole_column_settles_the_decimal_mark(notes):
    assert list(to_number(["1.200 m", "2,5 m"])) == [1200, 2.5]
    assert list(to_number(["1.200 m", "2.5 m"])) == [1.2, 2.5]
    assert to_number("1.200 m", decimal=",") == 1200
    assert list(to_number(["2,5 m", "2.5 m"]).isna()) == [True, False]
    assert 'left missing: "2,5 m"' in notes[-1]


def test_numbers_pass_through_with_no_remark(notes):
    assert list(to_number(pd.Series([1, 2]))) == [1, 2]
    assert list(to_number(pd.Series([1.5, "2"], dtype=object))) == [1.5, 2]
    assert to_number(7) == 7 and math.isnan(to_number(None))
    assert to_number(pd.Series([], dtype=str)).empty
    assert notes == []


def test_each_column_of_a_frame_is_read(notes):
    frame = pd.DataFrame({"a": pd.Categorical(["1 m"]), "b": ["2 s"]})
    assert to_number(frame).to_dict("list") == {"a": [1], "b": [2]}


def test_dates_and_unknown_marks_are_refused():
    with pytest.raises(TypeError, match="compared as they are"):
        to_number(pd.to_datetime(pd.Series(["2025-03-04"])))
    with pytest.raises(ValueError, match="not a decimal mark"):
        to_number("1", decimal=";")
