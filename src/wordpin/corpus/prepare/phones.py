"""Finds phone numbers, in international form and as they are written within a country."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import phonenumbers
from phonenumbers import Leniency, PhoneMetadata, PhoneNumberMatcher

from wordpin.corpus.prepare.references import any_of

CALLING_WORD = any_of(r"""
    (?:call|cell|contact|dial|fax|mobile|(?:tele)?phone|reach|ring|tel|text)(?:e?d|s|ing)? whatsapp hotline
    t[eé]l[eé](?:f|ph)on\w* tél tlf tfno fone ll[aá]m[ae]\w* m[oó]vil telemóvel cel+ular\w* lig(?:ue|ar?) chiam\w+
    appel\w+ anruf\w* mobil \w*dzwo[nń]\w* тел телефон\w* \w*звони\w*
""")
CALLING_WORD = rf"(?:\b{CALLING_WORD}(?![^\W\d])|电话|電話|手机|手機|致电|拨打|फ़ोन|फोन|कॉल|मोबाइल)"
CALLING = re.compile(rf"(?i){CALLING_WORD}|\bnumbers?\b")
INTRODUCED = re.compile(
    rf"(?i){CALLING_WORD}(?: (?:me|us|him|her|them|number|no))?(?: (?:at|on|is|al?|para|på|pod|по))?[ .:：是]{{0,3}}$"
)
CURRENCY = any_of(r"dollars? bucks usd euros? eur pounds gbp yen yuan rupees? rupiah pesos reais kr kroner zł руб\w*")
UNIT = any_of("""
    cents points miles km feet metres meters sq kg lbs grams calories kcal times people guests units
    (?:a|per)~(?:night|week|month|year|person|head)
""")
AFTER_AMOUNT = re.compile(rf"(?i) ?(?:(?P<currency>[$€£₹₽元](?! ?\d)|{CURRENCY}\b)|{UNIT}\b)")
BEFORE_AMOUNT = re.compile(r"(?i)(?:[$€£₹¥]|\b(?:costs?|costing|priced? (?:is|was|at)|prices (?:are|were)|rs\.?)) ?$")
BEFORE_CODE = re.compile(r"(?:[A-Z]{2}-?|#)$")

NUMBER = re.compile(r"(?<!\d)(?<!\d[.,:])\(?\d+(?:(?:[ ./-]| ?\) ?[./-]?| ?\(| / )\d+)*")
PART = re.compile(r"[^ /]+")  # Digits that are joined by hyphens or dots are never taken apart.
EQUAL_GROUPS = re.compile("|".join(rf"\d{{{length}}} \d{{{length}}}" for length in range(1, 5)))
NO_DIGIT = re.compile(r"\D")
AMERICAN = re.compile(
    r"(?:(?<![\d$€£])(?<!\d[.,-])(?:(?:00)?1[.-]?)?|(?<=\())[2-9]\d\d(?:\)[ ./-]?|[ ./-])\d{3}[ ./-]\d{4}(?!\d|-\d{4})"
)
# A round ending is taken for the end of a range, or of opening hours.
LOCAL = re.compile(r"[2-9]\d\d[-. ](?!\d\d[03]0)\d{4}")
INTERNATIONAL_PREFIX = re.compile(r"(?:00|011)(?=[1-9])")  # This is dialled in place of a +.
# This matches an amount that is round, or has dots between its thousands.
SUM = re.compile(r"[1-9]\d{0,2}(?:(?:[ .]?\d{3})*[ .]000|(?:\.\d{3})+)")
# This matches a round number, a decimal, prices or times side by side, a list of sizes, opening hours, or a date.
FIGURE = re.compile(
    r"\d+0000|\d+\.\d+|\d+\.\d\d?[ -].*|(?:.* )?\d \d .*"
    r"|[0-2]\d[03]0-[0-2]\d[03]0|(?:19|20)\d\d[01]\d[0-3]\d"
)
PAIRS = re.compile(r"\d\d?(?:[ -]\d\d?){3,}")
LOTTERY = re.compile(
    r"(?i)\b(?:lott?(?:o|er\w+)|powerball|\w*millions|jackpot|keno|bingo|raffle|dr[ae]wn?|winning|lucky|numbers)\b"
)
SHORTEST, LONGEST = 7, 13  # A national number has this many digits, including its dialling prefix.
MOST_PARTS = 8
NORTH_AMERICA = phonenumbers.region_codes_for_country_code(1)
NUMBER_TYPES = "fixed_line mobile toll_free premium_rate shared_cost personal_number voip pager uan voicemail"


class Regions(NamedTuple):
    home: tuple[str, ...]  # The numbers of these countries count anywhere in a sentence.
    others: tuple[str, ...]  # The numbers of these countries count only directly after a word such as "call".


@cache
def regions_of(language: str, region: str | None) -> Regions:
    """Returns the countries whose national numbers are sought in a corpus.

    They are `region`, if it is given, and the countries where the language is official by the Unicode Consortium's
    data.
    """
    from babel.core import get_global

    official = {
        country
        for country, spoken in get_global("territory_languages").items()
        for tag, facts in spoken.items()
        if tag.partition("_")[0] == language and facts["official_status"] in ("official", "de_facto_official")
    }
    # The home countries are the language's likeliest one (Brazil for Portuguese), and the one with the same code
    # (Portugal).
    likeliest = get_global("likely_subtags").get(language, "").rpartition("_")[2]
    home = {region} if region else {likeliest} | (official & {language.upper()})
    known = phonenumbers.SUPPORTED_REGIONS
    return Regions(tuple(sorted(home & known)), tuple(sorted((official - home) & known)))


def has_phone(text: str, language: str, region: str | None) -> bool:
    if AMERICAN.search(text):
        return True
    if "+" in text and any("+" in each.raw_string for each in PhoneNumberMatcher(text, None, Leniency.POSSIBLE)):
        return True
    is_calling = bool(CALLING.search(text))
    for number in NUMBER.finditer(text):
        if len(number[0]) < SHORTEST:
            continue
        before = text[max(number.start() - 40, 0) : number.start()]
        is_introduced = is_calling and bool(INTRODUCED.search(before))
        if BEFORE_AMOUNT.search(before) or (number[0].isdigit() and not is_calling and BEFORE_CODE.search(before)):
            continue
        if not is_introduced and (SUM.fullmatch(number[0]) or _is_lottery_draw(number[0], text)):
            continue
        for start, end in _candidate_spans(number, is_calling):
            unit = AFTER_AMOUNT.match(text, end)
            if unit and text[start] not in "0(" and (unit["currency"] or not is_introduced):
                continue
            if _is_phone(text[start:end], regions_of(language, region), is_calling, is_introduced):
                return True
    return False


def _is_lottery_draw(written: str, text: str) -> bool:
    """Returns whether pairs of digits are a lottery draw, as opposed to a French phone, which is five pairs.

    A draw is known by a word such as "lotto" or, if it has more than five pairs, by its ascending order.
    """
    if not PAIRS.fullmatch(written):
        return False
    balls = [int(ball) for ball in NO_DIGIT.split(written)]
    if len(balls) > 5 and balls[0] > 0 and balls[:5] == sorted(set(balls[:5])):
        return True
    word = LOTTERY.search(text)
    return bool(word and (len(balls) > 5 or word[0].lower() != "numbers"))


def _candidate_spans(number: re.Match[str], is_calling: bool) -> Iterator[tuple[int, int]]:
    """Yields each span of a run of digits that may be a phone, since another number can stand directly beside one.

    Short groups of equal length belong together, as in a tracking number, unless the sentence is about calling.
    """
    parts = list(PART.finditer(number.string, *number.span()))
    pairs = (number.string[left.start() : right.end()] for left, right in pairwise(parts))
    inner = (is_calling or not EQUAL_GROUPS.fullmatch(pair) for pair in pairs)
    is_gap = [True, *inner, True]  # It has an entry before each part, and one after the last.
    for first, start in enumerate(parts):
        for after, end in enumerate(parts[first : first + MOST_PARTS], first + 1):
            if is_gap[first] and is_gap[after] and end.end() - start.start() >= SHORTEST:
                yield start.start(), end.end()


def _is_phone(written: str, regions: Regions, is_calling: bool, is_introduced: bool) -> bool:
    digits = NO_DIGIT.sub("", written)
    if (abroad := INTERNATIONAL_PREFIX.match(digits)) and _is_foreign(
        digits[abroad.end() :], is_calling or digits != written
    ):
        return True
    if not SHORTEST <= len(digits) <= LONGEST:
        return False
    if is_calling and (LOCAL.fullmatch(written) or (digits == written and len(digits) == 10)):
        return True
    if digits[0] == "0" and digits[1] != "0" and len(digits) >= 9:
        return _is_in_numbering_plan(digits, (*regions.home, *_regions_that_dial_0()))
    ends_in_four = written[-4:].isdigit()  # A list of sizes, or a large amount, does not end in four digits.
    if ends_in_four and len(digits.removeprefix("1")) == 10 and _is_in_numbering_plan(digits, NORTH_AMERICA):
        return True
    if is_introduced and len(digits) > SHORTEST and _is_in_numbering_plan(digits, (*regions.home, *regions.others)):
        return True
    if FIGURE.fullmatch(written) or (len(digits) == SHORTEST and not is_introduced):
        return False
    return _is_in_numbering_plan(digits, (region for region in regions.home if region not in NORTH_AMERICA))


def _is_foreign(digits: str, is_likely: bool) -> bool:
    """Returns whether digits that start with a country code are a phone.

    If the context makes a phone likely (`is_likely`), the right length is enough.
    """
    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    return (phonenumbers.is_possible_number if is_likely else phonenumbers.is_valid_number)(number)


def _is_in_numbering_plan(digits: str, regions: Iterable[str]) -> bool:
    """Returns whether the digits are a valid number in any of the regions.

    The library's matcher is slow, so it is asked only whether a number that fits the plan may be written without a
    leading 0.
    """
    matching = (region for region in regions if _numbering_plan(region).fullmatch(digits))
    return any(digits[0] == "0" or PhoneNumberMatcher(digits, region).has_next() for region in matching)


@cache
def _numbering_plan(region: str) -> re.Pattern[str]:
    """Returns a pattern for all the valid numbers of a region, with their optional prefixes."""
    facts = PhoneMetadata.metadata_for_region(region)
    assert facts
    types = filter(None, (getattr(facts, name) for name in NUMBER_TYPES.split()))
    numbers = "|".join(filter(None, (each.national_number_pattern for each in types)))
    return re.compile(f"(?:{facts.country_code})?(?:{facts.national_prefix_for_parsing or ''})?(?:{numbers})")


@cache
def _regions_that_dial_0() -> tuple[str, ...]:
    plans = {region: PhoneMetadata.metadata_for_region(region) for region in sorted(phonenumbers.SUPPORTED_REGIONS)}
    return tuple(region for region, facts in plans.items() if facts and facts.national_prefix == "0")
