"""The part that all training stages share: load the data, build a model, fit, track and save."""

import math
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import distributed

from wordpin.corpus.mapped import mapped
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.lineage.manifest import digest_of
from wordpin.models.settings import ModelSettings
from wordpin.models.training import ranks
from wordpin.models.training.checkpoint import Checkpoint, DevCheck, History
from wordpin.models.training.devices import choose_device, keep_on
from wordpin.models.training.loop import fit
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.setup import Model, load_vectors, new_model
from wordpin.models.training.stepper import Objective
from wordpin.paths import CHECKPOINTS, WORKER
from wordpin.pipeline.stage import Stage, run
from wordpin.pipeline.tracking.runs import tracked_run
from wordpin.pipeline.training.shared_checkpoints import SharedCheckpoints
from wordpin.storage import atomically, read_json, sha256_of, write_json

Finish = Callable[[History, Path], None]


class Trainer:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.device = stage, choose_device(stage.settings["device"])
        if ranks.is_launched():
            self.device = ranks.join(self.device)
            stage.is_leader = ranks.leads_host()
        files = {
            "train": stage.paths.encoded("train"),
            "dev": stage.paths.encoded("dev"),
            "vocabulary": stage.paths.vocabulary,
            "vectors": stage.paths.vectors,
        }
        self.inputs = {key: path for key, path in files.items() if path.exists()}  # a stage may add to them
        self.checkpoints = CHECKPOINTS / stage.corpus / stage.name
        self.shared = SharedCheckpoints.of(self.checkpoints) if WORKER.exists() and not ranks.rank() else None
        self.settings = stage.read("training", TrainingSettings)
        self.vocabulary = Vocabulary.load(files["vocabulary"])
        self.attributes: dict[str, list[str]] = read_json(stage.paths.attributes)["attributes"]
        self.attribute_sizes = {name: len(values) for name, values in self.attributes.items()}
        splits = (mapped(files[key], len(self.vocabulary), CHECKPOINTS.parent) for key in ("train", "dev"))
        self.all_train, self.all_dev = (keep_on(self.device, split) for split in splits)
        self.train = self.all_train.head(self.settings.sentences)
        self.dev = self.all_dev.head(self.settings.dev_sentences)

    def new_model(self, kind: type[Model], **shape: Any) -> Model:
        settings, vectors = self.stage.read("model", ModelSettings), load_vectors(self.stage.paths.vectors)
        model = new_model(kind, settings, self.vocabulary, seed=self.settings.seed, vectors=vectors, **shape)
        return model.to(self.device)

    def fit(self, objective: Objective, name: str, folder: Path, finish: Finish | None = None) -> None:
        """Trains a model and saves it in `folder`.

        `finish` may change it before it is saved, or add files to that folder.
        """
        checkpoint = self._checkpoint(name)
        if ranks.rank():
            history = fit(objective, self.settings, name, checkpoint=checkpoint)
            if self.stage.is_leader:
                _save(objective, history, folder, finish)
            return
        # The model's own settings, since GloVe may have changed those of the plan.
        built = {"name": name, "model": asdict(objective.model.settings), "device": self.device.type}
        with tracked_run(self.stage.corpus, name, self.stage.settings | built, self.inputs) as tracked:

            def log_check(check: DevCheck) -> None:
                tracked.log({"train_loss": check.train_loss, "dev_loss": check.dev_loss}, check.step)

            history = fit(objective, self.settings, name, log_check, checkpoint)
            _save(objective, history, folder, finish)
            best = {"best_dev_loss": history.best.dev_loss, "best_epoch": history.best.epoch}
            timings = {"seconds": history.seconds, "predictions_per_second": history.predictions / history.seconds}
            tracked.tags["sha256.weights"] = sha256_of(folder / "weights.safetensors")
            tracked.log({**best, "best_dev_ppl": math.exp(history.best.dev_loss), **timings})
        self.stage.timings.setdefault("training", {})[name] = timings | {"check_seconds": history.check_seconds}

    def _checkpoint(self, name: str) -> Checkpoint:
        key = digest_of([name, self.device.type, self.stage.digest, *map(sha256_of, self.inputs.values())])
        path, seconds = self.checkpoints / f"{key}.safetensors", self.stage.machine.checkpoint_seconds
        if not self.shared:
            return Checkpoint(path, seconds)
        self.shared.download(path)
        return Checkpoint(path, seconds, self.shared.upload)


def _save(objective: Objective, history: History, folder: Path, finish: Finish | None) -> None:
    with atomically(folder) as partial:
        if finish:
            finish(history, partial)
        objective.model.save(partial)
        write_json(partial / "history.json", {"checks": [asdict(check) for check in history.checks]})


def run_training(main: Callable[[Trainer], None]) -> None:
    """Runs a training stage, under torchrun if its settings ask for several processes."""

    def on_each_rank(stage: Stage) -> None:
        if (processes := stage.settings["training"]["processes"]) > 1 and not ranks.is_launched():
            sys.exit(ranks.launch(ranks.per_host(processes, choose_device(stage.settings["device"])), sys.argv))
        trainer = Trainer(stage)
        main(trainer)
        if stage.is_leader:
            shutil.rmtree(trainer.checkpoints, ignore_errors=True)
        if trainer.shared:
            trainer.shared.clear()
        if distributed.is_initialized():
            distributed.destroy_process_group()

    run(on_each_rank)
