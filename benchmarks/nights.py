"""Two nights of `wordpin retrain` on real reviews. The second brings reviews of invented products.

    python benchmarks/nights.py reviews.jsonl FOLDER
    python benchmarks/sense.py FOLDER/night_1.jsonl FOLDER/night_2.jsonl --measure meant > sheet.txt

No base model can know those products, so a sentence that uses a name rightly shows what the warm start has taught. The
model that is served after each night writes sentences for every name.
"""

import argparse
import contextlib
import csv
import json
import subprocess
import time
from pathlib import Path
from typing import Any

from projects import STARS, Review, draw_reviews
from ruamel.yaml import YAML

from wordpin.evaluation.intervals import bootstrap_ratio, figures
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.lineage.versions import held_out_of
from wordpin.paths import CHAMPIONS, CorpusPaths
from wordpin.storage import read_json
from wordpin.text.detokenise import detokenise

PATHS, OLD_SENTENCES, FOR_EACH_NAME = CorpusPaths("reviews"), 300, 9


def product_reviews(split: str) -> list[Review]:
    with (Path(__file__).with_name("requests") / f"products_{split}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_lines(path: Path, rows: list[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def start_project(folder: Path) -> None:
    """Makes the project as `wordpin init` does, but with the stars merged, and few words for the metrics."""
    subprocess.run(["wordpin", "init", "project", "--corpus", "reviews", "--no-studies"], cwd=folder, check=True)
    params = (yaml := YAML()).load(path := folder / "project/params.yaml")
    params["corpora"][PATHS.name]["read"]["labels"] = {"sentiment": STARS}
    params["corpora"][PATHS.name]["generator"]["evaluation"]["words"] = 6
    yaml.dump(params, path)
    subprocess.run(["wordpin", "upgrade"], cwd=path.parent, check=True)


def sentences_for(service: Service, kinds: dict[str, str]) -> list[dict[str, Any]]:
    answers = service.answers(Request.of({"words": name, "n": FOR_EACH_NAME}) for name in kinds)
    return [
        {"words": [name], "meaning": kind, "text": sentence.text}
        for (name, kind), answer in zip(kinds.items(), answers, strict=True)
        for sentence in answer.sentences
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="JSON Lines, with text and stars")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="which products")
    parser.add_argument("--reviews", type=int, default=5000, help="on the first night")
    parser.add_argument("--nightly", type=int, default=400, help="real reviews on the second, beside the products'")
    arguments = parser.parse_args()
    folder, products = arguments.folder.resolve(), product_reviews(arguments.split)
    real = draw_reviews(arguments.file, arguments.reviews + arguments.nightly, seed=1)
    new = [{"text": row["text"], "stars": int(row["stars"])} for row in products]
    bits, old = [], list[str]()
    for night, reviews in enumerate([real[: arguments.reviews], real[arguments.reviews :] + new], start=1):
        write_lines(folder / f"reviews/{night}.jsonl", reviews)
        if night == 1:
            start_project(folder)
        with contextlib.chdir(folder / "project"):
            started = time.perf_counter()
            subprocess.run(["wordpin", "retrain"], check=False)
            seconds, training = time.perf_counter() - started, read_json(PATHS.timings / "train_writer.json")["seconds"]
            old = old or list(map(detokenise, held_out_of(PATHS.split("test"))[:OLD_SENTENCES]))
            service = Service.load(CHAMPIONS / PATHS.name)
            rows = sentences_for(service, {row["name"]: row["what"] for row in products})
        write_lines(folder / f"night_{night}.jsonl", rows)
        bits.append(service.writer.bits(old))
        print(f"night {night}: {seconds:.0f} seconds, the writer {training:.0f}; it serves {service.digest:.12}")
    print(json.dumps(figures("old_text_gain", bootstrap_ratio(bits[0] - bits[1], bits[1]))))


if __name__ == "__main__":
    main()
