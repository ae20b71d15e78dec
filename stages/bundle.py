"""Packs the served model, and all else that it needs, into one folder with a manifest."""

from wordpin.generator.bundle import write_bundle
from wordpin.lineage.origin import CARD, model_card, origin_of
from wordpin.pipeline.stage import Stage, run
from wordpin.sampling.settings import WritingSettings
from wordpin.storage import atomically, write_text


def main(stage: Stage) -> None:
    parameters = stage.settings["parameters"]
    lengths = parameters["sentences"]["min_tokens"], parameters["sentences"]["max_tokens"]
    origin = origin_of(stage.data, parameters)
    with atomically(stage.data / "generator") as folder:
        manifest = write_bundle(stage.data, folder, WritingSettings(**parameters["writing"]), lengths, origin)
        write_text(folder / CARD, model_card(manifest))


if __name__ == "__main__":
    run(main)
