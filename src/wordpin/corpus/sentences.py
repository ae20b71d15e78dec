"""Documents in, one row for each sentence out, a batch at a time so that memory stays flat."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
import pyarrow.parquet as pq

from wordpin.corpus import text
from wordpin.corpus.encoded import LABEL_PREFIX
from wordpin.corpus.exclusion import Exclusions
from wordpin.corpus.hashing import hash_texts
from wordpin.corpus.readers import Document
from wordpin.corpus.settings import SentenceSettings
from wordpin.errors import UserError
from wordpin.storage import PARQUET_METADATA, atomically
from wordpin.text.rules import plain_characters

T = TypeVar("T")
BATCH_CHARACTERS = 4_000_000
BATCHES_AT_ONCE = 3
DROP_REASONS = ("excluded", "no_words", "damaged_characters", "too_short", "too_long", "unlabelled")


def sentence_table(
    documents: Sequence[Document],
    attributes: Sequence[str],
    settings: SentenceSettings,
    exclusions: Exclusions | None = None,
) -> pl.DataFrame:
    """Every sentence of the documents. `dropped` is null, or the reason not to keep it."""
    label_columns = [LABEL_PREFIX + attribute for attribute in attributes]
    table = _document_table(documents, label_columns).lazy().with_columns(text.clean(pl.col("text"))).collect()
    # Ids come from content, so a document keeps its split when files are added, renamed or reordered.
    table = table.with_columns(document=pl.Series(hash_texts(table["text"].to_list())))
    cleaned = table.with_columns(excluded=(exclusions or Exclusions()).mark(table)).lazy()
    if not settings.one_per_document:
        cleaned = cleaned.with_columns(text.split_sentences(pl.col("text"))).explode("text")
    cased = text.cased_tokens(pl.col("text"), split_contractions=settings.split_contractions)
    table = (
        cleaned.with_columns(text=text.readable(pl.col("text")), cased=cased)
        .with_columns(key=pl.col("cased").str.to_lowercase())
        .with_columns(dropped=_drop_reason(label_columns, settings))
        .collect()
    )
    table = table.with_columns(id=pl.Series(hash_texts(table["key"].to_list())))
    columns = ["id", "document", "file", "line", "split", "text", "cased", *label_columns]
    return table.select(*columns, "dropped")


def write_sentences(
    documents: Iterable[Document],
    attributes: Sequence[str],
    settings: SentenceSettings,
    path: Path,
    exclude: Sequence[str] = (),
) -> dict[str, Any]:
    """Writes the sentences that are kept, and returns the counts of all."""
    schema = sentence_table([], attributes, settings).drop("dropped").to_arrow().schema
    reasons: Counter[str | None] = Counter()
    document_count, exclusions = 0, Exclusions(exclude)
    with (
        atomically(path) as partial,
        pq.ParquetWriter(
            partial,
            schema.with_metadata(PARQUET_METADATA),
            compression="lz4",
            use_dictionary=["file"],
            write_statistics=False,
        ) as writer,
    ):
        for count, table in _ahead(
            lambda b: (len(b), sentence_table(b, attributes, settings, exclusions)), batches(documents)
        ):
            document_count += count
            reasons.update(dict(table["dropped"].value_counts().iter_rows()))
            writer.write_table(table.filter(pl.col("dropped").is_null()).drop("dropped").rechunk().to_arrow())
    exclusions.require_all_used()
    if not reasons[None]:
        dropped = ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items())) or "none"
        raise UserError(
            f"The corpus has no usable sentence (documents: {document_count}; dropped: {dropped}). "
            "Check its source, read and sentences settings."
        )
    dropped_counts = {reason: reasons[reason] for reason in DROP_REASONS}
    return {"documents": document_count, "sentences": reasons.total(), "dropped": dropped_counts}


def _ahead(work: Callable[[list[Document]], T], batches: Iterable[list[Document]]) -> Iterator[T]:
    """Results in order. Polars releases the GIL, so it tokenises while Python reads the next batch."""
    with ThreadPoolExecutor(BATCHES_AT_ONCE) as pool:
        waiting: deque[Future[T]] = deque()
        for batch in batches:
            waiting.append(pool.submit(work, batch))
            if len(waiting) == BATCHES_AT_ONCE:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _document_table(documents: Sequence[Document], label_columns: list[str]) -> pl.DataFrame:
    columns = [
        pl.Series("file", [document.file for document in documents], pl.String),
        pl.Series("line", [document.line for document in documents], pl.Int64),
        pl.Series("split", [document.split for document in documents], pl.String),
        pl.Series("text", [plain_characters(document.text) for document in documents], pl.String),
    ]
    for place, name in enumerate(label_columns):
        columns.append(pl.Series(name, [document.labels[place] for document in documents], pl.String))
    return pl.DataFrame(columns)


def _drop_reason(label_columns: list[str], settings: SentenceSettings) -> pl.Expr:
    length = pl.col("key").str.count_matches(" ", literal=True) + 1
    unlabelled = pl.all_horizontal(pl.lit(settings.drop_unlabelled), *(pl.col(c).is_null() for c in label_columns))
    tests = {
        "excluded": pl.col("excluded"),
        "no_words": ~pl.col("key").str.contains(r"\pL"),
        "damaged_characters": pl.col("key").str.contains("\ufffd", literal=True),
        "too_short": length < settings.min_tokens,
        "too_long": length > settings.max_tokens,
        "unlabelled": unlabelled,
    }
    return pl.coalesce(pl.when(tests[reason]).then(pl.lit(reason)) for reason in DROP_REASONS)


def batches(documents: Iterable[Document], characters: int = BATCH_CHARACTERS) -> Iterator[list[Document]]:
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 50  # a row costs memory, however short
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
