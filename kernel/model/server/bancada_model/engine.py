"""Answers several requests in the same steps, since most of a short step is a wait for memory."""

from collections import deque
from pathlib import Path

import numpy as np

from .attention_cache import Floats, Text
from .chat import Chat
from .drafts import draft
from .network import Addition, Network
from .request import Request, shared_length
from .stored_prompts import StoredPrompts

MOST_AT_ONCE = 6
# Tokens of a prompt in one step. Replies wait for it, and only after it can a client be seen to go.
_READ_ALONE, _READ_BESIDE_REPLIES = 192, 48
_REPLY_TOKENS = 8  # in one step, drafts included; more would slow it by more than they save
_REMEMBERED_TOKENS = 8000  # of earlier replies, to draft from


class Engine:
    def __init__(self, folder: Path, context: int, threads: int) -> None:
        self.chat, self.context = Chat(folder), context
        self._network = Network(folder, threads)
        self._cache = self._network.cache
        self._stored = StoredPrompts(folder)
        self._waiting: deque[Request] = deque()
        self._active: list[Request] = []
        self._recent_replies: deque[int] = deque(maxlen=_REMEMBERED_TOKENS)
        self._random = np.random.default_rng()

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting or self._active)

    def add(self, request: Request) -> None:
        self._waiting.append(request)

    def finish(self) -> None:
        while self.is_busy:
            self.step()

    def step(self) -> None:
        while self._waiting and self._has_room_for(self._waiting[0]):
            self._begin(self._waiting.popleft())
        if going := [request for request in self._active if not request.is_over]:
            self._advance(going)
        for request in [each for each in self._active if each.is_over]:
            self._active.remove(request)
            self._recent_replies += request.reply
            request.pieces.put(None)

    def _has_room_for(self, request: Request) -> bool:
        """Prompts are read one by one, so that the next can share the start of this one."""
        cells = {cell for each in self._active for cell in each.text.cells}
        fits = len(cells) + len(request.prompt) <= self.context
        return fits and not any(each.is_reading for each in self._active)

    def _begin(self, request: Request) -> None:
        def shared(text: Text) -> int:
            return shared_length(text.tokens, request.prompt[:-1])

        texts = self._cache.texts
        closest = max(texts, key=shared, default=Text())
        request.text = Text(closest.tokens.copy(), closest.cells.copy())
        request.text.keep(shared(closest))
        # On a busy server, a finished text waits for its client's repair until another replaces it.
        finished = [text for text in texts if all(text is not each.text for each in self._active)]
        if not self._active:
            texts.clear()
        elif finished:
            texts.remove(max(finished, key=shared))
        texts.append(request.text)
        if len(request.text.tokens) < request.fixed:
            self._stored.load(request.prompt[: request.fixed], request.text, self._cache)
        request.cached = len(request.text.tokens)
        self._active.append(request)

    def _advance(self, requests: list[Request]) -> None:
        replies = sum(not request.is_reading for request in requests)
        additions = [
            self._next_of_prompt(request, _READ_BESIDE_REPLIES if replies else _READ_ALONE)
            if request.is_reading
            else self._next_of_reply(request, _REPLY_TOKENS // replies)
            for request in requests
        ]
        all_logits = self._network.read(additions)
        for request, addition, logits in zip(requests, additions, all_logits, strict=True):
            is_reply = len(request.text.tokens) >= len(request.prompt)
            request.pieces.put(self._write(request, logits, addition) if is_reply else [])
            if not is_reply and len(request.text.tokens) == request.fixed:
                self._stored.save(request.text, self._cache)

    def _next_of_prompt(self, request: Request, most: int) -> Addition:
        start = len(request.text.tokens)
        end = request.fixed if start < request.fixed else len(request.prompt) - 1
        return Addition(request.text, request.prompt[start : min(start + most, end)])

    def _next_of_reply(self, request: Request, most: int) -> Addition:
        """The last token, and a draft of those after it."""
        text = request.prompt + request.reply
        tokens = [text[-1], *draft([*self._recent_replies, *text])]
        del tokens[min(most, request.most_tokens - len(request.reply)) :]
        return Addition(request.text, tokens, len(tokens))

    def _write(self, request: Request, logits: Floats, read: Addition) -> list[int]:
        """Keeps as much of the draft as the model itself would write, and one token more."""
        start = len(request.reply)
        for row, guess in zip(logits, [*read.tokens[1:], None], strict=True):
            token = request.choose(row, self._random)
            if token != self.chat.tokeniser.eos_token:
                request.reply.append(token)
            request.grammar.consume_token(token)
            if request.is_over or token != guess:
                break
        request.text.keep(len(request.prompt) + len(request.reply) - 1)
        return request.reply[start:]
