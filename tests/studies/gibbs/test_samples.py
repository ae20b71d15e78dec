from collections import Counter

from wordpin.corpus.encoded import NO_LABEL
from wordpin.studies.gibbs.samples import label_requests, rows_with_labels


def test_requests_cover_every_combination_of_values(labelled):
    requests = label_requests({"a": ["x", "y"], "b": ["p", "q", "r"]}, 12)
    assert set(Counter(zip(*requests.values(), strict=True)).values()) == {2}
    data = labelled([[3]] * 4, a=[0, 0, NO_LABEL, 1], b=[1, NO_LABEL, NO_LABEL, 1])
    assert rows_with_labels(data, {"a": 0, "b": 1}).tolist() == [0, 1]
