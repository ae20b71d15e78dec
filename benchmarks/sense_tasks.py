"""Prints one system's sentences for one of the tasks in docs/benchmarks.md, as JSON Lines for sense.py.

Run it in a project. Dev and test share no word, so tune with `--split dev`.

    python benchmarks/sense_tasks.py word > ours.jsonl
    python benchmarks/sense_tasks.py word --model real > real.jsonl
    python benchmarks/sense_tasks.py level --file cefrj-vocabulary-profile-1.5.csv
    python benchmarks/sense_tasks.py level --file cefrj-vocabulary-profile-1.5.csv --examples fra.txt --model examples
    python benchmarks/sense_tasks.py meaning --model builtin:starter
    python benchmarks/sense_tasks.py scene --file commongen_dev.jsonl
    python benchmarks/sense_tasks.py collie --file collie_positions.jsonl
"""

import argparse
import csv
import itertools
import json
import random
import re
import sys
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from prompted import Prompted, llama_cpp

from wordpin import Generator
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.paths import corpora_in
from wordpin.storage import read_table
from wordpin.text.detokenise import detokenise
from wordpin.text.forms import PARTS_OF_SPEECH, forms_of
from wordpin.text.marks import is_word
from wordpin.text.tokens import Tokeniser
from wordpin.worksheets.word_lists import ColumnChoice, WordList

LENGTH, WORDS, EACH, REQUESTS, DEV_SHARE, COLLIE_DEV = (8, 14), 110, 3, 200, 5, 25
COMMON_RANK = 200  # commoner words are too easy to be asked for
TASKS = ["word", "sentiment", "position", "three", "level", "allow", "pos", "meaning", "scene", "collie"]
TAGGED = Path(__file__).with_name("grades") / "parts_of_speech.jsonl"
Request = dict[str, Any]


class Tasks:
    def __init__(self, split: str, file: Path, examples: Path | None) -> None:
        self.paths, self.split, self.file, self.random = corpora_in(Path())[0], split, file, random.Random(2026)
        self.vocabulary, self.held_out = Vocabulary.load(self.paths.vocabulary), self._sentences(split)
        self.random.shuffle(self.held_out)
        lines = examples.read_text(encoding="utf-8").splitlines() if examples else []
        texts = sorted({line.partition("\t")[0] for line in lines})
        self.examples = [tokens for tokens in map(Tokeniser().cased, texts) if LENGTH[0] <= len(tokens) <= LENGTH[1]]

    def word(self) -> list[Request]:
        counts = Counter(word for tokens in self.held_out for word in self._content(tokens))
        words = self.random.sample(
            sorted(word for word in counts if counts[word] >= EACH and self._is_own(word)), WORDS
        )
        return [{"words": [word], "length": LENGTH, "n": EACH} for word in words]

    def sentiment(self) -> list[Request]:
        values = itertools.cycle(["negative", "positive"])
        return [{**request, "labels": {"sentiment": next(values)}} for request in self.word()]

    def position(self) -> list[Request]:
        words = dict.fromkeys(word for tokens in self.held_out for word in self._content(tokens) if self._is_own(word))
        chosen = self.random.sample(list(words), REQUESTS)
        return [{"words": [f"{word}@{self.random.randint(3, 8)}"], "length": LENGTH, "n": 1} for word in chosen]

    def three(self) -> list[Request]:
        sets = [words for words in map(self._content, self.held_out) if len(words) >= 3][:REQUESTS]
        return [{"words": self.random.sample(words, 3), "length": LENGTH, "n": 1} for words in sets]

    def level(self) -> list[Request]:
        words = sorted(word for word in self._listed("B1") - self._listed("A1", "A2") if self._is_own(word))
        if self.examples:
            words = sorted({token for tokens in self.examples for token in tokens}.intersection(words))
        return [{"words": [word], "length": LENGTH, "n": EACH} for word in self.random.sample(words, WORDS)]

    def pos(self) -> list[Request]:
        """Words that the list has as several parts of speech, each as all of them. The tagger has learned from none."""
        tagged = re.findall(r"\[(\w+)\]", TAGGED.read_text(encoding="utf-8").lower())
        learned, parts = set().union(*map(forms_of, tagged)), defaultdict(set)
        for row in self._rows():
            if row["pos"] in PARTS_OF_SPEECH and row["headword"].isalpha() and row["headword"] not in learned:
                parts[row["headword"]].add(row["pos"])
        words = sorted(word for word, own in parts.items() if len(own) > 1 and word.islower() and self._is_own(word))
        chosen = self.random.sample(words, min(REQUESTS // 2, len(words)))
        return [{"words": [w], "pos": {w: part}, "length": LENGTH, "n": 1} for w in chosen for part in sorted(parts[w])]

    def meaning(self) -> list[Request]:
        """Words with a gloss, and phrasal verbs, read as a word list is. The starter has no sentence for them."""
        path = Path(__file__).with_name("requests") / f"meanings_{self.split}.txt"
        entries = WordList.of(path.name, path.read_bytes()).listing(ColumnChoice("--requests"), for_pins=True).entries
        return [{**entry.request, "length": LENGTH, "n": 1} for entry in entries]

    def scene(self) -> list[Request]:
        sets = [json.loads(line)["words"] for line in self.file.read_text(encoding="utf-8").splitlines()]
        chosen = self.random.sample([words for words in sets if self._is_own(" ".join(words))], REQUESTS)
        return [{"words": words, "inflect": True, "length": (8, 16), "n": 1} for words in chosen]

    def allow(self) -> list[Request]:
        """The list has only headwords, so their other forms are allowed too."""
        return [{**request, "allow": sorted(self._listed("A1", "A2")), "inflect": True} for request in self.level()]

    def collie(self) -> Iterator[Request]:
        rows = list(map(json.loads, self.file.read_text(encoding="utf-8").splitlines()))
        for row in rows[:COLLIE_DEV] if self.split == "dev" else rows[COLLIE_DEV:]:
            if "positions" in row:
                words = [f"{word}@{place}" for word, place in zip(row["words"], row["positions"], strict=True)]
                yield {"words": words, "length": row["length"], "count": "words", "n": 1}
            else:
                yield {"words": row["words"], "n": 1}

    def real(self, name: str) -> Callable[[Request], list[str]]:
        splits = [self.split] if name == "real" else ["train", "dev", "test"]
        sentences = self.examples if name == "examples" else [each for own in splits for each in self._sentences(own)]
        pool = [(set(map(str.lower, tokens)), tokens) for tokens in sentences]
        self.random.shuffle(pool)
        return lambda asked: [detokenise(tokens) for held, tokens in pool if held.issuperset(asked["words"])]

    def _sentences(self, split: str) -> list[list[str]]:
        rows = (text.split(" ") for text in read_table(self.paths.split(split), ["cased"])["cased"].to_pylist())
        return [tokens for tokens in rows if LENGTH[0] <= len(tokens) <= LENGTH[1]]

    def _content(self, tokens: list[str]) -> list[str]:
        ranks, usual = self.vocabulary.ids, self.vocabulary.usual_case
        lower = dict.fromkeys(token.lower() for token in tokens if token.isalpha())
        return [word for word in lower if ranks.get(word, 0) >= COMMON_RANK and usual(word) == word]

    def _listed(self, *levels: str) -> set[str]:
        words = [word for row in self._rows() if row["CEFR"] in levels for word in row["headword"].split("/")]
        return {word.lower() for word in words if word.isalpha()}

    def _rows(self) -> list[dict[str, str]]:
        return list(csv.DictReader(self.file.read_text(encoding="utf-8-sig").splitlines()))

    def _is_own(self, word: str) -> bool:
        return (zlib.crc32(word.encode()) % DEV_SHARE == 0) == (self.split == "dev")


def allowed(texts: list[str], asked: Request) -> list[str]:
    if "allow" not in asked:
        return texts
    forms = set().union(*map(forms_of, [*asked["allow"], *asked["words"]]))
    return [text for text in texts if all(token in forms for token in Tokeniser()(text) if is_word(token))]


def answers(name: str | None, tasks: Tasks, requests: list[Request]) -> list[list[str]]:
    if name in ("real", "search", "examples"):
        find = tasks.real(name)
        return [allowed(find(asked), asked) for asked in requests]
    if name == "prompted":
        written = Prompted(len(requests[0]["words"])).in_batches(1)([" ".join(asked["words"]) for asked in requests])
        return list(map(allowed, written, requests))
    if name and name.endswith(".gguf"):
        with llama_cpp(Path("llama-server"), Path(name)) as write:
            return write([" ".join(asked["words"]) for asked in requests])
    results = Generator.load(name or tasks.paths.generator).answer(requests)
    return [[sentence["text"] for sentence in result["sentences"]] for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--model", help="a generator, a GGUF file, real (held out), search, examples or prompted")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--file", type=Path, help="CEFR-J's word list, or CommonGen's or COLLIE's requests")
    parser.add_argument("--examples", type=Path, help="Tatoeba's pairs. `level` then takes only words that they have")
    parser.add_argument("--effort")
    parser.add_argument("--first", type=int, help="answer only so many requests")
    arguments = parser.parse_args()
    tasks = Tasks(arguments.split, arguments.file, arguments.examples)
    requests = list(getattr(tasks, arguments.task)())[: arguments.first]
    if arguments.effort:
        requests = [request | {"effort": arguments.effort} for request in requests]
    outcomes, started = Counter[str](), time.perf_counter()
    for request, found in zip(requests, answers(arguments.model, tasks, requests), strict=True):
        texts = found[: request["n"]]
        outcomes["met" if len(texts) == request["n"] else "short"] += 1
        words = [word.partition("@")[0] for word in request["words"]]
        for text in texts:
            part = {key: request[key][words[0]] for key in ("pos", "meaning") if request.get(key)}
            print(json.dumps({"words": words, "text": text, **request.get("labels", {}), **part}), flush=True)
    print(json.dumps({**outcomes, "seconds": round(time.perf_counter() - started)}), file=sys.stderr)


if __name__ == "__main__":
    main()
