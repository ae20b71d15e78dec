"""The endpoint writer against llama.cpp's server, with a real model that is far too small to follow instructions."""

import os
from pathlib import Path

import pytest

from tests.checker import faults
from tests.servers import answers, free_port, running, wait_until
from tests.services.conftest import PROGRAMS
from tests.services.gguf_model import convert
from wordpin import Generator
from wordpin.generation.writers.endpoint import writer

pytestmark = pytest.mark.slow
KEY = "sk-test-0123456789"
REQUESTS = [
    {"words": {"garden": None}, "length": (5, 9)},
    {"words": {"dog": None, "park": None, "ball": None}, "length": (8, 11)},
    {"words": {"old": 2, "river": 6}, "length": (7, 7)},
    {"words": {"cat": None}, "length": (4, 7), "allow": ["the", "a", "is", "was", "my", "on", "bed", "big", "sat"]},
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has fewer slots than a round has drafts, so it refuses the first `n`."""
    folder, port = tmp_path_factory.mktemp("llama"), free_port()
    convert(os.environ["WORDPIN_TEST_CHAT_MODEL"], folder / "small.gguf")
    command = [PROGRAMS / "llama-server", "--model", folder / "small.gguf", "--host", "127.0.0.1", "--port", port]
    command += ["--offline", "--parallel", 2, "--ctx-size", 2048, "--api-key", KEY]
    with running(command, folder / "log"), pytest.MonkeyPatch.context() as patch:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/health"), "llama.cpp")
        patch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setenv("WORDPIN_ENDPOINT_TIMEOUT", "600")
        yield


def test_the_grammar_holds_the_model_to_its_pins_and_every_sentence_keeps_its_promises(server, monkeypatch):
    replies, sentences_in = [], writer.sentences_in

    def watched(text, is_cut_off, constraints):
        if not is_cut_off:
            replies.append((text.lower(), [pin.text for pin in constraints.plan.pins]))
        return sentences_in(text, is_cut_off, constraints)

    monkeypatch.setattr(writer, "sentences_in", watched)
    results = Generator.load("openai:any").answer(request | {"n": 1} for request in REQUESTS)
    assert len(replies) >= 16 and not [text for text, pins in replies if not all(pin in text for pin in pins)]
    assert sum(len(result["sentences"]) for result in results) >= 2
    for request, result in zip(REQUESTS, results, strict=True):
        assert not faults(request, [sentence["text"] for sentence in result["sentences"]])


def test_a_receipt_names_the_servers_model_and_a_wrong_key_is_refused(server, wordpin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ["generate", "--model", "openai:any", "--word", "garden", "-n", 1, "--json"]
    result = wordpin(*flags)
    assert result.rows[0]["receipt"]["endpoint"]["model"] == "small.gguf"
    Path("out.jsonl").write_text(result.out)
    replayed = wordpin("replay", "out.jsonl")
    assert replayed.status == 1 and "not replayed" in replayed.out
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong-0123456789")
    refused = wordpin(*flags)
    assert refused.status == 2 and "refuses the key" in refused.err
