"""Recall and false alarms of the check for personal data, on details that are planted in real reviews.

    python benchmarks/personal.py reviews.jsonl --seed 1 --names 300

The details are made up by Faker, in the forms of several countries. One is missed if its end is in a kept sentence.
Every finding in the untouched reviews is printed with its text, so that a person can tell real ones from false alarms.
"""

import argparse
import json
import random
from collections.abc import Callable
from pathlib import Path

import polars as pl
from faker import Faker
from projects import draw_reviews

from wordpin.corpus.personal import NameFinder
from wordpin.corpus.readers import Document
from wordpin.corpus.sentences import screened, sentence_table
from wordpin.corpus.settings import NAME_RECOGNISER, SentenceSettings
from wordpin.hub.files import find_model
from wordpin.hub.names import NameRecogniser

EACH = 300
FRAMES = {
    "phone": ["Call me on {} if you want to know more.", "The owner is at {} most days.", "Try {}."],
    "mail": ["Write to {} about it.", "I sent it all to {}."],
    "card": ["They charged {} twice.", "My card {} exp 04/27 was refused."],
    "account": ["Please refund {} by Friday.", "The money left account {} in May."],
    "name": ["Our server {} was very kind.", "{} brought us the bill.", "I went there with {} last week."],
}


def details(seed: int) -> dict[tuple[str, str], Callable[[], str]]:
    """By the kind, and the form."""
    Faker.seed(seed)
    own = {
        place: Faker(locale) for place, locale in {"US": "en_US", "UK": "en_GB", "DE": "de_DE", "FR": "fr_FR"}.items()
    }

    def grouped(make: Callable[[], str]) -> Callable[[], str]:
        return lambda: " ".join(number[at : at + 4] for number in [make()] for at in range(0, len(number), 4))

    return {
        **{("phone", place): faker.phone_number for place, faker in own.items()},
        ("mail", "any"): own["US"].free_email,
        ("card", "plain"): own["US"].credit_card_number,
        ("card", "grouped"): grouped(lambda: own["US"].credit_card_number("mastercard")),
        ("account", "IBAN"): own["DE"].iban,
        ("account", "IBAN, grouped"): grouped(own["UK"].iban),
        ("account", "social security"): own["US"].ssn,
        ("account", "domestic"): own["US"].aba,
        ("name", "whole"): own["US"].name,
        ("name", "first"): own["US"].first_name,
    }


def findings(texts: list[str], names: NameFinder | None = None) -> pl.DataFrame:
    documents = [Document("reviews", line, text, None, ()) for line, text in enumerate(texts)]
    return screened(sentence_table(documents, [], SentenceSettings()), "drop", names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="JSON Lines, with text and stars")
    parser.add_argument("--reviews", type=int, default=50_000, help="that are read untouched")
    parser.add_argument("--names", type=int, default=0, metavar="N", help="of those, are also searched for names")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    texts = [review["text"] for review in draw_reviews(arguments.file, arguments.reviews, arguments.seed)]
    names = NameRecogniser(find_model(NAME_RECOGNISER)) if arguments.names else None
    draw, recall = random.Random(arguments.seed), {}
    for (kind, form), make in details(arguments.seed).items():
        if kind == "name" and not names:
            continue
        values = [make() for _ in range(EACH)]
        reviews = [f"{draw.choice(FRAMES[kind]).format(value)} {draw.choice(texts)[:80]}" for value in values]
        table = findings(reviews, names if kind == "name" else None)
        kept = table.filter(pl.col("dropped").is_null()).select("line", "text").rows()
        missed = {line for line, text in kept if values[line][-5:] in text}
        recall[f"{kind}, {form}"] = round(1 - len(missed) / EACH, 3)
        print(f"{kind}, {form}: missed {[values[line] for line in sorted(missed)][:6]}", flush=True)
    untouched = {"numbers and addresses": findings(texts), "names": findings(texts[: arguments.names] or [""], names)}
    counts = {}
    for name, table in untouched.items():
        found = table.filter(pl.col("personal").is_not_null())
        print(*(f"{kind}: {text}" for kind, text in found.select("personal", "text").rows()), sep="\n")
        counts[name] = {"sentences": table.height, "found": found.height}
    print(json.dumps({"recall": recall, "untouched": counts}))


if __name__ == "__main__":
    main()
