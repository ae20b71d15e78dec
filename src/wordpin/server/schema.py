"""The request and response bodies of /v1/generate, from which the OpenAPI schema is generated."""

import copy
import inspect
import re
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, WithJsonSchema

from wordpin.corpus.vocabulary import content_words
from wordpin.generation.constraints.registry import REQUEST_KEYS
from wordpin.generation.request import Request
from wordpin.generation.sentence import Sentence
from wordpin.generation.service import MAX_SENTENCES_A_CALL, Service

MOST_LISTED = 30  # values of one attribute
MEANINGS = {
    "count": "What positions and lengths count. By default it is tokens, and a punctuation mark is a token.",
    "inflect": "Whether pinned, banned and allowed words stand for all their forms, as `run` does for `ran`.",
    "labels": "The value that each sentence must have for an attribute, as the model's classifier reads it.",
    "ban": "Words and phrases that no sentence may have.",
    "words": "The pinned words, which every sentence has. `word@3` gives a position from 1, and `a|b` a choice.",
    "pos": "The part of speech that a pinned word must have, as the critic reads it.",
    "meaning": "A short gloss that steers which sense of a pinned word is written. Nothing checks it.",
    "gaps": "Makes the pins one phrase in their order, with at most so many words around and between them.",
    "starts_with": "The text that every sentence begins with.",
    "length": "The length of a sentence. The default is the model's usual range.",
    "allow": "The only words that a sentence may have, beside the pinned ones.",
    "safe": "Keeps out obscene, violent and hateful words. It reads words, and not meaning.",
    "allow_copies": "Permits a sentence of the training text, or a rare span of one.",
    "real": "Takes the corpus's own sentences first, or only those.",
    "min_sense": "The lowest `sense` that a sentence may have.",
    "effort": "How many drafts are written and read. The default is normal.",
    "n": f"The number of sentences, which is {Request.n} by default. Asking for more continues the same list.",
    "seed": f"Another seed gives other sentences. The default is {Request.seed}.",
}


def _request_schema() -> dict[str, Any]:
    properties = {
        kind.key: TypeAdapter((kind.json_type or kind.value_type) | None).json_schema()
        | {"description": f"{MEANINGS[kind.key]} It must be {kind.expects}."}
        for kind in REQUEST_KEYS
    }
    return {"type": "object", "properties": properties, "additionalProperties": False}


class Call(BaseModel):
    model_config = ConfigDict(extra="forbid")
    # `Request.of` checks the values, so that a mistake gets the command line's message.
    requests: list[Annotated[dict[str, Any], WithJsonSchema(_request_schema())]] = Field(
        max_length=MAX_SENTENCES_A_CALL,
        description="Every key is optional. Requests in one call are answered together.",
    )


class Result(BaseModel):
    sentences: list[Sentence] = Field(description="The sentences, best first. Each meets every constraint.")
    shortfall: str | None = Field(description="Why there are fewer than were asked for, or null.")
    warnings: list[str] = Field([], description="Doubts about the request or its sentences, such as a likely typo.")


class Reply(BaseModel):
    results: list[Result] = Field(description="One for each request, in the same order.")


class Refusal(BaseModel):
    error: str = Field(
        description="The cause. If one of several requests is at fault, it starts with `requests[INDEX]`."
    )


def described_for(service: Service | None, schema: dict[str, Any]) -> dict[str, Any]:
    """Returns the OpenAPI schema with a sentence's fields, the model's labels, and an example that it can answer.

    Anyone can read the schema, so a server with a token gives no `service`, and shows nothing of its corpus.
    """
    schema, attributes = copy.deepcopy(schema), service.writer.info.attributes if service else {}
    call, sentence = (schema["components"]["schemas"][name] for name in ("Call", "Sentence"))
    labels = {name: values[0] for name, values in list(attributes.items())[:1]}
    call["examples"] = [
        {
            "requests": [
                {
                    "words": [_example_word(service) if service else "music"],
                    **({"labels": labels} if labels else {}),
                    "n": 2,
                }
            ]
        }
    ]
    listed = (
        f"{name}: {', '.join(own[:MOST_LISTED])}{', ...' * (len(own) > MOST_LISTED)}"
        for name, own in attributes.items()
    )
    known = re.sub("[`\n]", " ", "; ".join(listed))  # in a code span, a corpus's values cannot be read as Markdown
    call["properties"]["requests"]["items"]["properties"]["labels"]["description"] += (
        f" This model has `{known}`." if known else ""
    )
    sentence["description"], _, fields = inspect.cleandoc(Sentence.__doc__ or "").partition("\n\nAttributes:")
    for name, text in re.findall(r"(?m)^ {4}(\w+): (.*(?:\n {8}.*)*)", fields):
        sentence["properties"][name]["description"] = " ".join(text.split())
    return schema


def _example_word(service: Service) -> str:
    """Returns a common word that suits the first value of the first attribute."""
    info = service.writer.info
    is_safe = service.constraints_of(Request.of({"safe": True})).mask or bool
    words = [word for word in content_words(service.writer.profile.word_counts)[:200] if is_safe(word)]
    if counts := info.label_words.get(next(iter(info.attributes), "")):
        words.sort(key=lambda word: -counts.rates_of(info.vocabulary.ids[word])[0])
    return next(iter(words), "music")
