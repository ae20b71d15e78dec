import random
from dataclasses import replace

import pytest

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK, Vocabulary
from wordpin.evaluation.settings import Gate
from wordpin.generator.bundle import Bundle, label_counts
from wordpin.operations.gate import compare, data_drift, drift_objections, objections

GATE = Gate(min_sentences=10)


@pytest.fixture(scope="module")
def unseen(generator):
    return [sentence.tokens for sentence in generator.generate("music", n=20)]


def test_a_model_ties_with_itself_and_training_sentences_are_left_out(bundle, unseen):
    model = Bundle.load(bundle)
    trained_on = list(
        map(model.writer.parts.vocabulary.decode, Sentences.load(bundle.parent / "encoded/train.parquet"))
    )
    scores = compare(model, model, unseen[:12] + trained_on[:30], unseen)
    assert [(row["sentences"], row["gain"]) for row in list(scores.values())[:2]] == [(12, 0), (20, 0)]
    assert objections(model, model, scores, GATE) == []
    assert "only 12" in objections(model, model, scores, Gate())[0]
    assert "under min_gain" in objections(model, model, scores, replace(GATE, min_gain=0.01))[0]
    unlabelled = replace(model, manifest=model.manifest.model_copy(update={"attributes": {}}))
    assert "lacks the label sentiment=negative" in objections(model, unlabelled, scores, GATE)[0]


def test_new_text_without_word_order_is_refused_even_if_the_model_is_no_worse(bundle, generator, unseen):
    model, more = Bundle.load(bundle), [sentence.tokens for sentence in generator.generate("plot", n=20)]
    assert objections(model, model, compare(model, model, unseen, more), GATE) == []
    noise = [[*random.Random(row).sample(words[:-1], len(words) - 1), "."] for row, words in enumerate(more, start=1)]
    [objection] = objections(model, model, compare(model, model, unseen, noise), GATE)
    assert "looks shuffled" in objection


def test_knowing_fewer_words_is_no_way_to_win(bundle, unseen):
    champion, forgetful = Bundle.load(bundle), Bundle.load(bundle)
    parts, music = forgetful.writer.parts, champion.writer.parts.vocabulary.ids["music"]
    # It reads "music" as <unk>, and predicts that better than the champion predicts the word.
    parts.network.embedding.weight[UNK] = parts.network.embedding.weight[music]
    parts.network.output.bias[UNK] = parts.network.output.bias[music] + 0.5
    parts.network.output.bias[music] = -30
    words = [word.replace("music", "musak") for word in parts.vocabulary.words]
    forgetful = replace(
        forgetful,
        writer=replace(
            forgetful.writer, parts=replace(parts, vocabulary=Vocabulary(words, parts.vocabulary.counts, words))
        ),
    )
    assert (
        "worse on the champion's" in objections(champion, forgetful, compare(champion, forgetful, unseen, []), GATE)[0]
    )


def test_drift_is_zero_for_the_same_data_and_can_be_limited(bundle):
    champion, train = Bundle.load(bundle), Sentences.load(bundle.parent / "encoded/train.parquet")
    same = data_drift(
        champion, champion.writer.parts.vocabulary, train, label_counts(train, champion.manifest.attributes)
    )
    assert [same[f"{kind}_drift"] for kind in ("word", "length", "label")] == [0, 0, 0]
    other = Vocabulary(["zebra"], [5], ["zebra"])
    moved = data_drift(champion, other, Sentences.of([[3]]), {"sentiment": {"negative": 0, "positive": 9}})
    assert (moved["word_drift"], moved["length_drift"], round(moved["label_drift"], 1)) == (1, 1, 0.5)
    assert drift_objections(moved, Gate()) == []
    assert len(drift_objections(moved, Gate(max_word_drift=0.5, max_label_drift=0.9))) == 1
