from wordpin.tables import escape


def test_corpus_text_is_not_markup():
    assert escape("<b> | *a* [x]") == r"\<b\> \| \*a\* \[x\]"
