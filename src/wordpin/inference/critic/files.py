"""Names and finds the critic's files, and reads the variable that switches it off. It imports no torch."""

import os
from functools import cache
from pathlib import Path

from wordpin.inference.hub.files import ModelFiles, same_model
from wordpin.storage import sha256_of

SWITCH, OFF = "WORDPIN_CRITIC", "off"  # the variable may also name a folder with the encoder's files
ENCODER, REVISION, DOWNLOAD = "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", "500 MB"
LICENCE = "mit"  # as that revision's card states it
ENCODER_FILES = {
    "config.json": "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9",
    "model.safetensors": "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
    "tokenizer.json": "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
}
HEADS = Path(__file__).with_name("heads.safetensors")


def is_switched_off() -> bool:
    return os.environ.get(SWITCH, "").lower() == OFF


def folder_given() -> str | None:
    return os.environ.get(SWITCH) or None


def find_encoder() -> ModelFiles:
    """Returns exactly the encoder files that the heads were fitted on, and downloads them if necessary."""
    if folder := folder_given():
        return same_model(folder, None, ENCODER_FILES)
    return same_model(ENCODER, REVISION, ENCODER_FILES)


@cache
def critic_digest() -> str:
    """Returns the hash that names the critic in receipts. The heads fit only one encoder, so it covers both."""
    return sha256_of(HEADS)
