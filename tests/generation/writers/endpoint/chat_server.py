"""A chat server on loopback whose answers a test writes, for the ways in which real ones misbehave."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY, REPORTED = "sk-test-0123456789", "served-2026"
SOUND = [
    "The music was lovely and warm today.",
    "We thought the music rather dull and cheap.",
    "Her music is superb, and so is the cast.",
    "They found this music clumsy from the start.",
    "I loved the clever music in that ending.",
    "Such awful music would spoil any plot.",
]


def reply(*texts, finish_reason="stop"):
    choices = [{"message": {"content": text}, "finish_reason": finish_reason} for text in texts]
    return 200, {"model": REPORTED, "choices": choices}


def refusal(status, message, **details):
    return status, {"error": {"message": message, **details}}


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.owner, self.bodies, self.keys = f"http://127.0.0.1:{self.server_port}/v1", "someone", [], set()
        self.answer = lambda body: reply(*(SOUND * 4)[: body.get("n", 1)])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"data": [{"id": "listed", "owned_by": self.server.owner}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.keys.add(self.headers["Authorization"])
        self._send(*self.server.answer(body))

    def _send(self, status, content, headers=None):
        if callable(content):  # it writes the whole reply itself
            with suppress(OSError):
                content(self.wfile)
            return
        data = content.encode() if isinstance(content, str) else json.dumps(content).encode()
        with suppress(OSError):  # the client has stopped waiting
            self.send_response(status)
            for name, value in ({"Retry-After": "0.01"} if headers is None else headers).items():
                self.send_header(name, value)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server(monkeypatch):
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        try:
            yield server
        finally:
            server.shutdown()
