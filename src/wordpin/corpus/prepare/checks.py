"""Runs the Great Expectations suite that the splits must pass before training.

Great Expectations takes pandas only, so polars first reduces the splits to a few narrow columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import great_expectations as gx
import great_expectations.expectations as gxe
import polars as pl
from great_expectations.data_context.types.base import ProgressBarsConfig

from wordpin.corpus.encoded import LABEL_PREFIX
from wordpin.corpus.prepare.cleaning import lower_tokens
from wordpin.corpus.prepare.personal import Findings
from wordpin.corpus.prepare.prose_check import REMEDY, examples_in, is_not_prose
from wordpin.corpus.readers.labels import as_written, spelling
from wordpin.corpus.settings import SPLITS, CheckSettings, Personal, SentenceSettings, SplitSettings
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import CheckError


@dataclass(frozen=True, kw_only=True)
class Expected:
    checks: CheckSettings
    sentences: SentenceSettings
    split: SplitSettings | None  # This is None if the corpus brings its own splits.
    label_values: dict[str, list[str]]  # The list is empty for an attribute whose values are not declared.
    personal: Personal = "drop"
    findings: Findings = field(default_factory=Findings)  # These were counted in the source, before any was dropped.


@dataclass(frozen=True)
class Expectation:
    name: str
    rule: str
    remedy: str
    expectation: Any
    note: str = ""  # The note is appended to the text that says what was found.


def run_checks(splits: dict[str, pl.LazyFrame], vocabulary: Vocabulary, expected: Expected) -> list[dict[str, Any]]:
    """Runs the suite, and returns one result for each check.

    Ids and times are left out, so that equal runs give equal results.
    """
    table = _summary(splits, vocabulary, list(expected.label_values))
    checks = [*_text_checks(expected), *_split_checks(expected), *_label_checks(table, expected), _personal(expected)]
    checks.append(_prose(splits["train"], expected))
    for check in checks:
        check.expectation.meta = {"name": check.name}

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("corpus").add_dataframe_asset("sentences")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": table.to_pandas()})
    suite = gx.ExpectationSuite(name="corpus", expectations=[check.expectation for check in checks])
    results = {result.expectation_config.meta["name"]: result for result in batch.validate(suite).results}
    return [
        {
            "name": check.name,
            "passed": bool(results[check.name].success),
            "rule": check.rule,
            "found": _found(results[check.name].result) + check.note,
            "remedy": check.remedy,
        }
        for check in checks
    ]


def require_passed(results: list[dict[str, Any]]) -> None:
    failures = [
        f"- {result['name']}: expected {result['rule']}; found {result['found']}. {result['remedy']}"
        for result in results
        if not result["passed"]
    ]
    if failures:
        raise CheckError("\n".join([f"{len(failures)} of {len(results)} data checks failed:", *failures]))


def _summary(splits: dict[str, pl.LazyFrame], vocabulary: Vocabulary, attributes: list[str]) -> pl.DataFrame:
    """Reduces the splits to one table, with a row for each sentence and only the columns that the checks read."""
    known = pl.element().is_in(pl.Series(vocabulary.words).implode())
    parts = [
        split.select(
            "id",
            *(LABEL_PREFIX + attribute for attribute in attributes),
            complete=pl.all_horizontal(pl.col("id", "document", "file", "line", "text", "cased").is_not_null()),
            personal=pl.col("personal").is_not_null(),
            length=lower_tokens().list.len(),
            unknown=lower_tokens().list.eval(~known).list.sum(),
            not_prose=is_not_prose().cast(pl.Float64),
            control_characters=pl.col("text").str.count_matches(r"\p{Cc}"),
        )
        .collect()
        .with_columns(pl.lit(float(name == other)).alias(f"in_{other}") for other in SPLITS)
        for name, split in splits.items()
    ]
    # The counts are scaled so that the column's mean is the share of held-out tokens that are unknown.
    held_out = pl.col("in_train") == 0
    unk_rate = pl.when(held_out).then(pl.col("unknown") / pl.col("length").filter(held_out).mean())
    return pl.concat(parts).with_columns(*map(_share_of_value, attributes), unk_rate=unk_rate)


def _share_of_value(attribute: str) -> pl.Expr:
    """Gives each labelled sentence the share that its value has among the labelled training sentences."""
    label = pl.col(LABEL_PREFIX + attribute)
    share = pl.col("in_train").sum().over(label) / pl.col("in_train").filter(label.is_not_null()).sum()
    return pl.when(label.is_not_null()).then(share).alias(f"share:{attribute}")


def _text_checks(expected: Expected) -> Iterator[Expectation]:
    limits, lengths = expected.checks, expected.sentences
    rebuild = "The splits were changed after they were written: run `dvc repro --force`."
    yield Expectation(
        "size",
        f"at least {limits.min_sentences} sentences",
        "Add text, or lower checks.min_sentences.",
        gxe.ExpectTableRowCountToBeBetween(min_value=limits.min_sentences),
    )
    yield Expectation(
        "nulls",
        "text, tokens, a file and a document for every sentence",
        rebuild,
        gxe.ExpectColumnValuesToBeInSet(column="complete", value_set=[True]),
    )
    yield Expectation(
        "lengths",
        f"{lengths.min_tokens} to {lengths.max_tokens} tokens in every sentence",
        rebuild,
        gxe.ExpectColumnValuesToBeBetween(column="length", min_value=lengths.min_tokens, max_value=lengths.max_tokens),
    )
    yield Expectation(
        "control_characters",
        "no control character",
        rebuild,
        gxe.ExpectColumnValuesToBeBetween(column="control_characters", max_value=0),
    )
    yield Expectation(
        "leakage",
        "no sentence twice, in one split or two",
        rebuild,
        gxe.ExpectColumnValuesToBeUnique(column="id"),
    )
    yield Expectation(
        "unk_rate",
        f"at most {limits.max_unk_rate} of dev and test tokens to be <unk>",
        "Add text, lower vocabulary.min_count, or raise checks.max_unk_rate.",
        gxe.ExpectColumnMeanToBeBetween(column="unk_rate", max_value=limits.max_unk_rate),
    )


def _personal(expected: Expected) -> Expectation:
    rule = "no personal data" if expected.personal != "keep" else "any amount of personal data"
    return Expectation(
        "personal_data",
        f"{rule} in the splits (read.personal is {expected.personal})",
        "Remove that text, or set read.personal to drop. `wordpin preview -n 0 --personal-data` lists every place.",
        gxe.ExpectColumnValuesToBeInSet(
            column="personal", value_set=[False], mostly=float(expected.personal != "keep")
        ),
        f"; in the source, {expected.findings.summary()}",
    )


def _prose(train: pl.LazyFrame, expected: Expected) -> Expectation:
    """The results go into the bundle and its card, so they give the examples' places, and not their text."""
    limit, places = expected.checks.max_not_prose, ", ".join(examples_in(train, quoted=False))
    return Expectation(
        "prose",
        f"at most {limit} of the sentences to look like time stamps, settings or markup",
        f"`wordpin preview` shows them. {REMEDY}",
        gxe.ExpectColumnMeanToBeBetween(column="not_prose", max_value=limit),
        f", as at {places}" if places else "",
    )


def _split_checks(expected: Expected) -> Iterator[Expectation]:
    for name in SPLITS:
        low, high, rule = 0.0, 1.0, f"some sentences in {name}"
        remedy = "Check read.split_files or read.split_column."
        if split := expected.split:
            share = {"train": 1 - split.dev - split.test, "dev": split.dev, "test": split.test}[name]
            tolerance = expected.checks.split_tolerance
            low, high = max(share - tolerance, 0.0), share + tolerance
            rule = f"a share of {low:.3g} to {high:.3g} of the sentences in {name}"
            remedy = (
                "Splits take whole documents: add documents, make them smaller with read.document, "
                "or raise checks.split_tolerance."
            )
        mean = gxe.ExpectColumnMeanToBeBetween(column=f"in_{name}", min_value=low, max_value=high, strict_min=True)
        yield Expectation(f"{name}_share", rule, remedy, mean)


def _label_checks(table: pl.DataFrame, expected: Expected) -> Iterator[Expectation]:
    for attribute, declared in expected.label_values.items():
        column = LABEL_PREFIX + attribute
        in_train = sorted(table.filter(pl.col("in_train") == 1)[column].drop_nulls().unique())
        values = sorted({spelling(value): as_written(value) for value in reversed(declared)}.values()) or in_train
        remedy = f"Check read.labels.{attribute}, or add text with the missing values."
        yield Expectation(
            f"{attribute}_varies",
            f"two or more values of {attribute}",
            remedy,
            gxe.ExpectColumnUniqueValueCountToBeBetween(column=column, min_value=2),
        )
        if values:
            yield Expectation(
                f"{attribute}_values",
                f"exactly the values {_shortened(values)}",
                remedy,
                gxe.ExpectColumnDistinctValuesToEqualSet(column=column, value_set=values),
            )
        yield Expectation(
            f"{attribute}_balance",
            f"the rarest value of {attribute} to have a share of at least {expected.checks.min_label_share} in train",
            f"Add text, merge rare values in read.labels.{attribute}.values, or lower checks.min_label_share.",
            gxe.ExpectColumnMinToBeBetween(column=f"share:{attribute}", min_value=expected.checks.min_label_share),
        )


def _found(result: dict[str, Any]) -> str:
    if "partial_missing_list" in result:
        missing, others = (_shortened(result[f"partial_{kind}_list"]) for kind in ("missing", "unexpected"))
        return f"missing: {missing or 'none'}, others: {others or 'none'}"
    if "unexpected_count" in result:
        return f"{result['unexpected_count']} exceptions"
    observed = result.get("observed_value")
    if observed is None or observed != observed:
        return "nothing to measure"
    return f"{observed:.4g}" if isinstance(observed, float) else str(observed)


def _shortened(values: list[str]) -> str:
    return ", ".join(values[:10]) + (f" and {len(values) - 10} more" if len(values) > 10 else "")
