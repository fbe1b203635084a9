import json
import os
import shutil
import subprocess

import pytest

from client import bancada, wait_until

BUS = """<busconfig><type>session</type><listen>unix:path={socket}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/>
<allow own="*"/></policy>
</busconfig>"""


@pytest.fixture
def folder(tmp_path, home):
    (tmp_path / "a.txt").write_text("content")
    return tmp_path


def opens(folder, **environment):
    return "a.txt" in bancada(folder, "files", **environment).stdout


@pytest.fixture
def keyring(tmp_path_factory):
    """GNOME Keyring on a bus of the test's own."""
    if not shutil.which("gnome-keyring-daemon"):
        pytest.skip("needs gnome-keyring; ./run test installs it for root")
    place = tmp_path_factory.mktemp("bus")
    (place / "bus.conf").write_text(BUS.format(socket=place / "bus"))
    address = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={place}/bus"}
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(place),
        "XDG_RUNTIME_DIR": str(place),
    } | address
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["dbus-daemon", f"--config-file={place}/bus.conf"], **quiet) as bus:
        try:
            wait_until((place / "bus").exists)
            command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, **quiet) as daemon:
                try:
                    daemon.stdin.write(b"password")
                    daemon.stdin.close()
                    probe = ["secret-tool", "store", "--label=probe", "probe", "1"]
                    wait_until(lambda: subprocess.run(probe, input=b"x", **quiet).returncode == 0)
                    yield address
                finally:
                    daemon.kill()
        finally:
            bus.kill()


def test_a_new_key_goes_to_the_keyring_and_its_absence_is_explained(folder, home, keyring):
    bancada(folder, "import", "a.txt", **keyring)
    assert set(json.loads((home / "key").read_text())) == {"version", "keyring"}
    assert bancada(folder, "key", "rotate", **keyring).returncode == 0
    assert "in the OS keyring" in bancada(folder, "key", **keyring).stdout
    assert opens(folder, **keyring)
    assert "OS keyring" in bancada(folder, "files").stderr
    bancada(folder, "key", "backup", home / "backup", **keyring)
    assert opens(folder, BANCADA_KEY_FILE=str(home / "backup"))


def test_with_no_keyring_answering_the_key_is_a_private_file(folder, home):
    bancada(folder, "import", "a.txt", DBUS_SESSION_BUS_ADDRESS=f"unix:path={folder}/no-bus")
    assert (home / "key").stat().st_mode & 0o777 == 0o600
    assert opens(folder)


def test_a_lost_key_comes_back_from_its_backup(folder, home):
    bancada(folder, "import", "a.txt")
    bancada(folder, "key", "backup", "backup.key")
    (home / "key").unlink()
    assert "bancada key restore" in bancada(folder, "files").stderr
    assert bancada(folder, "key", "restore", "backup.key").returncode == 0
    assert opens(folder)


def test_rotation_moves_workspaces_and_the_vault_to_a_new_key(folder, home):
    bancada(folder, "import", "a.txt")
    bancada(folder, "secret", "set", "TOKEN", stdin="value")
    old = {"BANCADA_KEY_FILE": str(shutil.copy(home / "key", home / "old"))}
    assert opens(folder, **old)
    assert "under the new key" in bancada(folder, "key", "rotate", "--forget-old").stdout
    assert opens(folder) and not opens(folder, **old)
    assert "TOKEN" in bancada(folder, "secret").stdout


def test_a_passphrase_comes_from_the_environment_or_a_prompt(folder, start):
    bancada(folder, "import", "a.txt", BANCADA_PASSPHRASE="first one")
    assert not opens(folder) and not opens(folder, BANCADA_PASSPHRASE="wrong")
    bancada(folder, "key", "passphrase", stdin="second\n", BANCADA_PASSPHRASE="first one")
    kernel = start()
    assert "BANCADA_PASSPHRASE" in kernel.run("!ls").error
    assert "does not open" in kernel.answering("!ls", "first one")[0].error
    result, prompts = kernel.answering("!ls", "second")
    assert result.stdout == "a.txt\n" and prompts[0]["password"]
    assert kernel.run("!ls").stdout == "a.txt\n"
    bancada(folder, "key", "passphrase", "--remove", BANCADA_PASSPHRASE="second")
    assert opens(folder)
