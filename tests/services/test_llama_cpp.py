"""The endpoint writer against llama.cpp's server, with a real model that is far too small to follow instructions."""

import os
from contextlib import contextmanager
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
THINKING = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.reasoning_content %}<think>\n{{ message.reasoning_content }}\n</think>\n\n{% endif %}"
    "{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\nCLOSING{% endif %}"
)
REQUESTS = [
    {"words": {"garden": None}, "length": (5, 9)},
    {"words": {"dog": None, "park": None, "ball": None}, "length": (8, 11)},
    {"words": {"old": 2, "river": 6}, "length": (7, 7)},
    {"words": {"cat": None}, "length": (4, 7), "allow": ["the", "a", "is", "was", "my", "on", "bed", "big", "sat"]},
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    convert(os.environ["WORDPIN_TEST_CHAT_MODEL"], path := tmp_path_factory.mktemp("llama") / "small.gguf")
    return path


@contextmanager
def serving(model, *flags):
    """It has fewer slots than a round has drafts, so it refuses the first `n`."""
    command = [PROGRAMS / "llama-server", "--model", model, "--host", "127.0.0.1", "--port", port := free_port()]
    command += ["--offline", "--parallel", 2, "--ctx-size", 2048, "--api-key", KEY, *flags]
    with running(command, model.with_name(f"{port}.log")), pytest.MonkeyPatch.context() as patch:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/health"), "llama.cpp")
        patch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setenv("WORDPIN_ENDPOINT_TIMEOUT", "600")
        yield


@pytest.fixture(scope="module")
def server(model):
    with serving(model):
        yield


@pytest.mark.parametrize("can_stop", [True, False], ids=["as Qwen3", "as DeepSeek-R1"])
def test_a_model_whose_template_opens_a_thought_still_writes(model, tmp_path, can_stop):
    closing = "{% if enable_thinking is defined and not enable_thinking %}\n</think>\n\n{% endif %}"
    (template := tmp_path / "thinking.jinja").write_text(THINKING.replace("CLOSING", closing * can_stop))
    with serving(model, "--jinja", "--chat-template-file", template):
        [sentence] = Generator.load("openai:any").generate("garden", n=1, length=(5, 12))
    assert "garden" in sentence.tokens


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
