"""A Hugging Face model as a writer by itself: `hf:NAME`, with no corpus, project or training."""

from dataclasses import asdict
from typing import Any

from wordpin.hub.files import find_model
from wordpin.training.devices import device_named
from wordpin.training.settings import Device
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.writer import PretrainedWriter, Tuned
from wordpin.writers.rules import PretrainedRules
from wordpin.writers.scopes import scope_facts, scope_without_corpus

MAX_KEPT_PER_ROUND = 5
SETTINGS = PretrainedWriting(drafts=36, temperature=0.7, min_p=0.05)


def load_untuned(name: str, device: Device) -> tuple[PretrainedWriter, list[Any]]:
    """Returns the writer, and the facts that its digest is made of. Those are the values that it is built from."""
    base, tuned, rules = find_model(name), Tuned(), PretrainedRules()
    scope = scope_without_corpus(rules.spare_tokens)
    writer = PretrainedWriter(base, tuned, scope, MAX_KEPT_PER_ROUND, SETTINGS, rules, device_named(device))
    facts = [base.sha256, asdict(tuned.format), scope_facts(scope), MAX_KEPT_PER_ROUND, asdict(SETTINGS), asdict(rules)]
    return writer, facts
