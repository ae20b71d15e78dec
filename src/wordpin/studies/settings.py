"""Settings of the two papers' experiments."""

from dataclasses import dataclass, field

from wordpin.settings import Settings, bounded

RATED_VARIANTS = ("sep", "asyn", "pos_hidden")  # the paper had people rate these


@dataclass(frozen=True, kw_only=True)
class CoupledEvaluation(Settings):
    scored_sentences: int | None = bounded(5000, ge=1)  # of each split; None takes all
    generated_sentences: int = bounded(500, ge=1)  # for each kind of pair and way of decoding
    temperature: float = bounded(0.6, gt=0)
    write_unknown: bool = False
    example_words: list[str] = field(default_factory=list)
    example_positions: list[int] = field(default_factory=lambda: [3, 6, 9])
    rated_sentences: int = bounded(50, ge=1)  # for each rated variant and length group
    seed: int = bounded(0, ge=0, lt=2**32)

    def __post_init__(self) -> None:
        if not self.example_positions or min(self.example_positions) < 1:
            raise ValueError("example_positions needs one or more positions, counted from 1")


@dataclass(frozen=True, kw_only=True)
class GibbsEvaluation(Settings):
    scored_sentences: int | None = bounded(10000, ge=1)  # of test; None takes all
    generated_sentences: int = bounded(80, ge=1)  # for each method
    example_lengths: list[int] = field(default_factory=lambda: list(range(5, 13)))

    def __post_init__(self) -> None:
        if not all(1 <= length <= 200 for length in self.example_lengths):
            raise ValueError("example_lengths must be from 1 to 200")
