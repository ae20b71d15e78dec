"""Recall and false alarms of the check for personal data, on details that are planted in real reviews.

    python benchmarks/personal.py reviews.jsonl --seed 1 --names 300

The details are made up by Faker, in the forms of several countries. One is missed if its end is in a kept sentence.
Order numbers and the like are harmless, so each one that is dropped is a false alarm.
Every finding in the untouched reviews is printed with its text, so that a person can tell real ones from false alarms.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import phonenumbers
import polars as pl
from faker import Faker
from projects import draw_reviews

from wordpin.corpus.prepare.personal import NameFinder
from wordpin.corpus.prepare.sentences import screened, sentence_table
from wordpin.corpus.readers.documents import Document
from wordpin.corpus.settings import NAME_RECOGNISER, SentenceSettings
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.names import NameRecogniser

EACH = 300
FRAMES = {
    "phone": ["Call me on {} if you want to know more.", "The owner is at {} most days.", "Try {}."],
    "mail": ["Write to {} about it.", "I sent it all to {}."],
    "card": ["They charged {} twice.", "My card {} exp 04/27 was refused."],
    "account": ["Please refund {} by Friday.", "The money left account {} in May."],
    "name": ["Our server {} was very kind.", "{} brought us the bill.", "I went there with {} last week."],
}
# A country's phones are planted in the same English frames, which are read with this language and region.
NATIONAL: dict[str, tuple[str, str | None]] = {
    **{"ES": ("es", None), "IT": ("it", None), "PT": ("pt", None), "DK": ("da", None), "NO": ("no", None)},
    **{"PL": ("pl", None), "IN": ("hi", None), "BR": ("pt", None), "RU": ("ru", None), "CN": ("zh", None)},
    **{"SG": ("en", "SG"), "MX": ("es", "MX")},
}
# The second set of frames is for reporting. Do not adjust the rules to it without writing a new one.
BESIDE_ORDER = {
    "development": ["About order 0412345678, try {} soon.", "My order number is 88123456 and mine is {} now."],
    "report": [
        "Order #55120934 is late, so get me on {} tonight.",
        "I left {} with them along with invoice no. 0098123344.",
        "The tracking number is 9400111899223100000012, and they have {} on file.",
        "For order 112-4839201-5573920 please use {} instead.",
    ],
}
REFERENCE_FRAMES = {
    "development": [
        "My order number is {} and it never came.",
        "I called about order #{} twice.",
        "The serial no. {} is on the box.",
        "S/N {} stopped working.",
        "The tracking number they gave me was {}.",
        "Invoice {} is wrong.",
        "{} is my reference number.",
        "Your tracking no. is {}, the mail said.",
        "Support opened ticket {} last week.",
    ],
    "report": [
        "Where is order # {}?",
        "I gave the driver my order number, {}, and he left.",
        "The replacement has serial no. {} and works well.",
        "Label reads S/N {} under the battery.",
        "Called support about tracking number {} with no luck.",
        "Attached is invoice {} from March.",
        "Our ref. {} applies to this complaint.",
        "The reference number for the transfer is {}.",
        "Order ID {} shows as delivered.",
        "They texted me confirmation code {} an hour later.",
        "RMA# {} was issued on Monday.",
        "My order from last week ({}) is missing a lid.",
    ],
}
DRAW_FRAMES = {
    "development": ["The winning numbers were {}.", "I played {} in the lottery."],
    "report": [
        "Saturday's draw was {}.",
        "My ticket had {} and I won nothing.",
        "Lotto results: {}.",
        "I always pick the numbers {}.",
    ],
}
RANGE_FRAMES = {
    "development": ["Call ahead, since it is {} dollars."],
    "report": [
        "When I called they quoted {} dollars.",
        "Call for a room, which runs {} a night.",
        "We reached a deal at {} euros.",
        "Phones there go for {}.",
    ],
}
UNLABELLED_FRAMES = ["I am still waiting for {} to come.", "It says {} on the side."]
# Each # is a digit, and each % a digit other than 0.
SHAPES = [
    *("%" + "#" * (length - 1) for length in (7, 8, 9, 10, 11, 12, 13, 15, 16, 18, 22)),
    *("0%" + "#" * (length - 2) for length in (9, 10, 11, 12, 14)),
    *("00%#######", "%##-#######-#######", "0%##-######", "%##-###-####", "%##-##-####", "%###-####-####-####"),
    *("0%## #### ####", "9400 #### #### #### #### ##", "AB-0%########", "1Z###AA1##########"),
]


def details(seed: int) -> dict[tuple[str, str], Callable[[], str]]:
    """By the kind, and the form."""
    Faker.seed(seed)
    own = {
        place: Faker(locale) for place, locale in {"US": "en_US", "UK": "en_GB", "DE": "de_DE", "FR": "fr_FR"}.items()
    }

    def grouped(make: Callable[[], str]) -> Callable[[], str]:
        return lambda: " ".join(number[at : at + 4] for number in [make()] for at in range(0, len(number), 4))

    def national(region: str) -> Callable[[], str]:
        """Makes valid numbers from the library's examples, either grouped as the country does or as bare digits."""

        def make() -> str:
            kind = draw.choice([phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE])
            number = phonenumbers.example_number_for_type(region, kind)
            assert number and number.national_number
            number.national_number += draw.randrange(10**5) - number.national_number % 10**5
            if not phonenumbers.is_valid_number(number):
                return make()
            written = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
            written = written.removeprefix("0") if region == "IN" else written
            return draw.choice([written, "".join(filter(str.isdigit, written))])

        return make

    draw, mail = random.Random(seed), own["US"].free_email
    return {
        **{("phone", place): faker.phone_number for place, faker in own.items()},
        **{("phone", region): national(region) for region in NATIONAL},
        ("mail", "any"): mail,
        ("mail", "internal"): lambda: f"{own['US'].user_name()}@corp.{draw.choice(['local', 'internal', 'lan'])}",
        ("mail", "mailto"): lambda: f"mailto:{quote(mail())}",
        ("mail", "in a link"): lambda: f"https://example.org/leave?id=7&email={quote(mail())}",
        ("card", "plain"): own["US"].credit_card_number,
        ("card", "grouped"): grouped(lambda: own["US"].credit_card_number("mastercard")),
        ("account", "IBAN"): own["DE"].iban,
        ("account", "IBAN, grouped"): grouped(own["UK"].iban),
        ("account", "social security"): own["US"].ssn,
        ("account", "social security, spaced"): lambda: own["US"].ssn().replace("-", " "),
        ("account", "domestic"): own["US"].aba,
        ("name", "whole"): own["US"].name,
        ("name", "first"): own["US"].first_name,
    }


def findings(
    texts: list[str], names: NameFinder | None = None, language: str = "en", region: str | None = None
) -> pl.DataFrame:
    documents = [Document("reviews", line, text, None, ()) for line, text in enumerate(texts)]
    return screened(sentence_table(documents, [], SentenceSettings(), None, language), "drop", names, language, region)


def recall(seed: int, texts: list[str], names: NameFinder | None, frames: dict[str, list[str]]) -> dict[str, float]:
    draw, shares = random.Random(seed), {}
    for (kind, form), make in details(seed).items():
        if kind not in frames or (kind == "name" and not names):
            continue
        values = [make() for _ in range(EACH)]
        reviews = [f"{draw.choice(frames[kind]).format(value)} {draw.choice(texts)[:80]}" for value in values]
        table = findings(reviews, names if kind == "name" else None, *NATIONAL.get(form, ("en", None)))
        kept = table.filter(pl.col("dropped").is_null()).select("line", "text").rows()
        missed = {line for line, text in kept if values[line][-10 if kind == "mail" else -5 :] in text}
        shares[f"{kind}, {form}"] = round(1 - len(missed) / EACH, 3)
        if missed:
            print(f"{kind}, {form}: missed {[reviews[line][:70] for line in sorted(missed)][:4]}", flush=True)
    return shares


def harmless(seed: int, part: str) -> dict[str, dict[str, list[str]]]:
    """Sentences with numbers that are not personal, by their group and then their shape."""
    draw = random.Random(seed)

    def digits(shape: str) -> str:
        return "".join(str(draw.randint(sign == "%", 9)) if sign in "#%" else sign for sign in shape)

    def balls(count: int) -> str:
        return " ".join(f"{ball:02}" for ball in sorted(draw.sample(range(1, 50), count)))

    def framed(frames: list[str], values: Iterable[str]) -> list[str]:
        return [draw.choice(frames).format(value) for value in values]

    groups = {"labelled": REFERENCE_FRAMES[part], "unlabelled": UNLABELLED_FRAMES}
    ranges = (f"{draw.randrange(200, 1000, 5)}-{draw.randrange(1000, 3000, 5)}" for _ in range(EACH))
    return {
        **{name: {own: framed(groups[name], map(digits, [own] * EACH)) for own in SHAPES} for name in groups},
        "draws": {f"{count} balls": framed(DRAW_FRAMES[part], map(balls, [count] * EACH)) for count in (5, 6, 7)},
        "ranges": {"prices": framed(RANGE_FRAMES[part], ranges)},
    }


def false_alarms(shapes: dict[str, list[str]]) -> dict[str, float]:
    shares, frames = {}, Counter[str]()
    for shape, sentences in shapes.items():
        found = findings(sentences).filter(pl.col("personal").is_not_null())
        shares[shape] = round(found["line"].n_unique() / len(sentences), 3)
        frames.update(found["text"].str.replace_all(r"(?:AB-|1Z|AA1)?\d(?:[\d -]*\d)?", "N"))
    print(f"False alarms by frame: {frames.most_common(12)}", flush=True)
    return {"all": round(sum(shares.values()) / len(shares), 3), **shares}


def cpu_seconds(sentences: list[str]) -> float:
    """For a million characters to be split, tokenised and screened. It is the best of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        findings(sentences)
        times.append(time.process_time() - start)
    return min(times) * 1e6 / sum(map(len, sentences))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="JSON Lines, with text and stars")
    parser.add_argument("--reviews", type=int, default=50_000, help="that are read untouched")
    parser.add_argument("--names", type=int, default=0, metavar="N", help="of those, are also searched for names")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--frames", choices=list(REFERENCE_FRAMES), default="report", help="around harmless numbers")
    arguments = parser.parse_args()
    texts = [review["text"] for review in draw_reviews(arguments.file, arguments.reviews, arguments.seed)]
    names = NameRecogniser(find_model(NAME_RECOGNISER)) if arguments.names else None
    beside = dict.fromkeys(("phone", "card"), BESIDE_ORDER[arguments.frames])
    groups = harmless(arguments.seed, arguments.frames)
    results: dict[str, Any] = {
        "recall": recall(arguments.seed, texts, names, FRAMES),
        "recall beside an order number": recall(arguments.seed, texts, None, beside),
        "false alarms": {name: false_alarms(shapes) for name, shapes in groups.items()},
        "untouched": {},
    }
    untouched = {"numbers and addresses": findings(texts), "names": findings(texts[: arguments.names] or [""], names)}
    for name, table in untouched.items():
        found = table.filter(pl.col("personal").is_not_null())
        print(*(f"{kind}: {text}" for kind, text in found.select("personal", "text").rows()), sep="\n")
        results["untouched"][name] = {"sentences": table.height, "found": found.height}
    ordinary = cpu_seconds(untouched["numbers and addresses"]["text"].head(EACH * len(SHAPES)).to_list())
    results["time, as a multiple of ordinary text's"] = {
        name: round(cpu_seconds([text for own in groups[name].values() for text in own]) / ordinary, 1)
        for name in ("labelled", "unlabelled")
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
