from scenarios import each_scenario

PANDAS = "import numpy as np, pandas as pd\n"


@each_scenario("python.txt")
def test_state_carries_over(kernel, cells, expected):
    printed = [kernel.python(cell).stdout for cell in cells]
    assert printed[-1] == expected + "\n"


def test_a_variable_is_loaded_only_when_used_and_saved_only_when_touched(kernel):
    kernel.python(
        """
class Loud:
    def __reduce__(self):
        print('saved')
        return print, ('loaded',)
loud = [Loud()]
del Loud
other = 1"""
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
    kernel.run("%reset a b\n%history --clear")
    assert kernel.run(large_blobs).stdout == ""


def test_a_failed_cell_leaves_a_large_array_as_it_was(kernel):
    kernel.python("import numpy\na = numpy.zeros(1_000_000)")
    assert "ZeroDivision" in kernel.python("a[:] = 1\n1 / 0").error
    assert kernel.python("print(a.sum())").stdout == "0.0\n"


def test_what_cannot_be_saved_is_named_and_the_rest_survives(kernel):
    code = """
import socket
plug = socket.socket(); lazy = (n for n in [1]); fine = 1
with open('/etc/hosts') as done: pass
import pandas
with pandas.ExcelWriter('/tmp/a.xlsx') as done_too: pandas.Series([1]).to_excel(done_too)"""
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


def test_a_waiting_sandbox_sees_a_package_that_the_cell_before_put_in_place(kernel):
    kernel.python("import sys\nsys.path.append('/workspace/lib')")
    assert "ModuleNotFoundError" in kernel.python("import tables").error
    kernel.run(
        "!mkdir -p lib/tables; echo 'n = 1' > lib/tables/__init__.py; echo 'm = 2' > runner.py"
    )
    assert kernel.python("import runner, tables\nprint(tables.n, runner.m)").stdout == "1 2\n"
