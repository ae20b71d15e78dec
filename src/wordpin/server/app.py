"""Builds the HTTP application: POST /v1/generate, its OpenAPI page, its metrics, and the teachers' page."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from wordpin import __version__
from wordpin.errors import SetupError, UserError, WordpinError
from wordpin.server.admission import BusyError
from wordpin.server.calls import Calls
from wordpin.server.guard import Guard, refusal
from wordpin.server.page_routes import page_routes
from wordpin.server.schema import Call, Refusal, Reply, described_for
from wordpin.server.served import ServedModel

PAGE = Path(__file__).with_name("page")
GENERATE = "/v1/generate"
STATUSES: dict[int | str, str] = {
    400: "A request is refused",
    403: "A request has `real` or `allow_copies`, and the server has a token but was started without --share-corpus",
    429: "The server could not answer in time, or its queue is full. Retry-After says when to try again",
    503: "The time ran out while others were served, or the model could not be used",
    # This entry keeps FastAPI from listing status 422, which is never sent.
    "4XX": "The token, the content type or the size is wrong",
}


def create_app(served: ServedModel, calls: Calls, guard: Guard) -> FastAPI:
    summary = "Sentences that obey hard constraints."
    app = FastAPIOffline(redoc_url=None, title="wordpin", summary=summary, version=__version__)
    app.middleware("http")(guard)
    _add_error_handlers(app)

    @app.middleware("http")
    async def counted(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        status = 500
        try:
            response = await call_next(request)
            status = response.status_code
            return response
        finally:
            if request.scope["path"] == GENERATE:
                calls.metrics.calls.labels(status).inc()

    @app.post(
        GENERATE,
        response_model=Reply,
        responses={status: {"model": Refusal, "description": text} for status, text in STATUSES.items()},
        dependencies=[Depends(HTTPBearer(auto_error=False))] if guard.token else [],
    )
    async def generate(call: Call, http: Request) -> Response:
        """Writes sentences for each request.

        At the time limit, each request gets the sentences that it has so far, and a shortfall.
        """
        guard.check_requests(call.requests)
        return await calls.answer(call.requests, http)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Returns the digest of the model that is served."""
        return {"model": served.service.digest}

    @app.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Returns the server's metrics in Prometheus's text format."""
        return Response(generate_latest(calls.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    generic = app.openapi
    app.openapi = lambda: described_for(None if guard.token else served.service, generic())  # type: ignore[method-assign]
    app.include_router(page_routes(served, guard), prefix="/page", include_in_schema=False)
    app.mount("/static", StaticFiles(directory=PAGE))
    return app


def _add_error_handlers(app: FastAPI) -> None:
    """Makes every error response a JSON object with the one key `error`."""

    @app.exception_handler(BusyError)
    async def busy(_: Request, error: BusyError) -> Response:
        return refusal(error.status, str(error), Retry_After=error.retry_after)

    @app.exception_handler(WordpinError)
    async def refused(_: Request, error: WordpinError) -> Response:
        is_callers = isinstance(error, UserError) and not isinstance(error, SetupError)
        return refusal(400 if is_callers else 503, str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return refusal(400, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.")

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: Any) -> Response:
        return refusal(error.status_code, f"{error.detail}.", **error.headers or {})

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        return refusal(500, "The server has failed. Its log says why.")
