"""Streamed chat completions on a Unix socket."""

import codecs
import contextlib
import json
import queue
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

import jinja2

from .engine import MOST_AT_ONCE, Engine
from .request import Request, parse

_MOST_BYTES = 2_000_000


class _Server(socketserver.UnixStreamServer):
    engine: Engine
    arrivals: queue.SimpleQueue[Request]
    request_queue_size = 128

    def handle_requests(self) -> None:
        while True:
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10  # a silent client would hold up the others

    def do_GET(self) -> None:
        self._start(HTTPStatus.OK if self.path == "/health" else HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        engine = self.server.engine
        with contextlib.suppress(ConnectionError):  # the user interrupted the cell
            try:
                request = parse(self._body(), engine.chat, engine.context)
            except (ValueError, KeyError, TypeError, AttributeError, jinja2.TemplateError) as error:
                self._start(HTTPStatus.BAD_REQUEST)
                self.wfile.write(json.dumps({"error": {"message": str(error)}}).encode())
            else:
                self.server.arrivals.put(request)
                try:
                    self._stream(request)
                finally:
                    request.is_abandoned = True

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing of a request is logged."""

    def _body(self) -> dict[str, Any]:
        length = int(self.headers["Content-Length"])
        if not 0 <= length <= _MOST_BYTES:
            raise ValueError(f"The request has more than {_MOST_BYTES} bytes.")
        return json.loads(self.rfile.read(length))

    def _start(self, status: HTTPStatus, media_type: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.end_headers()

    def _stream(self, request: Request) -> None:
        self._start(HTTPStatus.OK, "text/event-stream")
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        while (tokens := request.pieces.get()) is not None:
            text = decoder.decode(self.server.engine.chat.tokeniser.decode_bytes(tokens))
            self._send({"choices": [{"delta": {"content": text}}]})
        if request.grammar.is_error():
            self._send({"error": {"message": f"The grammar failed: {request.grammar.get_error()}"}})
            return
        usage = {
            "prompt_tokens": len(request.prompt),
            "completion_tokens": len(request.reply),
            "prompt_tokens_details": {"cached_tokens": request.cached},
        }
        self._send({"choices": [{"delta": {}, "finish_reason": request.ending}], "usage": usage})

    def _send(self, event: dict[str, Any]) -> None:
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())


def serve(engine: Engine, socket: str, idle_seconds: float | None) -> None:
    with _Server(socket, _Handler) as server, contextlib.suppress(queue.Empty):
        server.engine, server.arrivals = engine, queue.SimpleQueue()
        for _ in range(MOST_AT_ONCE):
            threading.Thread(target=server.handle_requests, daemon=True).start()
        while True:
            if engine.is_busy and server.arrivals.empty():
                engine.step()
            else:
                engine.add(server.arrivals.get(timeout=idle_seconds))
