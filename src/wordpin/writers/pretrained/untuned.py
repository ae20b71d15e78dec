"""A Hugging Face model as a writer by itself: `hf:NAME`, with no corpus, project or training."""

from dataclasses import asdict
from typing import Any

from wordpin.hub.files import find_model
from wordpin.training.devices import device_named
from wordpin.training.settings import Device
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.writer import PretrainedWriter, Tuned
from wordpin.writers.rules import OPENING_V2, PRETRAINED_RULES_V2, PretrainedRules
from wordpin.writers.scopes import LENGTH_LIMITS, TOKENISER, USUAL_LENGTHS, scope_without_corpus

# Such a model's digest is made of these and its files, and released receipts and unfinished runs hold it. So they
# never change. Whatever else decides its sentences goes by the version in each receipt.
MAX_KEPT_PER_ROUND = 5
SETTINGS_V2 = PretrainedWriting(drafts=24, temperature=0.7, min_p=0.05)

SETTINGS = PretrainedWriting(drafts=36, temperature=0.7, min_p=0.05)


def load_untuned(name: str, device: Device) -> tuple[PretrainedWriter, list[Any]]:
    """Its writer, and the facts that its digest is made of."""
    base, rules = find_model(name), PretrainedRules()
    scope = scope_without_corpus(rules.spare_tokens)
    writer = PretrainedWriter(base, Tuned(), scope, MAX_KEPT_PER_ROUND, SETTINGS, rules, device_named(device))
    limits = [LENGTH_LIMITS, USUAL_LENGTHS, MAX_KEPT_PER_ROUND]
    files = {name: digest for name, digest in base.sha256.items() if name != "vocab.txt"}  # as 0.2.0 listed them
    return writer, [files, OPENING_V2, *limits, asdict(SETTINGS_V2), PRETRAINED_RULES_V2, TOKENISER]
