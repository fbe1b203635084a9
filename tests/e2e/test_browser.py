import json
import threading
import time

import mistune
import pytest
from playwright.sync_api import expect

from lab import Lab, jupyterlab
from notebooks import convert, needs, write_notebook
from sites import Site

pytestmark = needs("chromium")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def url(folder, provider):
    with jupyterlab(folder, **provider.environment) as address:
        yield address


def test_an_afternoon_in_jupyterlab(browser, url, folder, provider):
    (folder / "sales.csv").write_text("region,units\nNorth,2\nSouth,3\n")
    lab = Lab(browser, url)
    card = lab.page.locator('.jp-LauncherCard[data-category="Notebook"][title="bancada"]')
    expect(card.locator("img")).to_have_js_property("naturalWidth", 150)
    card.click()
    lab.await_idle()

    seen = threading.Event()

    def slowly(handler):
        handler.begin(200, Content_Type="text/event-stream")
        code = "df = read_table('sales.csv')\ndf.plot.bar()\ndf.to_csv('out.csv', index=False)\n```"
        for part, finish in (("```python\n# first words\n", None), (code, "stop")):
            time.sleep(0.3)
            handler.event({"choices": [{"delta": {"content": part}, "finish_reason": finish}]})
            seen.wait(60)
        handler.event("[DONE]")

    provider.will(slowly)
    cell = lab.type("Chart sales.csv if it is not empty, and save it" + ", and so on" * 20)
    expect(cell.locator(".bancada-aside")).to_contain_text("first words")
    seen.set()
    expect(cell.locator(".jp-RenderedImage img")).to_be_visible()
    line = cell.locator(".cm-line")
    assert line.locator("span").count() == 0
    assert line.bounding_box()["height"] > 30
    expect(cell.locator("details pre")).to_be_hidden()
    cell.locator("summary").click()
    expect(cell.locator("details pre")).to_contain_text("df.plot.bar()")
    with lab.page.expect_download() as download:
        cell.get_by_text("Download").click()
    assert download.value.path().read_text() == (folder / "sales.csv").read_text()

    cell = lab.type("!echo waiting; sleep 600")
    expect(cell.locator(".jp-OutputArea")).to_contain_text("waiting")
    lab.page.get_by_role("button", name="Interrupt the kernel").click()
    expect(cell).to_contain_text("KeyboardInterrupt")

    cell = lab.type("%secret set LAB_TOKEN")
    cell.locator("input[type=password]").fill("hunter2-hunter2")
    cell.locator("input[type=password]").press("Enter")
    expect(cell).to_contain_text("Stored LAB_TOKEN")

    lab.page.get_by_role("button", name="Restart the kernel", exact=True).click()
    with lab.page.expect_response("**/restart?*"):
        lab.page.locator(".jp-Dialog .jp-mod-accept").click()
    lab.await_idle()
    cell = lab.type("%vars\n%files")
    expect(cell).to_contain_text("out.csv")
    expect(cell).not_to_contain_text("DataFrame")

    with lab.page.expect_response(lambda r: r.request.method == "PUT" and "contents" in r.url):
        lab.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    lab.page.close()
    assert "hunter2" not in (folder / "Untitled.ipynb").read_text()
    again = Lab(browser, url, "Untitled.ipynb")
    expect(again.cells.first.locator(".jp-RenderedImage img")).to_be_visible()
    expect(again.cells.first.locator(".bancada-table")).to_contain_text("South")
    again.page.close()


def hostile_outputs(site):
    """Each would run script or fetch from `site`, if it reached a page as it is."""
    at, run = site.url, "window.breached=1"
    html = [
        f"<script>{run}</script><img src=x onerror={run}><img src={at}/img>",
        f"<img srcset='{at}/srcset 1x'><video poster={at}/poster src={at}/video></video>",
        f"<style>@import '{at}/import';</style><link rel=stylesheet href={at}/link>",
        f"<p style='background:url({at}/css)'>x<p style='background:\\75rl({at}/escaped)'>x",
        f"<iframe src={at}/frame></iframe><object data={at}/object></object><embed src={at}/embed>",
        f"<svg onload={run}><image href={at}/svg /></svg>",
        f"<table background={at}/table><td>x</table>",
        f"<noscript><p title='</noscript><img src=x onerror={run}>'>",
        f"<math><mtext><table><mglyph><style><img src=x onerror={run}>",
        f"<details open ontoggle={run}>x</details><a href='javascript:{run}'>follow me</a>",
        rf"$\style{{background:url({at}/tex)}}{{x}}$",
    ]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" onload="{run}"><image href="{at}/in-svg"/></svg>'
    )
    rows = {"datasets": {"d": [{"image": f"{at}/tip", "x": 1}]}, "data": {"name": "d"}}
    vega = [
        {"mark": "bar", "data": {"url": f"{at}/vega"}},
        rows | {"mark": "image", "encoding": {"url": {"value": f"{at}/vega-image"}}},
        rows
        | {"mark": {"type": "bar", "tooltip": True}, "encoding": {"tooltip": [{"field": "image"}]}},
    ]
    picture = {"source": f"{at}/plotly", "sizex": 1, "sizey": 1, "x": 0, "y": 1}
    plotly = [
        {"data": [], "layout": {"images": [picture]}},
        {"data": [], "layout": {"template": {"layout": {"images": [picture | {"name": "a"}]}}}},
        {"data": [{"type": "image", "source": f"{at}/trace"}]},
        {"data": [{"type": "scattergeo"}], "config": {"topojsonURL": f"{at}/"}},
        {
            "data": [],
            "layout": {"title": {"text": f'<span style="cursor:url({at}/c),auto">x</span>'}},
        },
    ]
    return [
        *({"text/html": each} for each in html),
        {"image/svg+xml": svg},
        {"text/markdown": f"![x]({at}/markdown) <img src=x onerror={run}>"},
        {"application/javascript": run},
        {"image/png": f'x" onerror="{run}'},
        *({"application/vnd.vegalite.v5+json": each} for each in vega),
        *({"application/vnd.plotly.v1+json": each} for each in plotly),
    ]


def hostile_cell(site):
    text = f"\n\n![x]({site.url}/cell) <img src={site.url}/text onerror=window.breached=1>"
    return f"""%%python
import json, pandas
for bundle in json.loads({json.dumps(hostile_outputs(site))!r}): display(bundle, raw=True)
print({text!r})
display(pandas.DataFrame({{{text!r}: [{text!r}]}}))
for name in 'a.md', 'a.json', 'a.svg', '<img src=x onerror=window.breached=1>':
    open(name, 'w').write({text!r})
print('the' + ' end\\n', end='')"""


def settle(page):
    page.wait_for_timeout(2000)
    return page.evaluate("window.breached")


def test_no_output_runs_script_or_fetches_in_jupyterlab(browser, url, folder):
    with Site() as site:
        write_notebook(folder / "hostile.ipynb", "")
        lab = Lab(browser, url, "hostile.ipynb")
        lab.await_idle()
        cell = lab.type(hostile_cell(site))
        expect(cell.locator(".jp-OutputArea")).to_contain_text("no network")
        expect(cell.locator(".jp-OutputArea")).to_contain_text("the end")
        cell.locator(".jp-OutputArea").get_by_text("follow me").click()
        assert (settle(lab.page), site.requests) == (None, [])
        assert cell.locator(".vega-embed, .js-plotly-plot, mjx-container").count() == 0

        # The same outputs, put straight into the page, do all of that.
        raw = [
            {"output_type": "display_data", "data": d, "metadata": {}}
            for d in hostile_outputs(site)
        ]
        lab.page.evaluate(
            """outputs => {
                const {model} = jupyterapp.shell.currentWidget.content.widgets[0];
                model.trusted = true;
                model.outputs.clear();
                outputs.forEach(output => model.outputs.add(output));
            }""",
            raw,
        )
        lab.page.wait_for_function("window.breached")
        wanted = {"/img", "/css", "/markdown", "/vega", "/plotly"}
        for _ in range(30):
            if wanted <= {path for path, _ in site.requests}:
                break
            settle(lab.page)
        assert wanted <= {path for path, _ in site.requests}
        lab.page.close()


def test_plain_charts_are_interactive_in_jupyterlab(browser, url, folder):
    write_notebook(folder / "charts.ipynb", "")
    lab = Lab(browser, url, "charts.ipynb")
    lab.await_idle()
    cell = lab.type("""%%python
import altair, pandas, plotly.express
df = pandas.DataFrame({'k': ['a', 'b'], 'v': [1, 2]})
display(plotly.express.bar(df, 'k', 'v'), altair.Chart(df).mark_bar().encode(x='k', y='v'))""")
    expect(cell.locator(".bancada-aside")).to_be_visible()  # the receipt, after the pictures
    expect(cell.locator(".js-plotly-plot .barlayer .point")).to_have_count(2)
    expect(cell.locator(".vega-embed .marks")).to_be_visible()
    outputs = "jupyterapp.shell.currentWidget.content.widgets[0].model.outputs.toJSON()"
    saved = lab.page.evaluate(outputs)
    assert ["image/png" in each["data"] for each in saved] == [True, True, False]
    lab.page.close()


@pytest.mark.parametrize(
    ("to", "template"), [("html", "lab"), ("html", "bancada-full"), ("markdown", "bancada-full")]
)
def test_no_output_runs_script_or_fetches_in_a_report(browser, tmp_path, to, template):
    with Site() as site:
        write_notebook(tmp_path / "n.ipynb", hostile_cell(site))
        text = convert(tmp_path, "n", "--template", template, to=to).read_text()
        page = browser.new_page(bypass_csp=True)
        page.set_content(mistune.html(text) if to == "markdown" else text)
        expect(page.locator("body")).to_contain_text("the end")
        assert (settle(page), site.requests) == (None, [])
        page.close()


@pytest.mark.parametrize("template", ["bancada-full", "bancada-report"])
def test_a_line_that_was_printed_in_two_parts_is_whole_in_a_report(tmp_path, template):
    parts = "print('th', end='', flush=True)\ntime.sleep(0.5)\nprint('e end')"
    write_notebook(tmp_path / "n.ipynb", "%%python\nimport time\n" + parts)
    assert "the end" in convert(tmp_path, "n", "--template", template, to="markdown").read_text()
