"""Memory-maps an encoded split for training, so that a larger corpus takes no more memory.

The stored file is compressed Parquet, which cannot be mapped. So it is unpacked into anonymous temporary files, which
the system removes however the process ends.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordpin.corpus.encoded import LABEL_PREFIX, Sentences
from wordpin.storage import read_batches

ROWS_AT_ONCE = 50_000


def mapped(path: Path, vocabulary_size: int, scratch: Path) -> Sentences:
    """Loads a split as arrays that are mapped from temporary files in `scratch`.

    The tokens have the smallest integer type that fits, but `Sentences.take` still returns int64.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    files: dict[str, tuple[IO[bytes], np.dtype[Any]]] = {}
    with ExitStack() as stack:
        for name, values in _columns(read_batches(path, ROWS_AT_ONCE), np.min_scalar_type(vocabulary_size - 1)):
            if name not in files:
                files[name] = stack.enter_context(tempfile.TemporaryFile(dir=scratch)), values.dtype
            values.tofile(files[name][0])
        if not files:  # An empty file cannot be mapped.
            return Sentences.load(path)
        arrays = {name: np.asarray(np.memmap(file, dtype, "c")) for name, (file, dtype) in files.items()}
    labels = {name.removeprefix(LABEL_PREFIX): arrays[name] for name in arrays if name.startswith(LABEL_PREFIX)}
    sentences = Sentences(arrays["tokens"], arrays["lengths"], arrays["document"], labels)
    vars(sentences)["starts"] = arrays["starts"]
    return sentences


def _columns(batches: Iterator[pa.RecordBatch], token_type: np.dtype[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    before = 0
    for batch in batches:
        lengths = batch["tokens"].value_lengths().to_numpy().astype(np.int64)
        yield "tokens", batch["tokens"].flatten().to_numpy().astype(token_type)
        yield "lengths", lengths
        yield "starts", before + np.cumsum(lengths) - lengths
        yield "document", batch["document"].to_numpy()
        for name in batch.schema.names:
            if name.startswith(LABEL_PREFIX):
                yield name, batch[name].to_numpy().astype(np.int64)
        before += lengths.sum()
