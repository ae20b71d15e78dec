"""Gets a model's answers to the gate's requests. Requests are seeded, so answers from earlier decisions are reused."""

import json
from collections.abc import Sequence
from typing import Any

from wordpin.console import progress_bar, say
from wordpin.generation.bundle import Bundle
from wordpin.generation.receipts import this_platform
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.lineage.manifest import digest_of
from wordpin.paths import find_project

ANSWERED_BY, SAMPLES = "answered_by", "samples"  # keys of a decision
Decision = dict[str, Any]


class AnswerCache:
    """Answers requests with one model, unless an earlier decision holds that model's answer to them."""

    def __init__(self, model: Bundle, earlier: Sequence[Decision]) -> None:
        # The project's root is passed so that the champion sends an endpoint no text that is being removed.
        self._service = Service.of(model, root=find_project())
        self._service.require_critic()
        critic, writer = self._service.critic, model.writer
        facts = [model.manifest.digest, this_platform(writer.device_name), critic and critic.digest]
        # The key identifies everything but the request that an answer depends on.
        self.key = digest_of(facts) if writer.is_local else None
        self._answers = {
            _request_key(sample["request"]): sample[side]
            for decision in earlier
            for side, key in decision.get(ANSWERED_BY, {}).items()
            if self.key and key == self.key
            for sample in decision[SAMPLES]
        }

    def answers(self, requests: list[dict[str, Any]], name: str) -> list[list[str]]:
        """Returns each request's sentences, which are none if it was refused. `name` labels the progress bar."""
        unanswered = [request for request in requests if _request_key(request) not in self._answers]
        say(f"gate: {len(requests)} requests for the {name}, of which {len(unanswered)} are still to be answered")
        with progress_bar() as bar:
            answers = bar.track(self._service.answers(map(Request.of, unanswered)), len(unanswered), description=name)
            for request, answer in zip(unanswered, answers, strict=True):
                self._answers[_request_key(request)] = [sentence.text for sentence in answer.sentences]
        return [self._answers[_request_key(request)] for request in requests]


def _request_key(request: dict[str, Any]) -> str:
    return json.dumps(request, sort_keys=True)
