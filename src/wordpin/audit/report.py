"""Builds the report: one HTML page about the served model and the last run. It has no script, and loads nothing."""

import csv
import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2

from wordpin.audit import diagram
from wordpin.audit.champion_summary import champion_summary, version_summary
from wordpin.audit.charts import Points, chart
from wordpin.audit.verify import Verifier
from wordpin.corpus.prepare.personal import SHOWN_PLACES, Findings
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.evaluation.generator_page import figure_tables
from wordpin.generation.writers.registry import WRITERS
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CorpusPaths
from wordpin.pipeline.params import load_params
from wordpin.pipeline.project.placeholders import is_placeholder
from wordpin.storage import read_json
from wordpin.studies import published
from wordpin.studies.coupled.ratings import CATEGORIES
from wordpin.studies.coupled.tables import coupled_tables
from wordpin.studies.gibbs.tables import gibbs_tables
from wordpin.studies.settings import RATED_VARIANTS
from wordpin.tables import Metrics, MetricTables, Table, with_interval

SHOWN_WORDS, SHOWN_SENTENCES = 6, 2
CORPUS_NAMES = {"books": "BookCorpus", "yelp": "Yelp", "sst2": "SST-2", "products": "product reviews"}
JUDGES_NOTE = (
    "Models that had no part in the writing. A lower perplexity is more predictable text, and the row real is the "
    "reference. The other figure is the share of sentences in which a classifier sees the label that was asked for. "
    "Chance would give one over the number of values."
)


def render_report() -> str:
    """Returns the HTML of the report for the project in the current folder."""
    lock, corpora = Lock.load(Path("dvc.lock")), load_params(Path("params.yaml")).active
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    ran = {name: stage for name, stage in lock.stages.items() if not any(is_placeholder(e.path) for e in stage.outs)}
    sections = [_section(corpus, Lock(lock.path, ran)) for corpus in corpora]
    problems = list(Verifier().workspace())
    facts = {"sections": sections, "problems": problems, "now": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
    return environment.get_template("report.html.jinja").render(**facts, geometry=diagram)


def _section(corpus: str, lock: Lock) -> dict[str, Any]:
    paths = CorpusPaths(corpus)
    if not all(path.exists() for path in (paths.generated, paths.generator, paths.metric("generator.json"))):
        raise UserError(f"{corpus} has no results yet. Run `dvc repro`.")

    def is_current(stage: str) -> bool:
        """Whether a study ran on the current data. If not, today's vocabulary would decode its sentences wrongly."""
        is_there = stage in lock.stages and all(
            Path(e.path).exists() for e in lock.stages[stage].deps + lock.stages[stage].outs
        )
        return is_there and not DvcCache(Path()).broken_links(lock, lock.upstream([stage]))

    studies = {"coupled_metrics": _coupled, "gibbs_metrics": _gibbs}
    funnel = _figures(paths.metric("data.json"))
    flows = {f"kept in {name}": count for name, count in funnel["kept"].items()}
    flows |= {f"dropped: {reason.replace('_', ' ')}": count for reason, count in funnel["dropped"].items() if count}
    manifest = Manifest.load(paths.generator)
    return {
        "corpus": corpus,
        "served": champion_summary(corpus),
        "manifest": manifest,
        "serves_gibbs_models": bool(WRITERS[manifest.writer].gibbs_models),
        "version": version_summary(manifest),
        "samples": _samples(read_json(paths.generated)["sets"]),
        "quality": _quality(paths, manifest, lock),
        "diagram": diagram.diagram(lock, corpus),
        "funnel": funnel,
        "flows": flows,
        "personal": "personal" in funnel and Findings.of(funnel["personal"]).summary(SHOWN_PLACES),
        "charts": _charts(paths, lock),
        "studies": [study(paths) for name, study in studies.items() if is_current(f"{name}@{corpus}")],
    }


def _figures(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _samples(sets: dict[str, list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """Returns the first sentences of the first words, so that the report does not show only the best."""
    shown = []
    for name, samples in sets.items():
        for word in list(dict.fromkeys(sample["word"] for sample in samples))[:SHOWN_WORDS] if name != "real" else ():
            for sample in [s for s in samples if s["word"] == word][: SHOWN_SENTENCES if name == "generated" else 1]:
                pieces = re.split(rf"(?i)(?<![\w'-])({re.escape(word)})(?![\w-])", sample["text"])
                shown.append({"pieces": pieces, "labels": sample["labels"]})
    return shown


def _quality(paths: CorpusPaths, manifest: Manifest, lock: Lock) -> list[Table]:
    metrics, judged = (_figures(paths.metric(f"{name}.json")) for name in ("generator", "judges"))
    judged = judged if f"judge@{paths.name}" in lock.stages else {}  # a stage that is no longer wanted leaves its file
    columns = {"median_ppl": "median perplexity", "classifier_agrees": "label agrees"}
    rows = [
        [name, *(with_interval(row, key) for key in columns), metrics.get(name, {}).get("sentences", "")]
        for name, row in judged.items()
    ]
    outside = Table("By outside models", ["", *columns.values(), "sample size"], rows, note=JUDGES_NOTE)
    return [table for table in (*figure_tables(metrics, WRITERS[manifest.writer].reference), outside) if table.rows]


def _charts(paths: CorpusPaths, lock: Lock) -> dict[str, str]:
    """Draws what the stages in the lock wrote. A stage that is no longer wanted may have left its files."""

    def curves(pattern: Path, loss: str = "dev_loss") -> dict[str, Points]:
        files = sorted(Path().glob(f"{pattern.as_posix()}/history.json"))
        histories = {path.parent.name: read_json(path)["checks"] for path in files if lock.makers(path.as_posix())}
        return {name: [(check["epoch"], check[loss]) for check in checks] for name, checks in histories.items()}

    def plotted(name: str) -> dict[str, Points]:
        series: dict[str, Points] = {}
        is_there = paths.metric(name).exists() and lock.makers(paths.metric(name).as_posix())
        lines = paths.metric(name).read_text("utf-8").splitlines() if is_there else []
        for label, x, y in csv.reader(lines[1:]):
            series.setdefault(label, []).append((float(x), float(y)))
        return series

    writer = {name: points for name in ("train", "dev") for points in curves(paths.writer, f"{name}_loss").values()}
    charts = [
        ("The writer: loss", "epoch", writer),
        ("Coupled-RNN: dev loss", "epoch", curves(paths.coupled_model("*"))),
        ("Gibbs language models: dev loss", "epoch", curves(paths.gibbs_model("*"))),
        ("Discriminators: dev loss", "epoch", curves(paths.gibbs_model("discriminators") / "*")),
        ("Gibbs, Figure 2: valid ratio", "sweep", plotted("gibbs_valid_ratio.csv")),
        ("Gibbs, Figures 3 and 4: share of samples", "log-likelihood a word", plotted("gibbs_log_likelihood.csv")),
    ]
    return {title: chart(x_label, series) for title, x_label, series in charts if series}


def _coupled(paths: CorpusPaths) -> dict[str, Any]:
    theirs = paths.name if paths.name in published.COUPLED else "yelp"
    examples, rated = read_json(paths.coupled_examples)["examples"], _figures(paths.metric("ratings.json"))
    tables = coupled_tables(_figures(paths.metric("coupled.json")), examples, published.COUPLED[theirs])
    ours: Metrics = {f"{v}, {length}": row for v in RATED_VARIANTS for length, row in rated.get(v, {}).items()}
    title = "Table 6: ratings by people, %" + ("" if ours else " (no filled rating sheet has been handed in)")
    ratings = MetricTables({name: ours.get(name, {}) for name in published.RATINGS}, published.RATINGS)
    tables.insert(-1, ratings(title, dict(zip(CATEGORIES, CATEGORIES, strict=True)), scale=100, digits=1))
    return {
        "title": "Coupled-RNN (Song and others)",
        "theirs": CORPUS_NAMES[theirs],
        "same_corpus": False,
        "tables": tables,
    }


def _gibbs(paths: CorpusPaths) -> dict[str, Any]:
    theirs, vocabulary = paths.name if paths.name in published.GIBBS else "sst2", Vocabulary.load(paths.vocabulary)
    attributes, samples = read_json(paths.attributes)["attributes"], read_json(paths.gibbs_samples)
    tables = gibbs_tables(
        _figures(paths.metric("gibbs.json")), samples, vocabulary, attributes, published.GIBBS[theirs]
    )
    return {
        "title": "Gibbs sampling (Su and others)",
        "theirs": CORPUS_NAMES[theirs],
        "same_corpus": theirs == paths.name,
        "tables": tables,
    }
