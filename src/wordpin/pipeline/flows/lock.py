"""Lets one run at a time work in a project, whether it is a flow or a plain `dvc repro`."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

from wordpin.console import say
from wordpin.paths import STATE

RWLOCK = Path(".dvc/tmp/rwlock")  # DVC lists here which processes are using which paths
POLL_SECONDS = 0.5
WAITING = "Waiting for another run in this project to end."


@contextmanager
def file_lock(name: str) -> Iterator[None]:
    """Waits for a lock, which the system releases if its process dies."""
    STATE.mkdir(exist_ok=True)
    lock = FileLock(STATE / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(WAITING)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def project_lock() -> Iterator[None]:
    """Waits for other flows, and for a `dvc repro` that is running."""
    with file_lock("flow"):
        wait_for_dvc()
        yield


def wait_for_dvc() -> bool:
    """Waits until each DVC command that another process started has ended. Returns whether there was one."""
    if others := _other_dvc_processes():
        say(WAITING)
    while any(map(_is_running, others)):
        time.sleep(POLL_SECONDS)
    return bool(others)


def _other_dvc_processes() -> list[psutil.Process]:
    listed = _read_rwlock()
    users = [*listed.get("write", {}).values(), *(user for own in listed.get("read", {}).values() for user in own)]
    this, others = psutil.Process(), []
    for pid in {user["pid"] for user in users}:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            is_related = this in process.parents() or process in (this, *this.parents())
            # The id of one that was killed may since have gone to another program.
            if not is_related and "dvc" in " ".join(process.cmdline()):
                others.append(process)
    return others


def _read_rwlock() -> dict[str, Any]:
    """DVC rewrites the file in place. One that stays unreadable was left by a kill, and would stop every command."""
    with suppress(FileNotFoundError):
        while True:
            written = RWLOCK.stat().st_mtime_ns
            with suppress(ValueError):
                return json.loads(RWLOCK.read_bytes())
            time.sleep(2 * POLL_SECONDS)
            if RWLOCK.stat().st_mtime_ns == written:
                RWLOCK.unlink()
    return {}


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
