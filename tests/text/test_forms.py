import pytest
from spellchecker import SpellChecker

from wordpin.text import forms
from wordpin.text.forms import article_before, forms_of, is_english, is_in_dictionary

PHRASES = """an apple, an hour, a house, a user, an umbrella, a unit, an unimportant, a European, a one-off, an onerous,
an unusual, a utopia, an FBI, a UFO, a DVD, an X-ray, an 8, an 18th, a 180, a NATO, an upper, a unanimous"""


@pytest.mark.parametrize("phrase", PHRASES.split(","))
def test_the_article_follows_the_sound(phrase):
    article, word = phrase.split()
    assert article_before(word) == article


def test_any_form_leads_to_the_others():
    assert forms_of("ran") == {"run", "runs", "ran", "running"}
    assert forms_of("zorb") == {"zorb"}


def test_articles_are_mended_only_in_english():
    assert is_english({"the": 3}) and not is_english({"la": 3, "the": 900})


def test_british_spellings_are_words_and_a_typo_is_not():
    words = ["favourable", "organisation", "theatre", "travelling", "musik"]
    assert list(map(is_in_dictionary, words)) == [True] * 4 + [False]


def test_the_dictionary_is_the_one_that_pyspellchecker_loads():
    assert set(forms.dictionary()) == set(SpellChecker().word_frequency.dictionary) > {"ladder", "didn't"}
