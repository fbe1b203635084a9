"""How read_table finds the tables on a sheet. Runs inside a sandbox."""

import csv
import io
import random
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import bancada_tables
from bancada_tables import TableError, delimited
from bancada_tables.cells import Cells, read_cells
from bancada_tables.describe import describe_file
from bancada_tables.reading import Reading


def lines(text):
    """ " / " ends a line."""
    return re.sub(" ?/ ", "\n", text) + "\n"


def rows_of(frame):
    rows = frame.astype(object).to_numpy().tolist()
    return [list(frame), *([None if pd.isna(cell) else cell for cell in row] for row in rows)]


@pytest.fixture
def read_text(tmp_path, notes):
    def read(text, **options):
        notes.clear()
        (tmp_path / "t.csv").write_text(lines(text))
        return rows_of(bancada_tables.read_table(tmp_path / "t.csv", **options))

    return read


@pytest.fixture(params=["text", "workbook"])
def read(request, tmp_path, notes, read_text):
    def read_workbook(text, **options):
        notes.clear()
        book = openpyxl.Workbook()
        for row in csv.reader(io.StringIO(lines(text))):
            book.active.append([float(c) if re.fullmatch(r"\d+\.?\d*", c) else c for c in row])
        book.save(tmp_path / "t.xlsx")
        return rows_of(bancada_tables.read_table(tmp_path / "t.xlsx", **options))

    return read_text if request.param == "text" else read_workbook


SHOPS = "Shop,Sales / Oak,1 / Ash,2"
FIRST = [["Shop", "Sales"], ["Oak", 1], ["Ash", 2]]
STAFF = [["Team", "Staff"], ["Till", 3], ["Yard", 4]]
WIDER = [["Team", "Town", "Staff"], ["Till", "Faro", 3], ["Yard", "Beja", 4]]


@pytest.mark.parametrize(
    ("text", "second"),
    [
        (f"{SHOPS} / / Team,Staff / Till,3 / Yard,4", STAFF),
        (f"{SHOPS} / , / Team,Town,Staff / Till,Faro,3 / Yard,Beja,4", WIDER),
        (f"{SHOPS} / Team,Town,Staff / Till,Faro,3 / Yard,Beja,4", WIDER),
        (f"# Sales / {SHOPS} / / # Staff / # in March / Team,Staff / Till,3 / Yard,4", STAFF),
        (f"May / {SHOPS} / / June / Shop,Sales / Elm,5", [["Shop", "Sales"], ["Elm", 5]]),
        (f"{SHOPS} / Shop,Costs / Oak,5", [["Shop", "Costs"], ["Oak", 5]]),
        (f"{SHOPS} / / Town,2024,2025 / Faro,5,6", [["Town", "2024", "2025"], ["Faro", 5, 6]]),
        (f"{SHOPS} / / Who,Role / Ana,cook", [["Who", "Role"], ["Ana", "cook"]]),
        ("Shop,Sales,,, / Oak,1,,Team,Staff / Ash,2,,Till,3 / ,,,Yard,4", STAFF),
        ("May,,,Now, / Shop,Sales,,Team,Staff / Oak,1,,Till,3 / Ash,2,,,", STAFF[:2]),
    ],
)
def test_the_first_of_two_tables_is_read_and_the_other_offered(read, notes, text, second):
    assert read(text) == FIRST
    assert "2 tables" in notes[0] and "table= picks another (1 on lines" in notes[0]
    assert read(text, table=1) == second
    with pytest.raises(TableError, match="no table 2.* 0 on lines"):
        read(text, table=2)


def test_a_table_of_words_is_not_dropped_for_a_wider_one(read):
    text = "Visits / Who,When / Ana,May / Rui,June / / Trips / Who,To,Km / Ana,Faro,9 / Rui,Beja,7"
    assert read(text) == [["Who", "When"], ["Ana", "May"], ["Rui", "June"]]


@pytest.mark.parametrize(
    ("text", "count", "advice", "first"),
    [
        ("a,b / x,y / z,w / / c,d / u,v", 4, "nrows=2", [["a", "b"], ["x", "y"], ["z", "w"]]),
        ("Shop,Sales,,Team,Staff / Oak,1,,Till,3 / Ash,2,,Yard,4", 2, "table=", FIRST),
    ],
)
def test_what_may_be_two_tables_is_kept_whole_with_a_notice(
    read, notes, text, count, advice, first
):
    assert len(read(text)) == 1 + count
    assert advice in notes[0]
    assert read(text, **({"table": 0} if advice == "table=" else {"nrows": 2})) == first


@pytest.mark.parametrize(
    "text",
    [
        f"{SHOPS} / / Elm,3 / Fir,4",
        f"{SHOPS} / / Elm, / Fir,4",
        "Shop,Sales / / Oak,1 / / Ash,2 / / Elm,3",
        "Item,2024,2025 / Assets,, / Cash,1,2 / Stock,5,6 / / Debts,, / Loans,2000,1950 / Tax,1,1",
        "Shop,Q1,,Q2,Q3 / Oak,1,,2,3 / Ash,2,,4,5",
        "Name,Town,Note / Ana,Faro, / Rui,Beja, / Eva,Faro,late / Bo,Beja,ill",
        "Sector,n / Energy,4 / Retail,9 / Media,1",
        "change,Shop,Town / ,Oak,Faro / 0.5,Ash,Beja / 0.2,Elm,Faro",
        "Club,a,b,c / x,1,5,9 / y,1,7,2 / All Stars,2,3,4 / z,6,1,1",
        "Reply,n / It was good but it was not cheap,3 / It was bad and it was not cheap,",
        "Film,Year / Up,2009 / All About Eve,1950 / Total Recall,1990",
    ],
)
def test_one_table_with_spacing_is_read_whole_and_in_silence(read, notes, text):
    assert len(read(text)) == len(list(filter(None, lines(text).splitlines())))
    assert notes == []


def test_a_word_among_figures_is_no_header_if_its_row_has_other_values(read, notes):
    assert len(read("Town,Sales / Faro,1 / Beja,2 / / Faro,pending / Beja,4 / Faro,5")) == 6
    assert "'pending' on line 5" in notes[0]


def test_tables_can_be_read_as_one(read):
    assert len(read(f"{SHOPS} / / Team,Staff / Till,3", table=None)) == 5


def test_a_repeated_header_is_left_out(read, notes):
    assert read("Shop,Sales / Oak,1 / Shop,Sales / Ash,2") == FIRST
    assert "line 3" in notes[0]


@pytest.mark.parametrize(
    "above",
    [
        "Export,Made on Monday, March 3",
        "# made by a, b and c / # in May",
        "Gain,5 / Offset,2",
        "Account:,7 / Name:,Ana / Period:,May / ",
        "Account,7 / Name,Ana / Since,2020-01-01 / Limit,5 / ",
        "Report,Costs / ",
        "Source,Ledger / / Updated,2025-07-01 / ",
    ],
)
def test_details_above_a_table_are_left_out_with_a_notice(read, notes, above):
    rows = [[1, 2.5], [2, 3.5], [3, 4.5], [4, 5.5], [5, 6.5]]
    body = " / ".join(f"{wave},{level}" for wave, level in rows)
    assert read(f"{above} / wave,level / {body}") == [["wave", "level"], *rows]
    assert f"starts on line {above.count('/') + 2}" in notes[0]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Shop,2024,,2025, / ,Units,Pay,Units,Pay", "2024 Units|2024 Pay|2025 Units|2025 Pay"),
        (",2024,,2025, / Shop,Units,Pay,Units,Pay", "2024 Units|2024 Pay|2025 Units|2025 Pay"),
        (",In,In,Out,Out / Shop,Q1,Q2,Q1,Q2", "In Q1|In Q2|Out Q1|Out Q2"),
        ("Shop,In,,Out, / ,2024,2025,2024,2025", "In 2024|In 2025|Out 2024|Out 2025"),
        ("Shop,Trips,,,Rent / ,Air,Rail,Bus,", "Trips Air|Trips Rail|Trips Bus|Rent"),
        ("Shop,A,,, / ,x,,y, / ,p,q,p,q", "A x p|A x q|A y p|A y q"),
        (",A,A,B,B / ,x,y,x,y / Shop,,,,", "A x|A y|B x|B y"),
    ],
)
def test_a_header_of_several_rows_is_joined(read, notes, header, names):
    data = [["Oak", 1, 2, 3, 4], ["Ash", 5, 6, 7, 8], ["Elm", 1, 3, 5, 7]]
    body = " / ".join(",".join(map(str, row)) for row in data)
    assert read(f"Costs / / {header} / {body}") == [["Shop", *names.split("|")], *data]
    assert "the names join" in notes[0]


def test_a_section_label_across_the_first_row_is_no_header(read):
    rows = read("#,Shop,Sales / North,North,North / 1,Oak,5 / 2,Ash,6 / 3,Elm,7 / 4,Fir,8")
    assert rows[0] == ["#", "Shop", "Sales"]
    assert [row[1] for row in rows[1:]] == ["North", "Oak", "Ash", "Elm", "Fir"]


def test_a_surveys_options_join_their_question(read):
    text = "Id,Fruit?,,Age / ,Fig,Pear,Response / 11,Fig,,young / 12,Fig,Pear,old"
    assert read("Id,Run,A,B / ,,Reply,Text / 1,5,x,y / 2,5,z,w")[0][2:] == ["A Reply", "B Text"]
    assert read(text)[:2] == [
        ["Id", "Fruit? Fig", "Fruit? Pear", "Age Response"],
        [11, "Fig", None, "young"],
    ]


@pytest.mark.parametrize(
    "labels", ["Who,How old are you?,Score / {a},{b},{c}", "name,years,points", ",(y),-"]
)
def test_labels_under_the_header_are_left_out_with_a_notice(read, notes, labels):
    text = f"Q1,Q2,Q3 / {labels} / Ana,20,1 / Rui,30,2 / Eva,40,3"
    assert read(text) == [["Q1", "Q2", "Q3"], ["Ana", 20, 1], ["Rui", 30, 2], ["Eva", 40, 3]]
    assert "under the header" in notes[0]
    assert len(read(text, header=0)) == len(lines(text).splitlines())


@pytest.mark.parametrize(
    "below",
    [
        " / All sales were made by card,",
        "(1) Provisional, / (2) Revised,",
        " / Flags / :,not available",
        " / Remarks / Fine / Good",
        "These figures may differ from those that were published in May,",
    ],
)
def test_footnotes_are_left_out_with_a_notice(read, notes, below):
    assert read(f"{SHOPS} / {below}") == FIRST
    assert "notes from line" in notes[0]


@pytest.mark.parametrize(
    ("body", "total"),
    [
        ("Total,6 / a,1 / b,2 / c,3", 6),
        ("World,600 / a,100 / b,200 / c,300", 600),
        ("a,1 / b,2 / North total,3 / c,4 / d,5 / South total,9", 12),
        ("a,1 / b,3 / / Total,4 / Average,2", 4),
        ("a,1 / b,3 / Mean,2", 4),
        (",6,Grand total / a,1 / b,2 / c,3", 6),
    ],
)
def test_the_advice_on_totals_gives_the_right_sum(read_text, notes, body, total):
    names, *rows = read_text(f"area,n / {body}")
    (advice,) = re.findall(r"with (\S.*) before adding up", notes[0])
    assert eval("frame" + advice, {"frame": pd.DataFrame(rows, columns=names)}).n.sum() == total


@pytest.mark.parametrize(
    "mark", ["..", ".", ":", ": c", "...", "--", "$ -", " $-  ", "- €", "[x]", "(D)", "#DIV/0!"]
)
def test_marks_among_numbers_are_missing_values_and_are_named(read_text, notes, mark):
    rows = read_text(f"k,n,none,word / a,1.5,{mark},x / b,{mark},{mark},{mark} / c,2,,y")
    assert rows[1:] == [["a", 1.5, None, "x"], ["b", None, None, mark.strip()], ["c", 2, None, "y"]]
    assert f'"{mark.strip()}"' in notes[0]


def test_dates_mixed_with_numbers_are_pointed_out(read, notes):
    read("k,paid / a,2025-03-04 / b,2025-03-05 / c,45722 / d,45723")
    assert "'45722' on line 4 is not a date" in notes[0]


def test_words_scattered_under_a_table_are_notes(read):
    assert read(
        "Team,Town,Staff,n / Till,Faro,3,1 / Yard,Beja,4,2 / See / ,,also,this / ,,,too"
    ) == [[*row, last] for row, last in zip(WIDER, ["n", 1, 2], strict=True)]


def test_flags_are_taken_off_figures_but_not_off_house_numbers(read_text, notes):
    assert read_text("k,x,y / a,6.2 p,5 e / b,6.3,7 e / c,1.5*,:")[1:] == [
        ["a", 6.2, 5],
        ["b", 6.3, 7],
        ["c", 1.5, None],
    ]
    assert '"p", "*", "e"' in notes[0]
    assert read_text("k,house / a,12 b / b,14 / c,2")[1] == ["a", "12 b"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('id,n / ="007",="5" / ="012",="6"', [["id", "n"], ["007", 5], ["012", 6]]),
        ("Version,n / 1.10,1.50 / 1.1,1.5", [["Version", "n"], ["1.10", 1.5], ["1.1", 1.5]]),
        ("n,m / 'a',1 / 'b',2", [["n", "m"], ["a", 1], ["b", 2]]),
        (r'n,m / "a \"b\", c",1 / "d\\",2', [["n", "m"], ['a "b", c', 1], ["d\\", 2]]),
        (r'n,m / "C:\",1 / "D:\",2', [["n", "m"], ["C:\\", 1], ["D:\\", 2]]),
        ("x\ty / A\t1\t2 / B\t3\t4", [["column_1", "x", "y"], ["A", 1, 2], ["B", 3, 4]]),
        (
            '"a","b","c" / "x;y;z","1" / "u;v;w","2"',
            [["a", "b", "c"], ["x;y;z", 1, None], ["u;v;w", 2, None]],
        ),
    ],
)
def test_each_programs_way_of_writing_is_read(read_text, text, expected):
    assert read_text(text) == expected


def test_decimal_commas_with_no_quotes_are_not_taken_for_row_names(read_text):
    with pytest.raises(TableError, match="3 fields on line 2"):
        read_text("name,price / a,1,5 / b,2,5")


def test_merged_labels_fill_their_rows_and_a_merged_amount_counts_once():
    rows = [
        ["Area", "Shop", "Money", None],
        [None, None, "Budget", "Sales"],
        ["North", "Oak", 100.0, 1.0],
        [None, "Ash", None, 2.0],
        ["South", "Elm", 50.0, 3.0],
    ]
    merged = [((0, 0), (1, 0)), ((0, 2), (0, 3)), ((2, 0), (3, 0)), ((2, 2), (3, 2))]
    reading = Reading(Path("t.xlsx"))
    assert rows_of(read_cells(Cells(rows, merged), reading)) == [
        ["Area", "Shop", "Money Budget", "Money Sales"],
        ["North", "Oak", 100, 1],
        ["North", "Ash", None, 2],
        ["South", "Elm", 50, 3],
    ]
    assert 'downwards ("Area")' in reading.summary() and 'only ("Money Budget"' in reading.summary()


def test_labels_that_are_written_once_for_a_group_are_pointed_out(read, notes):
    read("Area,Shop,n / North,Oak,1 / ,Ash,2 / South,Elm,3 / ,Fir,9")
    assert '"Area"' in notes[0] and ".ffill()" in notes[0]


def test_options_settle_the_layout(read):
    text = "junk,1,2,3 / / Shop,Sales / name,euros / Oak,1 / Ash,2"
    assert read(text, skiprows=[0, 3]) == FIRST
    assert read(text, skiprows=range(4), header=None)[1:] == FIRST[1:]
    assert read(text, skiprows=2, header=[0, 1]) == [["Shop name", "Sales euros"], *FIRST[1:]]
    assert read(text, header=2, nrows=1) == [["name", "euros"], FIRST[1]]
    two = f"{SHOPS} / / Team,Staff / Till,3 / Yard,4"
    assert read(two, header=0) == read(two, skipfooter=3) == FIRST
    assert read(two, header=3) == read(two, skiprows=4) == STAFF
    assert read(two, table=0, skipfooter=1) == FIRST[:2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skiprows": 9}, "no rows left"),
        ({"skiprows": -1}, "Count from 0"),
        ({"skiprows": "2"}, "Count from 0"),
        ({"header": [0, 7]}, "no row 7"),
        ({"header": 1.5}, "Count from 0"),
        ({"table": "Sales"}, "table=1"),
    ],
)
def test_a_wrong_option_is_refused(read_text, options, message):
    with pytest.raises(TableError, match=message):
        read_text(SHOPS, **options)


def test_options_for_sheets_are_not_ignored_in_other_files(tmp_path):
    pd.DataFrame({"n": [1, 2]}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(TableError, match="skiprows="):
        bancada_tables.read_table(tmp_path / "t.parquet", skiprows=1)


def test_nrows_reaches_a_table_far_down(read):
    assert read(" / " * 1000 + SHOPS, nrows=1) == FIRST[:2]


def test_a_fault_below_the_rows_that_are_wanted_does_no_harm(read_text):
    assert read_text(f'{SHOPS} / Elm,"3 / Fir,4', nrows=2) == FIRST
    with pytest.raises(TableError, match="quote on line 4"):
        read_text(f'{SHOPS} / Elm,"3 / Fir,4', nrows=3)


def test_the_layout_is_described_only_where_it_is_in_doubt(tmp_path):
    def kind(text):
        (tmp_path / "t.csv").write_text(lines(text))
        summary = describe_file(str(tmp_path / "t.csv"))
        return summary.get("layout", summary["kind"])

    assert kind(f"Title / {SHOPS}") == "table of 2 rows"
    tickets = " / ".join(f"{number},{number}00" for number in range(1, 21))
    assert kind(f"Seat,Ticket / {tickets} / 21,PC 17 / {tickets}") == "table of 41 rows"
    assert "21: 2 text" in kind(f"Seat,Ticket / {tickets} / Row,Fare / {tickets}")
    assert kind(f"{SHOPS} / / Team,Day / Till,2025-03-04").endswith(
        "it has 2 tables (table=0 is rows 0-2, table=1 is rows 4-5); its rows from 0 are "
        "0: 2 text; 1-2: text, number; 4: 2 text; 5: text, date"
    )
    assert re.search("cannot be read.* 3: text, 2 number", kind(f"{SHOPS} / Elm,3,4"))


def random_table(dice, prefix):
    makers = [
        lambda: dice.choice(["Faro", "Beja", "All Saints", "Room 7", "NA"]),
        lambda: str(dice.randint(0, 5000)),
        lambda: f"{dice.uniform(-9, 9):.2f}",
        lambda: f"2025-03-{dice.randint(10, 28)}",
    ]
    columns = [makers[0], makers[2], *dice.choices(makers, k=dice.randint(0, 4))]
    rows = [[make() for make in columns] for _ in range(dice.randint(3, 30))]
    for row in rows:
        row[2:] = [cell * (dice.random() > 0.3) for cell in row[2:]]
    names = [prefix + letter for letter in "abcdef"[: len(columns)]]
    return names, len(rows), " / ".join(map(",".join, [names, *rows]))


@pytest.mark.parametrize("seed", range(30))
def test_clean_tables_are_read_in_silence_and_found_when_stacked(read_text, notes, seed):
    dice = random.Random(seed)
    tables = [random_table(dice, prefix) for prefix in "xyz"]
    stack = " / / ".join(dice.choice(["", "A title / "]) + text for *_, text in tables)
    for number, (names, count, text) in enumerate(tables):
        alone = read_text(text)
        assert (alone[0], len(alone) - 1, notes) == (names, count, [])
        assert read_text(stack, table=number) == alone


@pytest.mark.parametrize("seed", range(20))
def test_any_grid_is_read_or_refused_and_a_large_one_in_the_same_way(
    read_text, notes, monkeypatch, seed
):
    dice = random.Random(seed)
    cells = ["", "", "", "a", "b c", "1", "2.5", "2024", "Total", "..", "# x", "k:", '"p\n\nq"']

    def outcome(text, options):
        try:
            return read_text(text, sep=",", **options), list(notes)
        except TableError as error:
            return str(error)

    monkeypatch.setattr(delimited, "_HEAD_ROWS", 2)
    for _ in range(5):
        width = dice.randint(1, 6)
        rows = [dice.choices(cells, k=width * (dice.random() > 0.2)) for _ in range(12)]
        text = "\n".join(map(",".join, rows))
        options = dice.choice([{}, {}, {"header": [0, 1]}, {"table": 1}, {"skipfooter": 2}])
        monkeypatch.setattr(delimited, "_LARGE", 4)
        careful = outcome(text, options)
        monkeypatch.setattr(delimited, "_LARGE", 0)
        assert outcome(text, options) == careful
