"""A model's answers to the gate's requests. A seed fixes them, so those of earlier decisions are used again."""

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


class Side:
    def __init__(self, model: Bundle, earlier: Sequence[Decision]) -> None:
        # With the project, so that the champion sends no text that is being removed.
        self._service = Service.of(model, root=find_project())
        self._service.require_critic()
        critic, writer = self._service.critic, model.writer
        facts = [model.manifest.digest, this_platform(writer.device_name), critic and critic.digest]
        self.key = digest_of(facts) if writer.is_local else None  # all that decides an answer, but for its request
        self._answers = {
            _named(sample["request"]): sample[side]
            for decision in earlier
            for side, key in decision.get(ANSWERED_BY, {}).items()
            if self.key and key == self.key
            for sample in decision[SAMPLES]
        }

    def answers(self, requests: list[dict[str, Any]], name: str) -> list[list[str]]:
        """A refused request has no sentence."""
        unanswered = [request for request in requests if _named(request) not in self._answers]
        say(f"gate: {len(requests)} requests for the {name}, of which {len(unanswered)} are still to be answered")
        with progress_bar() as bar:
            answers = bar.track(self._service.answers(map(Request.of, unanswered)), len(unanswered), description=name)
            for request, answer in zip(unanswered, answers, strict=True):
                self._answers[_named(request)] = [sentence.text for sentence in answer.sentences]
        return [self._answers[_named(request)] for request in requests]


def _named(request: dict[str, Any]) -> str:
    return json.dumps(request, sort_keys=True)
