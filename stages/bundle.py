"""Packs the served model, and all else that it needs, into one folder."""

from wordpin.pipeline.stage import Stage, run
from wordpin.sampling.settings import WritingSettings
from wordpin.serving.bundle import write_bundle


def main(stage: Stage) -> None:
    settings, lengths = stage.read("writing", WritingSettings), stage.settings["lengths"]
    write_bundle(stage.data, stage.data / "generator", settings, *lengths)


if __name__ == "__main__":
    run(main)
