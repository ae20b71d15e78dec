import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers import wait_until
from tests.serving.conftest import serving
from wordpin import Generator
from wordpin.lineage.manifest import Manifest
from wordpin.storage import atomically
from wordpin.turns import OutOfTimeError, Turns, checkpoint

TOKEN = "sixteen-characters-or-more"


def test_a_call_gives_what_python_gives(server, generator):
    requests = [{"words": {"music": 2}, "labels": {"sentiment": "positive"}, "safe": True}, {"words": "plot", "n": 2}]
    assert server.call("/v1/generate", {"requests": requests}) == (200, {"results": generator.answer(requests)})
    assert "labels" in str(server.call("/openapi.json")[1]["components"]["schemas"]["Call"])


@pytest.mark.parametrize(
    ("body", "headers", "status", "message"),
    [
        ({"requests": [{"words": "musik"}]}, {}, 400, "'musik' is not in"),
        ({"requests": [{"words": "\ud800"}]}, {}, 400, ""),
        ({"request": []}, {}, 400, "requests"),
        (b"{", {}, 400, "JSON"),
        ({"requests": []}, {"Host": "example.org"}, 400, "only to localhost"),
        ({"requests": []}, {"Content-Type": "text/plain"}, 415, "Send JSON"),
        (b"{}", {"Content-Length": str(2**25)}, 413, "16 MiB"),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(server, body, headers, status, message):
    found, reply = server.call("/v1/generate", body, **headers)
    assert found == status and message in reply["error"]


def test_an_address_beyond_loopback_needs_a_token(wordpin, bundle):
    result = wordpin("serve", "--model", bundle, "--host", "not an address")
    assert result.status == 2 and "WORDPIN_TOKEN" in result.err


def test_a_token_a_time_limit_and_a_full_queue(bundle, tmp_path):
    slow = {"requests": [{"n": 1000, "length": [15, 20]}] * 2}
    with serving(bundle, tmp_path, "--time-limit", 1.5, "--queue", 1, WORDPIN_TOKEN=TOKEN) as server:
        assert server.generate()[0] == server.call("/v1/generate", slow, Authorization="Bearer wrong")[0] == 401
        with ThreadPoolExecutor() as pool:
            replies = dict(
                pool.map(lambda _: server.call("/v1/generate", slow, Authorization=f"Bearer {TOKEN}"), range(3))
            )
    assert replies.keys() == {200, 429}
    first, second = replies[200]["results"]
    assert first["sentences"] and "time limit" in second["shortfall"]


def test_a_slow_request_gives_way_to_a_quick_one():
    turns, begun, answered = Turns(60), threading.Event(), threading.Event()

    def slow():
        with turns.taken():
            begun.set()
            while not answered.wait(0.01):
                checkpoint()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(slow)
        begun.wait()
        with turns.taken():
            assert not running.done()
        answered.set()
        running.result()
    with pytest.raises(OutOfTimeError), Turns(0.05).taken():
        while True:
            checkpoint()


def test_a_new_champion_is_taken_up_without_a_failure_and_a_broken_one_is_not(bundle, tmp_path):
    def crown(change):
        with atomically(tmp_path / ".wordpin/champions/tiny") as folder:
            manifest = Manifest.load(shutil.copytree(bundle, folder))
            manifest = Manifest(**dict(manifest) | change(manifest))
            manifest.save(folder)
        return manifest.digest

    def model():
        status, reply = server.generate(words="music")
        assert status == 200
        return reply["results"][0]["sentences"][0]["receipt"]["model"]

    with serving(bundle, tmp_path) as server:
        old = model()
        crown(lambda manifest: {"files": manifest.files | {"names.json": "0" * 64}})
        wait_until(lambda: model() == old and "Still serving" in (tmp_path / "log").read_text(), "the refusal")
        new = crown(lambda manifest: {"writing": manifest.writing | {"temperature": 0.5}})
        wait_until(lambda: model() == new, "the new champion")
        assert server.call("/healthz") == (200, {"model": new})
        expected = Generator.load(tmp_path / ".wordpin/champions/tiny").answer([{"words": "plot"}])
        assert server.generate(words="plot")[1]["results"] == expected
