"""Hugging Face models, for reranking and as outside judges."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional as F

from wordpin.errors import UserError
from wordpin.storage import sha256_of

BATCH = 32


def _load(name: str, kind: str) -> tuple[Any, Any]:
    import transformers  # it takes seconds

    try:
        return transformers.AutoTokenizer.from_pretrained(name), getattr(transformers, kind).from_pretrained(
            name
        ).eval()
    except (OSError, ValueError) as error:
        raise UserError(f"The model {name} cannot be loaded: {str(error).splitlines()[0]}") from error


def weights_of(name: str) -> dict[str, str]:
    """The SHA-256 of each file of weights, of a model that has been loaded."""
    from transformers.utils import cached_file

    folder = Path(cached_file(name, "config.json", local_files_only=True)).parent
    return {path.name: sha256_of(path) for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*.bin"))}


class CausalModel:
    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = _load(name, "AutoModelForCausalLM")

    def fluency(self, texts: list[str]) -> NDArray[np.float64]:
        """Each text's mean log-probability of a token, so minus the log of its perplexity."""
        tokenizer = self._tokenizer
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        rows = [torch.tensor([start, *ids]) for ids in tokenizer(texts, add_special_tokens=False)["input_ids"]]
        means = []
        with torch.inference_mode():
            for first in range(0, len(rows), BATCH):
                # Padding comes last, where a causal model's real tokens cannot see it.
                ids = torch.nn.utils.rnn.pad_sequence(rows[first : first + BATCH], batch_first=True, padding_value=-1)
                logits, targets = self._model(ids[:, :-1].clamp(min=0)).logits, ids[:, 1:]
                nll = F.cross_entropy(
                    logits.flatten(0, 1).float(), targets.flatten(), ignore_index=-1, reduction="none"
                )
                means += (-nll.view_as(targets).sum(1) / (targets >= 0).sum(1)).tolist()
        return np.array(means)


class Classifier:
    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = _load(name, "AutoModelForSequenceClassification")
        self.values = [label.casefold() for _, label in sorted(self._model.config.id2label.items())]

    def labels(self, texts: list[str]) -> list[str]:
        found = []
        with torch.inference_mode():
            for first in range(0, len(texts), BATCH):
                inputs = self._tokenizer(
                    texts[first : first + BATCH], padding=True, truncation=True, return_tensors="pt"
                )
                found += self._model(**inputs).logits.argmax(1).tolist()
        return [self.values[index] for index in found]
