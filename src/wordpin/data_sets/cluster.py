"""Answers requests on the workers of a Dask scheduler, and returns the answers in the order of the requests.

A request's sentences do not depend on its batch, so any worker gives the same answer. The scheduler reassigns a lost
worker's requests. The bundle's files are sent with the work, so workers need no shared disk.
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
TASKS_PER_THREAD = 4  # tasks are queued ahead, so that one slow task leaves no worker idle
CONNECTING_SECONDS = 10

Files = dict[str, bytes]  # the contents of a bundle's files, by relative path

_loading = threading.Lock()
_loaded: dict["GeneratorSpec", Service] = {}  # a worker's cache of the last generator that it loaded


class GeneratorSpec(NamedTuple):
    """Tells a worker which generator to load, and what it must match."""

    model: str  # the name to load it by, if it has no bundle
    reranker: str | None
    device: Device
    identity: tuple[tuple[str, str], ...]


class Exclusions(NamedTuple):
    """The text that the project has excluded since the model was built. Workers cannot read params.yaml."""

    documents: frozenset[int]
    text: Removed


class Cluster:
    def __init__(self, client: Any, service: Service, spec: GeneratorSpec, files: Files) -> None:
        import dask

        self._client, self._service, self._spec = client, service, spec
        # The files are sent as a task's result, which the scheduler can recompute. Scattered data would be lost with
        # its workers.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"}):
            self._files = client.submit(dict, files, pure=False)

    def answers(self, requests: Iterable[Request]) -> Generator[Answer, None, None]:
        upcoming, tasks = iter(requests), deque[Callable[[], Iterable[Answer]]]()
        while True:
            most = TASKS_PER_THREAD * max(sum(self._client.nthreads().values()), 1)
            while len(tasks) < most and (batch := list(itertools.islice(upcoming, REQUESTS_A_TASK))):
                if any("real" in request.values for request in batch):  # only this process has the corpus
                    tasks.append(partial(self._service.answers, batch))
                else:
                    task = self._client.submit(_answer, self._spec, self._files, self._exclusions(), batch, pure=False)
                    tasks.append(task.result)
            if not tasks:
                return
            yield from tasks.popleft()()

    def _exclusions(self) -> Exclusions:
        service = self._service
        return Exclusions(
            frozenset() if service.writer.is_local else service.excluded_documents(), service.removed_since()
        )


@contextmanager
def connected(address: str, service: Service, model: str, device: Device) -> Iterator[Cluster]:
    """Connects to a scheduler, and turns Dask's failures into wordpin's errors.

    Call it while the service is open, when its bundle is on disk.
    """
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
    spec = GeneratorSpec(model, service.reranker_facts.get("reranker"), device, _identity_of(service))
    with client:
        if not client.nthreads():
            say(f"Waiting for a worker. Start one with `dask worker {address}`.")
        try:
            yield Cluster(client, service, spec, files)
        except distributed.KilledWorker as error:
            raise TransientError("Worker after worker died on the same requests. Do they lack memory?") from error
        except Exception as error:
            # A client without its scheduler fails in many ways, even with an AttributeError.
            if client.status != "running" or isinstance(error, CancelledError | distributed.comm.CommClosedError):
                raise TransientError(f"The scheduler at {address} was lost. The same command carries on.") from error
            if isinstance(error, ModuleNotFoundError) or (
                type(error) is RuntimeError and "deserialization" in str(error)
            ):
                raise UserError("The scheduler and its workers each need this release of wordpin installed.") from error
            raise


def _identity_of(service: Service) -> tuple[tuple[str, str], ...]:
    """Returns the version and the digests that must be the same on every worker, each with its name for messages."""
    return (
        ("release of wordpin", __version__),
        ("model", service.digest),
        ("critic", service.critic.digest if service.critic else "none"),
        ("reranker", str(service.reranker_facts.get("reranker_sha256"))),
    )


def _answer(spec: GeneratorSpec, files: Files, exclusions: Exclusions, requests: list[Request]) -> list[Answer]:
    """Answers requests on a worker. The worker's threads share one model, so their requests are batched together."""
    with _loading:
        if spec not in _loaded:
            _loaded.clear()
            _loaded[spec] = _load(spec, files)
        service = _loaded[spec]
        service.excluded_documents = lambda: exclusions.documents  # type: ignore[method-assign]
        service.removed_since = lambda: exclusions.text  # type: ignore[method-assign]
    return list(service.answers(requests))


def _load(spec: GeneratorSpec, files: Files) -> Service:
    """Loads the generator on a worker. Raises `SetupError` if it differs from the client's."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        service = Service.load(folder if files else spec.model, spec.reranker, device=spec.device)
    service.root = None
    for (what, wanted), (_, found) in zip(spec.identity, _identity_of(service), strict=True):
        if found != wanted:
            raise SetupError(
                f"A worker's {what} is {found:.16}, and this command's is {wanted:.16}. Make them the same."
            )
    say(f"wordpin: Loaded {service.digest:.16}.")
    return service
