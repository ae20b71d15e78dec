import shutil

import pytest

from tests.bundles import build_data
from tests.helpers import NOUNS, write_reviews
from wordpin.evaluation.gate.new_phrases import new_phrases
from wordpin.generation.bundle import Bundle
from wordpin.paths import CorpusPaths


@pytest.fixture
def phrases_with(bundle, tmp_path):
    def found(texts):
        paths = CorpusPaths("tiny", tmp_path)
        paths.sentences.parent.mkdir(parents=True)
        write_reviews(paths.data / "reviews.csv", 1000)  # the champion had the first half
        with (paths.data / "reviews.csv").open("a") as file:
            file.writelines(f"{text},1\n" for text in texts)
        build_data(paths.data)
        shutil.copyfile(paths.split("train"), paths.sentences)
        return new_phrases(paths, Bundle.load(bundle).writer.info.trained_on)

    return found


def test_more_of_the_same_has_none(phrases_with):
    assert phrases_with([]) == []


def test_one_claim_in_many_wordings_is_shown_once_with_its_place(phrases_with):
    [found] = phrases_with([f"The {noun} says Zorblatt has rats. Call 504 555 0142." for noun in NOUNS * 3])
    assert found[:2] == ("says zorblatt has rats", 3 * len(NOUNS))
    assert (found.old_documents, found.first_at) == (0, "reviews.csv:1002")
