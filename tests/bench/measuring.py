"""What every benchmark case uses: kernels, timing, and the table's rows."""

import contextlib
import subprocess
import tempfile
import time

from client import Kernel

PAUSE = 1.0


@contextlib.contextmanager
def started(name, setup="pass", folder=None, **environment):
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or scratch
        kernel = Kernel(
            folder,
            name,
            subprocess.DEVNULL,
            BANCADA_HOME=folder,
            BANCADA_KEYRING="0",
            **environment,
        )
        try:
            if setup:
                timed(kernel, setup)
            yield kernel
        finally:
            kernel.stop()


def timed_cell(kernel, cell):
    """Milliseconds from sending execute_request to receiving idle."""
    start = time.perf_counter()
    request = kernel.send(cell)
    kernel.read_until(request, lambda message: message["content"].get("execution_state") == "idle")
    elapsed = time.perf_counter() - start
    reply = kernel.reply_to(request)
    assert reply["status"] == "ok", reply
    return elapsed * 1000


def timed(kernel, code):
    """The same for Python, in either kernel."""
    return timed_cell(
        kernel, f"%%python\n{code}" if kernel.manager.kernel_name == "bancada" else code
    )


def verdict(value, must, aim=0):
    return "aim" if value <= aim else "must" if value <= must else "MISSED"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)
