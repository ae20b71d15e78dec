import re
import socket
import urllib.request

import jsonschema
import pytest

from tests.servers import answers, running, wait_until
from wordpin import __version__
from wordpin.cli.serve import listening_on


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


def test_a_stalled_client_does_not_keep_the_server_from_ending(bundle, tmp_path):
    log = tmp_path / "log"
    with running(["wordpin", "serve", "--model", bundle, "--port", 0, "--time-limit", 1], log, tmp_path) as process:
        wait_until(lambda: "Serving" in log.read_text(), "the server")
        address = re.search(r"http://[\d.:]+", log.read_text())[0]
        wait_until(lambda: answers(f"{address}/healthz"), "the server")
        with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as client:
            head = "POST /v1/generate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            client.sendall(f"{head}Content-Length: 99\r\n\r\n{{".encode())
            assert answers(f"{address}/healthz")  # by now it has begun to read the stalled call
            process.terminate()
            process.wait(60)
    assert "Traceback" not in log.read_text()


def test_the_schema_describes_every_key_and_field_and_its_example_works(server):
    schemas = server.call("/openapi.json")[1]["components"]["schemas"]
    request = schemas["Call"]["properties"]["requests"]["items"]
    for schema in (request, *schemas.values()):
        assert [name for name, own in schema["properties"].items() if len(own.get("description", "")) < 20] == []
    assert "sentiment: negative, positive" in request["properties"]["labels"]["description"]
    status, reply = server.call("/v1/generate", schemas["Call"]["examples"][0])
    assert status == 200 and reply["results"][0]["sentences"][0]["asked_labels"] == {"sentiment": "negative"}


def test_a_server_with_a_token_shows_no_label_to_those_without_it(private_server):
    assert "negative" not in str(private_server.call("/openapi.json", Authorization="")[1])


@pytest.mark.parametrize("bad", [{"words": "musik"}, {"length": "long"}, {"labels": {"sentiment": "bored"}}])
def test_an_error_names_the_request_that_failed(server, bad):
    status, reply = server.call("/v1/generate", {"requests": [{"words": "music"}, bad, {}]})
    assert status == 400 and reply["error"].startswith("requests[1]: ")
