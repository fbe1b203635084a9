import pytest

from client import TIMEOUT


def test_text_and_displays_keep_their_order(kernel):
    result = kernel.python(
        "import os\nprint('a')\nos.system('echo b')\ndisplay('c')\nprint('d')\n'e'"
    )
    shown = result.of("stream", "display_data", "execute_result")[:-1]
    assert (
        "".join(each.get("text") or each["data"]["text/plain"] for each in shown)
        == "a\nb\n'c'd\n'e'"
    )


def test_a_frame_is_a_table_with_a_text_form(kernel):
    code = "import pandas as pd\npd.DataFrame({'<b>': range(1000), 'x': 0.5, 'gap': None})"
    (data,) = kernel.python(code).displays()
    assert "&lt;b&gt;" in data["text/html"]
    assert "10 of 1,000 rows" in data["text/html"]
    assert data["text/plain"].splitlines()[-3].split() == ["999", "999", "0.5", "None"]


@pytest.mark.parametrize("ending", ["", "plt.show()", "figure", "display(figure)", "figure.show()"])
def test_a_figure_is_shown_once(kernel, ending):
    code = f"import matplotlib.pyplot as plt\nfigure = plt.figure()\nplt.plot([1])\n{ending}"
    assert [("image/png" in data) for data in kernel.python(code).displays()] == [True]


def test_a_traceback_points_at_the_cells_own_lines(kernel):
    kernel.python("def ratio(n):\n    return 1 / n")
    text = "\n".join(kernel.python("x = 0\nratio(x)").reply["traceback"])
    assert "line 2, in <module>\n    ratio(x)" in text
    assert "line 2, in ratio\n    return 1 / n" in text
    assert "/bancada/" not in text
    assert "x = (" in "\n".join(kernel.python("x = (").reply["traceback"])


def test_a_flood_is_merged_and_capped(kernel):
    result = kernel.run("!seq 3000000")
    assert result.stdout.startswith("1\n2\n")
    assert result.stdout.endswith("3000000\n")
    assert len(result.stdout) < 1_100_000
    assert "truncated" in result.plain("notice")
    assert "OutputLimit" in kernel.run("!yes").error
    result = kernel.python("for n in range(3000): display(n)")
    assert len(result.displays()) == 500
    assert "2500 outputs" in result.plain("notice")


def numbers(count):
    return "".join(f"{n}\n" for n in range(count))


FLOOD = "import ctypes, os, subprocess, sys, time\nfor n in range(3000): print(n)\n"


@pytest.mark.parametrize(
    "other",
    [
        "os.write(1, b'x\\n')",
        "ctypes.CDLL(None).printf(b'x\\n')",
        "subprocess.run(['echo', 'x'])",
        "sys.stdout.buffer.write(bytearray(b'x\\n'))",
        "os.wait() if os.fork() else (print('x'), os._exit(0))",
        "display('x\\n')",
    ],
)
def test_nothing_overtakes_a_flood_of_prints(kernel, other):
    result = kernel.python(f"{FLOOD}{other}\nfor n in range(3000): print(n)")
    shown = result.of("stream", "display_data")[:-1]
    text = "".join(each.get("text", "x\n") for each in shown)
    assert text == numbers(3000) + "x\n" + numbers(3000)


def test_a_flood_leaves_no_thread_running_across_a_fork(kernel):
    """The child inherits the count of threads as it was at the fork."""
    start = "from _thread import _count\nbefore = _count()\n"
    fork = "if not os.fork(): os._exit(_count() - before)\nassert os.wait()[1] == 0\n"
    result = kernel.python(start + (FLOOD + fork) * 3)
    assert (result.status, result.stream("stdout")) == ("ok", numbers(3000) * 3)


@pytest.mark.parametrize("end", ["os._exit(1)", "ctypes.string_at(0)", "os.abort()", "1 / 0"])
def test_a_crash_loses_no_line_of_a_flood(kernel, end):
    result = kernel.python(FLOOD + end)
    assert (result.status, result.stream("stdout")) == ("error", numbers(3000))


@pytest.mark.parametrize("wait", ["time.sleep(999)", "sum(range(10**15))", "while True: pass"])
def test_the_end_of_a_flood_shows_while_the_cell_goes_on(kernel, wait):
    request, text = kernel.send(f"%%python\n{FLOOD}print('end', end='')\n{wait}"), ""
    while not text.endswith("end"):
        text += kernel.await_output(request)
    kernel.manager.interrupt_kernel()
    assert "KeyboardInterrupt" in kernel.collect(request).error
    assert text == numbers(3000) + "end"


def test_threads_that_flood_both_streams_each_keep_their_order(kernel):
    result = kernel.python("""import sys
from concurrent.futures import ThreadPoolExecutor
def flood(name, stream):
    for n in range(5000): stream.write(f'{name}{n}\\n')
list(ThreadPoolExecutor(3).map(flood, 'abc', [sys.stdout, sys.stdout, sys.stderr]));""")
    for name, stream in zip("abc", ["stdout", "stdout", "stderr"], strict=True):
        lines = result.stream(stream).splitlines(keepends=True)
        assert "".join(line[1:] for line in lines if line[0] == name) == numbers(5000)


def test_one_long_line_arrives_whole(kernel):
    assert kernel.python("print('x' * 300_000)").stdout == "x" * 300_000 + "\n"
    assert kernel.node("console.log('x'.repeat(300_000))").stdout == "x" * 300_000 + "\n"


def test_invalid_utf8_is_replaced(kernel):
    assert kernel.run(r"!printf 'a\xff\xfeb\xe2'").stdout == "a\ufffd\ufffdb\ufffd"
    assert "ValueError" in kernel.python(r"raise ValueError('\udcff')").error
    assert kernel.run(r"!touch $'\xff.csv'").receipt["files"]["changed"] == ["\ufffd.csv"]


def test_a_progress_bar_rewrites_its_line(kernel):
    code = "import time, tqdm.auto\nfor _ in tqdm.auto.trange(3): time.sleep(0.3)"
    result = kernel.python(code)
    assert len(result.of("stream")) >= 3
    assert result.stream("stderr").count("\r") >= 3
    assert result.stream("stderr").count("\n") == 1


def test_display_protocols_render_and_html_is_sanitised(kernel):
    code = """
class Html:
    def _repr_html_(self): return '<b onclick="a()">hi</b><script>a()</script>'
class Png:
    def _repr_png_(self): return b'png', {'width': 5}
class Bundle:
    def _repr_mimebundle_(self, **_):
        return {'application/json': {'a': 1}, 'application/javascript': 'a()'}
from IPython.display import Markdown, display as show
show(Html(), Png(), Bundle(), Markdown('# Title'))
show('old', display_id=True).update('new')"""
    result = kernel.python(code)
    html, png, bundle, markdown, _, _ = result.displays()
    assert html["text/html"] == "<b>hi</b>"
    assert png["image/png"] == "cG5n"
    assert set(bundle) == {"application/json", "text/plain"}
    assert markdown["text/html"].strip() == "<h1>Title</h1>"
    assert result.of("update_display_data")[0]["data"] == {"text/plain": "'new'"}


def test_a_rich_object_has_its_words_as_text_for_reports_and_terminals(kernel):
    code = """
import pandas
from IPython.display import HTML, JSON, Latex, Markdown
display(Markdown('**9** rows'), HTML('<style>p{}</style><h1>A</h1>b <i>c</i><br>d'))
display(JSON([1]), Latex('$x$'))
pandas.DataFrame({'a': [0.5], 'b': ['x']}).style.format({'a': '{:.0%}'}).hide()"""
    texts = [data["text/plain"] for data in kernel.python(code).displays()]
    assert texts == ["**9** rows", "A\nb c\nd", "[\n 1\n]", "$x$", "a | b\n50% | x"]


def test_input_asks_the_front_end_and_can_be_interrupted(kernel):
    assert "Put the value in the cell" in kernel.python("input()").error
    request = kernel.send("%%python\ninput('first? ')", allow_stdin=True)
    assert kernel.client.get_stdin_msg(timeout=TIMEOUT)["content"]["prompt"] == "first? "
    kernel.manager.interrupt_kernel()
    assert "KeyboardInterrupt" in kernel.collect(request).error
    request = kernel.send("%%python\nimport getpass\nprint(getpass.getpass())", allow_stdin=True)
    assert kernel.client.get_stdin_msg(timeout=TIMEOUT)["content"]["password"]
    kernel.client.input("olá")
    assert kernel.collect(request).stdout == "olá\n"


def test_bash_displays_files_and_fails_on_a_non_zero_exit(kernel):
    result = kernel.run("%%bash\ncd /tmp\nprintf 'a;b\\n1;2\\n' > 't 1.csv'\ndisplay 't 1.csv'")
    assert "<table" in result.displays()[0]["text/html"]
    result = kernel.run("!display missing.png")
    assert "status 1" in result.error
    assert "missing.png" in result.stream("stderr")


def test_completion_and_inspection_need_no_model(start, provider, tmp_path):
    kernel = start()
    (tmp_path / "vendas 2026.csv").write_text("Região,Receita bruta\nSul,1\n")
    kernel.python("totals = read_table('vendas 2026.csv')")

    def completed(text):
        reply = kernel.reply_to(kernel.client.complete(text))
        return [text[: reply["cursor_start"]] + match for match in reply["matches"]]

    def inspected(text, cursor):
        return kernel.reply_to(kernel.client.inspect(text, cursor))["data"].get("text/plain")

    assert completed("%%no") == ["%%node"]
    assert completed("%export x --f") == ["%export x --force"]
    assert completed("😀 abra vendas 2") == ['😀 abra "vendas 2026.csv"']
    assert completed("%%python\nprint(tot") == ["%%python\nprint(totals"]
    assert completed("soma da receita b") == ['soma da "Receita bruta"']
    assert "Receita bruta: int64" in inspected("plot totals now", 7)
    assert "a column of" in inspected("por Região", 6)
    assert inspected("nothing", 2) is None
    assert provider.requests == []
