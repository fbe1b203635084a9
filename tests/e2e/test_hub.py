import json
from pathlib import Path

import pytest
import requests

from client import bancada, wait_until
from loopback import writes
from remote import CellError, Sandbox
from servers import free_port, serving

HUB = Path(__file__).parent.parent.parent / "deploy/hub"


class Hub:
    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self.admin = {"Authorization": "token " + (folder / "token").read_text().strip()}
        self.tokens = {user: self.sign_in(user) for user in ("ana", "bo")}

    def sign_in(self, user):
        address = f"{self.url}/hub/api/users/{user}"
        requests.post(f"{address}/server", headers=self.admin).raise_for_status()
        wait_until(lambda: requests.get(address, headers=self.admin).json()["server"], 120)
        return requests.post(f"{address}/tokens", headers=self.admin).json()["token"]

    def kernel(self, user):
        return Sandbox(f"{self.url}/user/{user}", self.tokens[user])

    def post(self, user, path, token_of=None, **body):
        headers = {"Authorization": f"token {self.tokens[token_of or user]}"}
        return requests.post(f"{self.url}/user/{user}/api/{path}", json=body, headers=headers)


@pytest.fixture(scope="module")
def hub(tmp_path_factory, provider, small_model):
    folder, port = tmp_path_factory.mktemp("hub"), free_port()
    settings = {"HUB_PORT": str(port), "HUB_MODEL": "local/smollm2-360m"}
    with serving([HUB / "start", folder], folder, port, "is now running", **settings) as url:
        (folder / "openai.key").write_text("sk-the-teams-own-key")
        policy = folder / "prefix/etc/bancada/policy.toml"
        text = policy.read_text().replace("# OPENAI_API_KEY", "OPENAI_API_KEY")
        policy.write_text(
            text.replace("[environment]", f'[environment]\nOPENAI_BASE_URL = "{provider.url}"')
        )
        yield Hub(url, folder)


def text(outputs):
    return json.dumps(outputs)


def test_neither_user_sees_anything_of_the_others(hub, provider):
    bancada(
        hub.folder,
        "secret",
        "set",
        "ANAS",
        stdin="only-for-ana",
        BANCADA_HOME=str(hub.folder / "users/ana/bancada"),
    )
    provider.will(writes("mine = 1\nopen('anas.txt', 'w').write('x')"))
    with hub.kernel("ana") as ana, hub.kernel("bo") as bo:
        ana.run("%%ask --model openai/test\nMake something")
        bo.run("!touch bos.txt")
        for cell, sign in [
            ("!ls", "anas.txt"),
            ("%vars", "mine"),
            ("%secret", "ANAS"),
            ("%budget", "openai/test"),
        ]:
            assert (sign in text(ana.run(cell)), sign in text(bo.run(cell))) == (True, False)
        for cell in (
            "%import ../../ana/bancada/key",
            "%mount ../../ana",
            "%import ../../../openai.key",
        ):
            with pytest.raises(CellError, match="policy"):
                bo.run(cell)
    assert provider.requests[0]["key"] == "Bearer sk-the-teams-own-key"
    assert len({file.read_bytes() for file in hub.folder.glob("users/*/bancada/key")}) == 2
    lines = map(json.loads, (hub.folder / "audit.jsonl").read_text().splitlines())
    ran = [(line["user"], line["model"]) for line in lines if line["event"] == "code"]
    assert ran[:2] == [("ana", "openai/test"), ("bo", None)]


def test_a_server_offers_no_other_way_to_run_code(hub):
    assert hub.post("ana", "kernels", token_of="bo", name="bancada").status_code == 403
    assert hub.post("ana", "terminals").status_code == 404
    export = f"{hub.url}/user/ana/api/nbconvert"
    assert (
        requests.get(export, headers={"Authorization": f"token {hub.tokens['ana']}"}).status_code
        == 404
    )
    assert not hub.post("ana", "kernels", name="python3").ok
    assert hub.post("ana", "kernels").json()["name"] == "bancada"


def test_both_users_ask_one_model_server(hub):
    wait_until(lambda: "Serving local/" in hub.folder.with_suffix(".log").read_text(), 120)
    for user in ("ana", "bo"):
        with hub.kernel(user) as kernel:
            receipt = kernel.run("%%ask --lang python\nPrint the word hello.")[-1]
        assert receipt["metadata"]["bancada"]["model"] == "local/shared"
