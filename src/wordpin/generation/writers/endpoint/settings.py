"""Settings of the endpoint writer, under `generator.endpoint` in params.yaml."""

from dataclasses import dataclass

from wordpin.settings import Settings, bounded

PREFIX = "openai:"


@dataclass(frozen=True, kw_only=True)
class EndpointSettings(Settings):
    model: str | None = bounded(None, pattern=r"\S")  # as the server names it; None takes the only one that it lists
    sentences: int = bounded(10_000, ge=1, le=200_000)  # of the train split, from which examples are retrieved
    examples: int = bounded(4, ge=0, le=50)  # in one prompt
    drafts: int = bounded(8, ge=1, le=128)  # in a round
    temperature: float = bounded(0.9, ge=0, le=2)
