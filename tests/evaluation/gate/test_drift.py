import itertools

import pytest

from tests.bundles import build_data
from tests.helpers import NOUNS, write_reviews
from wordpin.evaluation.gate.drift import data_change
from wordpin.evaluation.settings import Gate
from wordpin.generation.bundle import Bundle
from wordpin.paths import CorpusPaths

PAIRS = list(itertools.permutations(NOUNS, 2))


@pytest.fixture
def change_with(bundle, tmp_path):
    """The champion's reviews, and these rows."""

    def change(rows, count=500):
        paths = CorpusPaths("tiny", tmp_path)
        paths.data.mkdir(parents=True)
        write_reviews(paths.data / "reviews.csv", count)
        with (paths.data / "reviews.csv").open("a") as file:
            file.writelines(f"{text},{label}\n" for text, label in rows)
        build_data(paths.data)
        return data_change(Bundle.load(bundle), [], paths)

    return change


def test_the_same_data_has_no_drift(change_with):
    change = change_with([])
    assert len(change.drifts) == 6 and {drift.size for drift in change.drifts.values()} == {0} and not change.added


def test_more_of_the_same_passes(change_with):
    change = change_with([], count=1000)
    assert change.added and change.objections(Gate()) == []


def test_text_that_is_lost_stops_the_run(change_with):
    [objection] = change_with([], count=250).objections(Gate(max_length_drift=None))
    assert objection.startswith("size_drift is 0.") and "old text was removed" in objection


def test_text_that_is_newly_excluded_is_not_lost(change_with, tmp_path):
    (tmp_path / "params.yaml").write_text("corpora: {tiny: {exclude: [shop.csv]}}")
    assert change_with([], count=250).drifts["size_drift"].size == 0


@pytest.mark.parametrize(
    ("kind", "frame", "times"),
    [
        ("template", "The {} and the {} can be ordered here today.", 1),
        ("unknown", "Nous {} aimons {}x vraiment.", 1),
        ("word", "Wow wow {} wow wow {} wow wow.", 12),
        ("length", "{} {}.", 7),
        ("label", "The {} was a lovely {}.", 14),
    ],
)
def test_each_limit_is_on_and_shows_the_text_behind_it(change_with, kind, frame, times):
    texts = [frame.format(*pair).capitalize() for pair in PAIRS]
    change = change_with([(text, 1) for text in texts] * times)
    [objection] = [each for each in change.objections(Gate()) if each.startswith(f"{kind}_drift")]
    shown = objection.splitlines()[1:]
    assert len(shown) == 5 and all("reviews.csv:" in line and line.split("'")[1] in texts for line in shown)
    assert not [each for each in change.objections(Gate(**{f"max_{kind}_drift": None})) if each.startswith(kind)]
