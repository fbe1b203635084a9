"""Tracebacks that show the cell's own lines and leave out the runner's."""

import traceback

from bancada_runner.channel import Message

_RED, _PLAIN = "\x1b[31m", "\x1b[0m"
_MAX_LINES = 150


def _own_frames(report: traceback.TracebackException) -> None:
    """Keeps the user's frames, and of the libraries' only the one that raised."""
    frames = report.stack
    kept = [
        frame for frame in frames if frame.filename.startswith(("<cell", "/workspace/", "/tmp/"))
    ]
    if kept and frames[-1].filename.startswith("/opt/"):
        kept.append(frames[-1])
    report.stack = traceback.StackSummary.from_list(kept)
    for name in ("__cause__", "__context__"):
        if earlier := getattr(report, name):
            _own_frames(earlier)
            if not earlier.stack:
                setattr(report, name, None)


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its message could not be made)"


def describe(error: BaseException, filename: str) -> Message:
    report = traceback.TracebackException.from_exception(error)
    _own_frames(report)
    lines = [frame.lineno for frame in report.stack if frame.filename == filename]
    if isinstance(error, SyntaxError) and error.filename == filename:
        lines.append(error.lineno)
    name = type(error).__name__
    text = "".join(report.format()).rstrip().split("\n")[-_MAX_LINES:]
    return {
        "name": name,
        "message": _message(error)[:10_000],
        "line": (lines and lines[-1]) or 0,
        "traceback": [
            _RED + name + _PLAIN + line[len(name) : 10_000]
            if line.startswith(name)
            else line[:10_000]
            for line in text
        ],
    }
