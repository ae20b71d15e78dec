"""Words a request as instructions for a chat model. Few-shot examples precede it, as earlier turns of the chat."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wordpin.generation.constraints.base import Constraints
from wordpin.generation.constraints.decoding_plan import Pin
from wordpin.generation.writers.endpoint.client import Messages
from wordpin.text.detokenise import detokenise

MOST_LISTED = 300  # words to ban or to allow, that a prompt spells out
SYSTEM = (
    "You write one natural, complete sentence that makes sense and does exactly what is asked. "
    "Answer with that sentence alone."
)
VOICE = " Keep to the voice and the subjects of your earlier answers, but do not repeat their wording."


class PromptExample(NamedTuple):
    text: str
    words: Sequence[str]  # the pinned words of the made-up request that it answers
    labels: dict[str, str]


PLAIN_EXAMPLES = [
    PromptExample("My uncle climbed the ladder to fix the leaking roof.", ["ladder"], {}),
    PromptExample("During the storm, all the fishing boats stayed in the harbour.", ["boats", "harbour", "storm"], {}),
    PromptExample("She refused to pay for a meal that she had not ordered.", ["meal", "refused"], {}),
]


def messages_for(constraints: Constraints, pins: list[Pin], retrieved: list[PromptExample]) -> Messages:
    """Returns the chat's messages. If no examples were retrieved, an English request gets `PLAIN_EXAMPLES`."""
    examples = retrieved or (PLAIN_EXAMPLES if constraints.info.is_english else [])
    messages = [{"role": "system", "content": SYSTEM + VOICE if retrieved else SYSTEM}]
    for text, words, labels in examples:
        size = len(text.split())
        asked = _asking(size - size % 4, size - size % 4 + 4, list(map(_quoted, words)))
        messages.append({"role": "user", "content": " ".join([asked, *_of_labels(labels)])})
        messages.append({"role": "assistant", "content": text})
    return [*messages, {"role": "user", "content": " ".join(_instructions(constraints, pins))}]


def _instructions(constraints: Constraints, pins: list[Pin]) -> Iterator[str]:
    plan, info = constraints.plan, constraints.info
    end_mark = int(plan.unit.counts_marks and bool(info.end_marks))
    yield _asking(plan.shortest - end_mark, plan.longest - end_mark, list(map(_shown, pins)))
    for pin in pins:
        if pin.position == 1:
            yield f"It starts with {_shown(pin)}."
        elif pin.position:
            yield f"Word number {pin.position} is {_shown(pin)}."
        if pin.part_of_speech:
            yield f"Use {_shown(pin)} as {'an' if pin.part_of_speech[0] == 'a' else 'a'} {pin.part_of_speech}."
        if pin.meaning:
            yield f"Use {_shown(pin)} in the sense of {_quoted(pin.meaning)}."
    if plan.inflect and pins:
        yield "Any form of those words will do."
    yield from _of_labels(plan.labels)
    if 0 < len(plan.banned) <= MOST_LISTED:
        yield f"Do not use: {_listed(' '.join(phrase) for phrase in plan.banned)}."
    if plan.allowed and len(plan.allowed.words) <= MOST_LISTED:
        yield f"Use no other words than: {_listed(plan.allowed.words)}."
    elif plan.allowed:
        yield "Use only common, simple words."
    if info.tokeniser.language != "en":
        yield f"Write in the language whose code is {_quoted(info.tokeniser.language)}."


def _asking(shortest: int, longest: int, words: list[str]) -> str:
    length = " to ".join(map(str, dict.fromkeys([max(shortest, 1), max(longest, 1)])))
    return f"Write a sentence of {length} words" + (f" that uses {' and '.join(words)}." if words else ".")


def _of_labels(labels: dict[str, str]) -> list[str]:
    return [f"Its {attribute} is clearly {_quoted(value)}." for attribute, value in labels.items()]


def _shown(pin: Pin) -> str:
    options = pin.asked or [pin.capitals.get(option, option) for option in pin.options]
    shown = " or ".join(_quoted(detokenise(option, inside=True)) for option in options)
    return f"either {shown}" if len(options) > 1 else shown


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(sorted(texts))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
