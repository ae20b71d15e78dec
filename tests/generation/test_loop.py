"""The search loop's batching, with stand-ins for the runtime and the searches."""

import pytest

from wordpin.calls import Call, OutOfTimeError
from wordpin.generation.loop import SearchLoop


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
