"""Which program in a model's reply runs, and when the model is asked again."""

import pytest

from loopback import Provider, says, writes

DRAFT = "```python\nprint('draft')\n```\n"
FINAL = "```python\nprint('final')\n```\n"


@pytest.fixture
def ask(kernel, provider):
    def run(*replies):
        provider.will(*replies)
        (kernel.folder / "bancada.lock").unlink(missing_ok=True)
        return kernel.run("Do it")

    return run


@pytest.mark.parametrize("thinking", [f"{DRAFT}No.</think>", f"<thinking>{DRAFT}</thinking>"])
def test_the_answer_runs_and_not_the_draft(ask, thinking):
    assert ask(says(f"{thinking}\n{FINAL}")).stdout == "final\n"


def test_a_here_document_that_holds_a_fence_is_written_whole(ask):
    text = "# Use\n```bash\nmake\n```\nThat's all.\n"
    assert ask(writes(f"cat > a.md <<'EOF'\n{text}EOF\ncat a.md", "bash")).stdout == text


@pytest.mark.parametrize(
    ("reply", "flaw"),
    [
        (says(f"```bash\npip install x\n```\n{DRAFT}"), "more than one"),
        (says("```\nprint('draft')\n```"), "not tagged"),
        (says("```python\n```"), "no code"),
        (says("```bash\ncat <<EOF\ndraft\n```"), "never closed"),
        (says("", thinking=DRAFT), "no answer"),
        (says(f"{DRAFT}But", finish="length"), "cut off"),
        (says(f"{DRAFT}But but but", finish="repetition"), "repeated itself"),
    ],
)
def test_a_reply_with_no_single_program_is_asked_for_again(ask, provider, reply, flaw):
    result = ask(reply, says(FINAL))
    assert (result.stdout, result.receipt["attempts"]) == ("final\n", 2)
    assert flaw in result.plain("retry")
    assert flaw in provider.requests[1]["messages"][-1]["content"]
    assert "draft" not in provider.sent


def test_flawed_replies_and_failed_code_share_the_attempts(ask, kernel, provider):
    result = ask(says(DRAFT + FINAL), writes("1 / 0"), says(DRAFT + FINAL), says(FINAL))
    assert "more than one code block" in result.error and len(provider.requests) == 3
    assert not result.of("stream") and not (kernel.folder / "bancada.lock").exists()


def test_thinking_shows_progress_and_gets_room_when_it_fills_the_reply(ask, provider):
    filled = says("", finish="length", thinking="hm " * 100)
    result = ask(filled, says(FINAL, thinking="hm"))
    assert result.stdout == "final\n" and "Thinking" in result.plain("progress")
    assert [request["max_tokens"] for request in provider.requests] == [8192, 32768]
    assert "Lower effort" in ask(filled, filled).error and len(provider.requests) == 2


def test_only_a_model_on_another_machine_is_reached_through_the_proxy(start, provider):
    with Provider() as proxy:
        kernel = start(
            http_proxy=proxy.url,
            ALL_PROXY=proxy.url,
            DEEPSEEK_BASE_URL=provider.url.replace("127.0.0.1", "localhost"),
            GEMINI_BASE_URL="http://models.invalid",
        )
        provider.will(*[says("Direct.")] * 2)
        proxy.will(says("Proxied."))
        texts = [
            kernel.run(f"%%ask --model {name}/test\nDo it").text
            for name in ("openai", "deepseek", "gemini")
        ]
    assert texts == ["Direct.", "Direct.", "Proxied."]
