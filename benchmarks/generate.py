"""Sentences a second with one pinned word, against transformers' constrained beam search, in one run.

The baseline is `force_words_ids` on distilgpt2, with 10 beams and 5 results; it needs transformers 4.56.2. Both
write at most 14 tokens, for the same words, after loading and a warm-up. GPT-2 judges both.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import transformers

from wordpin import Generator
from wordpin.evaluation.diversity import distinct_share
from wordpin.models.hub import CausalModel
from wordpin.paths import served_model
from wordpin.text.tokens import Tokeniser

WORDS = """music ending story actor funny camera night family scene director boring beautiful
script children money friend horror minutes love terrible"""
SENTENCES, BEAMS, TOKENS = 5, 10, 14


def constrained_beam_search() -> Callable[[str], list[str]]:
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")

    def write(word: str) -> list[str]:
        forced = [tokenizer(f" {word}")["input_ids"]]
        options = {"num_beams": BEAMS, "num_return_sequences": SENTENCES, "max_new_tokens": TOKENS}
        found = model.generate(force_words_ids=forced, pad_token_id=tokenizer.eos_token_id, **options)
        return tokenizer.batch_decode(found, skip_special_tokens=True)

    return write


def timed(write: Callable[[Any], list[str]], requests: list[Any]) -> tuple[float, list[list[str]]]:
    write(requests[0])
    started = time.perf_counter()
    texts = list(map(write, requests))
    return round(sum(map(len, texts)) / (time.perf_counter() - started), 2), texts


def start_up_ratio(model: Path) -> float:
    """The command for five sentences against importing torch: the median of five turns."""

    def seconds(*command: object) -> float:
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - started

    command = Path(sys.executable).with_name("wordpin"), "generate", "--model", model, "--word", "music"
    return round(
        float(np.median([seconds(*command) / seconds(sys.executable, "-c", "import torch") for _ in range(5)])), 2
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a generator for the movie reviews; by default this project's")
    model = parser.parse_args().model or served_model("movies")
    generator, words = Generator.load(model), WORDS.split()

    def ours(wanted: Any, **more: Any) -> list[str]:
        return [sentence.text for sentence in generator.generate(wanted, n=SENTENCES, **more)]

    results = {"ours": timed(ours, words), "baseline": timed(constrained_beam_search(), words)}
    rates = {name: rate for name, (rate, _) in results.items()}
    for count in (2, 3):
        rates[f"ours_{count}_words"] = timed(ours, [(words * 2)[at : at + count] for at in range(len(words))])[0]
    rates["ours_with_label"] = timed(lambda word: ours(word, labels={"sentiment": "positive"}), words)[0]

    judge = CausalModel("openai-community/gpt2")
    for name, (rate, groups) in results.items():
        texts = [text for group in groups for text in group]
        has_word = np.mean([word in text.lower() for word, group in zip(words, groups, strict=True) for text in group])
        bigrams = distinct_share([Tokeniser()(text) for text in texts], 2)
        perplexity = np.exp(-np.median(judge.fluency(texts)))
        print(
            f"{name:9}{rate:7} sentences/s, with the word {has_word:.0%}, median perplexity {perplexity:.0f}, ", end=""
        )
        print(f"distinct bigrams {bigrams:.2f}, such as {texts[0]!r}")
    ratio = round(rates["ours"] / rates["baseline"], 2)
    print(json.dumps({**rates, "ratio": ratio, "unit": "sentences/s", "start_up_ratio": start_up_ratio(model)}))


if __name__ == "__main__":
    main()
