"""How well and how fast sentences are split, beside sentencex and pysbd.

    python benchmarks/splitting.py en golden_rules.jsonl en_ewt_dev.jsonl

Each file is JSON Lines of a `text` and its `sentences`. A sentence is whole if one that was found has exactly its
letters and digits. Ours is the pipeline's whole step, which also cleans and tokenises. Rates are for one core.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pysbd
import sentencex

from wordpin.corpus.prepare.sentences import sentence_table
from wordpin.corpus.readers.documents import Document
from wordpin.corpus.settings import SentenceSettings

Splitter = Callable[[list[str], str], list[list[str]]]
TIMED_CHARACTERS = 2_000_000


def ours(texts: list[str], language: str) -> list[list[str]]:
    documents = [Document("", number, text, None, ()) for number, text in enumerate(texts)]
    table = sentence_table(documents, [], SentenceSettings(), None, language)
    return table.group_by("line", maintain_order=True).agg("text")["text"].to_list()


SPLITTERS: dict[str, Splitter] = {
    "ours": ours,
    "sentencex": lambda texts, language: [sentencex.segment(language, text) for text in texts],
    "pysbd": lambda texts, language: list(map(pysbd.Segmenter(language).segment, texts)),
}


def letters_of(sentences: list[str]) -> Counter[str]:
    return Counter(filter(None, (re.sub(r"[\W_]", "", sentence) for sentence in sentences)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--held-out", action="store_true", help="only the even lines, which no rule was tuned on")
    arguments, rates = parser.parse_args(), {}
    for path in arguments.files:
        rows = list(map(json.loads, path.read_bytes().splitlines()))
        rows = rows[1::2] if arguments.held_out else rows
        texts, wanted = [row["text"] for row in rows], [letters_of(row["sentences"]) for row in rows]
        for name, split in SPLITTERS.items():
            pairs = list(zip(map(letters_of, split(texts, arguments.language)), wanted, strict=True))
            whole = sum((found & right).total() for found, right in pairs) / sum(map(Counter.total, wanted))
            timed = texts * (1 if name == "pysbd" else 1 + TIMED_CHARACTERS // sum(map(len, texts)))
            started = time.process_time()
            split(timed, arguments.language)
            rates[name] = round(sum(map(len, timed)) / (time.process_time() - started) / 1e6, 2)
            right = f"{sum(found == right for found, right in pairs)} of {len(rows)} texts right"
            print(f"{path.stem:16}{name:10}{right}, {whole:.1%} of sentences whole, {rates[name]} M characters/s")
    ratio = round(rates["ours"] / rates["pysbd"], 1)
    print(json.dumps({"ours": rates["ours"], "baseline": rates["pysbd"], "ratio": ratio, "unit": "M characters/s"}))


if __name__ == "__main__":
    main()
