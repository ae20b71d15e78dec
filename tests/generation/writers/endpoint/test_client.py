"""`--model openai:NAME`, through the real client."""

import hashlib
import itertools
import json
import threading
from pathlib import Path

import pytest

from tests.checker import faults
from tests.generation.writers.endpoint.chat_server import KEY, REPORTED, SOUND, refusal, reply
from tests.servers import free_port
from wordpin import Generator


@pytest.mark.parametrize("address", [None, "", "localhost:8080", "http://127.0.0.1:8080v1"])
def test_nothing_is_sent_without_an_address(generate, server, monkeypatch, address):
    monkeypatch.delenv("OPENAI_BASE_URL") if address is None else monkeypatch.setenv("OPENAI_BASE_URL", address)
    result = generate()
    assert (result.status, result.out, server.bodies) == (2, "", []) and "OPENAI_BASE_URL" in result.err
    with pytest.raises(ValueError, match="OPENAI_BASE_URL"):
        Generator.load("openai:asked")


def test_a_careless_model_breaks_no_promise(server):
    careless = [
        "The film was lovely and warm today.",
        "The music was dull from start to end.",
        "We all heard the music last night.",
        "The music played.",
        "The music was (really quite lovely today.",
        "The music was lovely and warm today 🎵.",
        "The music was lovely and flurbish today.",
        "The music was an lovely thing today.",
        "The music was one of the best and",
        *SOUND,
    ]
    texts = itertools.cycle(careless)
    server.answer = lambda body: reply(*itertools.islice(texts, body.get("n", 1)))
    request = {"words": {"music": 2}, "length": (7, 11), "ban": ["dull"]}
    with pytest.warns(match="Found 2 of 5"):
        found = [each.text for each in Generator.load("openai:asked").generate(**request)]
    assert sorted(found) == sorted([SOUND[0], SOUND[2]]) and not faults(request, found)


def test_a_receipt_names_the_reported_model_and_the_prompt_and_never_the_key(generate, server):
    result = generate("-n", 1, "--json")
    [row], [body] = result.rows, server.bodies
    prompt = hashlib.sha256(json.dumps(body["messages"]).encode()).hexdigest()
    assert row["receipt"]["endpoint"] == {"name": "asked", "model": REPORTED, "prompt_sha256": prompt}
    assert (body["model"], server.keys) == ("asked", {f"Bearer {KEY}"}) and KEY not in result.out + result.err


def test_replay_checks_a_line_and_says_that_it_was_not_replayed(generate, wordpin, server, monkeypatch):
    [row] = generate("-n", 1, "--json").rows
    forged, stripped = row | {"text": "The film was lovely and warm today."}, json.loads(json.dumps(row))
    del stripped["receipt"]["endpoint"]
    Path("out.jsonl").write_text("\n".join(map(json.dumps, [row, forged, stripped])))
    server.bodies.clear()
    monkeypatch.delenv("OPENAI_BASE_URL")
    result = wordpin("replay", "out.jsonl")
    first, second, third, summary = result.out.splitlines()
    assert "not replayed" in first and "not replayed" in third and "does not meet its request" in second
    assert result.status == 1 and summary.startswith("0 of 3") and not server.bodies


def test_requests_are_sent_together(generate, server):
    together = threading.Barrier(4, timeout=30)
    server.answer = lambda body: together.wait() is not None and reply(*(SOUND * 2))
    Path("four.jsonl").write_text("".join(f'{{"seed": {seed}}}\n' for seed in range(4)))
    assert generate("--requests", "four.jsonl", "-n", 1).status == 0 and len(server.bodies) == 4


@pytest.mark.parametrize("failure", [refusal(429, "Slow down"), refusal(503, "Loading"), reply(), reply(*[None] * 8)])
def test_a_passing_failure_is_tried_again(generate, server, failure):
    server.answer = lambda body: failure if len(server.bodies) < 3 else reply(*(SOUND * 2))
    assert generate("-n", 2).status == 0 and len(server.bodies) == 3


def test_a_time_out_is_tried_again(generate, server, monkeypatch):
    monkeypatch.setenv("WORDPIN_ENDPOINT_TIMEOUT", "1")
    retried = threading.Event()

    def answer(body):
        retried.set() if len(server.bodies) > 1 else retried.wait(30)
        return reply(*(SOUND * 2))

    server.answer = answer
    assert generate("-n", 2).status == 0 and retried.is_set()


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY[:12]}"), 2, "Check OPENAI_API_KEY"),
        (refusal(404, f"No such model for {KEY}"), 2, "No such model for [key]"),
        (refusal(400, "The prompt is too long"), 2, "The prompt is too long"),
        (refusal(429, "You exceeded your quota"), 1, "rate limit or quota"),
        (refusal(500, "Out of memory"), 1, "Out of memory"),
        ((200, "<html>Welcome</html>"), 2, "no chat completion"),
    ],
)
def test_a_lasting_failure_ends_a_list_with_one_message(generate, server, failure, status, message):
    server.answer = lambda body: failure
    Path("words.txt").write_text("cast\nplot\nhero\n")
    result = generate("--requests", "words.txt")
    assert (result.status, result.err.count(message)) == (status, 1) and KEY[:12] not in result.err


def test_a_server_that_is_not_there_is_named_as_the_cause(generate, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    result = generate()
    assert result.status == 1 and "cannot be reached" in result.err


@pytest.mark.parametrize("refuses", [False, True], ids=["ignores", "refuses"])
def test_a_server_without_n_is_asked_once_for_each_draft(generate, server, refuses):
    texts = itertools.cycle(SOUND)
    server.answer = lambda body: refusal(400, "n_cmpl is too great") if refuses and "n" in body else reply(next(texts))
    assert len(generate("-n", 6).out.splitlines()) == 6
    assert [body.get("n") for body in server.bodies] == [8, *[None] * (15 + refuses)]


def test_a_reasoning_model_gets_only_the_options_that_it_takes_and_room_to_think(generate, server):
    def answer(body):
        if "logprobs" in body:
            return refusal(403, "You are not allowed to request logprobs from this model")
        for name in {"max_tokens", "temperature"} & body.keys():
            return refusal(400, "Unsupported parameter", param=name)
        if body["max_completion_tokens"] < 500:
            return reply(*["<think>The music was lovely and warm today.\nOr"] * 8, finish_reason="length")
        return reply(*[f"<think>{SOUND[0]}</think>\n\n{SOUND[1]}"] * 8)

    server.answer = answer
    assert generate("-n", 1).out == f"{SOUND[1]}\n"
    assert len(server.bodies) == 5 and server.bodies[-1].keys() == {"model", "messages", "n", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("owner", "options"), [("llamacpp", {"grammar"}), ("vllm", {"structured_outputs"}), ("library", set())]
)
def test_a_grammar_goes_only_to_a_server_that_takes_one(generate, server, owner, options):
    server.owner = owner
    assert generate("-n", 1).status == 0
    assert server.bodies[0].keys() & {"grammar", "structured_outputs"} == options


def test_a_grammar_that_is_refused_is_left_out(generate, server):
    server.owner = "vllm"
    server.answer = lambda body: (
        refusal(400, "Failed to parse grammar") if "structured_outputs" in body else reply(*(SOUND * 2))
    )
    assert generate("-n", 1).status == 0 and [body["n"] for body in server.bodies] == [8, 8]
