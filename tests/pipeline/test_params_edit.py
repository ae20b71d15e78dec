from ruamel.yaml import YAML

from wordpin.pipeline.project.params_edit import with_exclusions, with_removals_of

EARLIER = b"""\
# Mine.
corpora:
  shop:
    exclude: &both [a.csv]
    read: {personal: keep, language: fr}
    sentences: {max_tokens: 20}
  cafe:
    exclude: *both
"""


def test_an_exclusion_keeps_comments_and_leaves_a_shared_list_alone():
    edited = with_exclusions(EARLIER, "shop", ["b.csv"])
    corpora = YAML(typ="safe").load(edited)["corpora"]
    assert edited.startswith(b"# Mine.") and with_exclusions(edited, "shop", ["b.csv"]) == edited
    assert (corpora["shop"]["exclude"], corpora["cafe"]["exclude"]) == (["a.csv", "b.csv"], ["a.csv"])


def test_earlier_settings_take_on_every_later_removal_and_nothing_else():
    present = b"corpora: {shop: {exclude: [b.csv], sentences: {max_tokens: 9}}, new: {exclude: [c.csv]}, other: {}}"
    corpora = YAML(typ="safe").load(with_removals_of(present, EARLIER))["corpora"]
    shop = {"exclude": ["a.csv", "b.csv"], "read": {"personal": "drop", "language": "fr"}}
    assert corpora == {
        "shop": shop | {"sentences": {"max_tokens": 20}},
        "cafe": {"exclude": ["a.csv"]},
        "new": {"exclude": ["c.csv"]},
    }
    assert with_removals_of(EARLIER, EARLIER) == EARLIER
