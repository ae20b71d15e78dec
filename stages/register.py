"""Registers the generator in MLflow, and keeps the record and the data of its version."""

import json

from wordpin.console import say
from wordpin.lineage.pointers import write_pointer
from wordpin.lineage.versions import VersionRecord
from wordpin.pipeline.experiments import is_experiment, serve_latest_build
from wordpin.pipeline.stage import Stage, run
from wordpin.pipeline.tracking.registry import Registry
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    if is_experiment():
        say("An experiment is not served. To keep it, apply it and run `dvc repro --force --single-item register`.")
        write_json(stage.paths.registered, {"digest": None})
        return
    registry = Registry(stage.corpus)
    version = registry.register(stage.paths.generator)
    record = VersionRecord(stage.corpus, str(version.version))
    if not registry.has_record(version):
        record.write()
        registry.log_metrics(version, json.loads(stage.paths.metric("summary.json").read_bytes()))
        registry.mirror(version, record)
    write_pointer(registry.record_of(version))
    serve_latest_build(stage.corpus)
    say(f"Registered as {record.uri}" + ("" if "champion" in version.tags else ", which no gate has judged"))
    # The version's number differs between equal runs, so it stays out of DVC's outputs.
    write_json(stage.paths.registered, {"digest": registry.record_of(version).manifest.digest})


if __name__ == "__main__":
    run(main)
