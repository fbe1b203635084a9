"""The steps in docs/deployment.md."""

import shutil
import sqlite3
from contextlib import closing

from client import bancada


def test_a_backup_taken_beside_a_running_kernel_restores_on_a_new_machine(
    start, home, tmp_path, tmp_path_factory
):
    copies, new_home, new_folder = (tmp_path_factory.mktemp(name) for name in "abc")
    start().run("!echo kept > notes.txt")
    bancada(tmp_path, "secret", "set", "TOKEN", stdin="a-stored-value")
    bancada(tmp_path, "key", "backup", copies / "key")
    shutil.copy(home / "vault", copies)
    store = tmp_path / ".bancada/default.workspace"
    with (
        closing(sqlite3.connect(store)) as live,
        closing(sqlite3.connect(copies / store.name)) as copy,
    ):
        live.backup(copy)  # what the sqlite3 program's .backup calls

    def there(*arguments):
        return bancada(new_folder, *arguments, BANCADA_HOME=str(new_home))

    (new_folder / ".bancada").mkdir()
    shutil.copy(copies / store.name, new_folder / ".bancada")
    shutil.copy(copies / "vault", new_home)
    assert there("files").returncode != 0
    assert there("key", "restore", copies / "key").returncode == 0
    assert (
        there("ask", "%secret grant TOKEN\n!cat notes.txt; echo ${#TOKEN}").stdout == "kept\n14\n"
    )
