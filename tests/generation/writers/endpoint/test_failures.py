"""Replies that real services send in the middle of a job."""

import time
from pathlib import Path

import anyio
import pytest

from tests.generation.writers.endpoint.chat_server import KEY, SOUND, refusal, reply
from wordpin import Generator
from wordpin.generation.writers.endpoint import connection

HEAD = b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n"
FILTERED = refusal(400, "The response was filtered", code="content_filter")
OUT_OF_TOKENS = refusal(400, "Could not finish the message because max_tokens or model output limit was reached.")


@pytest.fixture
def three(generate, monkeypatch):
    """Asks for one sentence with each of three seeds, one call at a time."""
    monkeypatch.setenv("WORDPIN_ENDPOINT_CONCURRENCY", "1")
    Path("three.jsonl").write_text("".join(f'{{"seed": {seed}}}\n' for seed in range(3)))
    return lambda: generate("--requests", "three.jsonl", "-n", 1)


def good():
    return reply(*(SOUND * 2))


def endless(file):
    file.write(HEAD + b"\r\n")
    while True:
        file.write(b" " * 2**16)


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (FILTERED, "The response was filtered"),
        (refusal(400, f"max_tokens is too large for this context, {KEY}"), "too large for this context, [key]"),
        (refusal(200, "The upstream provider failed"), "The upstream provider failed"),
        ((200, lambda file: file.write(HEAD + b'Content-Length: 900\r\n\r\n{"choices": [')), "was cut off"),
        ((200, endless), "over 16 MiB"),
    ],
)
def test_once_an_address_has_worked_a_bad_reply_costs_one_round(three, server, failure, message):
    server.answer = lambda body: failure if len(server.bodies) == 2 else good()
    result = three()
    assert (result.status, len(server.bodies), result.err.count(message)) == (0, 4, 1)
    assert server.bodies[-1].keys() == server.bodies[0].keys()


def test_a_filtered_prompt_is_a_shortfall_even_if_it_comes_first(generate, server):
    server.answer = lambda body: FILTERED
    result = generate()
    assert result.status == 1 and "were lost to an error" in result.err and "The response was filtered" in result.err


@pytest.mark.parametrize("cut_off", [OUT_OF_TOKENS, reply(*["<think>Well"] * 8, finish_reason="length")])
def test_one_long_thought_raises_no_other_requests_limit(server, cut_off):
    generator = Generator.load("openai:asked")
    for needed in (0, 2000, 0):
        server.answer = lambda body, needed=needed: cut_off if body["max_tokens"] < needed else good()
        assert generator.generate("music", n=1)
    limits = [body["max_tokens"] for body in server.bodies]
    assert [limit - limits[0] for limit in limits] == [0, 0, 512, 2048, 0]


def test_a_model_that_always_thinks_soon_gets_room_from_the_start(server):
    server.answer = lambda body: OUT_OF_TOKENS if body["max_tokens"] < 500 else good()
    generator = Generator.load("openai:asked")
    assert all(generator.generate("music", n=1) for _ in range(5)) and len(server.bodies) == 7


def test_a_server_that_trickles_meets_the_time_limit(generate, server, monkeypatch):
    def trickle(file):
        file.write(HEAD + b"\r\n")
        for _ in range(600):
            file.write(b" ")
            time.sleep(0.1)

    monkeypatch.setenv("WORDPIN_ENDPOINT_TIMEOUT", "1")
    monkeypatch.setattr(connection, "RETRIES", 0)
    server.answer = lambda body: (200, trickle)
    assert "did not answer in time" in generate().err


def test_without_retry_after_the_retries_outlast_a_minute(generate, server, monkeypatch):
    waits, sleep = [], anyio.sleep
    monkeypatch.setattr(anyio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    server.answer = lambda body: good() if sum(waits) > 60 else (*refusal(429, "Slow down"), {})
    assert generate("-n", 1).status == 0


@pytest.mark.parametrize(
    ("owner", "option"),
    [("llamacpp", "chat_template_kwargs"), ("library", "reasoning_effort"), ("me", "reasoning_effort")],
)
def test_thinking_is_switched_off(generate, server, owner, option):
    thought = {"message": {"content": "", "reasoning": "Well"}, "finish_reason": "length"}
    server.owner = owner
    server.answer = lambda body: good() if option in body else (200, {"choices": [thought] * 8})
    assert generate("-n", 1).status == 0 and len(server.bodies) == 1 + (owner == "me")


def test_a_grammars_sentence_is_taken_from_a_thought_that_cannot_be_switched_off(generate, server):
    thought = {"message": {"content": "", "reasoning_content": SOUND[0]}, "finish_reason": "stop"}
    server.owner, server.answer = "llamacpp", lambda body: (200, {"choices": [thought] * 8})
    assert generate("-n", 1).out == f"{SOUND[0]}\n"


@pytest.mark.parametrize(("owner", "first"), [("llamacpp", 1), ("vllm", 0)])
def test_log_probabilities_from_after_a_grammars_mask_rank_nothing(generate, server, owner, first):
    choices = [{"message": {"content": SOUND[at]}, "logprobs": {"content": [{"logprob": at - 1}]}} for at in (0, 1)]
    server.owner, server.answer = owner, lambda body: (200, {"choices": choices * 4})
    assert generate("-n", 1).out == f"{SOUND[first]}\n"


def test_every_round_sends_the_same_grammar(generate, server):
    server.owner = "vllm"
    generate("--word", "zebra", "--word", "kettle")
    grammars, prompts = ({str(body[key]) for body in server.bodies} for key in ("structured_outputs", "messages"))
    assert len(grammars) == 1 < len(prompts)


def test_an_endpoint_that_has_stopped_working_ends_the_job_and_keeps_its_progress(generate, server):
    server.answer = lambda body: good() if len(server.bodies) < 3 else refusal(400, "Your credit is used up")
    Path("many.jsonl").write_text("".join(f'{{"seed": {seed}}}\n' for seed in range(30)))
    flags = "--requests", "many.jsonl", "-n", 1, "--output", "out.csv"
    assert "40 prompts in a row: 'Your credit is used up'" in generate(*flags).err and Path("out.csv.progress").exists()


def test_a_gateway_that_refuses_two_options_without_naming_them_works_on(three, server):
    server.answer = lambda body: refusal(400, "Invalid") if body.keys() & {"logprobs", "temperature"} else good()
    result = three()
    assert result.status == 0 and "failed" not in result.err
