import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat

from client import bancada
from loopback import looks, says, writes


def write_notebook(path, *cells):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "bancada", "display_name": "bancada"}
    nbformat.write(notebook, path)


def test_code_is_written_anew_when_a_column_that_it_uses_is_gone(start, provider, tmp_path):
    cells = ["Load sales.csv", "Add up the revenue"]
    (tmp_path / "sales.csv").write_text("city,revenue,unused\nLima,5,1\n")
    provider.will(
        writes("df = read_table('sales.csv'); print(df.city[0])"),
        writes("print(df['revenue'].sum())"),
    )
    list(map(start().run, cells))
    assert "Lima" not in (tmp_path / "bancada.lock").read_text()

    (tmp_path / "sales.csv").write_text("city,gross revenue\nOslo,7\n")
    frozen = start(BANCADA_FROZEN="1")
    assert frozen.run(cells[0]).stdout == "Oslo\n"
    assert 'df has no column "revenue" (it has city, gross revenue)' in frozen.run(cells[1]).error
    provider.will(writes("print(df['gross revenue'].sum())"))
    _, second = map(start().run, cells)
    assert second.stdout == "7\n" and "new code is written" in second.plain("notice")
    assert (tmp_path / "bancada.lock").read_text().count("[[cell]]") == 2

    (tmp_path / "sales.csv").write_text("town,gross revenue\nOslo,7\n")
    assert 'sales.csv has no column "city"' in frozen.run(cells[0]).error


def test_code_is_written_anew_when_an_attached_file_has_changed(kernel, provider):
    provider.will(writes("print('first')"), writes("print('second')"))
    for content, printed in (("a", "first"), ("a", "first"), ("b", "second")):
        (kernel.folder / "note").write_text(content)
        assert kernel.run("%%ask --attach note\nRead it").stdout == printed + "\n"


def test_a_git_merge_of_two_peoples_cells_replays_conflict_or_not(provider, tmp_path):
    def git(*arguments):
        return subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@t", *arguments],
            cwd=tmp_path,
            capture_output=True,
        )

    def commit(word):
        provider.will(writes(f"print('{word}')"))
        bancada(tmp_path, "ask", f"Say {word}", **provider.environment)
        git("add", "bancada.lock")
        git("commit", "-m", word)

    git("init", "-b", "ours")
    commit("a")
    git("branch", "theirs")
    commit("b")
    git("switch", "theirs")
    commit("c")
    assert b"CONFLICT" in git("merge", "ours").stdout
    assert [
        bancada(tmp_path, "ask", f"Say {word}", BANCADA_FROZEN="1").stdout for word in "abc"
    ] == ["a\n", "b\n", "c\n"]

    write_notebook(tmp_path / "n.ipynb", "Say b", "%allow example.test\nSay c", "!ls", "Say d")
    checked = bancada(tmp_path, "lock")
    assert (
        checked.returncode == 1
        and "not locked  n.ipynb: Say d\nunused      Say a\n" in checked.stdout
    )
    write_notebook(tmp_path / "n.ipynb", "Say b", "Say c")
    assert bancada(tmp_path, "lock", "--prune").returncode == 0
    text = (tmp_path / "bancada.lock").read_text()
    assert text.count("[[cell]]") == 2 and "<<<" not in text


def test_the_evaluation_scores_each_arm(provider, home, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/t.csv").write_text("city,n\nSão Luís (MA),1200\n")
    question = {
        "id": "q",
        "file": "t.csv",
        "question": "Which and how many?",
        "answer": ["sao luis", "1,200"],
    }
    (tmp_path / "questions.jsonl").write_text(json.dumps(question))
    right = writes("print(*read_table('t.csv').iloc[0], sep='\\n')")
    provider.will(
        writes("1/0"), writes("print('first try'); 1/0"), right, says("São Luís, 1200, or another")
    )
    script = Path(__file__).parent.parent / "eval/evaluate.py"
    report = subprocess.run(
        [sys.executable, script, tmp_path],
        env=os.environ | provider.environment,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    for row in (
        "baseline | 0 of 1",
        "samples | 1 of 1 (100%) | 21% to 100% | 2.00 | 0.00 | 220",
        "schema | 0 of 1",
        "+100 points",
    ):
        assert row in report
    prompts = [request["messages"][-1]["content"] for request in provider.requests]
    assert (
        "São Luís (MA),1200" in prompts[0]
        and 'like "São Luís (MA)"' in prompts[1]
        and "Luís" not in prompts[3]
    )


def test_a_missing_column_is_excused_only_if_the_cell_itself_removed_it(start, provider, tmp_path):
    codes = {
        "Add it up": "sub_df = df.filter(['revenue']); print(sub_df.sum().sum())",
        "Fill gaps": "df.fillna({'revenue': 0}, inplace=True)",
        "Drop it": "df.drop(columns='revenue', errors='ignore', inplace=True)",
    }
    load = "import pandas; df = pandas.DataFrame({{'city': ['Lima'], {!r}: [5]}})".format
    kernel = start()
    kernel.python(load("revenue"))
    provider.will(*map(writes, codes.values()))
    list(map(kernel.run, codes))
    assert kernel.run("Drop it").receipt["replayed"]

    frozen = start(BANCADA_FROZEN="1")
    frozen.python(load("revenue"))
    assert [frozen.run(words).status for words in codes] == ["ok"] * 3
    frozen.python(load("sales"))
    for words in codes:
        assert 'FrozenError: df has no column "revenue"' in frozen.run(words).error


def test_the_evaluation_takes_a_folder_refuses_consent_and_checks_the_catalogue(
    provider, home, tmp_path
):
    (tmp_path / "data/shop/deep").mkdir(parents=True)
    (tmp_path / "data/shop/deep/t.csv").write_text("city,n\nZqlima,12\n")
    (tmp_path / "data/shop/bare.csv").write_text("Zqana,Zqx\nZqbia,Zqy\n")
    question = {"folder": "shop", "question": "How many?", "answer": [12]}
    sources = {"found": ["shop/deep/t.csv"], "withheld": ["shop/bare.csv"]}
    lines = (json.dumps(question | {"id": id, "sources": own}) for id, own in sources.items())
    (tmp_path / "questions.jsonl").write_text("\n".join(lines))

    def evaluate(*options):
        command = [sys.executable, Path(__file__).parent.parent / "eval/evaluate.py", tmp_path]
        environment = os.environ | provider.environment
        return subprocess.check_output([*command, *options], env=environment, text=True)

    load = "print(read_table('shop/deep/t.csv')"
    provider.will(looks(load + ")"), writes(load + ".n[0])"))
    assert "schema | 1 of 1 (100%) | 21% to 100% | 1.00 | 1.00" in evaluate(
        "--arms=schema", "--count=1"
    )
    assert "did not share" in provider.last and "Zq" not in provider.sent
    report = evaluate("--catalogue")
    assert "withheld lacks shop/bare.csv" in report and "for 1 of 2" in report
