"""Valid sentences a second with one pinned word and 8 to 14 tokens, against a prompted model, in one run.

The baseline is SmolLM2-360M-Instruct with worked examples in its chat, in batches, keeping the answers that obey.
Their shared beginning is computed once. Both are timed after loading and a warm-up, and judged by the same check.
"""

import argparse
import copy
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

from wordpin import Generator
from wordpin.evaluation.diversity import distinct_share
from wordpin.paths import served_model
from wordpin.text.tokens import Tokeniser

WORDS = "music ending actor camera family director beautiful children money friend"
SENTENCES, SHORTEST, LONGEST, BATCH = 5, 8, 14, 16
BASELINE = "HuggingFaceTB/SmolLM2-360M-Instruct"
EXAMPLES = {
    "ladder roof uncle": "My uncle climbed the ladder to fix the roof.",
    "honest hard friend": "It is hard to be honest with a close friend.",
    "refuse meal pay": "They refuse to pay for a cold meal.",
}

Write = Callable[[str], list[str]]


def prompted(count: int = 1) -> Write:
    """For requests of `count` words, with spaces between them."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASELINE)
    model = transformers.AutoModelForCausalLM.from_pretrained(BASELINE, dtype=torch.float32)

    def ask(words: str) -> dict[str, str]:
        wanted = " and ".join(f'the word "{word}"' for word in words.split()[:count])
        return {"role": "user", "content": f"Write one sentence of about ten words that contains {wanted}."}

    def pieces(turns: list[dict[str, str]], **more: Any) -> torch.Tensor:
        return tokenizer.apply_chat_template(turns, return_tensors="pt", **more)["input_ids"]

    chat = [turn for word, text in EXAMPLES.items() for turn in (ask(word), {"role": "assistant", "content": text})]
    with torch.inference_mode():
        opening = model(pieces(chat), logits_to_keep=1).cache

    @torch.inference_mode()
    def write(word: str) -> list[str]:
        prompt, cache = pieces([*chat, ask(word)], add_generation_prompt=True), copy.deepcopy(opening)
        model(prompt[:, cache.get_seq_length() : -1], cache=cache, logits_to_keep=1)
        cache.batch_repeat_interleave(BATCH)
        options = {"do_sample": True, "temperature": 0.7, "max_new_tokens": LONGEST + 3}
        answers = model.generate(prompt.expand(BATCH, -1), cache=cache, **options)[:, prompt.shape[1] :]
        return [
            text
            for text in dict.fromkeys(tokenizer.batch_decode(answers, skip_special_tokens=True))
            if obeys(text, word)
        ]

    return write


def obeys(text: str, words: str) -> bool:
    tokens = Tokeniser()(text)
    return set(words.split()) <= set(tokens) and SHORTEST <= len(tokens) <= LONGEST and tokens[-1] in ".!?"


def ours(model: Path | str) -> Write:
    generator = Generator.load(model)
    return lambda word: [
        s.text for s in generator.generate(word, length=(SHORTEST, LONGEST), n=SENTENCES) if obeys(s.text, word)
    ]


def rate_of(name: str, write: Write) -> float:
    torch.manual_seed(0)
    write("story")
    started = time.perf_counter()
    texts = [text for word in WORDS.split() for text in write(word)]
    rate, bigrams = len(texts) / (time.perf_counter() - started), distinct_share(list(map(Tokeniser(), texts)), 2)
    print(f"{name:11}{rate:7.2f} sentences/s, {len(texts)} in all, distinct bigrams {bigrams:.2f}, such as {texts[:1]}")
    return round(rate, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a generator for the movie reviews; by default this project's")
    parser.add_argument("--word-level", metavar="MODEL", help="a second one, with the word-level writer")
    parser.add_argument("--genlm", action="store_true", help="also genlm-control, which you install yourself")
    arguments = parser.parse_args()
    rates = {"ours": rate_of("ours", ours(arguments.model or served_model("movies")))}
    if arguments.word_level:
        rates["word_level"] = rate_of("word-level", ours(arguments.word_level))
    if arguments.genlm:
        from genlm_baseline import genlm

        rates["genlm_control"] = rate_of("genlm", genlm(obeys, LONGEST))
    rates["baseline"] = rate_of("baseline", prompted())
    print(json.dumps({**rates, "ratio": round(rates["ours"] / rates["baseline"], 2), "unit": "sentences/s"}))


if __name__ == "__main__":
    main()
