"""The exchange that VS Code's Jupyter extension has with a kernel."""

import json
import signal
import subprocess
import tomllib

import psutil
from jupyter_client import BlockingKernelClient, write_connection_file

from client import TIMEOUT, Kernel, alive, bancada, wait_until
from loopback import writes


class Editor(Kernel):
    """Starts the kernelspec's own command, with no PATH and no JPY_ variables."""

    def __init__(self, folder, spec, environment):
        file, _ = write_connection_file(str(folder / "connection.json"), key=b"secret")
        command = [part.replace("{connection_file}", file) for part in spec["argv"]]
        self.child = subprocess.Popen(command, cwd=folder, env=environment)
        self.client = BlockingKernelClient(connection_file=file)
        self.client.load_connection_file()
        self.client.start_channels()
        self.client.wait_for_ready(TIMEOUT)

    def control(self, kind):
        self.client.control_channel.send(self.client.session.msg(kind, {}))
        return self.client.get_control_msg(timeout=TIMEOUT)["content"]


def test_a_working_day_in_vs_code(tmp_path, provider, home, bare_environment):
    assert bancada(tmp_path, "install", JUPYTER_DATA_DIR=str(tmp_path / "data")).returncode == 0
    spec = json.loads((tmp_path / "data/kernels/bancada/kernel.json").read_text())
    provider.will(writes("print(42)"))
    editor = Editor(tmp_path, spec, bare_environment | provider.environment)
    try:
        assert editor.control("kernel_info_request")["language_info"]["name"] == "plaintext"
        editor.run("import os as _VSCODE_os\n_VSCODE_os.getcwd()", store_history=False)
        assert provider.requests == []

        uri = f"vscode-notebook-cell:{tmp_path}/report.ipynb#W0sZmlsZQ%3D%3D"
        assert editor.run("the answer", cell_id=uri).stdout == "42\n"
        (entry,) = tomllib.loads((tmp_path / "bancada.lock").read_text())["cell"]
        assert (entry["notebook"], entry.get("id")) == ("report.ipynb", None)

        request = editor.send("!echo on; sleep 600")
        editor.await_output(request)
        assert editor.control("kernel_info_request")["status"] == "ok"
        editor.control("interrupt_request")
        assert "KeyboardInterrupt" in editor.collect(request).error

        editor.await_output(editor.send("!echo on; sleep 600"))
        family = psutil.Process(editor.child.pid).children(recursive=True)
        editor.child.send_signal(signal.SIGTERM)
        assert editor.child.wait(TIMEOUT) == 0
        wait_until(lambda: not alive(family))
    finally:
        editor.client.stop_channels()
        editor.child.kill()


def test_a_notebook_is_locked_under_its_name_and_replays_under_its_uri(start, provider, tmp_path):
    name, in_uri = "relatório final.ipynb", "relat%C3%B3rio%20final.ipynb"

    def run_after(cell):
        kernel = start()
        kernel.run(cell, cell_id=f"vscode-notebook-cell:/a%20b/{in_uri}#W0")
        return kernel.run("the answer", cell_id=f"vscode-notebook-cell:/a%20b/{in_uri}#W1").stdout

    provider.will(writes("print(42)"))
    assert run_after("!echo one") == "42\n"
    lock = tmp_path / "bancada.lock"
    assert tomllib.loads(lock.read_text())["cell"][0]["notebook"] == name
    lock.write_text(lock.read_text().replace(name, in_uri))
    assert in_uri in lock.read_text()
    assert run_after("!echo two") == "42\n" and len(provider.requests) == 1


def test_no_output_that_stays_depends_on_an_update(start, provider):
    """VS Code may lose an update_display_data, so what remains is worked out without them."""
    provider.will(writes("print('first'); 1 / 0"), writes("print('second')"))
    result = start().run("the answer", cell_id="vscode-notebook-cell:/a.ipynb#W0")
    remaining = []
    for message in result.messages:
        if message["msg_type"] == "clear_output":
            remaining.clear()
        elif message["msg_type"] == "display_data":
            remaining.append(message["content"]["data"]["text/plain"])
        elif message["msg_type"] == "stream":
            remaining.append(message["content"]["text"])
    failed, code, *printed, receipt = remaining
    assert failed.startswith("Attempt 1 failed with ZeroDivisionError")
    assert code.startswith("Code, by openai/test\nprint('second')")
    assert "".join(printed) == "second\n"
    assert "2 attempts" in receipt
