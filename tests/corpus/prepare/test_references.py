import polars as pl

from wordpin.corpus.prepare.personal import personal_kinds

REFERENCE_FRAMES = [
    "My order number is {} and it is late.",
    "I called about order #{}.",
    "Serial no. {} broke.",
    "S/N: {}",
    "Invoice {} is wrong.",
    "The tracking number they gave me was {}.",
    "{} is my reference number.",
]
# Without a label, each of these is a valid phone, card or social security number.
REFERENCES = ["4155552671", "0412345678", "020 7946 0958", "415-555-2671", "4111 1111 1111 1111", "536-90-4399"]


def test_a_label_makes_a_number_harmless():
    assert personal_kinds(pl.Series([f"Try {number}." for number in REFERENCES])).null_count() == 0
    texts = pl.Series([frame.format(number) for frame in REFERENCE_FRAMES for number in REFERENCES])
    assert texts.filter(personal_kinds(texts).is_not_null()).to_list() == []


def test_a_label_reaches_past_its_abbreviation_but_not_into_another_document(source, wordpin):
    source.write_text("Your tracking no. is 0412345678, it said.\nI lost the order no.\n0412345678 is the shop.\n")
    assert [row["own_line"] for row in wordpin("preview", source, "--json", "--personal-data").rows] == [3]
