"""Loads `hf:NAME`: a Hugging Face model that writes by itself, with no corpus, project or training."""

from dataclasses import asdict
from typing import Any

from wordpin.generation.writers.model_info import info_facts, info_without_corpus
from wordpin.generation.writers.pretrained.settings import PretrainedWriting
from wordpin.generation.writers.pretrained.writer import PretrainedWriter, Tuned
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.inference.hub.files import find_model
from wordpin.models.training.devices import device_named
from wordpin.models.training.settings import Device

MAX_KEPT_PER_ROUND = 5
SETTINGS = PretrainedWriting(drafts=36, temperature=0.7, min_p=0.05)


def load_untuned(name: str, device: Device) -> tuple[PretrainedWriter, list[Any]]:
    """Returns the writer, and the values that it is built from, which its digest is computed from."""
    base, tuned, rules = find_model(name), Tuned(), PretrainedRules()
    info = info_without_corpus(rules.spare_tokens)
    writer = PretrainedWriter(base, tuned, info, MAX_KEPT_PER_ROUND, SETTINGS, rules, device_named(device))
    facts = [base.sha256, asdict(tuned.format), info_facts(info), MAX_KEPT_PER_ROUND, asdict(SETTINGS), asdict(rules)]
    return writer, facts
