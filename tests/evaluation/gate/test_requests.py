from collections import Counter

from wordpin.evaluation.gate.requests import requests_for


def test_the_requests_are_fixed_and_cover_each_kind(champion, unseen):
    requests = requests_for(champion, unseen, 6)
    assert requests == requests_for(champion, unseen, 6)
    assert Counter(map(kind_of, requests)) == {"word": 2, "place": 2, "words": 2, "negative": 2, "positive": 1}
    assert set(Counter(map(kind_of, requests_for(champion, unseen, 60)[:30])).values()) <= {5, 6, 7}


def kind_of(request):
    if "labels" in request:
        return request["labels"]["sentiment"]
    return "place" if isinstance(request["words"], dict) else "words" if "length" in request else "word"


def test_most_requests_stay_when_the_held_out_text_grows(champion, unseen):
    before, now = (requests_for(champion, own, 12) for own in (unseen[:18], unseen))
    assert sum(request in before for request in now) >= len(now) / 2
