from tests.worksheets.samples import row
from wordpin.worksheets.exercise import WordGroup, exercise_of

SOURCE = {"file": "a/b.csv", "line": 3, "credit": "The authors", "licence": "CC0"}


def test_no_form_of_an_answer_is_left_beside_its_gap():
    cat = row("She has a cat, and reads the cat's mood among cats and cattle.", "cat")
    exercise = exercise_of([WordGroup("cat", [cat])], "")
    assert exercise.tasks == ["She has a ________, and reads the ________'s mood among ________ and cattle."]


def test_it_says_when_forms_change_and_credits_once():
    rows = [row(f"{who} packed it.", "packed", "pack", source=SOURCE) for who in ("We", "They")]
    text = str(exercise_of([WordGroup("pack", rows)], "Week 3"))
    assert text.startswith("Week 3\nName: ") and "change their form" in text
    assert text.count("The authors") == 1 and "b.csv" not in text
    assert "change" not in exercise_of([WordGroup("pack", [row("Pack it.", "Pack", "pack")])], "").instruction


def test_a_typed_sentence_gets_its_gap_or_is_left_out():
    rows = [{"text": text, "pins": [], "real": False} for text in ("She ran home.", "She walked.")]
    exercise = exercise_of([WordGroup("run", rows, ["run"])], "")
    assert (exercise.tasks, exercise.key) == (["She ________ home."], ["ran"])


def test_a_typed_phrase_has_its_parts_in_their_order():
    rows = [{"text": text, "pins": []} for text in ("I went to town to ask him to help.", "To ask is easy.")]
    assert exercise_of([WordGroup("ask sb to", rows, ["ask", "to"])], "").tasks == [
        "I went to town to ________ him ________ help."
    ]
