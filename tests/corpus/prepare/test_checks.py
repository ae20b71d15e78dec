"""Each check of the real Great Expectations suite fails on the fault it is for, and on no other."""

import polars as pl
import pytest

from tests.helpers import table_of, vocabulary_of
from wordpin.corpus.prepare.checks import Expected, require_passed, run_checks
from wordpin.corpus.settings import CheckSettings, SentenceSettings, SplitSettings
from wordpin.errors import CheckError

GOOD = table_of(*(f"the film was fine and so was number {n}" for n in range(100))).with_columns(
    pl.Series("label:mood", ["good", "bad"] * 50), row=pl.int_range(100), personal=None
)


def check(table, cuts=(80, 90), values=("bad", "good"), own_splits=False):
    splits = {"train": table[: cuts[0]], "dev": table[cuts[0] : cuts[1]], "test": table[cuts[1] :]}
    expected = Expected(
        checks=CheckSettings(min_sentences=100, min_label_share=0.1),
        sentences=SentenceSettings(),
        split=None if own_splits else SplitSettings(),
        label_values={"mood": list(values)},
    )
    vocabulary = vocabulary_of("the", "film", "was", "fine", "and", "so", "number")
    return run_checks({name: split.lazy() for name, split in splits.items()}, vocabulary, expected)


def failed(results):
    return {result["name"] for result in results if not result["passed"]}


def changed(column, value, rows):
    value = pl.lit(value, GOOD.schema[column])
    return GOOD.with_columns(pl.when(pl.col("row").is_in(list(rows))).then(value).otherwise(column).alias(column))


def test_good_data_passes_with_the_same_results_each_time():
    results = check(GOOD)
    assert results and not failed(results)
    assert results == check(GOOD)
    assert next(result["found"] for result in results if result["name"] == "unk_rate") == "0.1111"


@pytest.mark.parametrize(
    ("table", "options", "names"),
    [
        (GOOD[:99], {}, {"size"}),
        (changed("text", None, [3]), {}, {"nulls"}),
        (changed("cased", "The", [3]), {}, {"lengths"}),
        (changed("text", "a\x07b", [3]), {}, {"control_characters"}),
        (changed("id", GOOD["id"][0], [95]), {}, {"leakage"}),
        (changed("cased", "x y z", range(80, 100)), {}, {"unk_rate"}),
        (GOOD, {"cuts": (60, 90)}, {"train_share", "dev_share"}),
        (GOOD, {"cuts": (60, 100), "own_splits": True}, {"test_share"}),
        (changed("label:mood", "good", range(5, 80)), {}, {"mood_balance"}),
        (changed("label:mood", "good", range(100)), {"values": ()}, {"mood_varies"}),
        (changed("label:mood", "odd", [95]), {"values": ()}, {"mood_values", "mood_balance"}),
        (GOOD, {"values": ("bad", "good", "mixed")}, {"mood_values"}),
    ],
)
def test_each_fault_is_caught(table, options, names):
    assert failed(check(table, **options)) == names


def test_a_failure_says_what_failed_and_what_to_change():
    with pytest.raises(CheckError, match=r"size: expected at least 100 sentences; found 99\..*checks\.min_sentences"):
        require_passed(check(GOOD[:99]))
