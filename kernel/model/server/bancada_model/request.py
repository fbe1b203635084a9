"""What a client asked for, and the choice of each token of its reply."""

import queue
from dataclasses import dataclass, field
from typing import Any

import llguidance
import numpy as np

from .attention_cache import Floats, Text
from .chat import Chat, Messages

_LEAST_SHARE = 0.05  # a token less likely than this share of the likeliest is never drawn
_LEAST_TURNS, _LEAST_LOOP, _LONGEST_TURN = 4, 160, 200  # the last two in tokens


def shared_length(a: list[int], b: list[int]) -> int:
    differences = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))


def ends_in_a_loop(tokens: list[int]) -> bool:
    """A small model that has repeated itself this often goes on until it is cut off."""
    for turn in range(1, _LONGEST_TURN + 1):
        length = max(turn * _LEAST_TURNS, _LEAST_LOOP)
        if length <= len(tokens) and tokens[turn - length :] == tokens[-length:-turn]:
            return True
    return False


@dataclass(eq=False)
class Request:
    prompt: list[int]
    fixed: int  # this many of the prompt's tokens hold nothing of a user's
    most_tokens: int
    temperature: float
    grammar: llguidance.LLMatcher
    text: Text = field(default_factory=Text)
    cached: int = 0
    reply: list[int] = field(default_factory=list)
    # The reply's new tokens after each step, which are none while the prompt is read. None ends it.
    pieces: queue.SimpleQueue[list[int] | None] = field(default_factory=queue.SimpleQueue)
    is_abandoned: bool = False

    @property
    def is_reading(self) -> bool:
        return len(self.text.tokens) < len(self.prompt) - 1

    @property
    def ending(self) -> str | None:
        """As the wire format's finish_reason."""
        if self.grammar.is_stopped():
            return "stop"
        if len(self.reply) >= self.most_tokens:
            return "length"
        return "repetition" if ends_in_a_loop(self.reply) else None

    @property
    def is_over(self) -> bool:
        return self.is_abandoned or self.ending is not None

    def choose(self, logits: Floats, random: np.random.Generator) -> int:
        bits = np.frombuffer(self.grammar.compute_bitmask(), np.uint8)
        allowed = np.unpackbits(bits, count=len(logits), bitorder="little")
        scores = np.where(allowed, logits, -np.inf)
        if self.temperature <= 0:
            return int(scores.argmax())
        likely = np.flatnonzero(scores >= scores.max() + np.log(_LEAST_SHARE))
        noise = random.gumbel(size=len(likely))
        return int(likely[(scores[likely] / self.temperature + noise).argmax()])


def parse(body: dict[str, Any], chat: Chat, context: int) -> Request:
    """Raises ValueError, with a message for the user, if the model cannot take it."""
    messages: Messages = body["messages"]
    options = body.get("chat_template_kwargs", {})
    prompt = chat.prompt(messages, options)
    if not 0 < len(prompt) < context:
        raise ValueError(
            f"The request has {len(prompt)} tokens, and the model's context {context}."
        )
    fixed = 0
    if count := body.get("fixed_messages", 0):
        # A template's text for a message may depend on those after it, so two are compared.
        a, b = ([*messages[:count], {"role": "user", "content": text}] for text in "ab")
        start = chat.prompt(a, options)
        fixed = min(shared_length(start, other) for other in (chat.prompt(b, options), prompt[:-1]))
    rules = llguidance.grammar_from("gbnf", body.get("grammar", "root ::= [^\\x00]*"))
    grammar = llguidance.LLMatcher(chat.tokeniser, rules, log_level=0)
    if grammar.is_error():
        raise ValueError(f"The grammar is wrong: {grammar.get_error()}")
    most = min(int(body["max_tokens"]), context - len(prompt))
    return Request(prompt, fixed, most, float(body.get("temperature", 0)), grammar)
