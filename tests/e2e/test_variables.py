import pytest

PANDAS = "import numpy as np, pandas as pd\n"
# Each case is a series of cells, and what the last one prints.
CASES = {
    "aliases": (["a = b = [1]; c = {'k': a}", "a.append(2)", "print(b, c['k'] is b)"], "[1, 2] True"),
    "later alias": (["a = [1]", "b = a", "b.append(2)", "print(a)"], "[1, 2]"),
    "rebinding one alias": (["a = b = [1]", "a = 5", "print(a, b)"], "5 [1]"),
    "deletion": (["a = b = [1]", "del a", "print('a' in globals(), b)"], "False [1]"),
    "late binding": (["def f(): return n\nn = 1", "n = 2", "print(f())"], "2"),
    "global statement": (["n = 0\ndef f():\n    global n\n    n += 1", "f()", "f()", "print(n)"], "2"),
    "change through a function": (["xs = []\ndef f(): xs.append(1)", "f()", "print(xs)"], "[1]"),
    "shared closure": (
        ["def make():\n    n = 0\n    def up():\n        nonlocal n\n        n += 1\n    return up, lambda: n\nup, get = make()", "up()", "print(get())"],
        "1",
    ),
    "recursive closure": (["def make():\n    def f(n): return n and n + f(n - 1)\n    return f\ng = make()", "print(g(3))"], "6"),
    "classes": (
        ["class A:\n    made = 0\n    def hi(self): return word\na = A()", "class B(A):\n    def hi(self): return super().hi() + '!'\nword = 'x'; A.made = 3", "print(isinstance(a, A), B().hi(), a.made)"],
        "True x! 3",
    ),
    "dataclass, enum and cache": (
        ["import dataclasses, enum, functools\n@dataclasses.dataclass\nclass P:\n    x: int = 1\nclass E(enum.Enum):\n    A = 1\n@functools.cache\ndef fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\np, e = P(), E.A", "print(p == P(), dataclasses.asdict(p), e is E.A, fib(30))"],
        "True {'x': 1} True 832040",
    ),
    "imports": (["import json as j, xml.dom.minidom\nfrom math import pi", "print(j.dumps(pi > 3), xml.dom.minidom.__name__)"], "true xml.dom.minidom"),
    "eval, class bodies and globals": (
        ["a, b, c = [1], [2], [3]", "class K:\n    v = a\nprint(K.v, eval('b'))", "print(dict(globals())['c'])"],
        "[3]",
    ),
    "query and sql": (
        [PANDAS + "df = pd.DataFrame({'v': [1, 5]}); low = 2; other = df + 1", "import duckdb\nprint(len(df.query('v > @low')), duckdb.sql('select sum(v) from other').fetchone())"],
        "1 (8,)",
    ),
    "large array in place": ([PANDAS + "a = np.zeros(5_000_000)", "a[-1] = 7", "a.sum()", "print(a.sum())"], "7.0"),
    "array views": ([PANDAS + "a = np.zeros((300, 300)); v = a[1:, ::2]", "v[0, 1] = 4", "print(a[1, 2])"], "4.0"),
    "large frames stay independent": (
        [PANDAS + "a = pd.DataFrame({'n': np.zeros(99_999), 's': 'text'}); b = a[['n']]", "a.loc[0, 'n'] = 1; a.loc[1, 's'] = 'new'", "print(a.n.sum(), b.n.sum(), a.s[1], a.s[2])"],
        "1.0 0.0 new text",
    ),
    "figure": (["import matplotlib.pyplot as plt\nfig, ax = plt.subplots()", "ax.set_title('t')", "print(fig.axes[0].get_title())"], "t"),
    "last value": (["6 * 7", "print(_)"], "42"),
    "multiprocessing": (["k = 3\ndef f(n): return n * k", "import multiprocessing\nwith multiprocessing.Pool(2) as pool: print(pool.map(f, [1, 2]))"], "[3, 6]"),
    "top-level await": (["import asyncio\nx = await asyncio.sleep(0, 4)", "print(x)"], "4"),
    "settings": (
        [PANDAS + "import matplotlib as m, os\nm.rcParams['font.size'] = 3; pd.set_option('display.max_rows', 4)\nnp.set_printoptions(precision=1); os.environ['A'] = 'b'", "1", "print(m.rcParams['font.size'], pd.options.display.max_rows, np.array([0.26]), os.environ['A'])"],
        "3.0 4 [0.3] b",
    ),
    "fitted model and theme": (
        ["import seaborn\nseaborn.set_theme()\nfrom sklearn.linear_model import LinearRegression\nm = LinearRegression().fit([[0], [1]], [1, 3])", "import matplotlib.pyplot as plt\nprint(round(m.predict([[2]])[0]), plt.get_cmap().name)"],
        "5 rocket",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("cells", "expected"), CASES.values(), ids=CASES)
def test_state_carries_over(kernel, cells, expected):
    printed = [kernel.python(cell).stdout for cell in cells]
    assert printed[-1] == expected + "\n"


def test_a_variable_is_loaded_only_when_used_and_saved_only_when_touched(kernel):
    kernel.python(
        "class Loud:\n    def __reduce__(self):\n        print('saved')\n        return print, ('loaded',)\nloud = [Loud()]\ndel Loud\nother = 1"
    )
    assert kernel.python("print(other, 'loud')\nif False: loud").stdout == "1 loud\n"
    assert kernel.python("loud;").stdout == "loaded\n"
    kernel.python("loud = [type('L', (), {'__reduce__': lambda _: (print, ('loaded',))})()]")
    assert kernel.python("loud = 1").stdout == ""


def test_reading_a_large_array_does_not_store_it_again(kernel):
    kernel.python("import numpy\na = numpy.ones(1_000_000)")
    large_blobs = "!find /bancada/variables -size +1M"
    before = kernel.run(large_blobs).stdout
    kernel.python("b = a; a.sum()")
    assert kernel.run(large_blobs).stdout == before != ""
    kernel.run("%reset a b")
    assert kernel.run(large_blobs).stdout == ""


def test_a_failed_cell_leaves_a_large_array_as_it_was(kernel):
    kernel.python("import numpy\na = numpy.zeros(1_000_000)")
    assert "ZeroDivision" in kernel.python("a[:] = 1\n1 / 0").error
    assert kernel.python("print(a.sum())").stdout == "0.0\n"


def test_what_cannot_be_saved_is_named_and_the_rest_survives(kernel):
    code = "import socket\nplug = socket.socket(); lazy = (n for n in [1]); fine = 1\nwith open('/etc/hosts') as done: pass"
    notice = kernel.python(code).plain("notice")
    assert [name in notice for name in ("plug", "lazy", "fine", "done")] == [
        True,
        True,
        False,
        False,
    ]
    assert kernel.python("print(fine)").stdout == "1\n"
    assert "NameError" in kernel.python("lazy").error


def test_a_variable_that_cannot_be_restored_is_named_and_can_be_replaced(kernel):
    kernel.python("bad = type('B', (), {'__reduce__': lambda _: (int, ('x',))})()")
    assert "bad could not be restored" in kernel.python("print(bad)").error
    assert kernel.python("bad = 1\nprint(bad)").stdout == "1\n"


def test_random_streams_differ_unless_seeded(kernel):
    draw = "import random, numpy\nprint(random.random(), numpy.random.rand())\n"
    numbers = [n for _ in range(3) for n in kernel.python(draw + "1 / 0").stream("stdout").split()]
    assert len(set(numbers)) == 6
    seed = "import random, numpy\nrandom.seed(1); numpy.random.seed(1)\n"
    together = kernel.python(seed + draw + draw).stdout
    kernel.python(seed)
    assert kernel.python(draw).stdout + kernel.python(draw).stdout == together


def test_variables_are_listed_and_dropped(kernel):
    kernel.python(PANDAS + "sales = pd.DataFrame({'region': [1]}); n = 5")
    kernel.node("const names = ['a']")
    listing = kernel.run("%vars").text
    assert all(part in listing for part in ("DataFrame of 1 row", "region", "names", "javascript"))
    assert "no variable typo" in kernel.run("%reset n typo").error
    kernel.run("%reset sales")
    assert "NameError" in kernel.python("print(n); sales").error
    kernel.run("%reset")
    assert kernel.run("%vars").text == "There are no variables."
