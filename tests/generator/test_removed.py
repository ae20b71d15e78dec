import shutil

import pytest

from wordpin import Generator
from wordpin.corpus.removed import FILE, Removed, keys_of
from wordpin.lineage.manifest import Manifest
from wordpin.storage import sha256_of
from wordpin.text.tokens import Tokeniser


@pytest.mark.parametrize(
    ("text", "is_removed"),
    [
        ("DO you have money!", True),
        ("So do you have money for it?", True),
        ("Do you have any money?", False),
        ("I agree!", True),
        ("I agree with her.", False),
    ],
)
def test_a_removed_sentence_is_known_in_any_case_and_a_long_one_inside_another(tmp_path, text, is_removed):
    Removed.save(tmp_path, keys_of(map(Tokeniser(), ["Do you have money?", "I agree."])))
    assert Removed.load(tmp_path).is_in(Tokeniser()(text)) == is_removed


@pytest.mark.parametrize("fixture", ["bundle", "tuned_bundle"])
def test_neither_writer_writes_it_even_where_copies_are_allowed(request, fixture, tmp_path):
    folder, asked = (
        shutil.copytree(request.getfixturevalue(fixture), tmp_path / "model"),
        {"allow_copies": True, "n": 3},
    )
    first = Generator.load(folder).generate("music", **asked)[0]
    Removed.save(folder, keys_of([first.tokens]))
    manifest = Manifest.load(folder)
    manifest.model_copy(update={"files": manifest.files | {FILE: sha256_of(folder / FILE)}}).save(folder)
    later = Generator.load(folder).generate("music", **asked)
    assert later and first.text not in [sentence.text for sentence in later]
