"""Four nights of `wordpin retrain` with a warm start, on real reviews. A new subject arrives on the second.

    python benchmarks/nights.py run reviews.jsonl FOLDER --subject sushi sashimi nigiri ...
    python benchmarks/nights.py grades FOLDER grades.txt

Reviews with a word of `--subject` are held back until the second night. `run` ends by writing FOLDER/sheet.txt: for
each of those words that the second night uses often, sentences by the first and the last model served, in random order.
A reader who has not seen the key answers each line with its number and A, B or =.
"""

import argparse
import contextlib
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from projects import STARS, Review, draw_reviews
from ruamel.yaml import YAML

from wordpin import Generator
from wordpin.evaluation.gate.held_out import plainest_first
from wordpin.evaluation.intervals import bootstrap_ratio, figures, wilson
from wordpin.generation.bundle import Bundle
from wordpin.lineage.versions import held_out_of
from wordpin.paths import CHAMPIONS, CorpusPaths
from wordpin.storage import read_json
from wordpin.text.detokenise import detokenise

PATHS, OLD_SENTENCES, FOR_EACH_WORD = CorpusPaths("reviews"), 600, 12
OFTEN = 0.015  # of the second night's reviews. A model cannot learn a word that the new text hardly has
PLAIN_SENTENCES = 300


def nights_of(arguments: argparse.Namespace) -> list[list[Review]]:
    subject, size = re.compile(rf"(?i)\b({'|'.join(map(re.escape, arguments.subject))})\b"), arguments.nightly
    drawn = draw_reviews(arguments.file, len(arguments.file.read_bytes().splitlines()), arguments.seed)
    new, usual = ([each for each in drawn if bool(subject.search(each["text"])) == has] for has in (True, False))
    first, later = usual[: arguments.reviews], usual[arguments.reviews :]
    # The subject is half of the second night's reviews, and a tenth of those after it.
    counts = size // 2, size // 10, size // 10
    return [first, *(new[at * size :][:own] + later[at * size :][: size - own] for at, own in enumerate(counts))]


def used_often(words: list[str], reviews: list[Review]) -> list[str]:
    uses = Counter(word for review in reviews for word in set(re.findall(r"\w+", review["text"].lower())))
    return [word for word in words if uses[word] >= OFTEN * len(reviews)]


def old_text() -> list[str]:
    """From the test split, which the gate never sees: any sentences, and then the plainest."""
    test = held_out_of(PATHS.split("test"))
    plainest = plainest_first(test, Bundle.load(CHAMPIONS / PATHS.name).writer)
    return list(map(detokenise, test[:OLD_SENTENCES] + plainest[:PLAIN_SENTENCES]))


def write_night(folder: Path, night: int, reviews: list[Review]) -> None:
    (folder / "reviews").mkdir(parents=True, exist_ok=True)
    (folder / f"reviews/{night}.jsonl").write_text("".join(f"{json.dumps(review)}\n" for review in reviews))


def start_project(folder: Path) -> None:
    """As `wordpin init` makes it, with the stars merged, and few words for the metrics."""
    subprocess.run(["wordpin", "init", "project", "--corpus", "reviews", "--no-studies"], cwd=folder, check=True)
    params = (yaml := YAML()).load(path := folder / "project/params.yaml")
    params["corpora"][PATHS.name]["read"]["labels"] = {"sentiment": STARS}
    params["corpora"][PATHS.name]["generator"]["evaluation"]["words"] = 6
    yaml.dump(params, path)


def retrain() -> dict[str, float]:
    times = [time.perf_counter()]
    with subprocess.Popen(["wordpin", "retrain"], stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr or ():
            times.append(time.perf_counter())
            print(f"{times[-1] - times[0]:5.0f} {line}", end="", file=sys.stderr, flush=True)
    times.append(time.perf_counter())
    return {"seconds": round(times[-1] - times[0]), "longest_silence": round(np.diff(times).max())}


def served(words: list[str], old: list[str]) -> tuple[Any, dict[str, list[str]]]:
    """The champion's bits for each old sentence, and its sentences for each word."""
    answers = Generator.load(CHAMPIONS / PATHS.name).answer([{"words": word, "n": FOR_EACH_WORD} for word in words])
    texts = {word: [each["text"] for each in own["sentences"]] for word, own in zip(words, answers, strict=True)}
    return Bundle.load(CHAMPIONS / PATHS.name).writer.bits(old), texts


def write_sheet(folder: Path, first: dict[str, list[str]], last: dict[str, list[str]]) -> None:
    draw = random.Random(0)
    pairs = [(word, *pair, draw.choice("AB")) for word in first for pair in zip(first[word], last[word], strict=False)]
    draw.shuffle(pairs)
    lines = [
        f"{number} | {word} | A: {new if side == 'A' else old} | B: {old if side == 'A' else new}\n"
        for number, (word, old, new, side) in enumerate(pairs)
    ]
    (folder / "sheet.txt").write_text("".join(lines))
    (folder / "key.json").write_text(json.dumps([side for *_, side in pairs]))


def run(arguments: argparse.Namespace) -> None:
    folder, nights, rows = arguments.folder.resolve(), nights_of(arguments), []
    words = used_often(arguments.subject, nights[1])
    for night, reviews in enumerate(nights, start=1):
        write_night(folder, night, reviews)
        if night == 1:
            start_project(folder)
        with contextlib.chdir(folder / "project"):
            row = retrain() | {"train_writer": round(read_json(PATHS.timings / "train_writer.json")["seconds"])}
            if night == 1:
                first_bits, first = served(words, old := old_text())
        rows.append(row)
        print(f"night {night}: {json.dumps(row)}", flush=True)
    with contextlib.chdir(folder / "project"):
        idle, (last_bits, last) = retrain(), served(words, old)
    write_sheet(folder, first, last)
    ratios = [round(row["train_writer"] / rows[0]["train_writer"], 3) for row in rows[1:]]
    found = {"words": words, "warm_over_cold": ratios, "idle_seconds": idle["seconds"]}
    for name, own in {"old_text_gain": slice(OLD_SENTENCES), "plain_old_text_gain": slice(OLD_SENTENCES, None)}.items():
        found |= figures(name, bootstrap_ratio(first_bits[own] - last_bits[own], last_bits[own]))
    print(json.dumps(found))


def grades(arguments: argparse.Namespace) -> None:
    key = json.loads((arguments.folder / "key.json").read_text())
    answers = {int(number): side for number, side in map(str.split, arguments.file.read_text().splitlines())}
    won = [answers[number] == side for number, side in enumerate(key) if answers[number] != "="]
    print(
        json.dumps(
            {"pairs": len(key), "ties": len(key) - len(won), **figures("last_preferred", wilson(sum(won), len(won)))}
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    (running := commands.add_parser("run")).set_defaults(run=run)
    running.add_argument("file", type=Path, help="JSON Lines, with text and stars")
    running.add_argument("folder", type=Path)
    running.add_argument("--subject", nargs="+", required=True, metavar="WORD")
    running.add_argument("--reviews", type=int, default=6000, help="on the first night")
    running.add_argument("--nightly", type=int, default=1000)
    running.add_argument("--seed", type=int, default=1)
    (grading := commands.add_parser("grades")).set_defaults(run=grades)
    grading.add_argument("folder", type=Path)
    grading.add_argument("file", type=Path)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
