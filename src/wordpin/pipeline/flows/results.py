"""What a retraining came to, as `retrain --json` prints it and as Prefect's events carry it."""

from typing import Any, NamedTuple

from wordpin.errors import WordpinError

PROMOTED, REJECTED, NOTHING_NEW, FAILED = "promoted", "rejected", "nothing new", "failed"
EVENTS = {
    PROMOTED: "wordpin.version.promoted",
    REJECTED: "wordpin.version.rejected",
    FAILED: "wordpin.retraining.failed",
}


class Result(NamedTuple):
    corpus: str
    outcome: str
    version: int | None = None  # of the model that the present data gives
    champion: int | None = None  # the version that is served afterwards
    reason: str = ""


class RetrainingError(WordpinError):
    """One corpus or more failed. It has the first failure's message and exit status, and every corpus's result."""

    def __init__(self, first: WordpinError, results: list[Result]) -> None:
        super().__init__(first, results)
        self.results, self.exit_status = results, first.exit_status

    def __str__(self) -> str:
        return str(self.args[0])


def number_of(version: Any) -> int | None:
    return int(version.version) if version else None


def announce(result: Result) -> None:
    """Sends Prefect an event for a promotion, a rejection or a failure, on which an automation can notify someone."""
    from prefect.events import emit_event

    if event := EVENTS.get(result.outcome):
        resource = {"prefect.resource.id": f"wordpin.corpus.{result.corpus}", "prefect.resource.name": result.corpus}
        emit_event(event, resource, payload=result._asdict())
