import json
import subprocess

import pytest

from client import Kernel
from loopback import writes
from sites import CompanyProxy, Site, certificate

CLIENTS = {
    "requests": "%%python\nimport requests\n"
    "r = requests.get('{url}/page'); r.raise_for_status(); print(r.text)",
    "urllib": "%%python\nimport urllib.request\n"
    "print(urllib.request.urlopen('{url}/page').read().decode())",
    "curl": "!curl -fsS {url}/page",
    "git": "!git clone -q {url}/repo.git /tmp/clone && cat /tmp/clone/file",
    "fetch": "%%node\nconsole.log(await (await fetch('{url}/page')).text())",
}


@pytest.fixture(scope="module")
def web(tmp_path_factory, provider):
    """A kernel, and the same pages over HTTP and HTTPS."""
    folder = tmp_path_factory.mktemp("web")
    script = """git init -q work && cd work && echo -n hello > file && git add file &&
        git -c user.name=t -c user.email=t@t commit -qm m && git clone -q --bare . ../repo.git &&
        git -C ../repo.git update-server-info"""
    subprocess.run(script, shell=True, cwd=folder, check=True)
    files = (path for path in (folder / "repo.git").rglob("*") if path.is_file())
    pages = {f"/{path.relative_to(folder)}": path.read_bytes() for path in files} | {
        "/page": b"hello"
    }
    public, context = certificate(folder)
    kernel = Kernel(
        tmp_path_factory.mktemp("notebook"), SSL_CERT_FILE=str(public), **provider.environment
    )
    with Site() as plain, Site(context) as secure:
        plain.pages = secure.pages = pages
        yield kernel, {"http": plain, "https": secure}
    kernel.stop()


@pytest.fixture
def site(web):
    web[0].run("%allow --remove")
    for each in web[1].values():
        each.requests.clear()
    return web[1]["http"]


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_is_told_which_grant_it_lacks_and_then_gets_through(web, site, client, scheme):
    kernel, site = web[0], web[1][scheme]
    cell = CLIENTS[client].format(url=site.url)
    blocked = kernel.run(cell)
    assert blocked.status == "error" and site.requests == []
    assert f"%allow {site.host}" in blocked.plain("notice")
    allowed = kernel.run(f"%allow {site.host}\n{cell}")
    assert allowed.stdout.strip() == "hello" and allowed.stream("stderr") == ""
    [traffic] = allowed.receipt["hosts"]
    assert traffic["host"] == site.host and traffic["sent"] > 0 and traffic["received"] > 5
    assert f"reached {site.host}" in allowed.plain("receipt")


def test_a_name_for_a_private_address_needs_that_address_granted(web, site):
    name = f"localhost:{site.server_port}"
    result = web[0].run(f"%allow {name}\n!curl -fsS http://{name}/page")
    assert f"%allow {site.host}" in result.plain("notice") and site.requests == []
    assert web[0].run(f"%allow {site.host}\n!curl -fsS http://{name}/page").stdout == "hello"
    assert site.requests[0][1]["Host"] == name


def test_large_and_parallel_transfers_arrive_whole(web, site):
    site.pages["/echo"] = lambda handler: handler.rfile.read(int(handler.headers["Content-Length"]))
    code = f"""
import os, requests, concurrent.futures
def echoes(size):
    data = os.urandom(size)
    return requests.post('{site.url}/echo', data=data).content == data
print(all(concurrent.futures.ThreadPoolExecutor(4).map(echoes, [20_000_000] + [1000] * 40)))"""
    assert web[0].run(f"%allow {site.host}\n%%python\n{code}").stdout == "True\n"


def test_a_server_that_the_cell_runs_needs_no_grant(web, site):
    script = """cd /tmp; echo own > page; python -m http.server 8765 2>/dev/null >&2 &
until curl -s --noproxy '*' 127.0.0.1:8765 >/dev/null; do sleep .1; done
curl -fsS localhost:8765/page
node -e 'fetch("http://127.0.0.1:8765/page").then(r => r.text()).then(console.log)'"""
    assert web[0].run(f"%%bash\n{script}").stdout.split() == ["own", "own"]


def test_neither_generated_code_nor_an_output_nor_the_lock_can_grant(web, site, provider):
    kernel, fetch = web[0], f"curl -fsS {site.url}/page"
    provider.will(writes(f"echo '%allow {site.host}'\n%allow {site.host}\n{fetch}", "bash"))
    assert kernel.run("Get the page").status == "error"
    assert len(provider.requests) == 1  # new code could not help
    kernel.run(f"%pin\n%%bash\n%allow {site.host}\n{fetch}")
    assert kernel.run("Get the page").status == "error" and site.requests == []
    assert kernel.run(f"%allow {site.host}\nGet the page").stdout == "hello"


def test_the_config_grants_and_the_users_proxy_is_used(start, home, site):
    (home / "config.toml").write_text('allow = ["*.example.test"]')
    with CompanyProxy() as proxy:
        proxy.site = site
        kernel = start(http_proxy=proxy.url)
        assert kernel.run("!curl -fsS http://api.example.test/page").stdout == "hello"
        assert kernel.run("!curl -fsS http://example.test/page").status == "error"
        assert proxy.requests == ["api.example.test:80"]


def test_three_pages_of_an_api_are_fetched_with_a_token_and_charted(start, home, provider):
    with Site(authorization="Bearer tok-0123456789") as api:
        api.pages = {f"/orders?page={page}": {"total": page * 10} for page in (1, 2, 3)}
        kernel = start()
        kernel.answering("%secret set SHOP_TOKEN", "tok-0123456789")
        code = f"""import os, requests
headers = {{"Authorization": "Bearer " + os.environ["SHOP_TOKEN"]}}
pages = [requests.get("{api.url}/orders", {{"page": n}}, headers=headers) for n in (1, 2, 3)]
totals = [page.json()["total"] for page in pages]
print(totals)
plt.bar([1, 2, 3], totals)"""
        provider.will(writes(code))
        result = kernel.run(
            f"%allow {api.host}\n%secret grant SHOP_TOKEN\n"
            f"Fetch these three pages of {api.url}/orders with my token and chart the totals"
        )
    assert result.stdout == "[10, 20, 30]\n" and "image/png" in result.displays()[-1]
    assert f"Hosts that can be reached: {api.host}" in provider.sent
    assert "tok-0123456789" not in json.dumps(provider.requests) + result.everything
