"""The part that all training stages share: load the data, build a model, fit, track and save."""

import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.lineage.tracking import tracked_run
from wordpin.models.settings import ModelSettings
from wordpin.pipeline.stage import Stage
from wordpin.storage import read_json, sha256_of, write_json
from wordpin.training.devices import choose_device
from wordpin.training.loop import Check, Objective, fit
from wordpin.training.settings import TrainingSettings
from wordpin.training.setup import Model, load_vectors, new_model


class Trainer:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._device = stage, choose_device(stage.settings["device"])
        self._timings: dict[str, Any] = {}
        files = {
            "train": stage.data / "encoded/train.parquet",
            "dev": stage.data / "encoded/dev.parquet",
            "vocabulary": stage.data / "vocabulary/vocabulary.parquet",
            "vectors": stage.data / "vocabulary/vectors.safetensors",
        }
        self._files = {key: path for key, path in files.items() if path.exists()}
        self.settings = stage.read("training", TrainingSettings)
        self.vocabulary = Vocabulary.load(files["vocabulary"])
        self.attributes: dict[str, list[str]] = read_json(stage.data / "encoded/attributes.json")["attributes"]
        self.all_train, self.all_dev = Sentences.load(files["train"]), Sentences.load(files["dev"])
        self.train = self.all_train.head(self.settings.sentences)
        self.dev = self.all_dev.head(self.settings.dev_sentences)

    def new_model(self, kind: type[Model], **shape: Any) -> Model:
        settings, vectors = self._stage.read("model", ModelSettings), load_vectors(self._stage.data / "vocabulary")
        model = new_model(kind, settings, self.vocabulary, seed=self.settings.seed, vectors=vectors, **shape)
        return model.to(self._device)

    def fit(self, objective: Objective, name: str, folder: Path, finish: Callable[[], None] | None = None) -> None:
        """`finish` may change the trained model before it is saved."""
        # The model's own settings, since GloVe may have changed those of the plan.
        built = {"name": name, "model": asdict(objective.model.settings), "device": self._device.type}
        with tracked_run(self._stage.corpus, name, self._stage.settings | built, self._files) as run:

            def log_check(check: Check) -> None:
                run.log({"train_loss": check.train_loss, "dev_loss": check.dev_loss}, check.step)

            history = fit(objective, self.settings, name, log_check)
            if finish:
                finish()
            objective.model.save(folder)
            write_json(folder / "history.json", {"checks": [asdict(check) for check in history.checks]})
            best = history.best
            timings = {"seconds": history.seconds, "predictions_per_second": history.predictions / history.seconds}
            run.log({"best_dev_loss": best.dev_loss, "best_dev_ppl": math.exp(best.dev_loss), "best_epoch": best.epoch})
            run.log(timings)
            run.tag("sha256.weights", sha256_of(folder / "weights.safetensors"))
        self._timings[name] = timings
        self._stage.write_timings(self._timings)
