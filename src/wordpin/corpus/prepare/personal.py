"""Finds personal data in sentences. Only its kind is ever reported, never its value."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import polars as pl
from email_validator import EmailNotValidError, validate_email
from stdnum import iban, luhn
from stdnum.us import ssn

from wordpin.corpus.prepare.phones import has_phone
from wordpin.corpus.prepare.references import without_distant, without_labelled

NameFinder = Callable[[list[str]], list[bool]]  # It returns whether each sentence names a person.
SHOWN_PLACES, NONE_FOUND = 20, "none"
OUTCOMES = {
    "drop": "It is dropped.",
    "refuse": "Any that reaches a split stops the run.",
    "keep": "It is kept, and a model may repeat it. To leave it out, set read.personal to drop.",
}

# Only the few sentences that have an @ or six digits in a row are given to the slower libraries.
AT_SIGN = "@|%(?:25)?40"
DIGITS = r"\d(?:[ ./()–-]{0,4}\d){5}"
DASH = r"([\d)]) ?(?:--|–) ?(\d)"  # This matches a dash between digits, as cleaning leaves it.
OTHER_DIGITS = {chr(code): str(int(chr(code))) for code in range(0x80, 0x10000) if chr(code).isdecimal()}
YEAR = r"(?:19|20)\d\d"
DAY = rf"(?:{YEAR}[./-][01]?\d[./-][0-3]?\d|[0-3]?\d(?:\.[0-3]?\d\.|/[0-3]?\d/|-[0-3]?\d-)(?:{YEAR}|\d\d))"
# This matches a date, a range of dates or of years, or a date with its time.
DATE = re.compile(rf"(?<![\d.-])(?<!code )(?:{DAY}(?:-{DAY}|[ -]\d\d?:\d\d)?|{YEAR}-{YEAR})(?![./-]?\d)")
MAIL = re.compile(r"[\w%+-]{1,64}@(?:(?:[\w-]+\.)+[^\W\d_]{2,}|localhost\b)")
LONG_NUMBER = re.compile(r"(?<![\d$€£])(?<!\d[.,])(?=(?:\d[ .-]?){13})\d+(?:[ -]\d+|\.\d{4})*")
CARD = re.compile(r"[2-6]\d{12,18}")  # An ISBN or a product number starts with another digit.
CARD_GROUPS = re.compile(r"\d+|(?:\d\d){2,}(?: \d{3,})+")  # The first group has 4, 6 or 8 digits.
PAYING = re.compile(r"(?i)\b(?:card|visa|mastercard|amex|maestro|credit|debit|charg|pay|paid|exp\b|expir|cv[cv])")
IBAN_START = r"(?i:\b[A-Z]{2}\d\d(?:[ -]?[A-Z\d]){11})"
IBAN = re.compile(r"(?i)(?=\b([A-Z]{2}\d\d(?:[ -]?[A-Z\d]){11,30}))")
SOCIAL_SECURITY = re.compile(
    r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])|(?<![\d$€£+-])(?<!\d[ .,])\d{3}([ .])\d\d\1\d{4}(?![\d-]|[ .,]\d{3})"
)
# A domestic account's number has no common checksum, so it is known by the word before it.
ACCOUNT = re.compile(
    r"(?i)\b(?:account|acct?|a/c|routing|sort code|ssn|social security)\b(?:\W{1,4}(?:number|no|nr|id|is|was)\b){0,2}"
    r"\W{0,4}(?<![$€£])(?!\d{1,3} 000\b)[A-Z]{0,2}\d(?:[ -]?\d){5}"
)


def _has_mail(text: str) -> bool:
    def is_address(candidate: str) -> bool:
        try:
            # The library refuses internal domains such as corp.local, so it is shown a public ending.
            return bool(validate_email(f"{candidate}.com", check_deliverability=False))
        except EmailNotValidError:
            return False

    decoded = unquote(unquote(text))  # A link inside a link is encoded twice.
    return "@" in decoded and any(map(is_address, MAIL.findall(decoded)))


def _has_iban(text: str) -> bool:
    # An IBAN's length depends on its country, and words may follow it.
    ibans = (found[:end] for found in IBAN.findall(text) for end in range(15, len(found) + 1))
    return any(iban.is_valid(each, check_country=False) for each in ibans)


def _has_account(text: str) -> bool:
    numbers = (re.sub(r"\D", "", found[0]) for found in SOCIAL_SECURITY.finditer(text))
    return bool(ACCOUNT.search(text)) or any(map(ssn.is_valid, numbers))


def _has_card(text: str) -> bool:
    """Returns whether the text has a payment card's number.

    One number in ten passes the Luhn check by chance. So a number that starts in the middle of a longer run of
    four-digit groups counts only in a sentence about paying.
    """
    for run in LONG_NUMBER.findall(text):
        is_paying = bool(PAYING.search(text))
        parts = re.split("[ .-]", run)
        for start in range(len(parts)):
            is_inside_groups = start and len(parts[start - 1]) == len(parts[start]) == 4
            if is_inside_groups and not is_paying and not re.fullmatch(YEAR, parts[start - 1]):
                continue
            for end in range(start + 1, min(start + 5, len(parts)) + 1):  # An expiry date may follow.
                written = " ".join(parts[start:end])
                number = written.replace(" ", "")
                if CARD.fullmatch(number) and CARD_GROUPS.fullmatch(written) and luhn.is_valid(number):
                    return True
    return False


def _kind(text: str, unlabelled: str, language: str, region: str | None) -> str | None:
    """Returns the first kind of personal data in the text, or None.

    `unlabelled` is the text without its order numbers and the like. Mail addresses and IBANs are sought in the whole
    text, since they are personal whatever their label. Phones come last, since a part of another number may look like
    one.
    """
    if _has_mail(text):
        return "mail"
    if _has_iban(text):
        return "account"
    rest = DATE.sub("then", without_distant(unlabelled))
    if not re.search(DIGITS, rest):
        return None
    if _has_account(rest):
        return "account"
    if _has_card(rest):
        return "card"
    return "phone" if has_phone(rest, language, region) else None


def personal_kinds(texts: pl.Series, language: str = "en", region: str | None = None) -> pl.Series:
    """Returns the first kind of personal data in each text, or null.

    National phone numbers are those of `region`, or else of the countries that speak `language`.
    """
    rows = texts.str.contains(f"{AT_SIGN}|{DIGITS}").arg_true()
    whole = texts.gather(rows).str.replace_many(OTHER_DIGITS).str.replace_all(DASH, "${1}-${2}")
    unlabelled = without_labelled(whole)
    needs_check = unlabelled.str.contains(DIGITS) | whole.str.contains(f"{AT_SIGN}|{IBAN_START}")
    pairs = zip(whole.filter(needs_check), unlabelled.filter(needs_check), strict=True)
    found = pl.Series([_kind(text, rest, language, region) for text, rest in pairs], dtype=pl.String)
    return pl.Series("personal", [None] * len(texts), pl.String).scatter(rows.filter(needs_check), found)


@dataclass
class Findings:
    """Counts the sentences with each kind of personal data, and records where the first few are."""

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
        return f"{total:,} sentence{'s' * (total > 1)} ({kinds}), at {_by_file(self.places[:places])}{more}"

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Findings":
        return cls(Counter(stored["kinds"]), stored["places"])


def _by_file(places: list[str]) -> str:
    """Names each file once, as in "a.csv:2, 5 (mail), 9 (phone); b.csv:1 (mail)"."""
    lines: dict[str, dict[str, dict[str, None]]] = {}
    for place in places:
        file, _, rest = place.rpartition(":")
        line, _, kind = rest.partition(" ")
        lines.setdefault(file, {}).setdefault(kind, {})[line] = None
    return "; ".join(
        f"{file}:" + ", ".join(f"{', '.join(own)} {kind}" for kind, own in kinds.items())
        for file, kinds in lines.items()
    )
