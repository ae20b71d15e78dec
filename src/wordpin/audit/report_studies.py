"""Gathers the report's part about the two papers: each study's claims, settings and tables."""

import json
from pathlib import Path
from typing import Any

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock
from wordpin.paths import PLANS, CorpusPaths
from wordpin.storage import md5_of, read_json
from wordpin.studies import claims, published
from wordpin.studies.coupled.ratings import CATEGORIES
from wordpin.studies.coupled.tables import coupled_tables
from wordpin.studies.gibbs.tables import gibbs_tables
from wordpin.studies.settings import RATED_VARIANTS
from wordpin.tables import Metrics, MetricTables

CORPUS_NAMES = {"books": "BookCorpus", "yelp": "Yelp", "sst2": "SST-2", "products": "product reviews"}
RATINGS_NOTE = (
    "People's grades of short and long sentences: C1 is grammatical and plausible, C2 only grammatical, and C3 "
    "ungrammatical."
)


def figures_in(paths: CorpusPaths, name: str) -> dict[str, Any]:
    """Returns the contents of one of a corpus's metric files, which are empty if it has none of that name."""
    return json.loads(paths.metric(name).read_bytes()) if paths.metric(name).exists() else {}


def studies_of(paths: CorpusPaths, lock: Lock) -> list[dict[str, Any]]:
    studies = {"coupled_metrics": _coupled, "gibbs_metrics": _gibbs}
    return [study(paths, lock) for name, study in studies.items() if _is_current(f"{name}@{paths.name}", lock)]


def _is_current(stage: str, lock: Lock) -> bool:
    """Whether a study ran on the current data. If not, today's vocabulary would decode its sentences wrongly."""
    is_there = stage in lock.stages and all(
        Path(e.path).exists() for e in lock.stages[stage].deps + lock.stages[stage].outs
    )
    return is_there and not DvcCache(Path()).broken_links(lock, lock.upstream([stage]))


def _settings_of(stage: str, lock: Lock) -> dict[str, Any]:
    """Returns the settings that a stage ran with. They are empty if its plan has been rewritten since."""
    for dep in lock.stages[stage].deps if stage in lock.stages else ():
        if (plan := Path(dep.path)).is_relative_to(PLANS) and plan.is_file() and md5_of(plan) == dep.md5:
            return dict(read_json(plan).get("settings", {}))
    return {}


def _coupled(paths: CorpusPaths, lock: Lock) -> dict[str, Any]:
    theirs, metrics = paths.name if paths.name in published.COUPLED else "yelp", figures_in(paths, "coupled.json")
    examples, rated = read_json(paths.coupled_examples)["examples"], figures_in(paths, "ratings.json")
    tables = coupled_tables(metrics, examples, published.COUPLED[theirs])
    ours: Metrics = {f"{v}, {length}": row for v in RATED_VARIANTS for length, row in rated.get(v, {}).items()}
    title = "Table 6: ratings by people, %" + ("" if ours else " (no filled rating sheet has been handed in)")
    ratings = MetricTables({name: ours.get(name, {}) for name in published.RATINGS}, published.RATINGS)
    tables.insert(-1, ratings(title, dict(zip(CATEGORIES, CATEGORIES, strict=True)), RATINGS_NOTE, scale=100, digits=1))
    recipe, size = (
        _settings_of(f"train_coupled@{paths.name}-pos_hidden", lock),
        figures_in(paths, "data.json")["kept"]["train"],
    )
    return {
        "title": "Coupled-RNN (Song and others)",
        "theirs": CORPUS_NAMES[theirs],
        "same_corpus": False,
        "departure": "",
        "claims": claims.coupled_claims(metrics),
        "settings": recipe and claims.coupled_settings(recipe, paths.name, size),
        "tables": tables,
    }


def _gibbs(paths: CorpusPaths, lock: Lock) -> dict[str, Any]:
    theirs, vocabulary = paths.name if paths.name in published.GIBBS else "sst2", Vocabulary.load(paths.vocabulary)
    attributes, samples = read_json(paths.attributes)["attributes"], read_json(paths.gibbs_samples)
    metrics, sampling = (
        figures_in(paths, "gibbs.json"),
        _settings_of(f"sample_gibbs@{paths.name}", lock).get("sampling"),
    )
    if sampling and not sampling.keys() >= claims.SAMPLING_NAMES.keys():  # release 0.1.0 recorded fewer
        sampling = None
    recipe, departure = _settings_of(f"train_language@{paths.name}-lm", lock), claims.departure_of(sampling)
    return {
        "title": "Gibbs sampling (Su and others)",
        "theirs": CORPUS_NAMES[theirs],
        "same_corpus": theirs == paths.name,
        "departure": departure,
        "claims": claims.gibbs_claims(metrics, sampling),
        "settings": sampling and claims.gibbs_settings(sampling, recipe, paths.name),
        "tables": gibbs_tables(metrics, samples, vocabulary, attributes, published.GIBBS[theirs], departure),
    }
