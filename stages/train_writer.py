"""Trains the writer that is served."""

from wordpin.pipeline.train import Trainer, run_training
from wordpin.writers.registry import WRITERS


def main(trainer: Trainer) -> None:
    WRITERS[trainer.stage.settings["writer"]].function("train")(trainer)


if __name__ == "__main__":
    run_training(main)
