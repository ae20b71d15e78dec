"""Wraps outside Hugging Face models: a causal model for fluency, a classifier for labels, and a sentence embedder."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional as F

from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.hub.loading import load_model, load_tokenizer

BATCH = 32


class CausalModel:
    def __init__(self, files: ModelFiles, dtype: Any = torch.float32) -> None:
        self.files = files
        self._model = load_model(files, dtype=dtype)
        self._tokenizer = load_tokenizer(files)

    def fluency(self, texts: list[str]) -> NDArray[np.float64]:
        """Returns each text's mean log-probability per token, which is minus the log of its perplexity."""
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
    def __init__(self, files: ModelFiles) -> None:
        self._model = load_model(files, "AutoModelForSequenceClassification")
        self._tokenizer = load_tokenizer(files)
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


class SentenceEmbedder:
    """Embeds a sentence by mean pooling and normalising, as most sentence-transformers models expect."""

    def __init__(self, files: ModelFiles) -> None:
        self.files, self._model, self._tokenizer = files, load_model(files, "AutoModel"), load_tokenizer(files)

    @torch.inference_mode()
    def of(self, texts: list[str]) -> NDArray[np.float32]:
        order, means = np.argsort(list(map(len, texts)), kind="stable"), []  # alike in length, so with little padding
        for first in range(0, len(texts), BATCH):
            own = [texts[at] for at in order[first : first + BATCH]]
            inputs = self._tokenizer(own, padding=True, truncation=True, return_tensors="pt")
            states = self._model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            means.append(F.normalize(states.sum(1)))
        return torch.cat(means).numpy()[np.argsort(order)]
