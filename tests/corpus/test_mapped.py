from dataclasses import asdict

import numpy as np
import pyarrow as pa
import pytest

from tests.helpers import random_sentences
from wordpin.corpus import mapped
from wordpin.corpus.encoded import Sentences
from wordpin.models.training import pivots
from wordpin.storage import write_table


@pytest.mark.parametrize(("words", "dtype"), [(256, np.uint8), (257, np.uint16), (65537, np.uint32)])
def test_a_mapped_split_is_the_loaded_one_in_the_smallest_type(words, dtype, tmp_path, monkeypatch):
    tokens = [*random_sentences(20, words), [words - 1]]
    columns = {"document": np.arange(21, dtype=np.uint64), "tokens": tokens, "label:mood": np.arange(21) % 3 - 1}
    write_table(path := tmp_path / "train.parquet", pa.table(columns))
    loaded = Sentences.load(path)
    expected = pivots.training_pivots(loaded, 0, 0)
    for module in (mapped, pivots):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 8)
    found = mapped.mapped(path, words, tmp_path / "scratch")
    assert found.tokens.dtype == dtype and isinstance(found.tokens.base, np.memmap)
    assert list(found) == tokens and not list((tmp_path / "scratch").iterdir())
    rows = np.array([20, 3, 9])
    np.testing.assert_equal(asdict(found.take(rows)), asdict(loaded.take(rows)))
    assert found.take(rows).tokens.dtype == np.int64
    np.testing.assert_equal(pivots.training_pivots(found, 0, 0), expected)
