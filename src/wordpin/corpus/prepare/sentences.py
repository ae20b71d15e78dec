"""Turns documents into a table with one row for each sentence, a batch at a time so that memory stays flat."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from wordpin.corpus.encoded import LABEL_PREFIX
from wordpin.corpus.hashing import hash_texts
from wordpin.corpus.prepare import cleaning, exports
from wordpin.corpus.prepare.exclusion import Exclusions
from wordpin.corpus.prepare.line_numbers import lines_before
from wordpin.corpus.prepare.personal import Findings, NameFinder, personal_kinds
from wordpin.corpus.prepare.references import with_cut_labels
from wordpin.corpus.prepare.splitting import FIRST_MARKER, LISTED_LINE, split_sentences, with_lists_apart
from wordpin.corpus.readers import gutenberg
from wordpin.corpus.readers.dialogue import spoken_words
from wordpin.corpus.readers.documents import Document
from wordpin.corpus.removed import Removed, keys_of
from wordpin.corpus.settings import Personal, SentenceSettings
from wordpin.errors import UserError
from wordpin.storage import PARQUET_METADATA, atomically
from wordpin.text import repairs
from wordpin.text.rules import plain_characters
from wordpin.text.spelling import UNKNOWN

T = TypeVar("T")
BATCH_CHARACTERS = 4_000_000
BATCHES_AT_ONCE = 3
DROP_REASONS = (
    "excluded",
    "boilerplate",
    "quoted",
    "no_words",
    "damaged_characters",
    "too_short",
    "too_long",
    "unlabelled",
)
PERSONAL = "personal"  # This is the name of a column, and also a reason to drop a sentence.


def sentence_table(
    documents: Sequence[Document],
    attributes: Sequence[str],
    settings: SentenceSettings,
    exclusions: Exclusions | None = None,
    language: str = "en",
) -> pl.DataFrame:
    """Returns a row for every sentence of the documents. Its `dropped` is the reason not to keep it, or null."""
    label_columns = [LABEL_PREFIX + attribute for attribute in attributes]
    table = _cleaned(_document_table(documents, label_columns))
    breaks = pl.col("breaks") * (pl.col("text_line") > 0)
    has_lines = (breaks > 0) & pl.col("keeps_lines")
    table = table.with_columns(has_lines=has_lines, last_line=pl.max_horizontal("line", "text_line") + breaks)
    table = table.with_columns(excluded=(exclusions or Exclusions()).mark(table))
    texts = pl.concat_list("text") if settings.one_per_document else split_sentences(table["text"], language)
    table = _with_own_lines(table.with_columns(text=texts))
    unlisted = pl.col("text").str.replace(FIRST_MARKER, "")
    cased = cleaning.cased_tokens(unlisted, split_contractions=settings.split_contractions, language=language)
    table = (
        table.lazy()
        .with_columns(text=cleaning.readable(pl.col("text")), cased=cased)
        .with_columns(key=pl.col("cased").str.to_lowercase())
        .with_columns(dropped=_drop_reason(label_columns, settings))
        .collect()
    )
    table = table.with_columns(id=pl.Series(hash_texts(table["key"].to_list())))
    columns = ["id", "document", "file", "line", "own_line", "split", "text", "cased", *label_columns]
    return table.select(*columns, "dropped")


def screened(
    table: pl.DataFrame,
    rule: Personal,
    names: NameFinder | None = None,
    language: str = "en",
    region: str | None = None,
) -> pl.DataFrame:
    """Adds a column with the kind of personal data in each sentence, and drops those sentences if `rule` says so."""
    kinds = personal_kinds(with_cut_labels(table["text"], table["document"]), language, region)
    if names:
        rows = (kinds.is_null() & table["dropped"].ne_missing("excluded")).arg_true()
        has_name = pl.Series(names(table["text"].gather(rows).to_list()), dtype=pl.Boolean)
        kinds = kinds.scatter(rows.filter(has_name), "name")
    reason = pl.when(pl.col(PERSONAL).is_not_null() & (rule == "drop")).then(pl.lit(PERSONAL))
    return table.with_columns(kinds.alias(PERSONAL)).with_columns(dropped=pl.coalesce("dropped", reason))


def _cleaned(table: pl.DataFrame) -> pl.DataFrame:
    """Adds the columns `document` (the id), `text` (cleaned) and `body` (repaired, with the file's line breaks)."""
    whole = table.lazy().select(cleaning.clean(pl.col("whole"))).collect()["whole"]
    # Ids come from content, so a document keeps its split when files are added, renamed or reordered.
    table = table.with_columns(document=pl.Series(hash_texts(whole.to_list())), text=whole)
    needs_repair = pl.col("part").is_not_null() | pl.col("whole").str.contains(f"{repairs.SIGNS}|{LISTED_LINE}")
    rows, bodies = table.select(needs_repair.arg_true()).to_series(), table["part"].fill_null(table["whole"])
    repaired = list(map(repairs.repaired, bodies.gather(rows)))
    apart = pl.Series("text", [with_lists_apart(body.replace(repairs.BREAK, "\n")) for body in repaired], pl.String)
    again = apart.to_frame().select(cleaning.clean(pl.col("text")))["text"]
    changed = {"text": whole.scatter(rows, again), "body": bodies.scatter(rows, pl.Series(repaired, dtype=pl.String))}
    return table.with_columns(**changed).drop("whole", "part")


def _with_own_lines(table: pl.DataFrame) -> pl.DataFrame:
    """Turns each document's list of sentences into rows, and adds the line on which each starts as `own_line`."""
    spread, rows = table.filter("has_lines"), table.drop("body").explode("text")
    own = rows.select(pl.max_horizontal("line", "text_line")).to_series().to_numpy().copy()
    if spread.height:
        owners = np.repeat(np.arange(spread.height), spread["text"].list.len())
        own[rows["has_lines"].to_numpy()] += lines_before(spread["body"], spread["text"].explode(), owners)
    return rows.with_columns(own_line=pl.Series(own))


def write_sentences(
    documents: Iterable[Document],
    attributes: Sequence[str],
    settings: SentenceSettings,
    path: Path,
    exclusions: Exclusions | None = None,
    language: str = "en",
    removed: Iterable[int] = (),
    personal: Personal = "drop",
    names: NameFinder | None = None,
    region: str | None = None,
) -> dict[str, Any]:
    """Writes the sentences that are kept to `path`, and returns counts of what was read and dropped.

    The hashes in `removed`, and those of excluded sentences, are written to a file beside it.
    """

    def read(batch: list[Document]) -> tuple[int, pl.DataFrame]:
        table = sentence_table(batch, attributes, settings, exclusions, language)
        return len(batch), screened(table, personal, names, language, region)

    schema = screened(sentence_table([], attributes, settings), personal).drop("dropped").to_arrow().schema
    findings = Findings()
    reasons: Counter[str | None] = Counter()
    document_count, placeholders, exclusions, keys = 0, 0, exclusions or Exclusions(), set(removed)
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
        for count, table in _map_in_threads(read, batches(documents, BATCH_CHARACTERS)):
            document_count += count
            findings.add(table)
            reasons.update(dict(table["dropped"].value_counts().iter_rows()))
            keys |= keys_of(table.filter(pl.col("dropped") == "excluded")["cased"].str.split(" ").to_list())
            placeholders += int(table["cased"].str.count_matches(UNKNOWN, literal=True).sum())
            writer.write_table(table.filter(pl.col("dropped").is_null()).drop("dropped").rechunk().to_arrow())
    exclusions.require_all_used()
    Removed.save(path.parent, keys)
    if not reasons[None]:
        dropped = ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items())) or "none"
        raise UserError(
            f"The corpus has no usable sentence (documents: {document_count}; dropped: {dropped}). "
            "Check its source, read and sentences settings."
        )
    dropped_counts = {reason: reasons[reason] for reason in (*DROP_REASONS, PERSONAL)}
    return {
        "documents": document_count,
        "sentences": reasons.total(),
        "dropped": dropped_counts,
        "placeholders": placeholders,
        PERSONAL: findings.as_json(),
    }


def _map_in_threads(work: Callable[[list[Document]], T], batches: Iterable[list[Document]]) -> Iterator[T]:
    """Runs `work` on a few batches at once, and yields the results in order.

    Polars releases the GIL, so it tokenises while Python reads the next batch.
    """
    with ThreadPoolExecutor(BATCHES_AT_ONCE) as pool:
        waiting: deque[Future[T]] = deque()
        for batch in batches:
            waiting.append(pool.submit(work, batch))
            if len(waiting) == BATCHES_AT_ONCE:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _document_table(documents: Sequence[Document], label_columns: list[str]) -> pl.DataFrame:
    """Returns a row for each document, and another for its boilerplate or its quoted mail, which `aside` names.

    `part` is the row's own text where that differs from the `whole` document. The id is always computed from `whole`.
    """
    rows: list[tuple[Any, ...]] = []
    are_exports = pl.Series([document.text for document in documents], dtype=pl.String).str.contains(exports.SIGNS)
    for document, is_export in zip(documents, are_exports, strict=True):
        file, line, given, split, labels, text_line, starts_in_boilerplate, among_speakers = document
        whole, (prose, quoted) = plain_characters(given), exports.prose_of(given) if is_export else (given, "")
        own = whole if prose == given else plain_characters(prose)
        # Where markup has changed the lines, each sentence is placed at its document's start.
        keeps_lines = own is whole or whole.startswith(own) or own.count("\n") == whole.count("\n")
        start = file, line, text_line, split, whole, whole.rstrip().count("\n"), keeps_lines
        book, rest = gutenberg.parted(own, starts_in_boilerplate)
        if not rest or book.strip():
            part = spoken_words(book if rest else own, among_speakers)
            rows.append((*start, part if rest or part != whole else None, None, *labels))
        if rest:
            rows.append((*start, rest, "boilerplate", *labels))
        if quoted:
            rows.append((*start[:-1], False, plain_characters(quoted), "quoted", *labels))
    schema = {"file": str, "line": int, "text_line": int, "split": str, "whole": str, "breaks": int}
    schema |= {"keeps_lines": bool, "part": str, "aside": str}
    return pl.DataFrame(rows, schema | dict.fromkeys(label_columns, str), orient="row")


def _drop_reason(label_columns: list[str], settings: SentenceSettings) -> pl.Expr:
    length = pl.col("key").str.count_matches(" ", literal=True) + 1
    unlabelled = pl.all_horizontal(pl.lit(settings.drop_unlabelled), *(pl.col(c).is_null() for c in label_columns))
    tests = {
        "excluded": pl.col("excluded"),
        "boilerplate": pl.col("aside").eq_missing("boilerplate") | pl.col("text").str.contains(gutenberg.CREDITS),
        "quoted": pl.col("aside").eq_missing("quoted"),
        "no_words": ~pl.col("key").str.replace_all(UNKNOWN, "", literal=True).str.contains(r"\pL"),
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
        size += len(document.text) + 50  # Even a short row costs memory.
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
