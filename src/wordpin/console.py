"""Messages and progress bars. Both go to standard error, which leaves standard output to results."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from wordpin.events import emit

QUIET_SECONDS, FLOW_QUIET_SECONDS = 15.0, 20.0  # a flow passes on what its stages say, so it waits longer

_bars: list[Progress] = []
_last_said = time.monotonic()


def say(message: str) -> None:
    global _last_said
    _last_said = time.monotonic()
    if not emit("message", message):
        print(message, file=sys.stderr, flush=True)


@contextmanager
def heartbeat(name: str, quiet_seconds: float = QUIET_SECONDS) -> Iterator[None]:
    """Says that the work goes on, and how far its bar has got, whenever nothing has been said for `quiet_seconds`."""
    is_over, started = threading.Event(), time.monotonic()

    def watch() -> None:
        while not is_over.wait(quiet_seconds / 10):
            going = [(bar, task) for bar in list(_bars) for task in bar.tasks if not task.finished]
            is_quiet = time.monotonic() - max(_last_said, started) >= quiet_seconds
            if is_quiet and all(bar.disable for bar, _ in going):
                shares = "".join(f"; {task.description} {task.percentage:.0f}%" for _, task in going)
                say(f"{name}: at work for {time.monotonic() - started:.0f} s{shares}")

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


@contextmanager
def progress_bar(*, shown: bool = True, beside_results: bool = False) -> Iterator[Progress]:
    """Shows a bar on a terminal, and nothing in a log file. With `beside_results`, printed lines scroll above it."""
    console = Console(stderr=True)
    is_shown = shown and console.is_terminal
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=beside_results and sys.stdout.isatty(),
        disable=not is_shown,
        auto_refresh=is_shown,  # with it, a bar that is not shown would not count either
    )
    _bars.append(bar)
    try:
        with bar:
            yield bar
    finally:
        _bars.remove(bar)
