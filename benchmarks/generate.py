"""Valid sentences a second for a list of words, one pinned in each, against a prompted model, in one run.

All are timed after loading and a warm-up, and judged by the same check. The baseline is slow, and gains nothing from
a longer list than its batch, so it gets only the list's first words. `--against` times another checkout of wordpin too.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch
from prompted import LONGEST, SHORTEST, Prompted, Write, llama_cpp, obeys

from wordpin import Generator
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.diversity import distinct_share
from wordpin.paths import served_model
from wordpin.text.tokens import Tokeniser

SOURCE = Path(__file__).parents[1] / "src"
LIST, RANKS = 200, slice(200, 3000)  # the words are drawn from these, by frequency
CAREFUL_WORDS, PROMPTED_WORDS, PROMPTED_BATCH = 16, 16, 8
NORMAL_WORDS, SCENES = 60, 12  # five batches, and one
WORDPIN = [sys.executable, "-c", "from wordpin.cli.main import main; raise SystemExit(main())"]
LIST_SCRIPT = """
import json, sys, time
from wordpin import Generator
generator, requests = Generator.load(sys.argv[1]), json.load(sys.stdin)
generator.generate("story")
started, used = time.perf_counter(), time.process_time()
texts = [[each["text"] for each in answer["sentences"]] for answer in generator.answer(requests)]
print(json.dumps([texts, time.perf_counter() - started, time.process_time() - used]))
"""


def words_of(model: Path) -> list[str]:
    vocabulary = Vocabulary.load(model / "vocabulary.parquet")
    plain = [word for word in vocabulary.words[RANKS] if word.isalpha() and vocabulary.usual_case(word) == word]
    return random.Random(0).sample(plain, LIST)


def requests_for(words: list[str], **more: Any) -> list[dict[str, Any]]:
    return [{"words": word, "length": (SHORTEST, LONGEST), **more} for word in words]


def shown_rate(name: str, words: list[str], texts: list[list[str]], seconds: float) -> float:
    valid = [text for word, own in zip(words, texts, strict=True) for text in own if obeys(text, word)]
    rate, pairs = len(valid) / seconds, distinct_share(list(map(Tokeniser(), valid)), 2)
    print(f"{name:18}{rate:7.2f} sentences/s, {len(valid)} in all, distinct word pairs {pairs:.2f}", flush=True)
    return round(rate, 2)


def rate_of(name: str, write: Write, words: list[str]) -> float:
    torch.manual_seed(0)
    write(["story"])
    started = time.perf_counter()
    texts = write(words)
    return shown_rate(name, words, texts, time.perf_counter() - started)


def timed_list(model: Path, requests: list[dict[str, Any]], source: Path) -> tuple[list[list[str]], float, float]:
    """Returns the sentences, the seconds and the core-seconds, from a process of its own."""
    command, environment = [sys.executable, "-c", LIST_SCRIPT, str(model)], os.environ | {"PYTHONPATH": str(source)}
    return json.loads(subprocess.check_output(command, input=json.dumps(requests), text=True, env=environment))


def list_rate(name: str, model: Path, words: list[str], source: Path = SOURCE, **more: Any) -> float:
    return shown_rate(name, words, *timed_list(model, requests_for(words, **more), source)[:2])


def main_figures(name: str, model: Path, words: list[str], source: Path) -> dict[str, float]:
    """Returns the figures by which two checkouts are compared."""
    draw = random.Random(0)
    several = [
        {"words": draw.sample(words, 3 + at % 3), "inflect": True, "length": (8, 16), "n": 1} for at in range(SCENES)
    ]
    return {
        "ours": list_rate(name, model, words[:NORMAL_WORDS], source),
        "quick": list_rate(f"{name}, quick", model, words, source, effort="quick"),
        "several_words_core_seconds": round(timed_list(model, several, source)[2] / SCENES, 2),
        "first_sentence_seconds": first_sentence_seconds(model, source),
    }


def first_sentence_seconds(model: Path, source: Path) -> float:
    """From the command to its first line, at the median of three runs."""
    command, times = [*WORDPIN, "generate", "--model", str(model), "--word", "music"], []
    for _ in range(3):
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": str(source)}) as process:
            assert process.stdout and process.stdout.readline()
            times.append(time.perf_counter() - started)
            process.stdout.read()
    return round(statistics.median(times), 1)


@torch.inference_mode()
def matrix_limit(model: Path, words: list[str]) -> dict[str, float]:
    """The writer's tokens for a sentence at quick effort, and the rate if their matrix products were all it cost."""
    generator, rows = Generator.load(model), list[int]()
    runtime: Any = generator._service.writer.runtime
    run = runtime.run

    def counted(queries: Any) -> Any:
        rows.append(sum(len(query.tree) - query.tree.computed for query in queries))
        return run(queries)

    runtime.run = counted
    sentences = sum(len(answer["sentences"]) for answer in generator.answer(requests_for(words, effort="quick")))
    tokens, states = sum(rows) / sentences, torch.randn(240, runtime._embedding.shape[1])
    started = time.perf_counter()
    for _ in range(10):
        for layer in runtime._layers:
            layer.query_key_value(states)
            layer.attention_output(states)
            layer.down(layer.gate_up(states).chunk(2, dim=1)[0])
        runtime._output(states)
    seconds_a_token = (time.perf_counter() - started) / (10 * len(states))
    return {"tokens_a_sentence": round(tokens, 1), "matrix_limit": round(1 / (tokens * seconds_a_token), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, help="a pretrained writer's bundle; by default this project's")
    parser.add_argument("--word-level", type=Path, metavar="MODEL", help="a bundle with the word-level writer")
    parser.add_argument("--genlm", action="store_true", help="also genlm-control, which you install yourself")
    parser.add_argument("--against", type=Path, nargs=2, metavar=("CHECKOUT", "MODEL"), help="another release's")
    parser.add_argument("--llama-cpp", type=Path, nargs=2, metavar=("SERVER", "GGUF"), help="the baseline in 8 bits")
    arguments = parser.parse_args()
    words = words_of(model := arguments.model or served_model("movies"))
    found: dict[str, Any] = main_figures("ours", model, words, SOURCE)
    if arguments.against:
        found["against"] = main_figures("the other", arguments.against[1], words, arguments.against[0] / "src")
    if arguments.llama_cpp:
        with llama_cpp(*arguments.llama_cpp) as write:
            found["llama_cpp"] = rate_of("llama.cpp", write, words[:PROMPTED_WORDS])
    found["careful"] = list_rate("ours, careful", model, words[:CAREFUL_WORDS], effort="careful")
    found |= matrix_limit(model, words[:24])
    if arguments.word_level:
        found["word_level"] = list_rate("word-level", arguments.word_level, words)
    if arguments.genlm:
        from genlm_baseline import genlm

        write_one = genlm(obeys, LONGEST)
        found["genlm_control"] = rate_of("genlm", lambda some: list(map(write_one, some)), words[:PROMPTED_WORDS])
    prompted = Prompted()
    found["prompted"] = rate_of("prompted", prompted.in_batches(1), words[:PROMPTED_WORDS])
    found["prompted_batched"] = rate_of(
        "prompted, batched", prompted.in_batches(PROMPTED_BATCH), words[:PROMPTED_WORDS]
    )
    baseline = max(found["prompted"], found["prompted_batched"])
    print(
        json.dumps({**found, "baseline": baseline, "ratio": round(found["ours"] / baseline, 2), "unit": "sentences/s"})
    )


if __name__ == "__main__":
    main()
