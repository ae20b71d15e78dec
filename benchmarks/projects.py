"""Small projects on reviews, built by the pipeline's own stages in this process, so that nothing is imported twice."""

import contextlib
import io
import json
import random
import runpy
import shutil
import sys
from pathlib import Path
from typing import Any

from wordpin.generation.bundle import Bundle
from wordpin.inference.critic.files import is_switched_off
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CHAMPIONS, CorpusPaths
from wordpin.pipeline.graph.template import scripts
from wordpin.pipeline.params import load_params
from wordpin.pipeline.plan import write_plans
from wordpin.pipeline.tracking.ancestor import name_ancestor

Review = dict[str, Any]  # `text` and `stars`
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
    "generator.pretrained": {
        "training": {"sentences": 300, "dev_sentences": 20, "checks_per_epoch": 1},
        "starter": {"sentences": 300},
        "warm_start": {"sentences": 150},
        "label_sentences": 300,
    },
}


def write_project(reviews: list[Review], writer: str, settings: dict[str, Any]) -> None:
    corpus: dict[str, Any] = {}
    for key, value in json.loads(json.dumps(SETTINGS | {"generator.writer": writer} | settings)).items():
        *parents, last = key.replace("WRITER", "generator" if writer == "gru" else "generator.pretrained").split(".")
        node = corpus
        for parent in parents:
            node = node.setdefault(parent, {})
        node[last] = value
    params = {"active": [PATHS.name], "critic": not is_switched_off(), "corpora": {PATHS.name: corpus}}
    Path("params.yaml").write_text(json.dumps(params))
    text, source = "".join(f"{json.dumps(review)}\n" for review in reviews), Path("reviews.jsonl")
    if not source.exists() or source.read_text() != text:
        source.write_text(text)
        Path("fetch.done").unlink(missing_ok=True)
    write_plans(load_params(Path("params.yaml")))


def run_stages(names: list[str], is_stale: bool) -> bool:
    """From the first whose plan has changed. Returns whether any ran."""
    for name in (name for name in names if (PATHS.plans / f"{name}.json").exists()):
        plan, done, (script, *model) = PATHS.plans / f"{name}.json", Path(f"{name}.done"), name.split(".")
        sys.argv = [f"stages/{script}.py", PATHS.name, *model]
        is_stale = is_stale or not done.exists() or done.read_bytes() != plan.read_bytes()
        if is_stale:
            with contextlib.redirect_stderr(log := io.StringIO()), contextlib.suppress(SystemExit):
                runpy.run_path(sys.argv[0], run_name="__main__")
                log = io.StringIO()
            if log.getvalue():
                sys.exit(log.getvalue())
        shutil.copyfile(plan, done)
    return is_stale


def draw_reviews(file: Path, count: int, seed: int) -> list[Review]:
    drawn = map(json.loads, random.Random(seed).sample(file.read_bytes().splitlines(), count))
    return [{"text": review["text"], "stars": int(review["stars"])} for review in drawn]


def empty_project(folder: Path) -> Path:
    for name, content in scripts().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def build(folder: Path, start: Path, reviews: list[Review], writer: str, settings: dict[str, Any]) -> Bundle:
    """In a copy of the project `start`."""
    with contextlib.chdir(shutil.copytree(start, folder)):
        write_project(reviews, writer, settings)
        run_stages(MODELS, run_stages(DATA, False))
    return Bundle.load(folder / PATHS.generator)


def promote(folder: Path) -> Path:
    """As `wordpin retrain` would have it when new text comes: the latest build is the champion, and the ancestor."""
    champion = shutil.copytree(folder / PATHS.generator, folder / CHAMPIONS / PATHS.name)
    name_ancestor(CorpusPaths(PATHS.name, folder), Manifest.load(champion))
    return folder
