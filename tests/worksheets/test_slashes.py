import pytest

from tests.worksheets.samples import listing, readings, words
from wordpin.errors import UserError
from wordpin.worksheets.word_lists import ColumnChoice, WordList


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("mobile phone/cellphone", "mobile phone / cellphone"),
        ("rubbish bin/trash can", "rubbish bin / trash can"),
        ("turn on/off", "turn on / turn off"),
        ("take/have a shower", "take a shower / have a shower"),
        ("next to/beside", "next to / beside"),
        ("in front of/behind", "in front of / behind"),
        ("slow down/speed up", "slow down / speed up"),
        ("make a decision/decide", "make a decision / decide"),
        ("have a rest/a break", "have a rest / have a break"),
        ("by bus/on foot", "by bus / on foot"),
        ("to give up/to quit", "give up / quit (verb)"),
        ("colo(u)r film", "color film / colour film"),
        ("a/an apple", "an apple"),
        ("check-in desk/check-in", "check-in desk / check-in"),
        ("driver's license/driving licence", "driver's license / driving licence"),
        ("hip hop/hip-hop/hiphop", "hip hop / hip-hop / hiphop"),
        ("onto/on to", "onto / on to"),
        ("living room|lounge", "living room / lounge"),
    ],
)
def test_a_slash_whose_meaning_is_clear(line, reading):
    assert readings(line) == [reading]


@pytest.mark.parametrize(
    ("line", "whole", "shared"),
    [
        ("living room/lounge", "living room|lounge", "living room|living lounge"),
        ("lounge/living room", "lounge|living room", "lounge room|living room"),
        ("petrol station/garage", "petrol station|garage", "petrol station|petrol garage"),
        ("birthday party/cake", "birthday party|cake", "birthday party|birthday cake"),
        ("a big/small house", "a big|small house", "a big house|a small house"),
    ],
)
def test_a_slash_with_two_readings_is_not_pinned_and_both_are_banned(line, whole, shared):
    found = WordList.of("list", f"plum\n{line}\npear".encode())
    plum, unclear, pear = found.listings(ColumnChoice("--requests"), for_pins=True)[""].entries
    assert [plum.request["words"], pear.request["words"]] == [["plum"], ["pear"]]
    with pytest.raises(UserError) as refusal:
        _ = unclear.request
    assert f"write {whole!r}" in str(refusal.value) and f"write {shared!r}" in str(refusal.value)
    assert [entry.request["words"] for entry in listing(f"{whole}\n{shared}", for_pins=True).entries] == [
        [whole],
        [shared],
    ]
    assert found.listing(ColumnChoice("--requests"), for_pins=True) == (
        [plum, pear],
        [(2, f"{line} ({refusal.value})")],
    )
    assert set(words(line)[0].split("|")) == {*whole.split("|"), *shared.split("|")}


@pytest.mark.parametrize("line", ["put sth off/postpone", "postpone/put sth off", "make up one's mind/decide"])
def test_notation_beside_a_slash_makes_up_no_phrase(line):
    entries, [(_, reason)] = listing(line, for_pins=True)
    assert not entries and "two ways" in reason
