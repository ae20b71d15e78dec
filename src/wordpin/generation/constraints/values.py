"""Types of the values in a request, for pydantic."""

from collections.abc import Iterable
from numbers import Integral
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from wordpin.errors import UserError
from wordpin.text.spelling import RESERVED

MAX_CHARACTERS = 400  # of one word or phrase, with its alternatives
MAX_LISTED = 200_000  # words to allow or to ban
MAX_POSITION = 10_000
KEPT_LISTS = 2  # so many long lists stay parsed, since the requests of one run share theirs


def as_list(value: Any) -> Any:
    """One word stands for a list of it, and any iterable will do for a list."""
    if isinstance(value, str):
        return [value]
    return list(value) if isinstance(value, Iterable) and not isinstance(value, bytes) else value


def _plain_int(value: Any) -> Any:
    """numpy's integers are whole numbers too. True is not."""
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value


def refuse_reserved(text: str) -> str:
    for token in RESERVED:
        if token in text.lower():
            raise UserError(f"{token} is a reserved token, which no sentence holds.")
    return text


Whole = Annotated[int, Field(strict=True), BeforeValidator(_plain_int)]
Position = Annotated[Whole, Field(ge=1, le=MAX_POSITION)]
Text = Annotated[str, Field(strict=True, max_length=MAX_CHARACTERS)]
TextList = Annotated[tuple[Text, ...], Field(max_length=MAX_LISTED), BeforeValidator(as_list)]
TEXTS = f"a word or a list of up to {MAX_LISTED:,} words, each of at most {MAX_CHARACTERS} characters"
