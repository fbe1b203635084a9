"""A result that is empty, or has only missing values."""

import ast
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bancada_runner import rich
from bancada_runner.channel import Message
from bancada_runner.doubts.caller import line_in_cell

_SHOWING = ("print", "display", "prose")
_found: dict[str, int] = {}  # the first line for each kind of doubt


def _is_missing(value: Any) -> bool:
    return (
        value is pd.NA
        or value is pd.NaT
        or (isinstance(value, float | np.floating) and value != value)
    )


def _is_blank(figure: Figure) -> bool:
    """It has lines with no point to draw, and nothing else."""
    if any(axes.patches or axes.collections or axes.images or axes.texts for axes in figure.axes):
        return False
    points = [np.asarray(line.get_xydata()) for axes in figure.axes for line in axes.lines]
    return bool(points) and not any(np.isfinite(each).all(axis=1).any() for each in points)


def _kind_of_doubt(value: Any) -> str:
    if isinstance(value, Figure):
        return "empty" if _is_blank(value) else ""
    if isinstance(value, pd.DataFrame | pd.Series):
        if value.empty:
            return "empty"
        # The first row settles it for nearly every table, however large.
        is_blank = value.iloc[:1].isna().to_numpy().all()
        return "missing" if is_blank and value.isna().to_numpy().all() else ""
    if isinstance(value, list | dict | set | pd.Index) or (
        isinstance(value, np.ndarray) and value.ndim
    ):
        return "" if len(value) else "empty"
    return "missing" if _is_missing(value) else ""


def _note_shown(value: Any, is_printed: bool) -> None:
    # What a library prints is not the cell's result.
    if (kind := _kind_of_doubt(value)) and (line_in_cell() or not is_printed):
        _found.setdefault(kind, line_in_cell())


def watch() -> None:
    rich.observe(_note_shown)


def doubts(code: str, variables: dict[str, Any]) -> list[Message]:
    # An f-string shows a missing value as the text "nan", so its variables are looked up.
    for statement in ast.parse(code).body:
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call) if name in _SHOWING:
                for node in ast.walk(call):
                    match node:
                        case ast.FormattedValue(value=ast.Name(id=shown)):
                            if _is_missing(variables.get(shown)):
                                _found.setdefault("missing", node.lineno)
    return [{"kind": kind, "line": line} for kind, line in _found.items()]
