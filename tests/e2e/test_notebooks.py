import shutil
import subprocess
from pathlib import Path

import pytest

from advisories import advisory, write_database
from client import bancada

NOTEBOOKS = Path(__file__).parent.parent.parent / "notebooks"


def test_the_quickstart_replays_to_a_report(tmp_path, monkeypatch):
    for name in ("quickstart.ipynb", "sales.csv", "bancada.lock"):
        shutil.copy(NOTEBOOKS / name, tmp_path)
    monkeypatch.setenv("BANCADA_FROZEN", "1")
    command = ["jupyter", "nbconvert", "--to", "html", "--execute", "quickstart.ipynb"]
    subprocess.run(command, cwd=tmp_path, check=True)
    report = (tmp_path / "quickstart.html").read_text()
    assert report.count("replayed (pinned)") == 3
    for part in (
        "bancada-table",
        "data:image/png;base64",
        'download="revenue.pdf"',
        "sells the most",
    ):
        assert part in report


@pytest.mark.parametrize(
    ("name", "shows"),
    [
        ("write-tests", "Tests: 1 failed, 3 passed."),
        ("clean-run", "Tests: 3 passed."),
        ("build", "slug/dist/slug-1.0-py3-none-any.whl"),
        ("audit", "TEST-pytest"),
        ("prototype", "Rows: 3 → 2"),
    ],
)
def test_each_developers_notebook_replays(tmp_path, monkeypatch, name, shows):
    shutil.copytree(
        NOTEBOOKS / "developers", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*")
    )
    write_database(tmp_path, "PyPI", advisory("PyPI", "pytest", "999"))
    monkeypatch.setenv("BANCADA_AUDIT_DATABASE", str(tmp_path))
    monkeypatch.setenv("BANCADA_FROZEN", "1")
    assert bancada(tmp_path, "lock").returncode == 0
    command = ["jupyter", "nbconvert", "--to", "html", "--execute", f"{name}.ipynb"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert shows in (tmp_path / f"{name}.html").read_text()


def test_ask_prints_the_answer_alone_and_no_control_codes(tmp_path):
    def ask(cell):
        return subprocess.run(
            ["bancada", "ask", cell], cwd=tmp_path, capture_output=True, text=True
        )

    assert ask(r"!printf '\033[31mred\033]0;title\007\n'").stdout == "red]0;title\n"
    assert ask("!exit 1").returncode == 1
