from pathlib import Path

import pytest


def test_the_guests_own_tests_pass_in_a_sandbox(kernel):
    kernel.run(f'%import "{Path(__file__).parent.parent / "guest"}"')
    result = kernel.run(
        "!PYTHONPATH=/bancada/guest python -m pytest -q --tb=short -p no:cacheprovider guest"
    )
    assert result.status == "ok", result.stream("stdout")
    assert " passed" in result.stdout


@pytest.mark.parametrize("crash", ["import os; os._exit(0)", "import ctypes; ctypes.string_at(0)"])
def test_a_crash_is_an_error_that_loses_nothing(kernel, crash):
    kernel.python("x = 1")
    assert "SandboxDied" in kernel.python(f"x = 2\n{crash}").error
    assert kernel.python("print(x)").stdout == "1\n"


def test_the_image_has_what_the_prompt_promises(kernel):
    code = """
import duckdb, openpyxl, PIL, pyarrow, pytest, python_calamine, reportlab, requests, scipy
import seaborn, sklearn, statsmodels, xlsxwriter, zoneinfo
zoneinfo.ZoneInfo('America/Recife')"""
    assert kernel.python(code).status == "ok"
    tools = (
        "for t in awk sed grep find tar gzip zip jq make curl git node; do which $t || exit 1; done"
    )
    assert kernel.run(f"!{tools}; /usr/bin/env sh -c 'git --version'").status == "ok"
