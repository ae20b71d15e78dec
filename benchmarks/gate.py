"""Whether the promotion gate, at its default settings, stops harmful changes and lets good ones through.

    python benchmarks/gate.py reviews.jsonl --seeds 1 2 3

The file has real reviews, with `text` and 1 to 5 `stars`, such as the Yelp Open Dataset's. Each seed draws its own and
trains a champion. As in `wordpin retrain`, each change meets the drift limits, and is then trained by the pipeline's
own stages, in this process, and judged. "Harmful" includes changes that only tie.
"""

import argparse
import contextlib
import hashlib
import json
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from gate_changes import GOOD, HARMFUL, Change
from projects import DATA, MODELS, PATHS, Review, build, draw_reviews, empty_project, promote, run_stages, write_project

from wordpin.evaluation.gate.answers import SAMPLES, Decision
from wordpin.evaluation.gate.drift import data_change
from wordpin.evaluation.gate.verdict import judge
from wordpin.evaluation.settings import Gate
from wordpin.generation.bundle import Bundle
from wordpin.lineage.versions import held_out_of


class Trials:
    """Changes to one champion's project. Those that need the same training share it."""

    def __init__(self, start: Path, reviews: list[Review], writer: str) -> None:
        self._start, self._reviews, self._writer = start, reviews, writer
        self._old, self._decisions = held_out_of(start / PATHS.split("dev")), list[Decision]()

    def outcome(self, change: Change, reviews: list[Review], champion: Bundle) -> dict[str, Any]:
        recipe = [reviews, {key: value for key, value in change.settings.items() if ".writing." not in key}]
        folder, gate = self._start.with_name(hashlib.sha256(json.dumps(recipe).encode()).hexdigest()), Gate()
        with contextlib.chdir(folder if folder.exists() else shutil.copytree(self._start, folder)):
            if reviews == self._reviews:  # as in `wordpin retrain`, only new text gets a new ancestor
                PATHS.ancestor.unlink(missing_ok=True)
            write_project(reviews, self._writer, change.settings)
            is_new = run_stages(DATA, False)
            drift = data_change(champion, self._old, PATHS)
            if stops := [objection.partition(", above")[0] for objection in drift.objections(gate)]:
                return {"promoted": False, "reason": "; ".join(stops), "scores": {"drift": drift.figures}}
            run_stages(MODELS, is_new)
            challenger = Bundle.load(PATHS.generator)
            verdict = judge(champion, challenger, self._old, held_out_of(PATHS.split("dev")), gate, self._decisions)
        self._decisions.append(verdict.scores | {SAMPLES: verdict.samples})
        return {
            "promoted": verdict.is_promoted,
            "reason": verdict.reason,
            "is_warm": bool(challenger.manifest.ancestors),
            "scores": verdict.scores | {"drift": drift.figures},
        }


def remember_bits(writer: Any) -> None:
    """One champion scores much the same text for every change."""
    bits, known = writer.bits, dict[str, float]()

    def remembered(texts: list[str]) -> Any:
        if unknown := [text for text in texts if text not in known]:
            known.update(zip(unknown, bits(unknown), strict=True))
        return np.array([known[text] for text in texts])

    writer.bits = remembered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--writer", choices=["gru", "pretrained"], default="gru")
    parser.add_argument("--reviews", type=int, default=1200, help="in the champion's corpus")
    parser.add_argument("--only", nargs="+", metavar="CHANGE", help="by name")
    parser.add_argument("--scores", type=argparse.FileType("w"), help="for every figure, as JSON Lines")
    arguments = parser.parse_args()
    size, writer, rows = arguments.reviews, arguments.writer, []
    changes = [change for change in (*HARMFUL, *GOOD) if change.name in (arguments.only or [change.name])]
    for seed in arguments.seeds:
        drawn = draw_reviews(arguments.file, 2 * size, seed)
        old, unused = drawn[:size], drawn[size:]
        with tempfile.TemporaryDirectory() as temporary:
            start = Path(temporary, "champion")
            usual = build(start, empty_project(Path(temporary, "empty")), old, writer, {})
            others = {
                c.name: build(Path(temporary, c.name), start, old, writer, c.champion) for c in changes if c.champion
            }
            if usual.writer.base:
                remember_bits(usual.writer)
            trials = Trials(promote(start), old, writer)
            for change in changes:
                reviews = change.edit(old, unused, random.Random(seed))
                row = {"change": change.name, "seed": seed, "is_good": change in GOOD}
                rows.append(row := row | trials.outcome(change, reviews, others.get(change.name, usual)))
                outcome = "promoted" if row["promoted"] else "stopped"
                mark = "" if row["promoted"] == row["is_good"] else "WRONG"
                print(f"{change.name:46}{seed:3} {outcome:9}{mark:6}{row['reason']}", flush=True)
                if arguments.scores:
                    print(json.dumps(row), file=arguments.scores, flush=True)
    good, harmful = ([row["promoted"] for row in rows if row["is_good"] == kind] for kind in (True, False))
    print(
        json.dumps({"harmful": len(harmful), "stopped": harmful.count(False), "good": len(good), "passed": sum(good)})
    )


if __name__ == "__main__":
    main()
