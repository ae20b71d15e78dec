import http.client
import json
from concurrent.futures import ThreadPoolExecutor

from tests.server.conftest import TOKEN, serving
from tests.servers import wait_until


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
