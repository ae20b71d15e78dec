"""The search loop and the check, with stand-ins for the writer."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.checker import faults
from tests.generation.constraints.test_checks import INFO
from wordpin.calls import Call, OutOfTimeError
from wordpin.generation.loop import SearchLoop
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.generation.writers.base import Draft, DraftCounts
from wordpin.generation.writers.rules import SearchRules


class Echo:
    """A runtime that answers each query with itself."""

    batch_size = 3

    def __init__(self):
        self.batches = []

    def run(self, queries):
        self.batches.append("".join(queries))
        return queries


def rounds(name, *lengths):
    for at, length in enumerate(lengths):
        if at:
            yield None
        for _ in range(length):
            assert (yield name) == name


def test_requests_advance_together_and_a_new_one_takes_the_place_of_one_that_ends():
    loop, call = SearchLoop(runtime := Echo(), Echo.batch_size), Call()
    jobs = [loop.submit(rounds(name, length), call) for name, length in zip("abcde", (1, 3, 2, 2, 1), strict=True)]
    for job in jobs:
        loop.wait(job)
    assert runtime.batches == ["abc", "bcd", "bde"]


def test_a_long_call_gives_way_to_a_new_one():
    loop, long_call = SearchLoop(runtime := Echo(), Echo.batch_size), Call()
    jobs = [loop.submit(rounds("a", 1, 1), long_call) for _ in range(30)]
    loop.wait(jobs[0])
    loop.wait(loop.submit(rounds("b", 1), Call()))
    assert len(runtime.batches) == 3 and not jobs[-1].is_done


def test_the_call_that_is_due_first_is_served_first():
    loop = SearchLoop(runtime := Echo(), Echo.batch_size)
    jobs = [loop.submit(rounds(name, 1), Call(due=due)) for name, due in zip("abcd", (4, 1, 3, 2), strict=True)]
    loop.wait(jobs[0])
    assert runtime.batches == ["bdc", "a"]


def test_a_step_that_fails_ends_its_own_batch_alone():
    loop = SearchLoop(runtime := Echo(), Echo.batch_size)
    jobs = [loop.submit(rounds(name, 1), Call()) for name in (1, 2, 3, "d")]  # numbers cannot be joined
    loop.wait(jobs[-1])
    assert runtime.batches == ["d"] and [type(job.error) for job in jobs[:3]] == [TypeError] * 3


def test_a_call_that_is_over_gets_no_more_steps_and_a_failure_is_one_requests_own():
    def failing():
        yield "f"
        raise ZeroDivisionError

    loop, gone = SearchLoop(runtime := Echo(), Echo.batch_size), Call()
    abandoned, broken = loop.submit(rounds("a", 9), gone), loop.submit(failing(), Call())
    sound = loop.submit(rounds("s", 3), Call())
    with pytest.raises(ZeroDivisionError):
        loop.wait(broken)
    gone.is_abandoned = True
    loop.wait(sound)
    with pytest.raises(OutOfTimeError):
        loop.wait(abandoned)
    assert runtime.batches == ["afs", "s", "s"]


class Careless:
    """A writer that ignores the request, and likes its worst drafts best."""

    TEXTS = (
        *["I hated a awful ( plot so much"] * 3,
        "I loved a awful plot.",
        "I loved the ( plot.",
        "I loved the plot so much",
        "I loved the plot andepic music.",
        "I loved the plot and the.",
        "I loved the cast so much.",
        "I hated the plot so much.",
        "I loved the plot so much.",
        "I loved the plot, so much!",
        "We loved every turn of the plot.",
    )
    rules, runtime, base, device_name, max_kept_per_round = SearchRules(), None, None, "none", 5
    is_local, batch_size = True, 1
    info = replace(
        INFO, classify=lambda texts, _: np.array([[0.9, 0.1] if "loved" in t else [0.1, 0.9] for t in texts])
    )

    def draft(self, constraints, seed):
        self.tally = DraftCounts(Counter())
        return self

    def round(self):
        yield from ()
        return [Draft(text, text.lower().split(), -100 * at, None) for at, text in enumerate(self.TEXTS)]


def test_the_check_keeps_every_promise_whatever_the_writer_does():
    request = {"words": {"plot": None}, "labels": {"mood": "glad"}, "length": (4, 12)}
    answer = Service(Careless(), "digest").answer(Request.of(request))
    assert [(s.text, s.labels) for s in answer.sentences] == [
        ("I loved the plot so much.", {"mood": 0.9}),
        ("We loved every turn of the plot.", {"mood": 0.9}),
    ]
    assert "Found 2 of 5" in answer.shortfall
    broken = {fault.partition(":")[0] for fault in faults(request, Careless.TEXTS)}
    assert broken == {"words", "closing mark", "brackets", "articles", "ending", "repeats"}  # so that checker can fail
