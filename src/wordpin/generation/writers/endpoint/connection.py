"""Makes the `openai` client, with limits on each call's whole duration and on the size of its reply.

The client retries time-outs, rate limits and server errors, and honours Retry-After.
"""

import asyncio
import json
from contextlib import aclosing, suppress
from typing import Any

import httpx2
import openai

from wordpin.generation.writers.endpoint.environment import TIMEOUT, address, api_key, number_in

RETRIES = 6
RATE_LIMIT_SECONDS = 12  # the pause where a server names none. The retries then outlast a quota for each minute
LARGEST_REPLY = 16 * 2**20  # bytes
NO_KEY = "none"  # the client requires a key, although a local server seldom does


def new_client() -> openai.AsyncOpenAI:
    seconds = number_in(TIMEOUT, 300)
    options: dict[str, Any] = {"timeout": seconds, "max_retries": RETRIES, "http_client": _LimitedClient(seconds)}
    return openai.AsyncOpenAI(base_url=address(), api_key=api_key() or NO_KEY, **options)


class _LimitedClient(openai.DefaultAsyncHttpxClient):
    """httpx's own time-out is for each read, so a server that trickles would never meet it."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._seconds = seconds

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        options["stream"] = True
        try:
            async with asyncio.timeout(self._seconds):
                async with aclosing(await super().send(request, **options)) as response:
                    body = await _body_of(response)
        except TimeoutError:
            raise httpx2.ReadTimeout("The reply took too long.", request=request) from None
        headers = response.headers.copy()
        for name in ("Content-Encoding", "Content-Length", "Transfer-Encoding"):
            headers.pop(name, None)
        if response.status_code == 429:
            headers.setdefault("Retry-After", str(RATE_LIMIT_SECONDS))
        return httpx2.Response(response.status_code, headers=headers, content=body, request=request)


async def _body_of(response: httpx2.Response) -> bytes:
    """Returns as much of the body as arrives. One that is too large is replaced by an error in the API's form."""
    body = bytearray()
    with suppress(httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.DecodingError):
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > LARGEST_REPLY:
                return json.dumps({"error": {"message": f"The reply is over {LARGEST_REPLY >> 20} MiB."}}).encode()
    return bytes(body)
