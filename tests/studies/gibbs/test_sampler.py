import numpy as np
import pytest

from tests.helpers import gibbs_components, random_sentences
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import RESERVED
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.studies.gibbs import sampler
from wordpin.studies.gibbs.sampler import gibbs


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("length", [1, 4, 12])
def test_sentences_have_the_length_and_pass_the_threshold(exact, length):
    components, labels = gibbs_components(), {"mood": np.arange(6) % 2}
    settings = SamplingSettings(length=length, sweeps=6, burn_in=2, threshold=0.5, guidance=8)
    outcome, again = (gibbs(components, random_sentences(20, 30), labels, 6, settings, exact=exact) for _ in range(2))
    assert outcome.sentences == again.sentences
    rows = [row for row, sentence in enumerate(outcome.sentences) if sentence]
    found = Sentences.of([outcome.sentences[row] for row in rows])
    assert set(found.lengths) == {length} and found.tokens.min() >= len(RESERVED)
    assert (components.confidence(found, {"mood": labels["mood"][rows]}) > 0.5).all()
    assert outcome.valid.shape == (6, 6 * length)


def test_no_chain_depends_on_its_chunk(monkeypatch):
    def run():
        settings = SamplingSettings(length=4, sweeps=4, burn_in=1, threshold=0.5)
        return gibbs(gibbs_components(), random_sentences(20, 30), {"mood": np.arange(7) % 2}, 7, settings, exact=True)

    whole = run()
    monkeypatch.setattr(sampler, "CHAINS_AT_ONCE", 3)
    chunked = run()
    assert any(whole.sentences) and (chunked.sentences, chunked.model_calls) == (whole.sentences, whole.model_calls)
    assert (chunked.valid == whole.valid).all()


def test_a_threshold_that_nothing_passes_ends_in_a_shortfall_after_the_restarts():
    def run(restarts):
        settings = SamplingSettings(length=3, sweeps=2, burn_in=0, threshold=0.999999, restarts=restarts)
        return gibbs(gibbs_components(), random_sentences(9, 30), {"topic": np.arange(2)}, 2, settings, exact=False)

    assert run(2).sentences == [None, None]
    assert run(2).model_calls > 2 * run(0).model_calls


def test_a_corpus_without_labels_is_sampled_from_the_language_model_alone():
    settings = SamplingSettings(length=3, sweeps=2, burn_in=0)
    outcome = gibbs(gibbs_components(attributes={}), random_sentences(9, 30), {}, 2, settings, exact=False)
    assert [len(sentence) for sentence in outcome.sentences] == [3, 3]
