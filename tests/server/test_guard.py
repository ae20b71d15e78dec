"""A server with a token gives out its corpus only with --share-corpus."""

import shutil

import pytest

from tests.server.conftest import TOKEN, serving
from tests.servers import wait_until
from wordpin.lineage.manifest import Manifest
from wordpin.storage import atomically

CORPUS_REQUESTS = [{"real": "only"}, {"real": "first"}, {"allow_copies": True}]


def trace(server):
    return server.call("/page/trace", {"model": server.call("/healthz")[1]["model"], "tokens": ["the", "music"]})


def offers(server):
    facts = server.call("/page/model", {})[1]
    return facts["has_real"], facts["shares_corpus"]


@pytest.mark.parametrize("asked", CORPUS_REQUESTS, ids=str)
def test_one_request_for_corpus_text_refuses_the_call_before_any_work(private_server, asked):
    before, refusals = private_server.metrics(), 'wordpin_calls_total{status="403"}'
    # The first request would get status 400 if it were read.
    status, reply = private_server.call("/v1/generate", {"requests": [{"n": 0}, {"words": "music", **asked}]})
    assert status == 403 and "--share-corpus" in reply["error"] and next(iter(asked)) in reply["error"]
    after = private_server.metrics()
    assert after[refusals] == before.get(refusals, 0) + 1
    assert after["wordpin_round_seconds"] == before["wordpin_round_seconds"]


def test_source_is_refused_and_the_page_is_told(private_server):
    status, reply = trace(private_server)
    assert status == 403 and "--share-corpus" in reply["error"]
    assert offers(private_server) == (False, False)


def test_keys_that_are_switched_off_need_no_flag(private_server, generator):
    request = {"words": "music", "real": None, "allow_copies": False}
    assert private_server.generate(**request) == (200, {"results": generator.answer([request])})


@pytest.mark.parametrize("name", ["server", "sharing_server"])
def test_the_corpus_is_shared_without_a_token_or_with_the_flag(request, name):
    server = request.getfixturevalue(name)
    results = [server.generate(words="music", n=1, **asked)[1]["results"][0] for asked in CORPUS_REQUESTS]
    assert [result["sentences"][0]["real"] for result in results] == [True, True, False]
    assert len(trace(server)[1]["nearest"]) == 3 and offers(server) == (True, True)


def test_the_flag_does_not_replace_the_token(sharing_server):
    assert sharing_server.call("/v1/generate", {"requests": [{"real": "only"}]}, Authorization="")[0] == 401


def test_a_new_champion_shares_no_more(bundle, tmp_path):
    with serving(bundle, tmp_path, WORDPIN_TOKEN=TOKEN) as server:
        with atomically(tmp_path / ".wordpin/champions/tiny") as folder:
            old = Manifest.load(shutil.copytree(bundle, folder))
            (new := Manifest(**dict(old) | {"writing": old.writing | {"temperature": 0.5}})).save(folder)
        wait_until(lambda: server.call("/healthz")[1]["model"] == new.digest, "the new champion")
        assert [server.generate(**asked)[0] for asked in CORPUS_REQUESTS] == [403] * 3
        assert trace(server)[0] == 403 and offers(server) == (False, False)
        assert server.generate(words="music")[0] == 200
