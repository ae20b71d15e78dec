import pytest

from wordpin.corpus.settings import LabelSettings
from wordpin.errors import UserError

TREES = "(4 (2 It) (3 (2 -LRB-) (2 1\u00a01\\/2) (4 shines)))\r\n\n(2 (2 Fine) (2 .))\n"
REVIEW = "<review>\n<rating>\n{}\n</rating>\n<review_text>\n{}\n</review_text>\n</review>\n"
REVIEWS = REVIEW.format("5.0", "Cheap & <b>\n<good>\n") + REVIEW.format("1.0", "Broke.")


def test_sentiment_trees_give_their_leaves_and_root_label(read):
    documents = read("a.txt", TREES, format="sst_trees", labels={"mood": LabelSettings(column="label")})
    assert [(d.line, d.text, d.labels) for d in documents] == [
        (1, "It -LRB- 1\u00a01\\/2 shines", ("4",)),
        (3, "Fine .", ("2",)),
    ]


def test_review_files_are_read_although_they_are_not_xml(read):
    documents = read("a.review", REVIEWS, text_column="review_text", labels={"mood": LabelSettings(column="rating")})
    assert [(d.text, d.labels) for d in documents] == [("Cheap & <b>\n<good>", ("5",)), ("Broke.", ("1",))]


def test_a_cut_off_tree_or_review_is_refused_with_its_line(read):
    with pytest.raises(UserError, match="line 3: this is not a whole"):
        read("a.txt", TREES[:-3], format="sst_trees")
    with pytest.raises(UserError, match="line 11: the review is cut off"):
        read("a.review", REVIEWS[:-30], text_column="review_text")
