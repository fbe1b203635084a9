"""What the kernel adds to a prose cell, and how soon the embedded model starts to answer."""

import statistics
import time
from pathlib import Path

from loopback import Provider, writes
from measuring import PAUSE, row, started, timed_cell, verdict

SALES = Path(__file__).parent.parent.parent / "notebooks/sales.csv"


def case_prose():
    """The model is a loopback server that answers at once, in a notebook that is already long."""
    code = "print(len(df))"
    with Provider() as provider, started("bancada", **provider.environment) as kernel:
        timed_cell(kernel, f"%import {SALES}\n!mkdir d; touch d/{{1..1000}}.dat")
        timed_cell(kernel, "%%python\ndf = read_table('sales.csv')")
        provider.will(*[writes(code)] * 220)
        for number in range(200):
            timed_cell(kernel, f"Count the rows, take {number}")
        prose, literal = [], []
        for number in range(20):
            for times, cell in (
                (prose, f"Count the rows again, take {number}"),
                (literal, f"%%python\n{code}"),
            ):
                time.sleep(PAUSE)
                times.append(timed_cell(kernel, cell))
    ours, peer = statistics.median(prose), statistics.median(literal)
    row(
        "Prose after 200 cells and 1,000 files; its code alone",
        f"{ours:.1f} ms",
        f"{peer:.1f} ms",
        f"+{ours - peer:.0f} ms",
        "+100 ms",
        verdict(ours - peer, 100),
    )


def first_words_after(kernel, question):
    start = time.perf_counter()
    request = kernel.send(question)
    kernel.read_until(request, lambda message: "<pre" in str(message["content"].get("data")), 3600)
    taken = time.perf_counter() - start
    kernel.collect(request, 3600)
    return taken


def case_embedded():
    with started("bancada", BANCADA_MODEL="local/default") as kernel:
        timed_cell(kernel, f"%import {SALES}\n%reset")
        first = first_words_after(
            kernel, "How many units were sold in total, according to sales.csv?"
        )
        second = first_words_after(kernel, "Which region in sales.csv has the most rows?")
    row(
        "Embedded model's first words, second question; first",
        f"{second:.1f} s",
        f"{first:.1f} s",
        f"{second / first:.2f}x",
        "0.25x",
        verdict(second / first, 0.25),
    )
