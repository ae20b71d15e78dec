import http.client
import json
import shutil
import socket
import urllib.request
import weakref
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from tests.server.conftest import TOKEN, serving
from tests.servers import wait_until
from wordpin import Generator, __version__
from wordpin.cli.serve import listening_on
from wordpin.generation.service import Service
from wordpin.lineage.manifest import Manifest
from wordpin.server.served import Served
from wordpin.storage import atomically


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
        assert [server.call("/v1/generate", slow, Authorization=each)[0] for each in ("", "Bearer wrong")] == [401, 401]
        with ThreadPoolExecutor() as pool:
            replies = dict(pool.map(lambda _: server.call("/v1/generate", slow), range(3)))
    assert replies.keys() == {200, 429}
    first, second = replies[200]["results"]
    assert first["sentences"] and "time limit" in second["shortfall"] and "Loosen" not in second["shortfall"]


def test_work_stops_when_its_client_hangs_up_and_a_busy_server_says_when_to_return(tuned_bundle, tmp_path):
    with serving(tuned_bundle, tmp_path, "--time-limit", 86_400, "--queue", 1) as server:
        connection, other = (http.client.HTTPConnection(server.address.removeprefix("http://")) for _ in range(2))
        body, headers = json.dumps({"requests": [{"n": 1000}] * 2}), {"Content-Type": "application/json"}
        connection.request("POST", "/v1/generate", body, headers)
        wait_until(lambda: server.metrics()["wordpin_calls_in_progress"] == 1, "the call")
        other.request("POST", "/v1/generate", body, headers)
        reply = other.getresponse()
        assert reply.status == 429 and int(reply.headers["Retry-After"]) >= 1
        connection.close()
        wait_until(lambda: not server.metrics()["wordpin_calls_in_progress"], "the call's end")
        assert server.generate(n=2)[0] == 200
        metrics = server.metrics()
    assert metrics["wordpin_sentences_total"] == 2
    assert [metrics[f'wordpin_calls_total{{status="{status}"}}'] for status in (200, 429, 499)] == [1, 1, 1]


def test_the_schema_has_types_and_only_the_statuses_that_are_sent(server):
    schema = server.call("/openapi.json")[1]
    assert schema["info"]["version"] == __version__
    assert "422" not in schema["paths"]["/v1/generate"]["post"]["responses"]
    request = schema["components"]["schemas"]["Call"]["properties"]["requests"]["items"]
    validator = jsonschema.Draft202012Validator(request)
    good = {"words": {"a": 2, "b": None}, "length": [3, 9], "safe": True, "ban": "x", "starts_with": "The", "n": 1}
    assert validator.is_valid(good) and validator.is_valid({"words": ["a@2", ["b", 3]], "length": "3-9", "seed": None})
    assert len(request["properties"]) >= 13
    assert [key for key in request["properties"] if validator.is_valid({key: 0.5})] == ["min_sense"]


def test_every_error_has_the_same_shape_and_health_answers_to_head(server):
    assert server.call("/nowhere") == (404, {"error": "Not Found."})
    assert server.call("/v1/generate") == (405, {"error": "Method Not Allowed."})
    with urllib.request.urlopen(urllib.request.Request(f"{server.address}/healthz", method="HEAD")) as reply:
        assert reply.status == 200


def test_connections_do_not_wait_to_fill_a_packet():
    with listening_on("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_broken_champion_is_loaded_once_and_again_when_it_is_mended(bundle, tmp_path):
    folder, loads = shutil.copytree(bundle, tmp_path / "champion"), []
    served = Served(lambda: str(folder), lambda model: loads.append(model) or Service.load(model))
    old, manifest = weakref.ref(served.service.writer), Manifest.load(folder)
    Manifest(**dict(manifest) | {"writing": manifest.writing | {"temperature": 0.5}}).save(folder)
    (folder / "names.json").rename(tmp_path / "names.json")
    for _ in range(3):
        served.refresh()
    assert (len(loads), served.service.digest) == (2, manifest.digest)
    (tmp_path / "names.json").rename(folder / "names.json")
    served.refresh()
    assert len(loads) == 3 and served.service.digest != manifest.digest
    assert old() is None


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
