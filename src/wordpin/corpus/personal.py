"""Finds personal data in sentences. Only its kind is ever reported, never its value."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import phonenumbers
import polars as pl
from email_validator import EmailNotValidError, validate_email
from phonenumbers import Leniency, PhoneMetadata, PhoneNumberMatcher
from stdnum import iban, luhn
from stdnum.us import ssn

NameFinder = Callable[[list[str]], list[bool]]  # whether each sentence names a person
SHOWN_PLACES, NONE_FOUND = 20, "none"
OUTCOMES = {
    "drop": "It is dropped.",
    "refuse": "Any that reaches a split stops the run.",
    "keep": "It is kept, and a model may repeat it. To leave it out, set read.personal to drop.",
}

# Few sentences have an @ or so many digits, and only those are given to the libraries.
SIGNS = r"@|\d(?:[ ./()–-]{0,4}\d){5}"
DASH = re.compile(r"(?<=[\d)]) ?(?:--|–) ?(?=\d)")  # as cleaning leaves one
YEAR = r"(?:19|20)\d\d"
DATE = re.compile(
    rf"(?<![\d.-])(?<!code )(?:{YEAR}([./-])[01]?\d\1[0-3]?\d|[0-3]?\d([./-])[0-3]?\d\2(?:{YEAR}|\d\d)|{YEAR}-{YEAR})"
    r"(?![./-]?\d)"
)
MAIL = re.compile(r"[\w%+-]{1,64}@[\w-]+(?:\.[\w-]*[^\W_])+")
DIGIT_GROUPS = re.compile(r"(?<![\d$€£])(?<!\d[.,])\d+(?:[ -]\d+|\.\d{4})*")
CARD = re.compile(r"[2-6]\d{12,18}")  # a book's or a product's number starts otherwise
IBAN = re.compile(r"(?i)(?=\b([A-Z]{2}\d\d(?:[ -]?[A-Z\d]){11,30}))")
SOCIAL_SECURITY = re.compile(r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])")
# A domestic account's number has no common checksum, so it is known by the word before it.
ACCOUNT = re.compile(
    r"(?i)\b(?:account|acct?|a/c|routing|sort code|ssn|social security)\b(?:\W{1,4}(?:number|no|nr|id|is|was)\b){0,2}"
    r"\W{0,4}(?<![$€£])(?!\d{1,3} 000\b)[A-Z]{0,2}\d(?:[ -]?\d){5}"
)
CALLING = re.compile(
    r"(?i)\b(?:call|cell|contact|dial|fax|mobile|number|(?:tele)?phone|reach|ring|tel|text)(?:e?d|s|ing)?\b"
)
AMERICAN = re.compile(r"(?<![\d$€£])(?<!\d[.,])[2-9]\d\d(?:\) ?|[ ./-])\d{3}[ ./-]\d{4}(?!\d)")
LOCAL = re.compile(r"[2-9]\d\d[-. ](?!\d\d[03]0)\d{4}")  # a round end is that of a range, or of opening hours
TRUNK = re.compile(r"(?<!\d)(?<!\d[.,:/-])0[1-9](?:[ ./()-]{0,2}\d){7,}")
ABROAD = re.compile(r"(?<![\d.,:/-])00(?=[1-9])")  # dialled in place of a +


def _has_mail(text: str) -> bool:
    def is_address(candidate: str) -> bool:
        try:
            return bool(validate_email(candidate, check_deliverability=False, test_environment=True))
        except EmailNotValidError:
            return False

    return any(map(is_address, MAIL.findall(text)))


def _has_card(text: str) -> bool:
    """Its date of expiry or another number may stand beside it."""
    for groups in (re.split("[ .-]", run) for run in DIGIT_GROUPS.findall(text)):
        for start in range(len(groups)):
            for own in (groups[start:end] for end in range(start + 1, start + 6)):
                if min(map(len, own)) >= 3 and CARD.fullmatch(number := "".join(own)) and luhn.is_valid(number):
                    return True
    return False


def _has_account(text: str) -> bool:
    # An IBAN's length depends on its country, and words may follow it.
    ibans = (found[:end] for found in IBAN.findall(text) for end in range(15, len(found) + 1))
    return (
        bool(ACCOUNT.search(text))
        or any(iban.is_valid(each, check_country=False) for each in ibans)
        or any(map(ssn.is_valid, SOCIAL_SECURITY.findall(text)))
    )


def _has_phone(text: str) -> bool:
    """In international form, North American, or with the 0 that most other countries dial first."""
    if AMERICAN.search(text):
        return True
    for match in PhoneNumberMatcher(ABROAD.sub("+", text), "US", Leniency.POSSIBLE):
        written = match.raw_string
        ends_in_four = written[-4:].isdigit()  # which a list of sizes, or a large sum, does not
        if written.startswith("+") or (ends_in_four and phonenumbers.is_valid_number(match.number)):
            return True
        if CALLING.search(text) and (LOCAL.fullmatch(written) or (written.isdigit() and len(written) == 10)):
            return True
    if "ISBN" in text or not TRUNK.search(text):
        return False
    matches = (match for region in _regions_that_dial_0() for match in PhoneNumberMatcher(text, region))
    return any(TRUNK.search(match.raw_string) for match in matches)


def _regions_that_dial_0() -> Iterator[str]:
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        if (facts := PhoneMetadata.metadata_for_region(region)) and facts.national_prefix == "0":
            yield region


# Those with a checksum come first, since a part of their digits may be a phone number.
KINDS = {"mail": _has_mail, "account": _has_account, "card": _has_card, "phone": _has_phone}


def personal_kinds(texts: pl.Series) -> pl.Series:
    """For each text, the first kind of personal data that it holds, or null."""
    kinds = pl.Series("personal", [None] * len(texts), pl.String)
    rows = texts.str.contains(SIGNS).arg_true()
    undated = (DATE.sub("then", DASH.sub("-", text)) for text in texts.gather(rows))
    found = [next((kind for kind, has in KINDS.items() if has(text)), None) for text in undated]
    return kinds.scatter(rows, pl.Series(found, dtype=pl.String))


@dataclass
class Findings:
    """The sentences of each kind, and where the first few are."""

    kinds: Counter[str] = field(default_factory=Counter)
    places: list[str] = field(default_factory=list)

    def add(self, sentences: pl.DataFrame) -> None:
        found = sentences.filter(pl.col("personal").is_not_null(), pl.col("dropped").ne_missing("excluded"))
        self.kinds.update(found["personal"])
        first = found.select("file", "own_line", "personal").head(SHOWN_PLACES - len(self.places))
        self.places += [f"{file}:{line} ({kind})" for file, line, kind in first.iter_rows()]

    def as_json(self) -> dict[str, Any]:
        return {"kinds": dict(sorted(self.kinds.items())), "places": self.places}

    def summary(self, places: int = 5) -> str:
        if not self.kinds:
            return NONE_FOUND
        total, kinds = self.kinds.total(), ", ".join(f"{kind} {count:,}" for kind, count in self.kinds.most_common())
        more = f" and {total - places:,} more" if total > places else ""
        return f"{total:,} sentence{'s' * (total > 1)} ({kinds}), at {', '.join(self.places[:places])}{more}"

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Findings":
        return cls(Counter(stored["kinds"]), stored["places"])
