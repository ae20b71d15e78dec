"""Declares the settings of the data stages. docs/reference/settings.md describes each."""

import re
from dataclasses import dataclass, field
from typing import Literal

from wordpin.settings import Settings, bounded

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")
Format = Literal[
    "csv", "unquoted_csv", "jsonl", "parquet", "arrow", "xlsx", "text", "subtitles", "sst_trees", "blitzer"
]
Personal = Literal["drop", "refuse", "keep"]
NAME_RECOGNISER = "dslim/bert-base-NER@d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
RawLabel = str | bool | int | float
Column = str | int  # A column is given by its name, a dotted path, or its number from 1.


@dataclass(frozen=True, kw_only=True)
class Location(Settings):
    path: str | None = None
    url: str | None = bounded(None, pattern=r"^https?://")
    wheel: str | None = bounded(None, pattern=r"^[A-Za-z0-9][\w.-]*==[\w.!+-]+$")
    sha256: str | None = bounded(None, pattern=r"^[0-9a-fA-F]{64}$")
    files: str = "*"
    licence: str | None = None
    credit: str | None = None

    def __post_init__(self) -> None:
        if sum(bool(place) for place in (self.path, self.url, self.wheel)) != 1:
            raise ValueError("give exactly one of path, url and wheel")
        if not self.path and not self.sha256:
            raise ValueError("a url or a wheel needs its sha256")


@dataclass(frozen=True, kw_only=True)
class LabelSettings(Settings):
    column: Column | None = None
    from_folder: bool = False
    values: dict[str, list[RawLabel]] = field(default_factory=dict)
    unlabelled: list[RawLabel] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.from_folder == (self.column is not None):
            raise ValueError("give either column or from_folder")


@dataclass(frozen=True, kw_only=True)
class ReadSettings(Settings):
    format: Format | None = None
    encoding: str = "utf-8"
    language: str = "en"
    region: str | None = None  # This country's national phone numbers count as personal data.
    header: bool = True
    text_column: Column = "text"
    document: Literal["auto", "paragraph", "line", "file"] = "auto"
    skip_bad_records: bool = False
    personal: Personal = "drop"
    personal_names: str | None = bounded(None, pattern=r"\S")  # This names a model that finds people's names.
    labels: dict[str, LabelSettings] = field(default_factory=dict)
    split_files: dict[Split, str] = field(default_factory=dict)
    split_column: Column | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"encoding {self.encoding!r} is not a known text encoding") from None
        if not re.fullmatch("[a-z]{2}", self.language):
            raise ValueError(
                f"language must be a code of two small letters, such as en, fr or hi, not {self.language!r}"
            )
        if self.region is not None:
            from phonenumbers import SUPPORTED_REGIONS

            if self.region not in SUPPORTED_REGIONS:
                raise ValueError(
                    f"region must be a country's code of two capitals, such as GB, IN or MX, not {self.region!r}"
                )
        if self.split_files and self.split_column:
            raise ValueError("give split_files or split_column, not both")


@dataclass(frozen=True, kw_only=True)
class SentenceSettings(Settings):
    one_per_document: bool = False
    split_contractions: bool = False
    drop_unlabelled: bool = False
    min_tokens: int = bounded(3, ge=1)
    max_tokens: int = bounded(50, ge=1, le=200)

    def __post_init__(self) -> None:
        if self.min_tokens > self.max_tokens:
            raise ValueError("min_tokens is above max_tokens")


@dataclass(frozen=True, kw_only=True)
class SplitSettings(Settings):
    max_sentences: int = bounded(1_500_000, ge=1)
    dev: float = bounded(0.1, gt=0, lt=0.5)
    test: float = bounded(0.1, gt=0, lt=0.5)
    seed: int = bounded(0, ge=0, lt=2**32)


@dataclass(frozen=True, kw_only=True)
class VocabularySettings(Settings):
    min_count: int = bounded(11, ge=1)
    glove: Location | None = None


@dataclass(frozen=True, kw_only=True)
class CheckSettings(Settings):
    min_sentences: int = bounded(1000, ge=3)
    split_tolerance: float = bounded(0.05, ge=0, le=1)
    max_unk_rate: float = bounded(0.2, ge=0, le=1)
    max_not_prose: float = bounded(0.1, ge=0, le=1)
    min_label_share: float = bounded(0.02, ge=0, le=1)
    min_label_gain: float = bounded(0.1, ge=0, le=1)  # a classifier's accuracy, from 0 at chance to 1
