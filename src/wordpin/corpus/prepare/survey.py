"""Reads a source with the pipeline's own readers and counts what is in it, without storing anything."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from wordpin.corpus.encoded import LABEL_PREFIX
from wordpin.corpus.prepare.cleaning import lower_tokens
from wordpin.corpus.prepare.exclusion import Exclusions
from wordpin.corpus.prepare.personal import OUTCOMES, Findings, NameFinder
from wordpin.corpus.prepare.prose_check import REMEDY, examples_in, is_not_prose
from wordpin.corpus.prepare.sentences import batches, screened, sentence_table
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.readers.records import BadRecords
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.text.spelling import UNKNOWN

BATCH_CHARACTERS = 1_000_000
SHOWN_VALUES = 12


class Survey:
    """Counts the documents, sentences, words and labels that `tables` has yielded so far."""

    def __init__(
        self,
        read: ReadSettings,
        settings: SentenceSettings,
        exclude: Sequence[str] = (),
        names: NameFinder | None = None,
    ) -> None:
        self._names, self.findings = names, Findings()
        self._read, self._settings, self._exclusions = read, settings, Exclusions(exclude)
        self._seen: set[int] = set()
        self.bad = BadRecords(read.skip_bad_records)
        self.documents, self.is_whole = 0, False
        self._not_prose, self._examples = 0, list[str]()
        self.dropped: Counter[str] = Counter()
        self.words: Counter[str] = Counter()
        self.labels: dict[str, Counter[str | None]] = {attribute: Counter() for attribute in read.labels}

    @property
    def kept(self) -> int:
        return len(self._seen)

    def tables(self, path: Path, pattern: str, enough: int | None) -> Iterator[pl.DataFrame]:
        """Yields a table of sentences for each batch.

        It stops after the batch that reaches `enough` sentences, counting the dropped ones.
        """
        for batch in batches(read_documents(path, pattern, self._read, self.bad), BATCH_CHARACTERS):
            if enough is not None and self.kept + self.dropped.total() >= enough:
                return
            table = sentence_table(batch, list(self.labels), self._settings, self._exclusions, self._read.language)
            table = screened(table, self._read.personal, self._names, self._read.language, self._read.region)
            self.findings.add(table)
            reasons = [
                reason or self._duplicate_reason(key) for key, reason in table.select("id", "dropped").iter_rows()
            ]
            table = table.with_columns(lower_tokens(), dropped=pl.Series(reasons, dtype=pl.String))
            kept = table.filter(pl.col("dropped").is_null())
            self.documents += len(batch)
            self.dropped.update(filter(None, reasons))
            self.words.update(dict(kept["tokens"].explode().drop_nulls().value_counts().iter_rows()))
            self._not_prose += kept.select(is_not_prose().sum()).item()
            self._examples = self._examples or examples_in(kept, quoted=True)
            for attribute, counts in self.labels.items():
                counts.update(kept[LABEL_PREFIX + attribute])
            yield table
        self.is_whole = True

    def _duplicate_reason(self, key: int) -> str | None:
        if key in self._seen:
            return "duplicate"
        self._seen.add(key)
        return None

    def prose_fault(self, limit: float) -> str | None:
        """Returns a message with examples, if a larger share than `limit` of the kept sentences is not prose."""
        if self._not_prose <= limit * self.kept:
            return None
        found = f"{self._not_prose / self.kept:.0%} of the sentences are not prose, and the limit is {limit:.0%}:"
        return "\n  ".join([found, *self._examples]) + f"\n{REMEDY}"

    def summary(self) -> str:
        def listed(counts: Counter[str] | Counter[str | None]) -> str:
            shown = [f"{name or 'unlabelled'} ({count:,})" for name, count in counts.most_common(SHOWN_VALUES)]
            more = f", and {len(counts) - len(shown):,} more values" if len(counts) > len(shown) else ""
            return (", ".join(shown) or "none") + more

        extent = "The source has" if self.is_whole else "The start of the source has"
        lines = [f"{extent} {self.documents:,} documents, {self.kept:,} usable sentences, {len(self.words):,} words."]
        lines += [f"Dropped: {listed(self.dropped)}.", *(f"{a}: {listed(c)}." for a, c in self.labels.items())]
        if self.findings.kinds:
            lines.append(f"Personal data: {self.findings.summary()}. {OUTCOMES[self._read.personal]}")
        if UNKNOWN in self.words:
            lines.append(f"Placeholders read as {UNKNOWN}: {self.words[UNKNOWN]:,}.")
        return "\n".join([*lines, *([self.bad.summary()] if self.bad.records else [])])
