"""Trains one variant of Coupled-RNN."""

from wordpin.models.coupled import CoupledRNN
from wordpin.pipeline.stage import Stage, run
from wordpin.pipeline.train import Trainer
from wordpin.storage import write_table
from wordpin.training.coupled import CoupledObjective


def main(stage: Stage) -> None:
    trainer, folder = Trainer(stage), stage.data / "coupled/models" / stage.model
    model = trainer.new_model(CoupledRNN, variant=stage.model, max_tokens=stage.settings["max_tokens"])
    objective = CoupledObjective(model, trainer.train, trainer.dev, trainer.settings.seed)
    trainer.fit(objective, f"coupled/{stage.model}", folder)
    write_table(folder / "record.parquet", objective.record())


if __name__ == "__main__":
    run(main)
