import asyncio
import time
from types import SimpleNamespace

import pytest

from tests.server.conftest import serving
from wordpin.generation.service import Service
from wordpin.server.admission import Admission, BusyError
from wordpin.server.calls import Calls
from wordpin.server.served import ServedModel


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    monkeypatch.setattr("wordpin.server.admission.time", type("Clock", (), {"monotonic": lambda: NOW}))


NOW = time.monotonic() + 86_400  # so that no call is over


def admitted(admission, rounds):
    calls = []
    with pytest.raises(BusyError) as refusal:
        for _ in range(100):
            calls.append(admission.admit(rounds, NOW))
    assert refusal.value.status == 429 and int(refusal.value.retry_after) >= 1
    return calls


def at_pace(seconds_a_round, time_limit):
    admission = Admission(32, time_limit, lambda: 12)
    admission.measure(seconds_a_round, 1)
    return admission


@pytest.mark.parametrize(("time_limit", "count"), [(30, 32), (8, 13), (0.1, 1)])
def test_as_many_calls_are_admitted_as_can_finish(time_limit, count):
    assert len(admitted(at_pace(0.5, time_limit), 1)) == count


def test_room_comes_as_work_is_done_and_not_when_it_begins():
    admission = at_pace(0.5, 8)
    calls = admitted(admission, 1)
    for call in calls:
        call.rounds = 1
    assert admitted(admission, 1) == []
    for call in calls:
        call.seconds = 0.25
    assert len(admitted(admission, 1)) == 7


def test_a_call_that_cannot_finish_keeps_out_its_like_but_not_quick_ones():
    admission = at_pace(0.5, 8)
    assert len(admitted(admission, 400)) == 1
    assert len(admitted(admission, 1)) == 12  # it takes a place in the batch


def test_quick_calls_overtake_a_slow_one_only_while_it_can_still_finish():
    admission = at_pace(0.5, 8)
    slow = admission.admit(9, NOW)
    assert [call.due < slow.due for call in admitted(admission, 1)] == [True] * 4


def test_the_pace_follows_calls_in_a_crowd_and_not_slow_ones_that_ran_alone():
    admission = at_pace(0.5, 30)

    def pace_after(seconds, crowded_seconds, planned=1):
        call = admission.admit(planned, NOW)
        call.rounds, call.seconds, call.crowded_seconds = 1, seconds, crowded_seconds
        admission.release(call)
        return admission.seconds_a_round

    assert pace_after(2, 0) == 0.5
    assert pace_after(0.5, 0.5, planned=200) == pytest.approx(0.5)  # it gave up after one round
    assert (slower := pace_after(2, 2)) > 1
    assert pace_after(0.1, 0) < slower


@pytest.mark.parametrize("has_company", [False, True])
def test_a_call_that_gets_no_sentence_because_of_others_is_no_success(bundle, monkeypatch, has_company):
    served = ServedModel(lambda: str(bundle), Service.load)
    calls = Calls(served, admission := Admission(32, 1e-9, lambda: 1))
    monkeypatch.setattr(admission, "_delay", lambda *_: 0)  # it has misjudged its pace
    if has_company:
        admission.admit(1, NOW)
    answering = calls.answer([{"words": "plot"}], SimpleNamespace(receive=lambda: asyncio.sleep(86_400)))
    if has_company:
        with pytest.raises(BusyError) as refusal:
            asyncio.run(answering)
        assert refusal.value.status == 503
    else:
        assert b"The time limit was reached." in asyncio.run(answering).body


def test_a_server_knows_its_pace_before_its_first_call(bundle, tmp_path):
    with serving(bundle, tmp_path) as server:
        assert server.metrics()["wordpin_round_seconds"] > 0
