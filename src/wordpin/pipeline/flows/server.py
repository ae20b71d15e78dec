"""Finds or starts the Prefect server that flows report to. Prefect reads its settings on import, so use this first."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from wordpin.console import say
from wordpin.errors import TransientError
from wordpin.paths import STATE
from wordpin.pipeline.flows import tethered
from wordpin.pipeline.flows.lock import file_lock
from wordpin.proxy import bypass_proxy_on_loopback
from wordpin.storage import write_text

HOME = STATE / "prefect"
ADDRESS = HOME / "address"  # of the running server, if any
START_SECONDS = 120


@contextmanager
def prefect_server(*, lasting: bool = False) -> Iterator[None]:
    """Uses the server in PREFECT_API_URL or else the project's own, which it starts on loopback if need be."""
    bypass_proxy_on_loopback()
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    os.environ["PREFECT_HOME"] = str(HOME.resolve())
    with ExitStack() as stack:
        with ExitStack() as starting:
            starting.enter_context(file_lock("prefect"))  # two servers must not share one database
            address = ADDRESS.read_text() if ADDRESS.exists() else None
            if not (address and _answers(address)):
                if not lasting:
                    stack.enter_context(starting.pop_all())
                address = stack.enter_context(_started())
                write_text(ADDRESS, address)
                stack.callback(ADDRESS.unlink, missing_ok=True)
        if lasting:
            say(f"Prefect is at {address.removesuffix('/api')}")
        os.environ["PREFECT_API_URL"] = address
        yield


@contextmanager
def _started() -> Iterator[str]:
    HOME.mkdir(parents=True, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, log = f"http://127.0.0.1:{port}/api", HOME / "server.log"
    command = [sys.executable, "-m", tethered.__name__]
    command += [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    # By default a run's lease on the deployment's one slot is lost with the server, and the slot is never freed.
    leases = {"PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem"}
    with log.open("w") as file:
        # In its own session, so that Ctrl-C reaches the flow first and its last state is still recorded.
        variables = leases | os.environ | {"PREFECT_API_URL": address}
        server = subprocess.Popen(
            command, env=variables, stdin=subprocess.PIPE, stdout=file, stderr=file, start_new_session=True
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(address):
            if server.poll() is not None or time.monotonic() > deadline:
                raise TransientError(f"Prefect's server did not start. See {log}.")
            time.sleep(0.2)
        yield address
    finally:
        server.communicate()  # closes its input, and waits


def _answers(address: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"{address}/health", timeout=5):
        return True
    return False
