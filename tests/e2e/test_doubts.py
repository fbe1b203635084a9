"""Results that came with no error, and may be wrong."""

import pytest

from client import Kernel
from loopback import looks, refuses, says, writes

FILES = {
    "orders.csv": "status,shop,year,amount\nOK,a,2025,157000\nOK,b,2025,914\nRFD,c,2026,16334\n",
    "shops.csv": "shop,town\na,Lima\nb,Oslo\nc,Rome\nd,Kiev\n",
}
LOAD = "df, shops = read_table('orders.csv'), read_table('shops.csv')\n"
QUESTION = "Revenue in orders.csv and shops.csv, excluding refunds"
WRONG = LOAD + "print(df[df.status != 'refund'].amount.sum())"
ABSENT = 'looked for "refund" in the column "status"'
DOUBTED = {
    "df[df.status.isin(['refund', 'refunded'])].amount.sum()": ABSENT,
    "df[df.status.isin(['OK', 'rfd'])].amount.sum()": '"rfd"',
    "df[~df.status.str.contains('refund', case=False)].amount.sum()": ABSENT,
    "df.query('status != \"refund\"').amount.sum()": ABSENT,
    "df[df.status.str.lower().ne('refund')].amount.sum()": ABSENT,
    "df[~df.status.str.lower().str.contains(pat='RFD')].amount.sum()": '"RFD"',
    "(df.year == 2024).sum()": '"2024"',
    "(df.year == '2025').sum()": '"2025"',
    "sum(row['amount'] for row in df.to_dict('records') if row['status'] != 'refund')": ABSENT,
    "import duckdb\nduckdb.sql(\"SELECT sum(amount) FROM df WHERE status <> 'refund'\")": ABSENT,
    "df[df.status.apply(lambda s: 'refund' not in s.lower())].amount.sum()": '"refund" in the data',
    "df.amount.sum() - df.groupby('status').amount.sum().get('Refunded', 0)": '"Refunded"',
    "import duckdb\nduckdb.sql(\"FROM df WHERE status NOT ILIKE '%refund%'\")": '"refund"',
    "df[df.amount < 0]": "is empty",
    "df['all'] = df.groupby('year').amount.sum()\nplt.plot(df['all'])\nplt.show()": "is empty",
    "print(list(df.shop[df.amount < 0]))": "on line 2 is empty",
    "mean = df.amount[df.amount < 0].mean()\nprint(f'{mean:.1f}')": "only missing values",
    "df.assign(kg=['9 kg', '31 kg', '4 kg']).kg.idxmax()": '"kg" is text',
    "df.assign(fee=['$1,200', '$800', '$90']).sort_values(by=['fee'])": '"fee" is text',
    "df.assign(kg=['9 kg', '31 kg', '4 kg']).groupby('year').kg.max()": "letter by letter",
    "(pd.Series(['9 kg', '31 kg']) > '10').sum()": "A column is text",
    "pd.Series(['9 kg', '31 kg']).between('10', '99').sum()": "letter by letter",
    "(df.assign(place=['1st', '2nd', '1st']).place == 1).sum()": "equals the number on line 2",
    "pd.Series(['1965', '1967*']).isin([1965, 1967]).sum()": "equals the number",
    "df.assign(kg=['9', '31', '4']).kg.sum()": "joined on line 2, not added",
    "df.assign(kg=['9', '31', '4']).groupby('year').agg({'kg': 'sum'})": "not added",
    "len(df.merge(pd.concat([shops, shops]), on='shop'))": "3 became 6",
    "len(df.merge(shops.drop(0), on='shop'))": "no match for 1 of 3 rows",
    "len(df.join(shops.set_index('town'), on='shop', rsuffix='_'))": "no match for 3 of 3 rows",
}
SOUND = [
    "[name for name in df if 'shop' in name or name.startswith('price')], {}.get('colour')",
    "df[df.status != 'RFD'].amount.sum()",
    "pd.Series(['2025-10-01', '2025-09-30']).sort_values(), pd.Series(['A9', 'A10']).max()",
    "pd.Series(['9', '10']).sort_values(key=pd.to_numeric), df.sort_values('shop').amount.max()",
    "(pd.Series(['2025-10-01', '2025-09-30']) >= '2025-10').sum(), df.shop.sum()",
    "pd.Series(['1', '2']).isin([1, '1']).sum(), (pd.Series(['1st', '2nd']) != 0).sum()",
    "df.assign(kg=['9', '31', '4']).groupby('year').sum().amount",
    "plt.plot([], [], label='none')\nplt.plot([1, None, 3])",
    "plt.plot([], [], label='none')\nplt.bar(df.shop, df.amount)",
    "df[df.shop != 'Total'].amount.sum(), (df.amount == 0).sum()",
    "df[df.status.isin(['RFD', 'refund', 'cancelled'])].amount.sum()",
    "(df[df.shop == 'a'].status == 'RFD').sum(), [(df.shop == shop).sum() for shop in shops.shop]",
    "len(df.merge(shops)), len(shops.merge(pd.concat([df, df]))), len(df.merge(shops.head(1)))",
    "len(df.merge(df, on='year', validate='m:m')), len(shops.merge(df, how='left'))",
    "[row['amount'] for row in df.to_dict('records') if row['status'] == 'RFD']",
]


@pytest.fixture
def orders(empty):
    for name, content in FILES.items():
        (empty.folder / name).write_text(content)
    return empty


@pytest.fixture(scope="module")
def one_attempt(tmp_path_factory, provider):
    kernel = Kernel(tmp_path_factory.mktemp("doubts"), **provider.environment, BANCADA_ATTEMPTS="1")
    for name, content in FILES.items():
        (kernel.folder / name).write_text(content)

    def run(code, language="python"):
        provider.will(writes(code, language))
        result = kernel.run(f"{QUESTION} ({hash(code)})")
        assert result.status == "ok", result.error
        return " ".join(result.receipt["doubts"])

    yield run
    kernel.stop()


@pytest.mark.parametrize("code", DOUBTED)
def test_a_doubtful_result_is_noticed(one_attempt, code):
    assert DOUBTED[code] in one_attempt(LOAD + code)


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_raises_no_doubt(one_attempt, code):
    assert one_attempt(LOAD + code) == ""


def test_javascript_is_doubted_too(one_attempt):
    code = "const rows = [{status: require('fs').readFileSync('orders.csv', 'utf8')}];\n"
    assert ABSENT in one_attempt(code + "rows.filter((r) => r.status !== 'refund')", "javascript")


def test_a_doubt_goes_back_once_with_no_value_and_the_model_mends_it(orders, provider):
    right = writes(WRONG.replace("refund", "RFD"))
    provider.will(writes(WRONG), looks(LOAD + "print(set(df.status))"), right)
    result, _ = orders.answering(QUESTION, "y")
    told = provider.requests[1]["messages"][-1]["content"]
    assert ABSENT in told and "174248" not in provider.sent and "RFD" not in told
    assert result.stdout.endswith("157914\n") and result.receipt["doubts"] == []


@pytest.mark.parametrize("level", ["samples", "results"])
def test_a_model_that_sees_results_is_told_the_values_that_a_filter_missed(orders, provider, level):
    provider.will(writes(LOAD + "len(df[df.status == 'rfd'])"), writes("print(1)"))
    orders.run(f"%privacy {level}\n{QUESTION}")
    orders.run("%privacy schema")
    told = provider.requests[1]["messages"][-1]["content"]
    values = '\nIt has values like "RFD", "OK".' if level == "results" else ""
    assert f'"status", and no row has it.{values}\nWrite' in told


@pytest.mark.parametrize("level", ["schema", "results"])
def test_a_repair_is_told_of_the_filter_that_left_no_row(orders, provider, level):
    first_refund = LOAD + "print(df[df.status == 'rfd'].shop.iloc[0])"
    provider.will(writes(first_refund), writes(first_refund.replace("rfd", "RFD")))
    result = orders.run(f"%privacy {level}\n{QUESTION}")
    orders.run("%privacy schema")
    told = provider.requests[1]["messages"][-1]["content"]
    assert "IndexError" in told and 'looked for "rfd" in the column "status"' in told
    assert ("RFD" in told) == (level == "results")
    assert result.stdout.endswith("c\n") and result.receipt["doubts"] == []


def test_a_repair_hears_nothing_of_a_filter_that_was_never_reached(orders, provider):
    later = "df['status'] = df['status'].str.lower()\nprint(len(df[df['status'] == 'rfd']))"
    provider.will(writes(LOAD + "1 / 0\n" + later), writes(LOAD + later))
    assert orders.run(QUESTION).stdout.endswith("1\n")
    assert "looked for" not in provider.sent


def test_numbers_that_were_ordered_as_text_are_mended_with_to_number(orders, provider):
    load = "df = pd.DataFrame({'kg': ['9 kg', '31 kg']})\n"
    provider.will(writes(load + "df.kg.max()"), writes(load + "print(to_number(df.kg).max())"))
    result = orders.run(QUESTION)
    assert 'df["kg"] = to_number(df["kg"])' in provider.requests[1]["messages"][-1]["content"]
    assert result.stdout == "31.0\n" and '"9 kg" is read as 9' in result.plain("notice")


def test_a_number_that_was_sought_in_text_gives_one_doubt_and_its_cure(orders, provider):
    load = "df = pd.DataFrame({'place': ['2nd', '3rd', '2nd']})\n"
    mended = writes(load + "print((to_number(df.place) == 2).sum())")
    provider.will(writes(load + "print((df.place == 2).sum())"), mended)
    assert orders.run(QUESTION).stdout.endswith("2\n")
    told = provider.requests[1]["messages"][-1]["content"]
    assert 'df["place"] = to_number(df["place"])' in told and "no row has it" not in told


@pytest.mark.parametrize(
    ("failing", "privacy", "is_told"),
    [
        ('df["kg"] > 10', "samples", True),
        ("float(df.kg[0])", "samples", True),
        ('df["kg"] > 10', "schema", False),
        ('df[df["kg"] == 9].iloc[0]', "samples", True),
        ('df["kg"][7]', "samples", False),
        ('df["crate"] > 10', "samples", False),
    ],
)
def test_a_repair_names_the_numbers_that_were_text(orders, provider, failing, privacy, is_told):
    (orders.folder / "crates.csv").write_text("crate,kg\nfigs,9 kg\nlimes,31 kg\nyams,12 kg\n")
    orders.run(f"%privacy {privacy}")
    load = 'df = read_table("crates.csv")\n'
    provider.will(writes(load + failing), writes(load + "print((to_number(df.kg) > 10).sum())"))
    assert orders.run("How many in crates.csv are over 10 kg?").stdout == "2\n"
    repair = provider.requests[1]["messages"][-1]["content"]
    assert ('df["kg"] = to_number(df["kg"])' in repair) == is_told


@pytest.mark.parametrize(
    "later",
    [
        [writes(WRONG)],
        [writes(LOAD + "print('Revenue:', f'{df.amount.sum():,}')")],
        [writes("1 / 0"), writes("1 / 0")],
        [refuses(400, "no")],
    ],
    ids=["the same code", "code without the filter", "code that fails", "no reply"],
)
def test_a_doubt_that_stays_is_a_notice_in_replays_too(orders, provider, later):
    provider.will(writes(WRONG), *later)
    for result in (orders.run(QUESTION), orders.run(QUESTION)):
        assert result.stdout.replace(",", "").endswith("174248\n")
        assert ABSENT in result.plain("notice")
    assert result.receipt["replayed"] and len(provider.requests) == 1 + len(later)


def test_the_model_may_ask_the_user_instead(orders, provider):
    provider.will(writes(WRONG), says("Which status marks a refund?"))
    result = orders.run(QUESTION)
    cleared = max(
        at for at, each in enumerate(result.messages) if each["msg_type"] == "clear_output"
    )
    result.messages = result.messages[cleared:]
    assert result.said == "Which status marks a refund?"


def test_a_joins_counts_reach_the_user_and_not_the_model(orders, provider):
    code = writes(LOAD + "len(df.merge(pd.concat([shops] * 7), on='shop'))")
    provider.will(code, code)
    assert "3 became 21" in orders.run(QUESTION).plain("notice")
    assert "multiplied rows" in provider.last and "21" not in provider.last


def test_the_users_own_code_is_not_doubted(orders):
    assert orders.python(WRONG).displays("notice") == []
