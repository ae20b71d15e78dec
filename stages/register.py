"""Registers the generator in MLflow."""

from wordpin.console import say
from wordpin.lineage.registry import Registry
from wordpin.pipeline.stage import Stage, run
from wordpin.serving.description import digest_of
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    version = Registry(stage.corpus).register(stage.data / "generator")
    say(f"Registered as models:/{stage.corpus}/{version.version}")
    # The version's number differs between equal runs, so it stays out of DVC's outputs.
    write_json(stage.data / "registered.json", {"digest": digest_of(stage.data / "generator")})


if __name__ == "__main__":
    run(main)
