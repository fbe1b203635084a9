"""Notebooks as text: "=== name", cells parted by "---", then ">>> " and the last one's output."""

from pathlib import Path

import pytest


def each_scenario(file):
    text = (Path(__file__).parent.parent / "e2e/scenarios" / file).read_text()
    cases = []
    for scenario in f"\n{text}".split("\n=== ")[1:]:
        name, body = scenario.split("\n", 1)
        cells, expected = body.split("\n>>> ")
        cases.append(pytest.param(cells.split("\n---\n"), expected.strip(), id=name))
    return pytest.mark.parametrize(("cells", "expected"), cases)
