import random
from collections import Counter
from dataclasses import replace

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.personal import Findings
from wordpin.corpus.vocabulary import UNK
from wordpin.evaluation.gate import held_out
from wordpin.evaluation.gate.verdict import judge
from wordpin.evaluation.settings import Gate
from wordpin.generation.bundle import Bundle
from wordpin.lineage.manifest import DataCheck

GATE = Gate(min_sentences=10, requests=12)


def with_parts(model, **changes):
    return replace(model, writer=replace(model.writer, parts=replace(model.writer.parts, **changes)))


def with_settings(model, **changes):
    return with_parts(model, settings=replace(model.writer.parts.settings, **changes))


def with_manifest(model, **changes):
    return replace(model, manifest=model.manifest.model_copy(update=changes))


def blurred(bundle):
    """It predicts worse, and writes much the same."""
    model = Bundle.load(bundle)
    model.writer.parts.network.output.bias[UNK] += 14
    return model


def test_a_tie_keeps_the_champion_and_training_sentences_are_left_out(bundle, champion, unseen):
    trained_on = list(
        map(champion.writer.parts.vocabulary.decode, Sentences.load(bundle.parent / "encoded/train.parquet"))
    )
    verdict = judge(champion, champion, unseen[:12] + trained_on[:30], [], GATE)
    assert not verdict.is_promoted and "not clearly better" in verdict.reason
    assert (verdict.scores["champion_held_out"]["sentences"], verdict.scores["all_held_out"]["gain"]) == (12, 0)
    assert {score["loss"] for score in verdict.scores["writing"].values()} == {0}
    assert len(verdict.samples) == 18 and any(sample["challenger"] for sample in verdict.samples)
    assert "only 12" in judge(champion, champion, unseen[:12], [], Gate()).reason


def test_a_clear_gain_is_promoted_unless_a_label_is_lost(bundle, champion, unseen):
    worse = blurred(bundle)
    assert judge(worse, champion, unseen, [], GATE).is_promoted
    assert "above max_loss" in judge(champion, worse, unseen, [], GATE).reason
    unlabelled = with_manifest(champion, attributes={})
    assert "lacks the label sentiment=negative" in judge(worse, unlabelled, unseen, [], GATE).reason


def test_a_gain_that_another_seed_could_give_counts_only_with_new_text(champion, unseen, monkeypatch):
    def slightly_better(*arguments, compare=held_out.compare):
        return compare(*arguments) | {"all_held_out": {"gain": 0.008, "gain_low": 0.003, "gain_high": 0.013}}

    monkeypatch.setattr(held_out, "compare", slightly_better)
    assert "another seed can give" in judge(champion, champion, unseen, [], GATE).reason
    assert judge(champion, champion, unseen, [], replace(GATE, min_gain=-0.01)).is_promoted
    assert judge(champion, with_manifest(champion, splits={"train": "more"}), unseen, [], GATE).is_promoted


def test_word_salad_is_refused_and_mending_it_is_promoted(champion, unseen):
    salad = with_settings(champion, temperature=5, rare_temperature=5, min_p=0)
    assert "less fluent" in judge(champion, salad, unseen, [], GATE).reason
    assert judge(salad, champion, unseen, [], GATE).reason.startswith("it writes better from the same text: ")
    assert not judge(salad, with_manifest(champion, splits={"train": "other"}), unseen, [], GATE).is_promoted


def test_swapped_labels_are_refused(champion, unseen):
    limits = replace(champion.writer.limits, attributes={"sentiment": ["positive", "negative"]})
    verdict = judge(champion, replace(champion, writer=replace(champion.writer, limits=limits)), unseen, [], GATE)
    assert "have the label asked for" in verdict.reason and verdict.scores["writing"]["label_sentiment"]["loss"] > 0.8


def test_shortfalls_and_refusals_count_against_a_model(champion, unseen):
    stuck = with_settings(champion, drafts=1, min_p=0.99)
    assert "fewer of the sentences" in judge(champion, stuck, unseen, [], replace(GATE, requests=24)).reason
    short = replace(
        champion, writer=replace(champion.writer, limits=replace(champion.writer.limits, length_limits=(3, 5)))
    )
    assert "fewer of the sentences" in judge(champion, short, unseen, [], GATE).reason


def test_a_removal_may_cost_a_little(bundle, champion, unseen):
    def removal(model):
        return with_manifest(model, splits={"train": "less"}, parameters=model.manifest.parameters | {"exclude": ["a"]})

    worse, gate = blurred(bundle), replace(GATE, max_loss=0, max_removal_loss=1)
    assert "newly excluded" in judge(champion, removal(worse), unseen, [], gate).reason
    assert "max_removal_loss" in judge(champion, removal(worse), unseen, [], replace(gate, max_removal_loss=0)).reason
    assert "above max_loss" in judge(removal(champion), removal(worse), unseen, [], gate).reason


def test_the_two_writers_can_be_compared(champion, tuned_bundle, unseen):
    verdict = judge(champion, Bundle.load(tuned_bundle), unseen, [], replace(GATE, requests=6))
    assert "worse on the champion's" in verdict.reason  # its base is untrained
    assert verdict.scores["writing"]["fluency"]["challenger"] > 0


def test_answers_are_kept_from_an_earlier_decision_on_the_same_model_alone(champion, unseen, capsys):
    first = judge(champion, champion, unseen, [], GATE)
    samples = [sample | {"champion": [], "challenger": ["The plot was kept."]} for sample in first.samples]
    decision = {"answered_by": {"champion": "another model", "challenger": first.scores["answered_by"]["challenger"]}}
    capsys.readouterr()
    again = judge(champion, champion, unseen, [], GATE, [decision | {"samples": samples}])
    assert {tuple(sample["champion"]) for sample in again.samples} == {("The plot was kept.",)}
    assert "champion, of which 0 are still" in capsys.readouterr().err


def test_it_stops_at_the_first_look_that_settles_it(bundle, champion, unseen):
    gate = replace(GATE, requests=40)
    salad = with_settings(champion, temperature=5, rare_temperature=5, min_p=0)
    assert len(judge(champion, salad, unseen, [], gate).samples) == 20
    assert len(judge(champion, champion, unseen, [], gate).samples) == 60  # it might still write better


def test_leaving_out_personal_data_is_a_removal_if_there_was_any(champion, unseen):
    parameters = champion.manifest.parameters | {"read": {"personal": "drop"}}
    for findings in (Findings(), Findings(Counter(phone=1), ["a.txt:1 (phone)"])):
        check = DataCheck(name="personal_data", passed=True, rule="", found=f"in the source, {findings.summary()}")
        challenger = with_manifest(champion, splits={}, parameters=parameters, checks=[check])
        assert judge(champion, challenger, unseen, [], GATE).is_promoted == bool(findings.kinds)


def test_new_text_without_word_order_is_refused_even_if_the_model_is_no_worse(champion, generator, unseen):
    more = [sentence.tokens for sentence in generator.generate("plot", n=20)]
    assert "looks shuffled" not in judge(champion, champion, unseen, more, GATE).reason
    noise = [[*random.Random(row).sample(words[:-1], len(words) - 1), "."] for row, words in enumerate(more, start=1)]
    assert "looks shuffled" in judge(champion, champion, unseen, noise, GATE).reason
