"""Packs the served model, and all else that it needs, into one folder with a manifest."""

from wordpin.generation.bundle import write_bundle
from wordpin.generation.origin import model_card, origin_of
from wordpin.lineage.manifest import CARD
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import atomically, write_text


def main(stage: Stage) -> None:
    with atomically(stage.paths.generator) as folder:
        manifest = write_bundle(stage.paths, folder, origin_of(stage.paths, stage.settings["parameters"]))
        write_text(folder / CARD, model_card(manifest))


if __name__ == "__main__":
    run(main)
