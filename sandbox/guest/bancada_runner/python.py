"""Runs a Python cell."""

import asyncio
import builtins
import contextlib
import contextvars
import functools
import getpass
import importlib
import inspect
import itertools
import os
import sys
import warnings
from types import CodeType, ModuleType
from typing import Any

import numpy as np

import bancada_sql
import bancada_tables
from bancada_runner import (
    altair_charts,
    channel,
    charts,
    checks,
    clocks,
    compiler,
    doubts,
    effects,
    extensions,
    figures,
    fonts,
    formulas,
    hooks,
    ipython,
    leftovers,
    open_files,
    plotly_charts,
    progress_bars,
    rich,
    streams,
    tracebacks,
    unsupported,
)
from bancada_runner.channel import Message
from bancada_runner.module_state import ModuleState
from bancada_runner.reducers import definitions, duckdb, sqlite
from bancada_runner.reducers.definitions import names_in, remember_source, strings_in
from bancada_runner.variables import Variables

# A model's code may use these without importing them.
CUSTOMARY = {"pd": "pandas", "np": "numpy", "plt": "matplotlib.pyplot", "sns": "seaborn"}


def _input(prompt: object = "", password: bool = False) -> str:
    charts.draw_waiting()  # the sandbox is paused until the answer comes
    answer = channel.ask({"type": "input", "prompt": str(prompt), "password": password})
    if answer is None:
        raise EOFError(
            "input() needs a front end that can ask, and this run has none. "
            "Put the value in the cell instead."
        )
    return str(answer)


def prepare() -> None:
    streams.replace()
    vars(builtins).update(display=rich.display, input=_input)
    vars(builtins).update(read_table=bancada_tables.read_table, to_number=bancada_tables.to_number)
    vars(builtins).update(run_tests=checks.run_tests, run_build=checks.run_build)
    vars(builtins).update(prose=rich.prose, read_sql=bancada_sql.read_sql)
    vars(getpass)["getpass"] = lambda prompt="Password: ", *_, **__: _input(prompt, password=True)
    # The threads that it would warn of are the runner's, and hold no lock that a child needs.
    warnings.filterwarnings(
        "ignore", r"This process \(pid=1\) is multi-threaded", DeprecationWarning
    )
    bancada_tables.report_with(channel.notice)
    clocks.replace()
    ipython.redirect_display()
    plotly_charts.redirect_display()
    altair_charts.redirect_display()
    progress_bars.redirect_display()
    unsupported.watch_for_a_browser()
    fonts.extend_matplotlib()
    formulas.guard_workbooks()
    sqlite.record_connections()
    hooks.after_import("duckdb", duckdb.record_functions)


def _evaluate(code: CodeType, namespace: dict[str, Any]) -> Any:
    value = eval(code, namespace)
    if not code.co_flags & inspect.CO_COROUTINE:
        return value
    # A task has a context of its own, where decimal and numpy keep their settings.
    context = contextvars.copy_context()
    try:
        with asyncio.Runner() as runner:
            return runner.run(value, context=context)
    finally:
        for variable, setting in context.items():
            variable.set(setting)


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
        rich.announce(value)
        if not _is_chart_part(value):  # keeping a chart's axes would only cost time
            variables.assign("_", value)
        rich.publish(*rich.bundle_of(value), kind="result")


@functools.cache
def main_module() -> ModuleType:
    sys.modules["__main__"] = ModuleType("__main__")
    return sys.modules["__main__"]


class Cell:
    """A namespace with the notebook's variables and settings, and the code that runs in it."""

    def __init__(self, job: Message) -> None:
        clocks.align()
        self._job = job
        self._nested = itertools.count(1)
        self.filename = f"<cell {job['number']}>"
        self.module = main_module()
        vars(self.module)["get_ipython"] = ipython.get_ipython
        self.variables = Variables(vars(self.module), job["groups"])
        self.modules = ModuleState(self.variables, job["generated"])
        definitions.on_function_restored.append(self._prepare_for)
        ipython.serve(self)

    def _prepare_for(self, code: CodeType, source: str) -> None:
        """Called for the cell's code, and for each function that it gets from an earlier cell."""
        names = names_in(code)
        extensions.import_for(names | strings_in(code))
        self.variables.prepare_for(names)
        effects.follow(code, source)

    def _name_for_nested_code(self) -> str:
        return f"<cell {self._job['number']}, part {next(self._nested)}>"

    def compile_timed(self, tree: Any, source: str, mode: str) -> CodeType:
        remember_source(filename := self._name_for_nested_code(), source)
        code: CodeType = compile(tree, filename, mode, compiler.future_flags())
        self._prepare_for(code, source)
        return code

    def _prepare_for_a_model(self, names: set[str]) -> None:
        namespace = self.variables.namespace
        for alias, module in CUSTOMARY.items():
            if alias in names and alias not in namespace:
                namespace[alias] = importlib.import_module(module)
        formulas.guard_csv()
        if not self._job["look"]:
            doubts.watch(self._job["code"], namespace)

    def run(self, source: str, filename: str = "") -> None:
        """Only the user's own text may have IPython's syntax."""
        filename, namespace = filename or self._name_for_nested_code(), self.variables.namespace
        source = source if self._job["generated"] else ipython.as_python(source)
        remember_source(filename, source)
        parts = compiler.compile_cell(source, filename)
        names = set().union(*map(names_in, parts))
        for part in parts:
            self._prepare_for(part, source)
        if self._job["generated"] and filename == self.filename:
            self._prepare_for_a_model(names)
        if "get_ipython" in names:
            ipython.get_ipython()  # so that the one imported from IPython finds it too
        value = None
        try:
            for part in parts:
                value = _evaluate(part, namespace)
        except SystemExit as stop:
            if stop.code not in (None, 0):
                raise
        effects.last_call_gave(value)
        _show_result(value, self.variables)
        figures.flush()
        leftovers.report([*strings_in(tuple(parts)), *namespace.values()])

    def describe(self, error: BaseException) -> Message:
        return tracebacks.describe(error, self.filename)


def run(job: Message, kind: type[Cell] = Cell) -> Message:
    cell, process = kind(job), os.getpid()
    outcome: Message = {}
    try:
        cell.modules.restore(job["layers"])
        cell.run(job["code"], cell.filename)
    except BaseException as error:
        outcome["error"] = cell.describe(error)
        with contextlib.suppress(Exception):
            figures.flush()
    if os.getpid() != process:
        os._exit(0)  # a child that the cell forked
    charts.draw_waiting()
    if not job["look"] and ("error" not in outcome or job["keep"]):
        open_files.complete()
        ipython.save_additions()
        cell.modules.save()
        outcome |= cell.variables.save()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    return outcome | cell.modules.libraries.report()
