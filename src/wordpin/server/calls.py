"""Answers the calls of /v1/generate. Each has a thread that reads its requests, and then waits on the search loop."""

import asyncio
import math
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import Request as HttpRequest
from fastapi import Response
from fastapi.responses import JSONResponse

from wordpin.calls import Call, working_on
from wordpin.generation.request import Request
from wordpin.generation.service import requests_of_call
from wordpin.server.admission import Admission, BusyError
from wordpin.server.metrics import Metrics
from wordpin.server.served import ServedModel

CLIENT_HUNG_UP = 499  # This is nginx's status for a closed connection. It appears only in the metrics.


class Calls:
    def __init__(self, served: ServedModel, admission: Admission) -> None:
        self._served, self._admission, self.metrics = served, admission, Metrics(served, admission)
        self._threads = ThreadPoolExecutor(admission.most_calls)

    def warm_up(self) -> None:
        """Measures the time per round with a batch of requests, so that admission can judge even the first calls."""
        service = self._served.service
        if not service.writer.is_local:  # A remote endpoint may charge for these requests.
            return
        requests = [Request(seed=seed, n=1) for seed in range(service.loop.batch_size)]
        with working_on(call := Call()):
            list(service.answers(requests))
        self._admission.measure(call.seconds, call.rounds)

    async def answer(self, given: list[dict[str, Any]], http: HttpRequest) -> Response:
        started = time.monotonic()
        self._admission.require_room()
        requests = await asyncio.to_thread(requests_of_call, given)
        call = self._admission.admit(max(sum(map(self._rounds_for, requests)), 1), started)
        listening = asyncio.create_task(_abandon_on_hang_up(call, http))
        try:
            results = await asyncio.wrap_future(self._threads.submit(self._results, requests, call))
        finally:
            listening.cancel()
            self._admission.release(call)
        if call.is_abandoned:
            return Response(status_code=CLIENT_HUNG_UP)
        sentences = sum(len(result["sentences"]) for result in results)
        if call.is_over and not sentences and call.had_company:
            raise BusyError(503, "The server was too busy to answer in time.", self._admission.time_limit / 2)
        self.metrics.seconds.observe(time.monotonic() - started)
        self.metrics.sentences.inc(sentences)
        self.metrics.shortfalls.inc(sum(bool(result["shortfall"]) for result in results))
        return JSONResponse({"results": results})

    def _rounds_for(self, request: Request) -> int:
        """Estimates the cost of a request, as the equivalent number of rounds at normal effort."""
        writer = self._served.service.writer
        rounds = math.ceil(request.n / writer.max_kept_per_round)
        return writer.rules.at_effort(rounds, request.values.get("effort", "normal"))

    def _results(self, requests: list[Request], call: Call) -> list[dict[str, Any]]:
        with working_on(call):
            return self._served.service.results(requests)


async def _abandon_on_hang_up(call: Call, http: HttpRequest) -> None:
    while (await http.receive())["type"] != "http.disconnect":
        pass
    call.is_abandoned = True
