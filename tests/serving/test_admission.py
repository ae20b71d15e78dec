import pytest

from wordpin.serving.admission import Admission, BusyError


def admitted(admission, rounds, most=100):
    calls = []
    with pytest.raises(BusyError) as refusal:
        for _ in range(most):
            calls.append(admission.admit(rounds))
    assert refusal.value.status == 429 and int(refusal.value.retry_after) >= 1
    return calls


def at_pace(seconds_a_round, time_limit):
    admission = Admission(32, time_limit)
    admission.measure(seconds_a_round, 1)
    return admission


@pytest.mark.parametrize(("time_limit", "count"), [(30, 32), (8, 12), (0.1, 1)])
def test_as_many_calls_are_admitted_as_can_finish(time_limit, count):
    assert len(admitted(at_pace(0.5, time_limit), 1)) == count


def test_a_long_call_keeps_out_other_long_ones_but_not_quick_ones():
    admission = at_pace(0.5, 8)
    assert len(admitted(admission, 400)) == 1
    assert len(admitted(admission, 1)) == 11


def test_the_pace_follows_calls_in_a_crowd_and_not_slow_ones_that_ran_alone():
    admission = at_pace(0.5, 30)

    def pace_after(seconds, crowded_seconds):
        call = admission.admit(1)
        call.rounds, call.seconds, call.crowded_seconds = 1, seconds, crowded_seconds
        admission.release(call)
        return admission.seconds_a_round

    assert pace_after(2, 0) == 0.5
    assert pace_after(2, 2) > 1
    assert pace_after(0.1, 0) < 1
