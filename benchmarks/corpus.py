"""From raw text to encoded splits, against a plain Python version with `re` and `Counter`, in one run.

Both read the source through the same reader, split and tokenise it, drop repeats, sample, split by document,
count words on train, encode, and write Parquet. The plain version has only two regular expressions, so it does
less: no abbreviations, markup, spelling of marks, letter case or record of where each sentence came from.
Each runs in a process of its own, for its peak memory. The data checks are in neither.
"""

import argparse
import json
import multiprocessing
import random
import re
import resource
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import polars as pl
import pyarrow as pa

from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.corpus.prepare.encode import encode
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.prepare.split import write_splits
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.readers.fetch import fetch
from wordpin.corpus.settings import SPLITS, ReadSettings, SentenceSettings, SplitSettings, VocabularySettings
from wordpin.pipeline.params import load_params
from wordpin.storage import write_table

SENTENCE_END = re.compile(r"""(?<=[.!?])["'”’)]*\s+""")
TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
LENGTHS, SAMPLE, MIN_COUNT = SentenceSettings(), SplitSettings(), VocabularySettings().min_count


def ours(path: Path, pattern: str, out: Path) -> int:
    write_sentences(read_documents(path, pattern, ReadSettings()), [], LENGTHS, out / "sentences.parquet")
    sizes = write_splits(out / "sentences.parquet", SAMPLE, out)["splits"]
    vocabulary = build_vocabulary(pl.scan_parquet(out / "train.parquet"), MIN_COUNT)
    for name in SPLITS:
        encoded = encode(pl.scan_parquet(out / f"{name}.parquet"), vocabulary, {})[0]
        write_table(out / f"encoded_{name}.parquet", encoded.to_arrow())
    return sum(sizes.values())


def baseline(path: Path, pattern: str, out: Path) -> int:
    found: dict[tuple[str, ...], int] = {}
    for document in read_documents(path, pattern, ReadSettings()):
        split = max(zlib.crc32(document.text.encode()) % 10 - 7, 0)
        for sentence in SENTENCE_END.split(document.text):
            tokens = tuple(TOKEN.findall(sentence.lower()))
            if LENGTHS.min_tokens <= len(tokens) <= LENGTHS.max_tokens:
                found.setdefault(tokens, split)
    sample = random.Random(0).sample(list(found), min(len(found), SAMPLE.max_sentences))
    splits = [[tokens for tokens in sample if found[tokens] == split] for split in range(len(SPLITS))]
    counts = Counter(token for tokens in splits[0] for token in tokens)
    ids = {word: index for index, (word, count) in enumerate(counts.most_common(), 1) if count >= MIN_COUNT}
    for name, sentences in zip(SPLITS, splits, strict=True):
        encoded = [[ids.get(token, 0) for token in tokens] for tokens in sentences]
        write_table(out / f"encoded_{name}.parquet", pa.table({"tokens": encoded}))
    return len(sample)


def measured(version: Callable[[Path, str, Path], int], path: Path, pattern: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        sentences = version(path, pattern, Path(out))
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": round(seconds, 2), "sentences": sentences, "peak_gb": round(peak / 1e9, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, nargs="?", help="a source; by default the movie reviews")
    parser.add_argument("--ours-only", action="store_true", help="for input that the baseline has no memory for")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as download:
        path, pattern = arguments.path, "*"
        if not path:
            source = load_params(Path(__file__).parents[1] / "params.yaml").corpora["movies"].source
            path, pattern = Path(download), source.files
            fetch(source, path)
        megabytes = sum(len(document.text) for document in read_documents(path, pattern, ReadSettings())) / 1e6
        rates = {}
        for version in (ours,) if arguments.ours_only else (ours, baseline):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                result = pool.submit(measured, version, path, pattern).result()
            print(f"{version.__name__:8} {megabytes:.0f} million characters, {result}")
            rates[version.__name__] = round(megabytes / result["seconds"], 2)
    ratio = {} if arguments.ours_only else {"ratio": round(rates["ours"] / rates["baseline"], 2)}
    print(json.dumps({**rates, **ratio, "unit": "million characters/s"}))


if __name__ == "__main__":
    main()
