"""`run_tests` and `run_build`: a failing test or build is a result to show, not an error."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from bancada_runner import channel, rich

_LOG_LINES, _MAX_ROWS = 30, 200
_SCRIPTS = {".js", ".mjs", ".cjs", ".ts"}
_NOT_THE_PROJECTS = {"node_modules", "__pycache__"}
any_failed = False


@dataclass
class Checked:
    """Already shown, so it shows nothing more as a cell's last value."""

    ok: bool
    table: pd.DataFrame
    log: str

    def _ipython_display_(self) -> None:
        pass


def _run(command: list[str], folder: str | os.PathLike[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def _files(folder: str | os.PathLike[str]) -> Iterator[Path]:
    for parent, folders, names in Path(folder).walk():
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_THE_PROJECTS]
        yield from (parent / name for name in names)


def _show(ok: bool, verdict: str, log: str, table: pd.DataFrame, with_log: bool) -> Checked:
    global any_failed
    any_failed |= not ok
    if with_log:
        print("\n".join(log.rstrip().splitlines()[-_LOG_LINES:]))
    if len(table):
        with pd.option_context("display.max_rows", _MAX_ROWS, "display.min_rows", _MAX_ROWS):
            rich.display(table)
    print(verdict)
    return Checked(ok, table, log)


def _cases(report: Path) -> Iterator[dict[str, object]]:
    """From JUnit XML, which pytest and Node.js both write."""
    outcomes = {"failure": "failed", "error": "error", "skipped": "skipped"}
    for case in ElementTree.parse(report).iter("testcase"):
        note = next((child for child in case if child.tag in outcomes), None)
        group = case.get("classname", "")
        yield {
            "test": ("" if group in ("", "test") else f"{group}::") + case.get("name", ""),
            "result": "passed" if note is None else outcomes[note.tag],
            "seconds": round(float(case.get("time", 0)), 3),
            "detail": "" if note is None else " ".join(note.get("message", "").split()),
        }


def run_tests(path: str | os.PathLike[str] = ".", *options: str) -> Checked:
    """Runs a test file, or a project's tests, with pytest or `node --test`, and shows a table."""
    path = Path(path)
    folder, named = (path, []) if path.is_dir() else (Path(), [str(path)])
    files = (
        [file for file in _files(path) if "test" in str(file.relative_to(path))]
        if path.is_dir()
        else [path]
    )
    suffixes = {file.suffix for file in files}
    rows, log, ok = [], "", True
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        commands = []
        if ".py" in suffixes or not suffixes & _SCRIPTS:
            # From here, so that a folder of tests finds the modules beside it.
            pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
            is_project = not (path / "conftest.py").exists() and "test" not in path.name
            here = (folder, named) if is_project else (Path(), [str(path)])
            commands.append(([*pytest, f"--junitxml={report}", *options, *here[1]], here[0]))
        if suffixes & _SCRIPTS:
            to_file = ["--test-reporter=junit", f"--test-reporter-destination={report}"]
            to_log = ["--test-reporter=spec", "--test-reporter-destination=stdout"]
            commands.append((["node", "--test", *to_file, *to_log, *options, *named], folder))
        for command, where in commands:
            report.unlink(missing_ok=True)
            result = _run(command, where)
            ok, log = ok and result.returncode == 0, log + result.stdout
            rows += list(_cases(report)) if report.exists() else []
    table = pd.DataFrame(rows, columns=["test", "result", "seconds", "detail"])
    table = table.sort_values("result", kind="stable").set_index("test")
    counts = ", ".join(f"{count} {result}" for result, count in table.result.value_counts().items())
    ok = ok and len(table) > 0
    return _show(ok, f"Tests: {counts or 'none ran'}.", log, table, with_log=not ok)


def run_build(command: str, folder: str | os.PathLike[str] = ".") -> Checked:
    """Runs a build command, and shows the end of its log and the files that it made."""

    def stamps() -> dict[Path, os.stat_result]:
        return {file: file.lstat() for file in _files(folder)}

    before = {file: status.st_mtime_ns for file, status in stamps().items()}
    result = _run(["bash", "-c", command], folder)
    made = [
        (str(file), status.st_size)
        for file, status in sorted(stamps().items())
        if before.get(file) != status.st_mtime_ns
    ]
    table = pd.DataFrame(made, columns=["artefact", "bytes"]).set_index("artefact")
    ok = result.returncode == 0
    if not ok and not shutil.which("cc") and re.search(r"\b(cc|gcc)\b|[cg]\+\+", result.stdout):
        channel.notice("There is no C or C++ compiler. To add one, run: %install compiler")
    verdict = "succeeded" if ok else f"failed with status {result.returncode}"
    return _show(
        ok, f"Build {verdict}; files made: {len(made)}.", result.stdout, table, with_log=True
    )
