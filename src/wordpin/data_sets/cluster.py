"""Answers requests on the workers of a Dask scheduler, and gives the answers back in their order.

A request's sentences do not depend on what is written beside it, so it does not matter who answers it. The scheduler
gives a lost worker's requests to another. A bundle travels with the work, so workers need no shared disk.
"""

import itertools
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from wordpin.console import say
from wordpin.corpus.removed import Removed
from wordpin.errors import SetupError, TransientError, UserError
from wordpin.generation.request import Request
from wordpin.generation.sentence import Answer
from wordpin.generation.service import Service
from wordpin.lineage.manifest import MANIFEST
from wordpin.models.training.settings import Device
from wordpin.version import __version__

REQUESTS_A_TASK = 8
TASKS_A_THREAD = 4  # that are sent ahead, so that one slow task idles no worker
CONNECTING_SECONDS = 10

Files = dict[str, bytes]  # a bundle's, by their paths in it

_loading = threading.Lock()
_loaded: dict["Order", Service] = {}  # on a worker: the last that it was asked for


class Order(NamedTuple):
    """Which generator a worker must load."""

    model: str  # by which one that has no bundle is loaded
    reranker: str | None
    device: Device
    identity: tuple[tuple[str, str], ...]


class LeftOut(NamedTuple):
    """What the project has excluded since the model was built. Workers cannot read params.yaml."""

    documents: frozenset[int]
    text: Removed


class Cluster:
    def __init__(self, client: Any, service: Service, order: Order, files: Files) -> None:
        import dask

        self._client, self._service, self._order = client, service, order
        # A task's result, which the scheduler can make again. Scattered data would be lost with its workers.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"}):
            self._files = client.submit(dict, files, pure=False)

    def answers(self, requests: Iterable[Request]) -> Generator[Answer, None, None]:
        upcoming, tasks = iter(requests), deque[Callable[[], Iterable[Answer]]]()
        while True:
            most = TASKS_A_THREAD * max(sum(self._client.nthreads().values()), 1)
            while len(tasks) < most and (own := list(itertools.islice(upcoming, REQUESTS_A_TASK))):
                if any("real" in request.values for request in own):  # only this process has the corpus
                    tasks.append(partial(self._service.answers, own))
                else:
                    task = self._client.submit(_answer, self._order, self._files, self._left_out(), own, pure=False)
                    tasks.append(task.result)
            if not tasks:
                return
            yield from tasks.popleft()()

    def _left_out(self) -> LeftOut:
        service = self._service
        return LeftOut(frozenset() if service.writer.is_local else service.withdrawn(), service.removed_since())


@contextmanager
def connected(address: str, service: Service, model: str, device: Device) -> Iterator[Cluster]:
    """Call it while the service is open, when its bundle is on disk."""
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise UserError('A scheduler needs Dask. Install it with `pip install "wordpin[dask]"`.') from error
    try:
        client = distributed.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UserError(f"{address!r} is no scheduler's address, such as tcp://127.0.0.1:8786.") from error
    except OSError as error:
        raise TransientError(f"The scheduler at {address} does not answer. Start it with `dask scheduler`.") from error
    names = [MANIFEST, *service.manifest.files] if service.manifest else []
    files = {name: (service.folder / name).read_bytes() for name in names} if service.folder else {}
    order = Order(model, service.reranker_facts.get("reranker"), device, _identity_of(service))
    with client:
        if not client.nthreads():
            say(f"Waiting for a worker. Start one with `dask worker {address}`.")
        try:
            yield Cluster(client, service, order, files)
        except distributed.KilledWorker as error:
            raise TransientError("Worker after worker died on the same requests. Do they lack memory?") from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise TransientError(f"The scheduler at {address} was lost.") from error
        except (RuntimeError, ModuleNotFoundError) as error:
            if isinstance(error, RuntimeError) and "deserialization" not in str(error):
                raise
            raise UserError("The scheduler and its workers each need this release of wordpin installed.") from error


def _identity_of(service: Service) -> tuple[tuple[str, str], ...]:
    return (
        ("release of wordpin", __version__),
        ("model", service.digest),
        ("critic", service.critic.digest if service.critic else "none"),
        ("reranker", str(service.reranker_facts.get("reranker_sha256"))),
    )


def _answer(order: Order, files: Files, left_out: LeftOut, requests: list[Request]) -> list[Answer]:
    """On a worker. Its threads share one model, and so one batch."""
    with _loading:
        if order not in _loaded:
            _loaded.clear()
            _loaded[order] = _load(order, files)
        service = _loaded[order]
        service.withdrawn = lambda: left_out.documents  # type: ignore[method-assign]
        service.removed_since = lambda: left_out.text  # type: ignore[method-assign]
    return list(service.answers(requests))


def _load(order: Order, files: Files) -> Service:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        service = Service.load(folder if files else order.model, order.reranker, device=order.device)
    service.root = None
    for (what, wanted), (_, own) in zip(order.identity, _identity_of(service), strict=True):
        if own != wanted:
            raise SetupError(f"A worker's {what} is {own:.16}, and this command's is {wanted:.16}. Make them the same.")
    say(f"wordpin: Loaded {service.digest:.16}.")
    return service
