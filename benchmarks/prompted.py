"""The baseline for writing: SmolLM2-360M-Instruct with worked examples in its chat, keeping the answers that obey.

The examples are computed once. It samples 16 answers for each request, and can take several requests in one batch.
"""

import copy
import socket
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import openai
import torch
import transformers

from wordpin.text.tokens import Tokeniser

SHORTEST, LONGEST, ANSWERS = 8, 14, 16
SLOTS = 32  # of llama.cpp
BASELINE = "HuggingFaceTB/SmolLM2-360M-Instruct"
EXAMPLES = {
    "ladder roof uncle": "My uncle climbed the ladder to fix the roof.",
    "honest hard friend": "It is hard to be honest with a close friend.",
    "refuse meal pay": "They refuse to pay for a cold meal.",
}

Write = Callable[[list[str]], list[list[str]]]  # sentences for each request, which is its words with spaces between


def obeys(text: str, words: str) -> bool:
    tokens = Tokeniser()(text)
    return set(words.split()) <= set(tokens) and SHORTEST <= len(tokens) <= LONGEST and tokens[-1] in ".!?"


def question(words: list[str]) -> dict[str, str]:
    wanted = " and ".join(f'the word "{word}"' for word in words)
    return {"role": "user", "content": f"Write one sentence of about ten words that contains {wanted}."}


def worked_examples(count: int) -> list[dict[str, str]]:
    pairs = (
        (question(words.split()[:count]), {"role": "assistant", "content": text}) for words, text in EXAMPLES.items()
    )
    return [turn for pair in pairs for turn in pair]


@contextmanager
def llama_cpp(server: Path, model: Path) -> Iterator[Write]:
    """Runs llama.cpp's server on a GGUF file of the baseline. Each request's answers take a parallel slot each."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --offline --parallel {SLOTS} --ctx-size {256 * SLOTS} --cache-ram 0"
    client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="none", max_retries=8)

    def write(words: str) -> list[str]:
        chat: Any = [*worked_examples(len(words.split())), question(words.split())]
        reply = client.chat.completions.create(
            model="", messages=chat, n=ANSWERS, temperature=0.7, max_tokens=LONGEST + 3
        )
        texts = dict.fromkeys(choice.message.content or "" for choice in reply.choices)
        return [text for text in texts if obeys(text, words)]

    command = [str(server), "--model", str(model), *flags.split()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process, ThreadPoolExecutor(SLOTS // ANSWERS) as pool:
        try:
            yield lambda requests: list(pool.map(write, requests))
        finally:
            process.terminate()


class Prompted:
    def __init__(self, count: int = 1) -> None:
        """For requests of `count` words."""
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(BASELINE, padding_side="left")
        self._model = transformers.AutoModelForCausalLM.from_pretrained(BASELINE, dtype=torch.float32)
        self._chat = worked_examples(count)
        self._opening = self._tokens(self._chat)
        with torch.inference_mode():
            self._cache = self._model(torch.tensor([self._opening]), logits_to_keep=1).cache

    def in_batches(self, size: int) -> Write:
        return lambda asked: [own for at in range(0, len(asked), size) for own in self._write(asked[at : at + size])]

    @torch.inference_mode()
    def _write(self, requests: list[str]) -> list[list[str]]:
        chats = (self._tokens([*self._chat, question(words.split())], add_generation_prompt=True) for words in requests)
        own = self._tokenizer.pad({"input_ids": [chat[len(self._opening) :] for chat in chats]}, return_tensors="pt")
        opening, cache = torch.tensor([self._opening] * len(requests)), copy.deepcopy(self._cache)
        prompts = torch.cat([opening, own["input_ids"]], dim=1)
        mask = torch.cat([torch.ones_like(opening), own["attention_mask"]], dim=1)
        cache.batch_repeat_interleave(len(requests))
        positions = (mask.cumsum(1) - 1)[:, len(self._opening) : -1]
        self._model(own["input_ids"][:, :-1], mask[:, :-1], positions, cache=cache, logits_to_keep=1)
        cache.batch_repeat_interleave(ANSWERS)
        prompts, mask = prompts.repeat_interleave(ANSWERS, 0), mask.repeat_interleave(ANSWERS, 0)
        options = {"do_sample": True, "temperature": 0.7, "max_new_tokens": LONGEST + 3}
        answers = self._model.generate(prompts, attention_mask=mask, cache=cache, **options)[:, prompts.shape[1] :]
        texts = (self._tokenizer.batch_decode(rows, skip_special_tokens=True) for rows in answers.split(ANSWERS))
        return [
            [t for t in dict.fromkeys(each) if obeys(t, words)] for each, words in zip(texts, requests, strict=True)
        ]

    def _tokens(self, turns: list[dict[str, str]], **more: Any) -> list[int]:
        return self._tokenizer.apply_chat_template(turns, **more)["input_ids"]
