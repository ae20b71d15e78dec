import pytest

from tests.corpus.samples import sentences
from tests.helpers import table_of


@pytest.mark.parametrize(
    "expected",
    [
        ["It rained.", "We left!", "Did you?"],
        ["Mr. Hale met Dr. Ames at 5 p.m. on Friday.", "They talked."],
        ["J. Hale wrote it.", "So did I.", "Then we slept."],
        ["She moved to the U.S.", "The rest stayed."],
        ["The U.S. Navy sent maps, charts, etc. to no. 5 on the list."],
        ['"Why?" she asked.', '"Because."', "He left."],
        ["It cost $3.50 (too much.)", "We paid."],
        ["i liked it.", "my friend didn't.", "it's long."],
        ["Well... maybe not...", "Nobody knows."],
        ["I bought it on amazon.com last week."],
        ["Это хорошо.", "Мы рады."],
        ["Ames et al. saw it on Feb. 3, in Fig. 2.", "He has a Ph.D. in law."],
        ["We met on Sat. morning, and at 9 a.m. Monday.", "See bit.ly/3xYz or WWW.EXAMPLE.ORG now."],
        ["We chose row C.", "Then it rained."],
        ['"Go home.', "Do it now.", 'Please," she said.'],
        ["it was ok.", "they knew me.", "we left."],
        ["What a view! 🌄", "The cake was good 🎂", "I ❤ Rome."],
        ["1. Wash the rice", "2. Boil it for 5 minutes.", "3. Serve"],
        ["Write to Ann.Hale@example.org.", "See www.example.org/a_b.Html first."],
    ],
)
def test_sentence_ends(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", ["Llueve mucho.", "¿Tienes paraguas?", "¡Claro que sí!"]),
        ("de", ["Wir wohnen im 4. Stock, seit dem 1. Juni.", "Es regnet immer.", "20 Tage lang."]),
        ("fr", ["M. Roux a pris le train.", "Il y en a.", "Tant mieux!"]),
        ("hi", ["बारिश हो रही है।", "हम घर पर हैं।"]),
    ],
)
def test_sentence_ends_in_other_languages(language, expected):
    table = table_of(" ".join(expected), language=language)
    assert table["text"].to_list() == expected
    assert [row[-1] for row in table["tokens"]] == [sentence[-1] for sentence in expected]
