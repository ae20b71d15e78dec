"""The pretrained writer's logic, on a stand-in model that knows a few sentences. Nothing here is learned."""

import json
import shutil
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.helpers import NOUNS, vocabulary_of
from wordpin.corpus.label_words import SENTENCES, LabelWords
from wordpin.generation.constraints import registry
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.generation.writers.pretrained.examples import Habits, OwnPin
from wordpin.generation.writers.pretrained.prompts import STARTER_FORMAT
from wordpin.generation.writers.pretrained.settings import PretrainedWriting
from wordpin.generation.writers.pretrained.starter_text import training_sentences
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.generation.writers.pretrained.writer import PretrainedWriter, Tuned
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.inference.hub.files import find_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.base import Runtime
from wordpin.starter.text import Line


class Scripted(Runtime):
    """After a prompt it writes one of the texts, as often as its weight says."""

    device, batch_size = torch.device("cpu"), 4

    def __init__(self, subwords, weights):
        self.vocabulary_size, self.trees, self._texts = len(subwords.texts), [], subwords.texts
        self._next = defaultdict(lambda: torch.full((self.vocabulary_size,), 1e-7))
        for text, weight in weights.items():
            [tokens] = subwords.encode([f" {text}\n"])
            for at, token in enumerate(tokens):
                self._next["".join(subwords.texts[each] for each in tokens[:at])][token] += weight

    def text_at(self, tree, node):
        return "".join(self._texts[tree.tokens[each]] for each in tree.ancestor_paths[node])

    def logits(self, passes):
        for tree, nodes in passes:
            self.trees.append(tree)
            yield torch.stack([self._next[self.text_at(tree, node).partition(":")[2]].log() for node in nodes])

    def states(self, tree, depth):
        raise NotImplementedError


@pytest.fixture
def writer_of(info, base_model, monkeypatch):
    def build(weights, base=base_model, info=info, **rules):
        files = find_model(str(base))
        runtime = Scripted(Subwords(files), weights)
        monkeypatch.setattr("wordpin.generation.writers.pretrained.writer.load_runtime", lambda *_: runtime)
        tuned = Tuned(format=STARTER_FORMAT, adapters=Adapters({"some": None}))
        settings = PretrainedWriting(drafts=40, temperature=1, min_p=0.01)
        return PretrainedWriter(files, tuned, info, 5, settings, PretrainedRules(**rules), runtime.device)

    return build


def drafts_of(writer, **request):
    """Of one round, best first."""
    steps = writer.draft(registry.parse_for_writing(Request.of(request).values, writer.info), 0).round()
    try:
        query = next(steps)
        while True:
            query = steps.send(writer.runtime.run([query])[0])
    except StopIteration as stop:
        return sorted(stop.value, key=lambda draft: -draft.score)


def test_the_likelier_sentence_is_served_first(writer_of):
    for weights in ({"dull": 4, "warm": 1}, {"dull": 1, "warm": 4}):
        writer = writer_of({f"The plot was {word}.": weight for word, weight in weights.items()})
        answer = Service(writer, "digest").answer(Request.of({"words": "plot", "length": 5, "n": 2}))
        assert [sentence.tokens[3] for sentence in answer.sentences] == sorted(weights, key=weights.get, reverse=True)


def test_a_draft_into_which_a_pin_was_forced_is_given_up_and_the_others_are_copied(writer_of):
    fitting = {f"The hero was dull {joint} the {noun} too.": 1 for joint in ("and", "but") for noun in NOUNS}
    weights, request = fitting | {"The plot and cast was warm.": 180}, {"words": "dull@4", "length": (6, 9)}
    usual = [draft.text for draft in drafts_of(writer_of(weights), **request)]
    assert usual and set(usual) <= fitting.keys()
    assert len(usual) > 1.5 * len(drafts_of(writer_of(weights, resample_threshold=0), **request))
    unlimited = drafts_of(writer_of(weights, strain_limit=1000), **request)
    assert any(draft.text.startswith("The plot and dull") for draft in unlimited)


def test_a_draft_that_is_far_behind_is_not_finished(writer_of):
    leaders = {f"The plot was dull and the {noun} was warm.": 1 for noun in NOUNS}
    weights = leaders | {
        "The plot was clumsy and very clumsy but the cast was warm.": 5
    }  # a repeated word is charged for
    writers = (writer_of(weights, repeated_word=5, pruning_margin=margin) for margin in (2, 1000))
    pruned, whole = (drafts_of(writer, words="plot") for writer in writers)
    assert len(pruned) >= 5 and {draft.text for draft in pruned} <= leaders.keys()
    assert whole[-1].text not in leaders


@pytest.mark.parametrize(
    ("words", "request_", "prompt"),
    [
        ("was cheap", {"words": ["was", "cheap"], "gaps": [0, 3, 0]}, " was ... cheap"),
        ("was dull", {"words": ["was dull"]}, " was dull"),
        ("plot", {"words": ["plot"]}, " plot"),
    ],
)
def test_a_phrase_and_a_meaning_are_told_as_the_starter_learned_them(writer_of, words, request_, prompt):
    writer = writer_of({(text := "The plot was dull and cheap."): 1})
    [draft] = drafts_of(writer, **request_, meaning={request_["words"][0]: "delay"}, length=(4, 12))
    [sentence] = training_sentences([Line("a.txt", 1, (words,), "delay", text)])
    example = writer._maker.draw(sentence._replace(habits=Habits(0, 0, 1, 1)), np.random.default_rng(0))
    tree, texts = writer.runtime.trees[-2], writer.parts.masks.subwords.texts
    path = tree.ancestor_paths[-1][len(writer.parts.scorer.opened) :]
    assert draft.text == text and "".join(texts[token] for token in example.prompt) == f"{prompt} (delay):"
    assert [tree.tokens[node] for node in path] == [*example.prompt, *example.tokens[:-1]]
    pins_left = [tree.signals[node][2] for node in path[len(example.prompt) - 1 :]]
    assert pins_left == [signals[2] for signals in example.signals[:-1]]


def test_a_draft_that_the_gloss_made_likelier_comes_first(writer_of):
    def best(**rules):
        writer = writer_of({"The plot was dull.": 30, "The plot was cheap.": 1}, **rules)
        with_gloss = Scripted(writer.parts.masks.subwords, {"The plot was dull.": 2, "The plot was cheap.": 1})
        plain = writer.runtime.logits
        writer.runtime.logits = lambda passes: (
            with_gloss.logits if "(land)" in with_gloss.text_at(passes[0][0], passes[0][1][0]) else plain
        )(passes)
        return drafts_of(writer, words="plot", meaning={"plot": "land"})[0].text

    assert (best(meaning_weight=0), best()) == ("The plot was dull.", "The plot was cheap.")


def test_the_model_is_told_the_request_as_training_told_it(writer_of):
    writer = writer_of({"The plot was dull and cheap.": 1})
    [draft] = drafts_of(writer, words=["cheap", "dull@4"], length=7)
    tree, tokens = writer.runtime.trees[-1], ["The", "plot", "was", "dull", "and", "cheap", "."]
    dull, cheap = OwnPin(range(3, 4), "dull"), OwnPin(range(5, 6), "cheap")
    example = writer._maker._example(tokens, " dull, cheap:", [dull, cheap], [dull], 7)
    path = tree.ancestor_paths[-1][len(writer.parts.scorer.opened) :]
    assert [tree.tokens[node] for node in path] == [*example.prompt, *example.tokens[:-1]]
    told = [tree.signals[node] for node in path[len(example.prompt) - 1 :]]
    assert draft.text == "The plot was dull and cheap." and told == example.signals[:-1]
    assert told[0] == (4, 8, 3)  # each is one more than its count: 3 tokens before the pin, 7 left and 2 pins


def test_drafts_are_steered_to_the_words_of_their_label(writer_of, info):
    vocabulary = vocabulary_of("and", "the")
    ids = np.array([SENTENCES, vocabulary.ids["and"], SENTENCES, vocabulary.ids["the"]])
    counts = LabelWords(np.array([0, 0, 1, 1]), ids, np.array([50, 40, 50, 40]), 2)
    writer = writer_of(
        {"It was and plot.": 1, "It was the plot.": 1},
        info=replace(info, vocabulary=vocabulary, label_words={"mood": counts}),
    )
    for value, word in (("glad", "and"), ("sad", "the")):
        assert [each.text for each in drafts_of(writer, words="plot", labels={"mood": value}, length=5)] == [
            f"It was {word} plot."
        ]


def test_labels_reach_the_prompt(writer_of):
    writer = writer_of({"The plot was dull.": 1})
    drafts_of(writer, words="plot", labels={"mood": "sad"}, length=5)
    assert " plot (sad, sad, sad, sad): The plot" in writer.runtime.text_at(writer.runtime.trees[-1], -1)


def test_it_is_steered_away_from_made_up_words_and_cut_off_endings(writer_of):
    weights = {"The plot wasthe hero.": 20, "The plot was the.": 20, "The plot was dull.": 10}
    assert drafts_of(writer_of(weights), words="plot", length=5)[0].text == "The plot was dull."


def test_a_full_stop_that_is_one_token_with_its_newline_ends_a_sentence(writer_of, base_model, tmp_path):
    folder = shutil.copytree(base_model, tmp_path / "joined")
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokenizer["model"]["vocab"][".Ċ"] = len(tokenizer["model"]["vocab"])
    tokenizer["model"]["merges"].append([".", "Ċ"])
    split = {
        "type": "Split",
        "pattern": {"Regex": r" ?\p{L}+|[^\s\p{L}]+\n*|\s"},
        "behavior": "Isolated",
        "invert": False,
    }
    steps = [split, tokenizer["pre_tokenizer"] | {"use_regex": False}]
    (folder / "tokenizer.json").write_text(
        json.dumps(tokenizer | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}})
    )
    plain, joined = (writer_of({"The plot was dull.": 1}, base) for base in (base_model, folder))
    assert len(joined.parts.masks.subwords.encode([".\n"])[0]) == 1
    [ours], [usual] = (drafts_of(writer, words="plot", length=(4, 9)) for writer in (joined, plain))
    assert ours.text == usual.text and ours.score == pytest.approx(usual.score, abs=0.01)
    assert joined.bits([ours.text]) < 0.1


def test_a_numeral_keeps_its_space_where_the_tokenizer_would_join_that_to_a_line_break(base_model, tmp_path):
    folder = shutil.copytree(base_model, tmp_path / "digits")
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokenizer["model"]["vocab"]["ĊĠ"] = len(tokenizer["model"]["vocab"])
    tokenizer["model"]["merges"].append(["Ċ", "Ġ"])
    steps = [{"type": "Digits", "individual_digits": True}, tokenizer["pre_tokenizer"]]  # as SmolLM2's
    (folder / "tokenizer.json").write_text(
        json.dumps(tokenizer | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}})
    )
    subwords = Subwords(find_model(str(folder)))
    assert [subwords.texts[token] for token in subwords.of_phrase(["20"])] == [" ", "2", "0"]


def prompts_of(writer, **request):
    drafts_of(writer, **request)
    texts = (writer.runtime.text_at(tree, node) for tree in writer.runtime.trees for node in range(len(tree)))
    return {text.rpartition("\n")[2] for text in texts if text.endswith(":")}


def test_pins_are_prompted_in_every_order_after_those_with_positions(writer_of):
    prompts = prompts_of(writer_of({"The plot was dull and warm.": 1}), words=["warm", "plot@2", "dull"])
    assert prompts == {" plot, dull, warm:", " plot, warm, dull:"}


def test_the_prompt_shows_a_part_of_speech_only_where_a_word_has_several(writer_of):
    prompts = prompts_of(writer_of({"We plot it.": 1}), words="plot", pos={"plot": "verb"})
    assert prompts == {" to plot:", " will plot:", " they plot:"}
    assert prompts_of(writer_of({"The hero won.": 1}), words="hero", pos={"hero": "noun"}) == {" hero:"}
