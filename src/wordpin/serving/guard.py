"""What a call must pass before the server reads it: its Host, its token and its size."""

import ipaddress
import json
import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request, Response

MAX_BODY_BYTES = 16 * 2**20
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
    return Response(json.dumps({"error": message}), status, named, "application/json")  # in ASCII, whatever was sent


@dataclass(frozen=True)
class Guard:
    token: str | None

    async def __call__(self, request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = self._refusal(request) or await call_next(request)
        response.headers["Content-Security-Policy"] = SWAGGER_POLICY if request.scope["path"] == "/docs" else POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers, host = request.headers, HOST.fullmatch(request.headers.get("host", ""))
        # A web page can point a name of its own at 127.0.0.1. With a token it gains nothing by that.
        if not host or not (self.token or is_loopback(host[1] or host[2])):
            return refusal(400, "This server answers only to localhost. Behind a proxy, set WORDPIN_TOKEN.")
        if request.method in ("GET", "HEAD"):
            return None
        given = headers.get("authorization", "").encode()
        if self.token and not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
            return refusal(
                401, "This server needs its token, as `Authorization: Bearer TOKEN`.", WWW_Authenticate="Bearer"
            )
        # Another site's form can post only other types.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return refusal(415, "Send JSON, with `Content-Type: application/json`.")
        if not (length := headers.get("content-length", "")).isdecimal():
            return refusal(411, "Send a Content-Length.")
        if int(length) > MAX_BODY_BYTES:
            return refusal(413, f"A call may have {MAX_BODY_BYTES >> 20} MiB at most.")
        return None
