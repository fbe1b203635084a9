"""Gives a tiny random model of each architecture to both runtimes, which must agree.

Run with the Python of the OpenVINO environment. Arguments: a GGUF file whose vocabulary to use, and
an empty folder.
"""

import contextlib
import http.client
import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import gguf
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent.parent / "kernel/model/server"))
from bancada_model import convert, engine, network, processor
from bancada_model.attention_cache import Text
from bancada_model.chat import Chat
from bancada_model.request import parse
from bancada_model.weights import Weights

WIDTH, HEADS, GROUPS, LAYERS = 128, 4, 2, 4
TOKENISERS = {"llama": "smollm", "smollm3": "smaug-bpe", "qwen2": "qwen2", "qwen3": "qwen2"}
TEXT = "It's 12345.6 km, São Paulo — 東京!\n\n  df['a b'] == 1\n\tI'LL  go   " * 6


def write_model(path, architecture, vocabulary):
    random = np.random.default_rng(1)
    size = 64 if architecture == "qwen3" else WIDTH // HEADS
    writer = gguf.GGUFWriter(path, architecture)
    for name, value in {
        "context_length": 2048,
        "embedding_length": WIDTH,
        "feed_forward_length": WIDTH * 2,
        "block_count": LAYERS,
        "attention.head_count": HEADS,
        "attention.head_count_kv": GROUPS,
        "attention.key_length": size,
        "attention.value_length": size,
    }.items():
        writer.add_uint32(f"{architecture}.{name}", value)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(500.0)
    writer.add_tokenizer_pre(TOKENISERS[architecture])
    for name, value in vocabulary.items():
        kind = gguf.GGUFValueType.get_type(value)
        writer.add_key_value(name, value, gguf.GGUFValueType.UINT32 if type(value) is int else kind)

    def matrix(name, rows, columns, spread=1):
        values = random.normal(0, spread * columns**-0.5, (rows, columns))
        writer.add_tensor(f"{name}.weight", values.astype(np.float32))

    def vector(name, length):
        writer.add_tensor(name, random.uniform(0.5, 1.5, length).astype(np.float32))

    tokens = len(vocabulary["tokenizer.ggml.tokens"])
    matrix("token_embd", tokens, WIDTH, 3)
    vector("output_norm.weight", WIDTH)
    if architecture == "qwen2":
        matrix("output", tokens, WIDTH, 3)
    for block in (f"blk.{number}" for number in range(LAYERS)):
        for part, heads in {"q": HEADS, "k": GROUPS, "v": GROUPS}.items():
            matrix(f"{block}.attn_{part}", heads * size, WIDTH)
            if architecture == "qwen2":
                vector(f"{block}.attn_{part}.bias", heads * size)
            if architecture == "qwen3" and part != "v":
                vector(f"{block}.attn_{part}_norm.weight", size)
        matrix(f"{block}.attn_output", WIDTH, HEADS * size)
        matrix(f"{block}.ffn_gate", WIDTH * 2, WIDTH)
        matrix(f"{block}.ffn_up", WIDTH * 2, WIDTH)
        matrix(f"{block}.ffn_down", WIDTH, WIDTH * 2)
        vector(f"{block}.attn_norm.weight", WIDTH)
        vector(f"{block}.ffn_norm.weight", WIDTH)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextlib.contextmanager
def llama_server(model):
    def post(path, body):
        with contextlib.closing(http.client.HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.connect("model.sock")
            connection.request("POST", path, json.dumps(body))
            return json.load(connection.getresponse())

    arguments = ["llama-server", "--model", model, "--host", "model.sock", "--threads", "1"]
    with (
        contextlib.chdir(model.parent),  # a socket's path must be short
        subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            while not Path("model.sock").exists() or "error" in post("/tokenize", {"content": ""}):
                assert server.poll() is None
                time.sleep(0.1)
            yield post
        finally:
            server.kill()


def check_logits(folder, post):
    tokens = Chat(folder).tokeniser.tokenize_str(TEXT)
    assert tokens == post("/tokenize", {"content": TEXT})["tokens"]
    reply = post("/completion", {"prompt": tokens, "n_predict": 1, "n_probs": 50})
    theirs = reply["completion_probabilities"][0]["top_logprobs"]

    ours, text, other = network.Network(folder, 1), Text(), Text()
    ours.cache.texts += [other, text]
    ours.read([network.Addition(other, [8] * 700), network.Addition(text, [*tokens[:100], 5, 6])])
    text.keep(100)  # as after a wrong draft
    ours.read([network.Addition(text, tokens[100:-1]), network.Addition(other, [9, 10])])
    other.keep(3)  # the cache shrinks, which moves the cells
    _, (logits,) = ours.read([network.Addition(other, [11]), network.Addition(text, tokens[-1:])])
    logits = logits - np.logaddexp.reduce(logits)
    gap = np.mean([abs(logits[each["id"]] - each["logprob"]) for each in theirs])
    assert gap < 0.2, f"{folder.name}: {gap}"


def check_replies(folder):
    def request_for(content, rule="[a-c ]+", most=12):
        body = {"messages": [{"role": "user", "content": content}], "max_tokens": most}
        return parse(body | {"grammar": f"root ::= {rule}"}, model.chat, model.context)

    def replies(*contents):
        requests = list(map(request_for, contents))
        for request in requests:
            model.add(request)
        model.finish()
        return [model.chat.tokeniser.decode_str(request.reply) for request in requests]

    model = engine.Engine(folder, 2048, 1)
    contents = [TEXT, TEXT + "and then", "another"]
    alone = [replies(content)[0] for content in contents]
    assert alone[0] != alone[2] and set("".join(alone)) <= set("abc ")
    # This time, the earlier replies are the drafts.
    assert replies(*contents) == alone
    counting = "".join(map(str, range(100)))
    for text, ending in {"123" * 100: "repetition", counting: "stop"}.items():
        model.add(request := request_for("go", f'"{text}"', 400))
        model.finish()
        assert request.ending == ending and not request.grammar.is_error()
    end = model.chat.tokeniser.eos_token
    assert request_for("a<|im_end|>b").prompt.count(end) == request_for("ab").prompt.count(end)


def main(source, scratch):
    weights = Weights(source)
    names = [f"ggml.{name}" for name in ("model", "tokens", "token_type", "merges", "eos_token_id")]
    names = [f"tokenizer.{name}" for name in (*names, "chat_template")]
    vocabulary = {name: weights.field(name) for name in names}
    preferred = processor.PREFERS_CONVOLUTIONS
    for architecture in TOKENISERS:
        (folder := scratch / architecture).mkdir()
        write_model(folder / "model.gguf", architecture, vocabulary)
        with llama_server(folder / "model.gguf") as post:
            for convolutions in (not preferred, preferred):
                processor.PREFERS_CONVOLUTIONS = convolutions
                convert.prepare(folder / "model.gguf", folder)
                assert ("Convolution" in (folder / "graph.xml").read_text()) == convolutions
                check_logits(folder, post)
    check_replies(folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
