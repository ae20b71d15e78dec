import pytest

from tests.helpers import table_of
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.generation.writers.gru.names import find_names, with_names
from wordpin.text.detokenise import detokenise, typeset
from wordpin.text.tokens import Tokeniser

TEXTS = [
    "I didn't like the ending.",
    'She said "no" (twice), and "yes" once!',
    '"Well," I\'m told, "it is 50% off: $3.50."',
    "Mr. Hale's well-made film... is fun — or not?",
    "In the late '80s.",
    "The actors' lines.",
    "It plays 'good' songs.",
    "Él está aquí; and/or there.",
]


@pytest.mark.parametrize("split_contractions", [False, True])
@pytest.mark.parametrize("text", TEXTS)
def test_text_survives_the_round_trip_and_requests_get_the_corpus_tokens(text, split_contractions):
    row = table_of(text, one_per_document=True, split_contractions=split_contractions).row(0, named=True)
    assert Tokeniser(split_contractions)(text.replace("'", "’").upper()) == row["tokens"]
    assert detokenise([{"hale's": "Hale's", "hale": "Hale"}.get(token, token) for token in row["tokens"]]) == text


def test_a_name_keeps_its_case_and_an_abbreviation_its_single_dot():
    assert detokenise(["iPods", "sell", "in", "the", "U.S.", "."]) == "iPods sell in the U.S."


def test_a_name_of_two_words_is_cased_as_a_whole():
    table = table_of(*["We saw New York, and The Cast."] * 3, *["It is new, and so is the cast."] * 4)
    vocabulary = build_vocabulary(table.lazy(), 1)
    names = find_names(table["cased"], Sentences.of(list(map(vocabulary.encode, table["tokens"]))), vocabulary)
    assert with_names(["the", "cast", "is", "new", "in", "new", "York"], names)[:-2] == [
        "the",
        "cast",
        "is",
        "new",
        "in",
    ]
    assert names == {"new york": "New York"}
    assert with_names(["new", "York"], names) == ["New", "York"]


def test_a_contraction_may_be_typed_apart():
    assert Tokeniser()("did n't") == ["didn't"]


@pytest.mark.parametrize(
    ("language", "tokens", "expected"),
    [
        ("fr", "quoi , déjà ?", "Quoi, déjà\u00a0?"),
        ("es", "tienes agua ?", "¿Tienes agua?"),
        ("it", "i gatti e i cani .", "I gatti e i cani."),
        ("en", "so do i !", "So do I!"),
    ],
)
def test_each_language_is_typeset_its_own_way(language, tokens, expected):
    assert typeset(detokenise(tokens.split()), language) == expected
