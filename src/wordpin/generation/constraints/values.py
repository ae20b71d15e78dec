"""The types that pydantic validates a request's values with, and their limits."""

from collections.abc import Iterable
from numbers import Integral
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from wordpin.errors import UserError
from wordpin.text.spelling import RESERVED

MAX_CHARACTERS = 400  # of one word or phrase, with its alternatives
MAX_LISTED = 200_000  # words to allow or to ban
MAX_POSITION = 10_000
KEPT_LISTS = 2  # the number of parsed word lists that are cached; the requests of one run share their lists


def as_list(value: Any) -> Any:
    """Turns a single string, or any other iterable, into a list."""
    if isinstance(value, str):
        return [value]
    return list(value) if isinstance(value, Iterable) and not isinstance(value, bytes) else value


def _plain_int(value: Any) -> Any:
    """Converts numpy's integers to int. It leaves a bool as it is, for pydantic to refuse."""
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value


def refuse_reserved(text: str) -> str:
    """Returns the text, or raises UserError if it holds a reserved token such as <unk>."""
    for token in RESERVED:
        if token in text.lower():
            raise UserError(f"{token} is a reserved token, which no sentence holds.")
    return text


Whole = Annotated[int, Field(strict=True), BeforeValidator(_plain_int)]
Position = Annotated[Whole, Field(ge=1, le=MAX_POSITION)]
Text = Annotated[str, Field(strict=True, max_length=MAX_CHARACTERS)]
TextList = Annotated[tuple[Text, ...], Field(max_length=MAX_LISTED), BeforeValidator(as_list)]
TEXTS = f"a word or a list of up to {MAX_LISTED:,} words, each of at most {MAX_CHARACTERS} characters"
