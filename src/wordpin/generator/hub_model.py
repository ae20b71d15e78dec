"""A Hugging Face model as a generator by itself: `hf:NAME`, with no corpus, project or training."""

from dataclasses import asdict

from wordpin.constraints.base import Scope
from wordpin.lineage.manifest import digest_of
from wordpin.sampling.settings import WritingSettings
from wordpin.text.tokens import Tokeniser
from wordpin.writers.pretrained.base_model import BaseFiles, find_base
from wordpin.writers.pretrained.prompts import PLAIN_OPENING
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.writer import PretrainedWriter
from wordpin.writers.rules import PretrainedRules

LENGTH_LIMITS, USUAL_LENGTHS = (1, 100), (7, 16)


def load_hub_model(name: str) -> tuple[PretrainedWriter, BaseFiles, str]:
    """Its writer, its files, and the digest of all that decides its sentences."""
    base, usual, settings, rules = find_base(name), WritingSettings(), PretrainedWriting(), PretrainedRules()
    scope = Scope(
        tokeniser=Tokeniser(),
        attributes={},
        threshold=usual.threshold,
        length_limits=LENGTH_LIMITS,
        usual_lengths=USUAL_LENGTHS,
        spare_tokens=rules.spare_tokens,
    )
    facts = [base.sha256, PLAIN_OPENING, LENGTH_LIMITS, USUAL_LENGTHS, usual.kept, asdict(settings), asdict(rules)]
    facts.append(asdict(scope.tokeniser))
    return PretrainedWriter.load(base, None, scope, True, usual.kept, settings, rules), base, digest_of(facts)
