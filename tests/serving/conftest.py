import json
import os
import re
import shutil
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from tests.servers import running, wait_until


class Server:
    def __init__(self, address, folder):
        self.address, self.folder = address, folder

    def call(self, path, body=None, **headers):
        """The status and the JSON."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(self.address + path, content, {"Content-Type": "application/json", **headers})
        try:
            with urllib.request.urlopen(request, timeout=120) as reply:
                return reply.status, json.load(reply)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def metrics(self):
        with urllib.request.urlopen(f"{self.address}/metrics") as reply:
            lines = [line.rpartition(" ") for line in reply.read().decode().splitlines() if not line.startswith("#")]
        return {name: float(value) for name, _, value in lines}

    def generate(self, **request):
        return self.call("/v1/generate", {"requests": [request]})


@contextmanager
def serving(bundle, folder, *flags, command=("wordpin",), **variables):
    shutil.copytree(bundle.parent, folder / "data/tiny")
    log = folder / "log"
    with running([*command, "serve", "--port", 0, *flags], log, folder, os.environ | variables) as process:
        wait_until(lambda: "Serving" in log.read_text() or process.poll() is not None, "the server")
        assert process.poll() is None, log.read_text()
        yield Server(re.search(r"http://[\d.:]+", log.read_text())[0], folder)
    assert "Traceback" not in log.read_text()


@pytest.fixture(scope="session")
def server(bundle, tmp_path_factory):
    with serving(bundle, tmp_path_factory.mktemp("served")) as server:
        yield server
