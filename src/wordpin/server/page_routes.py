"""Defines the routes that only the page uses, to read lists and to lay out sheets. They are not a public interface."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import Base64Bytes, BaseModel, Field, NonNegativeInt

from wordpin.audit.archive import model_with_digest
from wordpin.audit.trace import Tracer
from wordpin.data_sets.formats import whole_file
from wordpin.errors import UserError
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import Candidate, ModelInfo
from wordpin.generation.constraints.safe import Safe
from wordpin.generation.constraints.words import MAX_WORDS
from wordpin.generation.receipts import with_lists
from wordpin.generation.request import Request
from wordpin.generation.sentence import POOR_SENSE, Sentence
from wordpin.server.guard import Guard
from wordpin.server.served import ServedModel
from wordpin.worksheets.distractors import SPARE, clearest_first
from wordpin.worksheets.exercise import NAME_AND_DATE, WordGroup, exercise_of, gaps_in
from wordpin.worksheets.word_lists import ColumnChoice, Entry, WordList

MAX_FILTER_VALUES = 12  # A column with at most this many values, such as one of levels, can filter the rows.
# An edited sentence lacks these keys.
EDITED_DEFAULTS: dict[str, Any] = {"pins": [], "asked_labels": {}, "real": False}
Short = Annotated[str, Field(max_length=2000)]


class Upload(BaseModel):
    name: Short
    content: Base64Bytes
    column: Short | None = None
    where: list[Short] = []
    has_header: bool | None = None
    for_pins: bool = False


class Edited(BaseModel):
    """Holds a sentence that a person wrote or edited. It has no receipt, but an edited real one keeps its credit."""

    text: Short
    edited: Literal[True]
    source: dict[str, Any] | None = None
    gaps: list[tuple[NonNegativeInt, NonNegativeInt]] | None = None  # the slices to blank, if the teacher chose them


class Word(BaseModel):
    heading: Short
    words: list[Short]
    name: Short = ""
    hint: Short = ""
    sentences: list[tuple[int, Edited | Sentence]]  # Each sentence has the number that its Anki note's id is made from.

    def group(self, lists: dict[str, list[str]], is_numbered: bool) -> WordGroup:
        rows = [
            (
                EDITED_DEFAULTS | own.model_dump(exclude={"gaps"} if own.gaps is None else None)
                if isinstance(own, Edited)
                else with_lists(vars(own), lists)
            )
            | ({"number": number} if is_numbered else {})
            for number, own in self.sentences
        ]
        return WordGroup(self.heading, rows, self.words, self.hint, self.name)


class PageSheet(BaseModel):
    format: Literal["text", "jsonl", "csv", "cloze", "anki"] = "cloze"
    title: Short = ""
    name: Short = "wordpin"  # The deck of a sheet that has no title is known by this name.
    items: list[Word]
    lists: dict[str, list[str]]

    def groups(self) -> list[WordGroup]:
        return [item.group(self.lists, self.format == "anki") for item in self.items]


class RankingBody(BaseModel):
    sentences: list[Sentence] = Field(max_length=100)
    rivals: list[Short] = Field(max_length=1000)


class GapsBody(BaseModel):
    text: Short
    words: list[Short] = Field(max_length=MAX_WORDS)


class TraceBody(BaseModel):
    model: Short
    tokens: list[Short] = Field(min_length=1, max_length=200)
    safe: bool = False


def page_routes(served: ServedModel, guard: Guard) -> APIRouter:
    router = APIRouter()

    @lru_cache(1)
    def tracer_of(digest: str) -> Tracer:
        if not (root := served.service.root):
            raise UserError("The model's corpus is not on this server, so the nearest real sentences are not known.")
        return Tracer(model_with_digest(root, digest))

    @router.post("/model")
    def model() -> dict[str, Any]:
        service = served.service
        name, info = service.manifest and service.manifest.corpus, service.writer.info
        return {
            "corpus": name,
            "attributes": info.attributes,
            "has_real": guard.shares_corpus and bool(service.root),
            "shares_corpus": guard.shares_corpus,
            "lengths": [max(tokens - 1, 1) for tokens in info.usual_lengths],  # in words, without the full stop
            "spare": SPARE if service.critic else 0,
            "min_sense": POOR_SENSE if service.critic else None,
        }

    @router.post("/words")
    def words(upload: Upload) -> dict[str, Any]:
        """Reads a word list. For a table, it returns the columns, and the entries only once a column is chosen."""
        found = WordList.of(upload.name, upload.content)
        table = {"columns": _columns(found), "has_header": found.has_header} if found.is_table else {"columns": []}
        if found.is_table and not upload.column:
            return table | {"entries": [], "left_out": []}
        choice = ColumnChoice("--allow", upload.column if found.is_table else None, upload.where, upload.has_header)
        entries, left_out = found.listing(choice, upload.for_pins)
        listed = (
            list(map(_entry_json, entries)) if upload.for_pins else list(dict.fromkeys(each.text for each in entries))
        )
        return table | {"entries": listed, "left_out": left_out}

    @router.post("/clearest")
    def clearest(asked: RankingBody) -> dict[str, list[int]]:
        with _refusing_malformed_sentences():
            return {"order": clearest_first(list(map(vars, asked.sentences)), asked.rivals, served.service.critic)}

    @router.post("/exercise")
    def exercise(sheet: PageSheet) -> dict[str, Any]:
        with _refusing_malformed_sentences():
            return exercise_of(sheet.groups(), sheet.title)._asdict() | {"name_and_date": NAME_AND_DATE}

    @router.post("/gaps")
    def gaps(sentence: GapsBody) -> dict[str, Any]:
        return {"gaps": gaps_in({"text": sentence.text, "pins": []}, sentence.words)}

    @router.post("/export")
    def export(sheet: PageSheet) -> Response:
        groups = sheet.groups()
        attributes = list(dict.fromkeys(name for group in groups for row in group.rows for name in row["asked_labels"]))
        with _refusing_malformed_sentences():
            content = whole_file(sheet.format, groups, attributes, sheet.title, sheet.name)
        return Response(content, media_type="application/octet-stream")

    @router.post("/trace")
    def trace(sentence: TraceBody) -> dict[str, Any]:
        guard.require_sharing("Source")
        nearest = tracer_of(sentence.model).corpus.matches(sentence.tokens)["nearest"]
        kept = [near for near in nearest if served.service.corpus.may_show(near["document"])]
        shown = safe_ones(kept, served.service.writer.info) if sentence.safe else kept
        return {"nearest": shown, "removed": len(nearest) - len(kept), "unsafe": len(kept) - len(shown)}

    return router


def safe_ones(sentences: list[dict[str, Any]], info: ModelInfo) -> list[dict[str, Any]]:
    """Returns the sentences that pass the `safe` constraint."""
    safe = registry.parse(Request.of({"safe": True}).values, info)[Safe]
    return [each for each in sentences if not safe.fault(Candidate(each["text"], info.tokeniser, {}))]


@contextmanager
def _refusing_malformed_sentences() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, UnicodeError) as error:
        raise UserError("These are not sentences as this server gives them.") from error


def _entry_json(entry: Entry) -> dict[str, Any]:
    noted = "".join(f" ({note})" for note in (entry.reading.part_of_speech, entry.reading.meaning) if note)
    shown = {"heading": entry.reading.heading + noted, "name": entry.name, "reading": str(entry.reading)}
    return shown | {"line": entry.line, "typed": entry.typed, "hint": entry.hint, "request": entry.request}


def _columns(table: WordList) -> list[dict[str, Any]]:
    """Returns each column's name and, if it has few enough to filter by, its values."""
    header, *rows = (cells for _, cells in table.rows[table.header() :])
    counts = [Counter(cells[at] for cells in rows if at < len(cells) and cells[at]) for at in range(len(header[:30]))]
    return [
        {"name": name, "values": sorted(own) if len(own) <= min(MAX_FILTER_VALUES, own.total() / 2) else []}
        for name, own in zip(header, counts, strict=False)
    ]
