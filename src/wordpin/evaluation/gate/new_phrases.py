"""Finds phrases that many new documents share and few old ones have. They block nothing, and are for a person to read.

Documents are counted before duplicate sentences are dropped, so a claim that is posted repeatedly shows up, whatever
words surround it.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import polars as pl

from wordpin.paths import CorpusPaths
from wordpin.text.tokens import phrases

LENGTHS = range(2, 7)  # tokens
MIN_DOCUMENTS, MIN_SHARE = 5, 0.005  # the number and the share of the new documents that must have a phrase
MIN_RISE = 10  # a phrase must be this many times as frequent in the new documents as in the old
MAX_P_VALUE = 1e-5  # limits the probability of such counts, if old and new text were alike
MOST_NEW, MOST_CANDIDATES, SHOWN = 100_000, 20_000, 8  # sentences, phrases, phrases

Place = tuple[str, int]  # a document's file and line


class NewPhrase(NamedTuple):
    phrase: str
    new_documents: int
    share: float  # of the new documents
    old_documents: int
    first_at: str

    def __str__(self) -> str:
        counts = f"{self.new_documents:,} new documents ({self.share:.1%}) and {self.old_documents:,} old"
        return f"{self.phrase!r}: {counts}, first at {self.first_at}"


def new_phrases(paths: CorpusPaths, had: Callable[[list[list[str]]], list[bool]]) -> list[NewPhrase]:
    """Returns the most notable new phrases first. `had` says which sentences the champion was trained on."""
    lower = pl.col("cased").str.to_lowercase()
    train = pl.read_parquet(paths.split("train"), columns=["document", "cased"], glob=False).with_columns(lower)
    is_old = [old for part in train.iter_slices() for old in had(part["cased"].str.split(" ").to_list())]
    train = train.with_columns(is_old=pl.Series(is_old)).with_columns(pl.col("is_old").mean().over("document") >= 0.5)
    old, added = train.filter("is_old"), train.filter(~pl.col("is_old"))["document"].implode()
    sentences = pl.scan_parquet(paths.sentences, glob=False).filter(
        pl.col("document").is_in(added), pl.col("personal").is_null()
    )
    new = sentences.select("file", "line", lower).head(MOST_NEW).collect()

    documents: dict[Place, list[str]] = {}
    for file, line, text in new.iter_rows():
        documents.setdefault((file, line), []).append(text)
    counts = Counter(phrase for own in documents.values() for phrase in {p for text in own for p in _phrases_of(text)})
    fewest = max(MIN_DOCUMENTS, MIN_SHARE * len(documents))
    counts = Counter({phrase: count for phrase, count in counts.most_common(MOST_CANDIDATES) if count >= fewest})
    before, scale = _documents_with(list(counts), old), len(documents) / max(old["document"].n_unique(), 1)

    def rise(phrase: str) -> float:
        return counts[phrase] / (scale * before[phrase] + 0.5)

    def is_significant(phrase: str) -> bool:
        """Tests the rise against chance, since among thousands of phrases some occur only in new documents by luck."""
        ways = math.comb(counts[phrase] + before[phrase], before[phrase])
        return rise(phrase) >= MIN_RISE and math.log(ways) + counts[phrase] * math.log(scale / (1 + scale)) < math.log(
            MAX_P_VALUE
        )

    def sort_key(phrase: str) -> tuple[float, str]:
        """Favours long phrases, so that a repeated claim ranks above the vocabulary of a new subject."""
        return -counts[phrase] * math.log(rise(phrase)) * phrase.count(" ") ** 2, phrase

    found, shown_rows = list[NewPhrase](), set[int]()
    spaced = " " + new["cased"] + " "
    for phrase in sorted(filter(is_significant, counts), key=sort_key):
        rows = spaced.str.contains(f" {phrase} ", literal=True).arg_true().to_list()
        if 2 * len(shown_rows.intersection(rows)) < len(rows):  # otherwise it overlaps a phrase already shown
            shown_rows.update(rows)
            share, place = round(counts[phrase] / len(documents), 4), "{}:{}".format(*new.row(rows[0]))
            found.append(NewPhrase(phrase, counts[phrase], share, before[phrase], place))
        if len(found) == SHOWN:
            break
    return found


def _phrases_of(text: str) -> Iterator[str]:
    """Yields the text's phrases that consist only of words, so that no number or address is ever shown."""
    tokens = text.split(" ")
    others = {token for token in tokens if not token.replace("'", "").replace("-", "").isalpha()}
    return (" ".join(own) for length in LENGTHS for own in phrases(tokens, length) if others.isdisjoint(own))


def _documents_with(wanted: list[str], sentences: pl.DataFrame) -> Counter[str]:
    """Counts the documents that contain each of the phrases."""
    patterns = [f" {phrase} " for phrase in wanted]
    found = (" " + pl.col("cased") + " ").str.extract_many(patterns, overlapping=True) if wanted else pl.lit([""])
    pairs = sentences.select("document", phrase=found).explode("phrase").drop_nulls().unique()
    return Counter({phrase.strip(): count for phrase, count in pairs["phrase"].value_counts().iter_rows()})
