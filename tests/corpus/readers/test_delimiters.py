import pytest

from tests.corpus.samples import BY_NUMBER, TEXTS, delimited, texts
from wordpin.corpus.readers.delimiters import forms_table


@pytest.mark.parametrize("delimiter", "\t|;,")
def test_a_table_named_txt_is_refused_until_a_column_is_picked(preview, delimiter):
    refused = preview("a.txt", delimited(delimiter))
    assert refused.status == 2 and "columns 1 '0', 2 " in refused.err and "--text-column" in refused.err
    if delimiter != "|":  # there, a quote that opens a cell is CSV's own
        assert texts(preview("a.txt", delimited(delimiter), "--no-header", "--text-column", "2")) == TEXTS
    assert preview("a.txt", delimited(delimiter), "--document", "line").status == 0


@pytest.mark.parametrize(
    "line",
    [
        "{0}.\tIt rained on day {0}.",
        "It cost 1,200 on day {}.",
        "\tIt rained on day {}.",
        " \tIt rained on day {}.",
        "\u00a0\tIt rained on day {}.\t",
        "On day {}, it rained.",
        "It rained on day {}; we left.",
    ],
)
def test_regular_prose_is_no_table(preview, line):
    assert len(texts(preview("a.txt", "\n".join(map(line.format, range(30)))))) == 30


@pytest.mark.parametrize(
    "content",
    [
        "We left.\tOn part.\nWe ate.\tOn mange.\tAnn\n",
        "0,We waited, and waited.\n1,It was fine.\n" * 3,
        "__label__1 We left.",
    ],
)
def test_ragged_tables_are_refused_too(preview, content):
    assert "--document line" in preview("a.txt", content).err


def test_a_header_that_names_the_text_is_enough(preview):
    assert texts(preview("a.txt", "label\ttext\n" + delimited("\t"))) == TEXTS
    assert texts(preview("a.csv", '1,"We ate,&nbsp;"\n2,Nobody had a map.\n', *BY_NUMBER))[1:] == TEXTS[2:]


@pytest.mark.parametrize(
    ("widths", "may_be_ragged", "expected"),
    [
        ([3, 3, 3, 1, 1], False, True),
        ([3, 3, 1, 1, 1], False, False),
        ([3, 3, 3, 2, 4], False, False),
        ([3, 3, 3, 2, 4], True, True),
        ([3], True, False),
        ([], True, False),
    ],
)
def test_a_table_needs_enough_rows_of_one_width(widths, may_be_ragged, expected):
    assert forms_table(widths, share=0.6, min_rows=2, may_be_ragged=may_be_ragged) == expected
