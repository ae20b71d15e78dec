"""Builds the report: one HTML page about the served model and the last run. It has no script, and loads nothing."""

import csv
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2

from wordpin.audit import diagram
from wordpin.audit.champion_summary import champion_summary, version_summary
from wordpin.audit.charts import Points, chart
from wordpin.audit.report_studies import figures_in, studies_of
from wordpin.audit.verify import Verifier
from wordpin.corpus.prepare.personal import SHOWN_PLACES, Findings
from wordpin.errors import UserError
from wordpin.evaluation.generator_page import YIELD_NOTE, figure_tables
from wordpin.evaluation.label_judge import value_table
from wordpin.generation.writers.registry import WRITERS
from wordpin.lineage.lock import Lock
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CorpusPaths
from wordpin.pipeline.params import load_params
from wordpin.pipeline.project.placeholders import is_placeholder
from wordpin.storage import read_json
from wordpin.tables import Metrics, Table, with_interval

FIGURE = re.compile(r"[-\d.,% ]*(?: \(.* to .*\))?")  # a cell that holds a number, and perhaps its interval
SHOWN_WORDS, SHOWN_SENTENCES = 6, 2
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
    environment.tests["figure"] = FIGURE.fullmatch
    ran = {name: stage for name, stage in lock.stages.items() if not any(is_placeholder(e.path) for e in stage.outs)}
    sections = [_section(corpus, Lock(lock.path, ran)) for corpus in corpora]
    problems = list(Verifier().workspace())
    facts = {"sections": sections, "problems": problems, "now": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
    return environment.get_template("report.html.jinja").render(**facts, geometry=diagram)


def _section(corpus: str, lock: Lock) -> dict[str, Any]:
    paths = CorpusPaths(corpus)
    if not all(path.exists() for path in (paths.generated, paths.generator, paths.metric("generator.json"))):
        raise UserError(f"{corpus} has no results yet. Run `dvc repro`.")

    funnel = figures_in(paths, "data.json")
    manifest = Manifest.load(paths.generator)
    return {
        "corpus": corpus,
        "served": champion_summary(corpus),
        "manifest": manifest,
        "serves_gibbs_models": bool(WRITERS[manifest.writer].gibbs_models),
        "version": version_summary(manifest),
        "samples": _samples(read_json(paths.generated)["sets"]),
        "quality": _quality(paths, manifest, lock),
        "brief": _brief(figures_in(paths, "generator.json")),
        "diagram": diagram.diagram(lock, corpus),
        "funnel": funnel,
        "flows": _flows(funnel, manifest),
        "personal": _personal(funnel),
        "charts": _charts(paths, lock),
        "studies": studies_of(paths, lock),
    }


def _flows(funnel: dict[str, Any], manifest: Manifest) -> dict[str, int]:
    """Accounts for every sentence once. The few without a known word are in the splits, and only not encoded."""
    dropped = {reason: count for reason, count in funnel["dropped"].items() if count and reason != "no_known_word"}
    flows = {f"kept in {name}": count for name, count in manifest.sentences.items()}
    return flows | {f"dropped: {reason.replace('_', ' ')}": count for reason, count in dropped.items()}


def _personal(funnel: dict[str, Any]) -> str:
    if "personal" not in funnel:
        return ""
    findings, dropped = Findings.of(funnel["personal"]), funnel["dropped"].get("personal", 0)
    earlier = findings.kinds.total() - dropped
    both = f" {dropped:,} were dropped for that, and {earlier:,} had already gone for another reason, such as length."
    return f"{findings.summary(SHOWN_PLACES)}." + (both if dropped and earlier else "")


def _brief(metrics: Metrics) -> Iterator[str]:
    """Yields the main figures as sentences, for a reader who reads no table."""
    plain, real = metrics["generated"], metrics["real"]
    if "constraints_met" in plain:
        yield (
            f"Of {plain['sentences']:,} sentences for random words, {plain['constraints_met']:.0%} met their request, "
            f"and {plain['copied']:.0%} were copies of training sentences."
        )
    if "sense" in plain and "sense" in real:
        yield (
            f"The critic's mean probability that one is grammatical and makes sense is {plain['sense']:.0%}, against "
            f"{real['sense']:.0%} for real ones. That flatters them, since the same critic chose them. No person has "
            "graded them."
        )
    for name, own in metrics.items():
        if "real_label_accuracy" in own:
            came = f"it wrote {own['yield']:.0%} of the sentences, and " if "yield" in own else ""
            yield (
                f"When a value of {name.removeprefix('generated_')} was asked for, {came}a simple judge saw the value "
                f"in {own['label_accuracy']:.0%}. That judge reads {own['real_label_accuracy']:.0%} of real ones "
                "rightly."
            )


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
    metrics, judged = (figures_in(paths, f"{name}.json") for name in ("generator", "judges"))
    judged = judged if f"judge@{paths.name}" in lock.stages else {}  # a stage that is no longer wanted leaves its file
    columns = {"median_ppl": "median perplexity", "classifier_agrees": "label agrees"}
    rows = [
        [name, *(with_interval(row, key) for key in columns), metrics.get(name, {}).get("sentences", "")]
        for name, row in judged.items()
    ]
    outside = Table("By outside models", ["", *columns.values(), "sample size"], rows, note=JUDGES_NOTE)
    by_value = (value_table(name, own, YIELD_NOTE) for name, own in figures_in(paths, "labels.json").items())
    tables = (*figure_tables(metrics, WRITERS[manifest.writer].reference), *by_value, outside)
    return [table for table in tables if table.rows]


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
