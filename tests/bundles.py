"""A generator for the made-up reviews, built by the library alone, in seconds."""

import shutil
from dataclasses import asdict

import numpy as np
import polars as pl
import torch

from tests.helpers import SEED, write_reviews
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.corpus.prepare.encode import attributes_of, encode
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import LabelSettings, ReadSettings, SentenceSettings
from wordpin.generation.bundle import write_bundle
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.objective import WriterObjective
from wordpin.generation.writers.pretrained.settings import AdapterTraining, PretrainedSettings, PretrainedWriting
from wordpin.inference.hub.files import find_model
from wordpin.lineage.descent import DESCENT
from wordpin.lineage.manifest import Build, Manifest, Origin, Source
from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.sampling.settings import WritingSettings
from wordpin.models.settings import ModelSettings
from wordpin.models.training.discriminator import DiscriminatorObjective, LabelledDocuments, evident_labels
from wordpin.models.training.language import LanguageObjective
from wordpin.models.training.loop import fit, rows_seen
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.setup import new_model
from wordpin.paths import CorpusPaths
from wordpin.starter.files import starter_digest
from wordpin.storage import sha256_of, write_json, write_table

SENTIMENT = {"sentiment": LabelSettings(column="label", values={"negative": [0], "positive": [1]})}
TRAINING = TrainingSettings(epochs=4, batch_size=32, learning_rate=0.02, checks_per_epoch=1, seed=SEED)


def build_base(folder):
    """An untrained Llama whose tokenizer cuts some of the reviews' words into several pieces."""
    import tokenizers
    import transformers

    folder.mkdir(parents=True)
    write_reviews(folder.with_suffix(".csv"))
    cutter = tokenizers.ByteLevelBPETokenizer()
    cutter.train([str(folder.with_suffix(".csv"))], 380, special_tokens=["<s>"], show_progress=False)
    cutter.save(str(folder / "tokenizer.json"))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), bos_token="<s>")
    tokenizer.save_pretrained(folder)
    (folder / "README.md").write_text("---\nlicense: cc0-1.0\n---\n")
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.2, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def build_embedding(folder):
    """An untrained BERT that knows the reviews' words. Its mean state still says which of them a sentence has."""
    import tokenizers
    import transformers

    folder.mkdir(parents=True)
    write_reviews(folder.with_suffix(".csv"))
    cutter = tokenizers.BertWordPieceTokenizer()
    cutter.train([str(folder.with_suffix(".csv"))], 400, show_progress=False)
    cutter.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = transformers.BertModel(transformers.BertConfig(vocab_size=400, max_position_embeddings=64, **sizes))
    model.half().float().save_pretrained(folder)  # as packing rounds the weights
    return folder


def build_pretrained_bundle(gru_bundle, base, folder, from_starter=None, **pretrained):
    """From the data beside a word-level bundle."""
    from wordpin.generation.writers.labelling import Labelling, plainest_with_labels
    from wordpin.generation.writers.pretrained.tuning import Pool, Start, prepare

    paths = CorpusPaths("tiny", folder)
    shutil.copytree(gru_bundle.parent, paths.data, ignore=shutil.ignore_patterns("writer", "generator"))
    for path_of in (paths.split, paths.encoded):
        shutil.copyfile(path_of("train"), path_of("dev"))
    manifest, train = Manifest.load(gru_bundle), Sentences.load(paths.encoded("train"))
    training = AdapterTraining(epochs=1, learning_rate=0.02, dev_sentences=12, checks_per_epoch=1, seed=SEED)
    writing = PretrainedWriting(drafts=16, temperature=1, min_p=0.01)
    settings = PretrainedSettings(training=training, writing=writing, **pretrained)
    cpu, embedding = torch.device("cpu"), find_model(str(build_embedding(folder / "embedding")))
    labelling = Labelling(manifest.attributes, embedding, 600, 0.1, None, cpu)
    pool = Pool(*plainest_with_labels(paths, train, np.arange(len(train)), labelling))
    files, start = find_model(str(base)), Start(from_starter)
    tuning = prepare(paths, files, settings.model, training, manifest.attributes, pool, train, cpu, None, start)
    seen = rows_seen(len(tuning.objective), training, fit(tuning.objective, training, "writer"))
    tuning.objective.model.save(paths.writer)
    tuning.finish(seen, paths.split("train"), len(train), paths.writer)
    if from_starter:
        write_json(paths.writer / DESCENT, {"recipe": {"starter": starter_digest()}, "ancestors": []})
    parameters = manifest.parameters | {"writer": "pretrained", "pretrained": asdict(settings)}
    origin = Origin(**{key: getattr(manifest, key) for key in Origin.model_fields} | {"parameters": parameters})
    write_bundle(paths, paths.generator, origin)
    return paths.generator


def build_data(data, labels=SENTIMENT):
    """From data/reviews.csv."""
    documents = read_documents(data / "reviews.csv", "*", ReadSettings(labels=labels))
    write_sentences(documents, list(labels), SentenceSettings(), data / "splits/train.parquet")
    table = pl.scan_parquet(data / "splits/train.parquet")
    vocabulary, attributes = build_vocabulary(table, 2), attributes_of(table)
    vocabulary.save(data / "vocabulary/vocabulary.parquet")
    write_table(data / "encoded/train.parquet", encode(table, vocabulary, attributes)[0].to_arrow())
    write_json(data / "encoded/attributes.json", {"attributes": attributes})
    return vocabulary, attributes


def build_bundle(data, labels=SENTIMENT):
    data.mkdir(parents=True)
    write_reviews(data / "reviews.csv")
    vocabulary, attributes = build_data(data, labels)
    train, models = Sentences.load(data / "encoded/train.parquet"), data / "gibbs/models"
    write_json(models / "discriminators/attributes.json", {"attributes": attributes})

    def build(kind, **shape):
        return new_model(kind, ModelSettings(hidden_size=32), vocabulary, seed=SEED, **shape)

    objectives = {
        models / name: LanguageObjective(build(kind), train.head(400), train.head(50))
        for name, kind in (("lm", LanguageModel), ("candidates", CandidateGenerator))
    }
    discriminators = {attribute: build(Discriminator, values=2) for attribute in attributes}
    for attribute, model in discriminators.items():
        objective = DiscriminatorObjective(model, *[LabelledDocuments(train, attribute)] * 2)
        fit(objective, TRAINING, attribute)
        objective.calibrate()
        model.save(models / "discriminators" / attribute)
    writer = build(WriterNetwork, attributes=dict.fromkeys(attributes, 2))
    objectives[data / "writer"] = WriterObjective(writer, evident_labels(train, discriminators), train.head(50), 0)
    for folder, objective in objectives.items():
        fit(objective, TRAINING, folder.name)
        objective.model.save(folder)
    settings = WritingSettings(drafts=32, min_p=0.002, temperature=1, longest=15)
    source = Source(sha256={}, licence=None, credit=None)
    parameters = {"sentences": asdict(SentenceSettings(min_tokens=3, max_tokens=20)), "writing": asdict(settings)}
    splits = {name: sha256_of(data / name) for name in ("splits/train.parquet", "encoded/train.parquet")}
    origin = Origin(
        sources=source,
        word_vectors=source,
        splits=splits,
        sentences={},
        checks=[],
        parameters=parameters,
        build=Build(),
    )
    write_bundle(CorpusPaths(data.name, data.parents[1]), data / "generator", origin)
    return data / "generator"
