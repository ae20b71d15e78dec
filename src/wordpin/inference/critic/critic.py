"""Scores how likely a reader is to find a sentence usable (its "sense"), and tags each word's part of speech."""

import math
import threading
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch

from wordpin.console import say
from wordpin.errors import TransientError, UserError
from wordpin.inference.critic import files
from wordpin.inference.critic.heads import TAGS, Heads
from wordpin.inference.critic.masked import MaskedModel
from wordpin.inference.hub.files import is_cached

_LOADING = threading.Lock()


class Assessment(NamedTuple):
    log_odds: float  # the log odds that the sentence is usable
    tags: list[tuple[int, str]]  # for each subword token, where it ends in the text, and its part of speech
    state: torch.Tensor | None = None  # the mean of its tokens' hidden states, from which labels are read too

    @property
    def sense(self) -> float:
        return round(1 / (1 + math.exp(-self.log_odds)), 3)

    def part_of_speech(self, start: int) -> str | None:
        """Returns the tag of the word that starts at this character."""
        return next((tag for end, tag in self.tags if end > start), None)


class Critic:
    def __init__(self, masked: MaskedModel, heads: Heads, digest: str) -> None:
        self.masked, self.digest = masked, digest
        self._layers, self._heads = heads.layers.tolist(), heads.to(masked.encoder.device)

    @torch.inference_mode()
    def read(self, texts: Sequence[str]) -> list[Assessment]:
        found = {}
        for places, encodings, states in self.masked.features(texts, self._layers):
            lengths = list(map(len, encodings))
            odds = self._heads.sense(states, lengths).tolist()
            tags = iter(self._heads.tags(states).argmax(1).tolist())
            for at, encoding, own, tokens in zip(places, encodings, odds, states.split(lengths), strict=True):
                found[at] = Assessment(own, [(end, TAGS[next(tags)]) for _, end in encoding.offsets], tokens.mean(0))
        return [found[at] for at in range(len(texts))]


def load_critic(device: torch.device) -> Critic | None:
    """Returns the process's one critic, or None if it is switched off. Raises TransientError if it cannot be had."""
    with _LOADING:
        return None if files.is_switched_off() else _loaded(device)


@cache
def _loaded(device: torch.device) -> Critic:
    if not files.folder_given() and not is_cached(files.ENCODER, files.REVISION, files.ENCODER_FILES):
        say(f"The critic of sense needs {files.ENCODER}. Downloading {files.DOWNLOAD} from the Hugging Face hub.")
    try:
        encoder = files.find_encoder()
    except (TransientError, UserError) as error:
        if files.folder_given():
            raise UserError(
                f"{files.SWITCH} must be {files.OFF}, or a folder with the files of {files.ENCODER}."
            ) from error
        raise TransientError(
            f"The critic needs {files.ENCODER}, which is not on this machine and could not be downloaded. Connect to "
            f"the Hugging Face hub, or set {files.SWITCH} to a folder with its files. To go without the critic, set "
            f"{files.SWITCH}={files.OFF} or, for a pipeline, `critic: false` in params.yaml."
        ) from error
    return Critic(MaskedModel(encoder, device), Heads.load(files.HEADS), files.critic_digest())
