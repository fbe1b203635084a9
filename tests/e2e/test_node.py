from scenarios import each_scenario


@each_scenario("node.txt")
def test_state_carries_over(kernel, cells, expected):
    results = [kernel.node(cell) for cell in cells]
    assert [result.stdout for result in results] == [""] * len(cells)
    assert results[-1].plain() == expected


def test_an_error_names_its_line_and_changes_nothing(kernel):
    kernel.node("let n = 1")
    result = kernel.node("n = 2\nnull.x")
    assert "TypeError" in result.error
    assert result.reply["traceback"][0].endswith("line 2")
    assert "SyntaxError" in kernel.node("let = = 1").error
    assert "late" in kernel.node("setTimeout(() => { throw new Error('late') })").error
    assert "status 3" in kernel.node("process.exit(3)").error
    assert kernel.node("n").plain() == "1"


def test_what_cannot_be_saved_is_named(kernel):
    code = """
const counter = (() => { let n = 0; return () => n++ })()
const wait = new Promise(() => {}), ok = 1"""
    notice = kernel.node(code).plain("notice")
    assert "counter" in notice
    assert "wait" in notice
    assert kernel.node("[typeof counter, ok]").plain() == "[ 'undefined', 1 ]"


def test_display_shows_tables_html_and_files(kernel):
    code = """
console.log('first')
require('fs').writeFileSync('/tmp/a.svg', '<svg/>')
display([{ a: 1 }], { 'text/html': '<i onclick=a()>x</i>' }, '/tmp/a.svg')"""
    result = kernel.node(code)
    table, html, picture = (data["text/html"] for data in result.displays())
    assert result.stdout == "first\n"
    assert "<table" in table
    assert html == "<i>x</i>"
    assert picture.startswith("<img")
