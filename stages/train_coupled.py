"""Trains one variant of Coupled-RNN."""

import itertools
from pathlib import Path

from wordpin.models.training.checkpoint import History
from wordpin.models.training.loop import batches
from wordpin.pipeline.training.trainer import Trainer, run_training
from wordpin.storage import write_table
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.objective import CoupledObjective


def main(trainer: Trainer) -> None:
    stage = trainer.stage
    model = trainer.new_model(CoupledRNN, variant=stage.model, max_tokens=stage.settings["max_tokens"])
    objective = CoupledObjective(model, trainer.train, trainer.dev, trainer.settings.seed)

    def write_record(history: History, folder: Path) -> None:
        steps = itertools.islice(batches(len(objective), trainer.settings), history.checks[-1].step)
        write_table(folder / "record.parquet", objective.record(steps))

    trainer.fit(objective, f"coupled/{stage.model}", stage.paths.coupled_model(stage.model), write_record)


if __name__ == "__main__":
    run_training(main)
