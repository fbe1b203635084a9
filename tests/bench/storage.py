"""The encrypted workspace, beside plain tools."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from measuring import row, started, timed_cell, verdict


def seconds(action):
    os.sync()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def peak_megabytes(kernel):
    status = Path(f"/proc/{kernel.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def import_and_reopen(source):
    """The seconds for both, and the larger of the two kernels' peaks."""
    with tempfile.TemporaryDirectory() as folder:
        with started("bancada", folder=folder) as kernel:
            taken = seconds(lambda: timed_cell(kernel, f"%import {source}"))
            peak = peak_megabytes(kernel)
        with started("bancada", setup=None, folder=folder) as kernel:
            time.sleep(1)
            taken += seconds(lambda: timed_cell(kernel, f"!test -e {source.name}"))
            return taken, max(peak, peak_megabytes(kernel))


def write_gigabyte(path):
    with path.open("wb") as file:
        for _ in range(1000):
            file.write(os.urandom(1_000_000))
    return path


def case_import():
    with tempfile.TemporaryDirectory() as folder:
        source = write_gigabyte(Path(folder, "big.bin"))
        plain = "rm -f copy; cp --reflink=never big.bin copy && sha256sum copy"
        ours, peer = [], []
        for _ in range(3):
            peer.append(
                seconds(
                    lambda: subprocess.run(
                        plain, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL
                    )
                )
            )
            ours.append(import_and_reopen(source))
    taken, theirs = statistics.median(each[0] for each in ours), statistics.median(peer)
    row(
        "Import and reopen 1 GB; `cp` and `sha256sum`",
        f"{taken:.1f} s",
        f"{theirs:.1f} s",
        f"{taken / theirs:.2f}x",
        "2x",
        verdict(taken / theirs, 2),
    )
    peak = max(each[1] for each in ours)
    row("  the kernel's peak memory", f"{peak:.0f} MB", "", "", "200 MB", verdict(peak, 200))


def case_append():
    with started("bancada") as kernel, tempfile.TemporaryDirectory() as folder:
        timed_cell(kernel, f"%import {write_gigabyte(Path(folder, 'big.bin'))}")
        store = Path(kernel.folder, ".bancada/default.workspace")
        before = store.stat().st_size
        timed_cell(kernel, "!echo one more line >> big.bin")
        grown = (store.stat().st_size - before) / 1e6
    row("Stored for a line added to 1 GB", f"{grown:.2f} MB", "", "", "10 MB", verdict(grown, 10))


def case_files():
    times = []
    for count in (30_000, 3000):
        with tempfile.TemporaryDirectory() as folder:
            for number in range(count):
                path = Path(folder, "many", str(number % 100), str(number))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(os.urandom(1000))
            times.append(
                statistics.median(import_and_reopen(Path(folder, "many"))[0] for _ in range(3))
            )
    ratio = times[0] / times[1]
    row(
        "Import and reopen 30,000 files; 3,000",
        *(f"{each:.2f} s" for each in times),
        f"{ratio:.1f}x",
        "12x",
        verdict(ratio, 12),
    )
