"""Python's stdout and stderr.

A system call is slow in gVisor, and `print` makes two for each value. So a flood of writes is
batched. An ordinary buffer would lose its text in a crash, and let a subprocess overtake it. Here a
batch is written before any call into compiled code, which is where such things happen.
"""

import _thread
import contextlib
import io
import math
import operator
import os
import random
import sys
from time import sleep, time
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any

_TOOL = 3  # a number that no debugger or profiler has taken
_FLOOD_WRITES, _FLOOD_SECONDS = 200, 1
_MAX_BATCH_BYTES, _MAX_BATCH_SECONDS = 1 << 15, 0.01
# Watching calls slows them, so batching ends when this many pass with no write.
_MAX_CALLS = 40

# Compiled functions that neither wait nor end the process. By id, since not every callable hashes.
_HARMLESS = {
    *map(id, (print, len, str, repr, format, round, int, float, abs, isinstance, type, range)),
    *map(id, (dict.get, list.append, int.bit_length, operator.index, *vars(str).values())),
    *map(id, (math.sqrt, math.log, math.exp, math.sin, math.cos, math.floor, math.ceil)),
    *map(id, (time, random.random, random.Random.random, random.Random.getrandbits)),
}


class _Output(io.FileIO):
    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._writes, self._writes_in_a_flood, self._counting_since = 0, _FLOOD_WRITES, 0.0

    def write(self, data: Any) -> int:
        batch = _batch
        if type(data) is not bytes or not batch.is_open or batch.output is not self:
            batch.write()
            self._count_write()
            return self.write_whole(data)
        batch.text += data
        batch.calls = 0
        if not batch.is_open or len(batch.text) > _MAX_BATCH_BYTES:  # another thread may close it
            batch.write()
        return len(data)

    def write_whole(self, data: Any) -> int:
        """gVisor writes only what fits in the host's pipe, and unbuffered Python drops the rest."""
        rest = whole = memoryview(data).cast("B")
        while rest:
            rest = rest[super().write(rest) or 0 :]
        return len(whole)

    def _count_write(self) -> None:
        self._writes += 1
        if self._writes == 1:
            self._counting_since = time()
        elif self._writes >= self._writes_in_a_flood:
            self._writes = 0
            if time() - self._counting_since < _FLOOD_SECONDS:
                self._writes_in_a_flood += _FLOOD_WRITES  # since the batching may end at once
                _batch.open(self)


class _Batch:
    """Text that waits for one of the outputs. A write to the other one sends it first."""

    def __init__(self) -> None:
        self.output: _Output | None = None
        self.is_open = False
        self.text = bytearray()
        self.calls = 0  # since the last write
        self._lock, self._is_writing = _thread.RLock(), False
        self._threads: list[Any] = []

    def open(self, output: _Output) -> None:
        # The cell may have taken the tool's number, or all the threads that it is allowed.
        with self._lock, contextlib.suppress(ValueError, RuntimeError):
            if self.is_open or self.text:
                return
            if sys.monitoring.get_tool(_TOOL) != __name__:
                sys.monitoring.use_tool_id(_TOOL, __name__)
                sys.monitoring.register_callback(_TOOL, sys.monitoring.events.CALL, _before_call)
            self._threads = [thread for thread in self._threads if not thread.is_done()]
            self._threads.append(_thread.start_joinable_thread(self._write_regularly))
            sys.monitoring.set_events(_TOOL, sys.monitoring.events.CALL)
            self.output, self.calls, self.is_open = output, 0, True

    def write(self) -> None:
        if not self.text:
            return
        with self._lock:
            if self._is_writing or not self.output:  # the first, from a signal's handler
                return
            self._is_writing, text = True, bytes(self.text)
            try:
                self.output.write_whole(text)
            except (OSError, ValueError):
                self.close()  # so that the next write fails, and not whatever is running now
            finally:
                del self.text[: len(text)]
                self._is_writing = False

    def close(self) -> None:
        with self._lock:
            was_open, self.is_open = self.is_open, False
            self.write()
            if was_open:
                sys.monitoring.set_events(_TOOL, sys.monitoring.events.NO_EVENTS)

    def end_threads(self) -> None:
        """A fork can hang if one of them is running."""
        self.close()
        for thread in self._threads:
            thread.join(_FLOOD_SECONDS)  # one of the cell's threads may start another flood

    def _write_regularly(self) -> None:
        while True:
            sleep(_MAX_BATCH_SECONDS)
            with self._lock:
                if not self.text:
                    return self.close()
                self.write()


_batch = _Batch()
_streams: list[io.TextIOWrapper] = []


def _is_stream_method(callee: object, first: object) -> bool:
    if type(callee) is BuiltinMethodType:
        first, callee = callee.__self__, vars(io.TextIOWrapper).get(callee.__name__)
    is_writing = callee is io.TextIOWrapper.write or callee is io.TextIOWrapper.flush
    return is_writing and first in _streams


def _before_call(code: CodeType, _offset: int, callee: Any, first: object) -> object:
    if code.co_filename == __file__:
        return sys.monitoring.DISABLE
    _batch.calls += 1
    if _batch.calls > _MAX_CALLS:
        _batch.close()
    elif id(callee) not in _HARMLESS:
        kind = type(callee.__func__ if type(callee) is MethodType else callee)
        if kind is not FunctionType and not _is_stream_method(callee, first):
            _batch.write()
    return None


def _leave_batch_to_parent() -> None:
    global _batch
    was_open, _batch = _batch.is_open, _Batch()
    if was_open:
        sys.monitoring.set_events(_TOOL, sys.monitoring.events.NO_EVENTS)


def replace() -> None:
    for descriptor, name in enumerate(("stdout", "stderr"), 1):
        errors = getattr(sys, name).errors
        stream = io.TextIOWrapper(_Output(descriptor), "utf-8", errors, write_through=True)
        vars(sys).update({name: stream, f"__{name}__": stream})
        _streams.append(stream)
    os.register_at_fork(before=lambda: _batch.end_threads(), after_in_child=_leave_batch_to_parent)
