"""The flags that name word lists, and the reading of those files."""

import argparse
from collections import Counter

from wordpin.console import say
from wordpin.errors import UserError
from wordpin.lines import content_of
from wordpin.worksheets.word_lists import ColumnChoice, Entry, Listing, WordList, place_of

# Maps the NAME in --NAME-column and --NAME-where to the `dest` of the flag that takes the files.
FILE_FLAGS = {"requests": "requests", "allow": "allow", "ban": "ban_file", "safe": "safe_list"}
SHOWN_LINES = 10  # the most notes that are printed about a list of allowed or banned words


def add_list_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("word lists", "Text, CSV or xlsx; - is standard input.").add_argument
    add("--requests", metavar="FILE", help="a word, or a JSON request, on each line")
    add("--ban-file", metavar="FILE", action="append", help="words and phrases that must not appear")
    add("--safe-list", metavar="FILE", help="as --safe, with a list of your own")
    for name in FILE_FLAGS:
        add(f"--{name}-column", metavar="C", help="in a table, the column of words, by name or number")
        add(f"--{name}-where", metavar="C=V,V", action="append", default=[], help="only rows with one of these values")


def list_files(arguments: argparse.Namespace) -> list[str | None]:
    """Returns the name of every word list that the flags give, with None for a flag that is left out."""
    return [arguments.requests, arguments.safe_list, *(arguments.allow or []), *(arguments.ban_file or [])]


def listed(arguments: argparse.Namespace, name: str) -> list[Entry] | None:
    """Returns the entries of all files of one kind, a key of `FILE_FLAGS`, or None if no such file is given."""
    choice = ColumnChoice(f"--{name}", getattr(arguments, f"{name}_column"), getattr(arguments, f"{name}_where"))
    given = getattr(arguments, FILE_FLAGS[name]) or []
    files = [given] if isinstance(given, str) else given
    lists = [WordList.of(file, content_of(file), bool(choice.column)) for file in files]
    has_table = any(each.is_table for each in lists)
    if (choice.where and not has_table) or (choice.column and not lists):
        raise UserError(
            f"--{name}-column and --{name}-where need a table, given with --{FILE_FLAGS[name].replace('_', '-')}."
        )
    chosen = (
        _entries_of(each, choice if each.is_table or not has_table else ColumnChoice(choice.flag)) for each in lists
    )
    return [entry for own in chosen for entry in own] if lists else None


def _entries_of(words: WordList, choice: ColumnChoice) -> list[Entry]:
    """Returns a list's entries. Prints which lines were left out, and how each line with notation was read."""
    for_pins = choice.flag == "--requests"
    listings = words.listings(choice, for_pins)
    if not any(listing.entries for listing in listings.values()):
        raise UserError(f"{words.name} has no words.")
    if len(listings) > 1:
        counts = ", ".join(f"{len(listing.entries):,} from {title!r}" for title, listing in listings.items())
        say(f"{words.name}: every sheet is read. Its entries are {counts}.")
    notes = [
        f"{place_of(title, line)}: {note}"
        for title, listing in listings.items()
        for line, note in _notes(listing, for_pins)
    ]
    for note in notes if for_pins else notes[:SHOWN_LINES]:
        say(f"{words.name}, {note}")
    if not for_pins and len(notes) > SHOWN_LINES:
        say(f"{words.name}: and so for {len(notes) - SHOWN_LINES:,} more lines.")
    return [entry for listing in listings.values() for entry in listing.entries]


def _notes(listing: Listing, for_pins: bool) -> list[tuple[int, str]]:
    """Returns line numbers with notes for the user. An ambiguous entry gets none, since it is refused later."""
    notes = [(line, f"{text!r:.80} is left out.") for line, text in listing.left_out]
    shared = Counter(entry.line for entry in listing.entries)
    for each in listing.entries:
        if not each.reading.doubt and (each.reading.pins != (each.typed,) or (for_pins and shared[each.line] > 1)):
            notes.append((each.line, f"{each.typed!r} is read as: {each.reading}"))
    return sorted(notes) if for_pins else notes
