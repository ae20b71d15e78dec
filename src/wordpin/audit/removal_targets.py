"""Works out what `wordpin forget` must remove: the documents that match a sentence, an id or a file, and their text."""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from pydantic import TypeAdapter

from wordpin.corpus.prepare.exclusion import Exclusions, document_id, excluded_rows
from wordpin.corpus.prepare.sentences import batches, sentence_table
from wordpin.corpus.readers.archives import open_files
from wordpin.corpus.readers.documents import Document, read_documents
from wordpin.corpus.readers.local_files import local_files
from wordpin.corpus.readers.records import BadRecords
from wordpin.corpus.removed import MIN_WORDS_INSIDE, keys_of
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.errors import CheckError, UserError
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.models import Model
from wordpin.lineage.removals import entries_of
from wordpin.paths import CorpusPaths
from wordpin.pipeline.params import Corpus
from wordpin.storage import md5_of


def spaced(text: pl.Expr) -> pl.Expr:
    """Reduces text to lower-case words between spaces, so that one text can be searched for in another."""
    return " " + text.str.to_lowercase().str.replace_all(r"[^\pL\pN\pM]+", " ").str.strip_chars() + " "


@dataclass(frozen=True)
class RawFiles:
    """The raw files of a corpus, as they are now or as they were for a version."""

    path: Path
    pattern: str
    read: ReadSettings
    sentences: SentenceSettings

    @property
    def files(self) -> dict[str, Path]:
        return local_files(self.path)

    def tables(self, entries: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Yields the sentences, with those that the entries of `exclude` name marked as excluded."""
        exclusions = Exclusions(entries)
        for batch in batches(
            read_documents(self.path, self.pattern, self.read, BadRecords(self.read.skip_bad_records))
        ):
            table = sentence_table(batch, list(self.read.labels), self.sentences, exclusions, self.read.language)
            yield table.with_columns(spaced=spaced(pl.col("text")))


@dataclass(frozen=True)
class Splits:
    """Stands in for the raw files of a version, in a clone that does not have them."""

    paths: list[Path]
    files: dict[str, Path] = field(default_factory=dict)

    def tables(self, entries: Sequence[str]) -> Iterator[pl.DataFrame]:
        for table in (pl.read_parquet(path, glob=False) for path in self.paths):
            dropped = pl.when(excluded_rows(table, entries)).then(pl.lit("excluded"))
            yield table.with_columns(spaced=spaced(pl.col("text")), dropped=dropped)


@dataclass
class RemovalTarget:
    places: dict[str, set[str]] = field(default_factory=dict)  # where each document stands, by its id
    is_by_text: bool = False  # and not by an id or a file
    keys: set[int] = field(default_factory=set)  # of the text that is never to be written
    phrases: set[str] = field(default_factory=set)  # by which a copy of the text is known, as `spaced` gives them
    raw_files: dict[str, Path] = field(default_factory=dict)  # the source files that hold it, by MD5


def find_target(target: str, name: str, corpus: Corpus, models: Sequence[Model]) -> RemovalTarget:
    """Finds the documents to remove. It reads the raw files, since the splits lack repeated and dropped sentences."""
    own = Path(corpus.source.path).expanduser() if corpus.source.path else CorpusPaths(name).source
    now = RawFiles(
        own if own.exists() else CorpusPaths(name).source, corpus.source.files, corpus.read, corpus.sentences
    )
    typed = sentence_table([Document("", 1, target, None, ())], [], corpus.sentences, None, corpus.read.language)
    phrase = pl.select(spaced(pl.lit(" ".join(typed["text"])))).item()
    present = now.files if now.path.exists() else {}
    entry, wanted = _as_entry(target, present), RemovalTarget()
    with tempfile.TemporaryDirectory() as folder:
        sources = [*([now] if present else []), *_earlier_sources(models, present, corpus.sentences, Path(folder))]
        # A line's number means something only in today's file.
        for source in sources[:1] if re.search(r":\d+$", entry) else sources:
            _collect(wanted, source, source is now, [entry], "")
        if wanted.places:
            _drop_shared_phrases(wanted, sources[0])
            for source in sources:  # the same documents may stand in other files
                _collect(wanted, source, source is now, list(wanted.places), "", adds_phrases=False)
        elif phrase.strip():
            # One word counts only as a whole sentence: every document with "money" in it is not what was meant.
            wanted.phrases, wanted.is_by_text = {phrase} if " " in phrase.strip() else set(), True
            wanted.keys = keys_of([" ".join(typed["cased"]).split(" ")], 2)
            for source in sources:
                _collect(wanted, source, source is now, [], phrase, adds_phrases=False)
    if not wanted.places:  # its copies may outlast the raw files
        keys = {f"{key:016x}" for key in wanted.keys}
        earlier = (e for e in entries_of(name) if entry in e["documents"] or keys.intersection(e.get("keys", ())))
        wanted.places = {document: set() for each in earlier for document in each["documents"]}
    if not wanted.places:
        raise UserError(f"No document of {name} has that sentence, id or file, now or in a version that is at hand.")
    return wanted


def _as_entry(target: str, present: dict[str, Path]) -> str:
    """Returns the target as `exclude` lists it. A file may have been given by its path on disk."""
    name, line = re.fullmatch(r"(?s)(.*?)(:\d+)?", target.strip()).groups("")  # type: ignore[union-attr]
    files = present if len(name) < 1000 and "\0" not in name else {}
    return next((inner for inner, path in files.items() if path.resolve() == Path(name).resolve()), name) + line


def _collect(
    wanted: RemovalTarget,
    source: RawFiles | Splits,
    is_current: bool,
    named: list[str],
    phrase: str,
    adds_phrases: bool = True,
) -> None:
    files = source.files
    for table in source.tables(named):
        whole = spaced(pl.col("text").str.join(" ").over("document", "file", "line"))
        has_text = whole.str.contains(phrase, literal=True) if " " in phrase.strip() else pl.col("spaced") == phrase
        rows = table.filter((pl.col("dropped").eq_missing("excluded") if named else has_text).any().over("document"))
        wanted.keys |= keys_of(rows["cased"].str.split(" ").to_list())
        if adds_phrases:
            wanted.phrases |= {own for own in rows["spaced"] if len(own.split()) >= MIN_WORDS_INSIDE}
            wanted.phrases |= {
                own for own in rows.select(whole).to_series() if 1 < len(own.split()) < 2 * MIN_WORDS_INSIDE
            }
        for document, file, line in rows.select("document", "file", "line").unique().iter_rows():
            wanted.places.setdefault(document_id(document), set()).update([f"{file}:{line}"] * is_current)
        for file in rows["file"].unique() if files else ():
            path = next(path for name, path in files.items() if f"{file}/".startswith(f"{name}/"))
            wanted.raw_files.setdefault(md5_of(path), path.resolve())


def _drop_shared_phrases(wanted: RemovalTarget, source: RawFiles | Splits) -> None:
    """Leaves out the sentences that other documents have too, since they are no sign of a removed document."""
    for table in source.tables(list(wanted.places)) if wanted.phrases else ():
        others = table.filter(pl.col("dropped").ne_missing("excluded"))["spaced"]
        wanted.phrases -= set(others.str.extract_many(sorted(wanted.phrases) or ["\0"], overlapping=True).explode())


def _earlier_sources(
    models: Sequence[Model], present: dict[str, Path], sentences: SentenceSettings, folder: Path
) -> Iterator[RawFiles | Splits]:
    """Yields each version's raw files that have not been seen yet, as links into DVC's cache, or else its splits."""
    cache, seen = DvcCache(Path()), set(map(md5_of, present.values()))
    for number, model in enumerate(reversed(models)):
        manifest, links = model.manifest, folder / str(number)
        fetch, source = model.lock.stages.get(f"fetch@{manifest.corpus}"), CorpusPaths(manifest.corpus).source
        out = next((out for out in (fetch.outs if fetch else []) if Path(out.path) == source), None)
        if not out or not cache.holds(out):
            with suppress(CheckError):  # `forget` reports a version whose data is not at hand
                yield Splits([model.file(name) for name in manifest.splits if name.startswith("splits/")])
            continue
        for name, md5 in (cache.files_of(out) or {}).items():
            if md5 not in seen:
                seen.add(md5)
                (link := links / Path(name).relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(cache.path_of(md5).resolve())
        read = TypeAdapter(ReadSettings).validate_json(json.dumps(manifest.parameters["read"]))
        pattern = manifest.parameters["source"]["files"]
        if links.exists() and _has_files(links, pattern):
            yield RawFiles(links, pattern, read, sentences)


def _has_files(path: Path, pattern: str) -> bool:
    try:
        return any(True for _ in open_files(path, pattern))
    except UserError:
        return False
