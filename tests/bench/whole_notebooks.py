"""Whole notebooks, and the libraries that they use, beside ipykernel."""

import contextlib
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from latency import interleaved, report
from measuring import PAUSE, started, timed, timed_cell

LOAD = """import numpy as np, pandas as pd, matplotlib.pyplot as plt
rng = np.random.default_rng(0); n = 2000
df = pd.DataFrame({'region': rng.choice(list('NSEW'), n), 'product': rng.choice(list('abcdef'), n),
    'day': pd.Timestamp('2025-01-01') + pd.to_timedelta(rng.integers(0, 365, n), 'D'),
    'units': rng.integers(1, 20, n), 'price': rng.random(n) * 50})"""
# Six times four small cells and a chart.
SECTIONS = [
    ("df.head()", "df.describe()", "df.dtypes", "df.isna().sum()", "df['price'].hist();"),
    (
        "df['revenue'] = df['units'] * df['price']",
        "totals = df.groupby('region')['revenue'].sum()",
        "totals",
        "print(totals.idxmax())",
        "totals.plot.bar(title='Revenue');",
    ),
    (
        "df['month'] = df['day'].dt.to_period('M')",
        "monthly = df.groupby('month')['revenue'].sum()",
        "monthly.pct_change().round(2)",
        "monthly.rolling(3).mean().tail()",
        "monthly.plot();",
    ),
    (
        "df['product'].value_counts()",
        "wide = df.pivot_table('revenue', 'product', 'region', 'sum')",
        "wide.round()",
        "wide.corr()",
        "wide.plot.barh(stacked=True);",
    ),
    (
        "large = df[df['units'] > 15]",
        "large.sort_values('revenue').tail()",
        "df.nlargest(5, 'price')",
        "df.query('price > 40').shape",
        "plt.scatter(large['price'], large['revenue']); plt.show()",
    ),
    (
        "goals = pd.DataFrame({'region': list('NSEW'), 'goal': [1e5, 2e5, 1e5, 1e5]})",
        "both = goals.merge(totals.reset_index())",
        "both.assign(share=both['revenue'] / both['goal'])",
        "df.groupby('product').agg({'units': 'sum', 'price': 'mean'})",
        "both.plot.bar(x='region');",
    ),
]
CELLS = [LOAD, *(cell for section in SECTIONS for cell in section)]


def run_all(name):
    """Milliseconds from starting the kernel to the end of the last cell, as nbconvert runs it."""
    time.sleep(PAUSE)
    start = time.perf_counter()
    with started(name, setup="") as kernel:
        for cell in CELLS:
            timed_cell(kernel, cell)
        return (time.perf_counter() - start) * 1000


def case_run_all():
    pairs = [(run_all("bancada"), run_all("python3")) for _ in range(3)]
    report("Run All, 31 cells with 6 charts; ipykernel", *zip(*pairs, strict=True), 2, 1.25)


# For each library: the cell that imports it, and a later one that uses it.
LIBRARIES = {
    "polars": (
        "import polars as pl\ndf = pl.DataFrame({'key': [1, 2, 1], 'value': [3, 4, 5]})",
        "print(df.group_by('key').agg(pl.col('value').sum()))",
    ),
    "xgboost": (
        "import numpy as np, xgboost\nrows = np.random.default_rng(0).random((1000, 5))",
        "data = xgboost.DMatrix(rows, rows[:, 0])\n"
        "print(xgboost.train({}, data).predict(data)[0])\ndel data",
    ),
}


@contextlib.contextmanager
def with_libraries():
    """Both kernels, with the same versions from the user's package index."""
    with tempfile.TemporaryDirectory() as target, started("bancada") as ours:
        timed_cell(ours, "%pip install polars xgboost-cpu")
        pins = tomllib.loads(Path(ours.folder, "bancada.lock").read_text())["packages"]["pip"]
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", target]
        subprocess.run([*install, *map("==".join, pins.items())], check=True)
        with started("python3", f"import sys; sys.path.append({target!r})") as peer:
            yield ours, peer


def case_libraries():
    with with_libraries() as kernels:
        for name, (first, later) in LIBRARIES.items():
            for kernel in kernels:
                timed(kernel, first)
            samples = interleaved(*kernels, later, 20)
            report(f"A cell that uses {name}, imported earlier; ipykernel", *samples, 3, 1.5)
