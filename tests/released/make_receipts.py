"""Made receipts.jsonl from project.tar.xz. It runs only at commit a3eef04: `python -m tests.released.make_receipts`."""

import json
import os
import re
import subprocess
import tarfile
import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

from wordpin import Generator, ShortfallWarning

HERE = Path(__file__).parent
ALLOWED = ["the", "music", "plot", "cast", "was", "is", "and", "very", "dull", "lovely", "warm"]
REQUESTS = [
    {},
    {"n": 12, "seed": 1},  # past the first round
    {"seed": 2**63 - 1},
    {"words": ["music"]},
    {"words": {"music": 3}},
    {"words": ["anna@1"]},
    {"words": ["!@7"], "length": 7},
    {"words": ["superb@6"], "length": 6},  # no room for a final mark
    {"words": ["the plot"]},
    {"words": ["was very@3"]},
    {"words": ["hero|villain|cast"]},
    {"words": ["the hero|music@2"]},
    {"words": ["villain", "hero"]},
    {"words": {"music": 2, "plot": None, "dull|warm": 4}},
    {"words": ["didn’t"]},
    {"words": ["Mr. Smith"]},
    {"words": ["new york"]},
    {"words": ['"']},
    {"words": ["("]},
    {"length": 5},
    {"length": [8, 12]},
    {"length": [16, 40]},  # beyond the model's longest
    {"labels": {"sentiment": "positive"}},
    {"labels": {"Sentiment": "NEGATIVE"}, "words": ["plot"]},
    {"labels": {"sentiment": "negative"}, "words": ["clever"], "n": 5},  # Gibbs chains write three of these
    {"words": ["palace|ghost"]},  # rare words
    {"allow": [*ALLOWED[3:], "the", "robot", "ghost", "twist", "ocean", "voice", "title"], "n": 8},
    {"ban": ["the"]},
    {"ban": ["was,is", "and|but"]},
    {"ban": ["the music", "was very"], "words": ["music"]},
    {"ban": ["film"], "words": ["very"]},
    {"ban": ["."]},
    {"ban": ["zebra"]},
    {"allow": ALLOWED},
    {"allow": [*ALLOWED, "zebra", "hero;villain"], "words": ["film"]},
    {"allow_copies": True, "length": 5, "n": 8},
    {"allow_copies": False, "length": 5, "n": 8},
    {
        "words": ["music|plot@2", "very"],
        "length": [6, 14],
        "labels": {"sentiment": "positive"},
        "ban": ["cast"],
        "allow": ALLOWED,
        "allow_copies": True,
        "seed": 7,
    },
]
# Requests that a later release may read differently. Each gets the first seed at which a sentence's text matches the
# pattern, so that its receipts show this release's reading.
QUIRKS = [
    ({"words": ["very", "very"]}, r"^(?!.*very.*very)"),
    ({"words": ["film's|movie's"], "ban": ["film"]}, r"film's"),
    ({"words": ["film's"], "ban": ["film"]}, r"film's"),
    ({"ban": ["rosemary"]}, r"Rosemary's"),
    ({"ban": ["half"]}, r"half-baked"),
    ({"words": ["rosemary's", "half-baked"], "ban": ["rosemary", "half"]}, r"half-baked"),
    ({"words": ["can not"]}, r"can not"),
    ({"ban": ["can not"], "words": ["call"]}, r"cannot"),
    ({"allow": [*ALLOWED, "good--bad"]}, r"^(?!.*(good|bad))"),
    ({"words": ["awful@4"], "allow": ["it", "was", "is", "a", "an", "film", "plot", "music"]}, r"\ba awful"),
    ({"words": ["lovely@4"], "allow": ["it", "was", "is", "a", "an", "film", "plot", "music"]}, r"\ban lovely"),
    ({"words": ["awful"]}, r"\ba awful"),
    ({"words": ["clever"]}, r"\ban? clever"),
    ({"words": ["a@3", "awful@4"]}, r"\ba awful"),
    ({"words": ["an"]}, r"\ban [^aeiou]"),
    ({"words": ["Music"]}, r" music"),
    ({"words": ["PLOT@2"]}, r" plot"),
    ({"words": ["SMITH"]}, r" Smith"),
]
PLATFORMS = [
    {"ATEN_CPU_CAPABILITY": "default", "OMP_NUM_THREADS": "1"},
    {"ATEN_CPU_CAPABILITY": "avx2", "OMP_NUM_THREADS": "1"},
    {"ATEN_CPU_CAPABILITY": "avx2", "OMP_NUM_THREADS": "2", "MKL_CBWR": "COMPATIBLE"},
]


def showing(generator, request, pattern):
    for seed in range(300):
        sentences = generator.generate(**request, n=3, seed=seed)
        if any(re.search(pattern, sentence.text) for sentence in sentences):
            return sentences
    raise AssertionError(f"No sentence for {request} matches {pattern}")


def unstable(lines, bundle, variables):
    command = ["wordpin", "replay", "-", "--model", bundle]
    result = subprocess.run(command, input="".join(lines), env=os.environ | variables, capture_output=True, text=True)
    assert "replayed exactly" in result.stdout, result.stderr
    return {lines[int(number) - 1] for number in re.findall(r"^-, line (\d+):", result.stdout, re.MULTILINE)}


def main(folder):
    with tarfile.open(HERE / "project.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    generator = Generator.load(bundle := folder / "data/tiny/generator")
    answers = [generator.generate(**{"n": 3, **request}) for request in REQUESTS]
    assert all(answers), [request for request, answer in zip(REQUESTS, answers, strict=True) if not answer]
    answers += [showing(generator, *quirk) for quirk in QUIRKS]
    lines = [json.dumps(asdict(sentence), ensure_ascii=False) + "\n" for answer in answers for sentence in answer]
    dropped = set().union(*(unstable(lines, bundle, variables) for variables in PLATFORMS))
    (HERE / "receipts.jsonl").write_text("".join(line for line in lines if line not in dropped), encoding="utf-8")
    print(*dropped, f"{len(lines)} receipts, of which {len(dropped)} were unstable and left out.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ShortfallWarning)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
