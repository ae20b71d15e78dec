"""Keeps track of the processes of one run's stages, so that stopping the run stops them all."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from wordpin.errors import WordpinError


class Processes:
    def __init__(self) -> None:
        self._running: list[psutil.Process] = []
        self._is_stopped, self._lock = False, threading.Lock()

    @contextmanager
    def start(self, command: list[str], **options: Any) -> Iterator["subprocess.Popen[str]"]:
        with self._lock:
            self._require_going()
            process = subprocess.Popen(command, **options)
            self._running.append(psutil.Process(process.pid))
        with process:
            yield process
        self._require_going()  # or its failure would be taken for one that is worth a retry

    def stop(self) -> None:
        """Signals every descendant process, since DVC passes no signal on to its stage."""
        with self._lock:
            self._is_stopped = True
        for process in self._running:
            with suppress(psutil.NoSuchProcess):
                for each in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        each.terminate()

    def _require_going(self) -> None:
        if self._is_stopped:
            raise WordpinError("The run was stopped.")
