from dataclasses import replace

import pytest

from wordpin.generation.writers import model_info as scopes
from wordpin.generation.writers.pretrained import untuned
from wordpin.generation.writers.pretrained.prompts import UNTUNED
from wordpin.generation.writers.pretrained.writer import Tuned
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.lineage.manifest import digest_of

CHANGES = [
    (untuned, "SETTINGS", replace(untuned.SETTINGS, drafts=24)),
    (untuned, "MAX_KEPT_PER_ROUND", 4),
    (untuned, "Tuned", lambda: Tuned(format=replace(UNTUNED, opening="Sentences\n"))),
    (untuned, "PretrainedRules", lambda: PretrainedRules(pin_pull=2.0)),
    (scopes, "USUAL_LENGTHS", (7, 15)),
]


@pytest.mark.parametrize(("module", "name", "value"), CHANGES, ids=[name for _, name, _ in CHANGES])
def test_the_digest_follows_what_the_model_writes_with(base_model, monkeypatch, module, name, value):
    before = digest_of(untuned.load_untuned(str(base_model), "cpu")[1])
    monkeypatch.setattr(module, name, value)
    assert digest_of(untuned.load_untuned(str(base_model), "cpu")[1]) != before
