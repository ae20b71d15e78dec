import datasets
import pytest

from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import LabelSettings, ReadSettings
from wordpin.errors import UserError


def labels_in(path, **settings):
    read = ReadSettings(labels={"mood": LabelSettings(column="label", **settings)})
    return [document.labels[0] for document in read_documents(path, "*", read)]


@pytest.mark.parametrize("is_from_hub", [True, False])
def test_a_hugging_face_folder_is_read_as_it_comes(tmp_path, is_from_hub):
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["sad", "glad"]))
    data = datasets.Dataset.from_dict({"text": ["It rained."] * 3, "label": [1, -1, 0]}, features)
    if is_from_hub:
        data.to_parquet(tmp_path / "data/train-00000-of-00001.parquet")
        (tmp_path / "README.md").write_text("---\nlicense: mit\n---\nThis is the card.\n")
    else:
        datasets.DatasetDict(train=data).save_to_disk(tmp_path)
    assert labels_in(tmp_path) == ["glad", None, "sad"]
    for cells in ([0], [1]), (["sad"], ["glad"]):
        assert labels_in(tmp_path, values=dict(zip(["low", "high"], cells, strict=True))) == ["high", None, "low"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "It came late.", "label": ["delivery", "billing"]}'),
        ("a.jsonl", '{"text": "It came late.", "label": []}'),
        ("a.csv", "text,label\nIt came late.,\"['delivery', 'billing']\""),
        ("a.csv", 'text,label\nIt came late.,"[3, 17]"'),
    ],
)
def test_a_list_of_labels_is_refused_with_its_cause(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match="mood is a list"):
        labels_in(tmp_path / name)


def test_a_value_is_matched_in_any_case_and_spelt_as_the_data_or_the_settings_spell_it(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,label\nOne.,Refund_Late\nTwo., refund_late\nThree.,5.0\n")
    assert labels_in(path) == ["Refund_Late", "Refund_Late", "5"]
    assert labels_in(path, values={"Money Back": ["REFUND_LATE"], "Top": [5]}) == ["Money Back", "Money Back", "Top"]
