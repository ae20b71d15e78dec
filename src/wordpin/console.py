"""Messages and progress bars. Both go to standard error, which leaves standard output to results."""

import sys

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from wordpin.events import emit


def say(message: str) -> None:
    if not emit("message", message):
        print(message, file=sys.stderr, flush=True)


def progress_bar(*, shown: bool = True, beside_results: bool = False) -> Progress:
    """A bar on a terminal; nothing in a log file. With `beside_results`, printed lines scroll above it."""
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=beside_results and sys.stdout.isatty(),
        disable=not (shown and console.is_terminal),
    )
