import pytest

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


def test_one_write_to_a_very_large_array_is_kept_however_it_is_made(kernel):
    kernel.python("import numpy\na, b, c = (numpy.zeros(5_000_001) for _ in range(3))")
    kernel.python(
        "a[-1] = 1; c.sum()\nwith open('/etc/hosts', 'rb', 0) as file: file.readinto(b[70_000:])"
    )
    assert kernel.python("print(a.sum(), b.any(), c.any())").stdout == "1.0 True False\n"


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


def test_a_variable_that_cannot_be_restored_leaves_those_that_it_shares_objects_with(kernel):
    kernel.python(
        """
import os
class Model:
    def __init__(self, rows): self.rows = rows
    def __setstate__(self, state): os.stat('weights.bin'); vars(self).update(state)
open('weights.bin', 'w').close()
rows = [1]; model = Model(rows)"""
    )
    kernel.run("!rm weights.bin")
    assert "model could not be restored" in kernel.python("model").error
    assert kernel.python("print(rows)\n1 / 0").stream("stdout") == "[1]\n"
    kernel.run("%reset model Model")
    assert kernel.python("print(rows)").stdout == "[1]\n"


def test_the_files_that_a_cell_leaves_open_are_committed_whole(kernel):
    result = kernel.python(
        """
import csv, gzip, sqlite3, zipfile, pandas as pd, pyarrow as pa, pyarrow.parquet as pq
table = csv.writer(open('left.csv', 'w', newline='')); table.writerow([1, 2])
packed = gzip.open('left.gz', 'wt'); packed.write('3')
held = {'zip': zipfile.ZipFile('left.zip', 'w')}; held['zip'].writestr('n', '4')
book = pd.ExcelWriter('left.xlsx'); pd.DataFrame({'n': [5]}).to_excel(book)
columns = pq.ParquetWriter('left.parquet', pa.schema({'n': pa.int64()}))
columns.write(pa.table({'n': [6]}))
con = sqlite3.connect('left.db')
con.executescript('pragma journal_mode = wal; create table t as select 7');"""
    )
    names = ("table", "packed", "held", "book", "columns", "con")
    lost = [name for name in names if f"{name} (" in result.plain("notice")]
    assert lost == ["packed", "held", "book", "columns"]
    read = """
import gzip, shutil, sqlite3, zipfile, pandas as pd
print(open('left.csv').read().strip(), gzip.open('left.gz', 'rt').read())
print(zipfile.ZipFile('left.zip').read('n').decode())
print(pd.read_excel('left.xlsx').n[0], pd.read_parquet('left.parquet').n[0])
print(*sqlite3.connect(shutil.copy('left.db', '/tmp')).execute('select * from t').fetchone())"""
    assert kernel.python(read).stdout.split() == ["1,2", "3", "4", "5", "6", "7"]


def test_a_failed_cell_changes_no_memory_map_database_or_module(kernel):
    kernel.python(
        """
import decimal, numpy, sqlite3, string
mapped = numpy.memmap('m.dat', 'uint8', 'w+', shape=1)
con = sqlite3.connect(':memory:'); con.execute('create table t (n)');"""
    )
    change = """
mapped[0] += 1; con.execute('insert into t values (1)')
decimal.getcontext().prec += 1; string.digits += '!'
"""
    assert kernel.python(change).status == "ok"
    assert "ZeroDivision" in kernel.python(change + "1 / 0").error
    show = """
print(open('m.dat', 'rb').read(), con.execute('select * from t').fetchall())
print(decimal.getcontext().prec, string.digits)"""
    assert kernel.python(show).stdout == "b'\\x01' [(1,)]\n29 0123456789!\n"


def test_an_open_transaction_never_overwrites_what_was_committed_meanwhile(kernel):
    kernel.python(
        """
import sqlite3
con = sqlite3.connect('shop.db'); con.execute('create table t (n)')
con.execute('insert into t values (1)');"""
    )
    other = "sqlite3.connect('shop.db', autocommit=True)"
    kernel.python(f"{other}.execute('insert into t values (2)');")
    assert "changed while its transaction was open" in kernel.python("con.commit()").error
    assert (
        kernel.python(f"print({other}.execute('select * from t').fetchall())").stdout == "[(2,)]\n"
    )


def test_the_working_directory_lasts_for_python_cells_and_a_notice_says_so(kernel):
    moved = kernel.python("import os\nos.makedirs('inner'); os.chdir('inner')")
    assert "Later Python cells start in /workspace/inner" in moved.plain("notice")
    later = kernel.python("print(os.getcwd())")
    assert (later.stdout, later.plain("notice")) == ("/workspace/inner\n", "")
    assert kernel.run("!pwd").stdout == "/workspace\n"
    kernel.run("!rmdir inner")
    assert "Could not restore the directory" in kernel.python("1").plain("notice")
    assert kernel.python("print(os.getcwd())").stdout == "/workspace\n"


def test_a_stopwatch_and_a_hash_hold_in_sandboxes_that_share_no_checkpoint(start):
    kernel = start(BANCADA_CHECKPOINTS="false", BANCADA_POOL_SIZE="0")
    kernel.python("""from time import monotonic, perf_counter, time
from timeit import default_timer
def ahead(): return [clock() - time() for clock in (monotonic, perf_counter, default_timer)]
before, hashed = ahead(), hash('a')""")
    later = "print(max(abs(a - b) for a, b in zip(ahead(), before)) < 1, hash('a') == hashed)"
    assert kernel.python(later).stdout == "True True\n"


WRAPS_COMPILED_SETTERS = """
from pyarrow import lib

class Config:
    def __init__(self, threads):
        self.set_threads(threads)

    def __exit__(self, *_):
        pass

    @classmethod
    def set_threads(cls, count):
        lib.set_cpu_count(count)

def set_pool():
    lib.set_memory_pool(lib.system_memory_pool())

_mark = ""

def get_mark():
    return _mark

def set_mark(mark):
    global _mark
    assert mark != ""
    _mark = mark or ""
"""


@pytest.fixture
def start_with(start, index):
    """Starts a kernel, and installs a package that has the given code."""

    def start_kernel(package, code):
        index.wheel(package, "1.0", code)
        kernel = start()
        kernel.run(f"%pip install {package}")
        return kernel

    return start_kernel


def test_a_setting_that_a_packages_class_takes_as_an_argument_is_kept(start_with):
    kernel = start_with("wraps", WRAPS_COMPILED_SETTERS)
    kernel.python("import wraps\nwraps.Config(threads=5);")
    assert kernel.python("print(wraps.lib.cpu_count())").stdout == "5\n"


def test_a_packages_setting_in_compiled_code_is_kept_or_a_notice_names_it(start_with):
    kernel = start_with("wraps", WRAPS_COMPILED_SETTERS)
    kept = kernel.python("import wraps\nwraps.Config.set_threads(7)\nwraps.set_mark(None)")
    later = kernel.python("print(wraps.lib.cpu_count())")
    assert (later.stdout, kept.plain("notice"), later.plain("notice")) == ("7\n", "", "")
    assert "For this cell only: wraps.set_pool." in kernel.python("wraps.set_pool()").plain(
        "notice"
    )


READS_ITS_SETTING_FROM_THE_ENVIRONMENT = """
import os
from pyarrow import lib

def get_threads():
    return os.environ.get("THREADS", "1")

def set_threads(count):
    os.environ["THREADS"] = count
    lib.set_cpu_count(int(count))
"""


def test_a_setter_is_called_again_though_its_getter_already_gives_the_value(start_with):
    kernel = start_with("mirrors", READS_ITS_SETTING_FROM_THE_ENVIRONMENT)
    kernel.python("import mirrors\nmirrors.set_threads('7')")
    assert kernel.python("print(mirrors.lib.cpu_count())").stdout == "7\n"
