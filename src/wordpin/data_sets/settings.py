"""Settings of the stage `data_set`."""

from dataclasses import dataclass, field
from typing import Any

from wordpin.data_sets.quotas import Size
from wordpin.settings import Settings, bounded

USUAL_TOTAL, MAX_TOTAL = 1000, 100_000_000
EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True, kw_only=True)
class DataSetSettings(Settings):
    total: int | None = bounded(None, ge=1, le=MAX_TOTAL)  # USUAL_TOTAL, unless `top_up` is given
    top_up: int | None = bounded(None, ge=1, le=MAX_TOTAL)
    balance: str | None = None
    words: list[str] = field(default_factory=list)  # the words to pin; if empty, the corpus's are used
    request: dict[str, Any] = field(default_factory=dict)  # has the keys of a line of `generate --requests`
    embedding: str | None = bounded(EMBEDDING, pattern=r"\S")  # for the card's classifier; None uses TF-IDF
    real_sentences: list[int] = field(default_factory=lambda: [200, 2000, 10_000])  # that classifier's training sizes

    def __post_init__(self) -> None:
        from wordpin.generation.request import Request

        if "real" in Request.of(self.request).values:  # parsing also refuses a wrong key or value before any stage runs
            raise ValueError("request may not have real, since real sentences would come from the test split too")
        if self.total and self.top_up:
            raise ValueError("give total or top_up, not both")
        if min(self.real_sentences, default=1) < 1:
            raise ValueError("real_sentences must be 1 or more")

    @property
    def size(self) -> Size:
        return Size(top_up=self.top_up) if self.top_up else Size(self.total or USUAL_TOTAL)
