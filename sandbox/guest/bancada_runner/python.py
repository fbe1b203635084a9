"""Runs a Python cell."""

import ast
import asyncio
import builtins
import contextlib
import getpass
import importlib
import inspect
import io
import os
import sys
import warnings
from types import CodeType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

import bancada_tables
from bancada_runner import (
    channel,
    charts,
    checks,
    figures,
    formulas,
    ipython,
    packages,
    rich,
    settings,
    tracebacks,
)
from bancada_runner.channel import Message
from bancada_runner.pickling import names_in, remember_source
from bancada_runner.variables import Variables

# A model's code may use these without importing them.
CUSTOMARY = {"pd": "pandas", "np": "numpy", "plt": "matplotlib.pyplot", "sns": "seaborn"}
_WORTH_PRELOADING = ("scipy.stats", "seaborn", "sklearn", "statsmodels", "IPython")
# The last value is kept as `_` when it is data; keeping a chart's axes would only cost time.
_DATA = (pd.DataFrame, pd.Series, np.ndarray, np.generic, int, float, str)


def _input(prompt: object = "", password: bool = False) -> str:
    answer = channel.ask({"type": "input", "prompt": str(prompt), "password": password})
    if answer is None:
        raise EOFError(
            "input() needs a front end that can ask, and this run has none. "
            "Put the value in the cell instead."
        )
    return str(answer)


class _WholeWrites(io.FileIO):
    """gVisor writes only what fits in the host's pipe, and unbuffered Python drops the rest."""

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        while rest:
            rest = rest[super().write(rest) or 0 :]
        return len(whole)


def prepare() -> None:
    for descriptor, name in enumerate(("stdout", "stderr"), 1):
        file = _WholeWrites(descriptor, "w", closefd=False)
        stream = io.TextIOWrapper(file, "utf-8", getattr(sys, name).errors, write_through=True)
        vars(sys).update({name: stream, f"__{name}__": stream})
    vars(builtins).update(display=rich.display, read_table=bancada_tables.read_table, input=_input)
    vars(builtins).update(run_tests=checks.run_tests, run_build=checks.run_build)
    vars(getpass)["getpass"] = lambda prompt="Password: ", *_, **__: _input(prompt, password=True)
    # The threads that it would warn of are the runner's, and hold no lock that a child needs.
    warnings.filterwarnings(
        "ignore", r"This process \(pid=1\) is multi-threaded", DeprecationWarning
    )
    bancada_tables.report_with(channel.notice)
    ipython.redirect_display()
    charts.redirect_display()
    formulas.guard_workbooks()


def compile_cell(source: str, filename: str) -> list[CodeType]:
    """The statements and then, if the cell ends in an expression to show, that expression."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    module = ast.parse(source, filename)
    last = module.body[-1] if module.body else None
    if not isinstance(last, ast.Expr) or source.rstrip().endswith(";"):
        return [compile(module, filename, "exec", flags)]
    module.body.pop()
    return [
        compile(module, filename, "exec", flags),
        compile(ast.Expression(last.value), filename, "eval", flags),
    ]


def _evaluate(code: CodeType, namespace: dict[str, Any]) -> Any:
    value = eval(code, namespace)
    return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value


def _is_chart_part(value: object) -> bool:
    """What plotting calls return: the picture says it better than `<Axes: >` does."""
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        return len(value) > 0 and _is_chart_part(value[-1])
    return type(value).__module__.startswith(("matplotlib.", "seaborn."))


def _show_result(value: Any, variables: Variables) -> None:
    if hasattr(type(value), "_ipython_display_"):
        rich.display(value)
    elif _is_chart_part(value) and figures.any_open():
        return
    elif value is not None:
        rich.publish(*rich.bundle_of(value), kind="result")
        if isinstance(value, _DATA):
            variables.assign("_", value)


def _execute(job: Message, filename: str, variables: Variables) -> None:
    remember_source(filename, job["code"])
    parts = compile_cell(job["code"], filename)
    names = set().union(*map(names_in, parts))
    variables.prepare_for(names)
    for alias, module in CUSTOMARY.items() if job["generated"] else ():
        if alias in names and alias not in variables.namespace:
            variables.namespace[alias] = importlib.import_module(module)
    if job["generated"]:
        formulas.guard_csv()
    value = None
    try:
        for part in parts:
            value = _evaluate(part, variables.namespace)
    except SystemExit as stop:
        if stop.code not in (None, 0):
            raise
    _show_result(value, variables)
    figures.flush()


def run(job: Message) -> Message:
    main = sys.modules["__main__"] = ModuleType("__main__")
    variables = Variables(vars(main), job["groups"])
    filename = f"<cell {job['number']}>"
    outcome: Message = {}
    try:
        settings.apply(variables.take_settings())
        packages.add_to_path(job["layers"])
        # Not before: a waiting or describing sandbox must import nothing of the user's.
        sys.path.insert(0, "/workspace")
        _execute(job, filename, variables)
    except BaseException as error:
        outcome["error"] = tracebacks.describe(error, filename)
        with contextlib.suppress(Exception):
            figures.flush()
    if os.getpid() != 1:
        os._exit(0)  # a child that the cell forked
    if "error" not in outcome or job["keep"]:
        outcome |= variables.save(settings.changed())
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    return outcome | {"science": any(name in sys.modules for name in _WORTH_PRELOADING)}
