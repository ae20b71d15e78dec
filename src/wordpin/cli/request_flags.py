"""The flags of `wordpin generate` that set the keys of a request, and the request that they make together."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from wordpin.cli.word_lists import list_files, listed
from wordpin.errors import UserError
from wordpin.generation.constraints.options import COUNT, EFFORT, REAL
from wordpin.generation.constraints.parts_of_speech import NAMES
from wordpin.generation.constraints.registry import REQUEST_KEYS
from wordpin.generation.constraints.safe import UNSAFE
from wordpin.generation.constraints.words import MAX_WORDS
from wordpin.generation.request import Request
from wordpin.text.forms import PARTS_OF_SPEECH

FILE_NAME = re.compile(r"(?i).+\.(?:txt|csv|tsv|xlsx?|lst|json|jsonl)")


def add_request_flags(parser: argparse.ArgumentParser) -> None:
    """Adds a flag for each key of a request, whose `dest` is that key. Only a word list's notation can set `gaps`."""
    pinned = f"a word, a phrase or run|runs|ran; up to {MAX_WORDS} times"
    allowed = "use only these words, besides the pinned ones and punctuation; several lists add up"
    safe = (
        f"keep out the obscene, violent and hateful words of {UNSAFE}; "
        "gap-fill exercises and Anki decks are safe unless --no-safe is given"
    )
    usable = "only sentences that the critic finds usable with this probability"

    add = parser.add_argument
    add("--count", choices=get_args(COUNT.value_type), help="what positions and lengths count (tokens)")
    add("--inflect", action="store_true", help="pinned and allowed words may take any form")
    add("--label", dest="labels", metavar="ATTR=VALUE", action="append", help="such as sentiment=positive")
    add("--ban", metavar="W", action="append", help="a word or phrase that must not appear")
    add("--word", dest="words", metavar="W[@POS]", action="append", help=pinned)
    add("--pos", metavar="WORD=PART", action="append", help=f"a pinned word is a {NAMES}")
    add("--meaning", metavar="WORD=TEXT", action="append", help='the sense to write, such as bank="side of a river"')
    add("--starts-with", metavar="TEXT", help="the words that each sentence opens with")
    add("--length", metavar="N|MIN-MAX", help="in tokens, or as --count says")
    add("--allow", metavar="FILE", action="append", help=allowed)
    add("--safe", action=argparse.BooleanOptionalAction, help=safe.replace("%", "%%"))
    add("--allow-copies", action="store_true", help="allow training sentences and rare spans")
    add("--real", choices=get_args(REAL.value_type), help="the corpus's own sentences come first, or no others come")
    add("--min-sense", type=float, metavar="P", help=usable)
    add("--effort", choices=get_args(EFFORT.value_type), help="trades speed for sense (normal)")


def request_of_flags(arguments: argparse.Namespace) -> Request:
    """Returns the request that the flags make, with the words of the files that they name."""
    _refuse_mistakes(arguments)
    given = {kind.key: getattr(arguments, kind.key, None) for kind in REQUEST_KEYS}
    given |= {key: convert(given[key]) for key, convert in CONVERTERS.items() if given[key] is not None}
    if allowed := listed(arguments, "allow"):
        given["allow"] = list(dict.fromkeys(word for entry in allowed for word in entry.text.split()))
    if banned := listed(arguments, "ban"):
        given["ban"] = [*(arguments.ban or []), *(entry.text for entry in banned)]
    if unsafe := listed(arguments, "safe"):
        given["safe"] = [entry.text for entry in unsafe]
    return Request.of(given)


def _refuse_mistakes(arguments: argparse.Namespace) -> None:
    if list_files(arguments).count("-") > 1:
        raise UserError("Only one list can come from standard input.")
    if arguments.safe is False and arguments.safe_list:
        raise UserError("--no-safe turns off the check that --safe-list gives a list for. Give only one of the two.")
    for flag, values, remedy in (("--ban", arguments.ban, "--ban-file"), ("--word", arguments.words, "--requests")):
        for value in values or []:
            if FILE_NAME.fullmatch(value.strip()) or ("/" in value and len(value) < 200 and Path(value).is_file()):
                raise UserError(f"{flag} takes a word, and {value!r} looks like a file. Give it with {remedy}.")


def _labels(entries: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for entry in entries:
        attribute, equals, wanted = entry.partition("=")
        if not equals:
            raise UserError(f"--label takes ATTR=VALUE, such as sentiment=positive, not {entry!r}.")
        if labels.setdefault(attribute, wanted) != wanted:
            raise UserError(f"{attribute} is given two values.")
    return labels


def _parts_of_speech(entries: list[str]) -> dict[str, str]:
    parts: dict[str, str] = {}
    for entry in entries:
        word, _, part = (text.strip() for text in entry.rpartition("="))
        if not word or part.lower() not in PARTS_OF_SPEECH:
            raise UserError(f"--pos takes a word and {NAMES}, such as book=verb, not {entry!r}.")
        if parts.setdefault(word, part.lower()) != part.lower():
            raise UserError(f"{word!r} is given two parts of speech.")
    return parts


def _meanings(entries: list[str]) -> dict[str, str]:
    meanings: dict[str, str] = {}
    for entry in entries:
        word, _, meaning = (text.strip() for text in entry.partition("="))
        if not word or not meaning:
            raise UserError(f'--meaning takes a word and its meaning, such as bank="side of a river", not {entry!r}.')
        if meanings.setdefault(word, meaning) != meaning:
            raise UserError(f"{word!r} is given two meanings. For both, make a list with a line for each.")
    return meanings


# For each key whose flag has another form than its value in a request, the function that converts it.
CONVERTERS: dict[str, Callable[[Any], Any]] = {"labels": _labels, "pos": _parts_of_speech, "meaning": _meanings}
