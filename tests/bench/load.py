"""Many kernels at once, with sandboxes and kernels killed while they work."""

import contextlib
import queue
import random
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from client import Kernel, alive, wait_until
from latency import CHART, SMALL_FRAME, megabytes
from measuring import row, started

CELLS = 50
starting = threading.Lock()  # two at once could choose the same ports


class User:
    def __init__(self, number, root):
        self.mark, self.dice = f"person{number}-", random.Random(number)
        self.folder = Path(tempfile.mkdtemp(dir=root))
        self.acknowledged, self.processes = [], []
        self.kills = self.strays = self.failures = 0
        self.start()

    def start(self):
        with starting:
            home = {"BANCADA_HOME": str(self.folder), "BANCADA_KEYRING": "0"}
            self.kernel = Kernel(self.folder, stderr=subprocess.DEVNULL, **home)

    def kill(self, whole_kernel):
        time.sleep(self.dice.uniform(0, 0.3))
        family = self.kernel.process.children(recursive=True)
        self.processes += family
        for process in [self.kernel.process] if whole_kernel else family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.kills += 1

    def work(self):
        began = time.monotonic()
        kernel_dies, sandbox_dies = self.dice.sample(range(CELLS), 2)
        for number in range(CELLS):
            line = f"{self.mark}{number}"
            request = self.kernel.send(f"!echo {line} | tee -a lines")
            if number in (kernel_dies, sandbox_dies):
                self.kill(number == kernel_dies)
            try:
                result = self.kernel.collect(request, 0.2 if number == kernel_dies else 120)
            except queue.Empty:
                assert number == kernel_dies, "a cell got no answer"
            else:
                self.acknowledged += [line] * (result.status == "ok")
                self.failures += result.status != "ok" and number != sandbox_dies
                self.strays += result.everything.count("person") != result.everything.count(
                    self.mark
                )
            if number == kernel_dies:
                self.kernel.stop()
                self.start()
        return time.monotonic() - began

    def count_lost(self):
        kept = self.kernel.run("!cat lines").stdout.split()
        self.processes += [self.kernel.process, *self.kernel.process.children(recursive=True)]
        return len(set(self.acknowledged) - set(kept))


def under_load(count):
    with tempfile.TemporaryDirectory() as root, ThreadPoolExecutor(count) as threads:
        users = [User(number, root) for number in range(count)]
        try:
            seconds = list(threads.map(User.work, users))
            lost = sum(user.count_lost() for user in users)
        finally:
            for user in users:
                user.kernel.stop()
    seen = [process for user in users for process in user.processes]
    with contextlib.suppress(AssertionError):
        wait_until(lambda: not alive(seen), 5)
    faults = {
        "lost": lost,
        "misdelivered": sum(user.strays for user in users),
        "failed": sum(user.failures for user in users),
        "left running": len(alive(seen)),
    }
    rate = sum(len(user.acknowledged) for user in users) / max(seconds)
    row(
        f"{count} at once, {sum(user.kills for user in users)} kills",
        f"{rate:.1f} cells/s; first done in {min(seconds):.0f} s, last in {max(seconds):.0f} s",
        "",
        "",
        ", ".join(f"{number} {name}" for name, number in faults.items()),
        "MISSED" if any(faults.values()) else "must",
    )
    return rate


def case_load():
    rates = [under_load(count) for count in (1, 5, 20)]
    ratio = rates[-1] / max(rates)
    row(
        "20 kernels; the best of those",
        f"{rates[-1]:.1f} cells/s",
        f"{max(rates):.1f} cells/s",
        f"{ratio:.2f}x",
        "0.8x or more",
        "must" if ratio >= 0.8 else "MISSED",
    )


def case_crowd():
    with contextlib.ExitStack() as stack:
        kernels = [stack.enter_context(started("bancada", SMALL_FRAME + CHART)) for _ in range(20)]
        for title, pause in (("just after a cell each", 5), ("after a minute", 60)):
            time.sleep(pause)
            size = sum(map(megabytes, kernels))
            row(
                f"20 idle kernels, {title}",
                f"{size:.0f} MB",
                "",
                "",
                "2000 MB",
                "must" if size < 2000 else "MISSED",
            )
