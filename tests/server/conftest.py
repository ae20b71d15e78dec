import json
import os
import re
import shutil
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from tests.browser import chromium
from tests.servers import running, wait_until
from tests.worksheets.conftest import import_deck  # noqa: F401 (the page's tests use this fixture too)

TOKEN = "sixteen-characters-or-more"


class Server:
    def __init__(self, address, folder, token):
        self.address, self.folder, self.token = address, folder, token

    def call(self, path, body=None, **headers):
        """Returns the status and the JSON. The server's token is sent, unless `Authorization` is given."""
        if self.token:
            headers.setdefault("Authorization", f"Bearer {self.token}")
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
        yield Server(re.search(r"http://[\d.:]+", log.read_text())[0], folder, variables.get("WORDPIN_TOKEN"))
    assert "Traceback" not in log.read_text()


@pytest.fixture(scope="session")
def server(bundle, tmp_path_factory):
    with serving(bundle, tmp_path_factory.mktemp("served")) as server:
        yield server


@pytest.fixture(scope="session")
def private_server(bundle, tmp_path_factory):
    """This server has a token, and does not share its corpus."""
    with serving(bundle, tmp_path_factory.mktemp("private"), WORDPIN_TOKEN=TOKEN) as server:
        yield server


@pytest.fixture(scope="session")
def sharing_server(bundle, tmp_path_factory):
    with serving(bundle, tmp_path_factory.mktemp("sharing"), "--share-corpus", WORDPIN_TOKEN=TOKEN) as server:
        yield server


@pytest.fixture
def page(request):
    server = request.getfixturevalue(getattr(request, "param", "server"))
    with chromium() as browser:
        page, addresses, errors = browser.new_context(viewport={"width": 375, "height": 700}).new_page(), [], []
        page.on("request", lambda request: addresses.append(request.url))
        page.on("pageerror", errors.append)
        if server.token:
            page.add_init_script(f"sessionStorage.token = {server.token!r}")
        page.goto(server.address)
        yield page
    assert addresses and all(address.startswith((server.address, "data:", "blob:")) for address in addresses)
    assert not errors
