"""Validates the keys and types of a request. Whether it can be met is left to each constraint's `parse`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from wordpin.errors import UserError
from wordpin.generation.constraints.options import SEED, N
from wordpin.generation.constraints.registry import REQUEST_KEYS, keyed_constraints
from wordpin.generation.constraints.words import names_of


@dataclass(frozen=True)
class Request:
    values: dict[str, Any] = field(default_factory=dict)  # the constraints and options that are set, by key
    n: int = 5
    seed: int = 0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Builds a request from plain data, or raises UserError. A key whose value is None counts as left out."""
        if not isinstance(given, Mapping):
            raise UserError(f"A request maps keys such as words and length to values. It is not {given!r:.40}.")
        keys = [kind.key for kind in REQUEST_KEYS]
        for key in given:
            if key not in keys:
                raise UserError(f"A request has no key {key!r}. Its keys are {', '.join(keys)}.")
        values = {key: _validated(key, given[key]) for key in keys if given.get(key) is not None}
        own = {key: values.pop(key) for key in (N.key, SEED.key) if key in values}
        return cls(values, **own)

    def with_line(self, line: Mapping[str, Any]) -> Self:
        """Merges one line of a requests file into this request, which comes from the flags."""
        own = self.of(line)
        both = {
            k.key: _validated(k.key, k.merged(self.values[k.key], own.values[k.key]))
            for k in keyed_constraints()
            if k.key in self.values and k.key in own.values
        }
        # A long list of the flags is shared, not copied.
        values = self.values | own.values | both
        counts = {key: getattr(self if line.get(key) is None else own, key) for key in (N.key, SEED.key)}
        return type(self)({k.key: values[k.key] for k in REQUEST_KEYS if k.key in values}, **counts)

    def with_notes(self, key: str, notes: Mapping[str, str]) -> Self:
        """Adds values under `pos` or `meaning` for those words that this request pins, unless it gives its own."""
        pinned = {name for text, _ in self.values.get("words", ()) for name in names_of(text)}
        own = {word: note for word, note in notes.items() if word.lower() in pinned}
        return self.with_line({key: own | self.values.get(key, {})}) if own else self

    @property
    def heading(self) -> str:
        return ", ".join(text.replace("|", "/") for text, _ in self.values.get("words", ()))

    @property
    def constraints_as_json(self) -> dict[str, Any]:
        """The values that are set and not empty, in a form that `of` reads back."""
        return {key: _plain(value) for key, value in self.values.items() if value}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [item if type(item) is str else _plain(item) for item in value]
    return dict(value) if isinstance(value, dict) else value


@cache
def _reader(key: str) -> tuple[TypeAdapter[Any], str]:
    kind = next(kind for kind in REQUEST_KEYS if kind.key == key)
    return TypeAdapter(kind.value_type), kind.expects


def _validated(key: str, value: Any) -> Any:
    adapter, expects = _reader(key)
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
    if isinstance(cause := problem.get("ctx", {}).get("error"), UserError):
        raise cause
    raise UserError(f"{key} must be {expects}, not {problem['input']!r:.40}.")
