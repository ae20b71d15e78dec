from wordpin.worksheets.distractors import varied_order

TEXTS = ["They repaired the roof.", "He repairs roofs.", "They repaired the bicycle.", "Repair it!"]


def test_a_clue_that_is_taken_counts_against_the_next_sentence_in_any_form():
    rows = [{"text": text, "real": False} for text in TEXTS]
    assert varied_order(rows, [9, 8, 7, 0]) == [0, 2, 1, 3]
    assert varied_order(rows, [9, 8, 1, 0]) == [0, 1, 2, 3]


def test_real_sentences_come_first_however_alike():
    rows = [{"text": text, "real": "roof" in text} for text in TEXTS]
    assert varied_order(rows, [0, 1, 9, 8]) == [1, 0, 2, 3]
