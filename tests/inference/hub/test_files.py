"""Hugging Face's own client, against a small hub on loopback."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.servers import free_port

COMMIT = "c" * 40
FIND = """
import sys
from wordpin.errors import plain_errors
from wordpin.inference.hub.files import find_model, licence_of
with plain_errors():
    files = find_model(sys.argv[1])
    print(*files.sha256, licence_of(files))
"""


@pytest.fixture
def hub(base_model):
    """It has `open/model`, and `gated/model`, which shows its list of files and keeps the files."""
    files = {path.name: path.read_bytes() for path in base_model.iterdir()}
    listing = [
        {"type": "file", "path": n, "size": len(c), "oid": hashlib.sha1(c).hexdigest()} for n, c in files.items()
    ]

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path, status, headers = self.path.partition("?")[0], 200, {"X-Repo-Commit": COMMIT}
            if "/tree/" in path:
                body = json.dumps(listing).encode()
            elif path.startswith("/api/"):
                siblings = [{"rfilename": name} for name in files]
                body = json.dumps({"id": "open/model", "sha": COMMIT, "siblings": siblings}).encode()
            elif path.startswith("/gated/"):
                status, headers, body = 401, {"X-Error-Code": "GatedRepo"}, b""
            else:
                body = files[path.rpartition("/")[2]]
                headers["ETag"] = hashlib.sha1(body).hexdigest()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.server_port
        server.shutdown()


def find(name, port, cache):
    variables = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_CACHE": str(cache)}
    result = subprocess.run(
        [sys.executable, "-c", FIND, name], env=os.environ | variables, capture_output=True, text=True
    )
    assert "Traceback" not in result.stderr
    return result


def test_a_cache_with_the_weights_alone_is_completed_and_then_needs_no_hub(hub, base_model, tmp_path):
    (snapshot := tmp_path / "models--open--model/snapshots" / COMMIT).mkdir(parents=True)
    (tmp_path / "models--open--model/refs").mkdir()
    (tmp_path / "models--open--model/refs/main").write_text(COMMIT)
    for name in ("config.json", "model.safetensors"):
        shutil.copyfile(base_model / name, snapshot / name)
    found = find("open/model", hub, tmp_path).stdout
    assert {"tokenizer.json", "model.safetensors", "cc0-1.0"} <= set(found.split())
    assert find("open/model", free_port(), tmp_path).stdout == found


def test_a_gated_model_is_explained(hub, tmp_path):
    result = find("gated/model", hub, tmp_path)
    assert result.returncode == 2 and "Accept its licence" in result.stderr and "HF_TOKEN" in result.stderr


def test_a_hub_that_does_not_answer_gets_one_message(tmp_path):
    result = find("a/b", free_port(), tmp_path)
    assert result.returncode == 1
    assert "The model a/b is not on this machine, and the hub did not give it" in result.stderr
