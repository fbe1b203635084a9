"""Notices of what a cell leaves behind that ends with its sandbox."""

import os
import sys
import threading
from collections.abc import Iterable
from pathlib import PurePath

from bancada_runner import channel

_TEMPORARY = ("/tmp/", "/dev/shm/", "~/")
_MAX_NAMED = 3

lost_settings: set[str] = set()  # the setters that were called, as the cell spells them


def _runs_the_notebooks_code(thread: threading.Thread) -> bool:
    work = getattr(thread, "_target", None) or getattr(thread, "function", thread)  # a Timer's
    return getattr(work, "__module__", None) == "__main__"


def report(values: Iterable[object]) -> None:
    """Takes the cell's strings and variables, so that a library's scratch files go unmentioned."""
    texts = (str(each) for each in values if type(each) is str or issubclass(type(each), PurePath))
    paths = {text for text in texts if text.startswith(_TEMPORARY) and text not in _TEMPORARY}
    if gone := sorted(path for path in paths if os.path.exists(os.path.expanduser(path))):
        channel.notice(
            f"Not kept for later cells: {', '.join(gone[:_MAX_NAMED])}. Only the files in "
            "/workspace last, so write there what a later cell needs."
        )
    if threads := [each.name for each in threading.enumerate() if _runs_the_notebooks_code(each)]:
        channel.notice(
            f"Stopped at the end of the cell: {', '.join(threads[:_MAX_NAMED])}. "
            "Join a thread in the cell that starts it."
        )
    if lost_settings:
        channel.notice(
            f"For this cell only: {', '.join(sorted(lost_settings)[:_MAX_NAMED])}. The library "
            "gives no way to read that setting, so repeat the call in each cell that needs it."
        )
    if (mock := sys.modules.get("unittest.mock")) and mock._patch._active_patches:
        channel.notice("A patch that was started with mock may not last into later cells.")
