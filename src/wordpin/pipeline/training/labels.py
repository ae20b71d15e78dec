"""Loads the sentences that the pretrained and endpoint writers choose from, and trains their label classifier."""

from wordpin.corpus.encoded import Ints
from wordpin.generation.writers.labelling import Labelled, Labelling, plainest_with_labels
from wordpin.generation.writers.texts import Texts
from wordpin.inference.critic.critic import Critic
from wordpin.inference.hub.files import find_model
from wordpin.pipeline.training.trainer import Trainer
from wordpin.text.forms import is_english

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


def training_texts(trainer: Trainer, rows: Ints, critic: Critic | None) -> tuple[Texts, Labelled | None]:
    settings, labelling = trainer.stage.settings, None
    if trainer.attributes:
        files = find_model(settings["embedding"] or (ENGLISH if is_english(trainer.vocabulary.ids) else MULTILINGUAL))
        trainer.inputs |= {f"embedding_{number}": files.folder / name for number, name in enumerate(files.sha256)}
        sentences, min_gain = settings.get("label_sentences"), settings["min_label_gain"]
        labelling = Labelling(trainer.attributes, files, sentences, min_gain, critic, trainer.device)
    return plainest_with_labels(trainer.stage.paths, trainer.all_train, rows, labelling)
