"""How each writer is trained. `writers.registry` names these functions."""

from pathlib import Path

from wordpin.critic.critic import load_critic
from wordpin.critic.files import HEADS
from wordpin.hub.files import find_model
from wordpin.models.discriminator import Discriminator
from wordpin.pipeline.train import Trainer
from wordpin.sampling.components import load_discriminators
from wordpin.storage import atomically
from wordpin.text.forms import is_english
from wordpin.training.checkpoint import History
from wordpin.training.discriminator import evident_labels
from wordpin.training.loop import rows_seen
from wordpin.writers.pretrained.settings import AdapterModel

EXAMPLES_POOL = 5  # sentences are looked at for each that is chosen


def train_word_level(trainer: Trainer) -> None:
    from wordpin.writers.gru.network import WriterNetwork
    from wordpin.writers.gru.objective import WriterObjective

    train = evident_labels(trainer.train, _discriminators(trainer))
    model = trainer.new_model(WriterNetwork, attributes=trainer.attribute_sizes)
    objective = WriterObjective(model, train, trainer.dev, trainer.settings.seed)
    trainer.fit(objective, "writer", trainer.stage.paths.writer)


def tune_pretrained(trainer: Trainer) -> None:
    from wordpin.writers.pretrained.tuning import pool_size, prepare

    stage, settings = trainer.stage, trainer.settings
    labelled = stage.settings["label_sentences"]
    base = find_model(stage.settings["base"], stage.settings["revision"])
    trainer.inputs |= {f"base_{number}": base.folder / name for number, name in enumerate(base.sha256)}
    train = trainer.all_train.head(pool_size(settings.sentences, labelled))
    dev = trainer.all_dev.head(pool_size(settings.dev_sentences, labelled // 3))
    evident = evident_labels(train, _discriminators(trainer)).labels
    model = stage.read("model", AdapterModel)
    critic = load_critic(trainer.device) if is_english(trainer.vocabulary.ids) else None
    pools = train, dev
    tuning = prepare(stage.paths, base, model, settings, trainer.attributes, pools, evident, trainer.device, critic)
    if critic:
        trainer.inputs["critic"] = HEADS

    def finish(history: History, folder: Path) -> None:
        tuning.finish(rows_seen(len(tuning.objective), settings, history), labelled, len(trainer.all_train), folder)

    trainer.fit(tuning.objective, "writer", stage.paths.writer, finish)


def choose_examples(trainer: Trainer) -> None:
    """For an endpoint: the plainest sentences, with the labels that they show."""
    from wordpin.writers.endpoint.examples import Examples
    from wordpin.writers.pretrained.examples import first_rows
    from wordpin.writers.texts import Texts, shown_labels, split_rows

    paths, vocabulary, wanted = trainer.stage.paths, trainer.vocabulary, trainer.settings.sentences
    pool = trainer.all_train.head(wanted and wanted * EXAMPLES_POOL)
    labels = shown_labels(pool, evident_labels(pool, _discriminators(trainer)).labels, trainer.attributes)
    texts = Texts.load(paths, "train", labels, len(pool)).plainest_first(vocabulary, bool(pool.end_marks(vocabulary)))
    texts = texts.take(first_rows(texts.labels, len(texts.tokens), wanted))
    with atomically(paths.writer) as folder:
        Examples.save(folder, texts, split_rows(paths, "train", "document", len(pool)).take(texts.rows))


def _discriminators(trainer: Trainer) -> dict[str, Discriminator]:
    """The word-level ones, which say whether a sentence shows its document's label."""
    folder = trainer.stage.paths.gibbs_model("discriminators")
    trainer.inputs |= {f"discriminator_{name}": folder / name / "weights.safetensors" for name in trainer.attributes}
    return {name: model.to(trainer.device) for name, model in load_discriminators(folder).items()}
