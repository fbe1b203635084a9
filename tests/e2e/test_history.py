import re


def state(kernel):
    files = "{n: open(n).read() for n in sorted(__import__('glob').glob('*.txt'))}"
    return kernel.python(f"print(globals().get('x'), {files})").stdout.strip()


def step_of(kernel, text):
    return re.search(rf"^(\d+) .*{re.escape(text)}", kernel.run("%history").said, re.M)[1]


def test_undo_restores_files_and_variables_and_can_be_undone(start):
    kernel = start()
    assert "empty" in kernel.run("%undo").error
    kernel.python("x = 1; open('a.txt', 'w').write('one')")
    kernel.python("x = 2; open('a.txt', 'w').write('two'); open('b.txt', 'w').write('b')")
    kernel.python("x")
    kernel.python("x = 3; 1/0")
    assert "Restored a.txt. Removed b.txt. Variables as they were: x." in kernel.run("%undo").said
    assert state(kernel) == "1 {'a.txt': 'one'}"
    kernel.run("%undo")
    assert state(kernel) == "2 {'a.txt': 'two', 'b.txt': 'b'}"
    kernel.run(f"%undo {step_of(kernel, 'x = 1')}")
    assert state(kernel) == "None {}"
    assert "%history" in kernel.run("%undo 999").error


def test_reading_is_no_step_and_a_reset_is_one(start):
    kernel = start()
    kernel.python("import pandas as pd\ndf = pd.DataFrame({'a': [1, 2], 'b': ['x', 'y']})")
    kernel.node("const list = [1, 2, 3]")
    before = kernel.run("%history").said
    assert "+df, +pd" in before
    kernel.python("df.describe(); df.groupby('b').sum()")
    kernel.python("df")
    kernel.python("df.head()")
    kernel.node("list.length")
    assert kernel.run("%history").said == before
    kernel.python("df.loc[0, 'a'] = 5; df")
    assert "~df" in kernel.run("%history").said
    kernel.run("%undo")
    kernel.run("%reset")
    kernel.run("%undo")
    assert kernel.python("print(df.a.sum())").stdout == "3\n"
    assert kernel.node("console.log(list)").stdout == "[ 1, 2, 3 ]\n"


def test_old_variables_are_bounded_and_undo_says_so(start):
    kernel = start()
    for number in range(23):
        kernel.python(f"x = {number}")
    assert "no longer kept" in kernel.run(f"%undo {step_of(kernel, 'x = 1 ')}").error
    kernel.run(f"%undo {step_of(kernel, 'x = 5 ')}")
    assert state(kernel) == "4 {}"


def test_file_history_outlives_the_kernel_and_an_undone_removal_is_not_imported_over(
    start, tmp_path
):
    (tmp_path / "a.txt").write_text("disk")
    first = start()
    first.run("!printf edited > a.txt")
    first.run("%remove a.txt")
    first.stop()
    second = start()
    second.run("%undo")
    assert second.run("!cat a.txt").stdout == "edited"


def test_undo_takes_back_this_kernels_step_and_not_anothers(start):
    ours, theirs = start(), start()
    ours.run("!printf o > ours.txt")
    theirs.run("!printf t > theirs.txt")
    ours.run("%undo")
    assert state(theirs) == "None {'theirs.txt': 't'}"


def test_diff_shows_lines_rows_columns_and_variables(start):
    kernel = start()
    kernel.run("!printf 'id,city,n\\n1,Lima,5\\n2,Oslo,6\\n3,Pune,7\\n' > t.csv; seq 20 > notes.md")
    kernel.python("""
table = read_table('t.csv').drop(index=2).assign(flag='<b>')
table.loc[1, 'n'] = 60
table.loc[9] = [4, 'Rome', 8, 'x']
table.to_csv('t.csv', index=False, sep=';')
text = open('notes.md').read()
open('notes.md', 'w').write(text.replace('12', '<script>'))
open('blob', 'wb').write(bytes(10))""")
    diff = kernel.run("%diff")
    for part in (
        "Rows: 3 → 3 (1 changed, 1 added, 1 removed). Columns added: flag.",
        "6 → 60",
        "Lines: 1 added, 1 removed.",
        "@@ line 9 @@\n 9\n 10\n 11\n-12\n+<script>\n 13",
        "blob: nothing → 10 B",
        "DataFrame of 3 rows, 4 columns",
    ):
        assert part in diff.said
    html = "".join(data.get("text/html", "") for data in diff.displays())
    assert "&lt;script&gt;" in html and "<script>" not in html and "<b>" not in html
    kernel.run("!touch other")
    assert "6 → 60" in kernel.run("%diff t.csv").said
    assert "notes.md" not in kernel.run("%diff 1 t.csv").said


def test_purging_and_clearing_free_the_disk(start, tmp_path):
    kernel, store = start(), tmp_path / ".bancada/default.workspace"
    kernel.run("!head -c 3000000 /dev/urandom > a.bin; head -c 3000000 /dev/urandom > b.bin")
    kernel.run("%remove *.bin")
    assert store.stat().st_size > 6e6
    kernel.run("%remove a.bin --purge")
    assert 3e6 < store.stat().st_size < 4e6
    assert "a.bin" not in kernel.run("%history").said.replace("> a.bin", "")
    kernel.run("%history --clear")
    assert store.stat().st_size < 1e5
