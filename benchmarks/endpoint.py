"""How often an endpoint's drafts obey, with the grammar and without, for one of the tasks in docs/benchmarks.md.

Run it in a project, with OPENAI_BASE_URL set. The sentences go to a file for sense.py. A draft obeys if it passes every
check that a sentence must. The baseline is one round for the first ten requests, without the grammar.

    python benchmarks/endpoint.py three NAME three.jsonl
    python benchmarks/endpoint.py collie NAME collie.jsonl --file collie_positions.jsonl
"""

import argparse
import json
import re
import time
from collections import Counter
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sense_tasks import TASKS, Tasks

from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import Constraints
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.generation.writers.endpoint import writer
from wordpin.generation.writers.endpoint.replies import sentences_in
from wordpin.text.detokenise import detokenise

UNSTEERED = 10  # requests


def is_violated(request: dict[str, Any], text: str) -> bool:
    """Checked again without wordpin's own rules."""
    marks = "" if request.get("count") == "words" else r"|\S"
    tokens, length = re.findall(rf"\w+(?:['.-]\w+)*{marks}", text.lower()), request["length"]
    shortest, longest = (length, length) if isinstance(length, int) else length
    pins = (word.lower().partition("@") for word in request["words"])
    has_pins = all(word in (tokens[int(place) - 1 : int(place)] if place else tokens) for word, _, place in pins)
    return not (has_pins and shortest <= len(tokens) <= longest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("name", help="of the server's model")
    parser.add_argument("output", type=Path)
    parser.add_argument("--file", type=Path, help="COLLIE's requests")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--first", type=int, default=30)
    parser.add_argument("--ours-only", action="store_true")
    arguments = parser.parse_args()
    asked = list(getattr(Tasks(arguments.split, arguments.file, None), arguments.task)())[: arguments.first]
    service, requests = Service.load(f"openai:{arguments.name}"), [Request.of(each | {"n": 1}) for each in asked]
    obeyed = Counter[bool]()

    def counted(reply: str, is_cut_off: bool, constraints: Constraints) -> list[list[str]]:
        sentences = sentences_in(reply, is_cut_off, constraints)
        obeyed[
            any(not constraints.fault(each) for each in constraints.candidates(list(map(detokenise, sentences))))
        ] += 1
        return sentences

    with patch.object(writer, "sentences_in", counted):
        started, answers = time.perf_counter(), list(service.answers(requests))
        seconds, figures = time.perf_counter() - started, {"ours": round(obeyed[True] / obeyed.total(), 3)}
        found = [(own, each.text) for own, answer in zip(asked, answers, strict=True) for each in answer.sentences]
        rows = ({"words": [word.partition("@")[0] for word in own["words"]], "text": text} for own, text in found)
        arguments.output.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        facts = {"requests": len(asked), "met": len(found), "drafts": obeyed.total(), "seconds": round(seconds)}
        facts["violations"] = sum(is_violated(own, text) for own, text in found)
        if not arguments.ours_only:
            obeyed.clear()
            draft_unsteered(service, requests[:UNSTEERED])
            figures["baseline"] = round(obeyed[True] / obeyed.total(), 3)
            figures["ratio"] = round(figures["ours"] / max(figures["baseline"], 1 / obeyed.total()), 1)
    print(json.dumps(facts | figures))


def draft_unsteered(service: Service, requests: list[Request]) -> None:
    with patch.object(writer, "grammar_of", lambda constraints, pins: None):
        for request in requests:
            steps = service.writer.draft(registry.parse_for_writing(request.values, service.info), 0).round()
            for step in steps:
                assert isinstance(step, Future)
                step.result()


if __name__ == "__main__":
    main()
