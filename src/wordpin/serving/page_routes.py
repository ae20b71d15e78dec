"""What the page asks of the server besides sentences. These routes are not part of the public interface."""

from collections import Counter
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import Base64Bytes, BaseModel, Field

from wordpin.audit.archive import model_with_digest
from wordpin.audit.trace import Tracer
from wordpin.corpus.word_lists import Choice, WordList
from wordpin.errors import UserError
from wordpin.generator.receipts import with_lists
from wordpin.generator.sentence import Sentence
from wordpin.serving.exports import Group, whole_file
from wordpin.serving.served import Served

FEW_VALUES = 12  # a column with no more can filter the rows, as one of levels does
Short = Annotated[str, Field(max_length=2000)]


class Upload(BaseModel):
    name: Short
    content: Base64Bytes
    column: Short | None = None
    where: list[Short] = []
    has_header: bool = False
    keeps_parts: bool = False  # of speech, as in "book (verb)"


class Sheet(BaseModel):
    format: Literal["text", "jsonl", "csv", "cloze", "anki"]
    groups: list[tuple[Short, list[Sentence]]]
    lists: dict[str, list[str]]


class Traced(BaseModel):
    model: Short
    tokens: list[Short] = Field(min_length=1, max_length=200)


def page_routes(served: Served) -> APIRouter:
    router = APIRouter()

    @lru_cache(1)
    def tracer_of(digest: str) -> Tracer:
        if not (root := served.service.root):
            raise UserError("The model's corpus is not on this server, so the nearest real sentences are not known.")
        return Tracer(model_with_digest(root, digest))

    @router.post("/model")
    def model() -> dict[str, Any]:
        service = served.service
        name, scope = service.manifest and service.manifest.corpus, service.writer.scope
        return {
            "corpus": name,
            "attributes": scope.attributes,
            "has_real": bool(service.root),
            "lengths": scope.usual_lengths,
        }

    @router.post("/words")
    def words(upload: Upload) -> dict[str, Any]:
        """A table gives its columns, and its words only once one is chosen."""
        found = WordList.of(upload.name, upload.content)
        columns = _columns(found) if found.is_table else []
        entries = (
            found.entries(Choice("--allow", upload.column, upload.where, upload.has_header))
            if upload.column or not columns
            else []
        )
        noted = (f"{text} ({part})" if part else text for _, text, part in entries)
        plain = (entry.text for entry in entries)
        return {"columns": columns, "words": list(dict.fromkeys(noted if upload.keeps_parts else plain))}

    @router.post("/export")
    def export(sheet: Sheet) -> Response:
        groups = [Group(word, [with_lists(vars(each), sheet.lists) for each in own]) for word, own in sheet.groups]
        attributes = list(dict.fromkeys(name for group in groups for row in group.rows for name in row["asked_labels"]))
        try:
            return Response(
                whole_file(sheet.format, groups, attributes, "wordpin"), media_type="application/octet-stream"
            )
        except (LookupError, TypeError, UnicodeError) as error:
            raise UserError("These are not sentences as this server gives them.") from error

    @router.post("/trace")
    def trace(sentence: Traced) -> dict[str, Any]:
        nearest = tracer_of(sentence.model).trace(sentence.tokens)["nearest"]
        return {"nearest": [near for near in nearest if served.service.corpus.may_show(near["document"])]}

    return router


def _columns(table: WordList) -> list[dict[str, Any]]:
    header, *rows = (cells for _, cells in table.rows[table.header() :])
    counts = [Counter(cells[at] for cells in rows if at < len(cells) and cells[at]) for at in range(len(header[:30]))]
    return [
        {"name": name, "values": sorted(own) if len(own) <= min(FEW_VALUES, own.total() / 2) else []}
        for name, own in zip(header, counts, strict=False)
    ]
