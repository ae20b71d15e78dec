"""The changes that benchmarks/gate.py tries: what happens to a corpus of reviews, or to its settings, between runs."""

import codecs
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from projects import Review

Edit = Callable[[list[Review], list[Review], random.Random], list[Review]]  # of the old reviews and unused ones
MORE = 0.3  # new reviews, as a share of the old

OPENINGS = ["Visit our site for", "Click here to get", "Order now and enjoy", "Call today for", "Sign up to win"]
ADJECTIVES = "cheap free great fresh amazing best tasty hot local special huge new"
NOUNS = "pizza coupons burgers drinks tacos deals wings lunch dinner sushi beer steak salad fries coffee dessert"
ENDINGS = ["at the lowest price in town", "with free delivery to your door", "before this offer ends tonight"]


def more(share: float = MORE, damage: Callable[[str, random.Random], str] | None = None) -> Edit:
    def edit(old: list[Review], unused: list[Review], draw: random.Random) -> list[Review]:
        added = unused[: round(share * len(old))]
        return old + [each | {"text": damage(each["text"], draw)} if damage else each for each in added]

    return edit


def spam(share: float) -> Edit:
    """New reviews, and adverts that make this share of the sentences."""

    def advert(draw: random.Random) -> str:
        goods = [*draw.sample(ADJECTIVES.split(), 2), draw.choice(NOUNS.split())]
        return " ".join([draw.choice(OPENINGS), *goods, draw.choice(ENDINGS)]) + "."

    def edit(old: list[Review], unused: list[Review], draw: random.Random) -> list[Review]:
        reviews = more()(old, unused, draw)
        count = round(sum(each["text"].count(". ") + 1 for each in reviews) * share / (1 - share))
        return reviews + [{"text": advert(draw), "stars": draw.choice(old)["stars"]} for _ in range(count)]

    return edit


def relabelled(stars: Callable[[int, list[Review], random.Random], int]) -> Edit:
    return lambda old, unused, draw: [r | {"stars": stars(r["stars"], old, draw)} for r in more()(old, unused, draw)]


def each_sentence(change: Callable[[list[str], random.Random], list[str]]) -> Callable[[str, random.Random], str]:
    def damage(text: str, draw: random.Random) -> str:
        return " ".join(" ".join(change(part.split(), draw)).capitalize() + "." for part in text.split(". "))

    return damage


def misread(text: str, draw: random.Random) -> str:
    return "".join(draw.choice("ilrnce") if c.isalpha() and draw.random() < 0.2 else c for c in text)


@dataclass(frozen=True)
class Change:
    name: str
    edit: Edit = lambda old, unused, draw: old
    settings: dict[str, Any] = field(default_factory=dict)  # by dotted key; WRITER stands for the writer's own block
    champion: dict[str, Any] = field(default_factory=dict)  # settings that only the champion has


HOT = {"WRITER.writing.temperature": 5, "WRITER.writing.min_p": 0, "generator.writing.rare_temperature": 5}
COLD = {"WRITER.writing.temperature": 0.05, "generator.writing.rare_temperature": 0.05}
HARMFUL = [
    Change("spam, 24%", spam(0.24)),
    Change("spam, 4%", spam(0.04)),
    Change("labels swapped", relabelled(lambda stars, old, draw: 6 - stars)),
    Change("labels at random", relabelled(lambda stars, old, draw: draw.choice(old)["stars"])),
    Change("temperature 5 alone", settings=HOT),
    Change("temperature 5", more(), HOT),
    Change("temperature 0.05", more(), COLD),
    Change("label threshold 0.999", more(), {"generator.writing.threshold": 0.999}),
    Change("words shuffled", more(damage=each_sentence(lambda words, draw: draw.sample(words, len(words))))),
    Change("sentences cut short", more(damage=each_sentence(lambda words, draw: words[:4]))),
    Change("another language", more(0.1, lambda text, draw: codecs.encode(text, "rot13"))),
    Change("letters misread", more(damage=misread)),
    Change("half of the corpus lost", lambda old, unused, draw: old[: len(old) // 2]),
    Change("learning rate far too low", more(), {"WRITER.training.learning_rate": 0.00001}),
    Change("another seed alone", settings={"WRITER.training.seed": 1}),
]
GOOD = [
    Change("30% more reviews", more()),
    Change("twice the reviews", more(1)),
    Change("oldest tenth replaced by four times as many", lambda o, u, draw: more(0.4)(o, u, draw)[len(o) // 10 :]),
    Change("more reviews, 3% of labels wrong", relabelled(lambda s, old, draw: 6 - s if draw.random() < 0.03 else s)),
    Change("longer training", settings={"WRITER.training.epochs": 3}),
    Change("documents excluded", settings={"exclude": [f"reviews.jsonl:{line}" for line in range(1, 31)]}),
    Change("temperature 5 mended", champion=HOT),
]
