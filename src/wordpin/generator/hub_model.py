"""A Hugging Face model as a generator by itself: `hf:NAME`, with no corpus, project or training."""

from dataclasses import asdict

from wordpin.constraints.base import Scope
from wordpin.hub.files import find_model
from wordpin.lineage.manifest import digest_of
from wordpin.sampling.settings import WritingSettings
from wordpin.text.tokens import Tokeniser
from wordpin.training.settings import Device
from wordpin.writers.pretrained.prompts import UNTUNED
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.writer import PretrainedWriter
from wordpin.writers.rules import PretrainedRules

LENGTH_LIMITS, USUAL_LENGTHS = (1, 100), (7, 16)
LATER_RULES = {"ranks_a_letter": 12, "longest_word": 16, "short_word": 4}


def load_hub_model(name: str, device: Device) -> tuple[PretrainedWriter, str]:
    """Its writer, and the digest of all that decides its sentences."""
    base, usual, settings, rules = find_model(name), WritingSettings(), PretrainedWriting(), PretrainedRules()
    scope = Scope(
        tokeniser=Tokeniser(),
        attributes={},
        threshold=usual.threshold,
        length_limits=LENGTH_LIMITS,
        usual_lengths=USUAL_LENGTHS,
        spare_tokens=rules.spare_tokens,
    )
    # A rule that was named after release 0.2.0 counts only once it differs, so that released digests stay.
    named = {key: value for key, value in asdict(rules).items() if LATER_RULES.get(key) != value}
    facts = [base.sha256, UNTUNED.opening, LENGTH_LIMITS, USUAL_LENGTHS, usual.kept, asdict(settings), named]
    facts.append(asdict(scope.tokeniser))
    return PretrainedWriter.load(base, None, scope, True, usual.kept, settings, rules, device), digest_of(facts)
