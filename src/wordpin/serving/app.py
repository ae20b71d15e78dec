"""The HTTP server: POST /v1/generate, its OpenAPI page, and the page for people."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from wordpin.constraints.registry import CONSTRAINTS
from wordpin.errors import UserError, WordpinError
from wordpin.generator.request import OWN_KEYS
from wordpin.generator.service import MAX_SENTENCES_A_CALL, Sentence
from wordpin.serving.guard import Guard, refusal
from wordpin.serving.page_routes import page_routes
from wordpin.serving.served import Served
from wordpin.turns import OutOfTimeError, Turns

PAGE = Path(__file__).with_name("page")
MEANINGS = {kind.key: kind.expects for kind in CONSTRAINTS} | {key: expects for key, (_, expects) in OWN_KEYS.items()}
# `Request.of` checks the values, so that a mistake gets the command line's message.
REQUEST_SCHEMA = {"type": "object", "properties": {key: {"description": text} for key, text in MEANINGS.items()}}


class Call(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"requests": [{"words": ["music@3"], "length": [8, 12]}]}]}
    )
    requests: list[Annotated[dict[str, Any], WithJsonSchema(REQUEST_SCHEMA)]] = Field(max_length=MAX_SENTENCES_A_CALL)


class Result(BaseModel):
    sentences: list[Sentence]
    shortfall: str | None = Field(description="Why there are fewer than were asked for")
    warnings: list[str] = []


class Reply(BaseModel):
    results: list[Result]


class Refusal(BaseModel):
    error: str


class Queue:
    """Calls that are being answered or are waiting for their turn."""

    def __init__(self, size: int, seconds: float) -> None:
        self._free, self._turns, self._threads = size, Turns(seconds), ThreadPoolExecutor(size)

    async def run(self, work: Callable[[], Response]) -> Response:
        def in_turn() -> Response:
            with self._turns.taken():
                return work()

        if not self._free:
            return refusal(429, "The server's queue is full. Try again shortly.", Retry_After="2")
        self._free -= 1
        try:
            return await asyncio.wrap_future(self._threads.submit(in_turn))
        except OutOfTimeError:
            return refusal(503, "The server was too busy to begin within its time limit.", Retry_After="5")
        finally:
            self._free += 1


def create_app(served: Served, queue: Queue, token: str | None) -> FastAPI:
    summary = "Sentences that obey hard constraints."
    app = FastAPIOffline(redoc_url=None, title="wordpin", summary=summary, version=version("wordpin"))
    app.middleware("http")(Guard(token))
    statuses = {400: "A request is refused", 429: "The queue is full", 503: "Its turn did not come in time"}

    @app.post(
        "/v1/generate",
        response_model=Reply,
        responses={status: {"model": Refusal, "description": text} for status, text in statuses.items()},
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],
    )
    async def generate(call: Call) -> Response:
        """At the time limit, each request gets the sentences that it has so far, and a shortfall."""
        return await queue.run(lambda: JSONResponse({"results": served.service.results(call.requests)}))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """The digest of the model that is served."""
        return {"model": served.service.digest}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    @app.exception_handler(WordpinError)
    async def refused(_: Request, error: WordpinError) -> Response:
        return refusal(400 if isinstance(error, UserError) else 503, str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return refusal(400, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.")

    app.include_router(page_routes(served), prefix="/page", include_in_schema=False)
    app.mount("/static", StaticFiles(directory=PAGE))
    return app
