"""Real servers on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        time.sleep(0.2)
    return result


def answers(url):
    with suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


def ask(api, path, **query):
    """A POST to Prefect's API."""
    request = urllib.request.Request(f"{api}/{path}", json.dumps(query).encode(), {"Content-Type": "application/json"})

    def reply():
        try:
            with urllib.request.urlopen(request) as response:
                return response.read() or "null"
        except urllib.error.HTTPError as error:
            if error.code != 503:  # SQLite is busy; Prefect's own client tries again too
                raise

    return json.loads(wait_until(reply, path))


@contextmanager
def running(command, log, cwd=None, env=None, programs=Path(sys.executable).parent):
    """Ends the process and its children afterwards. The folder `programs` comes first on their PATH."""
    environment = dict(env or os.environ)
    environment["PATH"] = os.pathsep.join([str(programs), environment["PATH"]])
    with log.open("w") as file:
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=environment, stdout=file, stderr=file, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def mlflow_server(database, folder, port=None):
    """The application that `mlflow server` runs, in one process and without its job workers."""
    port = port or free_port()
    command = ["uvicorn", "mlflow.server.fastapi_app:app", "--host", "127.0.0.1", "--port", port]
    stores = {
        "_MLFLOW_SERVER_FILE_STORE": f"sqlite:///{database}",
        "_MLFLOW_SERVER_ARTIFACT_ROOT": f"{folder}/artifacts",
    }
    with running(command, folder / "mlflow.log", folder, os.environ | stores):
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/health"), "MLflow")
        yield f"http://127.0.0.1:{port}"
