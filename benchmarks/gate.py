"""Whether the promotion gate, at its default settings, stops harmful changes and lets good ones through.

    python benchmarks/gate.py reviews.jsonl --seeds 1 2 3

The file has real reviews, with `text` and 1 to 5 `stars`, such as the Yelp Open Dataset's. Each seed draws its own and
trains a champion. As in `wordpin retrain`, each change meets the drift limits, and is then trained by the pipeline's
own stages, in this process, and judged. "Harmful" includes changes that only tie.
"""

import argparse
import contextlib
import io
import json
import random
import runpy
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from gate_changes import GOOD, HARMFUL, Change, Review

from wordpin.evaluation.settings import Gate
from wordpin.gate.drift import data_change
from wordpin.gate.verdict import judge
from wordpin.generator.bundle import Bundle
from wordpin.lineage.versions import held_out_of
from wordpin.paths import CorpusPaths, script_of
from wordpin.pipeline.params import load_params
from wordpin.pipeline.plan import write_plans
from wordpin.pipeline.template import pipeline_files

PATHS = CorpusPaths("reviews")
DATA = ["fetch", "fetch_glove", "sentences", "split", "vocabulary", "checks", "encode"]
MODELS = ["train_language.lm", "train_language.candidates", "train_discriminators", "train_writer", "bundle"]
STARS = {"column": "stars", "values": {"negative": [1, 2], "positive": [4, 5]}, "unlabelled": [3]}
SETTINGS = {
    "source.path": "reviews.jsonl",
    "studies": False,
    "read.labels.sentiment": STARS,
    "vocabulary.min_count": 4,
    "checks": {"min_sentences": 100, "split_tolerance": 0.5, "max_unk_rate": 0.5},
    "gibbs.model.hidden_size": 32,
    "gibbs.training": {"epochs": 1, "sentences": 2000, "dev_sentences": 100},
    "gibbs.discriminators": {"model": {"hidden_size": 32}, "training": {"epochs": 3, "learning_rate": 0.01}},
    "generator.model.hidden_size": 64,
    "generator.training": {"epochs": 2, "batch_size": 64, "learning_rate": 0.01, "dev_sentences": 500},
    "generator.pretrained": {"training": {"sentences": 600}, "label_sentences": 600},
}


def write_project(reviews: list[Review], writer: str, settings: dict[str, Any]) -> None:
    corpus: dict[str, Any] = {}
    for key, value in json.loads(json.dumps(SETTINGS | {"generator.writer": writer} | settings)).items():
        *parents, last = key.replace("WRITER", "generator" if writer == "gru" else "generator.pretrained").split(".")
        node = corpus
        for parent in parents:
            node = node.setdefault(parent, {})
        node[last] = value
    Path("params.yaml").write_text(json.dumps({"active": [PATHS.name], "corpora": {PATHS.name: corpus}}))
    Path("reviews.jsonl").write_text("".join(f"{json.dumps(review)}\n" for review in reviews))
    write_plans(load_params(Path("params.yaml")))


def run_stages(names: list[str], is_stale: bool) -> bool:
    """From the first whose plan has changed. Returns whether any ran."""
    for plan in (PATHS.plans / f"{name}.json" for name in names):
        done, sys.argv = plan.with_suffix(".done"), ["", str(plan)]
        is_stale = is_stale or not done.exists() or done.read_bytes() != plan.read_bytes()
        if is_stale and "placeholders" not in json.loads(plan.read_bytes()):
            with contextlib.redirect_stderr(log := io.StringIO()), contextlib.suppress(SystemExit):
                runpy.run_path(str(script_of(plan)), run_name="__main__")
                log = io.StringIO()
            if log.getvalue():
                sys.exit(log.getvalue())
        shutil.copyfile(plan, done)
    return is_stale


def build(folder: Path, start: Path, reviews: list[Review], writer: str, settings: dict[str, Any]) -> Bundle:
    with contextlib.chdir(shutil.copytree(start, folder)):
        write_project(reviews, writer, settings)
        run_stages(MODELS, run_stages(DATA, False))
    return Bundle.load(folder / PATHS.generator)


def tried(change: Change, start: Path, reviews: list[Review], writer: str, champion: Bundle) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(shutil.copytree(start, folder, dirs_exist_ok=True)):
        old, gate = held_out_of(PATHS.split("dev")), Gate()
        write_project(reviews, writer, change.settings)
        is_new = run_stages(DATA, False)
        drift = data_change(champion, old, PATHS)
        if stops := [objection.partition(", above")[0] for objection in drift.objections(gate)]:
            return {"promoted": False, "reason": "; ".join(stops), "scores": {"drift": drift.figures}}
        run_stages(MODELS, is_new)
        verdict = judge(champion, Bundle.load(PATHS.generator), old, held_out_of(PATHS.split("dev")), gate)
    return {
        "promoted": verdict.is_promoted,
        "reason": verdict.reason,
        "scores": verdict.scores | {"drift": drift.figures},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--writer", choices=["gru", "pretrained"], default="gru")
    parser.add_argument("--reviews", type=int, default=1200, help="in the champion's corpus")
    parser.add_argument("--only", nargs="+", metavar="CHANGE", help="by name")
    parser.add_argument("--scores", type=argparse.FileType("w"), help="for every figure, as JSON Lines")
    arguments = parser.parse_args()
    pool, size, writer = arguments.file.read_bytes().splitlines(), arguments.reviews, arguments.writer
    changes = [change for change in (*HARMFUL, *GOOD) if change.name in (arguments.only or [change.name])]
    rows = []
    for seed in arguments.seeds:
        drawn = [json.loads(line) for line in random.Random(seed).sample(pool, 2 * size)]
        drawn = [{"text": review["text"], "stars": int(review["stars"])} for review in drawn]
        with tempfile.TemporaryDirectory() as temporary:
            empty, start = Path(temporary, "empty"), Path(temporary, "champion")
            for name, content in pipeline_files().items():
                (empty / name).parent.mkdir(parents=True, exist_ok=True)
                (empty / name).write_bytes(content)
            usual = build(start, empty, drawn[:size], writer, {})
            for change in changes:
                own = Path(temporary, change.name)
                champion = build(own, start, drawn[:size], writer, change.champion) if change.champion else usual
                reviews = change.edit(drawn[:size], drawn[size:], random.Random(seed))
                row = {"change": change.name, "seed": seed, "is_good": change in GOOD}
                rows.append(row := row | tried(change, start, reviews, writer, champion))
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
