"""Embeds sentences with a sentence-transformers model, on the batch-invariant runtime."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from wordpin.errors import UserError
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.encoder import Encoder, batches_by_length
from wordpin.inference.runtime.int8 import SAMPLES


class Embedding:
    def __init__(self, files: ModelFiles, device: torch.device) -> None:
        if "tokenizer.json" not in files.sha256:
            raise UserError(f"{files.name} cannot embed sentences here, since it has no tokenizer.json.")
        self._encoder, self._tokenizer = (
            Encoder(files, device),
            Tokenizer.from_file(str(files.folder / "tokenizer.json")),
        )
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._encoder.longest_row)
        self._tokenizer.encode_special_tokens = True  # so that a pinned "[SEP]" stays text
        self.of(SAMPLES)  # layers that compute in 8 bits are fitted to their first inputs

    @torch.inference_mode()
    def of(self, texts: Sequence[str]) -> Tensor:
        """Returns the mean of each text's last hidden states, with a length of 1, as [texts, size] on the CPU."""
        rows, means = [self._tokenizer.encode(text).ids for text in texts], {}
        for batch in batches_by_length(rows):
            *_, states = self._encoder.states([rows[at] for at in batch])
            for at, own in zip(batch, states.cpu().split([len(rows[at]) for at in batch]), strict=True):
                means[at] = own.mean(0)
        return F.normalize(torch.stack([means[at] for at in range(len(rows))]))
