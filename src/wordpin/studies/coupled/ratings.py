"""Runs the paper's human evaluation (Table 6): writes a blind rating sheet, and summarises the filled sheets."""

import csv
import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wordpin.corpus.hashing import hash_texts
from wordpin.corpus.readers.archives import open_files
from wordpin.corpus.readers.records import BadRecords
from wordpin.corpus.readers.tables import csv_rows
from wordpin.errors import UserError
from wordpin.studies.settings import RATED_VARIANTS
from wordpin.tables import Table

CATEGORIES = ("C1", "C2", "C3")
LONGEST_SHORT = 12

Item = dict[str, str]  # id, variant, length, sentence
Sheet = dict[str, str]  # a category for each rated id


def choose_items(sentences: Mapping[str, Sequence[Sequence[str]]], count: int) -> list[Item]:
    """Picks up to `count` short and `count` long sentences of each variant. Sorting them by id hides the variant.

    An id is a hash of the sentence, so a rating can never be credited to another sentence after retraining.
    """
    items = []
    for variant, generated in sentences.items():
        for length, is_long in (("short", False), ("long", True)):
            texts = [" ".join(tokens) for tokens in generated if (len(tokens) > LONGEST_SHORT) == is_long][:count]
            for text, number in zip(texts, hash_texts(texts), strict=True):
                # The letter keeps a spreadsheet from reading an id as a number.
                items.append({"id": f"s{number:016x}", "variant": variant, "length": length, "sentence": text})
    return sorted(items, key=lambda item: item["id"])


def write_sheet(items: Sequence[Item], path: Path) -> None:
    """Writes the CSV file that raters fill in. It has each sentence once, and does not name the variants."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs a byte order mark to detect UTF-8
        writer = csv.writer(file)
        writer.writerow(["id", "sentence", "rating"])
        for identifier, sentence in {item["id"]: item["sentence"] for item in items}.items():
            is_formula = sentence.startswith(("=", "+", "-", "@"))
            writer.writerow([identifier, "'" + sentence if is_formula else sentence, ""])


def read_sheets(folder: Path) -> list[Sheet]:
    """Reads one sheet for each rater. It reads only ids and ratings, so a spreadsheet may have changed the text."""
    sheets = []
    for member in open_files(folder, "*"):
        if member.suffix not in (".csv", ".tsv"):
            raise UserError(f"{folder / member.name} is not a CSV file. Save it as one, or move it away.")
        sheet: Sheet = {}
        # Ids and ratings are ASCII, so Latin-1 reads them from UTF-8 and from any Windows code page.
        lines = (line.removeprefix("ï»¿") for line in member.lines("latin-1"))
        rows = csv_rows(member.name, lines, ["id", "rating"], BadRecords(advice="Mend it."))
        for line, (identifier, rating), _ in rows:
            category = "C" + rating.strip().upper().removeprefix("C").removesuffix(".0")
            if not rating.strip():
                continue
            if category not in CATEGORIES:
                raise UserError(f"{folder / member.name}, line {line}: {rating!r} is not C1, C2 or C3.")
            if sheet.setdefault(identifier.strip().lower(), category) != category:
                raise UserError(f"{folder / member.name}, line {line}: {identifier} is rated twice, differently.")
        sheets.append(sheet)
    return sheets


def cohens_kappa(first: Sheet, second: Sheet) -> float | None:
    """Returns two raters' Cohen's kappa, or None if they share no sentence or both only ever used one category."""
    shared = first.keys() & second.keys()
    counts = [Counter(sheet[key] for key in shared) for sheet in (first, second)]
    by_chance = sum(counts[0][category] * counts[1][category] for category in CATEGORIES)
    if by_chance == len(shared) ** 2:
        return None
    agreed = sum(first[key] == second[key] for key in shared)
    return (agreed * len(shared) - by_chance) / (len(shared) ** 2 - by_chance)


def rating_metrics(items: Sequence[Item], sheets: Sequence[Sheet]) -> dict[str, Any]:
    """Returns each category's share, pooled over the raters, and the mean kappa over all pairs of raters."""
    ids = {item["id"] for item in items}
    matched = [{key: category for key, category in sheet.items() if key in ids} for sheet in sheets]
    result: dict[str, Any] = {
        "raters": len(sheets),
        "unmatched_ratings": sum(map(len, sheets)) - sum(map(len, matched)),
    }
    kappas = [k for pair in itertools.combinations(matched, 2) if (k := cohens_kappa(*pair)) is not None]
    if kappas:
        result["kappa"] = round(sum(kappas) / len(kappas), 4)
    for variant, length in itertools.product(RATED_VARIANTS, ("short", "long")):
        group = [item["id"] for item in items if (item["variant"], item["length"]) == (variant, length)]
        if counts := Counter(sheet[key] for sheet in matched for key in group if key in sheet):
            shares = {category: round(counts[category] / counts.total(), 4) for category in CATEGORIES}
            result.setdefault(variant, {})[length] = {**shares, "ratings": counts.total()}
    return result


def rating_table(metrics: dict[str, Any]) -> str:
    rows = [
        [variant, length, *(f"{100 * group[category]:.1f}" for category in CATEGORIES), group["ratings"]]
        for variant in RATED_VARIANTS
        for length, group in metrics.get(variant, {}).items()
    ]
    summary = f"Raters: {metrics['raters']}. Cohen's kappa: {metrics.get('kappa', 'undefined')}.\n"
    return Table("Table 6: ratings, %", ["variant", "length", *CATEGORIES, "ratings"], rows).markdown() + "\n" + summary
