"""Gathers the top of the report: which version is served, since when, why, and how it differs from the last one."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from wordpin.audit.archive import bundle_of
from wordpin.errors import WordpinError
from wordpin.evaluation.summary import generator_summary
from wordpin.generation.origin import writer_facts
from wordpin.generation.writers.registry import WRITERS
from wordpin.lineage.manifest import SIGNATURE, Manifest
from wordpin.lineage.models import Model, known_models
from wordpin.lineage.versions import DECISION, OVERRULED
from wordpin.paths import CorpusPaths, champions, served_model
from wordpin.pipeline.tracking.registry import BEFORE_TAG, DECISION_TAG, SINCE_TAG, Registry
from wordpin.pipeline.tracking.store import has_store
from wordpin.storage import flattened, read_json
from wordpin.tables import Table

SHOWN_REQUESTS, SHOWN_FILES = 6, 20
Facts = dict[str, Any]
FIGURES_NOTE = (
    "Quality is the characters of held-out text that the model encodes in one byte, and higher is better. The others "
    "are shares of written sentences, or of their word pairs. Where the held-out text differs, they cannot be compared."
)
DATA_NOTE = "The sizes of the splits, and the start of the hash of each source file that has changed."
PHRASES_NOTE = "Phrases that many new documents have and few old ones had, as spam or a planted claim would be."
GATE_NOTE = "Higher is better for each, and the earlier model is the reference. The retraining guide defines them."


def champion_summary(corpus: str) -> Facts:
    """Describes the served version. If the registry cannot be reached, it uses the versions' records alone."""
    manifest, models = Manifest.load(folder := served_model(corpus)), known_models(Path())
    model = _model_of(manifest)
    decision, tags = _stored(model, DECISION), _tags(manifest)
    is_champion = corpus in champions(Path()) or SINCE_TAG in tags
    number = tags.get(BEFORE_TAG) or tags.get("previous_champion") or decision.get("champion")
    before = next((each for each in models if each.name == f"models:/{corpus}/{number}"), None)
    reason = tags.get("reason") or decision.get("reason") or "not recorded"
    unjudged = "" if "champion" in tags | decision else "; no gate has judged it"
    return {
        "name": model.name,
        "digest": manifest.digest,
        "facts": writer_facts(manifest),
        "since": tags.get(SINCE_TAG),
        "reason": reason + unjudged if is_champion else "it is the latest build, and no gate has judged it",
        "gate": decision and decision["reason"] != reason and f"{decision['decision']}: {decision['reason']}",
        "overruled": _stored(model, OVERRULED).get("entries", []),
        "is_signed": (folder / SIGNATURE).exists(),
        "before": before and before.name,
        "tables": [table for table in _compared(before, model) if table.rows] if before else [],
    }


def version_summary(manifest: Manifest) -> Facts:
    """Describes a build, which need not be the one that is served."""
    model = _model_of(manifest)
    tags, stored = _tags(manifest), _stored(model, DECISION)
    decision = tags.get(DECISION_TAG) or stored.get(DECISION_TAG)
    standing = [f"It was {decision}"] if decision else []
    standing += [] if "champion" in tags | stored else ["No gate has judged it"]
    return {
        "name": model.name if model.record else f"the unregistered build {manifest.digest:.16}",
        "standing": ". ".join(standing),
        "facts": writer_facts(manifest),
    }


def _model_of(manifest: Manifest) -> Model:
    known = (model for model in known_models(Path()) if model.manifest.digest == manifest.digest)
    return next(known, Model(Path(), manifest, None))


def _stored(model: Model, name: str) -> Facts:
    return read_json(model.record.folder / name) if model.record and (model.record.folder / name).exists() else {}


def _tags(manifest: Manifest) -> dict[str, str]:
    with suppress(WordpinError):
        if has_store() and (version := Registry(manifest.corpus).with_digest(manifest.digest)):
            return version.tags
    return {}


def _compared(before: Model, now: Model) -> Iterator[Table]:
    def rows(old: Facts, new: Facts) -> list[list[Any]]:
        return [[key, old.get(key, ""), new.get(key, "")] for key in old | new]

    def changed(old: Facts, new: Facts) -> list[list[Any]]:
        return [row for row in rows(old, new) if row[1] != row[2]]

    header, manifests = ["", before.name, now.name], (before.manifest, now.manifest)
    sizes = (
        {f"sentences in the split {name}": f"{count:,}" for name, count in each.sentences.items()} for each in manifests
    )
    files = changed(*({name: digest[:12] for name, digest in each.sources.sha256.items()} for each in manifests))
    more = [[f"and {len(files) - SHOWN_FILES:,} more files", "", ""]] if len(files) > SHOWN_FILES else []
    yield Table(
        "Data, and the source files that differ", header, [*rows(*sizes), *files[:SHOWN_FILES], *more], note=DATA_NOTE
    )
    settings = changed(
        *({key: json.dumps(value)[:200] for key, value in flattened(each.parameters)} for each in manifests)
    )
    yield Table(
        "Settings that differ",
        header,
        settings or [["none", "", ""]],
        note="The keys of params.yaml that shaped the two models differently.",
    )
    figures = rows(_figures(before), _figures(now))
    yield Table("Figures, each on its own held-out text", header, figures, note=FIGURES_NOTE)
    scores, samples = _judged(before, now) or ({}, _written(before, now))
    judged = [[name, *pair] for name, pair in scores.items()]
    yield Table("The gate's figures, for the same requests", [*header, "real text"], judged, note=GATE_NOTE)
    columns = ["phrase", "new_documents", "old_documents", "first_at"]
    phrases = [[own[key] for key in columns] for own in _stored(now, DECISION).get("new_phrases", [])]
    yield Table("Newly frequent phrases", [key.replace("_", " ") for key in columns], phrases, note=PHRASES_NOTE)
    shown = [[_asked(request), *(next(iter(own), "") for own in pair)] for request, *pair in samples]
    yield Table(
        "First sentences for the same requests",
        ["request", "sentence before", "sentence now"],
        shown,
        note="What each model wrote first, with nothing picked by hand.",
    )


def _figures(model: Model) -> Facts:
    path = CorpusPaths(model.manifest.corpus, model.record.folder if model.record else Path()).metric("generator.json")
    if not path.exists():
        return {}
    metrics = json.loads(path.read_bytes())
    references = {
        f"quality of {WRITERS[model.manifest.writer].reference}": metrics.get("writer", {}).get("reference_quality"),
        "distinct_2 of real text": metrics["real"].get("distinct_2"),
        "sample size of quality": metrics.get("writer", {}).get("sentences"),
        "sample size of the others": metrics["generated"]["sentences"],
    }
    return dict(flattened(generator_summary(metrics))) | {
        name: value for name, value in references.items() if value is not None
    }


def _judged(before: Model, now: Model) -> tuple[Facts, list[Any]] | None:
    """Returns the gate's comparison of two versions, if it made one. After a rollback their roles are reversed."""
    for challenger, champion, sides in (
        (now, before, ("champion", "challenger")),
        (before, now, ("challenger", "champion")),
    ):
        decision = _stored(challenger, DECISION)
        if champion.record and str(decision.get("champion")) == champion.record.name and decision.get("samples"):
            scores = {
                name: [*(score[side] for side in sides), score.get("real", "")]
                for name, score in decision["writing"].items()
            }
            scores["sample size, in requests"] = [len(decision["samples"]), len(decision["samples"]), ""]
            step = max(len(decision["samples"]) // SHOWN_REQUESTS, 1) | 1  # odd, to show each kind of request
            return scores, [[each["request"], *(each[side] for side in sides)] for each in decision["samples"][::step]]
    return None


def _written(before: Model, now: Model) -> list[Any]:
    from wordpin.evaluation.gate.requests import requests_for  # it needs torch
    from wordpin.generation.bundle import Bundle
    from wordpin.generation.request import Request
    from wordpin.generation.service import Service

    def texts(bundle: Bundle, request: Facts) -> list[str]:
        try:
            answer = Service.of(bundle, root=now.root).answer(Request.of(request | {"n": 1}))
            return [sentence.text for sentence in answer.sentences]
        except WordpinError:
            return ["(refused)"]

    try:
        with bundle_of(before) as old, bundle_of(now) as new:
            bundles = Bundle.load(old), Bundle.load(new)
        held_out = before.held_out()
    except WordpinError:
        return []
    if not all(bundle.writer.is_local for bundle in bundles):  # a report sends nothing anywhere
        return []
    requests = requests_for(bundles[0], held_out, SHOWN_REQUESTS)[:SHOWN_REQUESTS]
    return [[request, *(texts(bundle, request) for bundle in bundles)] for request in requests]


def _asked(request: Facts) -> str:
    words = request["words"]
    pins = [f"{word}@{place}" for word, place in words.items()] if isinstance(words, dict) else words
    return ", ".join([*pins, *(f"{name}={value}" for name, value in request.get("labels", {}).items())])
