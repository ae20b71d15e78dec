"""A request as a person or a program gives it. This checks its shape; `resolve` checks it against a model."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from numbers import Integral
from typing import Any, Self

from wordpin.errors import UserError

MAX_SENTENCES = 1000
MAX_WORDS = 10
MAX_ALTERNATIVES = 20
MAX_CHARACTERS = 400  # of one word or phrase, with its alternatives
MAX_LISTED = 200_000  # words to allow or to ban

POSITIONED = re.compile(r"(.*\S)\s*@\s*(\S*)\s*", re.DOTALL)
LENGTH = re.compile(r"\s*(\d{1,9})\s*(?:[-\u2013]\s*(\d{1,9})\s*)?")

Word = tuple[str, int | None]  # "run|runs|ran", and its position if it has one


@dataclass(frozen=True, kw_only=True)
class Request:
    words: tuple[Word, ...] = ()
    length: tuple[int, int] | None = None
    labels: dict[str, str] = field(default_factory=dict)
    ban: tuple[str, ...] = ()
    allow: tuple[str, ...] | None = None
    allow_copies: bool = False
    n: int = 5
    seed: int = 0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """A key whose value is None counts as left out."""
        if not isinstance(given, Mapping):
            raise UserError(f"A request maps keys such as words and length to values. It is not {given!r:.40}.")
        keys = [field.name for field in fields(cls)]
        for key in given:
            if key not in keys:
                raise UserError(f"A request has no key {key!r}. Its keys are {', '.join(keys)}.")
        return cls(**{key: _READERS[key](value) for key, value in given.items() if value is not None})

    @cached_property
    def constraints_as_json(self) -> dict[str, Any]:
        """Those that are set, in a form that `of` reads back."""
        given = {field.name: getattr(self, field.name) for field in fields(self) if field.name not in ("n", "seed")}
        return json.loads(json.dumps({key: value for key, value in given.items() if value}))


def _whole(name: str, value: Any, lowest: int, highest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise UserError(f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r:.40}.")
    return int(value)


def _items(name: str, value: Any, limit: int) -> list[Any]:
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise UserError(f"{name} must be a word or a list of words, not {value!r:.40}.")
    items = [value] if isinstance(value, str) else list(value)
    if len(items) > limit:
        raise UserError(f"{name} has {len(items):,} entries, and the limit is {limit:,}.")
    return items


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str) or len(value) > MAX_CHARACTERS:
        raise UserError(f"{name} takes text of at most {MAX_CHARACTERS} characters, not {value!r:.40}.")
    return value


def _texts(name: str, value: Any) -> tuple[str, ...]:
    return tuple(_text(name, item) for item in _items(name, value, MAX_LISTED))


def _words(value: Any) -> tuple[Word, ...]:
    return tuple(map(_word, _items("words", value.items() if isinstance(value, Mapping) else value, MAX_WORDS)))


def _word(item: Any) -> Word:
    text, position = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
    text = _text("words", text)
    if position is None and (match := POSITIONED.fullmatch(text)):
        text, position = match[1], int(match[2]) if match[2].isdecimal() else match[2]
    if text.count("|") >= MAX_ALTERNATIVES:
        raise UserError(f"A word may have at most {MAX_ALTERNATIVES} alternatives.")
    return text, None if position is None else _whole(f"The position of {text!r}", position, 1, 10_000)


def _length(value: Any) -> tuple[int, int]:
    if isinstance(value, str):
        if not (match := LENGTH.fullmatch(value)):
            raise UserError(f"length must be a number or a range such as 8-12, not {value!r:.40}.")
        value = int(match[1]), int(match[2] or match[1])
    ends = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    shortest, longest = (_whole("length", end, 1, 10_000) for end in ends)
    if shortest > longest:
        raise UserError(f"length runs from {shortest} down to {longest}. Give the shorter one first.")
    return shortest, longest


def _labels(value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise UserError(f"labels must map each attribute to a value, not be {value!r:.40}.")
    return {_text("labels", key): _text("labels", str(v) if isinstance(v, int) else v) for key, v in value.items()}


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise UserError(f"{name} must be true or false, not {value!r:.40}.")
    return value


_READERS: dict[str, Any] = {
    "words": _words,
    "length": _length,
    "labels": _labels,
    "ban": lambda value: _texts("ban", value),
    "allow": lambda value: _texts("allow", value),
    "allow_copies": lambda value: _switch("allow_copies", value),
    "n": lambda value: _whole("n", value, 1, MAX_SENTENCES),
    "seed": lambda value: _whole("seed", value, 0, 2**63 - 1),
}
