import json
import subprocess

import pytest

from client import bancada
from loopback import writes
from notebooks import convert, copy_examples, needs, run_frozen, write_notebook

CODE, RECEIPT, PROSE = "sort_values", "replayed", "Load sales.csv and show revenue by region."


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    copy_examples(".", folder)
    convert(folder, "quickstart", to="notebook").rename(folder / "done.ipynb")
    convert(folder / "investigation", "fall-in-sales", to="notebook").rename(folder / "fall.ipynb")
    return folder


@pytest.mark.parametrize("to", ["html", "markdown", pytest.param("pdf", marks=needs("xelatex"))])
@pytest.mark.parametrize("template", ["bancada-report", "bancada-full"])
def test_one_option_leaves_code_and_receipts_out_of_a_report(executed, to, template):
    done = run_frozen(
        executed, "jupyter", "nbconvert", "--to", to, "--template", template, "done.ipynb"
    )
    assert done.returncode == 0, done.stderr[-3000:]
    if to == "pdf":
        text = subprocess.check_output(["pdftotext", "done.pdf", "-"], cwd=executed, text=True)
        assert b"/Image" in (executed / "done.pdf").read_bytes()
    else:
        text = (executed / f"done.{to.replace('markdown', 'md')}").read_text()
        assert "png" in text
    assert all(part in text for part in (PROSE, "South", "sells the most", "revenue.xlsx"))
    assert [part in text for part in (CODE, RECEIPT, "idxmax")] == [template == "bancada-full"] * 3


@needs("xelatex")
def test_data_stays_text_in_a_pdf(tmp_path):
    (tmp_path / "private.tex").write_text("LEAKED")
    value = rf"\end{{Verbatim}}\input{{{tmp_path}/private}} $x$ 100% ^^5c"
    cell = f"%%python\nimport pandas\nprint({value!r})\npandas.DataFrame({{'a_b': [{value!r}]}})"
    write_notebook(tmp_path / "n.ipynb", cell)
    pdf = convert(tmp_path, "n", "--template", "bancada-report", to="pdf")
    text = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    assert text.count(r"\input") == 2
    assert "LEAKED" not in text


def test_a_failed_cell_ends_the_run_with_its_reason(tmp_path):
    write_notebook(tmp_path / "n.ipynb", "Words that no lock has")
    for command in ("jupyter nbconvert --execute --to html n.ipynb", "papermill n.ipynb out.ipynb"):
        done = run_frozen(tmp_path, *command.split())
        assert done.returncode != 0
        assert "This cell is not in bancada.lock" in done.stderr[-600:]


def test_papermill_passes_parameters(tmp_path):
    copy_examples("analysts", tmp_path)
    done = run_frozen(
        tmp_path, "papermill", "monthly-sales.ipynb", "out.ipynb", "-p", "month", "2026-02"
    )
    assert done.returncode == 0, done.stderr[-3000:]
    table = json.loads((tmp_path / "out.ipynb").read_text())["cells"][3]["outputs"][1]
    assert table["data"]["text/plain"][0].split() == ["region", "2026-01", "2026-02", "change"]


def test_prose_under_that_heading_is_still_prose(kernel, provider):
    provider.will(writes("print(1)"))
    assert kernel.run("# Parameters\nList the model's parameters").stdout == "1\n"


def test_ask_prints_the_answer_alone_and_no_control_codes(tmp_path):
    assert (
        bancada(tmp_path, "ask", r"!printf '\033[31mred\033]0;title\007\n'").stdout
        == "red]0;title\n"
    )
    assert bancada(tmp_path, "ask", "!exit 1").returncode == 1


def test_ask_takes_files_from_anywhere_and_saves_what_it_made(tmp_path, tmp_path_factory, provider):
    data = tmp_path_factory.mktemp("elsewhere") / "my sales.csv"
    data.write_text("town,units\nA,2\nB,3\n")
    provider.will(
        writes(
            "df = read_table('my sales.csv')\ndf.plot()\n"
            "df.to_csv('copy.csv')\nprint(df.units.sum())"
        )
    )
    done = bancada(
        tmp_path, "ask", "How many units?", data, "--save", "out", **provider.environment
    )
    assert done.stdout.startswith("5\n"), done.stderr
    assert '"units": int64' in provider.sent
    assert (tmp_path / "out/picture-1.png").read_bytes().startswith(b"\x89PNG")
    assert "B,3" in (tmp_path / "out/copy.csv").read_text()
    data.write_text("town,units\nA,9\n")
    assert bancada(tmp_path, "ask", "How many units?", data, BANCADA_FROZEN="1").stdout.startswith(
        "9\n"
    )


def test_a_script_runs_without_bancada(tmp_path, start):
    copy_examples(".", tmp_path)
    notebook = json.loads((tmp_path / "quickstart.ipynb").read_text())
    for source in (
        '!echo "it\'s" bash',
        "%%node\ndisplay(require('path').sep + 'node')",
        "%%python\nprint(to_number('1:30') + 1)",
    ):
        notebook["cells"].append(notebook["cells"][-1] | {"id": source[-3:-2], "source": source})
    (tmp_path / "quickstart.ipynb").write_text(json.dumps(notebook))
    assert bancada(tmp_path, "script", "quickstart.ipynb").returncode == 0
    assert "--force" in bancada(tmp_path, "script", "quickstart.ipynb").stderr
    assert bancada(tmp_path, "script", "quickstart.ipynb", "-o", "plain.ipynb").returncode == 0
    assert f"# {PROSE}" in (tmp_path / "quickstart.py").read_text()

    # A new interpreter, in a sandbox, has none of what a cell is given.
    kernel = start()
    kernel.run("%import quickstart.py bancada_tables sales.csv")
    cells = json.loads((tmp_path / "plain.ipynb").read_text())["cells"]
    (tmp_path / "cells.py").write_text("\n".join(c["source"] for c in cells if "outputs" in c))
    for command in ("python -E quickstart.py", "python -E cells.py"):
        result = kernel.run(f"!rm -f revenue.pdf; MPLBACKEND=agg {command} && test -s revenue.pdf")
        parts = ("sells the most", "it's bash", "/node", "91.0")
        assert all(part in result.stdout for part in parts)


def test_a_script_needs_every_cell_locked(tmp_path):
    write_notebook(tmp_path / "n.ipynb", "never run")
    assert 'no code for "never run"' in bancada(tmp_path, "script", "n.ipynb").stderr
    assert not (tmp_path / "n.py").exists()


@pytest.mark.parametrize("to", ["html", "markdown", pytest.param("latex", marks=needs("pandoc"))])
def test_in_a_report_an_instruction_gives_way_to_its_paragraph(executed, to):
    for template in ("bancada-report", "bancada-full"):
        command = f"jupyter nbconvert --stdout --to {to} --template {template} fall.ipynb"
        text = " ".join(run_frozen(executed, *command.split()).stdout.split())
        assert "Why did" in text and "Coffee in South" in text
        assert ("Write a paragraph" in text) == (template == "bancada-full")
