from wordpin.evaluation.label_judge import mean_scores, scores_by_value
from wordpin.evaluation.summary import generator_summary

REAL = [([value, "thing"], value) for value in "abc" * 5]


def test_the_worst_value_comes_first_and_one_without_sentences_counts_as_wrong():
    written = [(["a"], "a"), (["a"], "a"), (["b"], "b"), (["a"], "b")]
    scores = scores_by_value(written, {"a": 2, "b": 4, "c": 2}, REAL, REAL)
    found = [(value, own["yield"], own["precision"]) for value, own in scores.items()]
    assert found == [("c", 0, None), ("b", 0.5, 0.5), ("a", 1, 1)]
    assert mean_scores(scores) == {"label_accuracy": 0.5, "real_label_accuracy": 1}


def test_labelled_requests_that_got_nothing_lower_the_summary():
    empty = {"sentences": 0, "yield": 0} | mean_scores(scores_by_value([], {"a": 5, "b": 5}, REAL, []))
    summary = generator_summary({"generated": {"constraints_met": 1, "yield": 1}, "generated_topic": empty})
    assert summary == {"constraints_met": 0.5, "label_accuracy": {"topic": 0}}


def test_the_judge_learns_every_one_of_a_thousand_values():
    real = [([f"word{number}", "thing"], str(number)) for number in range(1000) for _ in range(3)]
    scores = scores_by_value(real, dict.fromkeys(map(str, range(1000)), 3), real, real)
    assert mean_scores(scores)["label_accuracy"] == 1
