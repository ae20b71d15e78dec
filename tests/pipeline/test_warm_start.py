import shutil
from dataclasses import asdict, replace

import numpy as np
import polars as pl
import pytest
import torch

from tests.bundles import build_data
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.examples import TrainingSentence
from wordpin.generation.writers.pretrained.prompts import TUNED
from wordpin.generation.writers.pretrained.settings import WarmStart
from wordpin.generation.writers.pretrained.warm import blended, risen_words, warm_parts
from wordpin.generation.writers.texts import Texts
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CHAMPIONS, CorpusPaths
from wordpin.pipeline.training.warm_start import ancestor_of, save_descent
from wordpin.storage import write_json, write_table

PATHS, RECIPE = CorpusPaths("tiny"), {"model": {"rank": 16}, "format": asdict(TUNED)}
NEW = [f"The zither was {'zither ' * count}{word}.,1" for count in range(8) for word in ("warm", "dull", "odd")]


def without_repeats():
    """As the stage `split` leaves them. Dev and test hold nothing else."""
    for path_of in (PATHS.split, PATHS.encoded):
        table = pl.read_parquet(path_of("train")).unique("id", keep="first", maintain_order=True)
        write_table(path_of("train"), table.to_arrow())
    for name in ("dev", "test"):
        write_table(PATHS.split(name), pl.read_parquet(PATHS.split("train")).head(0).to_arrow())
    write_json(PATHS.split_counts, {"dropped": {"beyond_sample": 0}})


@pytest.fixture
def ancestor_after(tuned_bundle, tmp_path, monkeypatch):
    """Of a champion that has learned the first hundred sentences, once the corpus's lines have been edited."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tuned_bundle.parent, PATHS.data)
    without_repeats()
    champion = shutil.copytree(tuned_bundle, CHAMPIONS / "tiny")
    monkeypatch.setattr(Manifest, "changed_files", lambda *_: [])  # its descent is added after it was packed

    def after(edit, recipe=RECIPE, has_descent=True):
        if has_descent:
            save_descent(champion / "writer", RECIPE, None, PATHS, np.arange(100))
        header, *lines = (PATHS.data / "reviews.csv").read_text().splitlines()
        (PATHS.data / "reviews.csv").write_text("\n".join([header, *edit(lines)]))
        build_data(PATHS.data)
        without_repeats()
        return ancestor_of(Manifest.load(champion).digest, recipe, PATHS)

    return after


def test_new_text_with_new_words_comes_first_and_nothing_is_learned_twice(ancestor_after):
    ancestor = ancestor_after(lambda lines: lines + NEW)
    assert len(ancestor.line) == 1 and (~ancestor.is_old).sum() == len(NEW)
    texts = Texts.load(PATHS, "train", {}, np.arange(len(ancestor.is_old)))
    risen = risen_words(ancestor.word_counts, Vocabulary.load(PATHS.vocabulary))
    parts = warm_parts(texts, ancestor, WarmStart(new_share=0.5), risen)
    (novel, from_novel), (_, from_other), (old, from_old) = parts
    assert {texts.tokens[row][1] for row in novel} == {"zither"}
    assert (from_novel, from_other, from_old) == (6, 0, 6) and not ancestor.is_taught[old].any()


def test_a_name_that_is_suddenly_common_is_not_sought_out():
    words = ["the", "zither", "zorblatt"]
    now = Vocabulary(words, [1000, 90, 90], ["the", "zither", "Zorblatt"])
    assert risen_words({"the": 1000, "dull": 5}, now) == {"zither"}


def test_a_risen_word_is_pinned_whenever_any_word_is(tuned):
    writer, tokens = tuned._service.writer, ["The", "plot", "and", "the", "zither", "were", "quite", "dreary", "."]

    def pinned(maker):
        prompts = [maker.draw(TrainingSentence(tokens, []), np.random.default_rng(seed)).prompt for seed in range(200)]
        return sum("zither" in "".join(maker.subwords.texts[token] for token in prompt) for prompt in prompts)

    assert pinned(writer._maker) < 150 < 185 < pinned(replace(writer._maker, pinned_first=frozenset({"zither"})))


@pytest.mark.parametrize(
    ("edit", "options", "reason"),
    [
        (lambda lines: lines[20:] + NEW, {}, "have left the corpus"),
        (lambda lines: [line[:-1] + str(1 - int(line[-1])) for line in lines] + NEW, {}, "have other labels"),
        (lambda lines: lines + NEW, {"recipe": {"model": {"rank": 8}}}, "the setting of model"),
        (lambda lines: lines + NEW, {"has_descent": False}, "an earlier release's"),
    ],
)
def test_it_starts_from_the_base_and_says_why(ancestor_after, edit, options, reason, capsys):
    assert ancestor_after(edit, **options) is None and reason in capsys.readouterr().err


def test_a_warm_start_keeps_part_of_its_change():
    ancestor = {"weight": torch.tensor([1.0, 2.0], dtype=torch.bfloat16)}
    found = blended({"weight": torch.tensor([2.0, 2.0])}, ancestor)
    torch.testing.assert_close(found, {"weight": torch.tensor([1.6, 2.0])})
