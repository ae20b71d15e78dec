"""Checks a call before the server works on it: its Host, its token, its size and its right to the corpus."""

import ipaddress
import json
import re
import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException, Request, Response

MAX_BODY_BYTES = 16 * 2**20
CORPUS_KEYS = ("real", "allow_copies")  # A request with one of these keys can get the corpus's own sentences.
HOST = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::\d+)?")
POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
SWAGGER_POLICY = f"{POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(status: int, message: str, **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    # json.dumps writes ASCII, so a message that quotes invalid Unicode can still be sent.
    return Response(json.dumps({"error": message}), status, named, "application/json")


@dataclass(frozen=True)
class Guard:
    token: str | None
    has_share_flag: bool = False

    @property
    def shares_corpus(self) -> bool:
        """Says whether callers may get the corpus's own text.

        That needs --share-corpus, except on a server without a token, which answers only on loopback.
        """
        return self.has_share_flag or not self.token

    def require_sharing(self, what: str) -> None:
        """Refuses something that gives corpus text, unless this server shares its corpus."""
        if not self.shares_corpus:
            raise HTTPException(403, f"{what} gives corpus text, so it needs `wordpin serve --share-corpus`")

    def check_requests(self, requests: Iterable[Mapping[str, Any]]) -> None:
        for request in requests:
            for key in filter(request.get, CORPUS_KEYS):
                self.require_sharing(f"The request key `{key}`")

    async def __call__(self, request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = self._refusal(request) or await call_next(request)
        response.headers["Content-Security-Policy"] = SWAGGER_POLICY if request.scope["path"] == "/docs" else POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers, host = request.headers, HOST.fullmatch(request.headers.get("host", ""))
        # This stops DNS rebinding, in which a web page points its own name at 127.0.0.1. A token stops that too.
        if not host or not (self.token or is_loopback(host[1] or host[2])):
            return refusal(400, "This server answers only to localhost. Behind a proxy, set WORDPIN_TOKEN.")
        if request.method in ("GET", "HEAD"):
            return None
        given = headers.get("authorization", "").encode()
        if self.token and not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
            return refusal(
                401, "This server needs its token, as `Authorization: Bearer TOKEN`.", WWW_Authenticate="Bearer"
            )
        # A form on another site cannot post JSON, so this stops cross-site requests.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return refusal(415, "Send JSON, with `Content-Type: application/json`.")
        if not (length := headers.get("content-length", "")).isdecimal():
            return refusal(411, "Send a Content-Length.")
        if int(length) > MAX_BODY_BYTES:
            return refusal(413, f"A call may have {MAX_BODY_BYTES >> 20} MiB at most.")
        return None
