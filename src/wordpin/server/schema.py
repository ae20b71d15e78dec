"""The request and response bodies of /v1/generate, from which the OpenAPI schema is generated."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, WithJsonSchema

from wordpin.generation.constraints.registry import REQUEST_KEYS
from wordpin.generation.sentence import Sentence
from wordpin.generation.service import MAX_SENTENCES_A_CALL


def _request_schema() -> dict[str, Any]:
    properties = {
        kind.key: TypeAdapter((kind.json_type or kind.value_type) | None).json_schema() | {"description": kind.expects}
        for kind in REQUEST_KEYS
    }
    return {"type": "object", "properties": properties, "additionalProperties": False}


class Call(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"requests": [{"words": ["music@3"], "length": [8, 12]}]}]}
    )
    # `Request.of` checks the values, so that a mistake gets the command line's message.
    requests: list[Annotated[dict[str, Any], WithJsonSchema(_request_schema())]] = Field(
        max_length=MAX_SENTENCES_A_CALL
    )


class Result(BaseModel):
    sentences: list[Sentence]
    shortfall: str | None = Field(description="Why there are fewer than were asked for")
    warnings: list[str] = []


class Reply(BaseModel):
    results: list[Result]


class Refusal(BaseModel):
    error: str
