"""Writes a data set with the generator, as `wordpin generate --total` does, and its card."""

import shutil
from contextlib import ExitStack
from pathlib import Path

import pyarrow.parquet as pq

from wordpin.data_sets.card import FIGURES, ROWS, card, summary
from wordpin.data_sets.cluster import connected
from wordpin.data_sets.jobs import GenerateJob, ListedRequest
from wordpin.data_sets.measuring import measure
from wordpin.data_sets.requests import DataSet
from wordpin.data_sets.settings import DataSetSettings
from wordpin.errors import CheckError
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import SentenceEmbedder
from wordpin.lineage.manifest import CARD, MANIFEST, Manifest, digest_of
from wordpin.paths import CHECKPOINTS
from wordpin.pipeline.stage import Stage, run
from wordpin.pipeline.tracking.runs import tracked_run
from wordpin.storage import atomically, sha256_of, write_json, write_plain_json, write_text


def main(stage: Stage) -> None:
    settings, paths = stage.read("data_set", DataSetSettings), stage.paths
    manifest, checkpoints = Manifest.load(paths.generator), CHECKPOINTS / stage.corpus / "data_set"
    # First, so that a model which cannot be had costs no rows.
    embedding = SentenceEmbedder(find_model(settings.embedding)) if settings.embedding and manifest.attributes else None
    parameters = stage.settings | {"generator": manifest.digest}
    with tracked_run(stage.corpus, "data_set", parameters, {"generator": paths.generator / MANIFEST}) as tracked:
        rows = _checkpoint(checkpoints, digest_of([stage.digest, manifest.digest])) / ROWS
        data_set = _write_rows(stage, settings, rows)
        total = data_set.quotas.total
        figures = measure(rows, paths, data_set.attribute, settings.real_sentences, embedding)
        with atomically(paths.data_set) as folder:
            write_json(folder / FIGURES, {"generator": manifest.digest, "sha256": sha256_of(rows), **figures})
            write_text(folder / CARD, card(manifest, total, figures))
            shutil.copyfile(rows, folder / ROWS)
        write_plain_json(paths.metric("data_set.json"), metrics := {"rows": total, **dict(summary(figures))})
        tracked.tags["sha256.data_set"] = sha256_of(rows)
        tracked.log(metrics)
    shutil.rmtree(checkpoints)


def _checkpoint(checkpoints: Path, key: str) -> Path:
    """Returns the folder in which an interrupted run carries on, and deletes those of other settings."""
    for other in set(checkpoints.glob("*")) - {checkpoints / key}:
        shutil.rmtree(other)
    (checkpoints / key).mkdir(parents=True, exist_ok=True)
    return checkpoints / key


def _write_rows(stage: Stage, settings: DataSetSettings, path: Path) -> DataSet:
    """Writes the rows, unless an earlier run has finished them."""
    model, device, address = str(stage.paths.generator), stage.settings["device"], stage.machine.scheduler
    with Service.opened(model, device=device) as service:
        service.require_critic()
        service.prepare()
    shared = Request.of(settings.request)
    listed = [shared.with_line({"words": word}) for word in settings.words]
    for request in listed or [shared]:
        service.check(request)
    data_set = DataSet(service, shared, listed, settings.balance, settings.size)
    if not path.exists():
        with ExitStack() as stack:
            cluster = stack.enter_context(connected(address, service, model, device)) if address else None
            requests = list(map(ListedRequest, listed or [shared]))
            GenerateJob(service, requests, data_set, cluster).run("parquet", path)
    if (count := pq.read_metadata(path).num_rows) < data_set.quotas.total:
        short = path.replace(path.with_name("short.parquet"))  # so that the next run tries again
        raise CheckError(f"There are only {count:,} rows, in {short}. Ask for fewer, or loosen data_set.request.")
    return data_set


if __name__ == "__main__":
    run(main)
