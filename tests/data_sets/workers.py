"""A real Dask scheduler and its workers, each a process on loopback."""

from contextlib import ExitStack, contextmanager

from distributed import Client

from tests.servers import free_port, running

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask_cluster(logs, count):
    """Yields its address, and the workers' processes with the scheduler's last.

    They run in an empty folder, and so share no file by its name.
    """
    port, home = free_port(), logs / "dask"
    address = f"tcp://127.0.0.1:{port}"
    home.mkdir()
    with ExitStack() as stack:
        command = ["dask", "scheduler", *ON_LOOPBACK, "--port", port]
        scheduler = stack.enter_context(running(command, logs / "scheduler.log", home))
        command = ["dask", "worker", address, *ON_LOOPBACK, "--nthreads", 1, "--no-nanny", "--local-directory", home]
        workers = [stack.enter_context(running(command, logs / f"worker{at}.log", home)) for at in range(count)]
        with Client(address, timeout=120) as client:
            client.wait_for_workers(count, 120)
        yield address, [*workers, scheduler]
