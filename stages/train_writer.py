"""Trains the writer that is served."""

from wordpin.pipeline.training.trainer import Trainer, run_training


def main(trainer: Trainer) -> None:
    match trainer.stage.settings["writer"]:
        case "pretrained":
            from wordpin.pipeline.training.pretrained import tune_pretrained as train
        case "gru":
            from wordpin.pipeline.training.gru import train_word_level as train
        case _:
            from wordpin.pipeline.training.endpoint import choose_examples as train
    train(trainer)


if __name__ == "__main__":
    run_training(main)
