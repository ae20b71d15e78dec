"""The part that all training stages share: fit, track, save."""

import math
from dataclasses import asdict
from pathlib import Path

from wordpin.lineage.tracking import tracked_run
from wordpin.pipeline.stage import Stage
from wordpin.storage import sha256_of, write_json
from wordpin.training.devices import choose_device
from wordpin.training.loop import Check, Objective, fit
from wordpin.training.settings import TrainingSettings


def train_and_save(stage: Stage, objective: Objective, name: str, folder: Path) -> None:
    device = choose_device(stage.settings["device"])
    objective.model.to(device)
    inputs = {
        "train": stage.data / "encoded/train.parquet",
        "dev": stage.data / "encoded/dev.parquet",
        "vocabulary": stage.data / "vocabulary/vocabulary.parquet",
        "vectors": stage.data / "vocabulary/vectors.safetensors",
    }
    inputs = {key: path for key, path in inputs.items() if path.exists()}
    # The model's own settings, since GloVe may have changed those of the plan.
    built = {"name": name, "model": asdict(objective.model.settings), "device": device.type}
    with tracked_run(stage.corpus, name, stage.settings | built, inputs) as run:

        def log_check(check: Check) -> None:
            run.log({"train_loss": check.train_loss, "dev_loss": check.dev_loss}, check.step)

        history = fit(objective, stage.read("training", TrainingSettings), name, log_check)
        objective.model.save(folder)
        write_json(folder / "history.json", {"checks": [asdict(check) for check in history.checks]})
        best = history.best
        timings = {
            "seconds": history.seconds,
            "predictions_per_second": history.predictions / history.seconds,
        }
        run.log(
            {
                "best_dev_loss": best.dev_loss,
                "best_dev_ppl": math.exp(best.dev_loss),
                "best_epoch": best.epoch,
            }
        )
        run.log(timings)
        run.tag("sha256.weights", sha256_of(folder / "weights.safetensors"))
    stage.write_timings(timings)
