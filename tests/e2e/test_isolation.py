import socket

import pytest

RAW_FRAME = """
import json, os, time
body = json.dumps({message}).encode()
os.write(250, len(body).to_bytes(4, 'little') + body)
time.sleep(600)"""


def test_cells_run_on_gvisor_with_a_read_only_root_and_no_capabilities(kernel):
    code = """
import ctypes
log = ctypes.create_string_buffer(4096)
ctypes.CDLL(None).klogctl(3, log, 4096)
print(log.value.decode(), open('/proc/self/status').read())"""
    printed = kernel.python(code).stdout
    assert "gVisor" in printed
    assert "CapEff:\t0000000000000000" in printed
    for folder in ("/opt/rt", "/bancada/guest", "/bancada/variables"):
        assert "Read-only" in kernel.run(f"!touch {folder}/x").stream("stderr")


def test_the_hosts_environment_files_and_listeners_are_out_of_reach(kernel):
    assert "sk-test" in str(kernel.process.environ())
    assert "sk-test" not in kernel.run("!env; cat /proc/1/environ").stdout
    assert kernel.run(f"!test -e {kernel.manager.connection_file}").status == "error"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        socket.create_connection(address).close()
        assert (
            "Refused" in kernel.python(f"import socket\nsocket.create_connection({address})").error
        )


def test_nothing_is_left_for_the_next_cell(kernel):
    kernel.python("import json, os\njson.mark = 1\nos.system('touch /tmp/mark; sleep 600 &')")
    code = (
        "import glob, json\n"
        "print(hasattr(json, 'mark'), glob.glob('/tmp/m*'), glob.glob('/proc/[0-9]*'))"
    )
    assert kernel.python(code).stdout == "False [] ['/proc/1']\n"


@pytest.mark.parametrize(
    "message",
    [
        {"type": "display", "data": 5},
        {"type": "display", "data": {"application/vnd.bancada.table+json": {}}, "metadata": {}},
        {"type": "done", "saved": [{"blobs": ["../../key"], "variables": {"x": {}}}]},
        {"type": "done", "error": 5},
        [],
    ],
)
def test_a_forged_frame_fails_only_its_cell(kernel, message):
    assert "malformed" in kernel.python(RAW_FRAME.format(message=message)).error
    assert kernel.run("!echo alive").stdout == "alive\n"


def test_a_failed_cell_cannot_replace_a_stored_variable(kernel):
    kernel.python("x = 1")
    kernel.run("!cd /bancada; for b in $(ls variables); do echo junk > outbox/$b; done; exit 1")
    assert kernel.python("print(x)").stdout == "1\n"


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
