"""Reads the starter's model-written sentences. README.md in this folder is their card."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SENTENCES = Path(__file__).with_name("sentences")


class Line(NamedTuple):
    """One sentence, with the request that it was written for."""

    file: str
    number: int  # from 1
    words: tuple[str, ...]  # the pinned words or phrases, in their dictionary form. There may be none
    meaning: str  # of the one pinned word, or empty
    text: str

    @property
    def kind(self) -> str:
        """The name of its file, without the suffix."""
        return self.file.removesuffix(".txt")


def lines(folder: Path = SENTENCES) -> Iterator[Line]:
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            words, meaning, text = line.split("|")
            yield Line(path.name, number, tuple(words.split(", ")) if words else (), meaning, text)
