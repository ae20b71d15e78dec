import pytest

from tests.worksheets.samples import listing, readings, words


def test_an_entry_to_ban_or_allow_keeps_the_words_that_a_pin_reads_as_notation():
    lines = ["tell someone off", "say something nice", "to die", "one's", "do one's best"]
    assert words("\n".join([*lines, "put sth off"])) == [*lines, "put off"]


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("put sth off", "put … off"),
        ("rely on sb/sth", "rely on …"),
        ("take something seriously", "take … seriously"),
        ("look forward to doing sth", "look forward to …"),
        ("neither ... nor", "neither … nor"),
        ("not only… but also…", "not only … but also …"),
        ("...ago", "… ago"),
        ("something else", "something else"),
        ("do one’s best", " / ".join(f"do {own} best" for own in ["my", "your", "his", "her", "our", "their"])),
        ("take a/the bus home", "take a bus home / take the bus home"),
        ("bank card/credit card", "bank card / credit card"),
        ("give up/quit", "give up / quit"),
        ("colo(u)r", "color / colour"),
        ("agree (with sb)", "agree"),
        ("(to) borrow", "borrow"),
        ("To borrow", "borrow (verb)"),
        ("to put sth off", "put … off (verb)"),
        ("to be honest", "to be honest"),
        ("to school", "to school"),
        ("book v. A2", "book (verb)"),
        ("book n., v.", "book"),
        ("vitamin B1", "vitamin B1"),
        ("go - went - gone", "go / went / gone (verb)"),
        ("go (went, gone)", "go / went / gone (verb)"),
        ("“shabby,", "shabby"),
        ("weary.", "weary"),
        ("Are you well?", "are you well?"),
        ("in april", "in April"),
        ("to london", "to London"),
        ("turkey", "turkey"),
        ("I", "I"),
        ("()", "()"),
        ("act v. A2, n. B1", "act"),
        ("apple /ˈæp.əl/ noun [C]", "apple (noun)"),
        ("look up phr v", "look up (verb)"),
        ("phrasal verb", "phrasal verb"),
        ("lie²", "lie"),
        ("yes, please.", "yes, please."),
        ("aeroplane (n) (Am Eng: airplane)", "aeroplane (noun)"),
        ("lift (UK)/elevator (US)", "lift / elevator"),
        ("make a mistake/an error", "make a mistake / make an error"),
        ("go by bus/on foot", "go by bus / go on foot"),
        ("car park/parking lot", "car park / parking lot"),
        ("be good at sth/doing sth", "be good at …"),
        ("look after somebody", "look after …"),
        ("pick s/o up", "pick … up"),
        ("enjoy + -ing", "enjoy …"),
        ("I think (that)…", "I think …"),
        ("go went gone", "go / went / gone (verb)"),
        ("lie, lay, lain", "lie / lay / lain (verb)"),
        ("weary,”", "weary"),
        ("‘weary’", "weary"),
        ("hand in sth/hand sth in", "hand in …"),
        ("put sth on/put on sth", "put … on"),
        ("take care of sb/look after sb", "take care of …"),
        ("ask sb for/about sth", "ask … for / about …"),
        ("no one's fault", "no one's fault"),
        ("someone's", "someone's"),
        ("towel[sound:x.mp3]", "towel"),
        ("make a mistake/error", "make a mistake / make an error"),
        ("plan a/b is", "plan a is / plan b is"),
        ("depend on + noun", "depend on …"),
        ("used to + verb", "used to …"),
        ("want + to-infinitive", "want to …"),
        ("want + to + infinitive", "want to …"),
        ("help s/o with s/t", "help … with …"),
        ("enjoy + verb-ing", "enjoy …"),
        ("ba·na·na", "banana"),
        ("in•ter•est•ing", "interesting"),
        ("col·legi", "col·legi"),
        ("phoˈtography", "photography"),
        ("cherry** (n.)", "cherry (noun)"),
        ("plum 🟣", "plum"),
    ],
)
def test_a_dictionarys_notation(line, reading):
    assert readings(line) == [reading]


def test_a_ban_takes_every_phrase_around_gaps():
    lines = "take care of sb/look after sb\nask sb for/about sth\nput sth off/postpone"
    assert words(lines) == ["take care of|look after", "ask for|ask about", "put off|postpone"]


def test_words_with_only_spaces_between_them_are_not_pinned_as_a_phrase():
    line = "ladder basket kitchen window pencil"
    entries, [(_, reason)] = listing(line, for_pins=True)
    assert not entries and "Put commas between words" in reason
    assert words(line) == [line.replace(" ", "|")]
    assert readings("many hands make light work") == ["many hands make light work"]
