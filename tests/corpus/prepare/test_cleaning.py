import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.samples import sentences
from tests.helpers import table_of


def tokens(text, **settings):
    return " ".join(table_of(text, **settings)["tokens"].explode())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Pack:\n- a coat that\nkeeps you dry\n- Two apples\nThen go.",
            "pack : | a coat that keeps you dry | two apples | then go .",
        ),
        ("She was then\n12. Nobody knew.", "she was then 12 . | nobody knew ."),
        (r"Too salty.\n\nIt is in C:\new\notes now.", r"too salty . | it is in c : \ new \ notes now ."),
        ("An oﬀer of _num_ for <UNK>, by _name_.", "an offer of <unk> for <unk> , by name ."),
        ("a far @-@ off 2 @.@ 5 </s> it ends", "a far-off 2.5 | it ends"),
        (
            "Ask (a_b@example.org) or https://example.org/x--y?z=1.",
            "ask ( a_b@example.org ) or https://example.org/x--y?z=1 .",
        ),
    ],
)
def test_what_is_not_a_word(text, expected):
    assert " | ".join(map(" ".join, table_of(text)["tokens"])) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was good.The end was not!I left.", ["It was good.", "The end was not!", "I left."]),
        ("No stop here<br /><br />Next one.<BR>Last", ["No stop here", "Next one.", "Last"]),
        ("A line that\nwraps here.\r\n \r\nA heading\n\nMore", ["A line that wraps here.", "A heading", "More"]),
        ("Tom &amp; Ann said &quot;no&quot; to R&B &#8211; twice.", ['Tom & Ann said "no" to R&B -- twice.']),
        ("It is <i>very</i> _good_, as 1 < 2 > 0.", ["It is very good, as 1 < 2 > 0."]),
        ("It\u00a0isn’t “bad”\x1a at\tall.", ['It isn\'t "bad" at all.']),
        ("What?!? No!!!", ["What?", "No!"]),
    ],
)
def test_markup_and_layout(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("raw", "tokenised"),
    [
        ("I didn't like it, and I can't say why.", "i did n't like it , and i ca n't say why ."),
        ("It's Mr. Hale's film (his first).", "it 's mr. hale 's film -LRB- his first -RRB- ."),
        ("It's Mr. Hale's film (his first).", "it's mr . hale's film ( his first ) ."),
        ('They call it "art"... I\'d not.', "they call it `` art '' ... i 'd not ."),
        ('They call it "art"... sadly.', 'they call it " art " . . . sadly .'),
        ("A writer/director — who's gonna care?", "a writer\\/director -- who 's gon na care ?"),
        ("The U.S. cut runs 1.5 hours.", "the u . s . cut runs 1 . 5 hours ."),
        ("The actors' best costs $5.", "the actors ' best costs $ 5 ."),
        ("You shouldn't've; I cannot.", "you should n't 've ; i can not ."),
        ("Ask Hale Jr., e.g. today.", "ask hale jr . , e . g . today ."),
        ("Made in the U.S.", "made in the u.s. ."),
    ],
)
@pytest.mark.parametrize("split_contractions", [False, True])
def test_tokenised_and_raw_text_give_the_same_tokens(raw, tokenised, split_contractions):
    assert tokens(raw, split_contractions=split_contractions) == tokens(
        tokenised, split_contractions=split_contractions
    )


def test_what_is_one_token():
    text = "Mr. O'Hara didn't pay $1,200.50 for a well-made U.S. café... at 9:30!"
    assert tokens(text) == "mr. o'hara didn't pay $ 1,200.50 for a well-made u.s. café ... at 9:30 !"
    assert tokens("It's Ann's; I can't.", split_contractions=True) == "it 's ann 's ; i ca n't ."


def test_decomposed_accents_and_other_alphabets():
    assert tokens(unicodedata.normalize("NFD", "Café Ελλάδα हिन्दी")) == "café ελλάδα हिन्दी"


@given(st.text())
def test_any_text_gives_clean_tokens(text):
    rows = table_of(f"We go home.\n\n{text}").filter(pl.col("dropped").is_null()).rows(named=True)
    assert rows and all(row["tokens"] for row in rows)
    for row in rows:
        assert all(token and not any(map(str.isspace, token)) for token in row["tokens"])
        assert not any(unicodedata.category(character) in ("Cc", "Co") for character in row["text"])


@given(st.lists(st.sampled_from(["we", "didn't", "Mr.", "well-made", ",", ".", "!", "(", ")", "3.5", "U.S.", "go"])))
def test_no_letter_is_lost(words):
    text = " ".join(words)
    assert [c for c in tokens(text) if c.isalnum()] == [c for c in text.lower() if c.isalnum()]
