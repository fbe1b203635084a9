"""Keeps text from the data from becoming a formula in a spreadsheet that a cell writes.

A value that starts with "=" stays a formula only if the running code spells it out.
"""

import ast
import functools
import linecache
import re
import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any

import pandas as pd

from bancada_runner import channel, hooks

# In a CSV file, Excel also evaluates what starts with +, - or @. A phone number is harmless.
_CSV_FORMULA = r"^(\s*(?:=.|[-+@].*(?:[A-Za-z.]\(|\|.*!)))"
_loaded: set[str] = set()  # formulas in workbooks that this cell opened


@dataclass
class _Spelled:
    """The strings in one source file."""

    text: str
    whole: set[str]
    starts: tuple[str, ...]  # of strings that the code goes on to fill in


@functools.cache
def _spelled_in(filename: str) -> _Spelled:
    nodes = list(ast.walk(ast.parse(textwrap.dedent("".join(linecache.getlines(filename))))))

    def strings(candidates: Any) -> list[str]:
        constants = (each.value for each in candidates if isinstance(each, ast.Constant))
        return [value for value in constants if isinstance(value, str)]

    heads = [
        node.values[0]
        if isinstance(node, ast.JoinedStr) and node.values
        else node.left
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Mult)
        else node.value
        if isinstance(node, ast.Attribute) and node.attr == "format"
        else None
        for node in nodes
    ]
    starts = (re.split("[{%]", head)[0] for head in strings(heads) if head.startswith("="))
    return _Spelled(" ".join(strings(nodes)).upper(), set(strings(nodes)), tuple(starts))


def _is_the_codes_own(formula: str) -> bool:
    in_a_frame = False
    frame: FrameType | None = sys._getframe()
    while frame:
        filename = frame.f_code.co_filename
        in_a_frame |= "/pandas/io/" in filename
        if filename.startswith(("<cell", "/workspace/")):
            spelled = _spelled_in(filename)
            # A frame's values are data, even where they were typed.
            if not in_a_frame and (formula in spelled.whole or formula in _loaded):
                return True
            calls = re.findall(r"[A-Z][A-Z\d.]*\(|[|\[]", formula.upper())
            if formula.startswith(spelled.starts) and all(call in spelled.text for call in calls):
                return True
        frame = frame.f_back
    return False


@functools.cache
def _say_once(text: str) -> None:
    channel.notice(text)


def _must_stay_text(value: object) -> bool:
    if (
        not isinstance(value, str)
        or not re.match(r"=.|\{=", value, re.DOTALL)
        or _is_the_codes_own(value)
    ):
        return False
    _say_once(
        'Values that start with "=" were written as text, since they came from data. '
        'For a formula, spell it out in the cell, as in sheet["C2"] = f"=A{row}*B{row}".'
    )
    return True


def _guard_openpyxl(module: ModuleType) -> None:
    bind = module.Cell._bind_value

    def bind_value(cell: Any, value: object) -> None:
        bind(cell, value)
        if cell.data_type == "f" and _must_stay_text(value):
            cell.data_type = "s"

    module.Cell._bind_value = bind_value


def _note_loaded(module: ModuleType) -> None:
    parse = module.WorkSheetParser.parse_formula

    def parse_formula(parser: Any, element: Any) -> Any:
        _loaded.add(formula := parse(parser, element))
        return formula

    module.WorkSheetParser.parse_formula = parse_formula


def _guard_xlsxwriter(module: ModuleType) -> None:
    write = module.Worksheet._write_token_as_string

    def write_token(sheet: Any, token: str, row: int, column: int, *rest: Any) -> Any:
        if _must_stay_text(token):
            return sheet._write_string(row, column, *rest)
        return write(sheet, token, row, column, *rest)

    module.Worksheet._write_token_as_string = write_token


def guard_workbooks() -> None:
    hooks.after_import("openpyxl.cell.cell", _guard_openpyxl)
    hooks.after_import("openpyxl.worksheet._reader", _note_loaded)
    hooks.after_import("xlsxwriter.worksheet", _guard_xlsxwriter)


def _quoted(value: object) -> object:
    if not isinstance(value, str) or not re.match(_CSV_FORMULA, value):
        return value
    _say_once("An apostrophe was put before values that a spreadsheet would run as formulas.")
    return "'" + value


def _may_hold_formula(values: pd.Series | pd.Index) -> bool:
    return values.dtype.kind == "O" and bool(
        pd.Series(values.to_flat_index() if isinstance(values, pd.Index) else values)
        .astype(str)
        .str.contains(r"(?:^|')\s*[-+=@]")
        .any()
    )


def guard_csv() -> None:
    """CSV has no way to say "text", so this changes the value: it is for generated code only."""
    write: Callable[..., str | None] = pd.DataFrame.to_csv

    @functools.wraps(write)
    def to_csv(table: pd.DataFrame | pd.Series, *arguments: Any, **options: Any) -> str | None:
        frame = pd.DataFrame(table).copy(deep=False)
        for position, (_, column) in enumerate(frame.items()):
            if _may_hold_formula(column):
                frame.isetitem(position, column.astype(object).map(_quoted))
        for axis in ("index", "columns"):
            if _may_hold_formula(getattr(frame, axis)):
                frame = frame.rename(_quoted, axis=axis)
        return write(frame, *arguments, **options)

    pd.DataFrame.to_csv = pd.Series.to_csv = to_csv
