"""The real runtimes and a real model, the smallest in the catalogue."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from client import alive, bancada, wait_until
from loopback import Hub

ROOT = Path(__file__).parent.parent.parent
MODEL = "local/smollm2-360m"
# Worded like the examples, since a model this small can only copy them.
QUESTION = "Using orders.csv: how many rows are there?"
ORDERS = "item,price\n" + "".join(f"item{number},{number}\n" for number in range(37))


def servers_of(kernel):
    def is_server(process):
        with contextlib.suppress(psutil.Error):
            return any(word.endswith(".sock") for word in process.cmdline())

    return list(filter(is_server, kernel.process.children()))


@pytest.fixture
def cache(tmp_path, small_model):
    """One that has the image and OpenVINO, and no model."""
    folder = tmp_path / ".cache/bancada"
    folder.mkdir(parents=True)
    for name in ("bin", "images", "openvino"):
        (folder / name).symlink_to(small_model.parent.parent / name)
    (tmp_path / "orders.csv").write_text(ORDERS)
    return folder


@pytest.mark.parametrize(
    ("runtime", "program"), [("openvino", "python"), ("llama.cpp", "llama-server")]
)
def test_the_embedded_model_answers_and_dies_with_the_kernel(
    start, tmp_path, small_model, runtime, program
):
    (tmp_path / "orders.csv").write_text(ORDERS)
    (prompts := tmp_path / ".prompts").mkdir()
    if runtime == "llama.cpp":  # it is slow to read the examples
        shutil.copy(ROOT / "share/bancada/prompts/example-3.txt", prompts / "example-1.txt")
        (prompts / "system.txt").write_text("Reply with Python code.")
    settings = {"BANCADA_MODEL": MODEL, "BANCADA_MODEL_RUNTIME": runtime}
    settings |= {"BANCADA_PROMPTS": str(prompts)} if any(prompts.iterdir()) else {}
    kernel = start(LLAMA_API_KEY="for-another-server", **settings)
    result = kernel.run(QUESTION)
    assert "37" in result.text, result.plain("code")
    assert (result.receipt["model"], result.receipt["cost"]) == (MODEL, 0)
    (server,) = servers_of(kernel)
    assert server.name() == program
    assert f"runs with {runtime}" in bancada(tmp_path, "doctor", **settings).stdout.lower()
    assert {connection.family.name for connection in server.net_connections("all")} == {"AF_UNIX"}
    kernel.process.kill()
    wait_until(lambda: not alive([server]))


def test_openvino_computes_what_llama_cpp_does(small_model, tmp_path):
    environments = (small_model.parent.parent / "openvino").glob("*/installed")
    python = max(environments, key=lambda file: file.stat().st_mtime).parent / "bin/python"
    script = ROOT / "tests/model/against_llama_cpp.py"
    result = subprocess.run([python, "-B", script, small_model, tmp_path], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def test_the_model_loads_unasked_and_keeps_only_the_fixed_prompt(start, cache, small_model):
    (cache / "models").symlink_to(small_model.parent)
    settings = {"BANCADA_MODEL": MODEL, "XDG_CACHE_HOME": str(cache.parent)}
    first = start(**settings)
    asked = first.run(QUESTION)
    first.run("What is the highest price in orders.csv?")
    (stored,) = cache.glob("converted/*/*.npz")
    whole = stored.read_bytes()

    # It is made again with no question asked, so it can hold nothing of one.
    stored.write_bytes(whole[:1000])
    (compiled,) = cache.glob("converted/*/*.blob")
    os.truncate(compiled, 1000)
    typing = start(BANCADA_WARM_MODEL="1", **settings)
    (server,) = wait_until(lambda: servers_of(typing))
    wait_until(lambda: stored.stat().st_size == len(whole), 300)
    assert stored.read_bytes() == whole and compiled.stat().st_size > 1000
    typing.run("Count the lines of orders.csv")
    assert servers_of(typing) == [server]

    (first.folder / "bancada.lock").unlink()
    again = start(**settings).run(QUESTION)
    assert asked.receipt["cached_tokens"] < 1000 < again.receipt["cached_tokens"]
    assert again.plain("code") == asked.plain("code")


@pytest.fixture
def hub():
    with Hub() as server:
        server.repository, server.name = "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", "model-Q8_0.gguf"
        yield server


@pytest.fixture
def newcomer(start, hub, cache):
    return start(BANCADA_MODEL="", HF_ENDPOINT=hub.url, XDG_CACHE_HOME=str(cache.parent))


def test_a_lower_tier_is_announced_and_a_broken_download_goes_on(newcomer, hub, small_model):
    hub.content, hub.cut = small_model.read_bytes(), 1_000_000
    result = newcomer.run(QUESTION)
    assert "broke off" in result.error and "downloaded once: 386" in result.plain("notice")
    hub.cut = None
    result = newcomer.run(QUESTION)
    assert hub.requests[-1][1] == "bytes=1000000-"
    assert "Downloading" in result.plain("progress")
    assert "local/qwen3-4b (HTTP 403)" in result.plain("notice")
    assert result.receipt["model"] == "local/qwen2.5-coder-1.5b"


def test_bad_weights_and_a_closed_hub_are_explained(newcomer, hub):
    hub.content, hub.checksum = b"not a model", "0" * 64
    assert "checksum" in newcomer.run(QUESTION).error
    served, hub.repository = hub.repository, "nothing"
    assert "HF_ENDPOINT" in newcomer.run(QUESTION).error
    hub.repository, hub.checksum = served, None
    result = newcomer.run(QUESTION)
    assert "OpenVINO cannot run this file" in result.plain("notice")
    assert "could not load" in result.error
