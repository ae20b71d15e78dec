"""genlm-control's sequential Monte Carlo on the pretrained writer's base model, for benchmarks/generate.py."""

import asyncio
import math
from collections.abc import Callable

import torch
from genlm.control import AWRS, Potential, PromptedLLM

from wordpin.generation.writers.pretrained.prompts import UNTUNED
from wordpin.starter.files import BASE_NAME
from wordpin.text.tokens import Tokeniser

PARTICLES = 16


def genlm(obeys: Callable[[str, str], bool], longest: int) -> Callable[[str], list[str]]:
    """It has the prompt of `--model hf:NAME`, with the examples computed once."""
    options = {"backend": "hf", "hf_opts": {"torch_dtype": torch.float32}, "batch_size": PARTICLES}
    llm = PromptedLLM.from_name(BASE_NAME, eos_byte_strings=[b"\n"], temperature=0.7, **options)
    llm.model.cache_kv(llm.model.tokenizer.encode(UNTUNED.opening)[:-1])

    class Request(Potential):  # type: ignore[misc]
        word = ""

        async def complete(self, context: bytes) -> float:
            return 0 if obeys(bytes(context).decode(errors="replace"), self.word) else -math.inf

        async def prefix(self, context: bytes) -> float:
            """Open while the word and a closing mark still fit."""
            text = bytes(context).decode(errors="replace")
            if any(mark in text for mark in ".!?\n"):
                return await self.complete(context)
            tokens = Tokeniser()(text)
            has_word = self.word in tokens or self.word.startswith(tokens[-1] if tokens else " ")
            return 0 if len(tokens) + (not has_word) < longest else -math.inf

    request = Request(list(range(256)))
    sampler = AWRS(llm, request.coerce(llm, f=b"".join), seed=0, proper_weights=False)

    def write(word: str) -> list[str]:
        request.word = word
        llm.set_prompt_from_str(UNTUNED.opening + UNTUNED.prompt([word], [], False))
        found = asyncio.run(sampler.smc(n_particles=PARTICLES, ess_threshold=0.5, max_tokens=2 * longest))
        return [text.strip() for text in found.decoded_posterior if obeys(text, word)]

    return write
